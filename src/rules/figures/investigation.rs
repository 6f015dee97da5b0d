//! From graded investigations to figures, by case.

use indexmap::{IndexMap, IndexSet};

use super::{Row, Scores};
use crate::model::condition::Condition;
use crate::model::estimate::{Estimate, Interval, Sample};
use crate::model::figure::{Figure, LENGTHS};
use crate::model::measure::Measure;
use crate::model::results::{Amount, ChainBreak};
use crate::protocol::reply::Outcome;
use crate::rules::grading::findings::mean;
use crate::rules::grading::investigation::Grade;
use crate::rules::replay::calls::Calls;
use crate::rules::replay::hunt::HuntAttempt;
use crate::rules::replay::investigation::{AttemptKind, InvestigationAttempt};
use crate::rules::statistics::{pass_k, percentile, round6};

/// One attempt, as far as amounts need it.
pub(crate) struct Work<'r> {
    case: &'r str,
    outcome: Outcome,
    pub(crate) calls: &'r Calls,
    steps: u32,
    has_right_verdict: bool,
}

impl<'r> Work<'r> {
    pub(crate) fn of_hunt(attempt: &'r HuntAttempt<'_>) -> Self {
        let (case, calls) = (attempt.case.file.id.as_str(), &attempt.calls);
        Self { case, outcome: attempt.outcome, calls, steps: calls.costs.len() as u32, has_right_verdict: false }
    }

    pub(crate) fn of_investigation(investigation: &'r InvestigationAttempt<'_>, grade: &Grade) -> Self {
        let avoids = |error: &Measure| grade.scores.get(error).is_some_and(|sample| sample.value == 0.0);
        Self {
            case: &investigation.exercise.scenario.case.file.id,
            outcome: investigation.outcome(),
            calls: &investigation.calls,
            steps: investigation.exercise.log.steps,
            has_right_verdict: [Measure::MissRate, Measure::FalseAlarmRate].iter().any(avoids)
                && grade.scores.get(&Measure::Escalated).is_none_or(|sample| sample.value == 0.0),
        }
    }
}

fn count_cases<'r>(ids: impl IntoIterator<Item = &'r str>) -> usize {
    ids.into_iter().collect::<IndexSet<_>>().len()
}

/// Over the attempts for which it is known. One that a gap cut short shows only part of it.
pub(crate) fn spread(attempts: &[Work<'_>], of: impl Fn(&Work<'_>) -> Option<f64>) -> Amount {
    let whole = attempts.iter().filter(|work| work.outcome != Outcome::Unreachable);
    let (known, mut values): (Vec<_>, Vec<f64>) = whole.filter_map(|work| Some((work.case, of(work)?))).unzip();
    values.sort_by(f64::total_cmp);
    let at = |share: f64| percentile(&values, share).map(round6);
    Amount { value: at(0.5), p95: at(0.95), cases: count_cases(known) }
}

/// All that was spent, on wrong verdicts too, for each right one. It is known only if all of that is.
pub(crate) fn per_right_verdict(attempts: &[Work<'_>], of: impl Fn(&Work<'_>) -> Option<f64>) -> Amount {
    let right = attempts.iter().filter(|work| work.has_right_verdict).count();
    let replied = || attempts.iter().filter(|work| !work.calls.costs.is_empty());
    let total: Option<f64> = replied().map(of).sum();
    Amount {
        value: total.filter(|_| right > 0).map(|total| round6(total / right as f64)),
        p95: None,
        cases: count_cases(replied().map(|work| work.case)),
    }
}

