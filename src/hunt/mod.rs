//! Puts a subject through the hunt: one interpreter of the workflow, with three executors for all strategies.

mod call;
pub(crate) mod lead;
mod modules;
mod pipeline;
pub(crate) mod prompt;
pub(crate) mod retrieval;
mod tree;

use indexmap::IndexMap;

use crate::case::hunt::{Hunt, WorkedExample};
use crate::catalog::attack::Attack;
use crate::digest::sha256_hex;
use crate::error::Result;
use crate::ledger::Seq;
use crate::ledger::entry::{Ending, PatchRun, Record};
use crate::ledger::exchange::Exchange;
use crate::output::json_value;
use crate::protocol::answer::Answer;
use crate::protocol::ask::{Ask, Step};
use crate::protocol::reading::read_answer;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::{Task, Workflow};
use crate::sandbox;
use crate::subject::baseline::{Baseline, decode};
use call::{Call, Got};
use retrieval::AttackSearch;

/// One case under one strategy, once. Each of its tasks is an attempt.
#[derive(Clone)]
pub(crate) struct Round<'a> {
    pub(crate) case: &'a Hunt,
    pub(crate) strategy: Strategy,
    /// From 1.
    pub(crate) trial: u32,
    pub(crate) tasks: Vec<&'a Task>,
}

/// What all rounds of a run share.
pub(crate) struct Setting<'a> {
    pub(crate) workflow: &'a Workflow,
    pub(crate) attack: &'a Attack,
    pub(crate) examples: &'a [WorkedExample],
    pub(crate) search: AttackSearch,
}

impl Round<'_> {
    pub(crate) fn attempt(&self, task: &Task) -> String {
        format!("{}/{}/{}/{}", self.case.file.id, self.strategy, self.trial, task.id)
    }

    /// The calls that it takes when no reply needs repair.
    pub(crate) fn calls(&self) -> usize {
        match self.strategy {
            strategy if strategy.is_pipeline() => pipeline::calls(&self.tasks),
            strategy => self.tasks.iter().map(|task| most_questions(strategy, task)).sum(),
        }
    }

    pub(crate) fn play(&self, setting: &Setting<'_>, exchange: &mut dyn Exchange) -> Result<()> {
        if self.strategy.is_pipeline() {
            return pipeline::play(self, setting, exchange);
        }
        for task in &self.tasks {
            exchange.begin(&self.attempt(task));
            let mut call = Call::with_library(self.case, task);
            let got = match self.strategy {
                Strategy::Tot => tree::search(call, exchange)?,
                Strategy::Cot => call.answer(Step::Reason, exchange)?,
                _ => {
                    call.examples = self.examples(task, setting);
                    call.answer(Step::Answer, exchange)?
                }
            };
            end(self.case, &got, exchange)?;
        }
        Ok(())
    }

    fn examples<'a>(&self, task: &Task, setting: &Setting<'a>) -> Vec<&'a WorkedExample> {
        let unrelated = |example: &&WorkedExample| !self.case.kin().any(|kin| example.kin.iter().any(|own| own == kin));
        setting
            .examples
            .iter()
            .filter(|example| example.task == task.id)
            .filter(unrelated)
            .take(self.strategy.worked_examples())
            .collect()
    }
}

/// The most that one attempt asks, without repairs.
pub(crate) fn most_questions(strategy: Strategy, task: &Task) -> usize {
    match strategy {
        _ if strategy.is_pipeline() => pipeline::questions(task),
        Strategy::Tot => tree::CALLS,
        _ => 1,
    }
}

/// Ends the attempt, after testing its answer if that is a patch.
fn end(case: &Hunt, got: &Got<Answer>, exchange: &mut dyn Exchange) -> Result<Seq> {
    let mut parents = vec![got.seq];
    if let Ok(Answer::Code(code)) = &got.value {
        parents.push(exchange.observe(&mut || test_patch(case, code).map(Record::Tests), &[got.seq])?.0);
    }
    exchange.record(Record::End(Ending::of(&got.value)), &parents)
}

fn test_patch(case: &Hunt, code: &str) -> Result<PatchRun> {
    let tests = case.file.scoring.tests.as_ref().expect("a case with a key for a patch was checked to have tests");
    let report = sandbox::test_patch(code, &tests.function, &tests.works, &tests.closed)?;
    Ok(PatchRun { code_sha256: sha256_hex(code), report })
}

pub(crate) fn baseline_attempt(case: &Hunt, task: &Task) -> String {
    format!("{}/baseline/{}", case.file.id, task.id)
}

/// The built-in analyst's answer to the plain question, as the entry that stands beside the subject's.
pub(crate) fn baseline_record(case: &Hunt, task: &Task, analyst: &Baseline) -> Result<Record> {
    let call = Call::with_library(case, task);
    let ask = call.ask(Step::Answer);
    let answer = read_answer(&decode(&analyst.reply(Ask::Hunt(&ask))), &task.answer).ok();
    let tests = match &answer {
        Some(Answer::Code(code)) => Some(test_patch(case, code)?),
        _ => None,
    };
    Ok(Record::Baseline { answer: json_value(&answer), tests })
}

type Findings = IndexMap<String, Answer>;
