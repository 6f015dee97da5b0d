//! When a run with `stop_early` stops: once it would be `not-ready` even if every case still to come went right.
//!
//! So to stop changes no verdict, however often the run looks. Running, sealing and verifying all work the stop out
//! from the ledger, which holds no claim of it.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::assess::gates::{held_and_waived, status};
use super::grading::investigation::{Grade, measures};
use super::play::copies::Copies;
use super::play::scenario::Scenario;
use super::play::schedule::Schedule;
use super::replay::plain::ended_so_far;
use super::statistics::{Z, z_among};
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::model::condition::Condition;
use crate::model::estimate::{Clusters, Sample};
use crate::model::figure::Figure;
use crate::model::gate::{Gate, Limit};
use crate::model::ledger::entry::Entry;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::gates::GateStatus;
use crate::model::results::summary::EarlyStop;

/// Each look waits for the slowest case in flight, so there are few.
const MOST_LOOKS: usize = 20;
const SMALLEST_BATCH: usize = 8;

pub(crate) struct StopRule<'a> {
    plan: &'a Plan,
    schedule: Schedule<'a>,
    copies: Copies<'a>,
    gates: Vec<(&'a Gate, Measure)>,
    /// The plain cases' ids, in the order in which they run.
    order: IndexSet<&'a str>,
}

/// One case's storyline, and a score for each of its planned attempts that has been made.
type Scored<'a> = (Option<&'a str>, Vec<Option<Sample>>);

impl<'a> StopRule<'a> {
    /// None unless the plan asks for it, and has a gate that could stop it.
    pub(crate) fn of(plan: &'a Plan) -> Option<Self> {
        // A rerun of failures settles no gate.
        let may_stop = plan.file.stop_early && plan.rules.may_stop_early() && plan.file.rerun.is_none();
        let schedule = may_stop.then(|| Schedule::of(plan))?;
        let held = held_and_waived(plan, &schedule).0.into_iter();
        let gates: Vec<_> = held.filter_map(|gate| Some((gate, watched(&gate.figure)?))).collect();
        // A suite may be sorted by verdict or by source, and the cases that ran should stand for all of it.
        let mut order: Vec<&str> = schedule.under(Condition::Plain).map(|it| it.case.file.id.as_str()).collect();
        order.sort_by_cached_key(|id| sha256_hex(id));
        let (copies, order) = (Copies::among(&schedule), IndexSet::from_iter(order));
        (!gates.is_empty() && !order.is_empty()).then_some(Self { plan, schedule, copies, gates, order })
    }

