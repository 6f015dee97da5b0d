//! Sends all workers' calls to the subject: steps, retries, waits, and the decision to pause.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use parking_lot::Mutex;

use super::budget::{OpenCall, Reservation, Spent};
use crate::base::error::{Error, Result};
use crate::model::ledger::entry::Record;
use crate::model::plan::Plan;
use crate::protocol::reply::Checkpoint;
use crate::protocol::settings::Settings;
use crate::subject::{self, Attempted, Call, Fault, FaultKind, Progress, Subject};

const FIRST_WAIT: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait pauses the run.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// An address at which nothing has ever answered is more likely wrong than busy.
const RETRIES_WHEN_NEVER_SEEN: usize = 2;
const FEWEST_PROBES: u32 = 3;

pub(super) struct Dispatcher<'a> {
    pub(super) subject: &'a dyn Subject,
    plan: &'a Plan,
    interrupted: &'a AtomicBool,
    state: Mutex<State>,
}

struct State {
    halt: Option<Error>,
    /// No worker calls before this, once the server has asked for a wait.
    hold_until: Instant,
    has_replied: bool,
    spent: Spent,
}

/// Records an entry of the call's. A checkpoint is on disk when it returns.
type Log<'a> = &'a dyn Fn(Record) -> Result<()>;

/// One step's failures so far.
struct Retries {
    waits: ExponentialBackoff,
    failures: usize,
    /// Whether a trial call has since succeeded.
    seen_alive: bool,
}

impl Retries {
    fn new(retries: u32) -> Self {
        let backoff = ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_max_delay(LONGEST_BACKOFF);
        Self { waits: backoff.with_max_times(retries as usize).with_jitter().build(), failures: 0, seen_alive: false }
    }
}

impl<'a> Dispatcher<'a> {
    pub(super) fn new(subject: &'a dyn Subject, plan: &'a Plan, spent: Spent, interrupted: &'a AtomicBool) -> Self {
        let state = State { halt: None, hold_until: Instant::now(), has_replied: false, spent };
        Self { subject, plan, interrupted, state: Mutex::new(state) }
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.plan.subject
    }

    /// Stops every worker. The first cause is the one reported.
    pub(super) fn halt(&self, cause: Error) {
        self.state.lock().halt.get_or_insert(cause);
    }

    pub(super) fn halted(&self) -> Option<Error> {
        self.state.lock().halt.clone()
    }

    pub(super) fn go_on(&self) -> Result<()> {
        if self.interrupted.load(Ordering::Relaxed) {
            return Err(Error::paused("interrupted"));
        }
        self.halted().map_or(Ok(()), Err)
    }

    /// Gives the reply or a gap, or None for a call that is parked. A subject that is down, unauthorised or out of
    /// quota pauses the run instead.
    pub(super) fn call(&self, mut call: Call<'_>, log: Log<'_>) -> Result<Option<Record>> {
        let was_charged = call.checkpoints.iter().any(Checkpoint::is_charged);
        let mut open = was_charged.then(|| self.state.lock().spent.open_call());
        let ending = self.drive(&mut call, &mut open, log)?;
        if let (Some(_), Some(Record::Reply(reply))) = (&open, &ending) {
            self.state.lock().spent.pay(reply, self.settings());
        }
        Ok(ending)
    }

    /// `open` is set from the checkpoint that the call is charged at, until its result is paid for.
    fn drive(&self, call: &mut Call<'_>, open: &mut Option<OpenCall>, log: Log<'_>) -> Result<Option<Record>> {
        let mut retries = Retries::new(self.settings().retries);
        loop {
            let is_charged = self.subject.charges_for(call);
            let Some(attempted) =
                self.step(call.worker, is_charged.then_some(call.step == 0), open, log, || self.subject.advance(call))?
            else {
                return Ok(Some(Record::Gap { cause: "the plan's budget was spent".to_owned() }));
            };
            let wait = match attempted {
                Ok(Progress::Replied(reply)) => return Ok(Some(Record::Reply(reply))),
                Ok(Progress::Parked) => return Ok(None),
                Ok(Progress::Pending(wait)) => wait,
                Ok(Progress::Reached(checkpoint, wait)) => {
                    call.checkpoints.push(checkpoint.clone());
                    log(Record::Checkpoint(checkpoint))?;
                    wait
                }
                Err(fault) => {
                    let Some(wait) = self.wait_after(&fault, &mut retries, call, open, log)? else {
                        return Ok(Some(Record::Gap { cause: fault.cause }));
                    };
                    log(Record::Retry { cause: fault.cause, wait_millis: wait.as_millis() as u64, free: !is_charged })?;
                    self.wait_until(Instant::now() + wait)?;
                    continue;
                }
            };
            retries = Retries::new(self.settings().retries);
            self.wait_until(Instant::now() + wait)?;
        }
    }

