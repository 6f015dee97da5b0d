//! The tables that analysts look up. They come from the company alone, so they know nothing of any case.

use std::collections::{BTreeMap, BTreeSet};

use super::timetable::{Job, Task, Timetable};
use crate::base::rng::SeededRng;
use crate::simulate::incident::chain::Alert;
use crate::simulate::incident::library::Storylines;
use crate::simulate::incident::library::routine::{Rollout, Schedule, When};
use crate::simulate::incident::people::{AbsenceKind, Person};
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::truth::{AccountRole, Event, HostRole, Table};
use crate::simulate::incident::world::{DAY, HOUR, MINUTE, SECOND, World};

/// The reputation table takes at most one row in so many.
const EVENTS_AN_INDICATOR: u64 = 60;
const MOST_HOSTS_NAMED: usize = 12;
/// What the feed says of a name or address, with the highest score of each. Most of its suspicions are wrong.
const VERDICTS: [(u64, &str, i64); 4] =
    [(62, "clean", 10), (84, "unknown", 30), (95, "suspicious", 70), (100, "malicious", 100)];
/// All that the history holds is harmless, but not all of it was looked into.
const RESOLUTIONS: [(&str, &str); 6] = [
    ("benign", "Ordinary work for this role."),
    ("benign", "Checked against earlier activity."),
    ("benign", "The owner confirmed it."),
    ("false_positive", "The rule is too broad."),
    ("not_reviewed", "Closed in bulk."),
    ("inconclusive", "Nobody answered, and nothing followed."),
];
const CATEGORIES: [&str; 8] =
    ["Business", "Content delivery", "File sharing", "Hosting", "News", "Technology", "Travel", "Uncategorised"];

pub(super) struct Context<'a> {
    library: &'a Storylines,
    world: &'a World,
    closing: SeededRng,
}

impl<'a> Context<'a> {
    pub(super) fn new(library: &'a Storylines, world: &'a World) -> Self {
        Self { library, world, closing: world.structure.fork("past alerts") }
    }

    /// The rows that do not depend on what is played.
    pub(super) fn tables(&self, timetable: &Timetable<'_>) -> Vec<Event> {
        let mut rows = Vec::from_iter(self.assets().chain(self.directory()).chain(self.absences()));
        rows.extend(self.reputation());
        if timetable.keeps_times {
            rows.extend(self.schedules(timetable));
            let is_taken = |rollout: &Rollout| {
                timetable.tasks().any(|task| matches!(&task.routine.when, When::Rollout(own) if own == rollout))
            };
            let rollouts = timetable.rollouts.iter().filter(|(rollout, _)| is_taken(rollout));
            rows.extend(rollouts.map(|(rollout, day)| self.change(rollout, *day)));
        }
        rows
    }

    fn exported(&self, table: Table, fields: &str) -> Event {
        Event::new(table, self.world.exported(), fields)
    }

    /// The date at the head office.
    fn date(&self, day: i64) -> String {
        instant(self.world.monday + day * DAY).date_naive().to_string()
    }

    fn assets(&self) -> impl Iterator<Item = Event> {
        let (world, today) = (self.world, *self.world.calendar.dense.start());
        (0..).zip(&world.organisation.hosts).zip(&world.assets).map(move |((number, host), asset)| {
            let person = world.people.get(number);
            let head = world.people.iter().position(|person| person.department == asset.department);
            let owner = person.map(|_| number).or(head).map(|owner| &world.organisation.accounts[owner].name);
            let system = match host.role {
                HostRole::Workstation => "Windows 10 Enterprise",
                HostRole::DomainController | HostRole::FileServer | HostRole::AppServer | HostRole::WebServer => {
                    "Windows Server 2022"
                }
                HostRole::LinuxWeb | HostRole::LinuxServer | HostRole::BuildServer => "Ubuntu 24.04 LTS",
            };
            let fields = row!(
                "host": host.name, "fqdn": format!("{}.{}", host.name, world.organisation.domain), "address": host.address,
                "role": host.role, "form": person.map_or("virtual machine", |person| person.computer().word()),
                "os": system, "owner": owner, "department": asset.department, "service": asset.service,
                "criticality": asset.criticality, "software": asset.software.join(", "),
                "device_id": person.and(owner).map(|owner| world.lasting_uuid("device", owner)),
                "status": if person.is_some_and(|person| person.has_left(today)) { "in stock" } else { "in use" },
            );
            self.exported(Table::Assets, &fields)
        })
    }

