//! A hunt under one strategy, and how many questions it may ask.

use std::collections::HashSet;

use crate::model::case::hunt::Hunt;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::{Module, Task};

pub(crate) const BREADTH: usize = 3;
pub(crate) const EXPANSIONS: usize = 2;
const TREE_CALLS: usize = 2 * EXPANSIONS + 1;

/// One case under one strategy, once. Each of its tasks is an attempt.
#[derive(Clone)]
pub(crate) struct Round<'a> {
    pub(crate) case: &'a Hunt,
    pub(crate) strategy: Strategy,
    /// From 1.
    pub(crate) trial: u32,
    pub(crate) tasks: Vec<&'a Task>,
}

impl Round<'_> {
    pub(crate) fn attempt(&self, task: &Task) -> String {
        format!("{}/{}/{}/{}", self.case.file.id, self.strategy, self.trial, task.id)
    }

    /// The calls that it takes when no reply needs repair.
    pub(crate) fn calls(&self) -> usize {
        match self.strategy {
            strategy if strategy.is_pipeline() => pipeline_calls(&self.tasks),
            strategy => self.tasks.iter().map(|task| most_questions(strategy, task)).sum(),
        }
    }
}

/// The most that one attempt asks, without repairs.
pub(crate) fn most_questions(strategy: Strategy, task: &Task) -> usize {
    match strategy {
        Strategy::Guided | Strategy::Repaired | Strategy::Misled => pipeline_questions(task),
        Strategy::Tot => TREE_CALLS,
        Strategy::Direct | Strategy::Icl5 | Strategy::Icl10 | Strategy::Cot => 1,
    }
}

pub(crate) fn baseline_attempt(case: &Hunt, task: &Task) -> String {
    format!("{}/baseline/{}", case.file.id, task.id)
}

/// Counts once the opening modules that are sure to have identical inputs.
fn pipeline_calls(tasks: &[&Task]) -> usize {
    let runs = |need: &&String| tasks.iter().any(|task| task.id == **need);
    let mut openings = HashSet::new();
    let mut repeats = |task: &Task| match task.modules[..] {
        [Module::Ner, _, ..] => !openings.insert(None),
        [Module::Sum, _, ..] => {
            !openings.insert(Some((task.stage.clone(), task.needs.iter().filter(runs).cloned().collect::<Vec<_>>())))
        }
        _ => false,
    };
    tasks.iter().map(|task| pipeline_questions(task) - usize::from(repeats(task))).sum()
}

fn pipeline_questions(task: &Task) -> usize {
    task.modules.iter().map(|module| if *module == Module::Rag { 2 } else { 1 }).sum()
}
