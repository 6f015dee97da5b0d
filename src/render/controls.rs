//! The report's pages on controls, attestations and open items.

use serde_json::{Value, json};

use super::items::{Item, open_items};
use super::{shown, wording};
use crate::assess::gates::GateResult;
use crate::assess::{ControlResult, ControlStatus, Results};
use crate::plan::Plan;
use crate::plan::attestation::Attestation;
use crate::protocol::control::{Control, Family};

pub(super) fn model(plan: &Plan, results: &Results) -> Value {
    let mappings = &plan.mappings;
    let ours = if mappings.overridden().contains(&"controls.json") { 0 } else { mappings.controls.families.len() };
    let mut remaining = results.controls.as_slice();
    let family = |(position, family): (usize, &Family)| {
        let judged = remaining.split_off(..family.controls.len()).unwrap_or_default();
        let tally = |status: &ControlStatus| judged.iter().filter(|result| result.status == *status).count();
        json!({
            "title": family.title,
            "is_ours": position < ours,
            "tally": ControlStatus::ALL.iter().map(tally).collect::<Vec<_>>(),
            "rows": family.controls.iter().zip(judged).map(|pair| row(pair, plan, results)).collect::<Value>(),
        })
    };
    let attestation = |given: &Attestation| {
        let named = mappings.statements().filter(|control| given.controls.iter().any(|name| control.is_called(name)));
        json!({
            "given": given,
            "labels": named.map(Control::label).collect::<Vec<_>>(),
            "standing": given.standing(results.started, results.ended),
        })
    };
    let item = |item: &Item| json!({"figure": item.figure, "owner": item.owner_in_words(), "due": item.due_in_words()});
    json!({
        "statuses": ControlStatus::ALL,
        "families": mappings.families().enumerate().map(family).collect::<Value>(),
        "catalogs": mappings.catalogs.iter().map(|excerpt| excerpt.name()).collect::<Vec<_>>(),
        "attestations": plan.file.attestations.iter().map(attestation).collect::<Value>(),
        "items": open_items(plan, results).iter().map(item).collect::<Value>(),
    })
}

fn row((control, result): (&Control, &ControlResult), plan: &Plan, results: &Results) -> Value {
    let check = |check: &GateResult| {
        json!({
            "figure": check.figure,
            "limit": wording::limit(&check.figure, check.limit),
            "status": check.status,
            "shown": shown(results, &check.figure),
        })
    };
    let related = result.related.iter().map(|figure| json!({"figure": figure, "shown": shown(results, figure)}));
    json!({
        "label": control.label(),
        "summary": control.summary,
        "official": plan.official_text(control),
        "rationale": control.rationale,
        "status": result.status,
        "basis": result.basis,
        "checks": result.checks.iter().map(check).collect::<Value>(),
        "related": related.collect::<Value>(),
        "parameters": result.parameters.iter().map(|(id, value)| json!([id, control.parameters[id], value])).collect::<Value>(),
        "attestations": result.attestations,
    })
}
