//! Sets a run against the baseline, case by case.

use indexmap::IndexSet;
use serde::Serialize;

use super::entry::Sealed;
use crate::assess::pairing::{Difference, Finding, Matched, Pairing, Side};
use crate::assess::scorecard::{ERROR_RATES, Metric};
use crate::protocol::words;
use crate::render::wording::{change, change_range, count};

#[derive(Serialize)]
pub(crate) struct Against {
    pub(crate) baseline: usize,
    pub(crate) figures: Vec<Shift>,
}

/// The run less the baseline, on one figure.
#[derive(Serialize)]
pub(crate) struct Shift {
    pub(crate) figure: Metric,
    pub(crate) movement: Movement,
    pub(crate) difference: Option<Difference>,
    pub(crate) finding: String,
}

words! {
    Movement {
        Regressed = "regressed",
        Improved = "improved",
        NoneShown = "none-shown",
        /// The run could hide a regression.
        Unchecked = "unchecked",
    }
}

/// The figures that decide: the two error rates, the hunt, and whatever is gated. More would only raise false alarms.
pub(super) fn watched<'a>(runs: impl Iterator<Item = &'a Sealed>) -> IndexSet<Metric> {
    let of_run = |run: &'a Sealed| {
        let scores = &run.scorecard.scores;
        let hunt = scores.keys().find(|metric| metric.is_of_hunts()).cloned();
        let gated = run.gates.iter().filter_map(|gate| Metric::of(&gate.figure));
        ERROR_RATES.into_iter().chain(hunt).chain(gated).filter(|metric| scores.contains_key(metric))
    };
    runs.flat_map(of_run).collect()
}

pub(super) fn matched(run: &Sealed, earlier: &Sealed, metric: &Metric) -> Result<Matched, String> {
    let names = [run, earlier].map(|each| format!("run {}", each.run));
    let sides = names.iter().zip([run, earlier]).map(|(name, each)| Side { name, card: &each.scorecard });
    Pairing::of(sides.collect()).matched(metric)
}

/// The cases that count for the figure.
pub(super) fn cases(run: &Sealed, metric: &Metric) -> usize {
    run.scorecard.scores.get(metric).map_or(0, |marks| marks.iter().flatten().count())
}

impl Against {
    pub(super) fn of(run: &Sealed, baseline: &Sealed) -> Self {
        let figures = watched([baseline, run].into_iter()).into_iter().map(|metric| Shift::of(run, baseline, metric));
        Self { baseline: baseline.run, figures: figures.collect() }
    }

    pub(crate) fn with(&self, movement: Movement) -> impl Iterator<Item = &Shift> {
        self.figures.iter().filter(move |shift| shift.movement == movement)
    }

    pub(super) fn is_paired(&self) -> bool {
        self.figures.iter().any(|shift| shift.movement != Movement::Unchecked)
    }
}

impl Shift {
    fn of(run: &Sealed, baseline: &Sealed, figure: Metric) -> Self {
        let matched = match matched(run, baseline, &figure) {
            Ok(matched) => matched,
            Err(finding) => return Self { figure, movement: Movement::Unchecked, difference: None, finding },
        };
        let (difference, all) = (matched.difference(0, 1, 1), cases(baseline, &figure));
        let (value, range) =
            (change(figure.like(), difference.value), change_range(figure.like(), difference.interval));
        let measured = format!("{value} ({range}) over {}", count(difference.cases, "case"));
        let (movement, finding) = match difference.finding {
            Finding::Worse => (Movement::Regressed, measured),
            _ if 2 * difference.cases < all => {
                (Movement::Unchecked, format!("only {} of the baseline's {all} cases ran again", difference.cases))
            }
            Finding::Better => (Movement::Improved, measured),
            Finding::CannotTell if matched.with_gaps_as_failures().difference(0, 1, 1).finding == Finding::Worse => {
                (Movement::Unchecked, format!("gaps may hide a regression: {measured}"))
            }
            Finding::CannotTell => (Movement::NoneShown, measured),
        };
        Self { figure, movement, difference: Some(difference), finding }
    }
}
