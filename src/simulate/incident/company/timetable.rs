//! Decides which routine is played where, by whom and when.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::base::rng::SeededRng;
use crate::simulate::incident::library::Storylines;
use crate::simulate::incident::library::routine::{Rollout, Routine, When};
use crate::simulate::incident::people::Place;
use crate::simulate::incident::size::{FULL_DENSITY, HISTORY_PERCENT};
use crate::simulate::incident::truth::{Account, AccountRole, Host, HostRole};
use crate::simulate::incident::world::{DAY, HOUR, MINUTE, Shift, World};

/// How busy a host is in an hour.
const AT_WORK: u64 = 30;
const AT_LUNCH: u64 = 20;
const SERVER: u64 = 3;
const UNATTENDED: u64 = 2;
/// With fewer events for a host in a day, the routines that have set times would crowd out all others.
const FEWEST_FOR_SET_TIMES: u64 = 50;
/// A daily routine happens at most once a day for so many events, or it would fill the smallest logs.
const EVENTS_A_DAILY_TURN: u64 = 120;
const THINNER_IN_HISTORY: u64 = 4;
/// The logs are never so thin that they hold no chatter.
const LEAST_CHATTER: u64 = FULL_DENSITY / 30;
/// Nobody starts anything this near the end of their day.
const WINDING_DOWN: i64 = 20 * MINUTE;
/// The golden ratio's share of 2⁶⁴. Stepping by it spreads draws evenly, so no host has a quiet day by chance.
const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) routine: &'a Routine,
    pub(super) host: &'a Host,
    pub(super) account: &'a Account,
}

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) task: Task<'a>,
    pub(super) time: i64,
}

/// Items to draw from, each with the running total of the weights.
struct Weighted<T>(Vec<(u64, T)>);

impl<T> Weighted<T> {
    fn new(items: impl Iterator<Item = (u64, T)>) -> Self {
        let running = items.filter(|(weight, _)| *weight > 0).scan(0, |total, (weight, item)| {
            *total += weight;
            Some((*total, item))
        });
        Self(running.collect())
    }

    fn total(&self) -> u64 {
        self.0.last().map_or(0, |(total, _)| *total)
    }

    fn pick(&self, bits: u64) -> Option<&T> {
        let roll = ((u128::from(bits) * u128::from(self.total())) >> 64) as u64;
        self.0.get(self.0.partition_point(|(total, _)| *total <= roll)).map(|(_, item)| item)
    }
}

pub(super) struct Timetable<'a> {
    routines: &'a [Routine],
    world: &'a World,
    /// For each host, what it or its owner does, with their own liking for it.
    tasks: Vec<Vec<(u64, Task<'a>)>>,
    /// The day on which each package is rolled out.
    pub(super) rollouts: BTreeMap<&'a Rollout, i64>,
    /// Whether routines with set times are played.
    pub(super) keeps_times: bool,
    /// How busy all the history is, and all the dense days.
    busy: [u64; 2],
    structure: SeededRng,
    surface: SeededRng,
    turn: u64,
}

/// One day, ready to draw from.
pub(super) struct Day<'a> {
    number: i64,
    /// For each host, what happens while its owner is at work, and what happens at any hour.
    choices: Vec<[Weighted<Task<'a>>; 2]>,
}

/// The hosts that are busy in one hour, each with whether its owner is at work and when a routine may start.
pub(super) struct Hour(Weighted<(usize, bool, Range<i64>)>);

impl<'a> Timetable<'a> {
    pub(super) fn new(library: &'a Storylines, world: &'a World) -> Self {
        let mut structure = world.structure.fork("timetable");
        let hosts = 0..world.organisation.hosts.len();
        let tasks = hosts.clone().map(|host| tasks_of(library, world, host, &mut structure)).collect();
        let weekdays = Vec::from_iter(world.calendar.days().filter(|day| day.rem_euclid(7) < 5));
        let mut rollouts = BTreeMap::new();
        // Without a history, every roll-out would fall on the same two days.
        for routine in library.routines.iter().filter(|_| !world.calendar.history.is_empty()) {
            if let When::Rollout(rollout) = &routine.when {
                rollouts.entry(rollout).or_insert_with(|| *structure.pick(&weekdays));
            }
        }
        let keeps_times = world.events / (hosts.len() * world.calendar.days().count()) as u64 >= FEWEST_FOR_SET_TIMES;
        let surface = world.surface.fork("timetable");
        let mut timetable = Self {
            routines: &library.routines,
            world,
            tasks,
            rollouts,
            keeps_times,
            busy: [0; 2],
            structure,
            surface,
            turn: 0,
        };
        for (day, hour) in world.calendar.days().flat_map(|day| (0..24).map(move |hour| (day, hour))) {
            timetable.busy[usize::from(world.calendar.dense.contains(&day))] += timetable.hour(day, hour).0.total();
        }
        timetable
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &Task<'a>> {
        self.tasks.iter().flatten().map(|(_, task)| task)
    }

