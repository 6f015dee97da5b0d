//! An investigation case: a chain of an exact length, with look-alikes and ordinary work, on the company's last two days.

mod cover;
mod key;

use chrono::DateTime;

use super::chain::{Chain, Outline};
use super::design::Design;
use super::library::{Storyline, Storylines};
use super::shared::SharedCompany;
use super::simulator::Simulator;
use super::staging::{StagingInput, flood};
use super::truth::{Event, Step, Table};
use super::world::{HOUR, MINUTE, SECOND, World};
use super::{Played, intrusion};
use crate::base::error::Result;
use crate::base::rng::SeededRng;
use crate::model::case::checked;
use crate::model::case::investigation::TrueVerdict;
use crate::model::case::logs::Packer;
use crate::model::case::seed::CaseSeed;
use crate::model::case::staging::FirstPhase;
use cover::Cover;
use key::Lines;

/// From the last pivot to the first phase. It is the same under either verdict, and longer than any step.
const UNTIL_TAKEN_UP: i64 = 20 * MINUTE;
/// Look-alikes of other storylines, beside the one of its own that every case has.
const OTHER_DECOYS: usize = 2;
/// Longer than the steps before a look-alike's alert take.
const LEAD_IN: i64 = 80 * MINUTE;
/// Longer than a routine of the cover takes.
const LONGEST_COVER: i64 = HOUR;
/// Each phase of a case is filled up to so many events for each step that it could have, whatever its verdict.
const EVENTS_A_STEP: usize = 8;
/// The steps of a look-alike, or of an attacker who goes on.
const FEW_STEPS: usize = 4;

/// A case whose logs are yet to be written. Making one is cheap.
pub(super) struct Investigation<'a> {
    library: &'a Storylines,
    world: &'a World,
    case_seed: CaseSeed<'a>,
    design: Design<'a>,
    /// When the subject takes up the alert.
    taken_up: i64,
    pub(super) chain: Chain,
    links: Vec<Option<String>>,
    /// Look-alikes elsewhere in the organisation, so that an approved ticket for such work proves nothing by itself.
    /// The last comes with the second phase.
    decoys: Vec<Chain>,
}

/// A case of this company.
pub(crate) fn case(company: &SharedCompany, case_seed: &CaseSeed<'_>) -> Result<checked::Investigation> {
    let design = Design::of(&company.library, case_seed);
    let played = Investigation::designed(&company.library, &company.world, case_seed, design);
    played.and_then(|played| played.lay_over(company)).map_err(|fault| fault.error(design.storyline))
}

impl<'a> Investigation<'a> {
    /// Once in very many cases a link's value also turns up by chance elsewhere in the chain. New values mend that.
    pub(super) fn designed(
        library: &'a Storylines,
        world: &'a World,
        case_seed: &CaseSeed<'a>,
        design: Design<'a>,
    ) -> Played<Self> {
        Self::played(library, world, case_seed, design, "values")
            .or_else(|_| Self::played(library, world, case_seed, design, "new values"))
    }

    fn played(
        library: &'a Storylines,
        world: &'a World,
        case_seed: &CaseSeed<'a>,
        design: Design<'a>,
        values: &str,
    ) -> Played<Self> {
        let (mut structure, mut surface) = (case_seed.structure("investigation"), case_seed.surface("investigation"));
        let mut simulator = Simulator::for_storylines(library, world, structure.fork("scene"), surface.fork(values));

        // All that the alert shows is settled before the verdict has any say.
        let day = world.calendar.last();
        let alert_time = world.local_time(day, structure.between(10, 12)) + surface.between(0, HOUR - 1);
        let opening = simulator.cast_for(design.storyline);
        let others = library.storylines.iter().filter(|other| other.alert.id != design.storyline.alert.id);
        let mut others = structure.sample(others, OTHER_DECOYS + 1);
        let (spare, later) = (others.pop(), structure.pick(&library.storylines));
        let day_before = |structure: &mut SeededRng| world.local_time(day - 1, structure.between(10, 15));
        let mut decoys = Vec::new();
        for storyline in std::iter::once(design.storyline).chain(others) {
            decoys.push(decoy(storyline, day_before(&mut structure), &mut simulator, &mut structure, &mut surface)?);
        }

        let (scripts, alerting) = design.draw(&mut structure)?;
        let mut times = around(alert_time, alerting, scripts.len(), &mut surface);
        let taken_up = (times[design.pivots] + UNTIL_TAKEN_UP) / SECOND * SECOND;
        times.iter_mut().skip(design.pivots + 1).for_each(|time| *time += UNTIL_TAKEN_UP);
        let hostile = design.verdict == TrueVerdict::Malicious;
        let chain = Chain::play(&mut simulator, &Outline { opening, scripts, times, alerting, hostile })?;
        // Harmless work ends in a ticket, so an attack gets one more look-alike, or the count of tickets would tell them apart.
        if let Some(storyline) = spare.filter(|_| hostile) {
            decoys.push(decoy(storyline, day_before(&mut structure), &mut simulator, &mut structure, &mut surface)?);
        }
        decoys.push(decoy(later, taken_up + LEAD_IN, &mut simulator, &mut structure, &mut surface)?);
        let links = chain.links()?;
        Ok(Self { library, world, case_seed: *case_seed, design, taken_up, chain, links, decoys })
    }