    /// The plain attempts, in batches that each end with a look.
    pub(crate) fn batches(&self) -> Vec<Vec<Scenario<'a>>> {
        let size = batch_size(self.order.len());
        let mut batches = vec![Vec::new(); self.order.len().div_ceil(size)];
        self.plain().for_each(|scenario| batches[self.place(scenario) / size].push(*scenario));
        batches
    }

    /// What is left of the schedule, if the rule stops the run at a look that its ledger has reached. `walk` shows its
    /// argument each entry so far.
    pub(crate) fn apply(
        &self,
        walk: impl FnOnce(&mut dyn FnMut(Entry) -> Result<()>) -> Result<()>,
    ) -> Result<Option<Schedule<'a>>> {
        let ended = ended_so_far(&self.schedule, walk)?;
        let grades = Grade::of_all(&ended, &self.plan.mappings.attack);
        let grades: HashMap<&str, Grade> = ended.iter().map(|attempt| attempt.id.as_str()).zip(grades).collect();
        let unended = self.plain().filter(|scenario| !grades.contains_key(scenario.attempt().as_str()));
        let reached = unended.map(|scenario| self.place(scenario)).min().unwrap_or(self.order.len());
        let stop_at = |cases: usize| {
            let has_failed = |(gate, measure): &&(&Gate, Measure)| {
                let scored = self.scored(*measure, cases, &grades);
                is_certain(gate.limit, &scored, self.plan.file.trials, self.gates.len())
            };
            self.cut(cases, &self.gates.iter().find(has_failed)?.0.figure)
        };
        Ok(looks(self.order.len()).take_while(|cases| *cases <= reached).find_map(stop_at))
    }

    fn plain(&self) -> impl Iterator<Item = &Scenario<'a>> {
        self.schedule.investigations.iter().filter(|scenario| scenario.condition == Condition::Plain)
    }

    fn place(&self, scenario: &Scenario<'_>) -> usize {
        self.order.get_index_of(scenario.case.file.id.as_str()).unwrap_or(usize::MAX)
    }

    /// Every planned case that counts for a figure, as it stands after so many. Copies are one case.
    fn scored(&self, measure: Measure, cases: usize, grades: &HashMap<&str, Grade>) -> Vec<Scored<'a>> {
        let mut scored: IndexMap<&str, Scored<'a>> = IndexMap::new();
        for scenario in self.plain().filter(|scenario| measures(scenario).contains(&measure)) {
            let file = &scenario.case.file;
            if self.plan.rules.gates_level(file.level) {
                let grade = grades.get(scenario.attempt().as_str()).filter(|_| self.place(scenario) < cases);
                let case = scored.entry(self.copies.first_of(&file.id)).or_insert((file.storyline.as_deref(), vec![]));
                case.1.push(grade.and_then(|grade| grade.scores.get(&measure).copied()));
            }
        }
        scored.into_values().collect()
    }

    /// The schedule of so many plain cases and nothing else. None if that is all of it.
    fn cut(&self, cases: usize, figure: &Figure) -> Option<Schedule<'a>> {
        let investigations = self.plain().filter(|scenario| self.place(scenario) < cases).copied().collect();
        let cut = Schedule { investigations, rounds: Vec::new(), pivots: Vec::new(), stop: None, ..self.schedule };
        let attempts_saved = self.schedule.attempts() - cut.attempts();
        let stop = EarlyStop { figure: figure.clone(), cases, planned_cases: self.order.len(), attempts_saved };
        (attempts_saved > 0).then_some(Schedule { stop: Some(stop), ..cut })
    }
}

/// The measure, if each plain attempt is graded on it alone, and the plan says beforehand which cases count for it.
fn watched(figure: &Figure) -> Option<Measure> {
    use Measure::{Consistency, Eradication, Horizon, Long, Sequencing, Short, ShortLongGap};
    let Figure::Investigation(measure) = *figure else { return None };
    let others = [Consistency, Horizon, Short, Long, ShortLongGap, Eradication, Sequencing];
    (Condition::of(measure) == Condition::Plain && !others.contains(&measure)).then_some(measure)
}

fn batch_size(cases: usize) -> usize {
    cases.div_ceil(MOST_LOOKS).max(SMALLEST_BATCH)
}

/// How many of the cases have run at each look.
fn looks(cases: usize) -> impl Iterator<Item = usize> {
    let size = batch_size(cases);
    (1..=cases.div_ceil(size)).map(move |batch| cases.min(batch * size))
}

/// Whether a gate is not met on the cases so far, and would not be if the rest were faultless. Any of so many `gates`
/// may stop the run, so that second interval is widened to share the risk among them, with as much again to spare.
fn is_certain(limit: Limit, cases: &[Scored<'_>], trials: u32, gates: usize) -> bool {
    let fails = |unmade: Option<Sample>, times: f64| {
        let mean =
            |scores: &[Option<Sample>]| Sample::mean(&Vec::from_iter(scores.iter().filter_map(|it| it.or(unmade))));
        let clusters = Clusters::of(cases.iter().filter_map(|case| Some((case.0, mean(&case.1)?))), trials);
        !clusters.each.is_empty() && status(limit, clusters.of_mean(times)) == GateStatus::NotMet
    };
    // A gap takes its best score in the bound that must fail.
    fails(Some(Sample::gap(0.0)), (Z / z_among(2 * gates)).powi(2)) && fails(None, 1.0)
}
