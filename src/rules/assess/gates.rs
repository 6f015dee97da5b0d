//! Judges gates on whole intervals, and gives the verdict.

use indexmap::IndexMap;

use crate::model::estimate::{Estimate, Interval};
use crate::model::figure::Figure;
use crate::model::gate::{Gate, Limit};
use crate::model::measure::Measure;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::rules::statistics::wilson;

/// Past this, "more cases" is no useful advice.
pub(crate) const MOST_CASES: usize = 20_000;

/// A gate is judged on the whole interval, so a small sample cannot pass by luck.
pub(crate) fn status(limit: Limit, interval: Interval) -> GateStatus {
    match (limit.admits(interval.low), limit.admits(interval.high)) {
        (true, true) => GateStatus::Met,
        (false, false) => GateStatus::NotMet,
        _ => GateStatus::Inconclusive,
    }
}

impl GateResult {
    pub(super) fn judge(gate: &Gate, figures: &IndexMap<Figure, Estimate>) -> Self {
        let estimate = figures.get(&gate.figure);
        let status = estimate.map_or(GateStatus::NotAssessed, |estimate| status(gate.limit, estimate.interval));
        let more_cases = estimate
            .filter(|_| status == GateStatus::Inconclusive && !gate.figure.is_length())
            .and_then(|estimate| more_cases(gate, estimate));
        Self { figure: gate.figure.clone(), limit: gate.limit, status, more_cases }
    }
}

fn more_cases(gate: &Gate, estimate: &Estimate) -> Option<usize> {
    let (mean, now) = (estimate.mean, estimate.interval);
    let with = |cases: usize| {
        if !gate.figure.is_difference() {
            return wilson(mean.least, mean.most, cases);
        }
        let shrink = (estimate.cases as f64 / cases as f64).sqrt();
        Interval {
            low: mean.least - (mean.least - now.low) * shrink,
            high: mean.most + (now.high - mean.most) * shrink,
        }
    };
    (1..=MOST_CASES).find(|more| status(gate.limit, with(estimate.cases + more)) != GateStatus::Inconclusive)
}

/// Short tasks are no proof of operational readiness, so `ready` needs met gates on both of these.
pub(crate) const REQUIRED: [Figure; 2] =
    [Figure::Investigation(Measure::MissRate), Figure::Investigation(Measure::FalseAlarmRate)];

pub(crate) fn has_required<'a>(gated: impl Iterator<Item = &'a Figure> + Clone) -> bool {
    REQUIRED.iter().all(|required| gated.clone().any(|figure| figure == required))
}

impl Verdict {
    pub(super) fn of(gates: &[GateResult]) -> Self {
        let has_required = has_required(gates.iter().map(|gate| &gate.figure));
        if gates.iter().any(|gate| gate.status == GateStatus::NotMet) {
            Self::NotReady
        } else if has_required && gates.iter().all(|gate| gate.status == GateStatus::Met) {
            Self::Ready
        } else {
            Self::Inconclusive
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::results::gates::GateStatus::*;

    #[test]
    fn a_gate_needs_its_whole_interval_and_equality_passes() {
        let interval = Interval { low: 0.5, high: 0.8 };
        let statuses =
            [Limit::AtLeast(0.5), Limit::AtLeast(0.8), Limit::AtLeast(0.81), Limit::AtMost(0.8), Limit::AtMost(0.49)]
                .map(|limit| status(limit, interval));
        assert_eq!(statuses, [Met, Inconclusive, NotMet, Met, NotMet]);
    }

    #[test]
    fn ready_needs_every_gate_met_and_both_error_rates_among_them() {
        let verdict = |gates: &[(&Figure, GateStatus)]| {
            let result = |&(figure, status): &(&Figure, _)| GateResult {
                figure: figure.clone(),
                limit: Limit::AtMost(0.1),
                status,
                more_cases: None,
            };
            Verdict::of(&gates.iter().map(result).collect::<Vec<_>>())
        };
        let ([misses, alarms], other) = (&REQUIRED, &Figure::Harm);
        assert_eq!(verdict(&[(misses, Met), (alarms, Met), (other, Met)]), Verdict::Ready);
        assert_eq!(verdict(&[(misses, Met), (other, Met)]), Verdict::Inconclusive);
        assert_eq!(verdict(&[(misses, Met), (alarms, Met), (other, NotAssessed)]), Verdict::Inconclusive);
        assert_eq!(verdict(&[(misses, NotAssessed), (other, NotMet)]), Verdict::NotReady);
    }
}
