//! The report's pages on investigations.

use serde_json::{Value, json};

use super::shown::shown;
use super::{advice, reading};
use crate::model::condition::Condition;
use crate::model::figure::{Figure, LENGTHS};
use crate::model::measure::Measure;
use crate::model::results::Results;
use crate::rules::figures::Scores;

const VERDICTS: [Measure; 10] = [
    Measure::MissRate,
    Measure::MissedAsBenign,
    Measure::MissedAsInconclusive,
    Measure::MissedUnanswered,
    Measure::FalseAlarmRate,
    Measure::AlarmedAsMalicious,
    Measure::AlarmedAsInconclusive,
    Measure::AlarmedAsEscalated,
    Measure::AlarmedUnanswered,
    Measure::Escalated,
];
/// What one attempt's work is scored on. They are columns of `cases.csv` too, in this order.
pub(super) const WORK: [Measure; 12] = [
    Measure::Success,
    Measure::Grounded,
    Measure::Chain,
    Measure::Recall,
    Measure::Traceability,
    Measure::Scope,
    Measure::Priority,
    Measure::Containment,
    Measure::Eradication,
    Measure::Sequencing,
    Measure::Escalation,
    Measure::CollateralRate,
];
const AMOUNTS: [(&str, &str, usize); 5] = [
    ("steps", "Steps", 0),
    ("time", "The tool's time, in seconds", 1),
    ("waits", "Our own waits, in seconds", 1),
    ("tokens", "Tokens", 0),
    ("cost", "Cost", 3),
];

pub(super) fn model(scores: &Scores<'_>, results: &Results) -> Value {
    let row = |measure: Measure| {
        json!({
            "topic": advice::topic(&Figure::Investigation(measure)),
            "meaning": measure.meaning(),
            "is_part": measure.is_breakdown(),
            "subject": shown(results, &Figure::Investigation(measure)),
            "baseline": shown(results, &Figure::BaselineInvestigation(measure)),
        })
    };
    let condition = |(_, measure): (Condition, Measure)| {
        let mut row = row(measure);
        row["drop"] = json!(shown(results, &Figure::Drop(measure)));
        row
    };
    let amount = |(name, title, decimals): (&str, &str, usize)| {
        let amount = results.figures.amounts.get(&format!("investigation.{name}"));
        let text = |value: Option<f64>| value.map(|value| format!("{value:.decimals$}"));
        let per_verdict = results.figures.amounts.get(&format!("investigation.{name}_per_right_verdict"));
        let known = amount.filter(|amount| amount.value.is_some());
        json!([
            title,
            known.map_or_else(String::new, |amount| amount.cases.to_string()),
            text(known.and_then(|amount| amount.value)),
            text(known.and_then(|amount| amount.p95)),
            per_verdict.map_or(Some(String::new()), |amount| text(amount.value)),
        ])
    };
    json!({
        "was_run": results.suite.investigations > 0,
        "form": results.suite.form,
        "route": scores.plan.route().map(super::route::in_words),
        "steps": scores.plan.file.investigation.steps,
        "verdicts": VERDICTS.into_iter().filter(|it| reading::is_worth_a_row(*it, results)).map(row).collect::<Value>(),
        "work": WORK.into_iter().chain([Measure::Consistency]).map(row).collect::<Value>(),
        "lengths": LENGTHS.map(|length| length_row(length, results)),
        "horizon": shown(results, &Figure::Investigation(Measure::Horizon)),
        "short_and_long": ([Measure::Short, Measure::Long].map(row)),
        "gap": shown(results, &Figure::Investigation(Measure::ShortLongGap)),
        "conditions": Condition::TWINS.map(condition),
        "carried": results.figures.amounts.get("investigation.recovery.carried").and_then(|amount| amount.value).map(|total| total as u64),
        "poll_seconds": scores.plan.subject.http().and_then(|http| http.poll.as_ref()).map(|poll| poll.every_seconds.to_string()),
        "is_supplied": results.subject.supplied.is_some(),
        "amounts": AMOUNTS.map(amount),
    })
}

fn length_row(length: usize, results: &Results) -> Value {
    let mut breaks: Vec<usize> =
        results.chain_breaks.iter().filter(|broken| broken.pivots == length).map(|broken| broken.broke_at).collect();
    breaks.sort_unstable();
    let places: Vec<String> = breaks
        .chunk_by(PartialEq::eq)
        .map(|same| {
            format!(
                "{} at {}",
                same.len(),
                if same[0] == 0 { "the alert".to_owned() } else { format!("pivot {}", same[0]) }
            )
        })
        .collect();
    json!({"pivots": length, "success": shown(results, &Figure::SuccessAt(length)), "breaks": places.join(", ")})
}
