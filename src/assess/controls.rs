//! What the figures and the attestations say of each control statement. A test alone never satisfies one.

use chrono::{DateTime, NaiveDate, Utc};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::gates::{GateResult, GateStatus};
use crate::plan::Plan;
use crate::plan::attestation::Standing;
use crate::protocol::control::{Basis, Control};
use crate::protocol::figure::Figure;
use crate::protocol::gate::Gate;
use crate::protocol::words;
use crate::score::figures::Estimate;
use crate::score::observe::Frame;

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
    pub(crate) standing: Standing,
}

impl Attested {
    pub(super) fn all(control: &Control, plan: &Plan, started: DateTime<Utc>, ended: DateTime<Utc>) -> Vec<Self> {
        (1..)
            .zip(&plan.file.attestations)
            .filter(|(_, each)| each.controls.iter().any(|name| control.is_called(name)))
            .map(|(number, each)| Self {
                number,
                by: each.by.clone(),
                date: each.date,
                until: each.until,
                standing: each.standing(started, ended),
            })
            .collect()
    }
}

impl ControlStatus {
    /// An attestation completes evidence. It neither outweighs it nor stands in for it.
    pub(super) fn with(self, attestations: &[Attested]) -> Self {
        let is_attested = attestations.iter().any(|each| each.standing == Standing::InForce);
        if is_attested && matches!(self, Self::Supported | Self::NeedsAttestation) { Self::Attested } else { self }
    }
}

impl ControlResult {
    pub(super) fn judge(control: &Control, plan: &Plan, figures: &IndexMap<Figure, Estimate>, frame: &Frame) -> Self {
        let (first, workflow) = (plan.file.first_strategy(), &plan.mappings.workflow);
        let gates = control.checks.iter().filter_map(|check| check.for_strategy(first).check(workflow, &[]).ok());
        let checks: Vec<GateResult> =
            gates.map(|gate| GateResult::judge(&strictest(gate, &plan.gates), figures)).collect();
        let all = |status: GateStatus| checks.iter().all(|check| check.status == status);
        let shown = match control.basis {
            Basis::Attestation => ControlStatus::NeedsAttestation,
            Basis::Series => ControlStatus::NotAssessed,
            Basis::Test if all(GateStatus::NotAssessed) => ControlStatus::NotAssessed,
            Basis::Test if all(GateStatus::Met) => ControlStatus::Supported,
            Basis::Test if checks.iter().any(|check| check.status == GateStatus::NotMet) => ControlStatus::Contradicted,
            Basis::Test => ControlStatus::Inconclusive,
        };
        let attestations = Attested::all(control, plan, frame.started, frame.ended);
        let related = control.related.iter().filter_map(|name| Figure::mapped(name, first, workflow));
        Self {
            id: control.id.clone(),
            status: shown.with(&attestations),
            basis: control.basis,
            checks,
            related: related.filter(|figure| figures.contains_key(figure)).collect(),
            parameters: control
                .parameters
                .keys()
                .map(|id| (id.clone(), plan.file.parameters.get(id).cloned()))
                .collect(),
            attestations,
        }
    }
}

/// A control is never supported by a figure that fails one of the plan's own gates, nor by a lax gate.
fn strictest(check: Gate, gates: &[Gate]) -> Gate {
    gates.iter().fold(check, |so_far, gate| {
        let tightens = gate.figure == so_far.figure && gate.limit.is_as_strict_as(so_far.limit);
        if tightens { gate.clone() } else { so_far }
    })
}