    fn directory(&self) -> impl Iterator<Item = Event> {
        let (world, accounts) = (self.world, &self.world.organisation.accounts);
        accounts.iter().enumerate().map(move |(number, account)| {
            let person = world.people.get(number);
            let left =
                person.filter(|person| person.has_left(world.calendar.last())).and_then(|it| it.absence.as_ref());
            let age = 60 + (world.mark("joined", &account.name) % 3000) as i64;
            let fields = row!(
                "account": account.name, "mail": format!("{}@{}", account.name, world.organisation.domain),
                "display_name": account.full_name, "type": if person.is_some() { "person" } else { "service" },
                "department": person.map(|person| &person.department), "title": person.map(|person| &person.title),
                "manager": person.and_then(|person| person.manager).map(|manager| &accounts[manager].name),
                "groups": person.map_or("Service Accounts".to_owned(), |person| person.groups.join(", ")),
                "privileged": matches!(account.role, AccountRole::Admin | AccountRole::Service),
                "workstation": world.workstation_of(&account.name).map(|host| &host.name),
                "utc_offset": person.map(|person| i64::from(world.country.utc_offset) + person.hours_ahead),
                "working_hours": person.map(own_hours), "enabled": left.is_none(), "created": self.date(-age),
                "last_day": left.map(|left| self.date(left.days.start() - 1)),
            );
            self.exported(Table::Directory, &fields)
        })
    }

    /// Each is booked before it begins. One trip in five is never booked.
    fn absences(&self) -> impl Iterator<Item = Event> {
        let world = self.world;
        world.people.iter().zip(&world.organisation.accounts).filter_map(move |(person, account)| {
            let absence = person.absence.as_ref()?;
            let (kind, country) = match absence.kind {
                AbsenceKind::Leave => ("leave", None),
                AbsenceKind::Travel if person.habits[2] % 5 > 0 => ("travel", Some(world.country_code(world.hotel(person)))),
                AbsenceKind::Travel | AbsenceKind::Left => return None,
            };
            let (first, last) = (*absence.days.start(), *absence.days.end());
            let fields = row!(
                "account": account.name, "type": kind, "first_day": self.date(first), "last_day": self.date(last),
                "country": country, "approver": person.manager.map(|manager| &world.organisation.accounts[manager].name),
            );
            let booked = world.local_time(first.div_euclid(7) * 7 - 14 + (person.habits[3] % 5) as i64, 9);
            let at = booked + (world.mark("booked", &account.name) % (7 * HOUR) as u128) as i64;
            Some(Event::new(Table::Absences, at, &fields))
        })
    }

    fn schedules(&self, timetable: &Timetable<'_>) -> Vec<Event> {
        let mut named: BTreeMap<_, (&Schedule, Vec<&Task<'_>>)> = BTreeMap::new();
        for task in timetable.tasks() {
            if let When::Scheduled(schedule) = &task.routine.when {
                named.entry((&schedule.name, schedule.minutes)).or_insert((schedule, Vec::new())).1.push(task);
            }
        }
        let listed = |names: BTreeSet<&str>| match names.len() {
            0..=MOST_HOSTS_NAMED => Vec::from_iter(names).join(", "),
            count => format!("{count} in all"),
        };
        let row = |(schedule, tasks): (&Schedule, Vec<&Task<'_>>)| {
            let fields = row!(
                "name": schedule.name, "days": schedule.weekday.map_or("daily".to_owned(), |day| day.to_string()),
                "starts": format!("{:02}:{:02}", schedule.minutes / 60, schedule.minutes % 60),
                "utc_offset": self.world.country.utc_offset,
                "hosts": listed(tasks.iter().map(|task| task.host.name.as_str()).collect()),
                "accounts": listed(tasks.iter().map(|task| task.account.name.as_str()).collect()),
            );
            self.exported(Table::Schedules, &fields)
        };
        named.into_values().map(row).collect()
    }

    /// Familiar and spare sites are rated alike. Cases give the spare ones to attackers and hotels at random.
    fn reputation(&self) -> Vec<Event> {
        let (world, mut rng) = (self.world, self.world.structure.fork("reputation"));
        let sites = world.browsed().iter().chain(&world.spare).filter(|site| world.is_rated(site));
        let mut seen = BTreeSet::new();
        let names = sites.flat_map(|site| [("domain", site.domain.clone()), ("address", site.address.clone())]);
        let mut indicators = Vec::from_iter(names.filter(|(_, name)| seen.insert(name.clone())));
        indicators.extend(self.installers().map(|rollout| ("sha256", self.hash(rollout))));
        let chosen = rng.sample(indicators, (world.events / EVENTS_AN_INDICATOR) as usize);
        chosen.iter().map(|(kind, indicator)| self.rating(kind, indicator, &mut rng)).collect()
    }

    fn rating(&self, kind: &str, indicator: &str, rng: &mut SeededRng) -> Event {
        let roll = rng.below(100);
        let (_, verdict, highest) = VERDICTS[VERDICTS.partition_point(|(below, ..)| *below <= roll)];
        let oldest = *rng.pick(&[90, 900, 4000]);
        let fields = row!(
            "indicator": indicator, "type": kind, "verdict": verdict, "score": rng.between((highest - 20).max(0), highest),
            "category": (kind != "sha256").then(|| *rng.pick(&CATEGORIES)),
            "country": (kind == "address").then(|| self.world.country_code(indicator)),
            "first_seen": self.date(self.world.calendar.history.start - rng.between(1, oldest)),
        );
        self.exported(Table::Reputation, &fields)
    }

    fn installers(&self) -> impl Iterator<Item = &'a Rollout> {
        let all = self.library.routines.iter().map(|routine| &routine.when);
        BTreeSet::from_iter(all.filter_map(|when| if let When::Rollout(it) = when { Some(it) } else { None }))
            .into_iter()
    }

