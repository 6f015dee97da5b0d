//! Reads files up to a limit.

use std::fs::File;
use std::path::Path;

use super::{Document, read_within};
use crate::base::error::{Error, Result};

/// A pipe or a device could stall the run, or never end.
fn open_regular(path: &Path) -> Result<File> {
    if !path.metadata().map_err(Error::reading(path))?.is_file() {
        return Err(Error::input("this is not a file").in_file(path).remedy("name a regular file"));
    }
    File::open(path).map_err(Error::reading(path))
}

pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_within(path, open_regular(path)?, limit)
}

/// As UTF-8, or as its byte-order mark says.
pub(crate) fn open_document(path: &Path, limit: u64) -> Result<Document> {
    Document::decode(path, open_regular(path)?, limit)
}
