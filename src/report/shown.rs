//! A figure as the templates draw it.

use serde::Serialize;

use super::wording;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::results::Results;
use crate::protocol::reply::Outcome;

/// A figure as the template draws it: in words, and as a bar.
#[derive(Serialize)]
pub(super) struct Shown {
    pub(crate) text: String,
    pub(super) range: String,
    pub(crate) value: f64,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) cases: usize,
    storylines: Option<usize>,
    /// The attempts with no usable answer, which take the worst score.
    pub(super) unanswered: usize,
    /// Whether those took the worst score. A count of one wrong verdict leaves them out.
    unanswered_are_worst: bool,
}

impl Shown {
    pub(crate) fn of(figure: &Figure, estimate: &Estimate) -> Self {
        let failed = estimate.outcomes.iter().filter(|(outcome, _)| **outcome != Outcome::Answered);
        Self {
            text: wording::value(figure, estimate.value),
            range: wording::range(figure, estimate.interval),
            value: estimate.value,
            low: estimate.interval.low,
            high: estimate.interval.high,
            cases: estimate.cases,
            storylines: estimate.storylines,
            unanswered: failed.map(|(_, attempts)| attempts).sum(),
            unanswered_are_worst: !matches!(figure, Figure::Investigation(measure) if measure.needs_an_answer()),
        }
    }
}

pub(super) fn shown(results: &Results, figure: &Figure) -> Option<Shown> {
    results.figures.get(figure).map(|estimate| Shown::of(figure, estimate))
}
