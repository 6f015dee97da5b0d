//! An investigation case: a chain of an exact length, inside two days of ordinary logs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use chrono::DateTime;

use super::background::{Background, slots};
use super::chain::{Alert, Chain, Outline, raise};
use super::library::Storyline;
use super::library::plot::Plot;
use super::library::script::Script;
use super::scene::{Scene, mentions};
use super::staging::{Cast, Flood};
use super::world::{HOUR, MINUTE, World};
use super::{AccountRole, Dice, Event, Fault, HostRole, Played, Recipe, Step, Storylines, Table, intrusion};
use crate::case::incident::{FirstPhase, Staging};
use crate::case::investigation::{ChainStep, InvestigationFile, Key, Log, Priority, TrailStep, Verdict};
use crate::case::{Kind, Labeller, Source};
use crate::error::Result;

pub(crate) const DEFAULT_EVENTS: u64 = 10_000;
pub(crate) const PIVOTS: [usize; 4] = [2, 4, 8, 16];
/// Steps before the alert. The rest come after it, so that most pivots lie on one arm.
const MOST_BEFORE: usize = 2;
/// From the last pivot to the first phase. It is the same under either verdict, and longer than any step.
const UNTIL_TAKEN_UP: i64 = 20 * MINUTE;
const ON_A_HOST: [Table; 3] = [Table::Sysmon, Table::Security, Table::Auditd];
const IN_THE_CLOUD: [Table; 3] = [Table::Signin, Table::CloudAudit, Table::Cloudtrail];
static COLUMNS: LazyLock<BTreeMap<Table, Vec<String>>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("../../../storylines/columns.yaml")).expect("tests read the embedded columns")
});
const LONGEST_SEQUEL: usize = 3;
/// Look-alikes of other storylines, beside the one of its own that every case has.
const OTHER_DECOYS: usize = 2;

/// What a case is about.
#[derive(Clone, Copy)]
pub(super) struct Design<'a> {
    pub(super) storyline: &'a Storyline,
    pub(super) verdict: Verdict,
    pub(super) pivots: usize,
}

impl<'a> Design<'a> {
    /// Each storyline is benign once in three rounds, and meets every pair of verdict and length once in twelve.
    pub(super) fn of(library: &'a Storylines, recipe: &Recipe<'_>) -> Self {
        let three = recipe.index / 3;
        let turn = Recipe { index: three, ..*recipe }.structure("turn").below(3);
        let place = (three * 3).wrapping_add((recipe.index % 3 + turn) % 3);
        let count = library.storylines.len() as u64;
        let cell = (place / count + place % count) % 12;
        Self {
            storyline: library.in_turn(recipe.seed, place),
            verdict: if cell.is_multiple_of(3) { Verdict::Benign } else { Verdict::Malicious },
            pivots: PIVOTS[(cell % 4) as usize],
        }
    }

    /// The steps, and the position of the alert's. That position is the same under either verdict.
    fn draw(&self, dice: &mut Dice) -> Played<(Vec<&'a Script>, usize)> {
        let Storyline { attack, look_alike, alert, .. } = self.storyline;
        let fits = |before: &usize| {
            [attack, look_alike]
                .iter()
                .all(|track| track.before.lengths.has(*before) && track.to_the_end.lengths.has(self.pivots - before))
        };
        let before = (0..=(self.pivots / 2).min(MOST_BEFORE)).rfind(fits).ok_or_else(|| {
            let cause = format!("the attack and the look-alike cannot both have {} steps", self.pivots + 1);
            Fault::new(cause, "let both have one step in `before`, and 1, 3, 7 or 15 in `after` and `end` together")
        })?;
        let after = self.pivots - before;
        let is_cut_short = dice.chance(35);
        // An attacker goes on for a step or two past the pivots, unless the subject stops them first.
        let with_sequel = |rest: &Plot| (after + 1..=after + LONGEST_SEQUEL).find(|length| rest.lengths.has(*length));
        let unfinished = with_sequel(&attack.after).filter(|_| is_cut_short);
        let (track, rest, length) = match (self.verdict, unfinished) {
            (Verdict::Benign, _) => (look_alike, &look_alike.to_the_end, after),
            (Verdict::Malicious, Some(length)) => (attack, &attack.after, length),
            (Verdict::Malicious, None) => {
                (attack, &attack.to_the_end, with_sequel(&attack.to_the_end).unwrap_or(after))
            }
        };
        let mut scripts = Vec::new();
        track.before.draw(before, dice, &mut scripts);
        scripts.push(alert);
        rest.draw(length, dice, &mut scripts);
        Ok((scripts, before))
    }
}

/// A case whose logs are yet to be written. Making one is cheap.
pub(crate) struct Investigation<'a> {
    library: &'a Storylines,
    recipe: Recipe<'a>,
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

