//! Judges gates on whole intervals, and gives the verdict.

use indexmap::{IndexMap, IndexSet};

use crate::model::condition::Condition;
use crate::model::estimate::{Estimate, Interval};
use crate::model::figure::Figure;
use crate::model::gate::{Gate, Limit, Waivers};
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::groups::GroupResult;
use crate::model::results::summary::StorylineScore;
use crate::model::rules::Rules;
use crate::rules::play::schedule::Schedule;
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

/// A score that an answer which reads nothing would get too shows no skill. That is a fault of the cases as much as of
/// the subject, so it keeps a gate from being met and fails none.
pub(crate) fn status_above(constant: Option<f64>, limit: Limit, interval: Interval) -> GateStatus {
    let status = status(limit, interval);
    let shows_no_skill = constant.is_some_and(|constant| interval.low <= constant);
    if status == GateStatus::Met && shows_no_skill { GateStatus::Inconclusive } else { status }
}

/// Whether the key of any case that gates judge names deciding evidence.
fn shows_grounding(schedule: &Schedule<'_>) -> bool {
    let mut files = schedule.under(Condition::Plain).map(|scenario| &scenario.case.file);
    files.any(|file| schedule.rules.gates_level(file.level) && !file.key.deciding.is_empty())
}

pub(crate) fn waivers(plan: &Plan, schedule: &Schedule<'_>) -> Waivers {
    Waivers { grounding: !shows_grounding(schedule), hunts: plan.waives_hunts() }
}

/// The gates that a run is held to, and the figures of those that it is not.
pub(crate) fn held_and_waived<'a>(plan: &'a Plan, schedule: &Schedule<'_>) -> (Vec<&'a Gate>, Vec<Figure>) {
    let waivers = waivers(plan, schedule);
    let (waived, held): (Vec<&Gate>, _) = plan.gates.iter().partition(|gate| waivers.cover(&gate.figure));
    let waived: IndexSet<&Figure> = waived.into_iter().map(|gate| &gate.figure).collect();
    (held, waived.into_iter().cloned().collect())
}

/// Whether a storyline that was wrong in each of its cases keeps a gate from being met. One miss can be bad luck, and a
/// few cannot show that the rate is over its limit, so it fails no gate.
pub(crate) fn withholds(gate: &Gate, cases: usize) -> bool {
    gate.figure == Figure::Investigation(Measure::MissRate) && cases > 1
}

/// The figures that a gate is held against.
pub(super) struct Grounds<'a> {
    pub(super) rules: Rules,
    pub(super) pooled: &'a IndexMap<Figure, Estimate>,
    pub(super) apart: Vec<&'a GroupResult>,
    pub(super) always_wrong: &'a [StorylineScore],
    pub(super) is_rerun: bool,
}

impl Grounds<'_> {
    /// On all cases together, unless they hide that those of one group fail it.
    pub(super) fn judge(&self, gate: &Gate) -> GateResult {
        let together = GateResult::judge(gate, self.pooled, self.rules).unless_rerun(self.is_rerun);
        if together.status == GateStatus::NotMet || self.is_rerun || !self.rules.judges_origins_apart() {
            return together;
        }
        let apart = |part: &&GroupResult| GateResult {
            apart: Some(part.group),
            ..GateResult::judge(gate, &part.figures, self.rules)
        };
        let fails = |estimate: &Estimate| status(gate.limit, estimate.interval) == GateStatus::NotMet;
        let failed = self.apart.iter().find(|part| part.figures.get(&gate.figure).is_some_and(fails)).map(apart);
        let wrong = self.always_wrong.iter().filter(|it| it.figure == gate.figure && withholds(gate, it.cases));
        let never_found = Vec::from_iter(wrong.map(|storyline| storyline.id.clone()));
        match failed {
            Some(failed) => failed,
            None if together.status == GateStatus::Met && !never_found.is_empty() => {
                GateResult { status: GateStatus::Inconclusive, never_found, ..together }
            }
            None => together,
        }
    }
}

