//! The incident behind a hunt: an attack over several days, beside harmless activity.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::library::Storylines;
use super::library::script::Script;
use super::library::storyline::{Intrusion, Track};
use super::simulator::{FirstActor, Simulator};
use super::truth::{Adversary, Incident, OtherIntrusion, Product, Step};
use super::world::{DAY, HOUR, MINUTE, World};
use super::{Fault, Played, background};
use crate::base::rng::SeededRng;
use crate::model::case::Level;
use crate::model::case::seed::CaseSeed;

const LENGTHS: RangeInclusive<usize> = 9..=14;
const DISTRACTORS: usize = 10;
/// In a small company, many a second intrusion would cross the first too often to be told from it.
const OTHERS: usize = 4;
/// Steps start in the first third of a slot, and so end within it.
const SLOT: i64 = 6 * MINUTE;

pub(super) fn build(library: &Storylines, storyline: &Intrusion, case_seed: &CaseSeed<'_>) -> Played<Incident> {
    among_others(library, storyline, case_seed, 0)
}

/// How many other intrusions the hunt is to choose its second actor from.
pub(super) fn others_for(case_seed: &CaseSeed<'_>) -> usize {
    if case_seed.hunt_level() == Level::Expert { OTHERS } else { 0 }
}

pub(super) fn among_others(
    library: &Storylines,
    storyline: &Intrusion,
    case_seed: &CaseSeed<'_>,
    others: usize,
) -> Played<Incident> {
    let mut world = World::new(case_seed, "intrusion");
    // In a hunt it is the library that says where an address lies.
    world.abroad = None;
    let (mut structure, mut surface) = (case_seed.structure("intrusion"), case_seed.surface("intrusion"));
    let mut simulator = Simulator::for_storylines(library, &world, structure.fork("scene"), surface.fork("scene"));
    let [victim, colleague] = [(); 2].map(|()| simulator.cast_for(storyline.start, &storyline.reason));

    let scripts = draw(storyline, &storyline.attack, &LENGTHS, &mut structure)?;
    let first_day = structure.between(0, 4);
    let days = first_day..=first_day + structure.between(1, 3);
    let times = schedule(&world, &days, scripts.len(), &mut structure, &mut surface);
    let steps = play(&mut simulator, victim, &scripts, times.into_iter(), true)?;

    let mut working_time = |rng: &mut SeededRng| {
        let day = rng.between(first_day, 4.min(*days.end()));
        world.local_time(day, rng.between(9, 15)) + surface.between(0, HOUR - 1)
    };
    let harmless = draw(storyline, &storyline.look_alike, &(3..=4), &mut structure)?;
    let start = working_time(&mut structure);
    let look_alike = play(&mut simulator, colleague, &harmless, (0..).map(|place| start + place * 2 * SLOT), false)?;

    let mut ordinary =
        Simulator::background(library, &world, structure.fork("ordinary"), case_seed.surface("ordinary"));
    let mut distractors: Vec<Step> = Vec::new();
    for routine in structure.sample(&library.routines, usize::MAX) {
        let script = background::draw(&mut ordinary, routine)[0];
        if distractors.len() < DISTRACTORS
            && !script.says.is_empty()
            && distractors.iter().all(|step| step.id != script.id)
        {
            ordinary.perform(script, working_time(&mut structure))?;
            distractors.push(ordinary.describe(script, false)?.0);
        }
    }
    distractors.sort_by_key(|step| step.time);

    let mut rng = structure.fork("others");
    let others = rng.sample(library.intrusions.iter().filter(|other| other.id != storyline.id), others);
    let others = others.into_iter().map(|other| {
        let (victim, scripts) =
            (simulator.cast_for(other.start, &other.reason), draw(other, &other.attack, &LENGTHS, &mut rng)?);
        let times = schedule(&world, &days, scripts.len(), &mut rng, &mut surface);
        let steps = play(&mut simulator, victim, &scripts, times.into_iter(), true)?;
        Ok(OtherIntrusion { motive: rng.pick(&other.motives).clone(), steps })
    });
    let others = others.collect::<Played<_>>()?;

    let exploited =
        scripts.iter().zip(&steps).find(|(script, _)| script.exploit).and_then(|(_, step)| step.host.clone());
    let exposed =
        if victim.host.role == storyline.product.host { victim.host } else { world.main_host(storyline.product.host) };
    let product = Product {
        kind: storyline.product.kind.clone(),
        exploited: exploited.is_some(),
        host: exploited.unwrap_or_else(|| exposed.name.clone()),
    };
    let mut seen = BTreeSet::new();
    let indicators = steps.iter().flat_map(|step| &step.indicators).filter(|name| seen.insert(*name)).cloned();
    let (addresses, domains) = indicators.partition(|name| name.parse::<std::net::IpAddr>().is_ok());
    Ok(Incident {
        storyline: storyline.id.clone(),
        class: storyline.class.clone(),
        organisation: world.organisation.clone(),
        adversary: Adversary { motive: structure.pick(&storyline.motives).clone(), addresses, domains },
        product,
        steps,
        look_alike,
        distractors,
        others,
    })
}

