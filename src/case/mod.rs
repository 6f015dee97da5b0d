//! Cases: the evidence that a subject sees, and the key that it never does.

pub(crate) mod controls;
#[cfg(test)]
mod examples;
pub(crate) mod hunt;
pub(crate) mod incident;
pub(crate) mod investigation;
pub(crate) mod lint;
pub(crate) mod logs;
pub(crate) mod suite;

use serde::{Deserialize, Serialize};

use crate::protocol::words;

/// Where a case came from, which the report prints.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) labelled_by: Option<Labeller>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) licence: Option<String>,
}

words! {
    Labeller {
        Publisher = "publisher",
        User = "user",
        Model = "model",
        Generator = "generator",
    }
}

words! {
    Kind {
        Hunt = "hunt",
        Investigation = "investigation",
    }
}
