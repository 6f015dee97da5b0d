//! A suite on disk: a folder of case files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::Kind;
use super::hunt::{Hunt, HuntFile};
use super::incident::Investigation;
use crate::error::{Error, Result};
use crate::input::{Document, Flaw, MIB};
use crate::output::parent_of;
use crate::protocol::workflow::Workflow;

pub(crate) const LARGEST_CASE: u64 = 8 * MIB;
const LARGEST_CASE_LIST: u64 = 512 * MIB;
const LONGEST_ID: usize = 200;

pub(crate) enum Case {
    Hunt(Box<Hunt>),
    Investigation(Box<Investigation>),
}

/// A case with the document that it was read from, to point at in errors.
pub(crate) struct Located {
    pub(crate) case: Case,
    pub(crate) document: Document,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    Yaml,
    Json,
    JsonLines,
}

impl Case {
    pub(crate) fn id(&self) -> &str {
        match self {
            Self::Hunt(hunt) => &hunt.file.id,
            Self::Investigation(investigation) => &investigation.file.id,
        }
    }

    /// Logs are read from `suite`. A case in a package has none to read, and states their lengths.
    pub(crate) fn read(document: &Document, syntax: Syntax, workflow: &Workflow, suite: Option<&Path>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
            kind: Kind,
        }
        if document.text().len() as u64 > LARGEST_CASE {
            return Err(document.blame(Flaw::new(
                &[],
                format!("the case is over the limit of {} MiB", LARGEST_CASE / MIB),
                "shorten it",
            )));
        }
        if syntax != Syntax::Yaml {
            document.require_plain_json()?;
        }
        let header: Header = syntax.parse(document)?;
        document.refuse(Flaw::unless_format_1(header.format).into_iter().collect())?;
        let checked = match header.kind {
            Kind::Hunt => syntax.parse::<HuntFile>(document)?.check(workflow).map(|hunt| Self::Hunt(Box::new(hunt))),
            Kind::Investigation => {
                let file = syntax.parse(document)?;
                let case = match suite {
                    Some(suite) => Investigation::with_logs(file, suite, parent_of(document.path()))?,
                    None => Investigation::new(file, Vec::new()),
                };
                Some(case.flaws())
                    .filter(|flaws| !flaws.is_empty())
                    .map_or(Ok(Self::Investigation(Box::new(case))), Err)
            }
        };
        let case =
            checked.map_err(|flaws| document.refuse(flaws).expect_err("a case that fails its check has a flaw"))?;
        document.refuse(id_flaw(case.id()).into_iter().collect())?;
        Ok(case)
    }
}

pub(crate) fn id_flaw(id: &str) -> Option<Flaw> {
    let remedy = format!("give one line of at most {LONGEST_ID} bytes");
    (id.trim().is_empty() || id.len() > LONGEST_ID || id.contains(char::is_control))
        .then(|| Flaw::new(&["id"], "the id is empty, too long or not plain text", remedy))
}

impl Syntax {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "jsonl" => Some(Self::JsonLines),
            _ => None,
        }
    }

    /// One document for each case in a file. Scripts often save JSON lines as an array.
    fn split(self, file: Document) -> Vec<Document> {
        match self {
            Self::Yaml => vec![file],
            Self::Json => file.items().unwrap_or_else(|| vec![file]),
            Self::JsonLines => file.items().unwrap_or_else(|| file.lines().collect()),
        }
    }

    fn parse<T: DeserializeOwned>(self, document: &Document) -> Result<T> {
        if self == Self::Yaml { document.yaml() } else { document.json() }
    }
}

/// Every case in a folder, or in one file, in the order of their paths. It reports all bad files at once.
pub(crate) fn load(path: &Path, workflow: &Workflow) -> Result<Vec<Located>> {
    let read_file = |(file, syntax): (PathBuf, Syntax)| -> Vec<Result<Located>> {
        let locate =
            |document: Document| Ok(Located { case: Case::read(&document, syntax, workflow, Some(path))?, document });
        match Document::open(&file, if syntax == Syntax::Yaml { LARGEST_CASE } else { LARGEST_CASE_LIST }) {
            Ok(document) => syntax.split(document).into_iter().map(locate).collect(),
            Err(fault) => vec![Err(fault)],
        }
    };
    let (mut cases, mut faults) = (Vec::new(), Vec::new());
    for read in case_files(path)?.into_par_iter().flat_map(read_file).collect::<Vec<_>>() {
        match read {
            Ok(case) => cases.push(case),
            Err(fault) => faults.push(fault),
        }
    }
    Error::gather(faults.into_iter().chain(repeated_ids(&cases)))?;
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
