//! Plays one routine of ordinary work.

use super::Played;
use super::library::Storylines;
use super::library::routine::{LONGEST_ROUTINE, Routine};
use super::library::script::Script;
use super::simulator::{Handover, Simulator, StepOutput};
use super::world::{MINUTE, SECOND, World};
use crate::model::case::seed::CaseSeed;

pub(super) fn steps<'a>(simulator: &mut Simulator<'a>, routine: &'a Routine) -> Vec<&'a Script> {
    let lengths: Vec<usize> = (1..=LONGEST_ROUTINE).filter(|length| routine.plot.lengths.has(*length)).collect();
    let mut scripts = Vec::new();
    routine.plot.draw(*simulator.structure.pick(&lengths), &mut simulator.structure, &mut scripts);
    scripts
}

/// Draws a routine's steps, and sets up the simulator with anybody who could do it.
pub(super) fn draw<'a>(simulator: &mut Simulator<'a>, routine: &'a Routine) -> Vec<&'a Script> {
    let scripts = steps(simulator, routine);
    let opening = simulator.cast_opening(routine.start);
    simulator.open(opening);
    scripts
}

/// What each step gave.
pub(super) fn play<'a>(
    simulator: &mut Simulator<'a>,
    scripts: &[&'a Script],
    mut time: i64,
) -> Played<Vec<StepOutput>> {
    let mut outputs = Vec::new();
    for (position, &script) in scripts.iter().enumerate() {
        simulator.perform(script, time)?;
        if let Some(next) = scripts.get(position + 1) {
            simulator.hand_on(Handover { next, alerts: false, renews_sessions: true });
            time += simulator.surface.between(30 * SECOND, 4 * MINUTE);
        }
        outputs.push(simulator.cut());
    }
    Ok(outputs)
}

pub(super) fn dry_run(library: &Storylines, routine: &Routine) -> Played<()> {
    let case_seed = CaseSeed { seed: "rehearsal", nonce: "", index: 0 };
    let world = World::new(&case_seed, "rehearsal");
    let mut simulator =
        Simulator::background(library, &world, case_seed.structure("routine"), case_seed.surface("routine"));
    (0..super::DRY_RUNS).try_for_each(|_| {
        let scripts = draw(&mut simulator, routine);
        play(&mut simulator, &scripts, world.local_time(world.calendar.last(), 11)).map(drop)
    })
}
