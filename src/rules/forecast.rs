//! What a plan could show, worked out before any call.

use serde::Serialize;

use super::assess::gates::{MOST_CASES, status};
use super::grading::investigation::measures;
use super::play::round::Round;
use super::play::schedule::Schedule;
use super::statistics::{paired, wilson};
use crate::model::condition::Condition;
use crate::model::estimate::Sample;
use crate::model::figure::{Figure, LENGTHS, Scope};
use crate::model::gate::{Gate, Limit};
use crate::model::measure::Measure;
use crate::model::results::gates::GateStatus;
use crate::protocol::strategy::Strategy;

#[derive(Serialize)]
pub(crate) struct Forecast {
    pub(crate) figure: Figure,
    #[serde(flatten)]
    pub(crate) limit: Limit,
    /// The cases that the plan gives this figure.
    pub(crate) cases: usize,
    /// The fewest with which a faultless subject would meet the gate.
    pub(crate) cases_needed: Option<usize>,
    /// How many of the plan's cases may go wholly wrong. None if the gate cannot be met.
    pub(crate) errors_allowed: Option<usize>,
    pub(crate) can_be_met: bool,
}

impl Forecast {
    pub(crate) fn of(gate: &Gate, schedule: &Schedule<'_>) -> Self {
        // A horizon is met when success is at least a half at the shortest length that would do.
        let at_length = LENGTHS.iter().find(|length| gate.figure.is_length() && gate.limit.admits(**length as f64));
        let judged = at_length.map_or_else(
            || gate.clone(),
            |length| Gate { figure: Figure::SuccessAt(*length), limit: Limit::AtLeast(0.5) },
        );
        Self { figure: gate.figure.clone(), limit: gate.limit, ..Self::of_share(&judged, schedule) }
    }

    fn of_share(gate: &Gate, schedule: &Schedule<'_>) -> Self {
        let cases = cases_for(&gate.figure, schedule);
        let errors_allowed = errors_allowed(gate, cases);
        let cases_needed = (1..=MOST_CASES)
            .take(if gate.figure.is_difference() { 2000 } else { MOST_CASES })
            .find(|&cases| is_met(gate, cases, 0));
        Self {
            figure: gate.figure.clone(),
            limit: gate.limit,
            cases,
            cases_needed,
            errors_allowed,
            can_be_met: errors_allowed.is_some(),
        }
    }
}

pub(super) fn errors_allowed(gate: &Gate, cases: usize) -> Option<usize> {
    (0..=cases).take_while(|&errors| cases > 0 && is_met(gate, cases, errors)).last()
}

/// Whether the gate is met when so many cases are as bad as can be, and the rest as good.
fn is_met(gate: &Gate, cases: usize, errors: usize) -> bool {
    let lowest = if gate.figure.is_difference() { -1.0 } else { 0.0 };
    let (good, bad) = if matches!(gate.limit, Limit::AtMost(_)) { (lowest, 1.0) } else { (1.0, lowest) };
    let interval = if gate.figure.is_difference() {
        paired(&(0..cases).map(|case| Sample::exact(if case < errors { bad } else { good })).collect::<Vec<_>>())
    } else {
        let mean = (bad * errors as f64 + good * (cases - errors) as f64) / cases as f64;
        wilson(mean, mean, cases)
    };
    status(gate.limit, interval) == GateStatus::Met
}

fn cases_for(figure: &Figure, schedule: &Schedule<'_>) -> usize {
    let under = |strategy: Strategy, scope: &Scope| {
        let counts = |round: &&Round<'_>| {
            round.strategy == strategy && round.trial == 1 && round.tasks.iter().any(|task| scope.covers(task))
        };
        schedule.rounds.iter().filter(counts).count()
    };
    let showing = |measure: Measure| {
        schedule.under(Condition::of(measure)).filter(move |scenario| measures(scenario).contains(&measure))
    };
    match figure {
        Figure::Hunt(strategy, scope) => under(*strategy, scope),
        Figure::Lift(strategy, scope) => under(*strategy, scope).min(under(Strategy::Guided, scope)),
        Figure::Carried(_) | Figure::Harm => under(Strategy::Misled, &Scope::All),
        Figure::Investigation(Measure::Short | Measure::Long | Measure::ShortLongGap) => schedule.pivots.len(),
        Figure::Investigation(Measure::Consistency) => cases_for(&Figure::PassK(2), schedule),
        Figure::PassK(trials)
            if schedule.investigations.iter().any(|scenario| scenario.trial as usize >= (*trials).max(2)) =>
        {
            showing(Measure::Success).count()
        }
        Figure::SuccessAt(length) => {
            showing(Measure::Success).filter(|scenario| scenario.case.pivots().count() == *length).count()
        }
        Figure::Investigation(measure) | Figure::Drop(measure) => showing(*measure).count(),
        Figure::PassK(_) | Figure::Baseline(_) | Figure::Constant(_) | Figure::BaselineInvestigation(_) => 0,
    }
}
