//! What a run has spent, and whether the plan's budget and rate allow another call.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;

use crate::base::error::{Error, Result};
use crate::model::plan::Plan;
use crate::protocol::reply::{Reply, Tokens};
use crate::protocol::settings::Settings;

#[derive(Clone, Default)]
pub(super) struct Spent {
    calls: u64,
    /// When the latest calls were made, as many as the rate looks back on.
    recent: VecDeque<DateTime<Utc>>,
    /// The attempts that were begun, for a price on each.
    attempts: usize,
    /// The size of each [`OpenCall`].
    open: Arc<Mutex<Vec<usize>>>,
    of_tokens: f64,
    /// The most of each kind of token that one call has taken.
    most: Tokens,
    /// The size and the input tokens of this process's largest request.
    largest: Option<(usize, u64)>,
    /// The calls that this process has had a price for. Under a cap, one more than that may be open.
    priced: usize,
    /// Calls that stated no tokens. Each is counted as the dearest.
    unpriced: usize,
    /// Whether any reply to a question has stated its tokens, and whether any answer has not.
    states_tokens: bool,
    omits_tokens: bool,
}

/// A call whose tokens are still to be paid for. The budget keeps room for it until it is dropped.
pub(super) struct OpenCall {
    all: Arc<Mutex<Vec<usize>>>,
    size: usize,
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let mut all = self.all.lock();
        if let Some(position) = all.iter().position(|size| *size == self.size) {
            all.swap_remove(position);
        }
    }
}

/// A call, as the budget sees it.
#[derive(Clone, Copy)]
pub(super) struct Charge {
    pub(super) begins_attempt: bool,
    /// The bytes of its messages.
    pub(super) size: usize,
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

    /// Pays for a reply to one of the plan's questions, and gives the tokens that it states.
    pub(super) fn pay(&mut self, reply: &Reply, subject: &Settings) -> Option<Tokens> {
        subject.prices?;
        let said = subject.decode(reply);
        self.pay_aside(said.tokens, subject);
        self.states_tokens |= said.tokens.is_some();
        // A timeout or a filter states no tokens on any server, and so says nothing of this one.
        self.omits_tokens |= said.tokens.is_none() && said.failure.is_none();
        said.tokens
    }

    /// The same for a reply that has just come, to a request of this size.
    pub(super) fn pay_new(&mut self, reply: &Reply, size: usize, subject: &Settings) {
        match self.pay(reply, subject) {
            Some(tokens) => {
                self.priced += 1;
                self.largest = self.largest.max(Some((size, tokens.input)).filter(|_| size > 0));
            }
            None => self.of_tokens += self.estimate(size, 0, subject) - self.estimate(0, 0, subject),
        }
    }

    /// Pays for any call that the server may bill, such as a trial call or one that it gave up on.
    pub(super) fn pay_aside(&mut self, tokens: Option<Tokens>, subject: &Settings) {
        let Some(tokens) = tokens else { return self.unpriced += 1 };
        self.of_tokens += subject.cost(0, Some(tokens)).unwrap_or_default();
        let most = &mut self.most;
        (most.input, most.output) = (most.input.max(tokens.input), most.output.max(tokens.output));
        most.cache_write = most.cache_write.max(tokens.cache_write);
        most.cache_write_hour = most.cache_write_hour.max(tokens.cache_write_hour);
    }

    /// What a call may cost: as much as any so far, more if its request is larger than any, and nothing from the cache.
    fn estimate(&self, size: usize, least_output: u64, subject: &Settings) -> f64 {
        let most = self.most;
        let by_size = self.largest.map_or(0.0, |(bytes, tokens)| tokens as f64 * size as f64 / bytes as f64);
        let input = most.input.max(by_size as u64);
        // A write to the cache costs more than plain input.
        let all_if_any = |tokens: u64| if tokens > 0 { input } else { 0 };
        let tokens = Tokens {
            input,
            output: most.output.max(least_output),
            cache_read: 0,
            cache_write: all_if_any(most.cache_write),
            cache_write_hour: all_if_any(most.cache_write_hour),
        };
        subject.cost(0, Some(tokens)).unwrap_or_default()
    }

    /// Why the cap on cost has no room for the call now, if it has none. Tokens are known only afterwards, and a few
    /// cheap calls say little of the next. So calls start one at a time, and one more may be open for each that ends.
    fn lack_of_room(&self, cap: f64, charge: Charge, subject: &Settings) -> Result<Option<Reservation>> {
        let is_known_ahead = subject.cost(0, None).is_some();
        if !is_known_ahead && self.omits_tokens && !self.states_tokens {
            return Err(Error::failed("the subject states no tokens, so the cap on cost cannot be kept")
                .remedy("cap `calls` instead, in a new run"));
        }
        let open = self.open.lock();
        let of_attempts = subject.cost(self.attempts + usize::from(charge.begins_attempt), Some(Tokens::default()));
        let paid =
            of_attempts.unwrap_or_default() + self.of_tokens + self.estimate(0, 0, subject) * self.unpriced as f64;
        if open.is_empty() {
            return Ok((paid + self.estimate(charge.size, 0, subject) > cap).then_some(Reservation::None));
        }
        // To wait costs only time, so calls go side by side only if each could write all that it may.
        let most_output = subject.chat().and_then(|chat| chat.max_tokens).unwrap_or_default().into();
        let reserved: f64 =
            open.iter().chain([&charge.size]).map(|size| self.estimate(*size, most_output, subject)).sum();
        let fits = paid + reserved <= cap && (is_known_ahead || open.len() <= self.priced);
        Ok((!fits).then_some(Reservation::Unknown))
    }

    /// Takes one call from the budget, if it has room.
    pub(super) fn reserve(&mut self, plan: &Plan, charge: Charge) -> Result<Reservation> {
        let (subject, budget) = (&plan.subject, plan.file.budget);
        if budget.calls.is_some_and(|cap| self.calls >= cap) {
            return Ok(Reservation::None);
        }
        if let Some(cap) = budget.cost
            && let Some(lack) = self.lack_of_room(cap, charge, subject)?
        {
            return Ok(lack);
        }
        let now = Utc::now();
        let free_at = subject.rate.and_then(|rate| Some(*self.recent.get(rate.calls - 1)? + rate.span()));
        if let Some(wait) = free_at.and_then(|moment| (moment - now).to_std().ok()) {
            return Ok(Reservation::After(wait));
        }
        self.count_call(now, subject);
        self.attempts += usize::from(charge.begins_attempt);
        Ok(Reservation::Taken(self.open_call(charge.size)))
    }

    /// Counts a call as open, and takes nothing from the budget: for one that was charged before.
    pub(super) fn open_call(&self, size: usize) -> OpenCall {
        self.open.lock().push(size);
        OpenCall { all: self.open.clone(), size }
    }

    /// The call that was to begin an attempt failed, so no price is due for it.
    pub(super) fn refund_attempt(&mut self) {
        self.attempts -= 1;
    }
}
