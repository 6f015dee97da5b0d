//! The report's pages on controls, and its appendix of statements and attestations.

use serde_json::{Value, json};

use super::shown::shown;
use super::{advice, conclusions, wording};
use crate::model::control::{Control, Family};
use crate::model::plan::Plan;
use crate::model::plan::attestation::Attestation;
use crate::model::results::Results;
use crate::model::results::controls::{ControlResult, ControlStatus};
use crate::model::results::gates::{GateResult, GateStatus};

/// Of the body's tables. The appendix has more, and controls.csv has all.
const MOST_ROWS: usize = 12;
const MOST_STATEMENTS: usize = 200;
const MOST_ATTESTATIONS: usize = 50;
/// Of a statement's checks, related figures, parameters and attestations.
const MOST_PARTS: usize = 8;
/// In half-ems. Any text that a plan may give is within it, unless it is spelled out.
const LONGEST_PROSE: usize = 1300;
const LONGEST_NAME: usize = 400;

pub(super) fn model(plan: &Plan, results: &Results) -> Value {
    let (mappings, style) = (&plan.mappings, &plan.style);
    let ours = if mappings.overridden.contains(&"controls.json") { 0 } else { mappings.controls.families.len() };
    let (mut remaining, mut room) = (results.controls.as_slice(), MOST_STATEMENTS);
    let family = |(position, family): (usize, &Family)| {
        let judged = remaining.split_off(..family.controls.len()).unwrap_or_default();
        let tally = |status: &ControlStatus| judged.iter().filter(|result| result.status == *status).count();
        let rows: Vec<Value> = family.controls.iter().zip(judged).take(room).map(|it| row(it, plan, results)).collect();
        room -= rows.len();
        json!({
            "title": style.shorten(&family.title, 110),
            "is_ours": position < ours,
            "tally": ControlStatus::ALL.iter().map(tally).collect::<Vec<_>>(),
            "rows": rows,
        })
    };
    let attestation = |given: &Attestation| {
        let named = mappings.statements().filter(|control| given.controls.iter().any(|name| control.is_called(name)));
        let row = json!({
            "by": style.shorten(&given.by, LONGEST_NAME),
            "date": given.date,
            "until": given.until,
            "statement": given.statement,
            "reference": given.reference.as_deref().map(|text| style.shorten(text, LONGEST_NAME)),
            "labels": named.map(Control::label).collect::<Vec<_>>().join(", "),
            "standing": given.standing(results.started, results.ended),
        });
        style.shorten_all(row, LONGEST_PROSE)
    };
    let judged = mappings.statements().zip(&results.controls);
    let contradicted: Vec<_> = judged.filter(|(_, result)| result.status == ControlStatus::Contradicted).collect();
    let in_brief = |(control, result): &(&Control, &ControlResult)| {
        let failed = result.checks.iter().filter(|check| check.status == GateStatus::NotMet);
        let topics: Vec<String> = failed.map(|check| advice::topic(&check.figure)).collect();
        json!([
            style.shorten(control.label(), 30),
            style.shorten(&control.summary, 170),
            style.shorten(&topics.join("; "), 80)
        ])
    };
    let catalogs: Vec<String> = mappings.catalogs.iter().map(|excerpt| excerpt.name()).collect();
    json!({
        "conclusions": style.shorten_all(json!(conclusions::of_run(plan, results)), LONGEST_NAME),
        "statuses": ControlStatus::ALL,
        "most_rows": MOST_ROWS,
        "families": mappings.families().enumerate().map(family).collect::<Value>(),
        "more_statements": results.controls.len().saturating_sub(MOST_STATEMENTS),
        "contradicted": contradicted.iter().take(MOST_ROWS).map(in_brief).collect::<Value>(),
        "more_contradicted": contradicted.len().saturating_sub(MOST_ROWS),
        "catalogs": style.shorten(&catalogs.join("; "), LONGEST_PROSE),
        "attestations": plan.file.attestations.iter().take(MOST_ATTESTATIONS).map(attestation).collect::<Value>(),
        "more_attestations": plan.file.attestations.len().saturating_sub(MOST_ATTESTATIONS),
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
    let parameters = result.parameters.iter().map(|(id, value)| json!([id, control.parameters[id], value]));
    let attestations = result.attestations.iter().map(|each| json!([each.number, each.standing]));
    // Checks that fail come first, so that those which decide the status are never the ones left out.
    let mut checks: Vec<&GateResult> = result.checks.iter().collect();
    checks.sort_by_key(|check| (check.status != GateStatus::NotMet, check.status == GateStatus::Met));
    let parts = [checks.len(), related.len(), parameters.len(), attestations.len()];
    let style = &plan.style;
    let row = json!({
        "label": style.shorten(control.label(), 100),
        "summary": control.summary,
        "official": plan.official_text(control),
        "rationale": control.rationale,
        "status": result.status,
        "basis": result.basis,
        "checks": style.shorten_all(checks.into_iter().take(MOST_PARTS).map(check).collect(), 80),
        "related": style.shorten_all(related.take(MOST_PARTS).collect(), 80),
        "parameters": style.shorten_all(parameters.take(MOST_PARTS).collect(), LONGEST_NAME),
        "attestations": attestations.take(MOST_PARTS).collect::<Value>(),
        "more_parts": parts.iter().map(|all| all.saturating_sub(MOST_PARTS)).sum::<usize>(),
    });
    style.shorten_all(row, LONGEST_PROSE)
}
