//! Sends all workers' calls to the subject: steps, retries, waits, and the decision to pause.

mod blame;
mod deadline;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use parking_lot::Mutex;

use super::budget::{Charge, OpenCall, Reservation, Spent};
use crate::base::error::{Error, Result};
use crate::model::ledger::entry::Record;
use crate::model::plan::Plan;
use crate::protocol::reply::{Checkpoint, Tokens};
use crate::protocol::settings::Settings;
use crate::subject::{Attempted, Call, Fault, FaultKind, Progress, Subject, is_silence};
use blame::{Ruling, Waits};
use deadline::Extension;

const FIRST_WAIT: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait pauses the run.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// An address at which nothing has ever answered is more likely wrong than busy.
const RETRIES_WHEN_NEVER_SEEN: usize = 2;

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
    /// How many investigations have had a request rejected. None once one has gone to its end.
    rejected: Option<u32>,
    spent: Spent,
    waits: Waits,
}

/// What a step is for, which says how the budget counts it.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Question,
    Trial,
    /// A poll, or the loading of logs.
    Free,
}

/// Records an entry of the call's. A checkpoint is on disk when it returns.
pub(super) type Log<'a> = &'a dyn Fn(Record) -> Result<()>;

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
        let state = State {
            halt: None,
            hold_until: Instant::now(),
            has_replied: false,
            rejected: Some(0),
            spent,
            waits: Waits::default(),
        };
        Self { subject, plan, interrupted, state: Mutex::new(state) }
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.plan.subject
    }

    /// Stops every worker. The first cause is the one reported.
    pub(super) fn halt(&self, cause: Error) {
        self.state.lock().halt.get_or_insert(cause);
    }

    /// A phase that is asked again may be charged for as a new attempt.
    pub(super) fn count_void(&self) {
        self.state.lock().spent.count_attempt();
    }

    pub(super) fn halted(&self) -> Option<Error> {
        self.state.lock().halt.clone()
    }

    pub(super) fn go_on(&self) -> Result<()> {
        self.unless_interrupted()?;
        self.halted().map_or(Ok(()), Err)
    }

    pub(super) fn unless_interrupted(&self) -> Result<()> {
        if self.interrupted.load(Ordering::Relaxed) { Err(Error::paused("interrupted")) } else { Ok(()) }
    }

    /// Gives the reply or a gap, or None for a call that is parked. A subject that is down, unauthorised or out of
    /// quota pauses the run instead.
    pub(super) fn call(&self, mut call: Call<'_>, log: Log<'_>) -> Result<Option<Record>> {
        let was_charged = call.checkpoints.iter().any(Checkpoint::is_charged);
        let mut open = was_charged.then(|| self.state.lock().spent.open_call(call.request.size()));
        let ending = self.drive(&mut call, &mut open, log)?;
        if let (Some(_), Some(Record::Reply(reply))) = (&open, &ending) {
            self.state.lock().spent.pay_new(reply, call.request.size(), self.settings());
        }
        Ok(ending)
    }

    /// `open` is set from the checkpoint that the call is charged at, until its result is paid for.
    fn drive(&self, call: &mut Call<'_>, open: &mut Option<OpenCall>, log: Log<'_>) -> Result<Option<Record>> {
        let mut retries = Retries::new(self.settings().retries);
        let (mut extension, mut is_repeat) = (Extension::new(self.settings(), &call.checkpoints), false);
        loop {
            let purpose = if self.subject.charges_for(call) { Purpose::Question } else { Purpose::Free };
            let (started, is_polling) = (Instant::now(), open.is_some());
            let Some(attempted) = self.step(call, purpose, open, log, || self.subject.advance(call))? else {
                return Ok(Some(Record::Gap { cause: "the plan's budget was spent".to_owned() }));
            };
            let wait = match attempted {
                Ok(Progress::Replied(reply)) if is_polling => match extension.wait_after(&reply) {
                    Some(wait) => wait,
                    None => return self.end_ticket(reply, call, open, log).map(Some),
                },
                Ok(Progress::Replied(reply)) => match self.rule_on(&reply, is_repeat, call, log)? {
                    Ruling::Stands => return Ok(Some(Record::Reply(reply))),
                    Ruling::Gap(cause) => return Ok(Some(Record::Gap { cause })),
                    Ruling::Again(cause) => {
                        is_repeat = true;
                        if call.step == 0 {
                            self.state.lock().spent.refund_attempt();
                        }
                        log(Record::Retry { cause, wait_millis: 0, free: false })?;
                        Duration::ZERO
                    }
                },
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
                    let free = purpose == Purpose::Free;
                    log(Record::Retry { cause: fault.cause, wait_millis: wait.as_millis() as u64, free })?;
                    self.wait_in(call, Instant::now() + wait)?;
                    if is_polling {
                        extension.add(started.elapsed());
                    }
                    continue;
                }
            };
            retries = Retries::new(self.settings().retries);
            self.wait_in(call, Instant::now() + wait)?;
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
            FaultKind::Passing | FaultKind::Aborted(_) => backoff,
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
        self.require_alive(fault, call, false, log)?;
        self.require_not_systematic(fault, call)?;
        *open = was_open.then(|| self.state.lock().spent.open_call(call.request.size()));
        // The subject may have come back just now, so the call gets one more round.
        *retries = Retries { seen_alive: true, ..Retries::new(self.settings().retries) };
        Ok((fault.kind != FaultKind::Rejected && self.settings().retries > 0).then_some(Duration::ZERO))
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

    /// A pause would take the gateway from a watched product that is at work, so its call goes on to the end of the phase.
    fn wait_in(&self, call: &Call<'_>, moment: Instant) -> Result<()> {
        let is_watched = call.request.ask.briefing().is_some_and(|briefing| briefing.staged.is_some());
        if !(is_watched && call.checkpoints.iter().any(Checkpoint::is_charged)) {
            return self.wait_until(moment);
        }
        std::thread::sleep(moment.saturating_duration_since(Instant::now()));
        Ok(())
    }

    fn wait_until(&self, moment: Instant) -> Result<()> {
        const CHECK_EVERY: Duration = Duration::from_millis(50);
        while let Some(left) = moment.checked_duration_since(Instant::now()) {
            self.go_on()?;
            std::thread::sleep(left.min(CHECK_EVERY));
        }
        self.go_on()
    }

    /// Takes one step, or gives None if the budget has no room. A charged step that reaches a checkpoint leaves its
    /// call `open`.
    fn step(
        &self,
        call: &Call<'_>,
        purpose: Purpose,
        open: &mut Option<OpenCall>,
        log: Log<'_>,
        take: impl FnOnce() -> Attempted,
    ) -> Result<Option<Attempted>> {
        // Workers leave a hold one after another, so that their burst does not bring on the next.
        const STAGGER: Duration = Duration::from_millis(5);
        let (hold_until, settings) = (self.state.lock().hold_until, self.settings());
        let turn = hold_until + STAGGER * call.worker as u32;
        if purpose == Purpose::Free { self.wait_in(call, turn) } else { self.wait_until(turn) }?;
        let charge = match purpose {
            Purpose::Free => return Ok(Some(take())),
            Purpose::Question => Charge { begins_attempt: call.step == 0, size: call.request.size() },
            // A product charges for a trial alert as for any other.
            Purpose::Trial => Charge { begins_attempt: !settings.kind().takes_turns(), size: 0 },
        };
        let Some(reserved) = self.reserve(charge, log)? else { return Ok(None) };
        self.state.lock().waits.begin(call.worker);
        let attempted = take();
        let mut state = self.state.lock();
        state.waits.end(call.worker, matches!(&attempted, Ok(Progress::Replied(reply)) if is_silence(reply)));
        state.has_replied |= attempted.is_ok();
        let mut aside = None;
        match &attempted {
            Ok(Progress::Reached(..)) => *open = Some(reserved),
            Ok(Progress::Replied(reply)) if purpose == Purpose::Trial => {
                aside = (!is_silence(reply)).then(|| settings.decode(reply).tokens)
            }
            Ok(Progress::Replied(reply)) => state.spent.pay_new(reply, charge.size, settings),
            Ok(Progress::Pending(_) | Progress::Parked) => {}
            Err(fault) => {
                if let FaultKind::Aborted(tokens) = fault.kind {
                    aside = Some(tokens);
                }
                if charge.begins_attempt {
                    state.spent.refund_attempt();
                }
            }
        }
        if let Some(tokens) = aside {
            state.spent.pay_aside(tokens, settings);
            drop(state);
            self.record_charge(tokens, log)?;
        }
        Ok(Some(attempted))
    }

    /// A resume finds the cost of a reply in its entry, and that of any other call in this one.
    fn record_charge(&self, tokens: Option<Tokens>, log: Log<'_>) -> Result<()> {
        self.plan.file.budget.cost.map_or(Ok(()), |_| log(Record::Charge { tokens }))
    }

    fn reserve(&self, charge: Charge, log: Log<'_>) -> Result<Option<OpenCall>> {
        let mut for_rate = Duration::ZERO;
        loop {
            let room = self.state.lock().spent.reserve(self.plan, charge)?;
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

pub(super) fn pause(fault: &Fault, remedy: &str) -> Error {
    let cause =
        if fault.is_outage { fault.cause.clone() } else { format!("the subject does not answer: {}", fault.cause) };
    Error::paused(cause).remedy(remedy)
}
