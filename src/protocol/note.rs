//! A note in a case's library.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Note {
    pub(crate) id: String,
    /// The shelf that it stands on, such as `playbook`. Without one it is on every shelf.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) kind: Option<String>,
    pub(crate) title: String,
    pub(crate) text: String,
}

impl Note {
    pub(crate) fn is_on(&self, shelves: &[String]) -> bool {
        self.kind.as_ref().is_none_or(|kind| shelves.contains(kind))
    }
}
