//! Works out a hunt task's answer again from its recorded replies.

use super::calls::{CallState, Calls};
use crate::base::digest::sha256_hex;
use crate::model::case::hunt::Hunt;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Ending, PatchRun, Record};
use crate::protocol::answer::Answer;
use crate::protocol::parse::Parser;
use crate::protocol::reply::Outcome;
use crate::protocol::settings::Settings;
use crate::protocol::shape::Author;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Task;
use crate::rules::play::round::{Round, baseline_attempt, most_questions};

/// One hunt task, put to the subject under a strategy or, with none, to the baseline. There may be millions, so what
/// is rare or passing is boxed.
pub(crate) struct HuntAttempt<'a> {
    pub(crate) id: String,
    pub(crate) case: &'a Hunt,
    pub(crate) task: &'a Task,
    pub(crate) strategy: Option<Strategy>,
    pub(crate) trial: u32,
    pub(crate) outcome: Outcome,
    pub(crate) answer: Option<Answer>,
    pub(crate) tests: Option<Box<PatchRun>>,
    pub(crate) calls: Calls,
    pub(super) has_ended: bool,
}

pub(super) fn planned<'a>(round: &Round<'a>, strategy: Option<Strategy>) -> impl Iterator<Item = HuntAttempt<'a>> {
    round.tasks.iter().map(move |&task| HuntAttempt {
        id: if strategy.is_some() { round.attempt(task) } else { baseline_attempt(round.case, task) },
        case: round.case,
        task,
        strategy,
        trial: round.trial,
        outcome: Outcome::Unreachable,
        answer: None,
        tests: None,
        calls: Calls::default(),
        has_ended: false,
    })
}

impl HuntAttempt<'_> {
    pub(super) fn take(
        &mut self,
        seq: Seq,
        record: Record,
        subject: &Settings,
        parser: Parser,
    ) -> std::result::Result<(), &'static str> {
        if self.has_ended {
            return Err("comes after its attempt has ended");
        }
        let shape = &self.task.answer;
        match (self.calls.take(seq, record, subject)?, self.strategy.is_some()) {
            (CallState::Waiting | CallState::Other(Record::Module { .. } | Record::Search { .. }), true) => {}
            (CallState::Heard(said), true) => {
                let questions = self.strategy.map_or(0, |strategy| most_questions(strategy, self.task));
                self.calls.hear(said, questions, |earlier| parser.answer(earlier, shape))?
            }
            (CallState::Other(Record::Tests(tests)), true) => self.tests = Some(Box::new(tests)),
            (CallState::Other(Record::End(recorded)), true) => {
                let answer =
                    parser.answer(&*self.calls.last_said.take().ok_or("ends an attempt that has no reply")?, shape);
                return self.end(Ending::of(&answer).confirm(&recorded)?.outcome, answer.ok());
            }
            (CallState::Other(Record::Baseline { answer, tests }), false) => {
                self.tests = tests.map(Box::new);
                let answer = shape.read(&answer, Author::Subject).ok().filter(|_| !answer.is_null());
                return self.end(if answer.is_some() { Outcome::Answered } else { Outcome::Malformed }, answer);
            }
            _ => return Err("is out of place in its attempt"),
        }
        Ok(())
    }

    fn end(&mut self, outcome: Outcome, answer: Option<Answer>) -> std::result::Result<(), &'static str> {
        if let (Some(Answer::Code(code)), Some(hidden)) = (&answer, &self.case.file.scoring.tests) {
            let covers = |run: &PatchRun| {
                (run.report.works.len(), run.report.closed.len()) == (hidden.works.len(), hidden.closed.len())
            };
            if !self.tests.as_ref().is_some_and(|run| run.code_sha256 == sha256_hex(code) && covers(run)) {
                return Err("ends with a patch that has no recorded tests");
            }
        }
        self.calls.costs.shrink_to_fit();
        (self.outcome, self.answer, self.has_ended) = (outcome, answer, true);
        Ok(())
    }
}
