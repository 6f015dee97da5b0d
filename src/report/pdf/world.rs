//! All that Typst can see: the files and fonts given to it, and one date. No disk, network or clock.

use std::collections::HashMap;
use std::sync::LazyLock;

use typst::diag::{FileError, FileResult, SourceDiagnostic};
use typst::foundations::{Bytes, Datetime, Duration, Smart};
use typst::syntax::{FileId, RootedPath, Source, VirtualPath, VirtualRoot};
use typst::text::{Font, FontBook, TextElem};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt, World, WorldExt};

use crate::base::error::{Error, Result};
use crate::base::fonts::Fonts;

pub(super) const CANNOT_TYPESET: &str = "cannot typeset the report: ";
static LIBRARY: LazyLock<LazyHash<Library>> = LazyLock::new(|| {
    let mut library = Library::default();
    // An added hyphen would read as part of a host name or a command.
    library.styles.set(TextElem::hyphenate, Smart::Custom(false));
    LazyHash::new(library)
});

pub(super) struct MemoryWorld<'a> {
    main: FileId,
    sources: HashMap<FileId, Source>,
    files: HashMap<FileId, Bytes>,
    fonts: &'a Fonts,
    date: Datetime,
}

impl<'a> MemoryWorld<'a> {
    pub(crate) fn new(
        sources: &[(&str, &str)],
        files: &[(&str, &[u8])],
        fonts: &'a Fonts,
        date: Datetime,
    ) -> Result<Self> {
        let (main, _) = sources.first().ok_or_else(|| Error::failed("there is no template to typeset"))?;
        let mut world = Self { main: file_id(main)?, sources: HashMap::new(), files: HashMap::new(), fonts, date };
        for (name, text) in sources {
            let id = file_id(name)?;
            world.sources.insert(id, Source::new(id, text.to_string()));
        }
        for (name, bytes) in files {
            if world.files.insert(file_id(name)?, Bytes::new(bytes.to_vec())).is_some() {
                return Err(Error::failed(format!("the report is given two files named {name}")));
            }
        }
        Ok(world)
    }

    /// One of Typst's errors, on its line of the template.
    pub(super) fn explain(&self, fault: &SourceDiagnostic) -> Error {
        let mut error = Error::failed(format!("{CANNOT_TYPESET}{}", fault.message));
        if let Some(source) = fault.span.id().and_then(|id| self.sources.get(&id)) {
            error = error.in_file(source.id().vpath().get_without_slash());
            if let Some(line) = self.range(fault.span).and_then(|range| source.lines().byte_to_line(range.start)) {
                error = error.on_line(line as u64 + 1);
            }
        }
        match fault.hints.first() {
            Some(hint) => error.remedy(&hint.v),
            None => error,
        }
    }
}

fn file_id(name: &str) -> Result<FileId> {
    let path = VirtualPath::new(name).map_err(|_| Error::failed(format!("a report's file cannot be named {name}")))?;
    Ok(RootedPath::new(VirtualRoot::Project, path).intern())
}

fn not_found(id: FileId) -> FileError {
    FileError::NotFound(id.vpath().get_without_slash().into())
}

impl World for MemoryWorld<'_> {
    fn library(&self) -> &LazyHash<Library> {
        &LIBRARY
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &self.fonts.book
    }

    fn main(&self) -> FileId {
        self.main
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        self.sources.get(&id).cloned().ok_or_else(|| not_found(id))
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        self.files.get(&id).cloned().ok_or_else(|| not_found(id))
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.faces.get(index).cloned()
    }

    fn today(&self, _offset: Option<Duration>) -> Option<Datetime> {
        Some(self.date)
    }
}
