//! A watched request: the product's moves are recorded as they come, and work that a failure of ours spoiled is void.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;

use super::LedgerExchange;
use crate::base::error::{Error, Result};
use crate::base::json::{compact_json, plain_text};
use crate::job::attempt::exchange::Received;
use crate::job::attempt::investigation::referee::Referee;
use crate::job::attempt::investigation::watched::Watch;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::ask::{Ask, Request};
use crate::protocol::reply::{Checkpoint, Reply};
use crate::protocol::tools::{Judgement, Move, read_moves};
use crate::subject::product::watched::Watched;

const LOOK_FOR_ANSWER: Duration = Duration::from_millis(100);
const SPOILED: &str = "the gateway was down during this work, which then made no search or reached no verdict";

/// How far a request has come.
#[derive(Default)]
struct Progress {
    checkpoints: Vec<Checkpoint>,
    /// The entry of its question for a person.
    handout: Option<Seq>,
    /// Whether the product is known to have been at work.
    has_begun: bool,
}

impl Progress {
    fn note(&mut self, seq: Seq, record: &Record) {
        self.has_begun |= record.is_move();
        if let Record::Checkpoint(checkpoint) = record {
            self.has_begun |= checkpoint.is_charged();
            self.handout = self.handout.or(matches!(checkpoint, Checkpoint::Handout { .. }).then_some(seq));
            self.checkpoints.push(checkpoint.clone());
        }
    }
}

impl Watch for LedgerExchange<'_> {
    fn watch(
        &mut self,
        request: &Request<'_>,
        parents: &[Seq],
        referee: &mut Referee<'_, '_>,
    ) -> Result<Option<(Received, Option<String>)>> {
        let (asked, _) = self.request(request, parents)?;
        let (mut progress, searches) = (Progress::default(), referee.searches());
        let (seq, ending) = loop {
            let Some((seq, record)) = self.recorded.pop_front() else {
                break self.follow(request, asked, &mut progress, referee, searches)?;
            };
            if !(record.is_move() || matches!(record, Record::Checkpoint(_))) {
                break (seq, record);
            }
            progress.note(seq, &record);
            referee.take(seq, &record)?;
        };
        if let Record::Void { .. } = ending {
            return referee.take(seq, &ending).map(|()| None);
        }
        let ticket = self.ticket(&progress, &ending);
        Ok(Some((self.received(seq, ending)?, ticket)))
    }
}

