//! How each control statement came out.

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::gates::GateResult;
use crate::base::words::words;
use crate::model::control::Basis;
use crate::model::figure::Figure;
use crate::model::plan::attestation::Validity;

words! {
    ControlStatus {
        Contradicted = "contradicted",
        Inconclusive = "inconclusive",
        Supported = "supported",
        Attested = "attested",
        NeedsAttestation = "needs-attestation",
        NotAssessed = "not-assessed",
    }
}

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct ControlResult {
    pub(crate) id: String,
    pub(crate) status: ControlStatus,
    pub(crate) basis: Basis,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) checks: Vec<GateResult>,
    /// Those of the related figures that were assessed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) related: Vec<Figure>,
    /// Null where the plan gives no value.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) parameters: IndexMap<String, Option<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) attestations: Vec<Attested>,
}

/// An attestation that names a statement, whether or not it counts.
#[derive(Clone, Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct Attested {
    /// Its place in the plan, from 1.
    pub(crate) number: usize,
    pub(crate) by: String,
    pub(crate) date: NaiveDate,
    pub(crate) until: NaiveDate,
    pub(crate) standing: Validity,
}
