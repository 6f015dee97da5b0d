//! The exchange that a run gives its attempts: it replays what the ledger holds, and records whatever is new.

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;

use super::dispatcher::Dispatcher;
use super::history::History;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::evidence::ledger::writer::Writer;
use crate::job::attempt::exchange::{Exchange, Received, diverged};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Piece, Prompt, Record, StoredMessage};
use crate::protocol::ask::{Message, Request};
use crate::protocol::reply::{Outcome, ParsedReply};
use crate::subject::Call;

/// A longer piece of a prompt is kept once, in an entry of its own.
const LONGEST_INLINE: usize = 160;

/// What all workers share.
pub(super) struct Recorder<'a> {
    ledger: &'a Writer,
    dispatcher: &'a Dispatcher<'a>,
    recorded: Mutex<HashMap<String, VecDeque<(Seq, Record)>>>,
    texts: Mutex<HashMap<String, Seq>>,
    attempt_ended: &'a (dyn Fn() + Sync),
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        ledger: &'a Writer,
        dispatcher: &'a Dispatcher<'a>,
        history: History,
        attempt_ended: &'a (dyn Fn() + Sync),
    ) -> Self {
        Self {
            ledger,
            dispatcher,
            recorded: Mutex::new(history.attempts),
            texts: Mutex::new(history.texts),
            attempt_ended,
        }
    }

    /// Records an attempt of one entry, unless the ledger has it.
    pub(super) fn record_once(&self, attempt: &str, make: impl FnOnce() -> Result<Record>) -> Result<()> {
        if self.recorded.lock().remove(attempt).is_none() {
            self.ledger.append(Some(attempt), &[], make()?)?;
        }
        Ok(())
    }

    /// Whether the ledger holds the attempt's ending, so that there is nothing to replay it for.
    pub(super) fn has_ended(&self, attempt: &str) -> bool {
        let ended = self
            .recorded
            .lock()
            .get(attempt)
            .is_some_and(|entries| matches!(entries.back(), Some((_, Record::End(_)))));
        if ended {
            (self.attempt_ended)();
        }
        ended
    }

    fn store(&self, message: &Message, parents: &mut Vec<Seq>) -> Result<StoredMessage> {
        let result = message.result_of.map(|entry| Ok(Piece::Kept { entry }));
        let rest = message.blocks.iter().skip(result.iter().count()).map(|block| self.piece(block, parents));
        let content = result.into_iter().chain(rest).collect::<Result<_>>()?;
        Ok(StoredMessage {
            role: message.role,
            content,
            calls: message.calls.clone(),
            answers: message.answers.clone(),
        })
    }

    fn piece(&self, block: &str, parents: &mut Vec<Seq>) -> Result<Piece> {
        if block.len() <= LONGEST_INLINE {
            return Ok(Piece::Inline(block.to_owned()));
        }
        let digest = sha256_hex(block);
        let mut texts = self.texts.lock();
        let entry = match texts.get(&digest) {
            Some(entry) => *entry,
            None => self.ledger.append(None, &[], Record::Text { text: block.to_owned() })?,
        };
        texts.insert(digest, entry);
        parents.push(entry);
        Ok(Piece::Kept { entry })
    }
}

/// One worker's exchange.
pub(super) struct LedgerExchange<'a> {
    recorder: &'a Recorder<'a>,
    worker: usize,
    attempt: String,
    step: u32,
    is_investigation: bool,
    /// The attempt's entries that are still to be replayed.
    recorded: VecDeque<(Seq, Record)>,
    /// Whether the attempt stopped only because it waits for a person.
    pub(super) is_parked: bool,
}

impl<'a> LedgerExchange<'a> {
    pub(super) fn new(recorder: &'a Recorder<'a>, worker: usize) -> Self {
        let (attempt, recorded) = Default::default();
        Self { recorder, worker, attempt, step: 0, is_investigation: false, recorded, is_parked: false }
    }

