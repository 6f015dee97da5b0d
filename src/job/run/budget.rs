//! What a run has spent, and whether the plan's budget and rate allow another call.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::base::error::{Error, Result};
use crate::model::plan::Plan;
use crate::protocol::reply::Reply;
use crate::protocol::settings::Settings;

#[derive(Clone, Default)]
pub(super) struct Spent {
    calls: u64,
    /// When the latest calls were made, as many as the rate looks back on.
    recent: VecDeque<DateTime<Utc>>,
    /// The attempts that were begun, for a price on each.
    attempts: usize,
    /// How many [`OpenCall`]s there are.
    open: Arc<AtomicUsize>,
    of_tokens: f64,
    dearest_call: Option<f64>,
    /// Replies that stated no tokens. Each is counted as the dearest.
    unpriced: usize,
    states_no_tokens: bool,
}

/// A call whose tokens are still to be paid for. The budget keeps room for it until it is dropped.
pub(super) struct OpenCall(Arc<AtomicUsize>);

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(super) enum Reservation {
    Taken(OpenCall),
    /// The rate allows a call after this long.
    After(Duration),
    /// It depends on what the open calls will cost.
    Unknown,
    None,
}

impl Spent {
    pub(super) fn count_call(&mut self, at: DateTime<Utc>, subject: &Settings) {
        self.calls += 1;
        self.recent.push_front(at);
        self.recent.truncate(subject.rate.map_or(0, |rate| rate.calls));
    }

    pub(super) fn count_attempt(&mut self) {
        self.attempts += 1;
    }

    pub(super) fn pay(&mut self, reply: &Reply, subject: &Settings) {
        if subject.prices.is_none() {
            return;
        }
        let said = subject.decode(reply);
        match subject.cost(0, said.tokens) {
            Some(cost) => {
                self.of_tokens += cost;
                self.dearest_call = Some(self.dearest_call.map_or(cost, |dearest| dearest.max(cost)));
            }
            None => {
                self.unpriced += 1;
                // A timeout or a filter states no tokens on any server, and so says nothing of this one.
                self.states_no_tokens |= said.failure.is_none();
            }
        }
    }

    /// Takes one call from the budget, if it has room. Tokens are known only afterwards, so each call is reserved as
    /// the dearest so far, and calls go one at a time while none has been priced or the room is short.
    pub(super) fn reserve(&mut self, plan: &Plan, begins_attempt: bool) -> Result<Reservation> {
        let (subject, budget) = (&plan.subject, plan.file.budget);
        if budget.calls.is_some_and(|cap| self.calls >= cap) {
            return Ok(Reservation::None);
        }
        if let Some(cap) = budget.cost {
            if self.states_no_tokens && self.dearest_call.is_none() {
                return Err(Error::failed("the subject states no tokens, so the cap on cost cannot be kept")
                    .remedy("cap `calls` instead, in a new run"));
            }
            let open = self.open.load(Ordering::SeqCst);
            let dearest = self.dearest_call.or(subject.cost(0, None));
            let of_attempts = subject.cost(self.attempts + usize::from(begins_attempt), Some(Default::default()));
            let of_calls = self.of_tokens + dearest.unwrap_or_default() * (open + self.unpriced + 1) as f64;
            let fits = of_attempts.unwrap_or_default() + of_calls <= cap && (dearest.is_some() || open == 0);
            if !fits {
                return Ok(if open == 0 { Reservation::None } else { Reservation::Unknown });
            }
        }
        let now = Utc::now();
        let free_at = subject.rate.and_then(|rate| Some(*self.recent.get(rate.calls - 1)? + rate.span()));
        if let Some(wait) = free_at.and_then(|moment| (moment - now).to_std().ok()) {
            return Ok(Reservation::After(wait));
        }
        self.count_call(now, subject);
        self.attempts += usize::from(begins_attempt);
        Ok(Reservation::Taken(self.open_call()))
    }

    /// Counts a call as open, and takes nothing from the budget: for one that was charged before.
    pub(super) fn open_call(&self) -> OpenCall {
        self.open.fetch_add(1, Ordering::SeqCst);
        OpenCall(self.open.clone())
    }

    /// The call that was to begin an attempt failed, so no price is due for it.
    pub(super) fn refund_attempt(&mut self) {
        self.attempts -= 1;
    }
}
