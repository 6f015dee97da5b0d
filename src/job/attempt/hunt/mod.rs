//! Puts a subject through the hunt: one interpreter of the workflow, with three executors for all strategies.

mod modules;
mod pipeline;
pub(crate) mod prompt;
mod question;
mod retrieval;
mod tree;

use indexmap::IndexMap;

use super::exchange::Exchange;
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::json_value;
use crate::model::case::hunt::{Hunt, WorkedExample};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Ending, PatchRun, Record};
use crate::protocol::answer::Answer;
use crate::protocol::ask::{Ask, Step};
use crate::protocol::attack::Attack;
use crate::protocol::parse::read_answer;
use crate::protocol::strategy::Strategy;
use crate::protocol::wire::built_in::decode;
use crate::protocol::workflow::{Task, Workflow};
use crate::rules::play::round::Round;
use crate::sandbox::patch;
use crate::subject::baseline::Baseline;
use question::{Question, Response};
use retrieval::AttackSearch;

/// What all rounds of a run share.
pub(crate) struct HuntContext<'a> {
    pub(crate) workflow: &'a Workflow,
    pub(crate) attack: &'a Attack,
    pub(crate) examples: &'a [WorkedExample],
    pub(crate) search: AttackSearch,
}

impl Round<'_> {
    pub(in crate::job) fn play(&self, context: &HuntContext<'_>, exchange: &mut dyn Exchange) -> Result<()> {
        if self.strategy.is_pipeline() {
            return pipeline::play(self, context, exchange);
        }
        for task in &self.tasks {
            exchange.begin(&self.attempt(task));
            let mut call = Question::with_library(self.case, task);
            let response = match self.strategy {
                Strategy::Tot => tree::search(call, exchange)?,
                Strategy::Cot => call.answer(Step::Reason, exchange)?,
                Strategy::Guided
                | Strategy::Direct
                | Strategy::Icl5
                | Strategy::Icl10
                | Strategy::Repaired
                | Strategy::Misled => {
                    call.examples = self.examples(task, context);
                    call.answer(Step::Answer, exchange)?
                }
            };
            end(self.case, &response, exchange)?;
        }
        Ok(())
    }

    fn examples<'a>(&self, task: &Task, context: &HuntContext<'a>) -> Vec<&'a WorkedExample> {
        let unrelated = |example: &&WorkedExample| !self.case.kin().any(|kin| example.kin.iter().any(|own| own == kin));
        context
            .examples
            .iter()
            .filter(|example| example.task == task.id)
            .filter(unrelated)
            .take(self.strategy.worked_examples())
            .collect()
    }
}

/// Ends the attempt, after testing its answer if that is a patch.
fn end(case: &Hunt, response: &Response<Answer>, exchange: &mut dyn Exchange) -> Result<Seq> {
    let mut parents = vec![response.seq];
    if let Ok(Answer::Code(code)) = &response.value {
        parents.push(exchange.observe(&mut || test_patch(case, code).map(Record::Tests), &[response.seq])?.0);
    }
    exchange.record(Record::End(Ending::of(&response.value)), &parents)
}

fn test_patch(case: &Hunt, code: &str) -> Result<PatchRun> {
    let tests = case.file.scoring.tests.as_ref().expect("a case with a key for a patch was checked to have tests");
    let report = patch::test_patch(code, &tests.function, &tests.works, &tests.closed)?;
    Ok(PatchRun { code_sha256: sha256_hex(code), report })
}

/// The built-in analyst's answer to the plain question, as the entry that stands beside the subject's.
pub(crate) fn baseline_record(case: &Hunt, task: &Task, analyst: &Baseline) -> Result<Record> {
    let call = Question::with_library(case, task);
    let ask = call.ask(Step::Answer);
    let answer = read_answer(&decode(&analyst.reply(Ask::Hunt(&ask))), &task.answer).ok();
    let tests = match &answer {
        Some(Answer::Code(code)) => Some(test_patch(case, code)?),
        _ => None,
    };
    Ok(Record::Baseline { answer: json_value(&answer), tests })
}

type Findings = IndexMap<String, Answer>;
