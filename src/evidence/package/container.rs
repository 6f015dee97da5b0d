//! The regular files of a folder or a ZIP, by name. Nothing is unpacked to disk, and no link is followed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::WalkDir;
use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::archive::{Directory, stored_names};
use crate::base::text::printable;
use crate::evidence::bag::{DECLARATION, INFO, MANIFEST, SIGNATURE, TAG_MANIFEST};
use crate::evidence::manifest::{MOST_ENTRIES, is_plain_name, name_within};

/// A ZIP may unpack to this much, and to so many times its own size besides. Deflate can reach a thousand times.
const FREELY_UNPACKED: u64 = 64 * MIB;
const MOST_EXPANSION: u64 = 100;
/// Any one of these makes a package, so that a damaged one still opens and shows its faults.
const MARKERS: [&str; 5] = [DECLARATION, INFO, MANIFEST, TAG_MANIFEST, SIGNATURE];
pub(in crate::evidence) const MISSING: &str = "the file is missing";
pub(in crate::evidence) const UNLISTED: &str = "the file is in no manifest";
pub(in crate::evidence) const REPEATED: &str = "the ZIP holds this name more than once";
pub(in crate::evidence) const OUTSIDE: &str = "the ZIP holds this outside the package";
pub(in crate::evidence) const IRREGULAR: &str = "this is a link or another irregular file";
pub(in crate::evidence) const ODD_NAME: &str = "no file in a package may have this name";
// The bits of a Unix mode that give a file's type. A ZIP made elsewhere leaves them zero.
const FILE_TYPE: u32 = 0o170_000;
const FOLDER: u32 = 0o040_000;
const REGULAR: u32 = 0o100_000;

#[derive(Debug)]
pub(crate) struct Container {
    source: Storage,
    /// The size of each regular file.
    pub(crate) files: BTreeMap<String, u64>,
    /// Whatever else was found.
    pub(crate) faults: Vec<Error>,
}

#[derive(Debug)]
enum Storage {
    Folder(PathBuf),
    Zip { archive: ZipArchive<SharedFile>, indices: BTreeMap<String, usize> },
}

/// A failed check of the file with this name in the package.
pub(super) fn fault(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::unverified(cause).in_file(printable(name))
}

pub(super) fn unreadable(name: &str, error: impl std::fmt::Display) -> Error {
    fault(name, format!("the file cannot be read: {}", printable(&error.to_string())))
}