impl GateResult {
    /// Cases that were picked because they failed can show neither that a gate is met nor that it is not.
    pub(super) fn unless_rerun(self, is_rerun: bool) -> Self {
        if !is_rerun || self.status == GateStatus::NotAssessed {
            return self;
        }
        Self { status: GateStatus::Inconclusive, rerun: true, more_cases: None, more_storylines: None, ..self }
    }

    /// To advise well does not show that a product can be left to act.
    pub(super) fn unless_recommended(self, recommends: bool) -> Self {
        let judges_response = matches!(self.figure, Figure::Investigation(measure) if measure.judges_response());
        if !(recommends && judges_response && matches!(self.status, GateStatus::Met | GateStatus::Inconclusive)) {
            return self;
        }
        Self { status: GateStatus::Inconclusive, recommended: true, more_cases: None, more_storylines: None, ..self }
    }

    pub(super) fn judge(gate: &Gate, figures: &IndexMap<Figure, Estimate>, rules: Rules) -> Self {
        let estimate = figures.get(&gate.figure);
        let constant = gate.figure.constant().filter(|_| rules.holds_hunts_to_the_constant());
        let constant = constant.and_then(|it| Some(figures.get(&it)?.value)).filter(|score| gate.limit.admits(*score));
        let status = estimate.map_or(GateStatus::NotAssessed, |it| status_above(constant, gate.limit, it.interval));
        let unsettled = estimate.filter(|_| status == GateStatus::Inconclusive && !gate.figure.is_length());
        let more_cases = unsettled.and_then(|estimate| more_cases(gate, constant, estimate, rules));
        let more_storylines =
            unsettled.zip(more_cases).and_then(|(it, more)| more_storylines(gate, constant, it, more));
        let (figure, limit) = (gate.figure.clone(), gate.limit);
        Self {
            figure,
            limit,
            constant,
            apart: None,
            never_found: Vec::new(),
            recommended: false,
            rerun: false,
            status,
            more_cases,
            more_storylines,
        }
    }
}

/// The fewest, up to [`MOST_CASES`], of which something is true that stays true of more.
pub(crate) fn fewest_cases(is_enough: impl Fn(usize) -> bool) -> Option<usize> {
    let counts: Vec<usize> = (1..=MOST_CASES).collect();
    counts.get(counts.partition_point(|cases| !is_enough(*cases))).copied()
}

/// It supposes that storylines grow in number as the cases do.
fn more_cases(gate: &Gate, constant: Option<f64>, estimate: &Estimate, rules: Rules) -> Option<usize> {
    let (mean, now) = (estimate.mean, estimate.interval);
    let with = |cases: usize| match gate.figure.is_difference() {
        false if rules.samples_storylines() => estimate.clusters.of_mean(cases as f64 / estimate.cases as f64),
        false => wilson(mean.least, mean.most, cases),
        true => {
            let shrink = (estimate.cases as f64 / cases as f64).sqrt();
            Interval {
                low: mean.least - (mean.least - now.low) * shrink,
                high: mean.most + (now.high - mean.most) * shrink,
            }
        }
    };
    fewest_cases(|more| status_above(constant, gate.limit, with(estimate.cases + more)) != GateStatus::Inconclusive)
}

fn more_storylines(gate: &Gate, constant: Option<f64>, estimate: &Estimate, more_cases: usize) -> Option<usize> {
    let storylines = estimate.storylines?;
    let are_too_few = gate.figure.is_difference()
        || status_above(constant, gate.limit, estimate.clusters.at_best()) == GateStatus::Inconclusive;
    are_too_few.then(|| (more_cases * storylines).div_ceil(estimate.cases))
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
                constant: None,
                apart: None,
                never_found: Vec::new(),
                recommended: false,
                rerun: false,
                status,
                more_cases: None,
                more_storylines: None,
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
