//! What may follow an alert: steps, with what they need and give. An attack is a path through them, and so is its twin.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::plot::{Plot, Reader};

/// One or more steps that an actor can take once they have all that it needs.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub(crate) plot: Arc<Plot>,
    pub(crate) needs: BTreeSet<String>,
    pub(crate) gives: BTreeSet<String>,
    pub(crate) spends: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskFile {
    steps: String,
    #[serde(default)]
    needs: BTreeSet<String>,
    #[serde(default)]
    gives: BTreeSet<String>,
    #[serde(default)]
    spends: BTreeSet<String>,
}

impl TaskFile {
    /// The error is a cause and its remedy.
    pub(super) fn read(&self, reader: &mut Reader<'_>) -> Result<Task, (String, String)> {
        let Self { steps, needs, gives, spends } = self;
        Ok(Task { plot: reader.stage(steps)?, needs: needs.clone(), gives: gives.clone(), spends: spends.clone() })
    }
}
