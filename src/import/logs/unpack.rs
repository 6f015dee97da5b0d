//! Finds the logs in files, folders and archives, by their content, and hands each to the reader of its format.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::collect::Collector;
use super::errors::{too_large, unreadable};
use super::{json, text, w3c, windows, xml, zeek};
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::archive::stored_names;
use crate::base::text::pattern;
use crate::model::case::logs::{GZIP_MAGIC, LARGEST_LOG};

const DEEPEST_ARCHIVE: usize = 4;
const MOST_FILES: usize = 200_000;
/// An archive may unpack to this much, and this many times its size more. Logs shrink about fifty times at best.
const UNPACKED: (u64, u64) = (64 * MIB, 500);
const SAMPLE: u64 = 16 * 1024;
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const EVTX_MAGIC: &[u8] = b"ElfFile\0";

pub(super) struct Unpacker<'a> {
    collector: &'a mut Collector,
    /// Files that are no logs, with the reason.
    pub(super) skipped: Vec<(PathBuf, &'static str)>,
    files: usize,
}

/// Where a file lies: its path, which leads through archives, and how much more they may unpack to.
#[derive(Clone, Copy)]
struct FilePlace<'a> {
    pub(super) path: &'a Path,
    depth: usize,
    room: &'a Cell<u64>,
}

impl<'a> Unpacker<'a> {
    pub(super) fn new(collector: &'a mut Collector) -> Self {
        Self { collector, skipped: Vec::new(), files: 0 }
    }

    /// Reads each file once. `others` are the user's own files for this import, such as its labels.
    pub(super) fn read(&mut self, paths: &[PathBuf], others: &[&Path]) -> Result<()> {
        let mut seen: HashSet<PathBuf> = others.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let (mut files, mut bytes) = (Vec::new(), 0);
        for path in paths {
            for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
                let entry = entry.map_err(|error| {
                    let path = error.path().unwrap_or(path).to_owned();
                    Error::reading(&path)(
                        error.into_io_error().unwrap_or_else(|| io::Error::other("its links form a loop")),
                    )
                })?;
                let within = entry.path().strip_prefix(path).unwrap_or(entry.path());
                if entry.file_type().is_dir() || entry.depth() > 0 && self.passes_over(within, entry.path()) {
                    continue;
                }
                if !entry.file_type().is_file() {
                    return Err(Error::input("this is not a regular file")
                        .in_file(entry.path())
                        .remedy("save the logs to a file"));
                }
                if seen.insert(entry.path().canonicalize().map_err(Error::reading(entry.path()))?) {
                    let size = entry.metadata().map_or(0, |metadata| metadata.len());
                    bytes += size;
                    if bytes > LARGEST_LOG {
                        return Err(too_large().in_file(entry.path()));
                    }
                    files.push((entry.into_path(), size));
                }
            }
        }
        files.iter().try_for_each(|(path, size)| {
            let room = Cell::new(LARGEST_LOG.min(UNPACKED.0 + UNPACKED.1 * size));
            self.file(FilePlace { path, depth: 0, room: &room }, File::open(path).map_err(Error::reading(path))?)
        })
    }

    /// Whether a file that the user did not name is something else than a log. If so, it is listed as skipped.
    fn passes_over(&mut self, within: &Path, path: &Path) -> bool {
        let name = within.to_string_lossy().replace('\\', "/");
        let kinds = [
            (pattern!(r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$)"), "a hidden file"),
            (pattern!(r"(?i)\.(?:p?cap|pcapng)(?:\.gz)?$"), "a packet capture: run Zeek on it, and import its logs"),
            (
                pattern!(
                    r"(?i)\.(?:ya?ml|md|pdf|docx?|png|jpe?g|html?|ini|mta|sha256)$|(?:^|/)(?:readme|licen[cs]e)[^/]*$"
                ),
                "not a log, by its name",
            ),
        ];
        let reason = kinds.into_iter().find(|(names, _)| names.is_match(&name)).map(|(_, reason)| reason);
        self.skipped.extend(reason.map(|reason| (path.to_owned(), reason)));
        reason.is_some()
    }

    fn file(&mut self, place: FilePlace<'_>, mut file: File) -> Result<()> {
        let start = sample(&mut file, place.path)?;
        file.rewind().map_err(Error::reading(place.path))?;
        match () {
            () if start.starts_with(ZIP_MAGIC) => self.zip(place, file),
            () if start.starts_with(EVTX_MAGIC) => windows::read_evtx(place.path, file, self.collector),
            () => self.stream(place, &mut file),
        }
    }

    fn stream(&mut self, place: FilePlace<'_>, source: &mut dyn Read) -> Result<()> {
        let FilePlace { path, depth, room } = place;
        self.files += 1;
        if depth > DEEPEST_ARCHIVE || self.files > MOST_FILES {
            let limits = format!("{DEEPEST_ARCHIVE} levels of archives, or {MOST_FILES} files");
            return Err(Error::input(format!("this is past the limit of {limits}"))
                .in_file(path)
                .remedy("unpack the logs that matter"));
        }
        let start = sample(source, path)?;
        let mut whole = Cursor::new(&start).chain(source);
        if start.starts_with(GZIP_MAGIC) {
            let mut unpacked = Metered { source: MultiGzDecoder::new(whole), room };
            self.stream(FilePlace { depth: depth + 1, ..place }, &mut unpacked)?;
            // The checksum comes after the end of a tar.
            io::copy(&mut unpacked, &mut io::sink()).map(drop).map_err(unreadable(path))
        } else if start.get(257..262) == Some(b"ustar") {
            self.tar(place, &mut whole)
        } else if start.starts_with(ZIP_MAGIC) || start.starts_with(EVTX_MAGIC) {
            // These two are read by seeking.
            let mut copy = tempfile::tempfile_in(self.collector.scratch()).map_err(Error::writing(path))?;
            io::copy(&mut whole, &mut copy).and_then(|_| copy.rewind()).map_err(unreadable(path))?;
            self.file(place, copy)
        } else {
            self.text(path, &mut DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(whole))
        }
    }

    fn text(&mut self, path: &Path, source: &mut dyn Read) -> Result<()> {
        let bytes = sample(source, path)?;
        let (start, mut whole) = (String::from_utf8_lossy(&bytes), Cursor::new(&bytes).chain(source));
        if let Some((before, _)) = start.split_once('\0') {
            let cause = format!("this is no log in a known format: line {} has a NUL byte", before.split('\n').count());
            let remedy = "name JSON, CSV, Zeek, EVTX or text logs, plain or in gzip, tar or zip; save text as UTF-8";
            return Err(Error::input(cause).in_file(path).remedy(remedy));
        }
        let before = self.collector.read;
        self.collector.begin(path);
        match () {
            () if start.trim().is_empty() && (bytes.len() as u64) < SAMPLE => {}
            () if json::is_json(path, &start) => json::read(path, &mut whole, self.collector)?,
            () if start.trim_start().starts_with("#separator") => zeek::read(path, &mut whole, self.collector)?,
            () if w3c::is_w3c(&start) => w3c::read(path, &mut whole, self.collector)?,
            () if xml::is_xml(&start) => xml::read(path, &mut whole, self.collector)?,
            () if text::is_table(path, &start) => text::read_table(path, &mut whole, self.collector)?,
            () => text::read_lines(path, &mut whole, self.collector)?,
        }
        self.skipped.extend((self.collector.read == before).then(|| (path.to_owned(), "it holds no event")));
        self.collector.end()
    }

    fn zip(&mut self, place: FilePlace<'_>, file: File) -> Result<()> {
        refuse_hidden_entries(place.path, &file)?;
        let broken = |error: zip::result::ZipError| unreadable(place.path)(io::Error::other(error));
        let mut archive = ZipArchive::new(io::BufReader::new(file)).map_err(broken)?;
        if archive.index_for_name("[Content_Types].xml").is_some() {
            return Err(Error::input("this is an Office document")
                .in_file(place.path)
                .remedy("save the sheet of events as CSV"));
        }
        if archive.decompressed_size().is_some_and(|size| size > u128::from(place.room.get())) {
            return Err(unreadable(place.path)(no_room()));
        }
        (0..archive.len()).try_for_each(|position| {
            let entry = archive.by_index(position).map_err(broken)?;
            let name = PathBuf::from(entry.name().map_err(broken)?.into_owned());
            if entry.is_dir() {
                Ok(())
            } else {
                self.entry(place, &name, &mut Metered { source: entry, room: place.room })
            }
        })
    }

    fn tar(&mut self, place: FilePlace<'_>, source: &mut dyn Read) -> Result<()> {
        for entry in tar::Archive::new(source).entries().map_err(unreadable(place.path))? {
            let mut entry = entry.map_err(unreadable(place.path))?;
            let name = entry.path().map_err(unreadable(place.path))?.into_owned();
            match entry.header().entry_type() {
                tar::EntryType::Directory | tar::EntryType::XGlobalHeader => {}
                tar::EntryType::Regular => self.entry(place, &name, &mut entry)?,
                _ => self.skipped.push((inside(place.path, &name), "not a regular file")),
            }
        }
        Ok(())
    }

    fn entry(&mut self, archive: FilePlace<'_>, name: &Path, source: &mut dyn Read) -> Result<()> {
        let path = inside(archive.path, name);
        if self.passes_over(name, &path) {
            return Ok(());
        }
        self.stream(FilePlace { path: &path, depth: archive.depth + 1, room: archive.room }, source)
    }
}

