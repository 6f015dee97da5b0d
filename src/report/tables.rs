//! The CSV files: figures, groups, gates, controls and techniques.

use std::io::{self, Write};

use std::iter::repeat_n;

use super::items::{item_id, open_items};
use super::wording;
use crate::base::text::pattern;
use crate::model::control::Control;
use crate::model::estimate::Estimate;
use crate::model::gate::Limit;
use crate::model::group::Group;
use crate::model::plan::Plan;
use crate::model::results::controls::ControlResult;
use crate::model::results::gates::{GateResult, GateStatus};
use crate::model::results::{Results, TechniqueCount};
use crate::protocol::reply::Outcome;

pub(crate) fn csv(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut text = Vec::new();
    write_csv(header, rows, &mut text).expect("memory takes every write, and each row is as long as the header");
    String::from_utf8(text).expect("text went in")
}

/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
pub(super) fn write_csv(
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // A spreadsheet set to another separator starts a new cell within this one. Some drop unseen
    // characters as they read, and some take the full-width signs for the plain ones.
    let live = pattern!(r#"(^|[;\t\r\n])([\s\p{Cc}\p{Cf}"]*[=+@＝＋＠－-])"#);
    let harmless = |cell: String| {
        let is_safe = cell.is_empty() || cell.parse::<f64>().is_ok_and(f64::is_finite) || !live.is_match(&cell);
        if is_safe { cell } else { live.replace_all(&cell, "$1'$2").into_owned() }
    };
    let mut writer = csv::Writer::from_writer(out);
    for row in std::iter::once(header.iter().map(ToString::to_string).collect()).chain(rows) {
        writer.write_record(row.into_iter().map(harmless))?;
    }
    writer.flush()
}

pub(super) fn blank_or(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn estimate_header() -> Vec<&'static str> {
    ["value", "low", "high", "cases"].into_iter().chain(Outcome::ALL.iter().map(|outcome| outcome.word())).collect()
}

fn estimate_cells(estimate: Option<&Estimate>) -> Vec<String> {
    let Some(estimate) = estimate else { return vec![String::new(); estimate_header().len()] };
    let measured = [estimate.value, estimate.interval.low, estimate.interval.high].map(|number| number.to_string());
    let outcomes = Outcome::ALL.iter().map(|outcome| estimate.outcomes.get(outcome).unwrap_or(&0).to_string());
    measured.into_iter().chain([estimate.cases.to_string()]).chain(outcomes).collect()
}

pub(super) fn figures(results: &Results) -> String {
    let estimates = results.figures.estimates.iter();
    let estimates = estimates.map(|(figure, each)| [vec![figure.to_string()], estimate_cells(Some(each))].concat());
    let amounts = results.figures.amounts.iter().map(|(name, amount)| {
        let own = [name.clone(), blank_or(amount.value), String::new(), String::new(), amount.cases.to_string()];
        own.into_iter().chain(repeat_n(String::new(), Outcome::ALL.len())).collect()
    });
    csv(&[vec!["figure"], estimate_header()].concat(), estimates.chain(amounts))
}

/// One row for each figure of each level, family, library and storyline, if there is any.
pub(super) fn groups(results: &Results) -> Option<String> {
    let mut rows = Vec::new();
    for part in results.groups() {
        let (by, name) = part.group.words();
        for (figure, estimate) in &part.figures {
            let gates = part.gates.iter().filter(|gate| gate.figure == *figure);
            let fails = gates.map(|gate| gate.status == GateStatus::NotMet).reduce(|one, other| one || other);
            let about = vec![by.to_owned(), name.to_owned(), figure.to_string()];
            let rest = vec![blank_or(estimate.storylines), blank_or(fails), String::new()];
            rows.push([about, estimate_cells(Some(estimate)), rest].concat());
        }
    }
    for storyline in &results.storylines {
        for (figure, mean) in &storyline.figures {
            let about = ["storyline".to_owned(), storyline.id.clone(), figure.to_string()];
            let measured = [mean.value.to_string(), String::new(), String::new(), mean.cases.to_string()];
            let blanks = repeat_n(String::new(), Outcome::ALL.len() + 2);
            rows.push(
                about.into_iter().chain(measured).chain(blanks).chain([blank_or(storyline.attempt.as_ref())]).collect(),
            );
        }
    }
    let header = [vec!["by", "name", "figure"], estimate_header(), vec!["storylines", "fails_a_gate", "attempt"]];
    (!rows.is_empty()).then(|| csv(&header.concat(), rows))
}

pub(super) fn gates(plan: &Plan, results: &Results) -> String {
    let (items, is_origin) = (open_items(plan, results), |group: &Group| matches!(group, Group::Origin(_)));
    let row = |gate: &GateResult| {
        let figure = gate.figure.to_string();
        let item = items.iter().find(|item| item.figure == figure && gate.status != GateStatus::Met);
        let (at_least, at_most) = match gate.limit {
            Limit::AtLeast(limit) => (Some(limit), None),
            Limit::AtMost(limit) => (None, Some(limit)),
        };
        let judged =
            vec![figure, gate.figure.meaning(), blank_or(at_least), blank_or(at_most), gate.status.to_string()];
        let next = vec![
            blank_or(gate.more_cases),
            blank_or(item.map(|item| item_id(&item.figure))),
            blank_or(item.map(|item| item.owner_in_words())),
            blank_or(item.map(|item| item.due_in_words())),
            blank_or(gate.apart.filter(is_origin).map(|group| group.words().1)),
            blank_or(gate.constant),
            blank_or(gate.apart.filter(|group| !is_origin(group)).map(|group| group.words().1)),
            blank_or(gate.more_storylines),
        ];
        [judged, estimate_cells(results.measured(gate)), next].concat()
    };
    let header = [
        vec!["figure", "meaning", "at_least", "at_most", "status"],
        estimate_header(),
        vec!["more_cases", "item", "owner", "due", "origin", "constant", "group", "more_storylines"],
    ];
    csv(&header.concat(), results.gates.iter().map(row))
}

pub(super) fn controls(plan: &Plan, results: &Results) -> String {
    let families = plan.mappings.families();
    let statements = families.flat_map(|family| family.controls.iter().map(move |control| (&family.title, control)));
    let row = |((family, control), result): ((&String, &Control), &ControlResult)| {
        vec![
            control.id.clone(),
            control.label().to_owned(),
            family.clone(),
            result.status.to_string(),
            control.basis.to_string(),
            control.summary.clone(),
            blank_or(plan.official_text(control)),
            control.rationale.clone(),
            wording::checks(result, results).join(" "),
            wording::parameters(result).join(" "),
            result.attestations.iter().map(wording::attestation).collect::<Vec<_>>().join(" "),
        ]
    };
    let header = [
        "id",
        "label",
        "family",
        "status",
        "basis",
        "summary",
        "official_text",
        "rationale",
        "checks",
        "parameters",
        "attestations",
    ];
    csv(&header, statements.zip(&results.controls).map(row))
}

/// Only the techniques that were tested.
pub(super) fn techniques(plan: &Plan, results: &Results) -> String {
    let attack = &plan.mappings.attack;
    let row = |technique: &TechniqueCount| {
        let TechniqueCount { id, cases, found, near, investigated, .. } = technique;
        let known = attack.techniques.objects.get(id);
        let served =
            attack.tactics.iter().filter(|tactic| known.is_some_and(|known| known.tactics.contains(&tactic.id)));
        let tactics: Vec<&str> = served.map(|tactic| tactic.name.as_str()).collect();
        let counts = [cases, found, near, &investigated.cases, &investigated.found].map(ToString::to_string);
        [id.clone(), blank_or(attack.technique_name(id)), tactics.join(", ")].into_iter().chain(counts).collect()
    };
    let header = ["id", "name", "tactics", "cases", "found", "near", "investigation_cases", "investigation_found"];
    csv(&header, results.techniques.iter().map(row))
}
