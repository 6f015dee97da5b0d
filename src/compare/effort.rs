//! What a subject's attempts on the ranking's cases took. Unknown is null, never zero.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::assess::scorecard::Metric;
use crate::protocol::reply::Outcome;
use crate::score::figures::Scores;
use crate::score::observe::Calls;
use crate::score::statistics::{percentile, round6};
use crate::subject::settings::SubjectKind;

#[derive(Serialize)]
pub(crate) struct Effort {
    attempts: usize,
    pub(crate) outcomes: BTreeMap<Outcome, usize>,
    /// Whether the operator supplied the answers and their times, so that the harness observed neither.
    pub(crate) supplied: bool,
    /// Of one attempt, among those that got a reply.
    pub(crate) median_seconds: Option<f64>,
    pub(crate) p95_seconds: Option<f64>,
    /// In all, in the currency of the plan's prices.
    pub(crate) cost: Option<f64>,
    pub(crate) cost_per_attempt: Option<f64>,
    pub(crate) cost_per_right_verdict: Option<f64>,
}

impl Effort {
    pub(super) fn of(scores: &Scores<'_>, by: &Metric, cases: &HashSet<&str>) -> Self {
        let (observed, subject) = (&scores.observed, &scores.plan.file.subject);
        let rows: Vec<_> = by.rows(scores).into_iter().filter(|row| cases.contains(row.case)).collect();
        let of_hunts = rows.iter().flat_map(|row| &row.attempts).map(|at| &observed.attempts[*at].calls);
        let of_investigations = rows.iter().flat_map(|row| &row.inquiries).map(|at| &observed.inquiries[*at].calls);
        let attempts: Vec<&Calls> = of_hunts.chain(of_investigations).collect();
        let mut seconds: Vec<f64> = attempts.iter().filter_map(|calls| calls.seconds()).collect();
        seconds.sort_by(f64::total_cmp);
        let cost: Option<f64> = attempts.iter().map(|calls| calls.cost(subject)).sum();
        let right: f64 = rows.iter().map(|row| (1.0 - row.sample.value) * row.inquiries.len() as f64).sum();
        Self {
            attempts: attempts.len(),
            outcomes: scores.estimate(by.like(), &rows).map(|estimate| estimate.outcomes).unwrap_or_default(),
            supplied: subject.kind == SubjectKind::Offline,
            median_seconds: percentile(&seconds, 0.5),
            p95_seconds: percentile(&seconds, 0.95),
            cost: cost.map(round6),
            cost_per_attempt: cost.map(|cost| round6(cost / attempts.len() as f64)),
            cost_per_right_verdict: cost
                .filter(|_| *by == Metric::WrongVerdicts && right > 0.0)
                .map(|cost| round6(cost / right)),
        }
    }
}