/// Where a step's events ended up.
type Lines = Vec<(Table, u64)>;

impl<'a> Investigation<'a> {
    pub(crate) fn new(library: &'a Storylines, recipe: &Recipe<'a>) -> Result<Self> {
        let design = Design::of(library, recipe);
        Self::designed(library, recipe, design).map_err(|fault| fault.error(design.storyline))
    }

    /// Once in very many cases a link's value also turns up by chance elsewhere in the chain. New values mend that.
    pub(super) fn designed(library: &'a Storylines, recipe: &Recipe<'a>, design: Design<'a>) -> Played<Self> {
        Self::played(library, recipe, design, "values").or_else(|_| Self::played(library, recipe, design, "new values"))
    }

    fn played(library: &'a Storylines, recipe: &Recipe<'a>, design: Design<'a>, values: &str) -> Played<Self> {
        let world = World::new(recipe, "investigation");
        let (mut structure, mut surface) = (recipe.structure("investigation"), recipe.surface("investigation"));
        let mut scene = Scene::for_storylines(library, &world, structure.fork("scene"), surface.fork(values));

        // All that the alert shows is settled before the verdict has any say.
        let day = structure.between(1, 4);
        let alert_time = world.local_time(day, structure.between(10, 12)) + surface.between(0, HOUR - 1);
        let opening = scene.cast_for(design.storyline);
        let others = library.storylines.iter().filter(|other| other.alert.id != design.storyline.alert.id);
        let mut others = structure.sample(others, OTHER_DECOYS + 1);
        let spare = others.pop();
        let mut decoys = Vec::new();
        for storyline in std::iter::once(design.storyline).chain(others) {
            decoys.push(decoy(storyline, world.local_time(day - 1, 10), &mut scene, &mut structure, &mut surface)?);
        }

        let (scripts, alerting) = design.draw(&mut structure)?;
        let mut times = around(alert_time, alerting, scripts.len(), &mut surface);
        let taken_up = times[design.pivots] + UNTIL_TAKEN_UP;
        times.iter_mut().skip(design.pivots + 1).for_each(|time| *time += UNTIL_TAKEN_UP);
        let hostile = design.verdict == Verdict::Malicious;
        let chain = Chain::play(&mut scene, &Outline { opening, scripts, times, alerting, hostile })?;
        // Harmless work ends in a ticket, so an attack gets one more look-alike, or the count of tickets would tell them apart.
        if let Some(storyline) = spare.filter(|_| hostile) {
            decoys.push(decoy(storyline, world.local_time(day - 1, 10), &mut scene, &mut structure, &mut surface)?);
        }
        let links = chain.links()?;
        Ok(Self { library, recipe: *recipe, design, world, day, taken_up, chain, links, decoys })
    }

    pub(crate) fn id(&self) -> String {
        self.recipe.investigation_id()
    }

    pub(crate) fn organisation(&self) -> &super::Organisation {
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
        let mut flood = Flood::new(self.recipe.structure("false alerts"));
        self.stream(events, write, |event, alert| flood.offer(alert, event.time.timestamp_millis() <= self.taken_up))?;
        false_alerts.extend(flood.take(false_alerts.len()));
        let mut file = self.file(&lines);
        let first_phase = FirstPhase {
            time: DateTime::from_timestamp(self.taken_up / 1000, 0),
            lines: Table::ALL.iter().map(|table| table.name().to_owned()).zip(by_first_phase).collect(),
        };
        let cast = Cast { world: &self.world, chain: &self.chain, decoys: &self.decoys, key: &file.key };
        file.staging = cast.stage(first_phase, false_alerts, &mut self.recipe.structure("bystanders"));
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
            planted.flat_map(|(step, position)| step.events.iter().map(move |event| (event.clone(), position)));
        let mut pending = Pending::default();
        planted.for_each(|(event, position)| pending.add(event, position));

        let mut background = Background::new(self.library, &self.world, &self.recipe);
        let planted = pending.added;
        for slot in slots(&self.world, self.day - 1..=self.day, events.saturating_sub(planted)) {
            while pending.added - planted < slot.quota {
                for (script, take) in background.next(&slot).map_err(|fault| fault.error(self.design.storyline))? {
                    if let Some(alert) = raise(script, &take.events, &take) {
                        alerted(&take.events[0], alert);
                    }
                    take.events.into_iter().for_each(|event| pending.add(event, None));
                }
            }
            pending.release(slot.end, &mut write)?;
        }
        pending.release(i64::MAX, &mut write)
    }

