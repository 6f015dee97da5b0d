//! How large a plan's prompts are, found by putting a few of its cases to the built-in analyst.

use rayon::prelude::*;

use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::job::attempt::hunt::HuntContext;
use crate::job::attempt::investigation::{self, pivots};
use crate::model::condition::Condition;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::model::plan::Plan;
use crate::protocol::ask::Request;
use crate::protocol::tools::tools;
use crate::protocol::wire::built_in::decode;
use crate::rules::play::scenario::Scenario;
use crate::rules::play::schedule::Schedule;
use crate::subject::baseline::Baseline;

/// Of each kind of work.
const MOST_SAMPLED: usize = 8;

/// Each is a mean, in bytes.
#[derive(Clone, Copy)]
pub(super) struct PromptSizes {
    /// An investigation's first request, with its tools.
    pub(super) opening: f64,
    /// What one step adds to each later request.
    pub(super) step: f64,
    pub(super) hunt: f64,
    pub(super) pivot: f64,
}

impl PromptSizes {
    pub(super) fn of(plan: &Plan, schedule: &Schedule<'_>) -> Result<Self> {
        let analyst = Baseline::new(plan.mappings.attack.clone());
        let (workflow, attack) = (&*plan.mappings.workflow, &*plan.mappings.attack);
        let context = HuntContext { workflow, attack, examples: &plan.examples, search: Default::default() };
        let plain: Vec<Scenario<'_>> = schedule.under(Condition::Plain).copied().collect();
        let investigations = sample(&plain, &analyst, |case, meter| investigation::play(*case, meter))?;
        let hunts = sample(&schedule.rounds, &analyst, |round, meter| round.play(&context, meter))?;
        let pivots = sample(&schedule.pivots, &analyst, |case, meter| pivots::play(*case, meter))?;
        let offered = tools(plan.file.form()).into_iter();
        let offered: usize = offered.map(|tool| tool.description.len() + tool.parameters.to_string().len()).sum();
        let first = |meter: &Meter<'_>| meter.requests.first().copied().unwrap_or_default();
        let growth = |meter: &Meter<'_>| meter.requests.last().map_or(0, |last| last.saturating_sub(first(meter)));
        let of_a_call = |meters: &[Meter<'_>]| ratio(meters, |it| it.requests.iter().sum(), |it| it.requests.len());
        Ok(Self {
            opening: ratio(&investigations, first, |_| 1) + offered as f64,
            step: ratio(&investigations, growth, |meter| meter.observations),
            hunt: of_a_call(&hunts),
            pivot: of_a_call(&pivots),
        })
    }
}

/// Plays a few that are spread over all.
fn sample<'a, T: Sync>(
    all: &[T],
    analyst: &'a Baseline,
    play: impl Fn(&T, &mut dyn Exchange) -> Result<()> + Sync,
) -> Result<Vec<Meter<'a>>> {
    let measure = |each: &T| {
        let mut meter = Meter { analyst, requests: Vec::new(), observations: 0 };
        play(each, &mut meter).map(|()| meter)
    };
    all.par_iter().step_by(all.len().div_ceil(MOST_SAMPLED).max(1)).map(measure).collect()
}

fn ratio(meters: &[Meter<'_>], bytes: impl Fn(&Meter<'_>) -> usize, units: impl Fn(&Meter<'_>) -> usize) -> f64 {
    meters.iter().map(bytes).sum::<usize>() as f64 / meters.iter().map(units).sum::<usize>().max(1) as f64
}

struct Meter<'a> {
    analyst: &'a Baseline,
    /// The size of each.
    requests: Vec<usize>,
    /// In an investigation, its queries.
    observations: usize,
}

impl Exchange for Meter<'_> {
    fn begin(&mut self, _attempt: &str) {}

    fn ask(&mut self, request: &Request<'_>, _parents: &[Seq]) -> Result<Received> {
        self.requests.push(request.size());
        Ok(Received { seq: 0, said: decode(&self.analyst.reply(request.ask)) })
    }

    fn record(&mut self, _record: Record, _parents: &[Seq]) -> Result<Seq> {
        Ok(0)
    }

    fn observe(&mut self, run: &mut dyn FnMut() -> Result<Record>, _parents: &[Seq]) -> Result<(Seq, Record)> {
        self.observations += 1;
        Ok((0, run()?))
    }
}
