//! The facts of the run, and where its cases came from.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::route;
use super::wording::{self, count};
use crate::model::case::{Labeller, Source};
use crate::model::plan::Plan;
use crate::model::results::Results;

/// The rest are in results.json.
const MOST_SOURCES: usize = 12;
const MOST_LICENCES: usize = 40;

pub(super) fn model(plan: &Plan, results: &Results) -> Value {
    let (file, subject) = (&plan.file, &results.subject);
    // In full, since the first page may shorten them.
    let names = [
        ("Title", file.title.as_deref()),
        ("Run for", file.organization.as_deref()),
        ("Tool tested", Some(subject.name.as_str())),
        ("Version", subject.version.as_deref()),
        ("Model", subject.model.as_deref()),
        ("Reached as", Some(subject.kind.word())),
        ("Handling", file.report.marking.as_deref()),
        ("Owner of open items", file.remediation.owner.as_deref()),
    ];
    json!({
        "names": names.iter().filter(|name| name.1.is_some()).collect::<Vec<_>>(),
        "custom_gates": results.custom_gates,
        "run": run(plan, results),
        "plan_digest": results.plan_digest,
        "head": results.ledger.head,
        "rules": results.rules,
        "samples_storylines": results.rules.samples_storylines(),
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

pub(super) fn sources(plan: &Plan, results: &Results) -> Value {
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
    let others = (others > 0).then(|| json!([format!("{} more, in results.json", rest.len()), "", "", others]));
    let licences: BTreeSet<String> = results.suite.sources.iter().filter_map(|each| licence(&each.source)).collect();
    json!({
        "rows": plan.style.shorten_all(rows.chain(others).collect(), 130),
        "storylines": storylines(plan, results),
        "licences": licences.iter().take(MOST_LICENCES).map(|text| plan.style.shorten(text, 3000)).collect::<Value>(),
        "more_licences": licences.len().saturating_sub(MOST_LICENCES),
    })
}

fn licence(source: &Source) -> Option<String> {
    let licence = source.licence.as_ref()?;
    let name = source.name.as_ref().filter(|name| !licence.starts_with(*name));
    Some(name.map_or_else(|| licence.clone(), |name| format!("{name}: {licence}")))
}

fn storylines(plan: &Plan, results: &Results) -> String {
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
        plan.style.shorten(&weakest.id, 100)
    )
}

fn run(plan: &Plan, results: &Results) -> Vec<(&'static str, String)> {
    let (run, counts) = (&results.run, &results.run.counts);
    let outcomes: Vec<String> = run.outcomes.iter().map(|(outcome, number)| format!("{number} {outcome}")).collect();
    let register = results.register.iter().map(|link| {
        let previous =
            link.previous.as_ref().map(|last| format!(", after the package {:.12} of run {}", last.package, last.run));
        ("Register", format!("Run {} of {:.12}{}", link.run, link.id, previous.unwrap_or_default()))
    });
    let [started, ended] = [results.started, results.ended].map(|at| at.format("%Y-%m-%d %H:%M UTC"));
    let facts = [
        ("Time", format!("{started} to {ended}")),
        ("Cases", tested(plan, results)),
        ("Attempts", format!("{}: {}", counts.attempts, outcomes.join(", "))),
        ("Left out by the budget", run.left_out.to_string()),
        ("Trials of each case", run.trials.to_string()),
        ("Replies", counts.replies.to_string()),
        ("Module steps with no usable reply", run.idle_modules.to_string()),
        ("Calls retried", counts.retries.to_string()),
        ("Pauses, and resumes", format!("{}, and {}", counts.pauses, counts.resumes)),
        ("Ledger entries", results.ledger.entries.to_string()),
    ];
    let confinement = wording::confinement(&results.subject).map(|words| ("Confinement", words));
    let route =
        plan.route().into_iter().flat_map(|it| [("Given", route::given(it)), ("Observed", route::observed(it))]);
    let of_subject = route.chain(route::traffic(results)).chain(confinement);
    facts.into_iter().chain(of_subject).chain(super::service::facts(plan, results)).chain(register).collect()
}
