//! How each gate came out, and the verdict.

use serde::Serialize;

use crate::base::words::words;
use crate::model::figure::Figure;
use crate::model::gate::Limit;

words! {
    GateStatus {
        Met = "met",
        NotMet = "not-met",
        Inconclusive = "inconclusive",
        NotAssessed = "not-assessed",
    }
}

words! {
    Verdict {
        Ready = "ready",
        NotReady = "not-ready",
        Inconclusive = "inconclusive",
    }
}

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub(crate) struct GateResult {
    pub(crate) figure: Figure,
    #[serde(flatten)]
    pub(crate) limit: Limit,
    pub(crate) status: GateStatus,
    /// About how many more cases like these would settle an inconclusive gate, if any number would.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) more_cases: Option<usize>,
}
