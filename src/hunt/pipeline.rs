//! `guided` and its two variants: each task's modules in order, with findings handed on along the workflow's edges.

use std::collections::{HashMap, HashSet};

use super::call::{Call, Got};
use super::lead::Lead;
use super::modules::Modules;
use super::{Round, Setting, end};
use crate::error::Result;
use crate::ledger::Seq;
use crate::ledger::exchange::Exchange;
use crate::protocol::answer::Answer;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::{Module, Task};

/// Counts once the opening modules that are sure to have identical inputs.
pub(super) fn calls(tasks: &[&Task]) -> usize {
    let runs = |need: &&String| tasks.iter().any(|task| task.id == **need);
    let mut openings = HashSet::new();
    let mut repeats = |task: &Task| match task.modules[..] {
        [Module::Ner, _, ..] => !openings.insert(None),
        [Module::Sum, _, ..] => {
            !openings.insert(Some((task.stage.clone(), task.needs.iter().filter(runs).cloned().collect::<Vec<_>>())))
        }
        _ => false,
    };
    tasks.iter().map(|task| questions(task) - usize::from(repeats(task))).sum()
}

pub(super) fn questions(task: &Task) -> usize {
    task.modules.iter().map(|module| if *module == Module::Rag { 2 } else { 1 }).sum()
}

pub(super) fn play(round: &Round<'_>, setting: &Setting<'_>, exchange: &mut dyn Exchange) -> Result<()> {
    let lead =
        Lead::for_case(round.case, &round.tasks, setting.workflow).filter(|_| round.strategy == Strategy::Misled);
    let mut modules = Modules::new(&round.case.file.library, setting);
    let mut ended: HashMap<&str, Got<Answer>> = HashMap::new();
    for task in &round.tasks {
        exchange.begin(&round.attempt(task));
        let mut call = Call::new(round.case, task);
        call.focus = setting.workflow.stage(&task.stage).map_or("", |stage| &stage.focus);
        for need in &task.needs {
            let (finding, parent) = handed_on(round, need, ended.get(need.as_str()), lead.as_ref());
            call.findings.extend(finding.map(|finding| (need.clone(), finding)));
            call.parents.extend(parent);
        }
        let got = modules.run(call, exchange)?;
        let seq = end(round.case, &got, exchange)?;
        ended.insert(&task.id, Got { seq, value: got.value });
    }
    Ok(())
}

/// What a later task is told of the task `need`, and the entry that it comes from.
fn handed_on(
    round: &Round<'_>,
    need: &str,
    own: Option<&Got<Answer>>,
    lead: Option<&Lead<'_>>,
) -> (Option<Answer>, Option<Seq>) {
    if round.strategy == Strategy::Repaired {
        return (own.and(round.case.key.get(need)).cloned(), None);
    }
    let answer = own.and_then(|own| own.value.as_ref().ok());
    let parent = answer.and(own).map(|own| own.seq);
    match lead.filter(|lead| lead.task == need) {
        Some(lead) => (Some(lead.planted_in(answer)), parent),
        None => (answer.cloned(), parent),
    }
}
