//! A run's folder: new, or holding this run alone. Whatever else is there is never touched.

use std::fs;
use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use super::answers::inbox::INBOX_FOLDER;
use crate::base::error::{Error, Result};
use crate::base::output::require_vacant;
use crate::base::text::pattern;
use crate::evidence::bag::{TAG_FILES, TIMESTAMP};
use crate::evidence::inputs::{INPUTS_FOLDER, Inputs};
use crate::model::ledger::{ATTACHMENTS_FOLDER, LEDGER_FILE};
use crate::report::summary::SUMMARY_REPORT_FILE;
use crate::report::viewer::VIEWER_FILE;
use crate::report::{CASES_FILE, GROUPS_FILE, OSCAL_FOLDER, RENDERED_FILES};

/// Refuses a folder with anything in it that running or sealing this plan does not write.
pub(super) fn check(folder: &Path, inputs: &Inputs) -> Result<()> {
    if !folder.is_dir() {
        return require_vacant(folder);
    }
    let has_ledger = starts_like_a_ledger(&folder.join(LEDGER_FILE));
    let ours = |name: &str| {
        let input = name
            .strip_prefix(INPUTS_FOLDER)
            .is_some_and(|name| inputs.digests.contains_key(name.trim_start_matches('/')));
        let tag = TAG_FILES.contains(&name.split('/').next().unwrap_or_default());
        has_ledger
            && ([LEDGER_FILE, SUMMARY_REPORT_FILE, VIEWER_FILE, GROUPS_FILE, CASES_FILE].contains(&name)
                || input
                || tag
                || is_attachment(name)
                || is_in_inbox(name)
                || RENDERED_FILES.contains(&name))
    };
    refuse_unless(folder, ours)
}

/// Before the ledger's close, nothing else can be ours.
pub(super) fn require_only_ledger(folder: &Path) -> Result<()> {
    refuse_unless(folder, |name| [LEDGER_FILE, TIMESTAMP].contains(&name) || is_attachment(name) || is_in_inbox(name))
}

fn is_in_inbox(name: &str) -> bool {
    Path::new(name).parent() == Some(Path::new(INBOX_FOLDER))
}

fn is_attachment(name: &str) -> bool {
    name.strip_prefix(ATTACHMENTS_FOLDER).is_some_and(|rest| pattern!("^/[0-9a-f]{64}$").is_match(rest))
}

fn refuse_unless(folder: &Path, ours: impl Fn(&str) -> bool) -> Result<()> {
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(|error| Error::reading(folder)(error.into()))?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
        let own_folder = entry.file_type().is_dir()
            && (["data", ATTACHMENTS_FOLDER, INBOX_FOLDER, OSCAL_FOLDER, "signatures"].contains(&name.as_str())
                || name.starts_with(INPUTS_FOLDER));
        if !(own_folder || entry.file_type().is_file() && ours(&name)) {
            let cause = format!("the output folder holds something else: {name}");
            return Err(Error::input(cause)
                .in_file(folder)
                .remedy("name a new or empty folder with --out; nothing is ever overwritten"));
        }
    }
    Ok(())
}

/// True also of a ledger that was cut off within its first bytes.
fn starts_like_a_ledger(path: &Path) -> bool {
    const START: &[u8] = br#"{"seq":0,"prev":"0000"#;
    let mut start = Vec::new();
    path.is_file()
        && fs::File::open(path).and_then(|file| file.take(START.len() as u64).read_to_end(&mut start)).is_ok()
        && START.starts_with(&start)
}

pub(super) fn create(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("data")).map_err(Error::writing(folder))
}
