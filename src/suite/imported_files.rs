//! The files from which a suite was imported. They hold its keys too, so this machine remembers where they are.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::base::digest::sha256_hex;
use crate::base::json::compact_json;
use crate::evidence::state;

/// Not in the suite, which goes to other machines and must hold no path of this one.
fn record_of(suite: &Path) -> Option<PathBuf> {
    let name = sha256_hex(suite.canonicalize().ok()?.as_os_str().as_encoded_bytes());
    Some(state::folder()?.join("imports").join(&name[..32]))
}

/// An import never fails for the sake of this record, as under a home that is read-only.
pub(crate) fn remember(suite: &Path, files: impl Iterator<Item = PathBuf>) {
    let files: Vec<String> = files.filter_map(|file| Some(file.canonicalize().ok()?.to_str()?.to_owned())).collect();
    if let Some(mut record) = record_of(suite).and_then(|record| state::open(&record).ok()) {
        let _ = record.set_len(0).and_then(|()| record.write_all(compact_json(&files).as_bytes()));
    }
}

pub(super) fn recall(suite: &Path) -> Vec<PathBuf> {
    record_of(suite).and_then(|record| serde_json::from_slice(&fs::read(record).ok()?).ok()).unwrap_or_default()
}
