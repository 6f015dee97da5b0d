//! An investigation case: an alert, the logs around it, and what was true.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Kind, Source};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InvestigationFile {
    pub(crate) format: u32,
    pub(crate) id: String,
    pub(crate) kind: Kind,
    pub(crate) alert: Map<String, Value>,
    #[serde(default)]
    pub(crate) logs: Vec<Log>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) storyline: Option<String>,
    pub(crate) key: Key,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Log {
    pub(crate) table: String,
    /// A file of JSON lines, relative to the suite.
    pub(crate) path: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Key {
    pub(crate) verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) priority: Option<Priority>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) affected: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) chain: Option<Vec<ChainStep>>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Malicious,
    Benign,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Priority {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChainStep {
    pub(crate) technique: String,
    pub(crate) entity: String,
    pub(crate) table: String,
    /// The lines of that table's file that show the step, counted from 1.
    pub(crate) lines: Vec<u64>,
}
