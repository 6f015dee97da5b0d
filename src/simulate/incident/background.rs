//! Ordinary activity, made a quarter of an hour at a time so that memory does not grow with the logs.

use super::Played;
use super::library::script::Script;
use super::library::{LONGEST_ROUTINE, Routine, Storylines};
use super::simulator::{Simulator, StepOutput};
use super::world::{MINUTE, SECOND, World};
use crate::model::case::seed::CaseSeed;

const SLOT: i64 = 15 * MINUTE;
const SLOTS_AN_HOUR: i64 = 4;

pub(super) struct Slot {
    start: i64,
    pub(super) end: i64,
    working: bool,
    /// How many events there should be once this slot is over.
    pub(super) quota: u64,
}

/// Spreads `events` over whole local days, most of them in working hours.
pub(super) fn slots(world: &World, days: std::ops::RangeInclusive<i64>, events: u64) -> Vec<Slot> {
    let (opens, closes) = world.organisation.working_hours;
    let (opens, closes) = (i64::from(opens), i64::from(closes));
    let mut slots = Vec::new();
    let mut weight = 0;
    for (day, quarter) in days.flat_map(|day| (0..24 * SLOTS_AN_HOUR).map(move |quarter| (day, quarter))) {
        let hour = quarter / SLOTS_AN_HOUR;
        let working = (opens - 1..closes + 3).contains(&hour);
        weight += match hour {
            12 => 9,
            _ if (opens..closes).contains(&hour) => 14,
            _ if working => 4,
            _ => 2,
        };
        let start = world.local_time(day, 0) + quarter * SLOT;
        slots.push(Slot { start, end: start + SLOT, working, quota: weight });
    }
    for slot in &mut slots {
        slot.quota = (u128::from(slot.quota) * u128::from(events) / u128::from(weight)) as u64;
    }
    slots
}

pub(super) struct Background<'a> {
    simulator: Simulator<'a>,
    /// Routines with their running total of weight, by day and by night.
    by_day: Vec<(u64, &'a Routine)>,
    by_night: Vec<(u64, &'a Routine)>,
}

impl<'a> Background<'a> {
    pub(super) fn new(library: &'a Storylines, world: &'a World, case_seed: &CaseSeed<'_>) -> Self {
        let mut simulator =
            Simulator::background(library, world, case_seed.structure("background"), case_seed.surface("background"));
        // Each organisation has its own mix, which also hides what a storyline adds to any one table.
        let weighted: Vec<(u64, &Routine)> = library
            .routines
            .iter()
            .map(|each| (u64::from(each.weight) * (5 + simulator.structure.below(11)), each))
            .collect();
        let totals = |night: bool| {
            let routines = weighted.iter().filter(|(_, routine)| routine.at_night || !night);
            let running = routines.scan(0, |total, &(weight, routine)| {
                *total += weight;
                Some((*total, routine))
            });
            running.collect()
        };
        Self { simulator, by_day: totals(false), by_night: totals(true) }
    }

    /// Plays one routine that starts within `slot`.
    pub(super) fn next(&mut self, slot: &Slot) -> Played<Vec<(&'a Script, StepOutput)>> {
        let routines = if slot.working { &self.by_day } else { &self.by_night };
        let roll = self.simulator.structure.below(routines.last().map_or(0, |(total, _)| *total));
        let (_, routine) = routines[routines.partition_point(|(total, _)| *total <= roll)];
        let time = self.simulator.surface.between(slot.start, slot.end - 1);
        play(&mut self.simulator, routine, time)
    }
}

/// Sets up the simulator for a routine, and draws its steps.
pub(super) fn draw<'a>(simulator: &mut Simulator<'a>, routine: &'a Routine) -> Vec<&'a Script> {
    let lengths: Vec<usize> = (1..=LONGEST_ROUTINE).filter(|length| routine.plot.lengths.has(*length)).collect();
    let mut scripts = Vec::new();
    routine.plot.draw(*simulator.structure.pick(&lengths), &mut simulator.structure, &mut scripts);
    let opening = simulator.cast_opening(routine.start);
    simulator.open(opening);
    scripts
}

fn play<'a>(
    simulator: &mut Simulator<'a>,
    routine: &'a Routine,
    mut time: i64,
) -> Played<Vec<(&'a Script, StepOutput)>> {
    let scripts = draw(simulator, routine);
    let mut takes = Vec::new();
    for (position, &script) in scripts.iter().enumerate() {
        simulator.perform(script, time)?;
        if let Some(next) = scripts.get(position + 1) {
            simulator.hand_on(next, false);
            time += simulator.surface.between(30 * SECOND, 20 * MINUTE);
        }
        takes.push((script, simulator.cut()));
    }
    Ok(takes)
}

pub(super) fn dry_run(library: &Storylines, routine: &Routine) -> Played<()> {
    let case_seed = CaseSeed { seed: "rehearsal", nonce: "", index: 0 };
    let world = World::new(&case_seed, "rehearsal");
    let mut simulator =
        Simulator::background(library, &world, case_seed.structure("routine"), case_seed.surface("routine"));
    (0..super::DRY_RUNS).try_for_each(|_| play(&mut simulator, routine, world.monday).map(drop))
}