/// A whole track, to its end, with any of `lengths` steps.
pub(super) fn draw<'a>(
    storyline: &'a Intrusion,
    track: &'a Track,
    lengths: &RangeInclusive<usize>,
    rng: &mut SeededRng,
) -> Played<Vec<&'a Script>> {
    let splits = track
        .before
        .lengths
        .iter()
        .flat_map(|before| track.to_the_end.lengths.iter().map(move |after| (before, after)));
    let fitting = splits.filter(|(before, after)| lengths.contains(&(before + 1 + after)));
    let (before, after) = rng.sample(fitting, 1).pop().ok_or_else(|| {
        let cause = format!("a track cannot have {} to {} steps", lengths.start(), lengths.end());
        Fault::new(cause, "mark stages as optional with `?`, or as repeated with `*`")
    })?;
    let mut scripts = Vec::new();
    track.before.draw(before, rng, &mut scripts);
    scripts.push(&storyline.alert);
    track.to_the_end.draw(after, rng, &mut scripts);
    Ok(scripts)
}

fn play<'a>(
    simulator: &mut Simulator<'a>,
    opening: FirstActor<'a>,
    scripts: &[&'a Script],
    times: impl Iterator<Item = i64>,
    hostile: bool,
) -> Played<Vec<Step>> {
    simulator.open(opening);
    let steps = scripts.iter().zip(times).map(|(script, time)| {
        if hostile && script.says.is_empty() {
            return Err(Fault::new(
                format!("step `{}` has no sentence for a hunt's report", script.id),
                "give it `says`",
            ));
        }
        simulator.perform(script, time)?;
        Ok(simulator.describe(script, hostile)?.0)
    });
    steps.collect()
}

/// When each of an attacker's steps begins.
fn schedule(
    world: &World,
    days: &RangeInclusive<i64>,
    steps: usize,
    structure: &mut SeededRng,
    surface: &mut SeededRng,
) -> Vec<i64> {
    let slots = timetable(world, &shift(world, structure), days, steps, structure);
    slots.into_iter().map(|time| time + surface.between(0, SLOT / 3)).collect()
}

fn opening_hour_in_utc(world: &World) -> i64 {
    i64::from(world.organisation.working_hours.0) - i64::from(world.country.utc_offset)
}

/// The hours in which the attacker works, in UTC. The last is included.
struct Shift {
    first_hour: u32,
    last_hour: u32,
}

/// A shift that overlaps the victim's working day, since someone there must take the bait.
fn shift(world: &World, rng: &mut SeededRng) -> Shift {
    let hours = rng.between(6, 9);
    let first_hour = (opening_hour_in_utc(world) + rng.between(3 - hours, 6)).clamp(0, 24 - hours);
    Shift { first_hour: first_hour as u32, last_hour: (first_hour + hours - 1) as u32 }
}

/// The start of each step's slot. The first steps come close together, while the victim is at work.
fn timetable(world: &World, shift: &Shift, days: &RangeInclusive<i64>, steps: usize, rng: &mut SeededRng) -> Vec<i64> {
    const OPENING_STEPS: usize = 3;
    let (first_hour, end_hour) = (i64::from(shift.first_hour), i64::from(shift.last_hour) + 1);
    let midnight = |day: i64| world.monday + day * DAY;
    let mut time = midnight(*days.start()) + first_hour.max(opening_hour_in_utc(world)) * HOUR;
    let mut times = Vec::new();
    for _ in 0..OPENING_STEPS {
        time += rng.between(1, 3) * SLOT;
        times.push(time);
    }
    let mut per_day = vec![0; days.clone().count()];
    for place in 0..steps - OPENING_STEPS {
        let day = (place + 1) % per_day.len();
        per_day[day] += 1;
    }
    for (day, count) in days.clone().zip(per_day) {
        let slots = (midnight(day) + first_hour * HOUR..midnight(day) + end_hour * HOUR).step_by(SLOT as usize);
        times.extend(rng.sample(slots.filter(|slot| *slot > time), count));
    }
    times.sort_unstable();
    times
}
