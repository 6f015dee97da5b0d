//! How each gate came out, and the verdict.

use serde::Serialize;

use crate::base::words::words;
use crate::model::figure::Figure;
use crate::model::gate::Limit;
use crate::model::group::Group;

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
    /// The best constant answer's score, where that passes the limit too. The interval must lie above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) constant: Option<f64>,
    /// Set if it was judged on the cases of this group alone, since all cases together hide that those fail it.
    #[serde(flatten)]
    pub(crate) apart: Option<Group>,
    /// The storylines that keep it from being met, since each had several attacks and all were missed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) never_found: Vec<String>,
    /// Whether it is kept from being met since the actions were only recommended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) recommended: bool,
    /// Whether it is kept from being settled since the cases are the failures of an earlier run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rerun: bool,
    pub(crate) status: GateStatus,
    /// About how many more cases like these would settle an inconclusive gate, if any number would.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) more_cases: Option<usize>,
    /// Set if more cases of the same storylines would not do: about how many others those cases must follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) more_storylines: Option<usize>,
}
