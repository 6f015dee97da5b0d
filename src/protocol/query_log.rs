//! A product's searches as its SIEM's own log gives them. That log has no rows, so nothing is graded on these.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct QueryLogPage {
    pub(crate) searches: Vec<LoggedSearch>,
    /// Why the log may hold searches that the ledger lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) incomplete: Option<String>,
}

/// A search whose rows were not observed.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct LoggedSearch {
    /// The SIEM's own.
    pub(crate) id: String,
    pub(crate) at: DateTime<Utc>,
    pub(crate) text: String,
    pub(crate) status: Option<u16>,
    pub(crate) row_count: Option<u64>,
}
