//! The tool under test. Nothing here can reach a case, so no subject can reach a key.

pub(crate) mod baseline;
mod http;
mod openai;
pub(crate) mod settings;

use std::time::Duration;

use crate::error::Result;
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::reply::{Outcome, Reply, Said, Wire};
use settings::{Settings, SubjectKind};

pub(crate) trait Subject: Sync {
    fn call(&self, request: &Request<'_>) -> std::result::Result<Reply, Fault>;

    /// Whether a lost reply costs nothing to get again, and so need not be forced to disk.
    fn is_free(&self) -> bool {
        false
    }
}

/// A call that gave no reply. Its cause holds no secret.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) cause: String,
    pub(crate) outlook: Outlook,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Outlook {
    /// It may work later. The server may have said when.
    Passing(Option<Duration>),
    /// Nothing listens at the address, for now.
    Absent,
    /// This request will never work, though others may.
    Rejected,
    /// Nothing will work until a person does this.
    Blocked(&'static str),
}

/// Makes the subject that the plan describes. It contacts nothing yet.
pub(crate) fn connect(
    settings: &Settings,
    concurrency: usize,
    analyst: baseline::Baseline,
) -> Result<Box<dyn Subject>> {
    Ok(match settings.kind {
        SubjectKind::Baseline => Box::new(analyst),
        SubjectKind::Openai => Box::new(openai::Openai::new(settings, concurrency)?),
    })
}

/// One small call that shows whether the subject answers at all.
pub(crate) fn probe(subject: &dyn Subject) -> std::result::Result<Reply, Fault> {
    let messages =
        [Message::new(Role::User, r#"This is a connection test. Reply with only this JSON: {"answer": "ok"}"#)];
    subject.call(&Request { ask: Ask::Probe, messages: &messages, earlier: 0 })
}

/// What a recorded reply says. Running and verifying both read replies through this.
pub(crate) fn decode(reply: &Reply) -> Said {
    match reply.wire {
        Wire::BuiltIn => Said { text: reply.raw.clone(), tokens: Some(Default::default()), ..Said::default() },
        Wire::Openai => openai::decode(&reply.raw),
        Wire::Overrun => Said { failure: Some(Outcome::Truncated.because(&reply.raw)), ..Said::default() },
    }
}
