//! The line to the subject that all workers share: retries, waits, the budget, and the decision to pause.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::ledger::entry::Record;
use crate::plan::file::PlanFile;
use crate::protocol::ask::Request;
use crate::protocol::reply::Reply;
use crate::subject::settings::Settings;
use crate::subject::{self, Fault, Outlook, Subject, decode};

const FIRST_WAIT: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait pauses the run.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// An address at which nothing has ever answered is more likely wrong than busy.
const RETRIES_WHEN_NEVER_SEEN: usize = 2;
const PROBES: usize = 3;

pub(super) struct Line<'a> {
    subject: &'a dyn Subject,
    plan: &'a PlanFile,
    interrupted: &'a AtomicBool,
    state: Mutex<State>,
}

struct State {
    halt: Option<Error>,
    /// No worker calls before this, once the server has asked for a wait.
    hold_until: Instant,
    has_replied: bool,
    in_flight: usize,
    spent: Spent,
}

/// What counts against the budget.
#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    pub(super) calls: u64,
    pub(super) cost: f64,
    pub(super) dearest_call: f64,
    /// Replies that stated no tokens. Each is counted as the dearest.
    pub(super) unpriced: u64,
    pub(super) states_no_tokens: bool,
}

impl Spent {
    pub(super) fn pay(&mut self, reply: &Reply, subject: &Settings) {
        let said = decode(reply);
        let cost = said.tokens.and_then(|tokens| subject.cost(tokens));
        self.cost += cost.unwrap_or_default();
        self.dearest_call = self.dearest_call.max(cost.unwrap_or_default());
        self.unpriced += u64::from(cost.is_none());
        // A timeout or a filter states no tokens on any server, and so says nothing of this one.
        self.states_no_tokens |= cost.is_none() && said.failure.is_none();
    }
}

/// One try's result. None if the budget allows no more.
type Try = Option<std::result::Result<Reply, Fault>>;
type Log<'a> = &'a dyn Fn(Record) -> Result<()>;

impl<'a> Line<'a> {
    pub(super) fn new(subject: &'a dyn Subject, plan: &'a PlanFile, spent: Spent, interrupted: &'a AtomicBool) -> Self {
        let state = State { halt: None, hold_until: Instant::now(), has_replied: false, in_flight: 0, spent };
        Self { subject, plan, interrupted, state: Mutex::new(state) }
    }

    pub(super) fn is_free(&self) -> bool {
        self.subject.is_free()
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

    /// Gives the reply, or a gap. A subject that is down, unauthorised or out of quota pauses the run instead.
    pub(super) fn call(&self, request: &Request<'_>, log: Log<'_>) -> Result<Record> {
        let retries = self.plan.subject.retries as usize;
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_delay(LONGEST_BACKOFF)
            .with_max_times(retries);
        let mut waits = backoff.with_jitter().build().enumerate();
        let mut seen_alive = false;
        loop {
            let fault = match self.try_once(|| self.subject.call(request))? {
                None => return Ok(Record::Gap { cause: "the plan's budget was spent".to_owned() }),
                Some(Ok(reply)) => return Ok(Record::Reply(reply)),
                Some(Err(fault)) => fault,
            };
            let wait = match (&fault.outlook, waits.next()) {
                (Outlook::Blocked(remedy), _) => return Err(self.pause(&fault, remedy)),
                (Outlook::Passing(Some(asked)), _) if *asked > LONGEST_WAIT => {
                    return Err(self.pause(&fault, &format!("the server asks for a wait of {} s", asked.as_secs())));
                }
                (Outlook::Passing(Some(asked)), Some(_)) => self.hold_everyone(*asked),
                (Outlook::Passing(None), Some((_, wait))) => wait,
                (Outlook::Absent, Some((tried, wait)))
                    if tried < RETRIES_WHEN_NEVER_SEEN || self.state.lock().has_replied =>
                {
                    wait
                }
                _ if seen_alive => return Ok(Record::Gap { cause: fault.cause }),
                (outlook, _) => {
                    self.require_alive(&fault, log)?;
                    if *outlook == Outlook::Rejected || retries == 0 {
                        return Ok(Record::Gap { cause: fault.cause });
                    }
                    // It may have come back just now, so the call gets one last try.
                    seen_alive = true;
                    Duration::ZERO
                }
            };
            log(Record::Retry { cause: fault.cause, wait_millis: wait.as_millis() as u64 })?;
            self.wait_until(Instant::now() + wait)?;
        }
    }

    /// A call is a gap only while other calls succeed, so one that is known to be easy is tried.
    fn require_alive(&self, fault: &Fault, log: Log<'_>) -> Result<()> {
        for _ in 0..PROBES {
            let Some(probed) = self.try_once(|| subject::probe(self.subject))? else { return Ok(()) };
            log(Record::Probe { answered: probed.is_ok() })?;
            match probed {
                Ok(_) => return Ok(()),
                Err(Fault { outlook: Outlook::Passing(_), .. }) => self.wait_until(Instant::now() + FIRST_WAIT)?,
                Err(_) => break,
            }
        }
        Err(self.pause(
            fault,
            "a trial call failed too: check that the subject is up, and that its url and model are right",
        ))
    }

    fn pause(&self, fault: &Fault, remedy: &str) -> Error {
        Error::paused(format!("the subject does not answer: {}", fault.cause)).remedy(remedy)
    }

    fn hold_everyone(&self, wait: Duration) -> Duration {
        let mut state = self.state.lock();
        state.hold_until = state.hold_until.max(Instant::now() + wait);
        wait
    }

    fn wait_until(&self, moment: Instant) -> Result<()> {
        const GLANCE: Duration = Duration::from_millis(50);
        while let Some(left) = moment.checked_duration_since(Instant::now()) {
            self.go_on()?;
            std::thread::sleep(left.min(GLANCE));
        }
        self.go_on()
    }

    fn try_once(&self, call: impl FnOnce() -> std::result::Result<Reply, Fault>) -> Result<Try> {
        let hold_until = self.state.lock().hold_until;
        self.wait_until(hold_until)?;
        if !self.reserve()? {
            return Ok(None);
        }
        let result = call();
        let mut state = self.state.lock();
        state.in_flight -= 1;
        state.has_replied |= result.is_ok();
        if let (Ok(reply), Some(_)) = (&result, self.plan.budget.cost) {
            state.spent.pay(reply, &self.plan.subject);
        }
        Ok(Some(result))
    }

    /// Takes one call from the budget, if it has room. Cost is known only afterwards, so each call is reserved as the
    /// dearest so far, and calls go one at a time while none has been priced or the room is short.
    fn reserve(&self) -> Result<bool> {
        let budget = self.plan.budget;
        loop {
            let mut state = self.state.lock();
            let Spent { calls, cost, dearest_call, unpriced, states_no_tokens } = state.spent;
            if budget.cost.is_some() && states_no_tokens && dearest_call == 0.0 {
                return Err(Error::failed("the subject states no tokens, so the cap on cost cannot be kept")
                    .remedy("cap `calls` instead, in a new run"));
            }
            let reserved = cost + dearest_call * (state.in_flight as f64 + unpriced as f64 + 1.0);
            let affordable =
                budget.cost.is_none_or(|cap| reserved <= cap && (state.has_replied || state.in_flight == 0));
            if budget.calls.is_some_and(|cap| calls >= cap) || !affordable && state.in_flight == 0 {
                return Ok(false);
            }
            if affordable {
                state.spent.calls += 1;
                state.in_flight += 1;
                return Ok(true);
            }
            drop(state);
            self.wait_until(Instant::now() + Duration::from_millis(10))?;
        }
    }
}
