//! The report's first page, its gates, and the facts of the run.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::wording::{self, count};
use super::{origins, shown};
use crate::assess::Results;
use crate::assess::gates::{GateResult, GateStatus};
use crate::case::{Labeller, Source};
use crate::plan::Plan;

/// More would push the signer off the first page. The table of gates has them all.
const MOST_REASONS: usize = 4;

pub(super) fn model(plan: &Plan, results: &Results) -> Value {
    let reasons = wording::reasons(results);
    let tally = |status: &GateStatus| {
        let gates = results.gates.iter().filter(|gate| gate.status == *status).count();
        (gates > 0).then(|| format!("{gates} {}", status.word().replace('-', " ")))
    };
    json!({
        "title": plan.file.title.as_deref().unwrap_or("Readiness report"),
        "organization": plan.file.organization,
        "subject": results.subject,
        "verdict": results.verdict,
        "use": results.intended_use,
        "use_meaning": results.intended_use.meaning(),
        "reasons": &reasons[..reasons.len().min(MOST_REASONS)],
        "gate_tally": GateStatus::ALL.iter().filter_map(tally).collect::<Vec<_>>().join(", "),
        "gates": results.gates.iter().map(|gate| gate_row(gate, results)).collect::<Vec<_>>(),
        "supplied": results.subject.supplied.as_ref().map(wording::supplied),
        "custom_gates": results.custom_gates,
        "overridden": plan.mappings.overridden(),
        "tested": tested(plan, results),
        "origins": origins::tally(results),
        "cautions": origins::cautions(results),
        "sources": sources(results),
        "licences": results.suite.sources.iter().filter_map(|each| licence(&each.source)).collect::<BTreeSet<_>>(),
        "storylines": storylines(results),
        "run": run(results),
        "started": results.started.format("%Y-%m-%d %H:%M UTC").to_string(),
        "ended": results.ended.format("%Y-%m-%d %H:%M UTC").to_string(),
        "plan_digest": results.plan_digest,
        "ledger": results.ledger,
        "rules": results.rules,
    })
}

fn gate_row(gate: &GateResult, results: &Results) -> Value {
    json!({
        "figure": gate.figure,
        "meaning": gate.figure.meaning(),
        "limit": wording::limit(&gate.figure, gate.limit),
        "mark": gate.limit.value(),
        "span": [gate.figure.span().start(), gate.figure.span().end()],
        "status": gate.status,
        "more_cases": gate.more_cases,
        "shown": shown(results, &gate.figure),
    })
}

pub(super) fn tested(plan: &Plan, results: &Results) -> String {
    let suite = &results.suite;
    let hunts = match suite.hunts {
        0 => "No hunt was run.".to_owned(),
        hunts => {
            format!("{}, on {} of the {} tasks.", count(hunts, "hunt"), suite.tasks, plan.mappings.workflow.tasks.len())
        }
    };
    match suite.investigations {
        0 => format!("{hunts} No investigation was run."),
        all => format!(
            "{} ({} malicious) in the {} form. {hunts}",
            count(all, "investigation"),
            suite.malicious,
            suite.form
        ),
    }
}

fn sources(results: &Results) -> Vec<Value> {
    const MOST_SOURCES: usize = 30;
    let labeller = |labeller: Option<Labeller>| match labeller {
        Some(Labeller::Publisher) => "its publisher",
        Some(Labeller::User) => "the user",
        Some(Labeller::Model) => "a model",
        Some(Labeller::Generator) => "the generator",
        None => "not stated",
    };
    let (listed, rest) = results.suite.sources.split_at(results.suite.sources.len().min(MOST_SOURCES));
    let rows = listed.iter().map(|each| {
        json!([
            each.source.name.as_deref().unwrap_or("Not stated"),
            each.source.origin(),
            labeller(each.source.labelled_by),
            each.cases
        ])
    });
    let others: usize = rest.iter().map(|each| each.cases).sum();
    rows.chain((others > 0).then(|| json!(["Other sources, listed in results.json", "", "", others]))).collect()
}

fn licence(source: &Source) -> Option<String> {
    let licence = source.licence.as_ref()?;
    let name = source.name.as_ref().filter(|name| !licence.starts_with(*name));
    Some(name.map_or_else(|| licence.clone(), |name| format!("{name}: {licence}")))
}

fn storylines(results: &Results) -> String {
    let suite = &results.suite;
    let cases: usize = suite.sources.iter().map(|each| each.cases).sum();
    let generated = format!("{} of {} are generated.", suite.generated, count(cases, "case"));
    let Some(weakest) = &suite.weakest_storyline else { return format!("{generated} They name no storyline.") };
    let score = format!(
        "{} on {} over {}",
        wording::value(&weakest.figure, weakest.value),
        weakest.figure,
        count(weakest.cases, "case")
    );
    format!(
        "{generated} They follow {}. The weakest is {}, with {score}.",
        count(suite.storylines, "storyline"),
        weakest.id
    )
}

fn run(results: &Results) -> Vec<(&'static str, String)> {
    let (run, counts) = (&results.run, &results.run.counts);
    let outcomes: Vec<String> = run.outcomes.iter().map(|(outcome, number)| format!("{number} {outcome}")).collect();
    let register = results.register.iter().map(|link| {
        let previous =
            link.previous.as_ref().map(|last| format!(", after the package {:.12} of run {}", last.package, last.run));
        ("Register", format!("Run {} of {:.12}{}", link.run, link.id, previous.unwrap_or_default()))
    });
    let facts = [
        ("Attempts", format!("{}: {}", counts.attempts, outcomes.join(", "))),
        ("Left out by the budget", run.left_out.to_string()),
        ("Trials of each case", run.trials.to_string()),
        ("Replies", counts.replies.to_string()),
        ("Module steps with no usable reply", run.idle_modules.to_string()),
        ("Calls retried", counts.retries.to_string()),
        ("Pauses, and resumes", format!("{}, and {}", counts.pauses, counts.resumes)),
    ];
    facts.into_iter().chain(register).collect()
}
