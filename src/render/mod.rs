//! From one result model to the files that people and programs read.

mod failures;
mod graph;
mod hunt;
mod investigation;
mod overview;
mod standards;
pub(crate) mod summary;
pub(crate) mod wording;

use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use crate::assess::Results;
use crate::error::Result;
use crate::output::pretty_json;
use crate::pdf;
use crate::protocol::figure::Figure;
use crate::protocol::reply::Outcome;
use crate::score::figures::Scores;
use crate::seal::Identity;

pub(crate) const REPORT_FILE: &str = "data/report.pdf";
pub(crate) const RESULTS_FILE: &str = "data/results.json";
pub(crate) const GUIDE_FILE: &str = "data/VERIFY.md";
const TABLE_FILE: &str = "data/results.csv";
pub(crate) const RENDERED_FILES: [&str; 5] = [REPORT_FILE, RESULTS_FILE, summary::SUMMARY_FILE, TABLE_FILE, GUIDE_FILE];

const TEMPLATES: [(&str, &str); 5] = [
    ("report.typ", include_str!("../../report_templates/report.typ")),
    ("parts.typ", include_str!("../../report_templates/parts.typ")),
    ("hunt.typ", include_str!("../../report_templates/hunt.typ")),
    ("investigation.typ", include_str!("../../report_templates/investigation.typ")),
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

/// The files that `verify` makes again and compares byte for byte, by their paths in a package.
pub(crate) fn exports(results: &Results) -> [(&'static str, String); 3] {
    [
        (RESULTS_FILE, pretty_json(results)),
        (summary::SUMMARY_FILE, summary::results(results)),
        (TABLE_FILE, table(results)),
    ]
}

/// One row for each figure. Every cell is a name of ours or a number, so none can be read as a formula.
fn table(results: &Results) -> String {
    let outcomes: Vec<&str> = Outcome::ALL.iter().map(|outcome| outcome.word()).collect();
    let mut rows = vec![format!("figure,value,low,high,cases,{}\n", outcomes.join(","))];
    for (figure, estimate) in &results.figures.estimates {
        let counts: String =
            Outcome::ALL.iter().map(|outcome| format!(",{}", estimate.outcomes.get(outcome).unwrap_or(&0))).collect();
        rows.push(format!(
            "{figure},{},{},{},{}{counts}\n",
            estimate.value, estimate.interval.low, estimate.interval.high, estimate.cases
        ));
    }
    let blanks = ",".repeat(Outcome::ALL.len());
    for (name, amount) in &results.figures.amounts {
        rows.push(format!(
            "{name},{},,,{}{blanks}\n",
            amount.value.map(|value| value.to_string()).unwrap_or_default(),
            amount.cases
        ));
    }
    rows.concat()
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
        "attack": standards::attack(scores.plan, results),
        "controls": standards::controls(scores.plan, results),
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
