//! The mark of a plan that was narrowed to the failures of an earlier run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::condition::Condition;

/// `run --only-failed` writes it. Cases that were picked by their results are no sample, so such a run settles no gate.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rerun {
    /// The digest of the earlier run's package.
    pub(crate) of: String,
    /// The twins that failed, by case. No other twin runs.
    #[serde(default)]
    pub(crate) twins: BTreeMap<String, BTreeSet<Condition>>,
}

impl Rerun {
    pub(crate) fn has_twin(&self, case: &str, condition: Condition) -> bool {
        self.twins.get(case).is_some_and(|conditions| conditions.contains(&condition))
    }
}
