//! Matches an attempt's requests with their replies.

use super::service::Stated;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::reply::{Checkpoint, Failure, Outcome, ParsedReply, Tokens};
use crate::protocol::settings::Settings;

#[derive(Clone, Copy)]
pub(crate) struct CallCost {
    pub(crate) millis: Option<u64>,
    pub(crate) tokens: Option<Tokens>,
}

/// One attempt's entries, and its requests matched with their replies.
#[derive(Default)]
pub(crate) struct Calls {
    /// The last ends the attempt.
    pub(crate) entries: Vec<Seq>,
    pub(crate) costs: Vec<CallCost>,
    /// Our own waits, before retries and for the rate.
    pub(crate) waited_millis: u64,
    pub(super) last_said: Option<Box<ParsedReply>>,
    /// What the last reply says of its server, until the replay takes it.
    pub(super) stated: Option<Box<Stated>>,
    heard: usize,
    awaits_reply: bool,
}

pub(crate) enum CallState {
    Waiting,
    Heard(ParsedReply),
    /// What happened while a watched product's reply was awaited.
    Seen(Record),
    Other(Record),
}

impl Calls {
    pub(crate) fn take(
        &mut self,
        seq: Seq,
        record: Record,
        subject: &Settings,
    ) -> std::result::Result<CallState, &'static str> {
        self.entries.push(seq);
        let step = match (record, self.awaits_reply) {
            (record @ Record::Void { .. }, true) => {
                self.awaits_reply = false;
                return Ok(CallState::Seen(record));
            }
            (record, true) if record.is_move() || record == Record::Checkpoint(Checkpoint::Resent) => {
                return Ok(CallState::Seen(record));
            }
            (Record::Request(_), false)
            | (Record::Probe { .. } | Record::Charge { .. } | Record::Checkpoint(_), true) => CallState::Waiting,
            (Record::Retry { wait_millis, .. } | Record::Wait { millis: wait_millis }, true) => {
                self.waited_millis = self.waited_millis.saturating_add(wait_millis);
                CallState::Waiting
            }
            (Record::Reply(reply), true) if !subject.speaks(reply.wire) => {
                return Err("is a reply that this kind of subject cannot have given");
            }
            (Record::Reply(reply), true) => {
                let said = subject.decode(&reply);
                self.costs.push(CallCost { millis: reply.millis, tokens: said.tokens });
                self.stated = subject.chat().map(|_| Box::new(Stated::of(&said)));
                CallState::Heard(said)
            }
            (Record::Gap { cause }, true) => CallState::Heard(ParsedReply::gap(&cause)),
            (record, false) => CallState::Other(record),
            _ => return Err("is out of place in its attempt"),
        };
        self.awaits_reply = matches!(step, CallState::Waiting);
        Ok(step)
    }

    /// Keeps the reply that stands so far. Each question has one repair turn, and a gap ends an attempt.
    pub(super) fn hear<T>(
        &mut self,
        said: ParsedReply,
        questions: usize,
        read: impl FnOnce(&ParsedReply) -> std::result::Result<T, Failure>,
    ) -> std::result::Result<(), &'static str> {
        let follows = |earlier: Box<ParsedReply>| match questions {
            1 => !earlier.is_last_word && read(&earlier).is_err_and(|failure| failure.outcome == Outcome::Malformed),
            _ => earlier.failure.as_ref().is_none_or(|failure| failure.outcome != Outcome::Unreachable),
        };
        self.heard += 1;
        let has_place = self.heard <= 2 * questions && self.last_said.replace(Box::new(said)).is_none_or(follows);
        has_place.then_some(()).ok_or("is a reply that its attempt had no turn for")
    }

    /// The subject's own time, if all of it was taken.
    pub(crate) fn seconds(&self) -> Option<f64> {
        let millis: Option<f64> = self.costs.iter().map(|call| Some(call.millis? as f64)).sum();
        millis.filter(|_| !self.costs.is_empty()).map(|millis| millis / 1000.0)
    }

    /// An attempt that got no reply cost nothing that we know of.
    pub(crate) fn cost(&self, subject: &Settings) -> Option<f64> {
        if self.costs.is_empty() { subject.cost(0, Some(Tokens::default())) } else { subject.cost(1, self.tokens()) }
    }

    pub(crate) fn tokens(&self) -> Option<Tokens> {
        CallCost::tokens(&self.costs)
    }
}

impl CallCost {
    /// The sum, which is known only if every reply stated its own.
    pub(crate) fn tokens<'c>(calls: impl IntoIterator<Item = &'c Self>) -> Option<Tokens> {
        let add = |sum: Tokens, call: &Self| call.tokens.map(|more| sum + more);
        let mut calls = calls.into_iter();
        let first = calls.next()?.tokens?;
        calls.try_fold(first, add)
    }
}
