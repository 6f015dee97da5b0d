//! How the subject stands for each of the four uses.

use serde::Serialize;

use super::gates::{GateResult, Verdict};
use crate::model::gate::Use;

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct UseResult {
    #[serde(rename = "use")]
    pub(crate) name: Use,
    pub(crate) verdict: Verdict,
    /// Those of its gates that are not met.
    pub(crate) gates: Vec<GateResult>,
}
