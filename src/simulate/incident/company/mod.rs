//! The company's logs, made an hour at a time so that memory does not grow with them.
//!
//! Each routine is played with random streams of its own, so the bytes are the same on any number of cores.

mod context;
#[cfg(test)]
mod tests;
mod timetable;

use rayon::prelude::*;

use super::background::{self, play};
use super::chain::{Alert, stated_alert};
use super::library::Storylines;
use super::simulator::{FirstActor, Simulator};
use super::truth::Event;
use super::world::{MINUTE, World};
use super::{Fault, Played};
use crate::base::error::{Error, Result};
use context::Context;
use timetable::{Day, Hour, Job, Timetable};

/// Routines are drawn in rounds, as if each gave this many events. Few give more, so a round seldom overshoots.
const EVENTS_A_ROUTINE: u64 = 24;
/// So many routines without an event, and the company collects nothing of what is done in this hour.
const MOST_IN_VAIN: u64 = 200;
/// No event lies further before the start of its routine.
const LEAD: i64 = 5 * MINUTE;

/// What the company logged in about an hour, in the order of time.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) events: Vec<Event>,
    /// Each with its time.
    pub(super) alerts: Vec<(i64, Alert)>,
}

/// Hands about `world.events` events to `sink` in batches, in the order of time. `library` is `within` the world.
pub(super) fn write(library: &Storylines, world: &World, mut sink: impl FnMut(Batch) -> Result<()>) -> Result<()> {
    let (timetable, context) = (Timetable::new(library, world), Context::new(library, world));
    let mut company = Company { library, world, timetable, context, pending: Batch::default(), made: 0, played: 0 };
    company.add(company.context.tables(&company.timetable));
    let (events, mut quota) = (world.events.saturating_sub(company.made), company.made * 1000);
    let error = |fault: Fault| Error::input(format!("a routine fails: {}", fault.cause)).remedy(fault.remedy);
    for number in world.calendar.days() {
        company.stand(number);
        let day = company.timetable.day(number);
        for (clock, jobs) in (0..).zip(company.timetable.set_times(&day)) {
            company.add(jobs.iter().filter_map(|job| company.context.deployment(job)).collect());
            company.play(&jobs).map_err(error)?;
            let hour = company.timetable.hour(number, clock);
            quota += company.timetable.share(events, number, hour.busy());
            company.fill(&day, &hour, quota / 1000).map_err(error)?;
            sink(company.release(world.local_time(number, clock + 1) - LEAD))?;
        }
    }
    sink(company.release(i64::MAX))
}

struct Company<'a> {
    library: &'a Storylines,
    world: &'a World,
    timetable: Timetable<'a>,
    context: Context<'a>,
    /// What waits for all earlier events to be made.
    pending: Batch,
    made: u64,
    played: usize,
}

impl<'a> Company<'a> {
    fn simulator(&self, label: &str) -> Simulator<'a> {
        let world = self.world;
        Simulator::background(self.library, world, world.structure.fork(label), world.surface.fork(label))
    }

    fn add(&mut self, mut events: Vec<Event>) {
        events.retain(|event| self.world.collects(event.table));
        self.made += events.len() as u64;
        self.pending.events.append(&mut events);
    }

    /// What stands on each host: its boot, its services and its owner's session.
    fn stand(&mut self, day: i64) {
        let hosts = self.world.organisation.hosts.par_iter().enumerate();
        let events = hosts.flat_map_iter(|(number, host)| self.simulator(&format!("{day} {number}")).stand(host, day));
        self.add(events.collect());
    }

    /// Plays routines of this hour until the logs hold `quota` events.
    fn fill(&mut self, day: &Day<'a>, hour: &Hour, quota: u64) -> Played<()> {
        let mut in_vain = 0;
        while self.made < quota && in_vain < MOST_IN_VAIN {
            let (before, round) = (self.made, (quota - self.made).div_ceil(EVENTS_A_ROUTINE));
            let jobs = Vec::from_iter((0..round).filter_map(|_| self.timetable.draw(day, hour)));
            self.play(&jobs)?;
            in_vain = if self.made == before { in_vain + round } else { 0 };
        }
        Ok(())
    }

    fn play(&mut self, jobs: &[Job<'a>]) -> Played<()> {
        let played = jobs.par_iter().enumerate().map(|(position, Job { task, time })| {
            let mut simulator = self.simulator(&(self.played + position).to_string());
            let scripts = background::steps(&mut simulator, task.routine);
            simulator.open(FirstActor::new(task.host, &task.account.name));
            let mut batch = Batch::default();
            for (script, output) in scripts.iter().zip(play(&mut simulator, &scripts, *time)?) {
                let seen = output.events.first().filter(|event| self.world.collects(event.table));
                let time = seen.map(|event| event.time.timestamp_millis());
                batch.alerts.extend(time.zip(stated_alert(script, &output.events, &output)));
                batch
                    .alerts
                    .extend(self.library.detections.alerts(self.world, output.events.iter().chain(&output.incidental)));
                batch.events.extend(output.into_events());
            }
            Ok(batch)
        });
        for batch in Vec::<Played<Batch>>::from_par_iter(played) {
            let Batch { events, alerts } = batch?;
            self.add(events);
            let closed = alerts.iter().filter_map(|(time, alert)| self.context.past_alert(*time, alert)).collect();
            self.add(closed);
            self.pending.alerts.extend(alerts);
        }
        self.played += jobs.len();
        Ok(())
    }

    fn release(&mut self, before: i64) -> Batch {
        let Batch { events, alerts } = &mut self.pending;
        let mut events = Vec::from_iter(events.extract_if(.., |event| event.time.timestamp_millis() < before));
        let mut alerts = Vec::from_iter(alerts.extract_if(.., |(time, _)| *time < before));
        events.sort_by_cached_key(|event| event.time);
        alerts.sort_by_key(|(time, _)| *time);
        Batch { events, alerts }
    }
}
