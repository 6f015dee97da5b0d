//! What the figures say of each control statement. A test supports a control; it never satisfies one.

use indexmap::IndexMap;
use serde::Serialize;

use super::gates::{GateResult, GateStatus};
use crate::plan::Plan;
use crate::protocol::control::{Basis, Control};
use crate::protocol::figure::Figure;
use crate::protocol::gate::Gate;
use crate::protocol::words;
use crate::score::figures::Estimate;

words! {
    ControlStatus {
        Supported = "supported",
        Contradicted = "contradicted",
        Inconclusive = "inconclusive",
        NotAssessed = "not-assessed",
        NeedsAttestation = "needs-attestation",
    }
}

#[derive(Serialize)]
pub(crate) struct ControlResult {
    pub(crate) id: String,
    pub(crate) status: ControlStatus,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) checks: Vec<GateResult>,
}

impl ControlResult {
    pub(super) fn judge(control: &Control, plan: &Plan, figures: &IndexMap<Figure, Estimate>) -> Self {
        let written = control.checks.iter().map(|check| check.for_strategy(plan.file.first_strategy()));
        let gates = written
            .filter_map(|check| check.check(&plan.mappings.workflow, &[]).ok())
            .map(|gate| stricter(gate, &plan.gates));
        let checks: Vec<GateResult> = gates.map(|gate| GateResult::judge(&gate, figures)).collect();
        let all = |status: GateStatus| checks.iter().all(|check| check.status == status);
        let status = match control.basis {
            Basis::Attestation => ControlStatus::NeedsAttestation,
            Basis::Series => ControlStatus::NotAssessed,
            Basis::Test if all(GateStatus::NotAssessed) => ControlStatus::NotAssessed,
            Basis::Test if all(GateStatus::Met) => ControlStatus::Supported,
            Basis::Test if checks.iter().any(|check| check.status == GateStatus::NotMet) => ControlStatus::Contradicted,
            Basis::Test => ControlStatus::Inconclusive,
        };
        Self { id: control.id.clone(), status, checks }
    }
}

/// A control is never supported by a figure that fails the plan's own gate, nor by a lax gate.
fn stricter(check: Gate, gates: &[Gate]) -> Gate {
    let tightens = |gate: &&Gate| {
        gate.figure == check.figure && !gate.figure.is_difference() && check.limit.admits(gate.limit.value())
    };
    gates.iter().find(tightens).cloned().unwrap_or(check)
}