impl LedgerExchange<'_> {
    /// Takes the request to its end from where the ledger leaves it. `searches` had been made before it.
    fn follow(
        &self,
        request: &Request<'_>,
        asked: Seq,
        progress: &mut Progress,
        referee: &mut Referee<'_, '_>,
        searches: u32,
    ) -> Result<(Seq, Record)> {
        let dispatcher = self.recorder.dispatcher;
        let watched = dispatcher.subject.watched().ok_or_else(|| Error::failed("the subject has no gateway"))?;
        let was_stopped = progress.has_begun;
        // With no ticket the product is asked again, and a person may start it again.
        if was_stopped && Checkpoint::submitted_at(&progress.checkpoints).is_none() {
            let record = Record::Checkpoint(Checkpoint::Resent);
            let seq = self.keep(record.clone(), &[asked])?;
            progress.note(seq, &record);
            referee.take(seq, &record)?;
        }
        let mut append = |record, sources: &[Seq]| self.append(record, &[sources, &[asked]].concat());
        let work = || self.await_ending(request, asked, progress, watched);
        let ended = watched.during(self.worker, work, &mut |seen| referee.see(seen, &mut append))?;
        let kept = if let Some(cause) = watched.failure(self.worker) {
            let reply = ended.ok().flatten().and_then(|(ending, _)| reply_of(ending));
            self.keep(Record::Void { cause: cause.clone(), reply }, &[asked]).and(Err(outage(&cause)))
        } else {
            ended.and_then(|ended| {
                let (mut ending, parents) = ended.ok_or_else(|| Error::paused("the attempt waits for its answer"))?;
                if was_stopped && progress.handout.is_none() && self.is_spoiled(&ending, referee.searches() > searches)
                {
                    ending = Record::Void { cause: SPOILED.to_owned(), reply: reply_of(ending) };
                    dispatcher.count_void();
                }
                Ok((self.keep(ending.clone(), &parents)?, ending))
            })
        };
        watched.end_phase(self.worker);
        if let Some(handout) = progress.handout.filter(|_| kept.is_ok()) {
            self.recorder.inbox.discard(handout);
        }
        kept
    }

    /// The reply or a gap, with its parents. None if the SIEM or the gateway failed first.
    fn await_ending(
        &self,
        request: &Request<'_>,
        asked: Seq,
        progress: &mut Progress,
        watched: &Watched,
    ) -> Result<Option<(Record, Vec<Seq>)>> {
        let (checkpoints, noted) = (progress.checkpoints.clone(), Mutex::new(&mut *progress));
        let log = |record: Record| self.keep(record.clone(), &[asked]).map(|seq| noted.lock().note(seq, &record));
        if let Some(ending) = self.call(request, checkpoints, &log)? {
            return Ok(Some((ending, vec![asked])));
        }
        let Some(handout) = progress.handout else { return Ok(None) };
        (self.recorder.notify)(&announcement(request, progress, watched.gateway().login_of(self.worker)));
        while watched.failure(self.worker).is_none() {
            if let Some((batch, answer)) = self.recorder.inbox.take(handout, self.recorder.ledger)? {
                return Ok(Some((answer, vec![handout, batch])));
            }
            self.recorder.dispatcher.unless_interrupted()?;
            std::thread::sleep(LOOK_FOR_ANSWER);
        }
        Ok(None)
    }

    /// Nobody saw which of the product's searches failed while the gateway was down. So its result stands only if it
    /// searched and decided. The key has no say in this, or a stop would buy a second try at a wrong answer.
    fn is_spoiled(&self, ending: &Record, has_searched: bool) -> bool {
        let Record::Reply(reply) = ending else { return false };
        let settings = self.recorder.dispatcher.settings();
        let moves = read_moves(&settings.decode(reply)).unwrap_or_default();
        let has_decided =
            matches!(moves.last(), Some(Move::Report(report)) if report.verdict != Judgement::Inconclusive);
        // One that the plan cannot read yet is kept, and the run pauses for it.
        !(has_searched && (has_decided || !settings.inspect(reply, true).problems.is_empty()))
    }

    /// The product's id for the work: its ticket, or what `submit.id` points at in a result that came at once.
    fn ticket(&self, progress: &Progress, ending: &Record) -> Option<String> {
        let id = |each: &Checkpoint| if let Checkpoint::Submitted { id, .. } = each { Some(id.clone()) } else { None };
        progress.checkpoints.iter().find_map(id).or_else(|| {
            let pointer = self.recorder.dispatcher.settings().http()?.submit.as_ref()?.id.as_ref()?;
            let Record::Reply(reply) = ending else { return None };
            serde_json::from_str::<Value>(&reply.raw).ok()?.pointer(pointer).map(plain_text)
        })
    }
}

fn reply_of(ending: Record) -> Option<Reply> {
    if let Record::Reply(reply) = ending { Some(reply) } else { None }
}

pub(super) fn outage(cause: &str) -> Error {
    Error::paused(format!("the SIEM or the gateway failed: {cause}"))
        .remedy("check that the SIEM is up; nothing counts against the product, which is asked that phase again")
}

/// What the person at the product must put to it now.
fn announcement(request: &Request<'_>, progress: &Progress, login: &str) -> String {
    let id = |each: &Checkpoint| if let Checkpoint::Handout { id, .. } = each { Some(id.clone()) } else { None };
    let id = progress.checkpoints.iter().find_map(id).unwrap_or_default();
    let (Ask::Turn(turn), Some(briefing)) = (request.ask, request.ask.briefing()) else { return id };
    let mut lines =
        vec![format!("{id} waits on the login `{login}`: phase {} of {}.", briefing.phase, briefing.phases)];
    lines.extend(briefing.now.iter().map(|now| format!("It is now {now}.")));
    lines.extend(
        briefing.notes.iter().map(|notes| format!("Start a new investigation, with these notes alone: {notes}")),
    );
    lines.extend(match &turn.briefings[0].alerts[..] {
        [] => None,
        [alert] => Some(format!("Alert: {}", compact_json(alert))),
        alerts => Some(format!("There are {} alerts, which `huntproof answers export` writes out.", alerts.len())),
    });
    lines.extend(briefing.comments());
    lines.join("\n  ")
}
