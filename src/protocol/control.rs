//! The mapping from figures to control statements.

use serde::{Deserialize, Serialize};

use super::gate::GateFile;
use super::words;

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ControlMap {
    pub(crate) format: u32,
    pub(crate) families: Vec<Family>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Family {
    pub(crate) title: String,
    pub(crate) controls: Vec<Control>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Control {
    pub(crate) id: String,
    pub(crate) label: String,
    /// What the statement asks, in our words.
    pub(crate) summary: String,
    pub(crate) basis: Basis,
    /// Why the evidence bears on it, and how far.
    pub(crate) rationale: String,
    /// For the basis `test`. The plan's gate on the same figure takes a limit's place where it is stricter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) checks: Vec<GateFile>,
}

words! {
    /// What could show that a statement holds.
    Basis {
        /// This run's figures, for the tool's share of it.
        Test = "test",
        /// Only a series of runs.
        Series = "series",
        /// Only the organisation's own word.
        Attestation = "attestation",
    }
}

impl ControlMap {
    pub(crate) fn built_in() -> Self {
        serde_yaml::from_str(include_str!("../../mappings/controls.yaml")).expect("a test reads the embedded mapping")
    }

    pub(crate) fn controls(&self) -> impl Iterator<Item = &Control> {
        self.families.iter().flat_map(|family| &family.controls)
    }
}
