//! What the machine knew when it began or resumed a run. It is in the ledger before any call that follows.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Tip;
use crate::base::confinement::means::Confinement;
use crate::protocol::settings::result_format::ResultFormat;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Sitting {
    /// The files of a `command` subject's code: a digest of each, by a digest of its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) code: BTreeMap<String, String>,
    /// Set for an agent, whether or not we start it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) confinement: Option<Confinement>,
    /// The name of all that the run has staged behind its gateway.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) staging: Option<String>,
    /// Other runs of the same plan that got replies on this machine, and gave no result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unfinished_runs: Vec<RunProgress>,
    /// How a product's results are read from here on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) result_format: Option<ResultFormat>,
}

/// How far a run had come.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct RunProgress {
    /// The hash of its ledger's first entry.
    pub(crate) root: String,
    pub(crate) started: DateTime<Utc>,
    pub(crate) replies: u64,
    pub(crate) ledger: Tip,
}