    /// Ordinary work that fills each phase up to a size in which the verdict has no say.
    fn cover(&self) -> Played<Vec<Event>> {
        let count = |steps: &[Step]| steps.iter().flat_map(Step::all_events).count();
        let of_chains = |chains: &[Chain]| chains.iter().map(|chain| count(&chain.steps)).sum::<usize>();
        let (pivots, sequel) = self.chain.steps.split_at(self.design.pivots + 1);
        let earlier = &self.decoys[..self.decoys.len() - 1];
        let spare = earlier.get(1 + OTHER_DECOYS..).unwrap_or_default();
        let mut rng = self.case_seed.structure("amount of cover");
        let mut lacking = |steps: usize, events: usize| {
            let least = rng.between(10, 40) as usize;
            (steps * EVENTS_A_STEP + least).saturating_sub(events).max(least / 2)
        };
        let (early, late) =
            (lacking(pivots.len() + FEW_STEPS, count(pivots) + of_chains(spare)), lacking(FEW_STEPS, count(sequel)));

        let (day, now) = (self.world.calendar.last(), self.taken_up);
        let morning = self.world.local_time(day, 9);
        let so_far =
            [self.world.local_time(day - 1, 9)..self.world.local_time(day - 1, 15), morning..now - LONGEST_COVER];
        let mut cover = Cover::new(self.library, self.world, &self.case_seed);
        let afterwards = now + MINUTE..now + HOUR;
        Ok([cover.work(early, &so_far)?, cover.work(late, &[afterwards])?].concat())
    }

    fn lay_over(&self, company: &SharedCompany) -> Played<checked::Investigation> {
        let cover = self.cover()?;
        let steps = self.chain.steps.iter().chain(self.decoys.iter().flat_map(|decoy| &decoy.steps));
        let events: Vec<&Event> = steps.flat_map(Step::all_events).chain(&cover).collect();
        let mut order: Vec<usize> = (0..events.len()).collect();
        order.sort_by_key(|position| events[*position].time);
        let mut packers: Vec<Packer> = Table::ALL.iter().map(|_| Packer::default()).collect();
        let (mut lines, mut early) = (vec![0; events.len()], [0; Table::ALL.len()]);
        for position in order {
            let Event { table, time, line } = events[position];
            lines[position] = packers[*table as usize].add(line);
            early[*table as usize] += u64::from(time.timestamp_millis() <= self.taken_up);
        }
        // The chain's events come first.
        let mut places = events.iter().map(|event| event.table).zip(lines);
        let of_step = |step: &Step| places.by_ref().take(step.all_events().count()).collect();
        let mut file = self.file(&company.tables, &self.chain.steps.iter().map(of_step).collect::<Vec<Lines>>());

        let by_table =
            |count: &dyn Fn(Table) -> u64| company.tables.iter().map(|it| (it.word().to_owned(), count(*it))).collect();
        let first_phase = FirstPhase {
            time: DateTime::from_timestamp_millis(self.taken_up),
            lines: by_table(&|table| early[table as usize]),
            company: by_table(&|table| company.lines_by(table, self.taken_up)),
        };
        let own_alerts = self.decoys.iter().rev().skip(1).map(|decoy| decoy.alert.clone()).collect();
        let false_alerts =
            flood(own_alerts, company.alerts_by(self.taken_up), &mut self.case_seed.structure("false alerts"));
        let cast = StagingInput { world: self.world, chain: &self.chain, decoys: &self.decoys, key: &file.key };
        file.staging = cast.stage(first_phase, false_alerts, &mut self.case_seed.structure("bystanders"));
        let logs = company.tables.iter().map(|table| std::mem::take(&mut packers[*table as usize]).finish());
        let mut case = checked::Investigation::new(file, logs.collect());
        case.lay_over(&company.logs);
        Ok(case)
    }
}

/// Plays a storyline's look-alike, with its alert in the hour from `earliest`.
fn decoy<'a>(
    storyline: &'a Storyline,
    earliest: i64,
    simulator: &mut Simulator<'a>,
    structure: &mut SeededRng,
    surface: &mut SeededRng,
) -> Played<Chain> {
    let scripts = intrusion::draw(storyline, &storyline.look_alike, &(3..=4), structure)?;
    let alerting = scripts.iter().position(|script| script.id == storyline.alert.id).unwrap_or_default();
    let time = earliest + surface.between(0, HOUR - 1);
    let times = around(time, alerting, scripts.len(), surface);
    let outline = Outline { opening: simulator.cast_for(storyline), scripts, times, alerting, hostile: false };
    Chain::play(simulator, &outline)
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