/// Of the entries that share a name, only the last could be read.
fn refuse_hidden_entries(path: &Path, file: &File) -> Result<()> {
    let archive = ZipArchive::new(io::BufReader::new(file)).map_err(io::Error::other).map_err(unreadable(path))?;
    let names = stored_names(file, archive.central_directory_start(), usize::MAX).map_err(unreadable(path))?;
    let mut seen = HashSet::new();
    let cause = match names.iter().find(|name| !seen.insert(*name) && !name.ends_with(b"/")) {
        Some(name) => format!("the ZIP holds `{:.200}` more than once", String::from_utf8_lossy(name)),
        None if seen.len() > archive.len() => "the ZIP holds more entries than can be read from it".to_owned(),
        None => return Ok(()),
    };
    Err(Error::input(cause)
        .in_file(path)
        .remedy("unpack it, giving each file a name of its own, and import the folder"))
}

/// For messages and labels only. Nothing is ever written by an entry's name.
fn inside(archive: &Path, name: &Path) -> PathBuf {
    archive.join(name.strip_prefix("/").unwrap_or(name))
}

fn sample(source: &mut dyn Read, path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    source.take(SAMPLE).read_to_end(&mut start).map_err(unreadable(path))?;
    Ok(start)
}

fn no_room() -> io::Error {
    io::Error::other(format!("the archive unpacks to over the limit of 4 GiB, or of {} times its size", UNPACKED.1))
}

struct Metered<'a, R> {
    source: R,
    room: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.room.set(self.room.get().checked_sub(length as u64).ok_or_else(no_room)?);
        Ok(length)
    }
}
