//! What a plan could show, worked out before any call.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexSet;
use serde::Serialize;

use super::assess::gates::{fewest_cases, held_and_waived, status_above};
use super::grading::constant::Constants;
use super::grading::hunt::TaskGrader;
use super::grading::investigation::measures;
use super::obstacles;
use super::play::copies::Copies;
use super::play::round::Round;
use super::play::schedule::Schedule;
use super::statistics::round6;
use crate::model::condition::Condition;
use crate::model::estimate::{Cluster, Clusters, Sample};
use crate::model::figure::{Figure, LENGTHS, Scope};
use crate::model::gate::{Gate, Limit};
use crate::model::group::Labels;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::gates::GateStatus;
use crate::protocol::strategy::Strategy;

#[derive(Serialize)]
pub(crate) struct Forecast {
    pub(crate) figure: Figure,
    #[serde(flatten)]
    pub(crate) limit: Limit,
    /// The best constant answer's score, where that passes the limit too. The interval must lie above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) constant: Option<f64>,
    /// The cases that the plan gives this figure.
    pub(crate) cases: usize,
    /// How many they follow. A case with none counts as one of its own.
    pub(crate) storylines: usize,
    /// The fewest with which a faultless subject would meet the gate, each of another storyline.
    pub(crate) cases_needed: Option<usize>,
    /// How many of the plan's cases may go wholly wrong, if spread over its storylines. None if the gate cannot be met.
    pub(crate) errors_allowed: Option<usize>,
    /// False if the product's route cannot show the figure, whatever the cases.
    pub(crate) is_observed: bool,
    pub(crate) can_be_met: bool,
}

/// The plan's cases, as the gates will count them.
pub(crate) struct Outlook<'a> {
    plan: &'a Plan,
    schedule: &'a Schedule<'a>,
    labels: HashMap<&'a str, Labels<'a>>,
    pub(crate) copies: Copies<'a>,
}

impl<'a> Outlook<'a> {
    pub(crate) fn of(plan: &'a Plan, schedule: &'a Schedule<'a>) -> Self {
        Self { plan, schedule, labels: schedule.labels(), copies: Copies::among(schedule) }
    }

    pub(crate) fn gates(&self) -> Vec<Forecast> {
        let is_hunt_gated = self.plan.gates.iter().any(|gate| gate.figure.constant().is_some());
        let constants = is_hunt_gated.then(|| self.constants());
        let unobserved = obstacles::of_gates(self.plan, self.schedule);
        let forecast = |gate: &Gate| {
            // A horizon is met when success is at least a half at the shortest length that would do.
            let at_length = LENGTHS.iter().find(|it| gate.figure.is_length() && gate.limit.admits(**it as f64));
            let judged = at_length.map_or_else(
                || gate.clone(),
                |length| Gate { figure: Figure::SuccessAt(*length), limit: Limit::AtLeast(0.5) },
            );
            let constant = constants.as_ref().and_then(|constants| self.constant(gate, constants));
            let sizes = self.storyline_sizes(self.cases_for(&judged.figure));
            let is_observed = !unobserved.contains_key(&gate.figure);
            let errors_allowed = errors_allowed(&judged, constant, &sizes).filter(|_| is_observed);
            Forecast {
                figure: gate.figure.clone(),
                limit: gate.limit,
                constant,
                cases: sizes.iter().sum(),
                storylines: sizes.len(),
                cases_needed: fewest_cases(|cases| is_met(&judged, constant, &vec![1; cases], 0)),
                errors_allowed,
                is_observed,
                can_be_met: errors_allowed.is_some(),
            }
        };
        held_and_waived(self.plan, self.schedule).0.into_iter().map(forecast).collect()
    }

