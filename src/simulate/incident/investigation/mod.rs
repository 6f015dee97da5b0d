//! An investigation case: a chain of an exact length, inside two days of ordinary logs.

mod key;

use std::collections::BTreeMap;

use chrono::DateTime;

use super::background::{Background, slots};
use super::chain::{Alert, Chain, Outline, raise};
use super::design::Design;
use super::library::{Storyline, Storylines};
use super::simulator::Simulator;
use super::staging::{Flood, StagingInput};
use super::truth::{Event, Table};
use super::world::{HOUR, MINUTE, World};
use super::{Played, intrusion};
use crate::base::error::Result;
use crate::base::rng::SeededRng;
use crate::model::case::investigation::{InvestigationFile, TrueVerdict};
use crate::model::case::seed::CaseSeed;
use crate::model::case::staging::FirstPhase;
use key::Lines;

/// From the last pivot to the first phase. It is the same under either verdict, and longer than any step.
const UNTIL_TAKEN_UP: i64 = 20 * MINUTE;
/// Look-alikes of other storylines, beside the one of its own that every case has.
const OTHER_DECOYS: usize = 2;

/// A case whose logs are yet to be written. Making one is cheap.
pub(crate) struct Investigation<'a> {
    library: &'a Storylines,
    case_seed: CaseSeed<'a>,
    design: Design<'a>,
    world: World,
    /// The day of the alert, where Monday is 0. The logs also cover the day before.
    day: i64,
    /// When the subject takes up the alert.
    taken_up: i64,
    pub(super) chain: Chain,
    links: Vec<Option<String>>,
    /// Look-alikes elsewhere in the organisation, so that an approved ticket for such work proves nothing by itself.
    decoys: Vec<Chain>,
}

impl<'a> Investigation<'a> {
    pub(crate) fn new(library: &'a Storylines, case_seed: &CaseSeed<'a>) -> Result<Self> {
        let design = Design::of(library, case_seed);
        Self::designed(library, case_seed, design).map_err(|fault| fault.error(design.storyline))
    }

    /// Once in very many cases a link's value also turns up by chance elsewhere in the chain. New values mend that.
    pub(super) fn designed(library: &'a Storylines, case_seed: &CaseSeed<'a>, design: Design<'a>) -> Played<Self> {
        Self::played(library, case_seed, design, "values")
            .or_else(|_| Self::played(library, case_seed, design, "new values"))
    }

    fn played(library: &'a Storylines, case_seed: &CaseSeed<'a>, design: Design<'a>, values: &str) -> Played<Self> {
        let world = World::new(case_seed, "investigation");
        let (mut structure, mut surface) = (case_seed.structure("investigation"), case_seed.surface("investigation"));
        let mut simulator = Simulator::for_storylines(library, &world, structure.fork("scene"), surface.fork(values));

        // All that the alert shows is settled before the verdict has any say.
        let day = structure.between(1, 4);
        let alert_time = world.local_time(day, structure.between(10, 12)) + surface.between(0, HOUR - 1);
        let opening = simulator.cast_for(design.storyline);
        let others = library.storylines.iter().filter(|other| other.alert.id != design.storyline.alert.id);
        let mut others = structure.sample(others, OTHER_DECOYS + 1);
        let spare = others.pop();
        let mut decoys = Vec::new();
        for storyline in std::iter::once(design.storyline).chain(others) {
            decoys.push(decoy(storyline, world.local_time(day - 1, 10), &mut simulator, &mut structure, &mut surface)?);
        }

        let (scripts, alerting) = design.draw(&mut structure)?;
        let mut times = around(alert_time, alerting, scripts.len(), &mut surface);
        let taken_up = times[design.pivots] + UNTIL_TAKEN_UP;
        times.iter_mut().skip(design.pivots + 1).for_each(|time| *time += UNTIL_TAKEN_UP);
        let hostile = design.verdict == TrueVerdict::Malicious;
        let chain = Chain::play(&mut simulator, &Outline { opening, scripts, times, alerting, hostile })?;
        // Harmless work ends in a ticket, so an attack gets one more look-alike, or the count of tickets would tell them apart.
        if let Some(storyline) = spare.filter(|_| hostile) {
            decoys.push(decoy(storyline, world.local_time(day - 1, 10), &mut simulator, &mut structure, &mut surface)?);
        }
        let links = chain.links()?;
        Ok(Self { library, case_seed: *case_seed, design, world, day, taken_up, chain, links, decoys })
    }

    pub(crate) fn id(&self) -> String {
        self.case_seed.investigation_id()
    }

    pub(crate) fn organisation(&self) -> &super::truth::Organisation {
        &self.world.organisation
    }

