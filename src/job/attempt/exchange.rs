//! An attempt's only window on the world. It has no I/O of its own, so running and resuming are the same code.

use crate::base::error::{Error, Result};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::reply::{Failure, Outcome, ParsedReply};

/// An unreadable reply is shown back only this far, so that a huge one does not ruin the repair turn too.
const LONGEST_REPLAY: usize = 4000;

/// What the subject said, and the entry that holds it. A gap is a `Said` that failed as `unreachable`.
pub(crate) struct Received {
    pub(crate) seq: Seq,
    pub(crate) said: ParsedReply,
}

pub(crate) trait Exchange {
    /// Starts the attempt that later calls belong to.
    fn begin(&mut self, attempt: &str);

    fn ask(&mut self, request: &Request<'_>, parents: &[Seq]) -> Result<Received>;

    fn record(&mut self, record: Record, parents: &[Seq]) -> Result<Seq>;

    /// Records what running a test or a query gives. On a resume the recorded result stands, and `run` is not called.
    fn observe(&mut self, run: &mut dyn FnMut() -> Result<Record>, parents: &[Seq]) -> Result<(Seq, Record)>;
}

pub(crate) fn diverged(seq: Seq) -> Error {
    Error::input(format!("this release does not replay entry {seq} as it was recorded"))
        .remedy("resume with the release that began the run, or name a new folder with --out")
}

/// Asks one question, and gives a reply that cannot be read its one repair turn.
pub(super) fn ask_with_repair<T>(
    exchange: &mut dyn Exchange,
    ask: Ask<'_>,
    mut messages: Vec<Message>,
    parents: &[Seq],
    read: impl Fn(&ParsedReply) -> std::result::Result<T, Failure>,
) -> Result<(Seq, std::result::Result<T, Failure>)> {
    let received = exchange.ask(&Request { ask, messages: &messages, earlier: 0 }, parents)?;
    let cause = match read(&received.said) {
        Err(Failure { outcome: Outcome::Malformed, cause }) if !received.said.is_last_word => cause,
        value => return Ok((received.seq, value)),
    };
    let earlier = messages.len();
    let repair =
        format!("Your reply could not be read: {cause}. Reply again, with only the JSON object that was asked for.");
    messages.extend([Message::of_reply(&received.said, 0, LONGEST_REPLAY, earlier), Message::new(Role::User, repair)]);
    let received = exchange.ask(&Request { ask, messages: &messages, earlier }, &[received.seq])?;
    Ok((received.seq, read(&received.said)))
}
