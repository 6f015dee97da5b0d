//! Takes an investigation's recorded replies through the rules of play again.

use std::cell::LazyCell;
use std::collections::VecDeque;

use serde_json::Value;

use super::calls::{CallState, Calls};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Ending, Record};
use crate::protocol::reply::{Outcome, ParsedReply};
use crate::protocol::settings::Settings;
use crate::protocol::tools::{Finding, Judgement, Move};
use crate::protocol::wire::built_in::decode;
use crate::rules::play::exercise::{Exercise, NextTurn, ending};
use crate::rules::play::scenario::Scenario;
use crate::rules::play::target::TargetKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AttemptKind {
    /// The subject's investigation.
    Subject,
    /// The built-in analyst's, on the same case.
    Baseline,
    /// The step at this position, asked on its own.
    Pivot(usize),
}

pub(crate) struct InvestigationAttempt<'a> {
    pub(crate) id: String,
    pub(crate) part: AttemptKind,
    pub(crate) exercise: Exercise<'a>,
    /// The answer to a pivot.
    pub(crate) finding: Option<Finding>,
    pub(crate) calls: Calls,
    /// Set once it has ended.
    pub(crate) ending: Option<Ending>,
    /// The moves of the last reply that are still to be recorded.
    due: VecDeque<Move>,
}

type Replayed = Result<(), &'static str>;

impl<'a> InvestigationAttempt<'a> {
    pub(crate) fn new(scenario: Scenario<'a>, part: AttemptKind) -> Self {
        let id = match part {
            AttemptKind::Subject => scenario.attempt(),
            AttemptKind::Baseline => scenario.baseline_attempt(),
            AttemptKind::Pivot(position) => scenario.pivot_attempt(position),
        };
        Self {
            id,
            part,
            exercise: if part == AttemptKind::Subject {
                Exercise::of_subject(scenario)
            } else {
                Exercise::new(scenario)
            },
            finding: None,
            calls: Calls::default(),
            ending: None,
            due: VecDeque::new(),
        }
    }

    pub(crate) fn scenario(&self) -> &Scenario<'a> {
        &self.exercise.scenario
    }

    pub(crate) fn outcome(&self) -> Outcome {
        self.ending.as_ref().map_or(Outcome::Unreachable, |ending| ending.outcome)
    }

    /// That of the final report, if there is one.
    pub(crate) fn verdict(&self) -> Option<Judgement> {
        self.exercise.log.report.as_ref().filter(|_| self.outcome() == Outcome::Answered).map(|it| it.0.verdict)
    }

    pub(crate) fn take(&mut self, seq: Seq, record: Record, subject: &Settings) -> Replayed {
        if self.ending.is_some() {
            return Err("comes after its attempt has ended");
        }
        let parser = self.scenario().rules.parser();
        let read_finding = |said: &ParsedReply| parser.finding(said);
        match (self.part, self.calls.take(seq, record, subject)?) {
            (AttemptKind::Baseline, CallState::Other(Record::BaselineRun { moves })) => self.replay(moves),
            (AttemptKind::Baseline, _) => Err("is out of place in its attempt"),
            (_, CallState::Waiting) => Ok(()),
            (AttemptKind::Subject, CallState::Heard(said)) => self.hear(&said),
            (AttemptKind::Subject, CallState::Seen(record)) if self.due.is_empty() => self.exercise.see(seq, &record),
            (AttemptKind::Subject, CallState::Other(record)) => self.play(seq, record),
            (AttemptKind::Pivot(_), CallState::Heard(said)) => self.calls.hear(said, 1, read_finding),
            (AttemptKind::Pivot(_), CallState::Other(Record::End(recorded))) => {
                let finding = read_finding(&*self.calls.last_said.take().ok_or("ends an attempt that has no reply")?);
                self.ending = Some(Ending::of(&finding).confirm(&recorded)?);
                self.finding = finding.ok();
                Ok(())
            }
            (AttemptKind::Pivot(_), CallState::Other(_)) | (_, CallState::Seen(_)) => {
                Err("is out of place in its attempt")
            }
        }
    }

    fn replay(&mut self, moves: Vec<Record>) -> Replayed {
        (0..).zip(moves).try_for_each(|(position, record)| {
            if let Record::Reply(reply) = &record { self.hear(&decode(reply)) } else { self.play(position, record) }
        })
    }

    fn hear(&mut self, said: &ParsedReply) -> Replayed {
        if !self.due.is_empty() || self.exercise.ending.is_some() {
            return Err("is a reply that the investigation had no place for");
        }
        if let NextTurn::Moves(moves) = self.exercise.hear(said) {
            self.due = moves.into();
        }
        Ok(())
    }

    fn play(&mut self, seq: Seq, record: Record) -> Replayed {
        let (recorded, shown) = match record {
            Record::Query { sql, result, shown } => {
                if self.part == AttemptKind::Subject && !holds_all(&result["rows"], &shown) {
                    return Err("counts an event as shown that its rows do not hold");
                }
                (Move::Query(sql), shown)
            }
            Record::Act { act, naming } => (Move::Act(act), naming),
            Record::Report(report) => (Move::Report(report), Vec::new()),
            Record::Misuse { cause, request: None } => (Move::Misuse(cause), Vec::new()),
            Record::End(recorded) if self.exercise.ending.is_some() => {
                self.ending = Some(ending(&self.exercise).confirm(&recorded)?);
                return Ok(());
            }
            Record::Open(_)
            | Record::Text { .. }
            | Record::Request(_)
            | Record::Reply(_)
            | Record::Retry { .. }
            | Record::Wait { .. }
            | Record::Charge { .. }
            | Record::Checkpoint(_)
            | Record::Export { .. }
            | Record::QueryLog(_)
            | Record::Import(_)
            | Record::Probe { .. }
            | Record::Gap { .. }
            | Record::Void { .. }
            | Record::Misuse { .. }
            | Record::Module { .. }
            | Record::Search { .. }
            | Record::Tests(_)
            | Record::End(_)
            | Record::BaselineRun { .. }
            | Record::Baseline { .. }
            | Record::Pause { .. }
            | Record::Resume { .. }
            | Record::Close(_) => return Err("is out of place in its attempt"),
        };
        match (self.due.pop_front(), &recorded) {
            // The wording of a cause is no part of the rules.
            (Some(Move::Misuse(_)), Move::Misuse(_)) => {}
            // Like a query's rows, a refusal rests on the logs, and is taken as it was recorded.
            (Some(Move::Act(act)), Move::Misuse(_))
                if self.scenario().rules.resolves_targets() && !TargetKind::of(act.action).is_empty() => {}
            (Some(due), _) if due == recorded => {}
            _ => return Err("records another move than the subject's reply makes"),
        }
        self.exercise.take(&recorded, seq, &shown);
        Ok(())
    }
}

/// An id is nearly always a cell of its own, which spares writing the rows out to search them.
fn holds_all(rows: &Value, ids: &[String]) -> bool {
    let cells = rows.as_array().into_iter().flatten().filter_map(Value::as_array).flatten();
    let mut ids = ids.iter().peekable();
    // Ids are listed in the order in which the rows give them.
    cells.for_each(|cell| _ = ids.next_if(|id| cell == *id));
    let text = LazyCell::new(|| rows.to_string());
    ids.all(|id| text.contains(id))
}
