//! What a run would cost and how long it would take, worked out before anything is paid.

mod prompts;
mod total;

use serde::Serialize;

use super::probe::link::Pace;
use crate::base::error::Result;
use crate::model::plan::Plan;
use crate::protocol::reply::Tokens;
use crate::protocol::settings::kind::Dialect;
use crate::protocol::settings::{Settings, SubjectKind};
use crate::report::money::{money, rounded};
use crate::rules::play::round::Round;
use crate::rules::play::schedule::Schedule;
use crate::rules::sizing::calls::{Calls, without_logs};
use crate::rules::statistics::round6;
use prompts::PromptSizes;

/// Logs, with their ids and times, take more tokens than prose does.
const BYTES_PER_TOKEN: f64 = 3.0;
const USUAL_OUTPUT: u64 = 300;

/// Unknown is null, never zero. Each `most` is for a subject that takes all its steps in every investigation.
#[derive(Serialize)]
pub(crate) struct RunEstimate {
    currency: Option<String>,
    pub(crate) cost: Option<f64>,
    most_cost: Option<f64>,
    hours: Option<f64>,
    most_hours: Option<f64>,
    /// Set if they have a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<Tokens>,
    /// What each of the two rests on, or what it lacks.
    cost_basis: String,
    hours_basis: String,
}

/// What was measured of one plan, and serves for a smaller one too.
pub(crate) struct Estimator {
    /// Set if the subject is paid by the token for our own prompts. A product writes its own.
    sizes: Option<PromptSizes>,
    pace: Option<Pace>,
}

fn prices_tokens(subject: &Settings) -> bool {
    subject.kind() != SubjectKind::Baseline && subject.prices.is_some_and(|prices| prices.input.is_some())
}

impl Estimator {
    pub(crate) fn new(plan: &Plan, schedule: &Schedule<'_>, pace: Option<Pace>) -> Result<Self> {
        let is_sent_prompts = prices_tokens(&plan.subject) && plan.route().is_none();
        Ok(Self { sizes: is_sent_prompts.then(|| PromptSizes::of(plan, schedule)).transpose()?, pace })
    }

    pub(crate) fn estimate(&self, plan: &Plan, schedule: &Schedule<'_>) -> RunEstimate {
        let (subject, [calls, most_calls]) = (&plan.subject, Calls::of(schedule));
        let tokens = |calls: Calls| prices_tokens(subject).then(|| self.tokens(subject, schedule, calls));
        let cost = |calls: Calls| subject.cost(schedule.attempts(), tokens(calls).unwrap_or(Some(Tokens::default())));
        let (seconds, hours_basis) = self.seconds_per_call(plan);
        let hours = |calls: Calls| seconds.map(|seconds| round6(seconds * calls.all as f64 / 3600.0));
        RunEstimate {
            currency: plan.file.currency.clone(),
            cost: cost(calls).map(round6),
            most_cost: cost(most_calls).map(round6),
            hours: hours(calls),
            most_hours: hours(most_calls),
            tokens: tokens(calls).flatten(),
            cost_basis: self.cost_basis(subject),
            hours_basis,
        }
    }

    /// A model that reasons may write more even for the trial call.
    fn output_per_call(&self, subject: &Settings) -> u64 {
        let tried = self.pace.and_then(|pace| pace.tokens).map_or(0, |tokens| tokens.output);
        tried.max(USUAL_OUTPUT).min(subject.chat().and_then(|chat| chat.max_tokens).map_or(u64::MAX, u64::from))
    }