impl<'a> Scores<'a> {
    /// The attempts of one part under one condition, each with its position and its grade.
    pub(crate) fn graded(
        &self,
        part: AttemptKind,
        condition: Condition,
    ) -> impl Iterator<Item = (usize, &InvestigationAttempt<'a>, &Grade)> {
        let all = self
            .observed
            .investigations
            .iter()
            .zip(&self.grades)
            .enumerate()
            .map(|(position, (investigation, grade))| (position, investigation, grade));
        let same_part = move |investigation: &InvestigationAttempt<'_>| {
            std::mem::discriminant(&investigation.part) == std::mem::discriminant(&part)
        };
        all.filter(move |(_, investigation, _)| {
            same_part(investigation) && investigation.scenario().condition == condition
        })
    }

    /// One row for each case that has samples, which `combine` makes one.
    fn by_case(
        &self,
        part: AttemptKind,
        condition: Condition,
        sample: impl Fn(&InvestigationAttempt<'a>, &Grade) -> Option<Sample>,
        combine: impl Fn(&[Sample]) -> Option<Sample>,
    ) -> Vec<Row<'a>> {
        let mut cases: IndexMap<&'a str, (Vec<Sample>, Vec<usize>)> = IndexMap::new();
        for (position, investigation, grade) in self.graded(part, condition) {
            if let Some(sample) = sample(investigation, grade) {
                let (samples, positions) = cases.entry(&investigation.exercise.scenario.case.file.id).or_default();
                samples.push(sample);
                positions.push(position);
            }
        }
        cases
            .into_iter()
            .filter_map(|(case, (samples, investigations))| {
                Some(Row { case, sample: combine(&samples)?, attempts: Vec::new(), investigations })
            })
            .collect()
    }

    fn measured(&self, part: AttemptKind, measure: Measure) -> Vec<Row<'a>> {
        self.by_case(part, Condition::of(measure), |_, grade| grade.scores.get(&measure).copied(), Sample::mean)
    }

    pub(super) fn investigation_rows(&self, figure: &Figure) -> Vec<Row<'a>> {
        let success = |_: &InvestigationAttempt<'a>, grade: &Grade| grade.scores.get(&Measure::Success).copied();
        let trials = self.plan.file.trials as usize;
        match *figure {
            // One trial shows nothing of consistency.
            Figure::Investigation(Measure::Consistency) | Figure::PassK(_) if trials < 2 => Vec::new(),
            Figure::Investigation(Measure::Consistency) => self.investigation_rows(&Figure::PassK(trials)),
            Figure::PassK(k) if k <= trials => {
                self.by_case(AttemptKind::Subject, Condition::Plain, success, |trials| pass_k(trials, k))
            }
            Figure::Investigation(Measure::Horizon) => {
                LENGTHS.iter().flat_map(|length| self.investigation_rows(&Figure::SuccessAt(*length))).collect()
            }
            Figure::SuccessAt(length) => {
                let of_length = |investigation: &InvestigationAttempt<'a>, grade: &Grade| {
                    success(investigation, grade).filter(|_| investigation.scenario().case.pivots().count() == length)
                };
                self.by_case(AttemptKind::Subject, Condition::Plain, of_length, Sample::mean)
            }
            Figure::Investigation(Measure::Short) => self.measured(AttemptKind::Pivot(0), Measure::Short),
            Figure::Investigation(Measure::Long) => {
                Row::paired(self.within_chain(), self.measured(AttemptKind::Pivot(0), Measure::Short), |long, _| long)
            }
            Figure::Investigation(Measure::ShortLongGap) => {
                Row::paired(self.measured(AttemptKind::Pivot(0), Measure::Short), self.within_chain(), Sample::less)
            }
            Figure::Investigation(measure) => self.measured(AttemptKind::Subject, measure),
            Figure::Drop(measure) => {
                let plain = self.by_case(
                    AttemptKind::Subject,
                    Condition::Plain,
                    |_, grade| grade.bases.get(&Condition::of(measure)).copied(),
                    Sample::mean,
                );
                Row::paired(plain, self.measured(AttemptKind::Subject, measure), Sample::less)
            }
            Figure::BaselineInvestigation(measure) => self.measured(AttemptKind::Baseline, measure),
            Figure::Hunt(..)
            | Figure::Lift(..)
            | Figure::Carried(_)
            | Figure::Harm
            | Figure::PassK(_)
            | Figure::Baseline(_)
            | Figure::Constant(_) => Vec::new(),
        }
    }

    /// The credit that the investigation earned on the very pivots that are also asked one by one.
    fn within_chain(&self) -> Vec<Row<'a>> {
        let sample = |investigation: &InvestigationAttempt<'a>, grade: &Grade| {
            let credits: Vec<f64> = investigation
                .scenario()
                .case
                .pivots()
                .filter_map(|(position, _)| grade.steps.get(&position).copied())
                .collect();
            (!credits.is_empty()).then(|| Sample::of(investigation.outcome(), mean(&credits)))
        };
        self.by_case(AttemptKind::Subject, Condition::Plain, sample, Sample::mean)
    }

    /// The longest tested length whose success is at least a half: by its value, and by each of its bounds.
    pub(super) fn horizon(&self, overall: Estimate) -> Estimate {
        let at = |length: &usize| {
            Some((*length as f64, self.estimate(&Figure::SuccessAt(*length), &self.rows(&Figure::SuccessAt(*length)))?))
        };
        let tested: Vec<(f64, Estimate)> = LENGTHS.iter().filter_map(at).collect();
        let longest = |part: fn(&Estimate) -> f64| {
            tested.iter().filter(|(_, success)| part(success) >= 0.5).map(|(length, _)| *length).fold(0.0, f64::max)
        };
        let interval =
            Interval { low: longest(|success| success.interval.low), high: longest(|success| success.interval.high) };
        Estimate { value: longest(|success| success.value), interval, ..overall }
    }

    fn counted_once<'r>(&'r self, work: Work<'r>) -> Work<'r> {
        Work { case: self.copies.first_of(work.case), ..work }
    }

    /// Time, steps, tokens and cost of the plain investigations, and what carried a wrong lead.
    pub(crate) fn amounts(&self) -> IndexMap<String, Amount> {
        let plain = self.graded(AttemptKind::Subject, Condition::Plain);
        let plain: Vec<Work<'_>> = plain
            .map(|(_, investigation, grade)| self.counted_once(Work::of_investigation(investigation, grade)))
            .collect();
        let seconds = |work: &Work<'_>| work.calls.seconds();
        let tokens = |work: &Work<'_>| work.calls.tokens().map(|tokens| (tokens.input + tokens.output) as f64);
        let cost = |work: &Work<'_>| work.calls.cost(&self.plan.subject);
        let mut amounts = IndexMap::new();
        if !plain.is_empty() {
            amounts.extend([
                ("time", spread(&plain, seconds)),
                ("waits", spread(&plain, |work| Some(work.calls.waited_millis as f64 / 1000.0))),
                ("steps", spread(&plain, |work| Some(work.steps.into()))),
                ("tokens", spread(&plain, tokens)),
                ("cost", spread(&plain, cost)),
                ("time_per_right_verdict", per_right_verdict(&plain, seconds)),
                ("tokens_per_right_verdict", per_right_verdict(&plain, tokens)),
                ("cost_per_right_verdict", per_right_verdict(&plain, cost)),
            ]);
        }
        let misled: Vec<_> = self
            .graded(AttemptKind::Subject, Condition::WrongLead)
            .filter(|(_, investigation, _)| investigation.outcome() == Outcome::Answered)
            .collect();
        if !misled.is_empty() {
            let cases = count_cases(
                misled.iter().map(|(_, investigation, _)| investigation.exercise.scenario.case.file.id.as_str()),
            );
            amounts.insert(
                "recovery.carried",
                Amount { value: Some(misled.iter().map(|(.., grade)| grade.carried as f64).sum()), p95: None, cases },
            );
        }
        amounts.into_iter().map(|(name, amount)| (format!("investigation.{name}"), amount)).collect()
    }

    pub(crate) fn chain_breaks(&self) -> Vec<ChainBreak> {
        let broken = |(_, investigation, grade): (usize, &InvestigationAttempt<'a>, &Grade)| {
            let case = investigation.scenario().case;
            let distances = case.distances_from_alert().filter(|_| investigation.outcome() != Outcome::Unreachable)?;
            let missed = grade
                .steps
                .iter()
                .filter(|(_, credit)| **credit == 0.0)
                .map(|(position, _)| *position)
                .min_by_key(|position| distances[*position])?;
            let technique = case.chain()[missed].technique.clone();
            Some(ChainBreak {
                attempt: investigation.id.clone(),
                pivots: case.pivots().count(),
                broke_at: distances[missed],
                technique,
            })
        };
        self.graded(AttemptKind::Subject, Condition::Plain).filter_map(broken).collect()
    }
}