impl Container {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        match path.metadata().map_err(Error::reading(path))? {
            metadata if metadata.is_dir() => Self::open_folder(path),
            metadata if metadata.is_file() => Self::open_zip(path, metadata.len()),
            _ => Err(no_package(path)),
        }
    }

    /// Reads one of `files`, and no more of it than its stated size.
    pub(crate) fn with_reader<T>(&self, name: &str, read: impl FnOnce(&mut dyn BufRead) -> Result<T>) -> Result<T> {
        let missing = || fault(name, MISSING);
        let left = *self.files.get(name).ok_or_else(missing)?;
        let bounded = |inner: &mut dyn Read| read(&mut BufReader::with_capacity(1 << 16, Exactly { inner, left }));
        match &self.source {
            Storage::Folder(folder) => {
                bounded(&mut File::open(folder.join(name)).map_err(|error| unreadable(name, error))?)
            }
            Storage::Zip { archive, indices } => {
                let index = *indices.get(name).ok_or_else(missing)?;
                bounded(&mut archive.clone().by_index(index).map_err(|error| unreadable(name, error))?)
            }
        }
    }

    fn open_folder(folder: &Path) -> Result<Self> {
        folder.read_dir().map_err(Error::reading(folder))?;
        if !MARKERS.iter().any(|name| folder.join(name).symlink_metadata().is_ok()) {
            return Err(no_package(folder));
        }
        let (mut files, mut faults) = (BTreeMap::new(), Vec::new());
        for (count, entry) in WalkDir::new(folder).min_depth(1).into_iter().enumerate() {
            if count == MOST_ENTRIES {
                return Err(too_many_entries(folder));
            }
            match entry.and_then(|entry| Ok((name_within(folder, entry.path()), entry.metadata()?))) {
                Err(error) => faults.push(unreadable(&name_within(folder, error.path().unwrap_or(folder)), &error)),
                Ok((_, metadata)) if metadata.is_dir() => {}
                Ok((name, metadata)) if !metadata.is_file() => faults.push(fault(&name, IRREGULAR)),
                Ok((name, _)) if !is_plain_name(&name) => faults.push(fault(&name, ODD_NAME)),
                Ok((name, metadata)) => files.extend([(name, metadata.len())]),
            }
        }
        faults.sort_by_cached_key(Error::one_line);
        Ok(Self { source: Storage::Folder(folder.to_owned()), files, faults })
    }

    fn open_zip(path: &Path, length: u64) -> Result<Self> {
        let file = SharedFile::new(File::open(path).map_err(Error::reading(path))?);
        let damaged = |error: &dyn std::fmt::Display| {
            Error::unverified(format!("the ZIP is damaged: {}", printable(&error.to_string()))).in_file(path)
        };
        let mut magic = [0; 2];
        if file.clone().read_exact(&mut magic).is_err() || magic != *b"PK" {
            return Err(no_package(path));
        }
        let directory = Directory::stated(file.clone()).map_err(|error| damaged(&error))?;
        if directory.entries > MOST_ENTRIES as u64 {
            return Err(too_many_entries(path));
        }
        let unshifted = Config { archive_offset: ArchiveOffset::Known(0) };
        let mut archive = ZipArchive::with_config(unshifted, file.clone()).map_err(|error| damaged(&error))?;
        if archive.central_directory_start() != directory.start {
            return Err(damaged(&"it has more than one directory"));
        }
        let stored = stored_names(file, directory.start, MOST_ENTRIES).map_err(|error| damaged(&error))?;
        let stored: Vec<String> = stored.iter().map(|raw| zip_name(raw)).collect();
        if stored.len() > MOST_ENTRIES {
            return Err(too_many_entries(path));
        }
        let root = enclosing_folder(&stored).ok_or_else(|| no_package(path))?;

        let (mut files, mut indices, mut faults) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        let mut seen = BTreeSet::new();
        for name in stored.iter().filter(|name| !seen.insert(*name)) {
            faults.push(fault(name.strip_prefix(root).unwrap_or(name), REPEATED));
        }
        if faults.is_empty() {
            // Another unzip tool must not find other files in it than we do.
            faults.extend(archive.validate_header_consistency().err().map(|error| damaged(&error)));
            if stored.len() != archive.len() {
                faults.push(damaged(&"its directory holds more entries than it counts"));
            }
        }
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(|error| damaged(&error))?;
            let full_name = zip_name(entry.name_raw());
            let inside = full_name.strip_prefix(root);
            let name = inside.unwrap_or(&full_name);
            let is_folder = (full_name.is_empty() || full_name.ends_with('/')) && entry.size() == 0;
            let cause = match (is_folder, entry.unix_mode().unwrap_or(0) & FILE_TYPE) {
                _ if !seen.contains(&full_name) => "the ZIP gives this entry two names",
                (true, 0 | FOLDER) if root.starts_with(&full_name) => continue,
                _ if inside.is_none() => OUTSIDE,
                (true, 0 | FOLDER) if is_plain_name(name.trim_end_matches('/')) => continue,
                _ if !is_plain_name(name) => ODD_NAME,
                (false, 0 | REGULAR) => {
                    files.insert(name.to_owned(), entry.size());
                    indices.insert(name.to_owned(), index);
                    continue;
                }
                _ => IRREGULAR,
            };
            faults.push(fault(name, cause));
        }
        let store = Self { source: Storage::Zip { archive, indices }, files, faults };
        if is_bomb(length, store.size()) {
            let cause = format!("the ZIP would unpack to over {MOST_EXPANSION} times its size, as a ZIP bomb does");
            return Err(Error::unverified(cause).in_file(path).remedy("ask for the package as a folder"));
        }
        Ok(store)
    }

    /// Of all its files, unpacked.
    pub(super) fn size(&self) -> u64 {
        self.files.values().copied().fold(0, u64::saturating_add)
    }
}

pub(super) fn is_bomb(packed: u64, unpacked: u64) -> bool {
    unpacked.saturating_sub(FREELY_UNPACKED) / MOST_EXPANSION > packed
}

fn no_package(path: &Path) -> Error {
    Error::input("this is not a sealed evidence package")
        .in_file(path)
        .remedy("name the folder that holds bagit.txt, or its ZIP; a run that is not finished has none yet")
}

fn too_many_entries(path: &Path) -> Error {
    Error::unverified(format!("the package has more than {MOST_ENTRIES} entries")).in_file(path)
}

fn zip_name(raw: &[u8]) -> String {
    String::from_utf8_lossy(raw.strip_prefix(b"./").unwrap_or(raw)).into_owned()
}

/// The folder with the most markers in it, with its final slash; empty when that is the top of the ZIP.
fn enclosing_folder(names: &[String]) -> Option<&str> {
    let mut markers = BTreeMap::<&str, usize>::new();
    for folder in names.iter().flat_map(|name| MARKERS.iter().filter_map(|marker| name.strip_suffix(marker))) {
        if folder.is_empty() || folder.strip_suffix('/').is_some_and(is_plain_name) {
            *markers.entry(folder).or_default() += 1;
        }
    }
    markers.into_iter().rev().max_by_key(|(_, count)| *count).map(|(folder, _)| folder)
}

/// Fails on a stream that is longer or shorter than it was said to be.
struct Exactly<'a> {
    inner: &'a mut dyn Read,
    left: u64,
}

impl Read for Exactly<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let ended_early = count == 0 && self.left > 0 && !buffer.is_empty();
        let left = self.left.checked_sub(count as u64).filter(|_| !ended_early);
        self.left = left.ok_or_else(|| io::Error::other("its size is not as stated"))?;
        Ok(count)
    }
}

/// A file whose clones each keep their own position, so that several entries of a ZIP can be open at once.
#[derive(Clone, Debug)]
struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    fn new(file: File) -> Self {
        Self { file: Arc::new(Mutex::new(file)), position: 0 }
    }

    fn in_place<T>(&mut self, act: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let outcome = act(&mut file)?;
        self.position = file.stream_position()?;
        Ok(outcome)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.in_place(|file| file.read(buffer))
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.in_place(|file| file.seek(to))
    }
}
