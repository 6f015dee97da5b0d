//! A suite on disk: a folder of case files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::imported_files;
use super::log_files::{Companies, read_logs};
use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::output::parent_of;
use crate::base::private;
use crate::model::case::read::{Case, LARGEST_CASE, Syntax};
use crate::protocol::workflow::Workflow;

const LARGEST_CASE_LIST: u64 = 512 * MIB;

/// A case with the document that it was read from, to point at in errors.
pub(crate) struct Located {
    pub(crate) case: Case,
    pub(crate) document: Document,
}

/// Every case in a folder, or in one file, in the order of their paths. It reports all bad files at once.
pub(crate) fn load(path: &Path, workflow: &Workflow) -> Result<Vec<Located>> {
    let read_file = |(file, syntax): (PathBuf, Syntax)| -> Vec<Result<Located>> {
        private::note(&file);
        let locate = |document: Document| {
            Ok(Located {
                case: Case::read(&document, syntax, workflow, |logs| read_logs(logs, path, parent_of(&file)))?,
                document,
            })
        };
        match open_document(&file, if syntax == Syntax::Yaml { LARGEST_CASE } else { LARGEST_CASE_LIST }) {
            Ok(document) => syntax.split(document).into_iter().map(locate).collect(),
            Err(fault) => vec![Err(fault)],
        }
    };
    private::note_place_of(path);
    imported_files::recall(path).iter().for_each(|file| private::note(file));
    let (mut cases, mut faults) = (Vec::new(), Vec::new());
    for read in case_files(path)?.into_par_iter().flat_map(read_file).collect::<Vec<_>>() {
        match read {
            Ok(case) => cases.push(case),
            Err(fault) => faults.push(fault),
        }
    }
    Error::gather(faults.into_iter().chain(repeated_ids(&cases)))?;
    let mut companies = Companies::default();
    for Located { case, document } in &mut cases {
        if let Case::Investigation(case) = case {
            companies.read_for(case, path, parent_of(document.path()))?;
        }
    }
    if cases.is_empty() {
        return Err(Error::input("the suite holds no case")
            .in_file(path)
            .remedy("put .yaml, .json or .jsonl files of cases in it"));
    }
    Ok(cases)
}

fn case_files(suite: &Path) -> Result<Vec<(PathBuf, Syntax)>> {
    let holds_cases = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "logs" && entry.file_type().is_dir())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(suite).follow_links(true).sort_by_file_name().into_iter().filter_entry(holds_cases) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(suite).to_owned();
            Error::reading(&path)(
                error.into_io_error().unwrap_or_else(|| std::io::Error::other("its links form a loop")),
            )
        })?;
        files.extend(
            Syntax::of(entry.path()).filter(|_| !entry.file_type().is_dir()).map(|syntax| (entry.into_path(), syntax)),
        );
    }
    Ok(files)
}

fn repeated_ids(cases: &[Located]) -> Vec<Error> {
    let mut first_in: HashMap<&str, &Path> = HashMap::new();
    let mut faults = Vec::new();
    for Located { case, document } in cases {
        if let Some(first) = first_in.insert(case.id(), document.path()) {
            let cause = format!("the id `{}` is also that of a case in {}", case.id(), first.display());
            faults.push(document.blame(Flaw::new(&["id"], cause, "give each case its own id")));
        }
    }
    faults
}
