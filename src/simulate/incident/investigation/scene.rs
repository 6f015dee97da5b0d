//! Casts, times and plays the chains of one case.

use std::ops::Range;

use super::neighbours;
use crate::base::rng::SeededRng;
use crate::model::case::investigation::TrueVerdict;
use crate::model::case::seed::CaseSeed;
use crate::simulate::incident::chain::{Chain, Setting};
use crate::simulate::incident::design::Design;
use crate::simulate::incident::library::Storylines;
use crate::simulate::incident::library::pair::{Hours, Neighbour, Shared};
use crate::simulate::incident::library::routine::Start;
use crate::simulate::incident::library::storyline::{Explanation, Storyline};
use crate::simulate::incident::outline::Outline;
use crate::simulate::incident::row::mentions;
use crate::simulate::incident::simulator::{FirstActor, Simulator};
use crate::simulate::incident::timing::{Timing, alerting_hours};
use crate::simulate::incident::truth::{HostRole, Table};
use crate::simulate::incident::world::World;
use crate::simulate::incident::{Played, intrusion};

/// How often a case has two, three and four phases.
const PHASES: [usize; 6] = [2, 2, 2, 3, 3, 4];
/// The pivots of a look-alike elsewhere.
const SHORT: (i64, i64) = (2, 5);

pub(in crate::simulate::incident) struct Scene<'a> {
    simulator: Simulator<'a>,
    structure: SeededRng,
    surface: SeededRng,
    /// The hosts and accounts on which the verdict turns.
    reserved: Vec<&'a str>,
}

impl<'a> Scene<'a> {
    /// Each `take` gives other steps and values.
    pub(in crate::simulate::incident) fn new(
        library: &'a Storylines,
        world: &'a World,
        case_seed: &CaseSeed<'_>,
        take: usize,
    ) -> Self {
        let purpose = format!("investigation {take}");
        let (structure, surface) = (case_seed.structure(&purpose), case_seed.surface(&purpose));
        let simulator = Simulator::for_storylines(library, world, structure.fork("scene"), surface.fork("scene"));
        Self { simulator, structure, surface, reserved: Vec::new() }
    }

    fn within(&mut self, period: Range<i64>) -> i64 {
        self.surface.between(period.start, period.end - 1)
    }

    /// The chain that the case is about.
    pub(in crate::simulate::incident) fn main(&mut self, design: Design<'a>) -> Played<Chain<'a>> {
        let world = self.simulator.world;
        let time = self.within(alerting_hours(world, world.calendar.last(), hours_of(design.explanation)));
        let phases = *self.structure.pick(&PHASES);
        let opening = self.simulator.cast_for(start_of(design.explanation), &design.storyline.reason);
        let (setting, outline) = match design.explanation {
            Explanation::Pair(pair) => {
                let alert = Some(&*design.storyline.alert);
                (
                    Setting::Pair(pair),
                    Outline::of_episode(&pair.episode, alert, design.pivots, phases, &mut self.structure),
                )
            }
            Explanation::Tracks(tracks) => {
                (Setting::Track, Outline::of_tracks(tracks, design.verdict, design.pivots, &mut self.structure)?)
            }
        };
        let timing = Timing::new(world, &outline, (opening.account, time), phases, &mut self.surface);
        let side = (setting, design.verdict == TrueVerdict::Malicious);
        let chain = Chain::play(&mut self.simulator, side, opening, (outline, timing), &mut self.surface)?;
        self.reserved = self.simulator.reserve_cast();
        // Familiar sites share addresses, and the inventory must not give one to two machines.
        for listed in chain.context.iter().filter(|event| event.table == Table::Assets) {
            let addresses = world.browsed().iter().map(|site| site.address.as_str());
            self.reserved.extend(addresses.filter(|address| mentions(&listed.line, address)));
        }
        Ok(chain)
    }

    /// The harmless side of an explanation, with its alert at about `time` or else in the working hours before. It is left
    /// out where the company is so small that its records would speak of those on whom the verdict turns.
    pub(super) fn look_alike(
        &mut self,
        storyline: &'a Storyline,
        explanation: &'a Explanation,
        time: i64,
    ) -> Played<Option<Chain<'a>>> {
        let (world, hours) = (self.simulator.world, hours_of(explanation));
        let time = match alerting_hours(world, world.day_of(time), hours).contains(&time) || hours == Hours::Any {
            true => time,
            false => self.within(alerting_hours(world, world.calendar.last() - 1, hours)),
        };
        let opening = self.simulator.cast_for(start_of(explanation), &storyline.reason);
        let (setting, outline) = match explanation {
            Explanation::Pair(pair) => {
                let (alert, pivots) = (Some(&*storyline.alert), self.structure.between(SHORT.0, SHORT.1) as usize);
                (Setting::Pair(pair), Outline::of_episode(&pair.episode, alert, pivots, 1, &mut self.structure))
            }
            Explanation::Tracks(tracks) => {
                let scripts = intrusion::draw(tracks, &tracks.look_alike, &(3..=4), &mut self.structure)?;
                let alerting = scripts.iter().position(|script| script.id == tracks.alert.id).unwrap_or_default();
                (Setting::Track, Outline::line(&scripts, alerting))
            }
        };
        let timing = Timing::new(world, &outline, (opening.account, time), 1, &mut self.surface);
        let chain = Chain::play(&mut self.simulator, (setting, false), opening, (outline, timing), &mut self.surface)?;
        let is_reserved = |name: &&str| {
            [opening.account, &opening.host.name].contains(name)
                || chain.context.iter().any(|event| mentions(&event.line, name))
        };
        let is_apart = !self.reserved.iter().any(is_reserved);
        Ok(is_apart.then_some(chain))
    }

    /// Work of so many steps on the alert's own host or account, which goes on for as long as the chain does.
    pub(in crate::simulate::incident) fn neighbour(
        &mut self,
        neighbour: &'a Neighbour,
        beside: &Chain<'a>,
        steps: usize,
    ) -> Played<Chain<'a>> {
        let (world, episode, alerted) = (self.simulator.world, &neighbour.episode, beside.alerted);
        let own = self.simulator.cast_for(episode.start, "");
        let desk = world.workstation_of(alerted.account).filter(|_| episode.start.host == HostRole::Workstation);
        let opening = match neighbour.shares {
            Shared::Host => FirstActor::new(alerted.host, own.account),
            Shared::Account => FirstActor::new(desk.unwrap_or(own.host), alerted.account),
            Shared::Both => FirstActor::new(alerted.host, alerted.account),
        };
        let outline = Outline::of_episode(episode, None, steps, beside.timing.briefings.len() + 1, &mut self.structure);
        let timing = neighbours::timing(world, &outline, opening.account, beside, &mut self.surface);
        let side = (Setting::Neighbour(episode), false);
        Chain::play(&mut self.simulator, side, opening, (outline, timing), &mut self.surface)
    }
}

fn hours_of(explanation: &Explanation) -> Hours {
    match explanation {
        Explanation::Pair(pair) => pair.hours,
        Explanation::Tracks(_) => Hours::Work,
    }
}

fn start_of(explanation: &Explanation) -> Start {
    match explanation {
        Explanation::Pair(pair) => pair.episode.start,
        Explanation::Tracks(tracks) => tracks.start,
    }
}