    fn tokens(&self, subject: &Settings, schedule: &Schedule<'_>, calls: Calls) -> Option<Tokens> {
        let Some(sizes) = self.sizes else {
            let (each, calls) = (self.pace?.tokens?, calls.all as u64);
            let (input, output) = (each.input.saturating_mul(calls), each.output.saturating_mul(calls));
            return Some(Tokens { input, output, ..Tokens::default() });
        };
        let of_hunts = schedule.rounds.iter().map(Round::calls).sum::<usize>() as f64;
        let of_pivots = schedule.pivots.iter().map(|it| it.case.pivots().count()).sum::<usize>() as f64;
        let bare = without_logs(schedule).count();
        let of_others = (calls.all - calls.without_logs) as f64 - of_hunts - of_pivots;
        let (mut new, mut all) = (0.0, 0.0);
        // A conversation's cost grows faster than its length, so short ones are not averaged with long ones.
        for (number, calls) in [(bare, calls.without_logs as f64), (schedule.investigations.len() - bare, of_others)] {
            let (investigations, turns) = (number as f64, calls / number.max(1) as f64);
            // Each turn sends the whole conversation again, and only its last step is new.
            new += investigations * (sizes.opening + sizes.step * (turns - 1.0));
            all += investigations * turns * (sizes.opening + sizes.step * (turns - 1.0) / 2.0);
        }
        let count = |bytes: f64| (bytes / BYTES_PER_TOKEN) as u64;
        let cache = subject.chat().and_then(|chat| match chat.dialect {
            Dialect::Anthropic { cache } => Some(cache),
            Dialect::Openai { .. } => None,
        });
        let is_cached = cache.unwrap_or(subject.prices.is_some_and(|prices| prices.cache_read.is_some()));
        Some(Tokens {
            input: count(all).max(count(new)) + count(of_hunts * sizes.hunt + of_pivots * sizes.pivot),
            output: self.output_per_call(subject).saturating_mul(calls.all as u64),
            cache_read: if is_cached { count(all).saturating_sub(count(new)) } else { 0 },
            cache_write: if cache == Some(true) { count(new) } else { 0 },
            cache_write_hour: 0,
        })
    }

    fn cost_basis(&self, subject: &Settings) -> String {
        match self.pace.and_then(|pace| pace.tokens) {
            _ if self.sizes.is_some() => format!(
                "from the plan's prices and prompts, at {BYTES_PER_TOKEN} bytes to a token and {} tokens written in each call",
                self.output_per_call(subject)
            ),
            Some(_) if prices_tokens(subject) => {
                "from the plan's prices and the trial alert's tokens; a real alert may take more".to_owned()
            }
            None if prices_tokens(subject) => {
                "only --probe can learn its tokens, if the product states them".to_owned()
            }
            _ if subject.prices.is_some() => "from the plan's prices".to_owned(),
            _ if subject.kind() == SubjectKind::Baseline => "the built-in analyst is free".to_owned(),
            _ => "give the subject `prices`".to_owned(),
        }
    }

    /// By the rate or by the trial call, whichever is slower, and which that was.
    fn seconds_per_call(&self, plan: &Plan) -> (Option<f64>, String) {
        let by_rate = plan.subject.rate.map(|rate| rate.span().as_secs_f64() / rate.calls as f64);
        let by_pace = self.pace.map(|pace| {
            let workers = pace.lanes.unwrap_or(usize::MAX).min(plan.file.concurrency);
            (pace.seconds / workers as f64, workers)
        });
        match by_pace.filter(|(seconds, _)| Some(*seconds) > by_rate) {
            Some((seconds, workers)) => {
                (Some(seconds), format!("at the trial call's pace, {workers} at a time; real work may be slower"))
            }
            None if by_rate.is_some() => (by_rate, "at the plan's rate, if the subject keeps up with it".to_owned()),
            None => (None, "give the subject a `rate`, or add --probe".to_owned()),
        }
    }
}

impl RunEstimate {
    pub(crate) fn cost_in_words(&self) -> String {
        in_words([self.cost, self.most_cost], |cost| money(cost, self.currency.as_deref()), &self.cost_basis)
    }

    pub(crate) fn hours_in_words(&self) -> String {
        in_words([self.hours, self.most_hours], duration, &self.hours_basis)
    }

    /// Those of the two that are known.
    pub(crate) fn in_brief(&self) -> impl Iterator<Item = String> {
        let cost = self
            .cost
            .filter(|cost| *cost > 0.0)
            .map(|cost| format!("a cost of {}", money(cost, self.currency.as_deref())));
        cost.into_iter().chain(self.hours.map(duration))
    }
}

fn in_words([usual, most]: [Option<f64>; 2], print: impl Fn(f64) -> String, basis: &str) -> String {
    match usual.zip(most) {
        None => format!("unknown: {basis}"),
        Some((usual, most)) if most > usual => {
            format!("about {}, or {} with the most calls: {basis}", print(usual), print(most))
        }
        Some((usual, _)) => format!("about {}: {basis}", print(usual)),
    }
}

fn duration(hours: f64) -> String {
    let (amount, unit) = if hours < 1.0 { ((hours * 60.0).ceil().max(1.0), "minute") } else { (hours, "hour") };
    let amount = rounded(amount, f64::round);
    format!("{amount} {unit}{}", if amount == "1" { "" } else { "s" })
}
