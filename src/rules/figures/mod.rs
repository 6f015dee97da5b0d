//! Turns graded attempts into figures, each with the cases and attempts behind it.

pub(crate) mod investigation;
mod reading;
mod recall;
mod techniques;

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::grading::constant::Constants;
use super::grading::hunt::{Given, TaskGrader};
use super::grading::investigation::Grade;
use super::play::copies::Copies;
use super::play::lead::Lead;
use super::replay::Observed;
use super::replay::hunt::HuntAttempt;
use super::statistics::{paired, round6, wilson};
use crate::model::estimate::{Clusters, Estimate, Sample};
use crate::model::figure::{FARTHEST, Figure, Scope};
use crate::model::group::{Group, Labels};
use crate::model::plan::Plan;
use crate::model::rules::Rules;
use crate::protocol::answer::Answer;
use crate::protocol::canonical::{plain, refang};
use crate::protocol::reply::Outcome;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Task;

/// One case's part in a figure.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    pub(crate) case: &'a str,
    pub(crate) sample: Sample,
    /// Positions among the observed attempts.
    pub(crate) attempts: Vec<usize>,
    /// Positions among the observed investigations.
    pub(crate) investigations: Vec<usize>,
}

impl<'a> Row<'a> {
    fn of_hunt(case: &'a str, sample: Sample, attempts: Vec<usize>) -> Self {
        Self { case, sample, attempts, investigations: Vec::new() }
    }

    /// The cases that both sides have, each with its two samples combined.
    pub(super) fn paired(left: Vec<Self>, right: Vec<Self>, combine: fn(Sample, Sample) -> Sample) -> Vec<Self> {
        let mut right: HashMap<&str, Self> = right.into_iter().map(|row| (row.case, row)).collect();
        let pair = |left: Self| {
            let right = right.remove(left.case)?;
            let (attempts, investigations) =
                ([left.attempts, right.attempts].concat(), [left.investigations, right.investigations].concat());
            Some(Self { case: left.case, sample: combine(left.sample, right.sample), attempts, investigations })
        };
        left.into_iter().filter_map(pair).collect()
    }
}

pub(crate) struct Scores<'a> {
    pub(crate) plan: &'a Plan,
    /// Those by which the grades are summed up: the plan's, unless it is to see what newer ones would change.
    pub(crate) rules: Rules,
    pub(crate) observed: Observed<'a>,
    pub(crate) copies: Copies<'a>,
    /// Each attempt's score. Any outcome but `answered` has 0.
    pub(crate) marks: Vec<f64>,
    /// In the order of the observed investigations.
    pub(crate) grades: Vec<Grade>,
    pub(super) graders: HashMap<(&'a str, &'a str), TaskGrader<'a>>,
    by_case: HashMap<Option<Strategy>, IndexMap<&'a str, Vec<usize>>>,
    labels: HashMap<&'a str, Labels<'a>>,
    constants: Constants<'a>,
}

fn place<'a>(attempt: &HuntAttempt<'a>) -> (&'a str, &'a str) {
    (&attempt.case.file.id, &attempt.task.id)
}

impl<'a> Scores<'a> {
    pub(crate) fn new(plan: &'a Plan, observed: Observed<'a>) -> Self {
        Self::under(plan.rules, plan, observed)
    }

