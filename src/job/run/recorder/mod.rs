//! The exchange that a run gives its attempts: it replays what the ledger holds, and records whatever is new.

mod watching;

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;

use super::answers::inbox::Inbox;
use super::dispatcher::{Dispatcher, Log, pause};
use super::history::{History, open_lane};
use super::replies::ReplyReader;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::base::text::clip;
use crate::evidence::ledger::writer::Writer;
use crate::job::attempt::exchange::{Exchange, Received, diverged};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Piece, Prompt, Record, StoredMessage};
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::reply::{Checkpoint, Outcome, ParsedReply};
use crate::subject::{Call, trial};

/// A longer piece of a prompt is kept once, in an entry of its own.
const LONGEST_INLINE: usize = 160;
/// Far below the longest line that a ledger may have.
const LONGEST_PIECE: usize = 4 << 20;

/// What all workers share.
pub(super) struct Recorder<'a> {
    ledger: &'a Writer,
    dispatcher: &'a Dispatcher<'a>,
    reader: ReplyReader<'a>,
    recorded: Mutex<HashMap<String, VecDeque<(Seq, Record)>>>,
    texts: Mutex<HashMap<String, Seq>>,
    inbox: &'a Inbox,
    attempt_ended: &'a (dyn Fn() + Sync),
    notify: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        ledger: &'a Writer,
        dispatcher: &'a Dispatcher<'a>,
        history: History,
        reader: ReplyReader<'a>,
        inbox: &'a Inbox,
        attempt_ended: &'a (dyn Fn() + Sync),
        notify: &'a (dyn Fn(&str) + Sync),
    ) -> Self {
        Self {
            ledger,
            dispatcher,
            reader,
            recorded: Mutex::new(history.attempts),
            texts: Mutex::new(history.texts),
            inbox,
            attempt_ended,
            notify,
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

    pub(super) fn lane_of(&self, attempt: &str) -> Option<usize> {
        self.recorded.lock().get(attempt).and_then(open_lane).map(|(lane, _)| lane)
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
        let is_costly_to_lose =
            matches!(record, Record::Reply(_) | Record::Gap { .. } | Record::Void { .. } | Record::Checkpoint(_));
        let seq = self.append(record, parents)?;
        if is_costly_to_lose && !self.recorder.dispatcher.subject.is_free() {
            self.recorder.ledger.sync_through(seq)?;
        }
        Ok(seq)
    }

    /// The id by which the subject knows the attempt. After a handoff a watched product gets a new one.
    fn handle(&self, request: &Request<'_>) -> String {
        let is_handed_over = matches!(request.ask, Ask::Turn(turn)
            if turn.briefings.first().is_some_and(|first| first.staged.is_some() && first.notes.is_some()));
        self.recorder.ledger.handle(&format!("{}{}", self.attempt, if is_handed_over { " handoff" } else { "" }))
    }

    /// Records the request as the subject gets it. Gives its entry, and the shift of dates that it fixes.
    fn request(&mut self, request: &Request<'_>, parents: &[Seq]) -> Result<(Seq, Vec<Checkpoint>)> {
        self.recorder.dispatcher.go_on()?;
        self.is_investigation = request.ask.form().is_some();
        let (step, ask) = (self.step, request.ask.name().to_owned());
        self.step += 1;
        let shift = |prompt: &Prompt| {
            Vec::from_iter(prompt.sent.iter().filter_map(|sent| Some(Checkpoint::Shift { days: sent.days? })))
        };
        // What a product was sent depends on the day and the lane, so the record stands.
        if let Some((seq, Record::Request(prompt))) = self.recorded.front()
            && (prompt.sent.is_some() || prompt.lane.is_some())
            && (prompt.step, &prompt.ask) == (step, &ask)
        {
            let recorded = (*seq, shift(prompt));
            self.recorded.pop_front();
            return Ok(recorded);
        }
        let (handle, worker) = (self.handle(request), self.worker);
        let call = Call { request, handle: &handle, step, worker, checkpoints: Vec::new(), is_stopping: &|| false };
        let composed = self.recorder.dispatcher.subject.compose(&call);
        let (sent, body) = composed.map_err(|fault| pause(&fault, trial::remedy(&fault)))?.unzip();
        let body = body.map(|body| [as_message(&body, request)]);
        let (earlier, messages) = body.as_ref().map_or((request.earlier, request.messages), |body| (0, body));
        let mut parents = parents.to_vec();
        let messages = messages[earlier..]
            .iter()
            .map(|message| self.recorder.store(message, &mut parents))
            .collect::<Result<_>>()?;
        let lane = request.ask.briefing().and_then(|briefing| briefing.staged.as_ref()).map(|_| worker);
        let login = lane
            .zip(self.recorder.dispatcher.subject.watched())
            .map(|(lane, it)| it.gateway().login_of(lane).to_owned());
        let prompt = Prompt { step, ask, earlier, messages, sent, lane, login };
        let checkpoints = shift(&prompt);
        Ok((self.record(Record::Request(prompt), &parents)?, checkpoints))
    }

    /// Takes the last request on from these checkpoints. None if only a person can take it further.
    fn call(&self, request: &Request<'_>, checkpoints: Vec<Checkpoint>, log: Log<'_>) -> Result<Option<Record>> {
        let (dispatcher, handle) = (self.recorder.dispatcher, self.handle(request));
        let (step, worker, is_stopping) = (self.step - 1, self.worker, || dispatcher.go_on().is_err());
        dispatcher.call(Call { request, handle: &handle, step, worker, checkpoints, is_stopping: &is_stopping }, log)
    }

    /// The recorded reply, or else a new one, from as far as the recorded checkpoints had come.
    fn reply(&mut self, request: &Request<'_>, asked: Seq, mut checkpoints: Vec<Checkpoint>) -> Result<(Seq, Record)> {
        while let Some(entry) = self.recorded.pop_front() {
            let (_, Record::Checkpoint(checkpoint)) = entry else { return Ok(entry) };
            checkpoints.push(checkpoint);
        }
        let call = || self.call(request, checkpoints, &|record| self.keep(record, &[asked]).map(drop));
        let ending = match self.recorder.dispatcher.subject.watched() {
            // It has no logs, but a trial alert may need the lane.
            Some(watched) => watched.during(self.worker, call, &mut |_| Ok(()))?,
            None => call(),
        };
        if let Some(fault) =
            self.recorder.dispatcher.subject.watched().and_then(|watched| watched.end_phase(self.worker))
        {
            return Err(watching::outage(&fault.cause));
        }
        let Some(record) = ending? else {
            self.is_parked = true;
            return Err(Error::paused("the attempt waits for its answer"));
        };
        Ok((self.keep(record.clone(), &[asked])?, record))
    }

    fn received(&self, seq: Seq, ending: Record) -> Result<Received> {
        if let Record::Gap { cause } = &ending {
            return Ok(Received { seq, said: ParsedReply::gap(cause) });
        }
        let Record::Reply(reply) = ending else { return Err(diverged(seq)) };
        let scored_at = self.recorded.front().map(|(next, _)| *next);
        let said = self.recorder.reader.read((seq, &reply), self.is_investigation, scored_at);
        Ok(Received { seq, said: said? })
    }
}

/// A body in pieces. Each long block of the prompt that it holds is one, so that the ledger keeps that once.
fn as_message(body: &str, request: &Request<'_>) -> Message {
    let (mut pieces, mut rest) = (Vec::new(), body);
    for block in request.messages.iter().flat_map(|message| &message.blocks).filter(|it| it.len() > LONGEST_INLINE) {
        let quoted = compact_json(&block.as_ref());
        if let Some(start) = rest.find(&quoted[1..quoted.len() - 1]) {
            let (before, from) = rest.split_at(start);
            let (block, after) = from.split_at(quoted.len() - 2);
            pieces.extend([before, block]);
            rest = after;
        }
    }
    let mut blocks = Vec::new();
    for mut piece in pieces.into_iter().chain([rest]) {
        while !piece.is_empty() {
            let start = clip(piece, LONGEST_PIECE);
            blocks.push(start.into());
            piece = &piece[start.len()..];
        }
    }
    Message { blocks, ..Message::new(Role::User, "") }
}

impl Exchange for LedgerExchange<'_> {
    fn begin(&mut self, attempt: &str) {
        self.recorded = self.recorder.recorded.lock().remove(attempt).unwrap_or_default();
        (self.attempt, self.step) = (attempt.to_owned(), 0);
    }

    fn ask(&mut self, request: &Request<'_>, parents: &[Seq]) -> Result<Received> {
        let (asked, checkpoints) = self.request(request, parents)?;
        let (seq, ending) = self.reply(request, asked, checkpoints)?;
        self.received(seq, ending)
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
