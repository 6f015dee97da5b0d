//! The cases that count against a figure, and the ledger entries that show them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::wording::{self, count};
use crate::model::figure::Figure;
use crate::model::gate::Limit;
use crate::model::group::Group;
use crate::model::ledger::Seq;
use crate::model::measure::Measure;
use crate::model::plan::style::Style;
use crate::model::results::gates::{GateResult, GateStatus};
use crate::protocol::reply::Outcome;
use crate::rules::figures::{Row, Scores};
use crate::rules::replay::investigation::AttemptKind;

const MOST_CITED: usize = 3;

/// An attempt. Its id is what tells `share` that a report speaks of single cases.
#[derive(Serialize)]
pub(super) struct Cited {
    attempt: String,
    outcome: Outcome,
    /// The one that ends it.
    entry: Option<Seq>,
    /// Its case's part in the figure.
    value: Option<String>,
}

pub(super) struct Shortfall {
    cases: usize,
    /// The cases that did not get the best value.
    against: usize,
    /// Those among them with an attempt that gave no usable answer, by how it ended.
    unanswered: BTreeMap<Outcome, usize>,
    /// Whether missing answers make up most of what the cases lost.
    is_mostly_missing: bool,
    /// The worst first, and those that were answered before those that were not.
    pub(super) cited: Vec<Cited>,
}

/// Only the case's id is shortened, since `share` looks for what follows it.
pub(super) fn short_attempt(attempt: &str, case: &str, style: &Style) -> String {
    style.shorten(&attempt.replacen(case, &style.shorten(case, 70), 1), 130)
}

impl Cited {
    fn hunt(scores: &Scores<'_>, position: usize) -> Self {
        let attempt = &scores.observed.attempts[position];
        let entry = attempt.calls.entries.last().copied();
        Self {
            attempt: short_attempt(&attempt.id, &attempt.case.file.id, &scores.plan.style),
            outcome: attempt.outcome,
            entry,
            value: None,
        }
    }

    fn investigation(scores: &Scores<'_>, position: usize) -> Self {
        let investigation = &scores.observed.investigations[position];
        let entry = investigation.calls.entries.last().copied();
        Self {
            attempt: short_attempt(&investigation.id, &investigation.scenario().case.file.id, &scores.plan.style),
            outcome: investigation.outcome(),
            entry,
            value: None,
        }
    }

    /// The subject's first attempts with no usable answer.
    pub(super) fn unanswered(scores: &Scores<'_>) -> Vec<Self> {
        let (investigations, attempts) = (&scores.observed.investigations, &scores.observed.attempts);
        let investigations =
            (0..investigations.len()).filter(|position| investigations[*position].part != AttemptKind::Baseline);
        let hunts = (0..attempts.len()).filter(|position| attempts[*position].strategy.is_some());
        let all = investigations
            .map(|each| Self::investigation(scores, each))
            .chain(hunts.map(|each| Self::hunt(scores, each)));
        all.filter(|cited| cited.outcome != Outcome::Answered).take(MOST_CITED).collect()
    }

    /// The worst of a case's attempts.
    fn of(scores: &Scores<'_>, figure: &Figure, row: &Row<'_>) -> Option<Self> {
        let measure = match *figure {
            Figure::Investigation(Measure::Long | Measure::ShortLongGap) => Measure::Chain,
            Figure::Investigation(Measure::Consistency | Measure::Horizon) => Measure::Success,
            Figure::Investigation(measure) | Figure::Drop(measure) => measure,
            Figure::Hunt(..)
            | Figure::Lift(..)
            | Figure::Carried(_)
            | Figure::Harm
            | Figure::SuccessAt(_)
            | Figure::PassK(_)
            | Figure::BaselineInvestigation(_)
            | Figure::Baseline(_)
            | Figure::Constant(_) => Measure::Success,
        };
        let sign = if Figure::Investigation(measure).lower_is_better() { -1.0 } else { 1.0 };
        let graded = |position: &usize| Some((*position, sign * scores.grades[*position].scores.get(&measure)?.value));
        let marked = |position: &usize| (*position, scores.marks[*position]);
        let lower = |one: &(usize, f64), other: &(usize, f64)| one.1.total_cmp(&other.1);
        let investigation =
            row.investigations.iter().filter_map(graded).min_by(lower).map(|each| Self::investigation(scores, each.0));
        let cited =
            investigation.or_else(|| Some(Self::hunt(scores, row.attempts.iter().map(marked).min_by(lower)?.0)))?;
        Some(Self { value: (!figure.is_length()).then(|| wording::value(figure, row.sample.value)), ..cited })
    }
}

