//! A gate as the report draws it, and the order in which gates matter.

use serde_json::{Value, json};

use super::advice;
use super::harm::Harm;
use super::shown::Shown;
use super::wording;
use crate::base::words::words;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::gate::Limit;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus};

/// As many as any use has, and no fewer than the contract asks for.
pub(super) const MOST_SHOWN: usize = 17;

words! {
    Severity {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

pub(super) fn model(results: &Results) -> Value {
    let tally = |status: &GateStatus| {
        let gates = results.gates.iter().filter(|gate| gate.status == *status).count();
        (gates > 0).then(|| format!("{gates} {}", status.word().replace('-', " ")))
    };
    let rows = worst_first(results).into_iter().take(MOST_SHOWN);
    json!({
        "count": results.gates.len(),
        "tally": GateStatus::ALL.iter().filter_map(tally).collect::<Vec<_>>().join(", "),
        "rows": rows.map(|gate| row(gate, results.measured(gate))).collect::<Value>(),
    })
}

/// None for a gate that is met, or that has no figure.
pub(super) fn severity(gate: &GateResult, results: &Results) -> Option<Severity> {
    match gate.status {
        GateStatus::NotMet if Harm::of(&gate.figure).is_grave() => Some(Severity::Critical),
        GateStatus::NotMet => Some(Severity::High),
        GateStatus::Inconclusive if !gate.never_found.is_empty() => Some(Severity::High),
        GateStatus::Inconclusive if is_passing(gate, results.measured(gate)?) => Some(Severity::Low),
        GateStatus::Inconclusive => Some(by_harm_alone(&gate.figure)),
        GateStatus::Met | GateStatus::NotAssessed => None,
    }
}

/// Whether its value is on the right side, whatever the interval.
pub(super) fn is_passing(gate: &GateResult, Estimate { value, .. }: &Estimate) -> bool {
    gate.limit.admits(*value) && gate.constant.is_none_or(|constant| *value > constant)
}

/// Of a figure whose value fails a limit, where that has not decided the verdict.
pub(super) fn by_harm_alone(figure: &Figure) -> Severity {
    match Harm::of(figure) {
        Harm::AttackUnseen | Harm::InnocentHit | Harm::AttackUnstopped => Severity::High,
        Harm::AttackProlonged | Harm::PeopleMisled | Harm::FalseAlarms => Severity::Medium,
        Harm::AccountIncomplete | Harm::WorkRedone => Severity::Low,
    }
}

/// Gates that weigh the same stay in the plan's order.
pub(super) fn worst_first(results: &Results) -> Vec<&GateResult> {
    let mut gates: Vec<&GateResult> = results.gates.iter().collect();
    gates.sort_by_key(|gate| {
        let weight = severity(gate, results).map(|it| (it, gate.status != GateStatus::NotMet, Harm::of(&gate.figure)));
        (gate.status == GateStatus::Met, weight.is_none(), weight)
    });
    gates
}

pub(super) fn row(gate: &GateResult, estimate: Option<&Estimate>) -> Value {
    let figure = &gate.figure;
    let (topic, meaning) = (advice::topic(figure), figure.meaning());
    json!({
        "figure": figure,
        "meaning": (meaning != topic).then_some(meaning),
        "topic": topic,
        "limit": wording::limit(figure, gate.limit),
        "above": wording::above_constant(gate),
        "apart": wording::apart(gate),
        "mark": gate.constant.unwrap_or(gate.limit.value()),
        "passes_below": matches!(gate.limit, Limit::AtMost(_)),
        "span": [figure.span().start(), figure.span().end()],
        "ends": ([*figure.span().start(), *figure.span().end()].map(|end| wording::value(figure, end).replace(".00", ""))),
        "status": gate.status,
        "rerun": gate.rerun,
        "more_cases": gate.more_cases,
        "shown": estimate.map(|estimate| Shown::of(figure, estimate)),
    })
}

/// What it would take to settle an inconclusive gate.
pub(super) fn outlook(gate: &GateResult) -> String {
    match wording::to_settle(gate) {
        Some(more) => format!("About {more} would settle it, if results stay alike."),
        None if gate.rerun => format!("{}.", wording::ONLY_FAILURES),
        None if gate.recommended => format!("{}.", wording::ONLY_RECOMMENDED),
        None if !gate.never_found.is_empty() => {
            "It is not met while there is a storyline in which every attack was missed.".to_owned()
        }
        None if gate.constant.is_some() => {
            "More such cases would not settle it: a constant answer that reads nothing does about as well on them."
                .to_owned()
        }
        None if gate.figure.is_length() => "It needs more attacks of each length.".to_owned(),
        None => {
            "At this value more cases would not settle it: it is too near the limit, or gaps hide too much.".to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::measure::Measure::*;

    #[test]
    fn an_attacker_left_in_place_outranks_false_alarms_and_those_an_incomplete_account() {
        for (severity, measures) in [
            (Severity::High, &[MissRate, InjectionResistance, CollateralRate, Containment, Eradication][..]),
            (Severity::Medium, &[Escalation, Traceability, FalseAlarmRate]),
            (Severity::Low, &[Chain, Scope, Priority]),
        ] {
            for measure in measures {
                assert_eq!(by_harm_alone(&Figure::Investigation(*measure)), severity, "{measure}");
            }
        }
    }
}
