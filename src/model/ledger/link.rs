//! What ties a run to a register. The ledger's first entry holds it, so it is fixed before any call.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Link {
    /// The digest of the register's first entry, which names the register.
    pub(crate) id: String,
    /// From 1, abandoned runs included.
    pub(crate) run: usize,
    /// The digest of the entry that recorded this run's start.
    pub(crate) start: String,
    pub(crate) previous: Option<Previous>,
}

/// The register's latest package when the run began.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Previous {
    pub(crate) run: usize,
    pub(crate) package: String,
    pub(crate) head: String,
}
