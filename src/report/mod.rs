//! From one result model to the files that people and programs read.

pub(crate) mod advice;
pub(crate) mod attempts;
pub(crate) mod causes;
pub(crate) mod conclusions;
pub(crate) mod contract;
mod controls;
pub(crate) mod decision;
pub(crate) mod derived;
mod diagnosis;
pub(crate) mod failures;
pub(crate) mod feedback;
mod findings;
mod gates;
mod graph;
pub(crate) mod groups;
mod harm;
mod hunt;
mod investigation;
pub(crate) mod items;
pub(crate) mod junit;
mod layer;
pub(crate) mod money;
pub(crate) mod origins;
pub(crate) mod oscal;
mod overview;
pub(crate) mod pdf;
pub(crate) mod reading;
pub(crate) mod route;
mod service;
mod shortfall;
mod shown;
mod standards;
pub(crate) mod summary;
pub(crate) mod tables;
pub(crate) mod trail;
mod uses;
pub(crate) mod viewer;
pub(crate) mod wording;
pub(crate) mod workload;

use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use crate::base::error::Result;
use crate::base::json::pretty_json;
use crate::evidence::signing::certificate::Identity;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::rules::diagnosis::diagnose;
use crate::rules::figures::Scores;
use findings::Findings;

pub(crate) const REPORT_FILE: &str = "data/report.pdf";
pub(crate) const RESULTS_FILE: &str = "data/results.json";
pub(crate) const GUIDE_FILE: &str = "data/VERIFY.md";
pub(crate) const LAYER_FILE: &str = "data/attack-layer.json";
/// Only in a package whose cases have families, levels or storylines.
pub(crate) const GROUPS_FILE: &str = "data/groups.csv";
pub(crate) const CASES_FILE: &str = "data/cases.csv";
pub(crate) const OSCAL_FOLDER: &str = "data/oscal";

type Export = fn(&Plan, &Results) -> String;

/// The files whose facts `verify` holds to the ledger, by their paths in a package.
const EXPORTS: [(&str, Export); 10] = [
    (RESULTS_FILE, |_, results| pretty_json(results)),
    (summary::SUMMARY_FILE, |_, results| summary::results(results)),
    ("data/results.csv", |_, results| tables::figures(results)),
    ("data/gates.csv", tables::gates),
    ("data/controls.csv", tables::controls),
    ("data/techniques.csv", tables::techniques),
    (LAYER_FILE, |plan, results| layer::layer(&plan.mappings.attack, results)),
    ("data/oscal/assessment-plan.json", oscal::plan::assessment_plan),
    ("data/oscal/assessment-results.json", oscal::findings::assessment_results),
    ("data/oscal/poam.json", |plan, results| {
        oscal::actions::poam(&oscal::Heading::of(plan, results), &items::open_items(plan, results))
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
/// The first is the main file. A template is parsed when it is listed, so the summary lists only its own.
const TEMPLATES: [(&str, &str); 13] = [
    ("report.typ", include_str!("../../report_templates/report.typ")),
    ("decision.typ", include_str!("../../report_templates/decision.typ")),
    ("gates.typ", include_str!("../../report_templates/gates.typ")),
    ("findings.typ", include_str!("../../report_templates/findings.typ")),
    ("investigation.typ", include_str!("../../report_templates/investigation.typ")),
    ("diagnosis.typ", include_str!("../../report_templates/diagnosis.typ")),
    ("hunt.typ", include_str!("../../report_templates/hunt.typ")),
    ("groups.typ", include_str!("../../report_templates/groups.typ")),
    ("origins.typ", include_str!("../../report_templates/origins.typ")),
    ("attack.typ", include_str!("../../report_templates/attack.typ")),
    ("controls.typ", include_str!("../../report_templates/controls.typ")),
    ("method.typ", include_str!("../../report_templates/method.typ")),
    ("appendices.typ", include_str!("../../report_templates/appendices.typ")),
];
const SUMMARY_TEMPLATES: [(&str, &str); 3] =
    [("summary.typ", include_str!("../../report_templates/summary.typ")), TEMPLATES[1], TEMPLATES[2]];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Edition {
    /// The one that is signed and sealed.
    Original,
    /// Rendered again from the evidence, and not signed.
    Copy,
    /// Signed and sealed too: the first page and the gates, with no single case and no workload.
    Summary,
}

pub(crate) fn exports(plan: &Plan, results: &Results) -> Vec<(&'static str, String)> {
    let groups = tables::groups(results).map(|table| (GROUPS_FILE, table));
    EXPORTS.iter().map(|(name, export)| (*name, export(plan, results))).chain(groups).collect()
}

pub(crate) fn guide(results: &Results) -> String {
    let values = context! { plan_digest => results.plan_digest.as_str(), head => results.ledger.head.as_str(), rules => u32::from(results.rules) };
    Environment::new()
        .render_str(include_str!("../../report_templates/VERIFY.md"), values)
        .expect("every run renders this")
        + "\n"
}

/// The report as an unsigned PDF. Text from users and subjects enters only as data.
pub(crate) fn report(scores: &Scores<'_>, results: &Results, signer: &Identity, edition: Edition) -> Result<Vec<u8>> {
    let (templates, name, attached): (&[_], _, _) = match edition {
        Edition::Summary => (&SUMMARY_TEMPLATES, "summary.json", summary::results(results)),
        Edition::Original | Edition::Copy => (&TEMPLATES, "results.json", pretty_json(results)),
    };
    let (data, attachments) = (report_data(scores, results, signer, edition), [(name, attached.as_bytes())]);
    pdf::render(templates, &data, &scores.plan.style, &attachments, results.ended, &results.ledger.head)
}

/// All that the report's templates are given. Each list is bounded and each text shortened, so the pages are too.
pub(crate) fn report_data(
    scores: &Scores<'_>,
    results: &Results,
    signer: &Identity,
    edition: Edition,
) -> serde_json::Value {
    let (plan, style, findings) = (scores.plan, &scores.plan.style, Findings::of(scores, results));
    let mut data = json!({
        "edition": edition,
        "signer": style.shorten_all(json!(signer), contract::SIGNER_WIDTH),
        "decision": decision::model(plan, results, &findings),
        "gates": style.shorten_all(gates::model(results), 130),
        "overview": overview::model(plan, results),
    });
    if edition == Edition::Summary {
        data["findings"] = findings.titles();
        data["decision"]["workload"] = serde_json::Value::Null;
    } else {
        let diagnoses = diagnose(scores);
        data["findings"] = style.shorten_all(findings.model(scores, results, &diagnoses), 400);
        data["diagnosis"] = diagnosis::model(scores, &diagnoses);
        data["stories"] = json!(failures::stories(scores, &diagnoses));
        data["investigation"] = investigation::model(scores, results);
        data["hunt"] = hunt::model(plan, results);
        data["groups"] = groups::model(results, |text, width| style.shorten(text, width));
        data["origins"] = style.shorten_all(origins::model(plan, results), 110);
        data["sources"] = overview::sources(plan, results);
        data["attack"] = standards::attack(plan, results);
        data["controls"] = controls::model(plan, results);
    }
    data
}