impl Shortfall {
    /// Over the cases of one group, or of all.
    pub(crate) fn of(scores: &Scores<'_>, gate: &GateResult, group: Option<Group>) -> Self {
        let rows = scores.rows_in(&gate.figure, group);
        let deficit = |row: &Row<'_>| match gate.limit {
            Limit::AtMost(_) => row.sample.value,
            Limit::AtLeast(_) => f64::from(!gate.figure.is_difference()) - row.sample.value,
        };
        let mut against: Vec<(&Row<'_>, Option<Outcome>)> = rows
            .iter()
            .filter(|row| deficit(row) > 0.0)
            .map(|row| (row, scores.outcomes(row).find(|outcome| *outcome != Outcome::Answered)))
            .collect();
        against.sort_by(|(one, failed), (other, other_failed)| {
            failed.is_some().cmp(&other_failed.is_some()).then(deficit(other).total_cmp(&deficit(one)))
        });
        let mut unanswered = BTreeMap::new();
        against.iter().filter_map(|each| each.1).for_each(|outcome| *unanswered.entry(outcome).or_default() += 1);
        let cited = against.iter().filter_map(|(row, _)| Cited::of(scores, &gate.figure, row)).take(MOST_CITED);
        let missing = |row: &Row<'_>| {
            let failed = scores.outcomes(row).filter(|outcome| *outcome != Outcome::Answered).count();
            deficit(row).min(failed as f64 / scores.outcomes(row).count().max(1) as f64)
        };
        let total = |part: &dyn Fn(&Row<'_>) -> f64| against.iter().map(|(row, _)| part(row)).sum::<f64>();
        // A gate that is not met fails even with its gaps at their best.
        let blames_gaps = gate.status == GateStatus::NotMet && commonest(&unanswered) == Some(Outcome::Unreachable);
        let is_mostly_missing = 2.0 * total(&missing) > total(&deficit) && !blames_gaps;
        Self { cases: rows.len(), against: against.len(), unanswered, is_mostly_missing, cited: cited.collect() }
    }

    /// How the attempts ended that account for most of it, if that was without an answer.
    pub(super) fn mostly(&self) -> Option<Outcome> {
        commonest(&self.unanswered).filter(|_| self.is_mostly_missing)
    }

    pub(super) fn in_words(&self) -> String {
        let all = count(self.cases, "case");
        match self.against {
            0 => format!("It fell short in none of {all}."),
            against => format!("It fell short in {against} of {all}.{}", self.caveat().unwrap_or_default()),
        }
    }

    /// The worst score stands in for a missing answer, and must not read as something that the subject did.
    fn caveat(&self) -> Option<String> {
        let cases = Some(self.unanswered.values().sum::<usize>()).filter(|cases| *cases > 0)?;
        Some(format!(
            " In {cases} of those an answer is missing ({}), which takes the worst score whatever the tool did.",
            wording::unanswered(&self.unanswered)
        ))
    }
}

fn commonest(outcomes: &BTreeMap<Outcome, usize>) -> Option<Outcome> {
    outcomes.iter().max_by_key(|(_, cases)| **cases).map(|(outcome, _)| *outcome)
}
