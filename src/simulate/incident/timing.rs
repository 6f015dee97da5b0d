//! When the steps of a chain happen, and when each phase ends. No verdict has a say in either.

use std::ops::Range;

use super::library::pair::{Anchor, Hours, Moment};
use super::library::script::Script;
use super::outline::Outline;
use super::world::{HOUR, MINUTE, SECOND, World};
use crate::base::rng::SeededRng;

/// From one step to the next. The shortest is longer than any step.
const GAP: (i64, i64) = (4 * MINUTE, 8 * MINUTE);
/// From the last step of the first phase to its briefing. The shortest leaves time for all context.
const UNTIL_TAKEN_UP: (i64, i64) = (25 * MINUTE, 70 * MINUTE);
const UNTIL_NEXT_PHASE: (i64, i64) = (12 * MINUTE, 30 * MINUTE);
const MOST_DAYS_BACK: i64 = 8;

/// When alerts come on a day. The last leaves room for every phase before midnight.
pub(super) fn alerting_hours(world: &World, day: i64, hours: Hours) -> Range<i64> {
    match hours {
        Hours::Work => world.local_time(day, 9)..world.local_time(day, 15),
        Hours::Any => world.local_time(day, -5)..world.local_time(day, 19),
    }
}

pub(super) struct Timing {
    /// Of each step.
    pub(super) steps: Vec<i64>,
    /// When each phase but the last ends.
    pub(super) briefings: Vec<i64>,
    pub(super) earlier: i64,
    pub(super) woke: i64,
    pub(super) alerted: i64,
}

impl Timing {
    pub(super) fn new(
        world: &World,
        outline: &Outline<'_>,
        (account, alerted): (&str, i64),
        phases: usize,
        rng: &mut SeededRng,
    ) -> Self {
        let mut steps = vec![alerted; outline.nodes.len()];
        for position in (0..outline.alerting).rev() {
            steps[position] = match outline.waking == Some(position + 1) {
                true => earlier_than(steps[position + 1], world, account, rng),
                false => steps[position + 1] - gap_before(outline.nodes[position + 1].script, rng),
            };
        }
        let (mut now, mut briefings) = (alerted, Vec::new());
        for phase in 0..phases {
            let nodes = outline.nodes.iter().zip(&mut steps).skip(outline.alerting + 1);
            for (node, time) in nodes.filter(|(node, _)| node.phase == phase) {
                now += gap_before(node.script, rng);
                *time = now;
            }
            let (soonest, latest) = if phase == 0 { UNTIL_TAKEN_UP } else { UNTIL_NEXT_PHASE };
            now = (now + rng.between(soonest, latest)) / SECOND * SECOND;
            briefings.extend((phase + 1 < phases).then_some(now));
        }
        let (earlier, woke) = (earlier_than(steps[0], world, account, rng), steps[outline.waking.unwrap_or(0)]);
        Self { steps, briefings, earlier, woke, alerted }
    }

    /// Of a step of the context. Only a record can be older than the logs.
    pub(super) fn of_context(&self, world: &World, script: &Script, moment: Moment, rng: &mut SeededRng) -> i64 {
        let anchor = match moment.anchor {
            Anchor::Earlier => self.earlier,
            Anchor::Began => self.steps[0],
            Anchor::Woke => self.woke,
            Anchor::Alerted => self.alerted,
        };
        let time = anchor + moment.offset + rng.between(-moment.offset.abs(), moment.offset.abs()) / 5;
        if script.is_paperwork() { time } else { time.max(first_midnight(world) + time.rem_euclid(HOUR)) }
    }
}

/// A step that is due before the last has ended follows its end.
fn gap_before(script: &Script, rng: &mut SeededRng) -> i64 {
    if script.at_once { SECOND } else { rng.between(GAP.0, GAP.1) }
}

fn first_midnight(world: &World) -> i64 {
    world.local_time(world.calendar.history.start, 0)
}

/// A working hour of an earlier day on which the account was at work, or else some hours before.
fn earlier_than(time: i64, world: &World, account: &str, rng: &mut SeededRng) -> i64 {
    let today = world.day_of(time);
    let works = |day: &i64| match world.person(account) {
        Some(_) => world.shift(account, *day).is_some(),
        None => day.rem_euclid(7) < 5,
    };
    match rng.sample((world.calendar.history.start.max(today - MOST_DAYS_BACK)..today).filter(works), 1).pop() {
        Some(day) => world.local_time(day, 10) + rng.between(0, 5 * HOUR),
        None => time - rng.between(2 * HOUR, 4 * HOUR),
    }
}
