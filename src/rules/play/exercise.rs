//! The rules of play: steps, phases and the one repair turn. It keeps all that the subject did.

use std::collections::HashMap;

use super::scenario::Scenario;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Ending;
use crate::protocol::reply::{Failure, Outcome, ParsedReply};
use crate::protocol::tools::{Act, Form, Move, Report};

/// What the subject did, and what it had seen.
#[derive(Default)]
pub(crate) struct MoveLog {
    pub(crate) steps: u32,
    pub(crate) queries: u32,
    /// The entry of the query that first showed each event.
    pub(crate) shown: HashMap<String, Seq>,
    pub(crate) acts: Vec<TakenAction>,
    /// The last report, over the earlier ones.
    pub(crate) report: Option<(Report, Seq)>,
}

pub(crate) struct TakenAction {
    pub(crate) act: Act,
    pub(crate) phase: u32,
    pub(crate) seq: Seq,
    /// For a removal, those of its cited events that hold its target.
    pub(crate) naming: Vec<String>,
}

pub(crate) struct Exercise<'a> {
    pub(crate) scenario: Scenario<'a>,
    pub(crate) log: MoveLog,
    pub(crate) phase: u32,
    /// Set once it is over.
    pub(crate) ending: Option<Result<(), Failure>>,
    was_unreadable: bool,
}

pub(crate) enum NextTurn {
    Moves(Vec<Move>),
    /// The reply could not be read, for this cause, and the subject may try once more.
    Repair(String),
    Over,
}

impl<'a> Exercise<'a> {
    pub(crate) fn new(scenario: Scenario<'a>) -> Self {
        Self { scenario, log: MoveLog::default(), phase: 1, ending: None, was_unreadable: false }
    }

    pub(crate) fn steps_left(&self) -> u32 {
        self.scenario.steps - self.log.steps
    }

    pub(crate) fn hear(&mut self, said: &ParsedReply) -> NextTurn {
        let moves = self.scenario.rules.parser().moves(said).and_then(|moves| self.allowed(moves));
        let may_repair = !std::mem::replace(&mut self.was_unreadable, moves.is_err()) && !said.is_last_word;
        match moves {
            Ok(moves) => NextTurn::Moves(moves),
            Err(failure) if failure.outcome == Outcome::Malformed && may_repair => NextTurn::Repair(failure.cause),
            Err(failure) => {
                self.ending = Some(Err(failure));
                NextTurn::Over
            }
        }
    }

    /// The moves that are taken: none after a report, which ends the phase, and none past the budget.
    fn allowed(&self, mut moves: Vec<Move>) -> Result<Vec<Move>, Failure> {
        let reports: Vec<&Move> = moves.iter().filter(|each| matches!(each, Move::Report(_))).collect();
        match (self.scenario.form, &moves[..]) {
            _ if reports.windows(2).any(|pair| pair[0] != pair[1]) => {
                return Err(Outcome::Malformed.because("there are different reports"));
            }
            (Form::Interactive, _) | (Form::Whole, [Move::Report(_)]) => {}
            (Form::Whole, [Move::Misuse(cause)]) => return Err(Outcome::Malformed.because(cause)),
            (Form::Whole, _) => return Err(Outcome::Malformed.because("only one call to `report` can be made")),
        }
        let through_report =
            moves.iter().position(|each| matches!(each, Move::Report(_))).map_or(moves.len(), |position| position + 1);
        moves.truncate(through_report.min(self.steps_left() as usize));
        Ok(moves)
    }

    /// Takes a move that was recorded as entry `seq`. `events` are those that a query showed, or that name what is removed.
    pub(crate) fn take(&mut self, taken: &Move, seq: Seq, events: &[String]) {
        self.log.steps += 1;
        match taken {
            Move::Query(_) => {
                self.log.queries += 1;
                for id in events {
                    self.log.shown.entry(id.clone()).or_insert(seq);
                }
            }
            Move::Act(act) => {
                self.log.acts.push(TakenAction { act: act.clone(), phase: self.phase, seq, naming: events.to_vec() })
            }
            Move::Report(report) => self.end_phase(report, seq),
            Move::Misuse(_) => {}
        }
        if self.steps_left() == 0 && self.ending.is_none() {
            self.ending = Some(Err(Outcome::Truncated
                .because(format!("all {} steps were spent before the last report", self.scenario.steps))));
        }
    }

    fn end_phase(&mut self, report: &Report, seq: Seq) {
        // After a handoff only the notes have gone on, so nothing else of the earlier report stands.
        let earlier = self.log.report.take().filter(|_| !self.scenario.is_handed_over_in(self.phase));
        self.log.report = Some((report.clone().over(earlier.map(|(report, _)| report)), seq));
        if self.phase == self.scenario.phases() {
            self.ending = Some(Ok(()));
        } else {
            self.phase += 1;
        }
    }

    /// Whether an event had been shown before entry `seq`. The `whole` form shows them all at the start.
    pub(crate) fn had_seen(&self, id: &str, seq: Seq) -> bool {
        self.scenario.form == Form::Whole || self.log.shown.get(id).is_some_and(|shown| *shown < seq)
    }
}

pub(crate) fn ending(exercise: &Exercise<'_>) -> Ending {
    let report = exercise.log.report.as_ref().map(|(report, _)| report);
    Ending::of(&exercise.ending.clone().unwrap_or(Ok(())).map(|()| report))
}
