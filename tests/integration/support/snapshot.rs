//! The few texts that are pinned word for word, since people read them. They are in `tests/snapshots`.
//!
//! After a rewording, run the tests with `UPDATE_SNAPSHOTS=1` and `--include-ignored`, and read the diff.

use std::fs;

use regex::Regex;

use super::repository;

#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    let path = repository(&format!("tests/snapshots/{name}.txt"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some_and(|value| value == "1") {
        fs::write(&path, text).unwrap();
    }
    let kept = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    assert!(kept == text, "{} has:\n{kept}\nIf this is better, set UPDATE_SNAPSHOTS=1:\n{text}", path.display());
}

/// Hides the digests and days, which differ from run to run.
pub fn masked(text: &str) -> String {
    let masks = [(r"\b[0-9a-f]{12,64}\b", "[digest]"), (r"\b\d{4}-\d\d-\d\d\b|\b\d\d? [A-Z][a-z]+ \d{4}\b", "[day]")];
    masks.iter().fold(text.to_owned(), |text, (pattern, mask)| {
        Regex::new(pattern).unwrap().replace_all(&text, *mask).into_owned()
    })
}