    fn constants(&self) -> Constants<'a> {
        let attack = &self.plan.mappings.attack;
        let asked = self.schedule.hunts().flat_map(|round| round.tasks.iter().map(|task| (round.case, *task)));
        let graders: Vec<_> =
            asked.map(|(case, task)| (case, TaskGrader::new(case, task, attack, self.plan.rules))).collect();
        let graders: Vec<_> = graders.iter().map(|(case, grader)| (case.file.id.as_str(), grader)).collect();
        Constants::fit(&graders, &self.copies, attack)
    }

    /// The best constant answer's score on a hunt's figure, if that passes the gate's limit.
    fn constant(&self, gate: &Gate, constants: &Constants<'a>) -> Option<f64> {
        let Figure::Hunt(_, scope) = &gate.figure else { return None };
        let of_case = |round: &Round<'a>| {
            let tasks = round.tasks.iter().filter(|task| scope.covers(task));
            let scores = tasks.filter_map(|task| constants.score((&round.case.file.id, &task.id)));
            Sample::mean(&scores.map(Sample::exact).collect::<Vec<_>>())
        };
        let is_gated = |round: &&Round<'a>| self.is_gated(&round.case.file.id);
        let mean = Sample::mean(&self.schedule.hunts().filter(is_gated).filter_map(of_case).collect::<Vec<_>>())?;
        Some(round6(mean.value)).filter(|score| gate.limit.admits(*score))
    }

    fn is_gated(&self, case: &str) -> bool {
        self.plan.rules.gates_level(self.labels[case].level)
    }

    /// The cases in each storyline, most first.
    fn storyline_sizes(&self, cases: IndexSet<&'a str>) -> Vec<usize> {
        let cases = cases.into_iter().map(|case| (self.labels[case].storyline, Sample::exact(0.0)));
        let mut sizes: Vec<usize> = Clusters::of(cases, 1).each.iter().map(|cluster| cluster.cases).collect();
        sizes.sort_by_key(|cases| Reverse(*cases));
        sizes
    }

    fn counted(&self, cases: impl Iterator<Item = &'a str>) -> IndexSet<&'a str> {
        cases.filter(|case| self.is_gated(case)).map(|case| self.copies.first_of(case)).collect()
    }

    fn cases_for(&self, figure: &Figure) -> IndexSet<&'a str> {
        let schedule = self.schedule;
        let under = |strategy: Strategy, scope: &Scope| {
            let counts = |it: &&Round<'_>| it.strategy == strategy && it.tasks.iter().any(|task| scope.covers(task));
            self.counted(schedule.rounds.iter().filter(counts).map(|round| round.case.file.id.as_str()))
        };
        let showing = |measure: Measure, length: Option<usize>| {
            let cases = schedule.under(Condition::of(measure)).filter(|it| measures(it).contains(&measure));
            let cases = cases.filter(|it| length.is_none_or(|length| it.case.pivots().count() == length));
            self.counted(cases.map(|scenario| scenario.case.file.id.as_str()))
        };
        match figure {
            Figure::Hunt(strategy, scope) => under(*strategy, scope),
            Figure::Lift(strategy, scope) => &under(*strategy, scope) & &under(Strategy::Guided, scope),
            Figure::Carried(_) | Figure::Harm => under(Strategy::Misled, &Scope::All),
            Figure::Investigation(Measure::Short | Measure::Long | Measure::ShortLongGap) => {
                self.counted(schedule.pivots.iter().map(|scenario| scenario.case.file.id.as_str()))
            }
            Figure::Investigation(Measure::Consistency) => self.cases_for(&Figure::PassK(2)),
            Figure::PassK(trials) if self.plan.file.trials as usize >= (*trials).max(2) => {
                showing(Measure::Success, None)
            }
            Figure::SuccessAt(length) => showing(Measure::Success, Some(*length)),
            Figure::Investigation(measure) | Figure::Drop(measure) => showing(*measure, None),
            Figure::PassK(_) | Figure::Baseline(_) | Figure::Constant(_) | Figure::BaselineInvestigation(_) => {
                IndexSet::new()
            }
        }
    }
}

fn errors_allowed(gate: &Gate, constant: Option<f64>, sizes: &[usize]) -> Option<usize> {
    let counts: Vec<usize> = (0..=sizes.iter().sum()).filter(|_| !sizes.is_empty()).collect();
    counts.partition_point(|errors| is_met(gate, constant, sizes, *errors)).checked_sub(1)
}

/// Whether the gate is met when so many cases are as bad as can be, and the rest as good. The storylines, which come
/// largest first, take the errors in turns.
fn is_met(gate: &Gate, constant: Option<f64>, sizes: &[usize], errors: usize) -> bool {
    let lowest = if gate.figure.is_difference() { -1.0 } else { 0.0 };
    let (good, bad) = if matches!(gate.limit, Limit::AtMost(_)) { (lowest, 1.0) } else { (1.0, lowest) };
    let mut each: Vec<Cluster> =
        sizes.iter().map(|&cases| Cluster { cases, least: good * cases as f64, most: good * cases as f64 }).collect();
    let turns = (0..sizes[0]).flat_map(|round| 0..sizes.partition_point(|cases| *cases > round));
    for storyline in turns.take(errors) {
        let sum = each[storyline].most + bad - good;
        (each[storyline].least, each[storyline].most) = (sum, sum);
    }
    status_above(constant, gate.limit, Clusters { each, trials: 1 }.interval(&gate.figure)) == GateStatus::Met
}
