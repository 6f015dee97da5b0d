//! A lane has one attempt at a time. What a product does belongs to the phase that was open as its request arrived.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use super::tally::Tally;
use crate::subject::Fault;

const REMEMBERED_IDS: usize = 32;
const LONGEST_HOLD: Duration = Duration::from_secs(120);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
/// Taken for the longest pause of a product whose work began in an earlier sitting.
const UNKNOWN_PAUSE: Duration = Duration::from_secs(10);

/// What the gateway saw on a lane. No text in it holds a secret.
#[derive(Debug)]
pub(crate) enum Seen {
    /// The SIEM has answered, and the product gets that answer only if `verdict` says `Ok`. With `Err(cause)` it gets
    /// a refusal. A request for a mapping, a further page or the alert costs no step.
    Search {
        request: String,
        response: String,
        status: u16,
        steps: u32,
        shown: Vec<String>,
        verdict: Sender<Result<(), String>>,
    },
    Action {
        arguments: Value,
        result: Sender<Value>,
    },
    Refused {
        request: String,
        cause: String,
    },
    /// By callback.
    Result {
        body: String,
    },
    /// The SIEM or the gateway failed. The run pauses, and this phase's result is not taken as the product's.
    Failed(Fault),
}

/// With it goes a receipt, which is sent once the attempt has dealt with it.
type Posted = (Seen, Option<Sender<()>>);

/// The attempt's end of an open phase. To drop it closes the lane: what is then in flight, or comes later, is refused.
pub(crate) struct Lane {
    state: Arc<LaneState>,
    phase: Arc<Phase>,
    seen: Mutex<Receiver<Posted>>,
    receipt: Mutex<Option<Sender<()>>>,
}

impl Lane {
    pub(crate) fn next(&self, wait: Duration) -> Option<Seen> {
        self.send_receipt();
        let (seen, receipt) = self.seen.lock().recv_timeout(wait).ok()?;
        *self.receipt.lock() = receipt;
        Some(seen)
    }

    /// It lives until the SIEM has answered or failed each request that it has now.
    pub(crate) fn in_flight(&self) -> Weak<()> {
        Arc::downgrade(&std::mem::take(&mut *self.phase.in_flight.lock()))
    }

    /// The product gave no result, and so may go on searching.
    pub(crate) fn give_up(&self) {
        self.state.0.lock().may_be_working = true;
    }

    /// What the product has done so far no longer counts towards the limits of a phase.
    pub(crate) fn renew(&self) {
        self.phase.tally.lock().renew();
    }

    fn send_receipt(&self) {
        self.receipt.lock().take().map(|receipt| receipt.send(()));
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let mut state = self.state.0.lock();
        state.open.take_if(|open| Arc::ptr_eq(open, &self.phase));
        state.pace.iter_mut().for_each(|pace| pace.last = Instant::now());
        self.send_receipt();
    }
}

/// The server's end of an open phase.
pub(super) struct Phase {
    pub(super) attempt: String,
    /// The ids of the lane's last attempts before this one.
    ended: Vec<String>,
    seen: Sender<Posted>,
    pub(super) tally: Mutex<Tally>,
    /// Each request for the SIEM holds a copy until it ends.
    pub(super) in_flight: Mutex<Arc<()>>,
}

impl Phase {
    pub(super) fn tell(&self, seen: Seen) {
        let _ = self.seen.send((seen, None));
    }

    /// None if the phase ended first.
    pub(super) fn ask<T>(&self, seen: impl FnOnce(Sender<T>) -> Seen) -> Option<T> {
        let (answer, answered) = channel();
        self.tell(seen(answer));
        answered.recv().ok()
    }

    /// Waits until the attempt has dealt with it. None if the phase ended first.
    pub(super) fn hand_over(&self, seen: Seen) -> Option<()> {
        let (receipt, received) = channel();
        let _ = self.seen.send((seen, Some(receipt)));
        received.recv().ok()
    }

    pub(super) fn is_for_ended_attempt(&self, request: &str) -> bool {
        !request.contains(&self.attempt) && self.ended.iter().any(|ended| request.contains(ended))
    }
}

#[derive(Default)]
pub(super) struct LaneState(Mutex<State>);

#[derive(Default)]
struct State {
    open: Option<Arc<Phase>>,
    /// The ids under which the phases of the current attempt were opened. Empty between attempts.
    current: Vec<String>,
    /// The same of the last attempts before it.
    ended: VecDeque<String>,
    /// None before the first attempt.
    pace: Option<Pace>,
    may_be_working: bool,
    /// Requests wait until then for the next phase to open.
    held_until: Option<Instant>,
}

/// How the product worked in the latest attempt.
struct Pace {
    last: Instant,
    longest_pause: Duration,
}

impl LaneState {
    pub(super) fn phase(&self) -> Option<Arc<Phase>> {
        self.0.lock().open.clone()
    }

    pub(super) fn hold(&self) {
        self.0.lock().held_until = Some(Instant::now() + LONGEST_HOLD);
    }

    pub(super) fn await_silence(&self) {
        let mut state = self.0.lock();
        (state.pace, state.may_be_working) = (Some(Pace { last: Instant::now(), longest_pause: UNKNOWN_PAUSE }), true);
    }

    pub(super) fn is_held(&self) -> bool {
        self.0.lock().held_until.is_some_and(|until| Instant::now() < until)
    }

    /// The product searched or acted. If that was late, it does not know that its attempt has ended.
    pub(super) fn note_work(&self, is_late: bool) {
        let mut state = self.0.lock();
        state.may_be_working |= is_late;
        if let Some(pace) = &mut state.pace {
            pace.longest_pause = pace.longest_pause.max(pace.last.elapsed());
            pace.last = Instant::now();
        }
    }

    pub(super) fn end_attempt(&self) {
        let State { current, ended, .. } = &mut *self.0.lock();
        ended.extend(current.drain(..));
        ended.drain(..ended.len().saturating_sub(REMEMBERED_IDS));
    }

    /// A search does not say which attempt it is for. So a new attempt opens only after a silence: of `quiet`, or of
    /// twice the longest pause of a product that may still be working. Until then this gives the time that is left.
    pub(super) fn open(self: &Arc<Self>, attempt: &str, quiet: Duration) -> Result<Lane, Duration> {
        let mut state = self.0.lock();
        if state.current.is_empty() {
            if let Some(pace) = state.pace.as_ref().filter(|_| !quiet.is_zero()) {
                let of_pace = if state.may_be_working { LONGEST_SILENCE.min(2 * pace.longest_pause) } else { quiet };
                if let Some(left) = quiet.max(of_pace).checked_sub(pace.last.elapsed()) {
                    return Err(left);
                }
            }
            state.pace = Some(Pace { last: Instant::now(), longest_pause: Duration::ZERO });
        }
        state.current.push(attempt.to_owned());
        let ((sender, seen), ended) = (channel(), state.ended.iter().cloned().collect());
        let (tally, in_flight) = Default::default();
        let phase = Arc::new(Phase { attempt: attempt.to_owned(), ended, seen: sender, tally, in_flight });
        (state.open, state.may_be_working, state.held_until) = (Some(phase.clone()), false, None);
        Ok(Lane { state: self.clone(), phase, seen: Mutex::new(seen), receipt: Mutex::default() })
    }
}
