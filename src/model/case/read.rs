//! Reads one case of either kind.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Kind;
use super::checked::Investigation;
use super::hunt::{Hunt, HuntFile};
use super::investigation::{InvestigationFile, Log};
use super::logs::Packed;
use crate::base::error::Result;
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::protocol::workflow::Workflow;

pub(crate) const LARGEST_CASE: u64 = 8 * MIB;
const LONGEST_ID: usize = 200;

pub(crate) enum Case {
    Hunt(Box<Hunt>),
    Investigation(Box<Investigation>),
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

    /// `logs_of` reads an investigation's logs. A case in a package has none to read, and states their lengths.
    pub(crate) fn read(
        document: &Document,
        syntax: Syntax,
        workflow: &Workflow,
        logs_of: impl FnOnce(&[Log]) -> Result<Vec<Packed>>,
    ) -> Result<Self> {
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
            document.require_plain()?;
        }
        let header: Header = syntax.parse(document)?;
        document.refuse(Flaw::unless_format_1(header.format).into_iter().collect())?;
        let checked = match header.kind {
            Kind::Hunt => syntax.parse::<HuntFile>(document)?.check(workflow).map(|hunt| Self::Hunt(Box::new(hunt))),
            Kind::Investigation => {
                let file: InvestigationFile = syntax.parse(document)?;
                let logs = logs_of(&file.logs)?;
                let case = Investigation::new(file, logs);
                Some(case.flaws())
                    .filter(|flaws| !flaws.is_empty())
                    .map_or(Ok(Self::Investigation(Box::new(case))), Err)
            }
        };
        let case = checked.map_err(|flaws| document.refusal(flaws))?;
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
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "jsonl" => Some(Self::JsonLines),
            _ => None,
        }
    }

    /// One document for each case in a file. Scripts often save JSON lines as an array.
    pub(crate) fn split(self, file: Document) -> Vec<Document> {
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