    /// The share of `events` that goes to so much work on this day, in thousandths of an event.
    pub(super) fn share(&self, events: u64, day: i64, busy: u64) -> u64 {
        let history = if self.busy[0] == 0 { 0 } else { HISTORY_PERCENT };
        let is_dense = self.world.calendar.dense.contains(&day);
        let percent = if is_dense { 100 - history } else { history };
        events * percent * 10 * busy / self.busy[usize::from(is_dense)].max(1)
    }

    /// About how many events a workstation gives on this day.
    fn density(&self, day: i64) -> u64 {
        self.share(self.world.events, day, 10 * AT_WORK) / 1000
    }

    /// A workstation is silent on a day on which its owner does not work.
    fn shift(&self, host: usize, day: i64) -> Option<Shift> {
        match self.world.people.get(host) {
            Some(_) => self.world.shift(&self.world.organisation.accounts[host].name, day),
            None => {
                let start = self.world.local_time(day, 0);
                Some(Shift { start, end: start + DAY, place: Place::Office })
            }
        }
    }

    fn on_day(&self, host: usize, day: i64) -> impl Iterator<Item = &(u64, Task<'a>)> {
        let is_away = self.shift(host, day).map(|shift| shift.place != Place::Office);
        let fits = move |task: &Task<'_>| is_away.is_some() && (task.routine.away.or(is_away) == is_away);
        self.tasks[host].iter().filter(move |(_, task)| fits(task))
    }

    pub(super) fn day(&self, number: i64) -> Day<'a> {
        let chatter = self.density(number).clamp(LEAST_CHATTER, FULL_DENSITY);
        let choices = |host, at_night: bool| {
            let tasks = self.on_day(host, number).filter(|(_, task)| task.routine.at_night || !at_night);
            Weighted::new(tasks.map(|&(liking, task)| match task.routine.when {
                When::Often(weight) => (u64::from(weight) * liking * FULL_DENSITY, task),
                When::Chatter(weight) => (u64::from(weight) * liking * chatter, task),
                When::Daily(_)
                | When::Hourly
                | When::Arrival
                | When::Departure
                | When::Scheduled(_)
                | When::Rollout(_) => (0, task),
            }))
        };
        Day { number, choices: (0..self.tasks.len()).map(|host| [choices(host, false), choices(host, true)]).collect() }
    }

    pub(super) fn hour(&self, day: i64, hour: i64) -> Hour {
        let world = self.world;
        let whole = world.local_time(day, hour)..world.local_time(day, hour + 1);
        let (opens, closes) = world.organisation.working_hours;
        let is_open = day.rem_euclid(7) < 5 && (i64::from(opens)..i64::from(closes)).contains(&hour);
        Hour(Weighted::new((0..self.tasks.len()).filter_map(|host| {
            let shift = self.shift(host, day)?;
            let Some(person) = world.people.get(host) else { return Some((SERVER, (host, is_open, whole.clone()))) };
            let at_work = whole.start.max(shift.start + 2 * MINUTE)..whole.end.min(shift.end - WINDING_DOWN);
            if at_work.is_empty() {
                return Some((UNATTENDED, (host, false, whole.clone())));
            }
            let pace = if hour + person.hours_ahead == 12 { AT_LUNCH } else { AT_WORK };
            Some((pace * (at_work.end - at_work.start) as u64 / HOUR as u64, (host, true, at_work)))
        })))
    }

    /// A routine that starts within the hour, unless the host that is drawn has nothing to do.
    pub(super) fn draw(&mut self, day: &Day<'a>, hour: &Hour) -> Option<Job<'a>> {
        self.turn = self.turn.wrapping_add(STRIDE);
        let (host, is_attended, period) = hour.0.pick(self.turn)?;
        let task = *day.choices[*host][usize::from(!is_attended)].pick(self.structure.bits())?;
        Some(Job { task, time: self.surface.between(period.start, period.end - 1) })
    }

    /// The day's routines that have set times, by the hour in which they are due.
    pub(super) fn set_times(&mut self, day: &Day<'a>) -> [Vec<Job<'a>>; 24] {
        let mut hours = self.daily(day.number);
        let (midnight, is_full) = (self.world.local_time(day.number, 0), self.density(day.number) >= FULL_DENSITY / 2);
        for host in (0..self.tasks.len()).filter(|_| self.keeps_times) {
            let Some(shift) = self.shift(host, day.number) else { continue };
            let tasks = Vec::from_iter(self.on_day(host, day.number).copied());
            for (liking, task) in tasks {
                // Each host keeps its own minute.
                let minute = (host as i64 * 17 + liking as i64) % 55 * MINUTE;
                let times = match &task.routine.when {
                    When::Hourly if is_full => {
                        Vec::from_iter((midnight + minute..midnight + DAY).step_by(HOUR as usize))
                    }
                    When::Arrival => vec![shift.start + MINUTE],
                    When::Departure => vec![shift.end - 2 * MINUTE],
                    When::Scheduled(schedule) if schedule.falls_on(day.number) => {
                        vec![midnight + schedule.minutes * MINUTE + minute / 10]
                    }
                    When::Rollout(rollout) if self.is_due(host, rollout, day.number) => {
                        vec![shift.start + self.structure.between(30, 200) * MINUTE]
                    }
                    When::Often(_)
                    | When::Chatter(_)
                    | When::Daily(_)
                    | When::Hourly
                    | When::Scheduled(_)
                    | When::Rollout(_) => {
                        continue;
                    }
                };
                for time in times {
                    let job = Job { task, time: time + self.surface.between(0, MINUTE / 3) };
                    hours[((time - midnight) / HOUR).clamp(0, 23) as usize].push(job);
                }
            }
        }
        hours
    }

    fn daily(&mut self, day: i64) -> [Vec<Job<'a>>; 24] {
        let (world, mut hours) = (self.world, [const { Vec::new() }; 24]);
        let thinning = if world.calendar.dense.contains(&day) { 1 } else { THINNER_IN_HISTORY };
        for routine in self.routines {
            let When::Daily(times) = routine.when else { continue };
            let all = (0..self.tasks.len()).flat_map(|host| self.on_day(host, day)).map(|(_, task)| *task);
            let tasks = Vec::from_iter(all.filter(|task| std::ptr::eq(task.routine, routine)));
            let times = u64::from(times).min(world.events / EVENTS_A_DAILY_TURN) / thinning;
            for _ in (0..times).filter(|_| !tasks.is_empty()) {
                let (task, hour) = (*self.structure.pick(&tasks), self.structure.between(0, 23));
                let time = world.local_time(day, hour) + self.surface.between(0, HOUR - WINDING_DOWN);
                hours[hour as usize].push(Job { task, time });
            }
        }
        hours
    }

    /// A host takes a package on the first day on which it is in use.
    fn is_due(&self, host: usize, rollout: &Rollout, day: i64) -> bool {
        let first_in_use = |released: &i64| (*released..=day).find(|day| self.shift(host, *day).is_some());
        self.rollouts.get(rollout).and_then(first_in_use) == Some(day)
    }
}