    /// How long to wait before the step is tried again. None if the call is a gap.
    fn wait_after(
        &self,
        fault: &Fault,
        retries: &mut Retries,
        call: &Call<'_>,
        open: &mut Option<OpenCall>,
        log: Log<'_>,
    ) -> Result<Option<Duration>> {
        retries.failures += 1;
        self.obey_retry_after(fault)?;
        let is_likely_wrong = retries.failures > RETRIES_WHEN_NEVER_SEEN && !self.state.lock().has_replied;
        let backoff = retries.waits.next();
        let wait = match fault.kind {
            FaultKind::Blocked(remedy) => return Err(pause(fault, remedy)),
            FaultKind::Throttled(Some(asked)) => backoff.map(|_| asked),
            FaultKind::Throttled(None) => backoff.inspect(|wait| self.hold_everyone(*wait)),
            FaultKind::Passing => backoff,
            FaultKind::Absent => backoff.filter(|_| !is_likely_wrong),
            FaultKind::Rejected => None,
        };
        if wait.is_some() {
            return Ok(wait);
        }
        if fault.is_outage {
            return Err(pause(fault, "check that the server is up, and that its url is right"));
        }
        if retries.seen_alive {
            return Ok(None);
        }
        // While this call is open, it could keep the trial call waiting for room in the budget.
        let was_open = open.take().is_some();
        self.require_alive(fault, call, log)?;
        *open = was_open.then(|| self.state.lock().spent.open_call());
        // The subject may have come back just now, so the call gets one more round.
        *retries = Retries { seen_alive: true, ..Retries::new(self.settings().retries) };
        Ok((fault.kind != FaultKind::Rejected && self.settings().retries > 0).then_some(Duration::ZERO))
    }

    /// A call is a gap only while other calls succeed, so one that is known to be easy is tried.
    fn require_alive(&self, fault: &Fault, call: &Call<'_>, log: Log<'_>) -> Result<()> {
        for _ in 0..self.settings().retries.max(FEWEST_PROBES) {
            let probe = || {
                let reply = subject::probe(self.subject, call.worker, false, call.is_stopping)?;
                Ok(reply.map_or(Progress::Pending(Duration::ZERO), Progress::Replied))
            };
            let Some(probed) =
                self.step(call.worker, Some(!self.settings().kind().takes_turns()), &mut None, log, probe)?
            else {
                return Ok(());
            };
            self.go_on()?;
            log(Record::Probe { answered: probed.is_ok() })?;
            probed.as_ref().err().map(|fault| self.obey_retry_after(fault)).transpose()?;
            match probed.map_err(|fault| fault.kind) {
                Ok(_) => return Ok(()),
                Err(FaultKind::Passing | FaultKind::Throttled(_)) => self.wait_until(Instant::now() + FIRST_WAIT)?,
                Err(FaultKind::Absent | FaultKind::Rejected | FaultKind::Blocked(_)) => break,
            }
        }
        Err(pause(fault, "a trial call failed too: check that the subject is up, and that its settings are right"))
    }

    /// A wait that the server asks for binds every call, whether or not this one is tried again.
    fn obey_retry_after(&self, fault: &Fault) -> Result<()> {
        let FaultKind::Throttled(Some(asked)) = fault.kind else { return Ok(()) };
        if asked > LONGEST_WAIT {
            return Err(pause(fault, &format!("the server asks for a wait of {} s", asked.as_secs())));
        }
        self.hold_everyone(asked);
        Ok(())
    }

    fn hold_everyone(&self, wait: Duration) {
        let mut state = self.state.lock();
        state.hold_until = state.hold_until.max(Instant::now() + wait);
    }

    fn wait_until(&self, moment: Instant) -> Result<()> {
        const CHECK_EVERY: Duration = Duration::from_millis(50);
        while let Some(left) = moment.checked_duration_since(Instant::now()) {
            self.go_on()?;
            std::thread::sleep(left.min(CHECK_EVERY));
        }
        self.go_on()
    }

    /// Takes one step. `charge` is Some if the budget counts it, and then says whether it begins an attempt. Gives None
    /// if the budget has no room. A charged step that reaches a checkpoint leaves its call `open`.
    fn step(
        &self,
        worker: usize,
        charge: Option<bool>,
        open: &mut Option<OpenCall>,
        log: Log<'_>,
        take: impl FnOnce() -> Attempted,
    ) -> Result<Option<Attempted>> {
        // Workers leave a hold one after another, so that their burst does not bring on the next.
        const STAGGER: Duration = Duration::from_millis(5);
        let hold_until = self.state.lock().hold_until;
        self.wait_until(hold_until + STAGGER * worker as u32)?;
        let Some(begins_attempt) = charge else { return Ok(Some(take())) };
        let Some(reserved) = self.reserve(begins_attempt, log)? else { return Ok(None) };
        let attempted = take();
        let mut state = self.state.lock();
        state.has_replied |= attempted.is_ok();
        match &attempted {
            Ok(Progress::Reached(..)) => *open = Some(reserved),
            Ok(Progress::Replied(reply)) => state.spent.pay(reply, self.settings()),
            Err(_) if begins_attempt => state.spent.refund_attempt(),
            Ok(Progress::Pending(_) | Progress::Parked) | Err(_) => {}
        }
        Ok(Some(attempted))
    }

    fn reserve(&self, begins_attempt: bool, log: Log<'_>) -> Result<Option<OpenCall>> {
        let mut for_rate = Duration::ZERO;
        loop {
            let room = self.state.lock().spent.reserve(self.plan, begins_attempt)?;
            let wait = match room {
                Reservation::None => return Ok(None),
                Reservation::Taken(open) => {
                    if !for_rate.is_zero() {
                        log(Record::Wait { millis: for_rate.as_millis() as u64 })?;
                    }
                    return Ok(Some(open));
                }
                Reservation::Unknown => Duration::from_millis(10),
                Reservation::After(wait) => {
                    for_rate += wait;
                    wait
                }
            };
            self.wait_until(Instant::now() + wait)?;
        }
    }
}

fn pause(fault: &Fault, remedy: &str) -> Error {
    let cause =
        if fault.is_outage { fault.cause.clone() } else { format!("the subject does not answer: {}", fault.cause) };
    Error::paused(cause).remedy(remedy)
}
