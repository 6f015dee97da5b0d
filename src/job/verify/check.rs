//! One of the checks that `verify` reports apart.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::base::words::words;

const MOST_FAULTS: usize = 25;

#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) name: &'static str,
    pub(crate) status: CheckStatus,
    pub(crate) detail: String,
    pub(crate) faults: Vec<String>,
}

words! {
    CheckStatus {
        Passed = "passed",
        Failed = "failed",
        NotChecked = "not-checked",
    }
}

impl Check {
    pub(super) fn made(name: &'static str, passed: impl Into<String>, faults: impl IntoIterator<Item = Error>) -> Self {
        let mut all = faults.into_iter();
        let mut faults: Vec<String> =
            all.by_ref().take(MOST_FAULTS).map(|fault| printable(&fault.one_line())).collect();
        faults.extend(Some(all.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
        let (status, detail) =
            if faults.is_empty() { (CheckStatus::Passed, passed.into()) } else { (CheckStatus::Failed, String::new()) };
        Self { name, status, detail, faults }
    }

    pub(super) fn of(name: &'static str, outcome: Result<String>) -> Self {
        Self::made(name, outcome.clone().unwrap_or_default(), outcome.err())
    }

    pub(super) fn skipped(name: &'static str, why: &str) -> Self {
        Self { name, status: CheckStatus::NotChecked, detail: why.to_owned(), faults: Vec::new() }
    }

    /// Of a comparison. `found` has a value for each of its runs, and each that is expected must be among them.
    pub(super) fn among_runs(name: &'static str, expected: &BTreeSet<String>, found: &[&String]) -> Self {
        let (given, runs) = (found.iter().filter(|value| expected.contains(value.as_str())).count(), found.len());
        let detail = match given == runs {
            true => format!("is the one expected for each of the {runs} runs compared"),
            false => format!("is the one expected for {given} of the {runs} runs compared; give one for each"),
        };
        let strays = expected.iter().filter(|value| !found.contains(value));
        let fault = |value: &String| Error::unverified(format!("no run compared has the expected {name} {value}"));
        Self::made(name, detail, strays.map(fault))
    }
}

pub(super) fn unexpected(name: &str, found: Option<&str>, expected: &str) -> Error {
    Error::unverified(format!("the {name} is {}, and not the expected {expected}", found.unwrap_or("unknown")))
}
