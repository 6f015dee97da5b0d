//! From one result model to the files that people and programs read.

mod controls;
mod failures;
mod graph;
mod hunt;
mod investigation;
pub(crate) mod items;
pub(crate) mod junit;
mod layer;
pub(crate) mod origins;
pub(crate) mod oscal;
mod overview;
mod standards;
pub(crate) mod summary;
pub(crate) mod tables;
pub(crate) mod trail;
pub(crate) mod viewer;
pub(crate) mod wording;

use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use crate::assess::Results;
use crate::error::Result;
use crate::output::pretty_json;
use crate::pdf;
use crate::plan::Plan;
use crate::protocol::figure::Figure;
use crate::score::figures::Scores;
use crate::seal::Identity;

pub(crate) const REPORT_FILE: &str = "data/report.pdf";
pub(crate) const RESULTS_FILE: &str = "data/results.json";
pub(crate) const GUIDE_FILE: &str = "data/VERIFY.md";
pub(crate) const OSCAL_FOLDER: &str = "data/oscal";

type Export = fn(&Plan, &Results) -> String;

/// The files that `verify` makes again and compares byte for byte, by their paths in a package.
const EXPORTS: [(&str, Export); 10] = [
    (RESULTS_FILE, |_, results| pretty_json(results)),
    (summary::SUMMARY_FILE, |_, results| summary::results(results)),
    ("data/results.csv", |_, results| tables::figures(results)),
    ("data/gates.csv", tables::gates),
    ("data/controls.csv", tables::controls),
    ("data/techniques.csv", tables::techniques),
    ("data/attack-layer.json", |plan, results| layer::layer(&plan.mappings.attack, results)),
    ("data/oscal/assessment-plan.json", oscal::assessment_plan),
    ("data/oscal/assessment-results.json", oscal::assessment_results),
    ("data/oscal/poam.json", |plan, results| {
        oscal::poam(&oscal::Heading::of(plan, results), &items::open_items(plan, results))
    }),
];

pub(crate) const RENDERED_FILES: [&str; EXPORTS.len() + 2] = {
    let mut names = [REPORT_FILE; EXPORTS.len() + 2];
    names[1] = GUIDE_FILE;
    let mut position = 0;
    while position < EXPORTS.len() {
        names[position + 2] = EXPORTS[position].0;
        position += 1;
    }
    names
};

const TEMPLATES: [(&str, &str); 7] = [
    ("report.typ", include_str!("../../report_templates/report.typ")),
    ("parts.typ", include_str!("../../report_templates/parts.typ")),
    ("hunt.typ", include_str!("../../report_templates/hunt.typ")),
    ("investigation.typ", include_str!("../../report_templates/investigation.typ")),
    ("controls.typ", include_str!("../../report_templates/controls.typ")),
    ("origins.typ", include_str!("../../report_templates/origins.typ")),
    ("method.typ", include_str!("../../report_templates/method.typ")),
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Edition {
    /// The one that is signed and sealed.
    Original,
    /// Rendered again from the evidence, and not signed.
    Copy,
    /// Signed and sealed too, without what tells of single cases.
    Summary,
}

pub(crate) fn exports(plan: &Plan, results: &Results) -> Vec<(&'static str, String)> {
    EXPORTS.iter().map(|(name, export)| (*name, export(plan, results))).collect()
}

pub(crate) fn guide(results: &Results) -> String {
    let values = context! { plan_digest => results.plan_digest.as_str(), head => results.ledger.head.as_str(), rules => results.rules };
    Environment::new()
        .render_str(include_str!("../../report_templates/VERIFY.md"), values)
        .expect("every run renders this")
        + "\n"
}

/// The report as an unsigned PDF. Text from users and subjects enters only as data.
pub(crate) fn report(scores: &Scores<'_>, results: &Results, signer: &Identity, edition: Edition) -> Result<Vec<u8>> {
    let (name, attached) = match edition {
        Edition::Summary => ("summary.json", summary::results(results)),
        _ => ("results.json", pretty_json(results)),
    };
    let data = report_data(scores, results, signer, edition);
    pdf::render(&TEMPLATES, &data, &[(name, attached.as_bytes())], results.ended, &results.ledger.head)
}

/// All that the report's templates are given.
pub(crate) fn report_data(
    scores: &Scores<'_>,
    results: &Results,
    signer: &Identity,
    edition: Edition,
) -> serde_json::Value {
    let mut data = json!({
        "edition": edition,
        "signer": signer,
        "overview": overview::model(scores.plan, results),
        "investigation": investigation::model(scores, results),
        "hunt": hunt::model(scores.plan, results),
        "origins": origins::model(scores.plan, results),
        "attack": standards::attack(scores.plan, results),
        "controls": controls::model(scores.plan, results),
    });
    if edition == Edition::Summary {
        data["investigation"]["failures"] = json!([]);
    }
    data
}

/// A figure as the template draws it: in words, and as a bar.
#[derive(Serialize)]
struct Shown {
    text: String,
    range: String,
    value: f64,
    low: f64,
    high: f64,
    cases: usize,
    /// The attempts that were not answered, by outcome.
    unanswered: String,
}

fn shown(results: &Results, figure: &Figure) -> Option<Shown> {
    let estimate = results.figures.get(figure)?;
    Some(Shown {
        text: wording::value(figure, estimate.value),
        range: wording::range(figure, estimate.interval),
        value: estimate.value,
        low: estimate.interval.low,
        high: estimate.interval.high,
        cases: estimate.cases,
        unanswered: wording::unanswered(&estimate.outcomes),
    })
}
