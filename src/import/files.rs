//! The files that an import reads.

use std::fs::File;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::draft::Draft;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::text::{clip, pattern};

const LARGEST_TEXT: u64 = 128 * MIB;

/// The named files, and the files anywhere in the named folders whose names have one of these endings, in order of name.
pub(super) fn find(paths: &[PathBuf], endings: &[&str], suite: &mut Draft) -> Result<Vec<PathBuf>> {
    Error::gather(paths.iter().filter_map(|path| path.metadata().map_err(Error::reading(path)).err()))?;
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let visible = |entry: &DirEntry| entry.depth() == 0 || !name(entry).starts_with(['.', '~']);
    let fits = |entry: &DirEntry| endings.iter().any(|ending| name(entry).ends_with(&format!(".{ending}")));
    let mut files = Vec::new();
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || entry.depth() > 0 && !fits(&entry) => {}
                Ok(entry) => files.push(entry.into_path()),
                Err(error) => suite.skip(error.path().unwrap_or(path), None, format!("cannot read: {error}")),
            }
        }
    }
    if files.is_empty() {
        let error = Error::input(format!("no `.{}` file was found", endings.join("` or `.")));
        return Err(paths
            .iter()
            .take(1)
            .fold(error.remedy("name the files, or a folder that holds them"), Error::in_file));
    }
    Ok(files)
}

/// Hands each JSON file to `add`. One that is not JSON is an error if the user named it, and is skipped in a folder.
pub(super) fn each_json(
    paths: &[PathBuf],
    endings: &[&str],
    suite: &mut Draft,
    mut add: impl FnMut(&Path, Value, &mut Draft) -> Result<()>,
) -> Result<()> {
    for path in find(paths, endings, suite)? {
        match read_json(&path) {
            Ok(json) => add(&path, json, suite)?,
            Err(error) if paths.contains(&path) => return Err(error),
            Err(error) => suite.skip(&path, None, error.cause()),
        }
    }
    Ok(())
}

fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(open(path)?.text()).map_err(|error| {
        Error::input(format!("not JSON: {error}"))
            .in_file(path)
            .on_line(error.line().max(1) as u64)
            .remedy("check that it is the right file, and that it is whole")
    })
}

pub(super) fn open(path: &Path) -> Result<Document> {
    open_up_to(path, LARGEST_TEXT)
}

/// A text file, plain or in gzip.
pub(super) fn open_up_to(path: &Path, largest: u64) -> Result<Document> {
    if path.is_file() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz")) {
        Document::decode(path, MultiGzDecoder::new(File::open(path).map_err(Error::reading(path))?), largest)
    } else {
        open_document(path, largest)
    }
}

/// The JSON as `what` it should be. Otherwise the file is skipped, with the field at fault.
pub(super) fn typed<T: DeserializeOwned>(path: &Path, json: Value, what: &str, suite: &mut Draft) -> Option<T> {
    serde_path_to_error::deserialize(json).map_err(|error| suite.skip(path, None, format!("not {what}: {error}"))).ok()
}

/// A file's name without its endings.
pub(super) fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    pattern!(r"(?i)\.[a-z0-9]+(?:\.gz)?$").replace(&name, "").into_owned()
}

/// An id from a file's or folder's name. Others have that name too, in this import or in one that a plan names beside it,
/// so it ends in a digest of what was read.
pub(super) fn case_name(name: &str, content: &str) -> String {
    const LONGEST_NAME: usize = 150;
    format!("{}-{}", clip(name, LONGEST_NAME), &sha256_hex(content)[..8])
}

/// A string, or nothing for any other value.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The strings of a list, or a lone string.
pub(super) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
