//! Ordinary work that a case adds to the company's, so that whoever remembers the company still has to investigate.

use std::ops::Range;

use crate::model::case::seed::CaseSeed;
use crate::simulate::incident::Played;
use crate::simulate::incident::background;
use crate::simulate::incident::library::Storylines;
use crate::simulate::incident::library::routine::Routine;
use crate::simulate::incident::simulator::{Simulator, StepOutput};
use crate::simulate::incident::truth::Event;
use crate::simulate::incident::world::World;

pub(super) struct Cover<'a> {
    routines: Vec<&'a Routine>,
    /// Casts as storylines do, among those who are at work.
    casting: Simulator<'a>,
    simulator: Simulator<'a>,
}

impl<'a> Cover<'a> {
    pub(super) fn new(library: &'a Storylines, world: &'a World, case_seed: &CaseSeed<'_>) -> Self {
        let (structure, surface) = (case_seed.structure("cover"), case_seed.surface("cover"));
        let casting = Simulator::for_storylines(library, world, structure.fork("cast"), surface.fork("cast"));
        Self {
            routines: library.occasional(world),
            casting,
            simulator: Simulator::background(library, world, structure, surface),
        }
    }

    /// About `count` events, of routines that start in the periods by turns.
    pub(super) fn work(&mut self, count: usize, periods: &[Range<i64>]) -> Played<Vec<Event>> {
        let (mut events, simulator, routines) = (Vec::new(), &mut self.simulator, &self.routines);
        // A company may collect nothing of most routines, so the tries are bounded too.
        for period in periods.iter().cycle().take(if routines.is_empty() { 0 } else { count }) {
            if events.len() >= count {
                break;
            }
            // Rare routines are as likely as common ones, since a storyline's steps are rare too.
            let routine = *simulator.structure.pick(routines);
            let scripts = background::steps(simulator, routine);
            simulator.open(self.casting.cast_opening(routine.start));
            let time = simulator.surface.between(period.start, period.end - 1);
            events.extend(background::play(simulator, &scripts, time)?.into_iter().flat_map(StepOutput::into_events));
        }
        Ok(events)
    }
}
