//! The tool under test. Nothing here can reach a case, so no subject can reach a key.

pub(crate) mod baseline;
mod chat;
mod command;
pub(crate) mod gateway;
pub(crate) mod handover;
mod mcp;
pub(crate) mod product;
mod secrets;
pub(crate) mod trial;
mod web;

use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::base::error::Result;
use crate::base::input::MIB;
use crate::protocol::ask::Request;
use crate::protocol::query_log::QueryLogPage;
use crate::protocol::reply::{Checkpoint, Reply, Sent, Tokens, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::settings::kind::ByKind;
use product::watched::Watched;
use product::{http, offline};
use secrets::Secrets;

/// The most of one reply that is read, on any wire.
const LARGEST_REPLY: u64 = 4 * MIB;

pub(crate) trait Subject: Sync {
    /// Takes the call's next step. Most kinds have only one, which gives the reply.
    fn advance(&self, call: &Call<'_>) -> Attempted;

    /// What the call will send, if that is not its messages: where to, and the body.
    fn compose(&self, _call: &Call<'_>) -> std::result::Result<Option<(Sent, String)>, Fault> {
        Ok(None)
    }

    /// Itself, if it is a product behind a gateway.
    fn watched(&self) -> Option<&Watched> {
        None
    }

    /// Whether that step counts against the budget and the rate.
    fn charges_for(&self, _call: &Call<'_>) -> bool {
        true
    }

    /// Whether a lost reply costs nothing to get again, and so need not be forced to disk.
    fn is_free(&self) -> bool {
        false
    }

    /// Gets ready for the first call, and gives what the operator must then know.
    fn open(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// This worker's attempt has ended.
    fn dismiss(&self, _worker: usize) {}

    /// Its searches since then, where the SIEM keeps a log of them. It may wait minutes for that log.
    fn query_log(&self, _since: DateTime<Utc>, _is_stopping: &dyn Fn() -> bool) -> Vec<QueryLogPage> {
        Vec::new()
    }

    /// There will be no more calls. The work is either finished, or paused.
    fn close(&self, _is_finished: bool) {}
}

/// One request, and how far it has come.
pub(crate) struct Call<'a> {
    pub(crate) request: &'a Request<'a>,
    /// The attempt's opaque id.
    pub(crate) handle: &'a str,
    /// Counts the attempt's requests, from 0.
    pub(crate) step: u32,
    /// Below the plan's concurrency. One worker makes all the calls of an attempt.
    pub(crate) worker: usize,
    pub(crate) checkpoints: Vec<Checkpoint>,
    /// Whether the run is pausing, so that a long wait should end.
    pub(crate) is_stopping: &'a dyn Fn() -> bool,
}

impl Call<'_> {
    /// The request's opaque id, which a retry and a resume keep.
    pub(crate) fn id(&self) -> String {
        format!("{}-{}", self.handle, self.step)
    }
}

pub(crate) type Attempted = std::result::Result<Progress, Fault>;

pub(crate) enum Progress {
    Replied(Reply),
    /// Record this, and go on after the wait.
    Reached(Checkpoint, Duration),
    /// Go on after the wait.
    Pending(Duration),
    /// Only a person can take it further.
    Parked,
}

/// A step that failed. Its cause holds no secret.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) cause: String,
    pub(crate) kind: FaultKind,
    /// Whether it is sure to be no doing of this request, so that it may pause the run but never becomes a gap.
    pub(crate) is_outage: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum FaultKind {
    /// It may work later.
    Passing,
    /// The server began its reply and gave up. It may work later, and the work may be billed: so many tokens, if it says.
    Aborted(Option<Tokens>),
    /// The server wants every caller to wait, and may have said how long.
    Throttled(Option<Duration>),
    /// Nothing listens at the address, for now.
    Absent,
    /// This request will never work, though others may.
    Rejected,
    /// Nothing will work until a person does this.
    Blocked(&'static str),
}

impl FaultKind {
    pub(crate) fn because(self, cause: impl Into<String>) -> Fault {
        Fault { cause: cause.into(), kind: self, is_outage: false }
    }

    /// For a request that must not end as a gap: what stands in the place of `Rejected`.
    fn if_rejected(self, instead: Self) -> Self {
        if self == Self::Rejected { instead } else { self }
    }
}

/// Makes the subject that the plan describes. It contacts nothing yet.
pub(crate) fn connect(settings: &Settings, workers: usize, analyst: baseline::Baseline) -> Result<Box<dyn Subject>> {
    let folder = &settings.folder;
    if let Some(watched) = Watched::new(settings, workers)? {
        return Ok(Box::new(watched));
    }
    Ok(match &settings.by_kind {
        ByKind::Baseline(defect) => Box::new(analyst.with(*defect)),
        ByKind::Chat(settings) => Box::new(chat::Chat::new(settings, folder, workers)?),
        ByKind::Command(settings) => Box::new(command::Program::new(settings, folder, workers)?),
        ByKind::Http(settings) => Box::new(http::Service::new(settings, folder, workers, &Secrets::default(), None)?),
        ByKind::Mcp(settings) => Box::new(mcp::Agent::new(settings, workers)?),
        ByKind::Offline(settings) => Box::new(offline::Offline::new(settings, None)),
    })
}

/// The reply that stands for one that passed a limit of time or size.
fn overrun(limit: impl Into<String>, took: Duration) -> Progress {
    Progress::Replied(Reply::new(Wire::Overrun, limit, Some(took)))
}

fn too_slow(timeout: Duration) -> String {
    format!("no whole reply within {} s (`timeout_seconds`)", timeout.as_secs())
}

/// Whether the reply stands for one that did not come in time.
pub(crate) fn is_silence(reply: &Reply) -> bool {
    reply.wire == Wire::Overrun && reply.raw != too_large()
}

fn too_large() -> String {
    format!("the reply is over {} MiB", LARGEST_REPLY / MIB)
}
