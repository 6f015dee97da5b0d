//! An investigation case: a chain, with neighbours, look-alikes and ordinary work, laid over the company's last days.

mod cover;
mod key;
mod neighbours;
pub(super) mod scene;

use std::collections::HashMap;

use chrono::DateTime;

use super::Played;
use super::chain::{Chain, is_lost};
use super::design::{Design, PIVOTS};
use super::library::Storylines;
use super::library::storyline::Explanation;
use super::links::Link;
use super::shared::SharedCompany;
use super::staging::{StagingInput, flood};
use super::truth::{Event, Table};
use super::world::{HOUR, MINUTE, World};
use crate::base::error::Result;
use crate::model::case::checked;
use crate::model::case::investigation::TrueVerdict;
use crate::model::case::logs::Packer;
use crate::model::case::seed::CaseSeed;
use crate::model::case::staging::PhaseEnd;
use cover::Cover;
use scene::Scene;

/// Some steps that are drawn together cannot be played together, as when a value turns up twice by chance.
const TAKES: usize = 6;
/// Look-alikes of other storylines, beside the one of its own that every case has.
const OTHER_LOOK_ALIKES: usize = 3;
/// Longer than a routine of the cover takes.
const LONGEST_COVER: i64 = HOUR;
/// A case whose two sides take different steps is filled up to so many events for each step that it could have.
const EVENTS_A_STEP: usize = 8;
/// The steps of a look-alike, or of an attacker who goes on.
const FEW_STEPS: usize = 4;

/// A case whose logs are yet to be written. Making one is cheap.
pub(super) struct Investigation<'a> {
    library: &'a Storylines,
    world: &'a World,
    case_seed: CaseSeed<'a>,
    design: Design<'a>,
    pub(super) chain: Chain<'a>,
    links: Vec<Option<Link>>,
    /// Harmless work that looks as hostile as the chain: on the alert's own host and account, and elsewhere.
    others: Vec<Chain<'a>>,
}

/// A case of this company.
pub(crate) fn case(
    company: &SharedCompany,
    case_seed: &CaseSeed<'_>,
    design: Design<'_>,
) -> Result<checked::Investigation> {
    let take = |take| Investigation::played(&company.library, &company.world, case_seed, design, take);
    let played = (1..TAKES).fold(take(0), |played, number| played.or_else(|_| take(number)));
    played.and_then(|played| played.lay_over(company)).map_err(|fault| fault.error(&design.storyline.id))
}

impl<'a> Investigation<'a> {
    fn played(
        library: &'a Storylines,
        world: &'a World,
        case_seed: &CaseSeed<'a>,
        design: Design<'a>,
        take: usize,
    ) -> Played<Self> {
        let mut scene = Scene::new(library, world, case_seed, take);
        let chain = scene.main(design)?;
        let links = chain.links()?;
        let (mut rng, mut others) = (case_seed.structure(&format!("other work {take}")), Vec::new());
        if let Explanation::Pair(pair) = design.explanation {
            for neighbour in neighbours::draw(&library.neighbours, pair, &chain, &mut rng) {
                others.push(scene.neighbour(neighbour, &chain, neighbours::pivots(design.pivots))?);
            }
        }
        let taken_up = chain.timing.briefings[0];
        let storylines = rng.sample(&library.storylines, OTHER_LOOK_ALIKES);
        let mut look_alikes = Vec::from_iter(storylines.into_iter().map(|it| (it, rng.pick(&it.explanations))));
        look_alikes.push((design.storyline, design.explanation));
        // A track of harmless work ends in a ticket, so its attack gets one more, or their count would tell them apart.
        if matches!(design.explanation, Explanation::Tracks(_)) && design.verdict == TrueVerdict::Malicious {
            look_alikes.push((design.storyline, design.explanation));
        }
        for (number, (storyline, explanation)) in look_alikes.into_iter().enumerate() {
            // The first comes with the second phase. The others' alerts are as old as a case's own might be.
            let age = rng.between(25 * MINUTE, 70 * MINUTE) + *rng.pick(&PIVOTS) as i64 * 4 * MINUTE;
            let time = taken_up + if number == 0 { 10 * MINUTE } else { -age };
            others.extend(scene.look_alike(storyline, explanation, time)?);
        }
        Ok(Self { library, world, case_seed: *case_seed, design, chain, links, others })
    }