impl Hour {
    pub(super) fn busy(&self) -> u64 {
        self.0.total()
    }
}

/// What a server does, or what a workstation's owner does on it and on the servers that they look after.
fn tasks_of<'a>(library: &'a Storylines, world: &'a World, own: usize, rng: &mut SeededRng) -> Vec<(u64, Task<'a>)> {
    let (hosts, accounts) = (&world.organisation.hosts, &world.organisation.accounts);
    let (person, services) = (world.people.get(own), world.account_numbers(AccountRole::Service));
    let mut tasks = Vec::new();
    for routine in &library.routines {
        let is_equipped =
            |host: &usize| routine.needs.iter().all(|need| world.offers(own, need) || world.offers(*host, need));
        let account = match routine.start.account {
            AccountRole::Service if routine.start.host == hosts[own].role && !services.is_empty() => {
                let named = routine.service.as_ref().and_then(|job| world.account_number(&format!("svc-{job}")));
                named.unwrap_or(services[own % services.len()])
            }
            role if person.is_some() && accounts[own].role == role => own,
            AccountRole::Service | AccountRole::Staff | AccountRole::Developer | AccountRole::Admin => continue,
        };
        let places = match person.filter(|_| routine.start.host != HostRole::Workstation) {
            Some(person) => {
                let fit = Vec::from_iter(world.host_numbers(routine.start.host).iter().copied().filter(is_equipped));
                let usual = person.usual_peers().iter().filter_map(|habit| fit.get(habit % fit.len().max(1)));
                let is_drawn = matches!(routine.when, When::Often(_) | When::Chatter(_));
                usual.copied().take(if is_drawn { usize::MAX } else { 1 }).collect()
            }
            None => Vec::from_iter(Some(own).filter(is_equipped)),
        };
        // People differ in what they like to do, which also hides what a storyline adds to any one table.
        let liking = (6 + rng.below(13)) / places.len().max(1) as u64;
        let task = |host: &usize| (liking, Task { routine, host: &hosts[*host], account: &accounts[account] });
        tasks.extend(places.iter().map(task));
    }
    tasks
}
