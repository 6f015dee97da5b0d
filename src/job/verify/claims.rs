//! What a partial copy claims.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::differences::json_in;
use crate::base::error::{Error, Result};
use crate::evidence::package::Package;
use crate::model::gate::{GROUNDED, Gate, Standard, Use, Waivers};
use crate::model::ledger::Tip;
use crate::model::results::gates::Verdict;
use crate::model::results::summary::SubjectSummary;
use crate::report::summary::SUMMARY_FILE;

/// What the signer says in a partial copy. Nothing there can confirm it.
#[derive(Deserialize, Serialize)]
pub(crate) struct Claims {
    pub(crate) verdict: Verdict,
    pub(crate) intended_use: Use,
    pub(crate) custom_gates: bool,
    pub(crate) subject: SubjectSummary,
    pub(crate) plan_digest: String,
    pub(crate) ledger: Tip,
    #[serde(skip_serializing)]
    gates: Vec<Gate>,
    #[serde(skip_serializing)]
    figures: HashMap<String, IgnoredAny>,
}

impl Claims {
    pub(crate) fn standard(&self) -> Standard {
        let gates = self.gates.iter().map(|gate| (&gate.figure, gate.limit));
        let grounding = !self.figures.contains_key(&GROUNDED.to_string());
        let waivers = Waivers { grounding, hunts: self.subject.takes_only_alerts() };
        Standard::of(self.intended_use, self.custom_gates, waivers, gates)
    }

    pub(super) fn of(package: &Package) -> Result<Self> {
        serde_json::from_value(json_in(package, SUMMARY_FILE)?)
            .map_err(|error| Error::unverified(format!("it cannot be read: {error}")).in_file(SUMMARY_FILE))
    }
}