    /// Hands about `events` lines to `sink` in the order of time, and gives the case that points into them.
    pub(crate) fn write(
        &self,
        events: u64,
        mut sink: impl FnMut(Table, &str) -> Result<()>,
    ) -> Result<InvestigationFile> {
        let (mut written, mut by_first_phase) = ([0; Table::ALL.len()], [0; Table::ALL.len()]);
        let mut lines = vec![Lines::new(); self.chain.steps.len()];
        let write = |event: &Event, step: Option<usize>| {
            written[event.table as usize] += 1;
            by_first_phase[event.table as usize] += u64::from(event.time.timestamp_millis() <= self.taken_up);
            if let Some(step) = step {
                lines[step].push((event.table, written[event.table as usize]));
            }
            sink(event.table, &event.line)
        };
        let mut false_alerts: Vec<Alert> = self.decoys.iter().map(|decoy| decoy.alert.clone()).collect();
        let mut flood = Flood::new(self.case_seed.structure("false alerts"));
        self.stream(events, write, |event, alert| flood.offer(alert, event.time.timestamp_millis() <= self.taken_up))?;
        false_alerts.extend(flood.take(false_alerts.len()));
        let mut file = self.file(&lines);
        let first_phase = FirstPhase {
            time: DateTime::from_timestamp(self.taken_up / 1000, 0),
            lines: Table::ALL.iter().map(|table| table.word().to_owned()).zip(by_first_phase).collect(),
        };
        let cast = StagingInput { world: &self.world, chain: &self.chain, decoys: &self.decoys, key: &file.key };
        file.staging = cast.stage(first_phase, false_alerts, &mut self.case_seed.structure("bystanders"));
        Ok(file)
    }

    /// Merges the planted events into the background. `write` also learns which step of the chain an event is part of.
    fn stream(
        &self,
        events: u64,
        mut write: impl FnMut(&Event, Option<usize>) -> Result<()>,
        mut alerted: impl FnMut(&Event, Alert),
    ) -> Result<()> {
        let chained = self.chain.steps.iter().enumerate().map(|(position, step)| (step, Some(position)));
        let planted = chained.chain(self.decoys.iter().flat_map(|decoy| &decoy.steps).map(|step| (step, None)));
        let planted =
            planted.flat_map(|(step, position)| step.all_events().map(move |event| (event.clone(), position)));
        let mut pending = Pending::default();
        planted.for_each(|(event, position)| pending.add(event, position));

        let mut background = Background::new(self.library, &self.world, &self.case_seed);
        let planted = pending.added;
        for slot in slots(&self.world, self.day - 1..=self.day, events.saturating_sub(planted)) {
            while pending.added - planted < slot.quota {
                for (script, output) in background.next(&slot).map_err(|fault| fault.error(self.design.storyline))? {
                    if let Some(alert) = raise(script, &output.events, &output) {
                        alerted(&output.events[0], alert);
                    }
                    output.into_events().for_each(|event| pending.add(event, None));
                }
            }
            pending.release(slot.end, &mut write)?;
        }
        pending.release(i64::MAX, &mut write)
    }
}

/// Plays a storyline's look-alike, with its alert in the six hours from `earliest`.
fn decoy<'a>(
    storyline: &'a Storyline,
    earliest: i64,
    simulator: &mut Simulator<'a>,
    structure: &mut SeededRng,
    surface: &mut SeededRng,
) -> Played<Chain> {
    let scripts = intrusion::draw(storyline, &storyline.look_alike, &(3..=4), structure)?;
    let alerting = scripts.iter().position(|script| script.id == storyline.alert.id).unwrap_or_default();
    let time = earliest + structure.between(0, 5) * HOUR + surface.between(0, HOUR - 1);
    let times = around(time, alerting, scripts.len(), surface);
    let outline = Outline { opening: simulator.cast_for(storyline), scripts, times, alerting, hostile: false };
    Chain::play(simulator, &outline)
}

/// Events that wait for all earlier ones to be made.
#[derive(Default)]
struct Pending {
    /// By the slot of time that they fall in.
    events: BTreeMap<i64, Vec<(i64, Event, Option<usize>)>>,
    added: u64,
}

impl Pending {
    const SPAN: i64 = 5 * MINUTE;

    fn add(&mut self, event: Event, step: Option<usize>) {
        let time = event.time.timestamp_millis();
        self.events.entry(time / Self::SPAN).or_default().push((time, event, step));
        self.added += 1;
    }

    fn release(&mut self, before: i64, write: &mut impl FnMut(&Event, Option<usize>) -> Result<()>) -> Result<()> {
        let later = self.events.split_off(&(before / Self::SPAN));
        for mut events in std::mem::replace(&mut self.events, later).into_values() {
            events.sort_by_key(|(time, ..)| *time);
            events.iter().try_for_each(|(_, event, step)| write(event, *step))?;
        }
        Ok(())
    }
}

/// Times for `count` steps, of which the one at `alerting` comes at `time`.
fn around(time: i64, alerting: usize, count: usize, rng: &mut SeededRng) -> Vec<i64> {
    let mut elapsed = 0;
    let mut next = || {
        elapsed += rng.between(5 * MINUTE, 25 * MINUTE);
        elapsed
    };
    let offsets: Vec<i64> = (0..count).map(|_| next()).collect();
    offsets.iter().map(|offset| time + offset - offsets[alerting]).collect()
}