    fn file(&self, lines: &[Lines]) -> InvestigationFile {
        let id = self.id();
        let log = |table: &Table| Log {
            columns: COLUMNS[table].clone(),
            ..Log::new(table.name(), format!("logs/{id}-{}.jsonl", table.name()))
        };
        let trail = lines.iter().enumerate().map(|(position, lines)| self.trail_step(position, lines));
        let key = match self.design.verdict {
            Verdict::Benign => Key {
                priority: Some(Priority::Low),
                affected: Some(Vec::new()),
                trail: Some(trail.collect()),
                ..Key::of(Verdict::Benign)
            },
            Verdict::Malicious => {
                let chain: Vec<ChainStep> =
                    self.chain.steps.iter().zip(trail).map(|(step, found)| self.chain_step(step, found)).collect();
                let mut affected: Vec<String> =
                    chain.iter().flat_map(|step| [&step.host, &step.account]).flatten().cloned().collect();
                affected.sort();
                affected.dedup();
                let priority = Some(Priority::of(&chain));
                Key { priority, affected: Some(affected), chain: Some(chain), ..Key::of(Verdict::Malicious) }
            }
        };
        InvestigationFile {
            format: 1,
            logs: Table::ALL.iter().map(log).collect(),
            id,
            kind: Kind::Investigation,
            alert: self.chain.alert.clone(),
            source: Some(Source {
                name: Some("huntproof".to_owned()),
                labelled_by: Some(Labeller::Generator),
                licence: None,
                origin: None,
            }),
            storyline: Some(self.design.storyline.id.clone()),
            key,
            staging: Staging::default(),
        }
    }

    fn trail_step(&self, position: usize, lines: &Lines) -> TrailStep {
        let step = &self.chain.steps[position];
        let mut events: BTreeMap<String, Vec<u64>> = BTreeMap::new();
        for (table, line) in lines {
            events.entry(table.name().to_owned()).or_default().push(*line);
        }
        TrailStep {
            time: step.time,
            host: step.host.clone(),
            account: step.account.clone(),
            link: self.links[position].clone(),
            from: self.chain.nearer(position),
            events,
        }
    }

    fn chain_step(&self, step: &Step, found: TrailStep) -> ChainStep {
        let linked = |event: &&Event| found.link.as_ref().is_none_or(|link| mentions(&event.line, link));
        let table = step.events.iter().find(linked).map_or("", |event| event.table.name());
        // A host that only answered a request, or a person who only got a mail, is not yet the attacker's.
        let shows = |tables: &[Table]| step.events.iter().any(|event| tables.contains(&event.table));
        let host = found.host.filter(|_| shows(&ON_A_HOST));
        let account = found.account.filter(|_| shows(&ON_A_HOST) || shows(&IN_THE_CLOUD));
        let on_server =
            host.as_ref().and_then(|host| self.world.host(host)).is_some_and(|host| host.role != HostRole::Workstation);
        let as_admin = account.as_ref().is_some_and(|name| self.world.role_of(name) == Some(AccountRole::Admin));
        ChainStep {
            technique: step.technique.clone().unwrap_or_default(),
            entity: step.host.clone().or_else(|| step.account.clone()).unwrap_or_default(),
            table: table.to_owned(),
            lines: found.events.get(table).cloned().unwrap_or_default(),
            also: step.also.clone(),
            time: Some(found.time),
            host,
            account,
            link: found.link,
            from: found.from,
            events: found.events,
            indicators: step.indicators.clone(),
            persistence: step.persistence.clone(),
            damage: step.damage,
            privileged: on_server || as_admin || !step.facts.escalation.is_empty(),
        }
    }
}

/// Plays a storyline's look-alike, with its alert in the six hours from `earliest`.
fn decoy<'a>(
    storyline: &'a Storyline,
    earliest: i64,
    scene: &mut Scene<'a>,
    structure: &mut Dice,
    surface: &mut Dice,
) -> Played<Chain> {
    let scripts = intrusion::draw(storyline, &storyline.look_alike, &(3..=4), structure)?;
    let alerting = scripts.iter().position(|script| script.id == storyline.alert.id).unwrap_or_default();
    let time = earliest + structure.between(0, 5) * HOUR + surface.between(0, HOUR - 1);
    let times = around(time, alerting, scripts.len(), surface);
    let outline = Outline { opening: scene.cast_for(storyline), scripts, times, alerting, hostile: false };
    Chain::play(scene, &outline)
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
fn around(time: i64, alerting: usize, count: usize, dice: &mut Dice) -> Vec<i64> {
    let mut elapsed = 0;
    let mut next = || {
        elapsed += dice.between(5 * MINUTE, 25 * MINUTE);
        elapsed
    };
    let offsets: Vec<i64> = (0..count).map(|_| next()).collect();
    offsets.iter().map(|offset| time + offset - offsets[alerting]).collect()
}
