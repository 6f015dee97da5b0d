//! Tells a call that the subject cannot take from a subject that cannot be called, by a trial call.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::{Dispatcher, FIRST_WAIT, Log, Purpose, pause};
use crate::base::error::Result;
use crate::job::run::budget::OpenCall;
use crate::model::ledger::entry::Record;
use crate::protocol::reply::{Checkpoint, Reply};
use crate::protocol::settings::SubjectKind;
use crate::subject::trial::{self, Trial};
use crate::subject::{Call, Fault, FaultKind, Progress, is_silence};

const FEWEST_TRIES: u32 = 3;
const MOST_REJECTED: u32 = 2;

/// How a trial call went that did not pause the run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Liveness {
    /// It was answered at once, or after this long.
    Up(Duration),
    /// It was answered only when it was tried again.
    Recovered,
    /// The budget had no room for it.
    Untried,
}

/// What becomes of a reply.
pub(super) enum Ruling {
    Stands,
    /// It may be an outage's doing, so the request is sent again. This is what happened.
    Again(String),
    /// Nobody can tell whose doing it is.
    Gap(String),
}

/// Who has been kept waiting. In an outage every worker is.
#[derive(Default)]
pub(super) struct Waits {
    /// When each worker sent the call that it waits for.
    since: HashMap<usize, Instant>,
    last_timeout: Option<Instant>,
    /// Whether each worker's last timeout was the only one about.
    was_alone: HashMap<usize, bool>,
    /// When the latest of the tickets was submitted that have a result.
    last_finished: Option<DateTime<Utc>>,
}

impl Waits {
    pub(super) fn begin(&mut self, worker: usize) {
        self.since.insert(worker, Instant::now());
    }

    pub(super) fn end(&mut self, worker: usize, has_timed_out: bool) {
        let Some(sent) = self.since.remove(&worker).filter(|_| has_timed_out) else { return };
        let halfway = sent + sent.elapsed() / 2;
        let has_company = self.last_timeout > Some(sent) || self.since.values().any(|other| *other < halfway);
        self.was_alone.insert(worker, !has_company);
        self.last_timeout = Some(Instant::now());
    }
}

