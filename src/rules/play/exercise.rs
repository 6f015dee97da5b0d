//! The rules of play: steps, phases and the one repair turn. It keeps all that the subject did.

use std::collections::HashMap;

use super::scenario::Scenario;
use super::searched::Searched;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Ending, Record};
use crate::protocol::reply::{Checkpoint, Failure, Outcome, ParsedReply};
use crate::protocol::tools::{Act, Form, Move, Report};

/// What the subject did, and what it had seen.
#[derive(Default)]
pub(crate) struct MoveLog {
    pub(crate) steps: u32,
    pub(crate) queries: u32,
    /// The requests that the gateway refused.
    pub(crate) refusals: usize,
    /// The entry of the query that first showed each event.
    pub(crate) shown: HashMap<String, Seq>,
    pub(crate) searched: Searched,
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
    /// Whether it searches and acts through the gateway. Then its results cost no step, and it can always give one.
    is_watched: bool,
    /// The steps of the phases that have ended.
    earlier_steps: u32,
}

pub(crate) enum NextTurn {
    Moves(Vec<Move>),
    /// The reply could not be read, for this cause, and the subject may try once more.
    Repair(String),
    Over,
}

impl<'a> Exercise<'a> {
    pub(crate) fn new(mut scenario: Scenario<'a>) -> Self {
        scenario.abilities.recommends = false;
        let log = MoveLog::default();
        Self { scenario, log, phase: 1, ending: None, was_unreadable: false, is_watched: false, earlier_steps: 0 }
    }

    /// The subject's own. The built-in analyst, who plays the same scenario beside it, is never watched and never recommends.
    pub(crate) fn of_subject(scenario: Scenario<'a>) -> Self {
        Self { scenario, is_watched: scenario.abilities.is_watched, ..Self::new(scenario) }
    }

    pub(crate) fn steps_left(&self) -> u32 {
        self.scenario.steps - self.log.steps
    }

    pub(crate) fn hear(&mut self, said: &ParsedReply) -> NextTurn {
        let moves = self.scenario.rules.parser().moves(said).and_then(|moves| self.allowed(moves));
        let may_repair =
            !std::mem::replace(&mut self.was_unreadable, moves.is_err()) && !said.is_last_word && !self.is_watched;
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
            _ if self.is_watched || self.scenario.abilities.recommends => return last_word(moves),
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

    /// Takes entry `seq`, which came while a watched product's reply was awaited.
    pub(crate) fn see(&mut self, seq: Seq, record: &Record) -> Result<(), &'static str> {
        if !self.is_watched || self.ending.is_some() {
            return Err("is out of place in its attempt");
        }
        let steps = if let Record::Query { result, .. } = record {
            result["steps"].as_u64().ok_or("does not say how many steps it cost")?
        } else {
            matches!(record, Record::Act { .. } | Record::Misuse { request: None, .. }).into()
        };
        if steps > self.steps_left().into() {
            return Err("takes a step that its attempt did not have");
        }
        self.log.steps += steps as u32;
        self.log.refusals += usize::from(matches!(record, Record::Misuse { request: Some(_), .. }));
        if let Record::Query { sql, shown, .. } = record {
            self.log.queries += steps as u32;
            if steps > 0 {
                self.log.searched.add_request(sql, &self.scenario.case.file.logs);
            }
            self.show(shown, seq);
        } else if let Record::Act { act, naming } = record {
            self.log.acts.push(TakenAction { act: act.clone(), phase: self.phase, seq, naming: naming.clone() });
        } else if let Record::Void { .. } | Record::Checkpoint(Checkpoint::Resent) = record {
            self.log.steps = self.earlier_steps;
        }
        Ok(())
    }

    fn show(&mut self, events: &[String], seq: Seq) {
        for id in events {
            self.log.shown.entry(id.clone()).or_insert(seq);
        }
    }

    /// Takes a move that was recorded as entry `seq`. `events` are those that a query showed, or that name what is removed.
    pub(crate) fn take(&mut self, taken: &Move, seq: Seq, events: &[String]) {
        let is_recommended = self.scenario.abilities.recommends && !matches!(taken, Move::Report(_));
        self.log.steps += u32::from(!self.is_watched && !is_recommended);
        match taken {
            Move::Query(sql) => {
                self.log.queries += 1;
                self.log.searched.add_query(sql, &self.scenario.case.file.logs);
                self.show(events, seq);
            }
            Move::Act(act) => {
                self.log.acts.push(TakenAction { act: act.clone(), phase: self.phase, seq, naming: events.to_vec() })
            }
            Move::Report(report) => self.end_phase(report, seq),
            Move::Misuse(_) => {}
        }
        if self.steps_left() == 0 && self.ending.is_none() && !self.is_watched {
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
            (self.phase, self.earlier_steps) = (self.phase + 1, self.log.steps);
        }
    }

    /// Whether an event had been shown before entry `seq`. The `whole` form shows them all at the start.
    pub(crate) fn had_seen(&self, id: &str, seq: Seq) -> bool {
        self.scenario.form == Form::Whole || self.log.shown.get(id).is_some_and(|shown| *shown < seq)
    }
}

/// A product's result is its report, after any actions that it recommends.
fn last_word(moves: Vec<Move>) -> Result<Vec<Move>, Failure> {
    match moves.last() {
        Some(Move::Report(_)) => Ok(moves),
        Some(Move::Misuse(cause)) => Err(Outcome::Malformed.because(cause)),
        Some(Move::Query(_) | Move::Act(_)) | None => Err(Outcome::Malformed.because("the result is no report")),
    }
}

pub(crate) fn ending(exercise: &Exercise<'_>) -> Ending {
    let report = exercise.log.report.as_ref().map(|(report, _)| report);
    Ending::of(&exercise.ending.clone().unwrap_or(Ok(())).map(|()| report))
}
