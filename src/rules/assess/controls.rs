//! What the figures and the attestations say of each control statement. A test alone never satisfies one.

use chrono::{DateTime, Utc};

use super::gates::Grounds;
use crate::model::control::{Basis, Control};
use crate::model::figure::Figure;
use crate::model::gate::Gate;
use crate::model::plan::Plan;
use crate::model::plan::attestation::Validity;
use crate::model::results::controls::{Attested, ControlResult, ControlStatus};
use crate::model::results::gates::{GateResult, GateStatus};
use crate::rules::figures::Scores;

impl Attested {
    pub(in crate::rules) fn all(
        control: &Control,
        plan: &Plan,
        started: DateTime<Utc>,
        ended: DateTime<Utc>,
    ) -> Vec<Self> {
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
    pub(in crate::rules) fn with(self, attestations: &[Attested]) -> Self {
        let is_attested = attestations.iter().any(|each| each.standing == Validity::InForce);
        if is_attested && matches!(self, Self::Supported | Self::NeedsAttestation) { Self::Attested } else { self }
    }
}

impl ControlResult {
    pub(super) fn judge(control: &Control, scores: &Scores<'_>, grounds: &Grounds<'_>) -> Self {
        let (plan, ledger_summary) = (scores.plan, &scores.observed.ledger_summary);
        // An interval holds for a sample whose size did not depend on its results.
        let is_whole = scores.observed.schedule.stop.is_none();
        let (first, workflow) = (plan.file.first_strategy(), &plan.mappings.workflow);
        let gates = control.checks.iter().filter_map(|check| check.for_strategy(first).check(workflow, &[]).ok());
        let judged = gates.map(|gate| grounds.judge(&strictest(gate, &plan.gates)));
        let checks: Vec<GateResult> =
            judged.map(|it| it.unless_recommended(plan.subject.abilities.recommends)).collect();
        let all = |status: GateStatus| checks.iter().all(|check| check.status == status);
        let shown = match control.basis {
            Basis::Attestation => ControlStatus::NeedsAttestation,
            Basis::Series => ControlStatus::NotAssessed,
            Basis::Test if all(GateStatus::NotAssessed) => ControlStatus::NotAssessed,
            Basis::Test if all(GateStatus::Met) && is_whole => ControlStatus::Supported,
            Basis::Test if checks.iter().any(|check| check.status == GateStatus::NotMet) => ControlStatus::Contradicted,
            Basis::Test => ControlStatus::Inconclusive,
        };
        let attestations = Attested::all(control, plan, ledger_summary.started, ledger_summary.ended);
        let related = control.related.iter().filter_map(|name| Figure::mapped(name, first, workflow));
        Self {
            id: control.id.clone(),
            status: shown.with(&attestations),
            basis: control.basis,
            checks,
            related: related.filter(|figure| grounds.pooled.contains_key(figure)).collect(),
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
