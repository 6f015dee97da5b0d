//! One of the checks that `verify` reports apart.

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

    pub(super) fn against(name: &'static str, expected: Option<&str>, found: Option<&str>, unchecked: &str) -> Self {
        let Some(expected) = expected else { return Self::skipped(name, unchecked) };
        let differs = found.is_none_or(|found| !found.eq_ignore_ascii_case(expected));
        let fault = || {
            Error::unverified(format!("the {name} is {}, and not the expected {expected}", found.unwrap_or("unknown")))
        };
        Self::made(name, "is the one expected", differs.then(fault))
    }
}
