//! The mapping from figures to control statements. Users' own frameworks have the same form.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::gate::GateFile;
use crate::base::words::words;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// Where `id` names a whole control, the id of its statement in an OSCAL catalogue.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    part: Option<String>,
    /// What the statement asks, in our words.
    pub(crate) summary: String,
    pub(crate) basis: Basis,
    /// For the basis `series`, what the runs must show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shown_by: Option<Pattern>,
    /// Why the evidence bears on it, and how far.
    pub(crate) rationale: String,
    /// For the basis `test`. The plan's gate on the same figure takes a limit's place where it is stricter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) checks: Vec<GateFile>,
    /// Figures that inform whoever attests, and decide nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) related: Vec<String>,
    /// The values that the statement leaves to the organisation: what each is, by its id.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) parameters: IndexMap<String, String>,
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

words! {
    /// What a series of runs can show.
    Pattern {
        /// Runs kept to the plan's cadence.
        Cadence = "cadence",
        /// Runs were compared with an earlier one.
        Comparison = "comparison",
        /// Enough runs were compared to show a direction.
        Trend = "trend",
        /// Failed gates were mended in time.
        Response = "response",
        /// The subject was tested again after it changed.
        Retest = "retest",
    }
}

impl Control {
    pub(crate) fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.id)
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        [self.id.as_str(), self.label()].iter().any(|own| own.eq_ignore_ascii_case(name.trim()))
    }

    /// The id of the statement or objective in an OSCAL catalogue.
    pub(crate) fn part(&self) -> &str {
        self.part.as_deref().unwrap_or(&self.id)
    }

    pub(crate) fn is_objective(&self) -> bool {
        self.part().contains("_obj")
    }

    /// NIST names a control's parts after it, as `ir-4_obj.a-3` and `ir-4_smt.a`.
    pub(crate) fn control_id(&self) -> &str {
        ["_obj", "_smt"].iter().find_map(|mark| self.id.split_once(mark)).map_or(&self.id, |(control, _)| control)
    }
}

impl ControlMap {
    pub(crate) fn built_in() -> Self {
        crate::base::input::built_in(include_str!("../../mappings/controls.yaml"))
    }

    pub(crate) fn empty() -> Self {
        Self { format: 1, families: Vec::new() }
    }

    pub(crate) fn controls(&self) -> impl Iterator<Item = &Control> {
        self.families.iter().flat_map(|family| &family.controls)
    }
}
