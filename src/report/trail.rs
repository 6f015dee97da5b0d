//! What stands behind a control or a figure, as `trace` and the evidence viewer both show it.

use serde::Serialize;
use serde_json::{Value, json};

use super::wording;
use crate::base::json::json_value;
use crate::model::condition::Condition;
use crate::model::control::Control;
use crate::model::figure::Figure;
use crate::model::ledger::Seq;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::controls::{Attested, ControlResult, ControlStatus};
use crate::protocol::reply::Outcome;
use crate::rules::figures::Scores;
use crate::rules::replay::investigation::AttemptKind;
use crate::rules::statistics::round6;

#[derive(Serialize)]
pub(crate) struct TracedControl {
    pub(crate) id: String,
    pub(crate) status: ControlStatus,
    pub(crate) summary: String,
    pub(crate) rationale: String,
    pub(crate) official: Option<String>,
    pub(crate) parameters: Vec<String>,
    pub(crate) attestations: Vec<Attested>,
    /// The first entry, which binds the mapping and the attestations, and the last. Their times date the run.
    pub(crate) entries: [Seq; 2],
}

#[derive(Serialize)]
pub(crate) struct TracedAttempt {
    pub(crate) attempt: String,
    pub(crate) outcome: Outcome,
    /// A hunt task's score, or an investigation's on each figure that is traced.
    pub(crate) score: Value,
    pub(crate) answer: Value,
    pub(crate) key: Value,
    pub(crate) entries: Vec<Seq>,
}

impl TracedControl {
    pub(crate) fn of(control: &Control, result: &ControlResult, plan: &Plan, results: &Results) -> Self {
        Self {
            id: control.id.clone(),
            status: result.status,
            summary: control.summary.clone(),
            rationale: control.rationale.clone(),
            official: plan.official_text(control),
            parameters: wording::parameters(result),
            attestations: result.attestations.clone(),
            entries: [0, results.ledger.entries - 1],
        }
    }
}

impl TracedAttempt {
    pub(crate) fn of_hunt(scores: &Scores<'_>, position: usize) -> Self {
        let attempt = &scores.observed.attempts[position];
        Self {
            attempt: attempt.id.clone(),
            outcome: attempt.outcome,
            score: round6(scores.marks[position]).into(),
            answer: json_value(&attempt.answer),
            key: json_value(&attempt.case.key.get(&attempt.task.id)),
            entries: attempt.calls.entries.clone(),
        }
    }

    /// With its scores on the `traced` figures or, if it has none of those, on all.
    pub(crate) fn of_investigation(scores: &Scores<'_>, position: usize, traced: &[&Figure]) -> Self {
        let investigation = &scores.observed.investigations[position];
        let all = || scores.grades[position].scores.iter();
        let is_traced = |measure: &Measure| traced.contains(&&Figure::Investigation(*measure));
        let wants_all = !all().any(|(measure, _)| is_traced(measure));
        let wanted = all().filter(|(measure, _)| wants_all || is_traced(measure));
        let key = &investigation.scenario().case.file.key;
        let chain: Vec<&str> = key.chain.iter().flatten().map(|step| step.technique.as_str()).collect();
        Self {
            attempt: investigation.id.clone(),
            outcome: investigation.outcome(),
            score: wanted.map(|(measure, sample)| (measure.word(), round6(sample.value))).collect(),
            answer: json_value(&investigation.ending.as_ref().and_then(|ending| ending.answer.as_ref())),
            key: json!({"verdict": key.verdict, "priority": key.priority, "affected": key.affected, "chain": chain}),
            entries: investigation.calls.entries.clone(),
        }
    }
}

/// The positions of the investigations that an amount, such as `investigation.time`, is taken over.
pub(crate) fn behind_amount(scores: &Scores<'_>, name: &str) -> Vec<usize> {
    let condition = if name.contains("recovery") { Condition::WrongLead } else { Condition::Plain };
    scores.graded(AttemptKind::Subject, condition).map(|(position, ..)| position).collect()
}