impl Dispatcher<'_> {
    /// A timeout or a block counts against the subject only while a trial call gets through.
    pub(super) fn rule_on(&self, reply: &Reply, is_repeat: bool, call: &Call<'_>, log: Log<'_>) -> Result<Ruling> {
        let is_called = match self.settings().kind() {
            SubjectKind::Openai | SubjectKind::Anthropic | SubjectKind::Command | SubjectKind::Http => true,
            // An MCP agent is charged with a timeout only once it has called again, which is its own proof of life.
            SubjectKind::Mcp | SubjectKind::Baseline | SubjectKind::Offline => false,
        };
        let Some(said) = is_called.then(|| self.settings().decode(reply)) else { return Ok(Ruling::Stands) };
        let Some(fault) = trial::doubt(reply, &said) else { return Ok(Ruling::Stands) };
        let ruling = self.weigh(fault, reply, is_repeat, call, log);
        let is_dropped = match ruling {
            Ok(Ruling::Stands) => false,
            Ok(Ruling::Again(_) | Ruling::Gap(_)) => true,
            // A server that is down bills only what it states.
            Err(_) => said.tokens.is_some(),
        };
        if is_dropped {
            self.record_charge(said.tokens, log)?;
        }
        ruling
    }

    fn weigh(&self, fault: Fault, reply: &Reply, is_repeat: bool, call: &Call<'_>, log: Log<'_>) -> Result<Ruling> {
        let was_alone = self.state.lock().waits.was_alone.remove(&call.worker).unwrap_or(true);
        let may_repeat = !is_repeat && self.settings().retries > 0;
        let waited = Duration::from_millis(reply.millis.unwrap_or_default());
        Ok(match self.require_alive(&fault, call, false, log)? {
            Liveness::Untried => Ruling::Gap(untried(&fault)),
            Liveness::Up(_) | Liveness::Recovered if !is_silence(reply) => Ruling::Stands,
            // The server may have come back while the trial call waited, or just before it.
            Liveness::Up(took) if may_repeat && (!was_alone || took > waited / 4) => Ruling::Again(fault.cause),
            Liveness::Up(_) => Ruling::Stands,
            Liveness::Recovered if may_repeat => Ruling::Again(fault.cause),
            Liveness::Recovered => Ruling::Gap(format!("{}, and a trial call failed at first", fault.cause)),
        })
    }

    /// A product can take work and answer polls while it finishes nothing. A missed deadline counts against it only if
    /// it has finished later work, or finishes a trial alert.
    pub(super) fn end_ticket(
        &self,
        reply: Reply,
        call: &Call<'_>,
        open: &mut Option<OpenCall>,
        log: Log<'_>,
    ) -> Result<Record> {
        let submitted = Checkpoint::submitted_at(&call.checkpoints);
        let mut state = self.state.lock();
        if !is_silence(&reply) {
            state.waits.last_finished = state.waits.last_finished.max(submitted);
        }
        if state.waits.last_finished >= submitted {
            return Ok(Record::Reply(reply));
        }
        drop(state);
        // While this call is open, it could keep the trial call waiting for room in the budget.
        *open = None;
        let fault = FaultKind::Passing.because(&reply.raw);
        let liveness = self.require_alive(&fault, call, true, log)?;
        *open = Some(self.state.lock().spent.open_call(call.request.size()));
        Ok(if liveness == Liveness::Untried { Record::Gap { cause: untried(&fault) } } else { Record::Reply(reply) })
    }

    pub(in crate::job::run) fn note_whole_investigation(&self) {
        self.state.lock().rejected = None;
    }

    /// A trial call is short, so it passes a server that rejects every long prompt or every later turn.
    pub(super) fn require_not_systematic(&self, fault: &Fault, call: &Call<'_>) -> Result<()> {
        let mut state = self.state.lock();
        let counts = fault.kind == FaultKind::Rejected && call.request.ask.form().is_some();
        let Some(rejected) = state.rejected.as_mut().filter(|_| counts) else { return Ok(()) };
        *rejected += 1;
        let remedy = "no investigation has got through: mend the server or the plan, and start with a new --out, or resume \
            to keep those that were rejected as gaps";
        if *rejected > MOST_REJECTED { Err(pause(fault, remedy)) } else { Ok(()) }
    }

    /// Pauses the run unless a trial call of the same form as this call gets through. One that is followed `to_the_end`
    /// is paid for in full, and so is made only once.
    pub(super) fn require_alive(
        &self,
        fault: &Fault,
        call: &Call<'_>,
        to_the_end: bool,
        log: Log<'_>,
    ) -> Result<Liveness> {
        let mut trial = Trial::new(self.settings(), call.request.ask.form());
        let (mut liveness, mut failures, mut timeouts) = (Liveness::Up(Duration::ZERO), 0, 0);
        loop {
            // A watched product that was left to work on a trial alert would search in the attempt's name.
            let is_followed = to_the_end || self.settings().is_watched();
            let send = || trial.send(self.subject, call.worker, is_followed, call.is_stopping);
            let started = Instant::now();
            let Some(attempted) = self.step(call, Purpose::Trial, &mut None, log, send)? else {
                return Ok(Liveness::Untried);
            };
            let (mut goes_on, mut took) = (false, started.elapsed());
            let failure = match attempted {
                Ok(Progress::Replied(reply)) => {
                    let said = self.settings().decode(&reply);
                    took = reply.millis.map_or(took, Duration::from_millis);
                    timeouts += u32::from(is_silence(&reply));
                    goes_on = trial.goes_on(&said);
                    trial::doubt(&reply, &said)
                }
                Ok(Progress::Reached(..) | Progress::Pending(_) | Progress::Parked) => self.go_on().map(|()| None)?,
                Err(failure) => Some(failure),
            };
            log(Record::Probe { answered: failure.is_none() })?;
            let Some(failure) = failure else {
                liveness = liveness.max(Liveness::Up(took));
                if goes_on {
                    continue;
                }
                return Ok(liveness);
            };
            (liveness, failures) = (Liveness::Recovered, failures + 1);
            self.obey_retry_after(&failure)?;
            let may_pass = match failure.kind {
                FaultKind::Passing | FaultKind::Aborted(_) | FaultKind::Throttled(_) => !to_the_end,
                FaultKind::Absent | FaultKind::Rejected | FaultKind::Blocked(_) => false,
            };
            if !may_pass || timeouts >= FEWEST_TRIES || failures >= self.settings().retries.max(FEWEST_TRIES) {
                let other = if failure.cause == fault.cause { String::new() } else { format!(": {}", failure.cause) };
                let both = FaultKind::Rejected.because(format!("{} (a trial call failed too{other})", fault.cause));
                return Err(pause(&both, trial::remedy(&failure)));
            }
            self.wait_until(Instant::now() + FIRST_WAIT)?;
        }
    }
}

fn untried(fault: &Fault) -> String {
    format!("{}, and the budget has no room for a trial call", fault.cause)
}