    /// Ordinary work, in an amount in which the verdict has no say.
    fn cover(&self) -> Played<Vec<Event>> {
        let now = self.chain.timing.briefings[0];
        let is_pair = matches!(self.design.explanation, Explanation::Pair(_));
        let mut rng = self.case_seed.structure("amount of cover");
        let mut lacking = |steps: usize, is_late: bool| {
            let least = rng.between(10, 40) as usize;
            let events = self.chain.events().filter(|event| (event.time.timestamp_millis() > now) == is_late).count();
            if is_pair { least } else { (steps * EVENTS_A_STEP + least).saturating_sub(events).max(least / 2) }
        };
        let (early, late) = (lacking(self.design.pivots + 1 + FEW_STEPS, false), lacking(FEW_STEPS, true));
        let yesterday = self.world.calendar.last() - 1;
        let so_far = self.world.local_time(yesterday, 9)..self.world.local_time(yesterday, 15);
        let (lately, afterwards) = (now - 3 * LONGEST_COVER..now - LONGEST_COVER, now + MINUTE..now + HOUR);
        let mut cover = Cover::new(self.library, self.world, &self.case_seed);
        Ok([cover.work(early, &[so_far, lately])?, cover.work(late, &[afterwards])?].concat())
    }

    fn lay_over(&self, company: &SharedCompany) -> Played<checked::Investigation> {
        let cover = self.cover()?;
        let all = self.chain.events().chain(self.others.iter().flat_map(Chain::events)).chain(&cover);
        let mut events = Vec::from_iter(all.filter(|it| self.chain.hole.iter().all(|hole| !is_lost(hole, it))));
        events.sort_by_key(|event| event.time);
        let mut packers: Vec<Packer> = Table::ALL.iter().map(|_| Packer::default()).collect();
        let numbered = events.iter().map(|event| (event.line.as_str(), packers[event.table as usize].add(&event.line)));
        let mut file = self.file(&company.tables, &HashMap::from_iter(numbered));

        let by_table =
            |count: &dyn Fn(Table) -> u64| company.tables.iter().map(|it| (it.word().to_owned(), count(*it))).collect();
        let until = |time: &i64| {
            let so_far = &events[..events.partition_point(|event| event.time.timestamp_millis() <= *time)];
            PhaseEnd {
                time: DateTime::from_timestamp_millis(*time),
                lines: by_table(&|table| so_far.iter().filter(|event| event.table == table).count() as u64),
                company: by_table(&|table| company.lines_by(table, *time)),
            }
        };
        let taken_up = self.chain.timing.briefings[0];
        let raised = self.others.iter().filter(|other| !other.alert.is_empty() && other.timing.alerted < taken_up);
        let own_alerts = raised.map(|other| other.alert.clone()).collect();
        let false_alerts =
            flood(own_alerts, company.alerts_by(taken_up), &mut self.case_seed.structure("false alerts"));
        let cast = StagingInput { world: self.world, chain: &self.chain, others: &self.others, key: &file.key };
        let phases = self.chain.timing.briefings.iter().map(until).collect();
        file.staging = cast.stage(phases, false_alerts, &mut self.case_seed.structure("bystanders"));
        let logs = company.tables.iter().map(|table| std::mem::take(&mut packers[*table as usize]).finish());
        let mut case = checked::Investigation::new(file, logs.collect());
        case.lay_over(&company.logs);
        Ok(case)
    }
}