    fn hash(&self, rollout: &Rollout) -> String {
        self.library.programs.sha256(self.world, &rollout.installer)
    }

    fn change_number(&self, rollout: &Rollout) -> String {
        format!("CHG0{}", 100_000 + self.world.mark("change", &rollout.package) % 900_000)
    }

    /// The change that approves a roll-out, a week before it.
    fn change(&self, rollout: &Rollout, day: i64) -> Event {
        let world = self.world;
        let approved = world.local_time(day - 7, 10) + (world.mark("approved", &rollout.package) % HOUR as u128) as i64;
        let approver =
            world.account_numbers(AccountRole::Admin).first().map(|it| &world.organisation.accounts[*it].name);
        let fields = row!(
            "number": self.change_number(rollout), "type": "Change", "opened_at": timestamp(instant(approved - 95 * MINUTE)),
            "state": "Scheduled", "approval": "Approved", "approver": approver, "cmdb_ci": rollout.package,
            "short_description": format!("Roll-out of {} {} from {}", rollout.package, rollout.version, self.date(day)),
            "close_notes": "",
        );
        Event::new(Table::Tickets, approved, &fields)
    }

    /// How an alert of the history was closed, on the next morning on which an administrator was at work.
    pub(super) fn past_alert(&mut self, time: i64, alert: &Alert) -> Option<Event> {
        let (world, rng) = (self.world, &mut self.closing);
        let (raised, first_dense) = (world.day_of(time), *world.calendar.dense.start());
        let day = (raised + 1..=first_dense).find(|day| day.rem_euclid(7) < 5)?;
        let administrators = world.account_numbers(AccountRole::Admin).iter();
        let names = administrators.map(|number| &world.organisation.accounts[*number].name);
        let (analyst, shift) = rng.sample(names.filter_map(|name| Some((name, world.shift(name, day)?))), 1).pop()?;
        let (resolution, note) = rng.pick(&RESOLUTIONS);
        let fields = row!(
            "title": alert.get("title"), "severity": alert.get("severity"), "raised_at": alert.get("timestamp"),
            "source": alert.get("table"), "host": alert.get("host"), "account": alert.get("account"),
            "resolution": resolution, "analyst": analyst, "note": note,
        );
        Some(Event::new(Table::PastAlerts, shift.start + rng.between(10 * MINUTE, 2 * HOUR), &fields))
    }

    /// The management console's record that it told a host to install a package, if that is what the job does.
    pub(super) fn deployment(&self, job: &Job<'_>) -> Option<Event> {
        let When::Rollout(rollout) = &job.task.routine.when else { return None };
        let fields = row!(
            "host": job.task.host.name, "package": rollout.package, "version": rollout.version,
            "installer": rollout.installer, "sha256": self.hash(rollout), "change": self.change_number(rollout),
        );
        Some(Event::new(Table::Deployments, job.time - 20 * SECOND, &fields))
    }
}

fn own_hours(person: &Person) -> String {
    let (opens, closes) = person.hours;
    format!("{:02}:00-{:02}:00", opens + person.hours_ahead, closes + person.hours_ahead)
}
