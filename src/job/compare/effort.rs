//! What a subject's attempts on the ranking's cases took. Unknown is null, never zero.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::protocol::reply::Outcome;
use crate::protocol::settings::SubjectKind;
use crate::rules::figures::Scores;
use crate::rules::figures::investigation::Work;
use crate::rules::figures::investigation::{per_right_verdict, spread};
use crate::rules::series::scorecard::Metric;
use crate::rules::statistics::round6;

#[derive(Serialize)]
pub(crate) struct Effort {
    attempts: usize,
    pub(crate) outcomes: BTreeMap<Outcome, usize>,
    /// Whether the operator supplied the answers and their times, so that the harness observed neither.
    pub(crate) supplied: bool,
    /// Of one attempt, among those that no gap cut short.
    pub(crate) median_seconds: Option<f64>,
    pub(crate) p95_seconds: Option<f64>,
    /// In all, in the currency of the plan's prices.
    pub(crate) cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) currency: Option<String>,
    pub(crate) cost_per_attempt: Option<f64>,
    pub(crate) cost_per_right_verdict: Option<f64>,
}

impl Effort {
    pub(super) fn of(scores: &Scores<'_>, by: &Metric, cases: &HashSet<&str>) -> Self {
        let (observed, subject) = (&scores.observed, &scores.plan.subject);
        let rows: Vec<_> = by.rows(scores).into_iter().filter(|row| cases.contains(row.case)).collect();
        let of_hunts = rows.iter().flat_map(|row| &row.attempts).map(|at| Work::of_hunt(&observed.attempts[*at]));
        let of_investigations = (rows.iter().flat_map(|row| &row.investigations))
            .map(|at| Work::of_investigation(&observed.investigations[*at], &scores.grades[*at]));
        let attempts: Vec<Work<'_>> = of_hunts.chain(of_investigations).collect();
        let cost_of = |work: &Work<'_>| work.calls.cost(subject);
        let seconds = spread(&attempts, |work| work.calls.seconds());
        let cost: Option<f64> = attempts.iter().map(cost_of).sum();
        Self {
            attempts: attempts.len(),
            outcomes: scores.estimate(by.like(), &rows).map(|estimate| estimate.outcomes).unwrap_or_default(),
            supplied: subject.kind() == SubjectKind::Offline,
            median_seconds: seconds.value,
            p95_seconds: seconds.p95,
            cost: cost.map(round6),
            currency: scores.plan.file.currency.clone(),
            cost_per_attempt: cost.map(|cost| round6(cost / attempts.len() as f64)),
            cost_per_right_verdict: per_right_verdict(&attempts, cost_of)
                .value
                .filter(|_| *by.of_every_level() == Metric::WrongVerdicts),
        }
    }
}