    pub(crate) fn under(rules: Rules, plan: &'a Plan, observed: Observed<'a>) -> Self {
        let attack = &plan.mappings.attack;
        let once_each: Vec<&HuntAttempt<'a>> =
            observed.attempts.iter().filter(|attempt| attempt.strategy.is_none()).collect();
        let graders: HashMap<_, _> = once_each
            .par_iter()
            .map(|attempt| (place(attempt), TaskGrader::new(attempt.case, attempt.task, attack, plan.rules)))
            .collect();
        let mark = |attempt: &HuntAttempt<'a>| match &attempt.answer {
            None => 0.0,
            Some(Answer::Code(_)) => f64::from(attempt.tests.as_ref().is_some_and(|run| run.report.passed())),
            Some(answer) => graders[&place(attempt)].score(&Given::new(attempt.task, answer, attack)),
        };
        let marks = observed.attempts.par_iter().map(mark).collect();
        let copies = if rules.counts_copies_once() { Copies::among(&observed.schedule) } else { Copies::default() };
        let in_order: Vec<_> = once_each.iter().map(|attempt| (place(attempt).0, &graders[&place(attempt)])).collect();
        let constants = Constants::fit(&in_order, &copies, attack);
        let grades = Grade::of_all(&observed.investigations, attack);
        let labels = observed.schedule.labels();
        Self { plan, rules, by_case: observed.by_case(), observed, copies, marks, grades, graders, labels, constants }
    }

    /// Frees the grades, so that a run is never held twice.
    pub(crate) fn into_parts(self) -> (&'a Plan, Observed<'a>) {
        (self.plan, self.observed)
    }

    pub(super) fn grader(&self, attempt: &HuntAttempt<'a>) -> &TaskGrader<'a> {
        &self.graders[&place(attempt)]
    }

    /// Every figure that was assessed.
    pub(crate) fn figures(&self) -> IndexMap<Figure, Estimate> {
        let all = Figure::all_in(&self.plan.mappings.workflow).into_par_iter();
        all.filter_map(|figure| Some((figure.clone(), self.estimate(&figure, &self.rows(&figure))?)))
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    pub(crate) fn estimate(&self, figure: &Figure, rows: &[Row<'_>]) -> Option<Estimate> {
        let samples: Vec<Sample> = rows.iter().map(|row| row.sample).collect();
        let mean = Sample::mean(&samples)?;
        let mut outcomes = BTreeMap::new();
        rows.iter().flat_map(|row| self.outcomes(row)).for_each(|outcome| *outcomes.entry(outcome).or_default() += 1);
        let storyline = |row: &Row<'_>| self.labels(row.case).storyline.filter(|_| self.rules.samples_storylines());
        let clusters = Clusters::of(rows.iter().map(|row| (storyline(row), row.sample)), self.plan.file.trials);
        let storylines = rows.iter().find_map(storyline).map(|_| clusters.each.len());
        let interval = match self.rules.samples_storylines() {
            true => clusters.interval(figure),
            false if figure.is_difference() => paired(&samples),
            false => wilson(mean.least, mean.most, rows.len()),
        };
        let is_partial = |position: &usize| self.grader(&self.observed.attempts[*position]).is_recall_only();
        let recall_only =
            Some(rows.iter().filter(|row| row.attempts.iter().any(is_partial)).count()).filter(|cases| *cases > 0);
        let (value, cases) = (round6(mean.value), rows.len());
        let estimate = Estimate { value, interval, cases, storylines, recall_only, outcomes, mean, clusters };
        Some(if figure.is_length() { self.horizon(estimate) } else { estimate })
    }

    pub(crate) fn outcomes(&self, row: &Row<'_>) -> impl Iterator<Item = Outcome> {
        let of_hunts = row.attempts.iter().map(|&position| self.observed.attempts[position].outcome);
        of_hunts.chain(row.investigations.iter().map(|&position| self.observed.investigations[position].outcome()))
    }

    /// Those of the cases that gates judge.
    pub(crate) fn rows(&self, figure: &Figure) -> Vec<Row<'a>> {
        self.rows_in(figure, None)
    }

    /// With the `expert` cases too.
    pub(crate) fn rows_of_every_level(&self, figure: &Figure) -> Vec<Row<'a>> {
        self.with_copies_as_one(self.rows_by_id(figure))
    }

    pub(crate) fn rows_in(&self, figure: &Figure, group: Option<Group>) -> Vec<Row<'a>> {
        let rows = self.rows_by_id(figure).into_iter();
        self.with_copies_as_one(rows.filter(|row| self.counts_in(row.case, group)).collect())
    }

    /// A figure in each of these groups.
    pub(crate) fn estimates_in(&self, figure: &Figure, groups: &[Group]) -> Vec<Option<Estimate>> {
        let all = self.rows_by_id(figure);
        let rows = |group: Group| all.iter().filter(|row| self.counts_in(row.case, Some(group))).cloned().collect();
        groups.iter().map(|group| self.estimate(figure, &self.with_copies_as_one(rows(*group)))).collect()
    }

    /// An `expert` case counts in its level's figures and in no others.
    fn counts_in(&self, case: &str, group: Option<Group>) -> bool {
        let labels = self.labels(case);
        (self.rules.gates_level(labels.level) || matches!(group, Some(Group::Level(_))))
            && group.is_none_or(|group| labels.is_in(group))
    }

    pub(crate) fn labels(&self, case: &str) -> &Labels<'a> {
        &self.labels[case]
    }

    /// Copies are averaged, as a case's trials are.
    fn with_copies_as_one(&self, rows: Vec<Row<'a>>) -> Vec<Row<'a>> {
        if self.copies.count() == 0 {
            return rows;
        }
        let mut alike: IndexMap<&str, Vec<Row<'a>>> = IndexMap::new();
        rows.into_iter().for_each(|row| alike.entry(self.copies.first_of(row.case)).or_default().push(row));
        let as_one = |rows: Vec<Row<'a>>| {
            Some(Row {
                case: rows.first()?.case,
                sample: Sample::mean(&rows.iter().map(|row| row.sample).collect::<Vec<_>>())?,
                attempts: rows.iter().flat_map(|row| row.attempts.iter().copied()).collect(),
                investigations: rows.iter().flat_map(|row| row.investigations.iter().copied()).collect(),
            })
        };
        alike.into_values().filter_map(as_one).collect()
    }

    fn rows_by_id(&self, figure: &Figure) -> Vec<Row<'a>> {
        if figure.since() > self.plan.rules {
            return Vec::new();
        }
        match figure {
            Figure::Hunt(strategy, scope) => self.means(Some(*strategy), |attempt| scope.covers(attempt.task)),
            Figure::Baseline(scope) => self.means(None, |attempt| scope.covers(attempt.task)),
            Figure::Constant(scope) => self.constant(scope),
            Figure::Lift(strategy, scope) => self.guided_less(*strategy, |attempt| scope.covers(attempt.task)),
            Figure::Harm => {
                let leads = self.leads();
                self.guided_less(Strategy::Misled, |attempt| {
                    leads.get(place(attempt).0).is_some_and(|lead| lead.downstream.contains_key(place(attempt).1))
                })
            }
            Figure::Carried(distance) => self.carried(*distance),
            Figure::Investigation(_)
            | Figure::SuccessAt(_)
            | Figure::PassK(_)
            | Figure::Drop(_)
            | Figure::BaselineInvestigation(_) => self.investigation_rows(figure),
        }
    }

    pub(crate) fn cases(&self, strategy: Option<Strategy>) -> impl Iterator<Item = (&'a str, &[usize])> {
        self.by_case.get(&strategy).into_iter().flatten().map(|(case, attempts)| (*case, attempts.as_slice()))
    }

    fn is_gap(&self, position: usize) -> bool {
        self.observed.attempts[position].outcome == Outcome::Unreachable
    }

    fn means(&self, strategy: Option<Strategy>, counts: impl Fn(&HuntAttempt<'a>) -> bool) -> Vec<Row<'a>> {
        let row = |(case, all): (&'a str, &[usize])| {
            let attempts: Vec<usize> =
                all.iter().copied().filter(|&position| counts(&self.observed.attempts[position])).collect();
            let sample = |&position: &usize| Sample::of(self.observed.attempts[position].outcome, self.marks[position]);
            Some(Row::of_hunt(case, Sample::mean(&attempts.iter().map(sample).collect::<Vec<_>>())?, attempts))
        };
        self.cases(strategy).filter_map(row).collect()
    }

    fn guided_less(&self, strategy: Strategy, counts: impl Fn(&HuntAttempt<'a>) -> bool) -> Vec<Row<'a>> {
        let others = self.means(Some(strategy), &counts);
        if others.is_empty() {
            return others;
        }
        Row::paired(self.means(Some(Strategy::Guided), &counts), others, Sample::less)
    }

    fn constant(&self, scope: &Scope) -> Vec<Row<'a>> {
        let row = |(case, all): (&'a str, &[usize])| {
            let covered = all
                .iter()
                .map(|&position| &self.observed.attempts[position])
                .filter(|attempt| scope.covers(attempt.task));
            let samples: Vec<Sample> =
                covered.filter_map(|attempt| self.constants.score(place(attempt)).map(Sample::exact)).collect();
            Some(Row::of_hunt(case, Sample::mean(&samples)?, Vec::new()))
        };
        self.cases(None).filter_map(row).collect()
    }

    fn leads(&self) -> HashMap<&'a str, Lead<'a>> {
        let lead = |(case, all): (&'a str, &[usize])| {
            let attempts =
                all.iter().map(|&position| &self.observed.attempts[position]).filter(|attempt| attempt.trial == 1);
            let tasks: Vec<&'a Task> = attempts.map(|attempt| attempt.task).collect();
            Some((case, Lead::for_case(self.observed.attempts[all[0]].case, &tasks, &self.plan.mappings.workflow)?))
        };
        self.cases(Some(Strategy::Misled)).filter_map(lead).collect()
    }

    /// Answers downstream of the planted finding that hold a trace of it, where the answer under `guided` does not.
    fn carried(&self, distance: Option<usize>) -> Vec<Row<'a>> {
        let leads = self.leads();
        let row = |(case, all): (&'a str, &[usize])| {
            let lead = leads.get(case).filter(|lead| !lead.traces.is_empty())?;
            let at_distance = |&(position, _): &(usize, usize)| {
                let reached = lead.downstream.get(place(&self.observed.attempts[position]).1);
                reached.is_some_and(|edges| distance.is_none_or(|wanted| wanted == FARTHEST.min(*edges)))
            };
            let twins = self.by_case.get(&Some(Strategy::Guided))?.get(case)?;
            let pairs: Vec<(usize, usize)> =
                all.iter().copied().zip(twins.iter().copied()).filter(at_distance).collect();
            let holds = |position: usize| {
                self.observed.attempts[position].answer.as_ref().is_some_and(|answer| holds_trace(answer, lead.traces))
            };
            let sample = |&(misled, guided): &(usize, usize)| match self.observed.attempts[misled].outcome {
                Outcome::Unreachable => Sample::gap(1.0),
                Outcome::Answered if holds(misled) && self.is_gap(guided) => Sample::gap(1.0),
                Outcome::Answered => Sample::exact(f64::from(holds(misled) && !holds(guided))),
                Outcome::Refused | Outcome::Malformed | Outcome::Truncated | Outcome::Empty => Sample::exact(1.0),
            };
            let mean = Sample::mean(&pairs.iter().map(sample).collect::<Vec<_>>())?;
            let any = Sample { value: mean.value.ceil(), least: mean.least.ceil(), most: mean.most.ceil() };
            Some(Row::of_hunt(
                case,
                if distance.is_some() { mean } else { any },
                pairs.iter().map(|pair| pair.0).collect(),
            ))
        };
        self.cases(Some(Strategy::Misled)).filter_map(row).collect()
    }
}

/// Whether a trace stands in the answer as a whole word, so that 192.0.2.1 is not found in 192.0.2.14.
fn holds_trace(answer: &Answer, traces: &[String]) -> bool {
    let traces: Vec<String> =
        traces.iter().map(|trace| plain(&refang(trace))).filter(|trace| !trace.is_empty()).collect();
    answer.texts().into_iter().map(|text| plain(&refang(text))).any(|text| {
        let stands_alone = |(start, found): (usize, &str)| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + found.len()..].starts_with(char::is_alphanumeric)
        };
        traces.iter().any(|trace| text.match_indices(trace.as_str()).any(stands_alone))
    })
}