    fn append(&self, record: Record, parents: &[Seq]) -> Result<Seq> {
        self.recorder.ledger.append(Some(&self.attempt), parents, record)
    }

    /// What was paid for is on disk before it is used.
    fn keep(&self, record: Record, parents: &[Seq]) -> Result<Seq> {
        let is_costly_to_lose = matches!(record, Record::Reply(_) | Record::Gap { .. } | Record::Checkpoint(_));
        let seq = self.append(record, parents)?;
        if is_costly_to_lose && !self.recorder.dispatcher.subject.is_free() {
            self.recorder.ledger.sync_through(seq)?;
        }
        Ok(seq)
    }

    /// The recorded reply, or else a new one, from as far as the recorded checkpoints had come.
    fn reply(&mut self, request: &Request<'_>, step: u32, asked: Seq) -> Result<(Seq, Record)> {
        let mut checkpoints = Vec::new();
        while let Some(entry) = self.recorded.pop_front() {
            let (_, Record::Checkpoint(checkpoint)) = entry else { return Ok(entry) };
            checkpoints.push(checkpoint);
        }
        let (dispatcher, handle) = (self.recorder.dispatcher, self.recorder.ledger.handle(&self.attempt));
        let is_stopping = || dispatcher.go_on().is_err();
        let call = Call { request, handle: &handle, step, worker: self.worker, checkpoints, is_stopping: &is_stopping };
        let Some(record) = dispatcher.call(call, &|record| self.keep(record, &[asked]).map(drop))? else {
            self.is_parked = true;
            return Err(Error::paused("the attempt waits for its answer"));
        };
        Ok((self.keep(record.clone(), &[asked])?, record))
    }
}

impl Exchange for LedgerExchange<'_> {
    fn begin(&mut self, attempt: &str) {
        self.recorded = self.recorder.recorded.lock().remove(attempt).unwrap_or_default();
        (self.attempt, self.step) = (attempt.to_owned(), 0);
    }

    fn ask(&mut self, request: &Request<'_>, parents: &[Seq]) -> Result<Received> {
        self.recorder.dispatcher.go_on()?;
        self.is_investigation = request.ask.form().is_some();
        let mut parents = parents.to_vec();
        let messages = request.messages[request.earlier..]
            .iter()
            .map(|message| self.recorder.store(message, &mut parents))
            .collect::<Result<_>>()?;
        let prompt = Prompt { step: self.step, ask: request.ask.name().to_owned(), earlier: request.earlier, messages };
        self.step += 1;
        let asked = self.record(Record::Request(prompt), &parents)?;
        let (seq, ending) = self.reply(request, self.step - 1, asked)?;
        if let Record::Gap { cause } = &ending {
            return Ok(Received { seq, said: ParsedReply::gap(cause) });
        }
        let Record::Reply(reply) = ending else { return Err(diverged(seq)) };
        Ok(Received { seq, said: self.recorder.dispatcher.settings().decode(&reply) })
    }

    fn record(&mut self, record: Record, parents: &[Seq]) -> Result<Seq> {
        if let Record::End(ending) = &record {
            if self.is_investigation && ending.outcome != Outcome::Unreachable {
                self.recorder.dispatcher.note_whole_investigation();
            }
            self.recorder.dispatcher.subject.dismiss(self.worker);
            (self.recorder.attempt_ended)();
        }
        match self.recorded.pop_front() {
            Some((seq, recorded)) if recorded == record => Ok(seq),
            Some((seq, _)) => Err(diverged(seq)),
            None => self.append(record, parents),
        }
    }

    fn observe(&mut self, run: &mut dyn FnMut() -> Result<Record>, parents: &[Seq]) -> Result<(Seq, Record)> {
        self.recorded
            .pop_front()
            .map_or_else(|| run().and_then(|record| Ok((self.append(record.clone(), parents)?, record))), Ok)
    }
}
