//! The people of a company: who they are, and when and where they work.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::names::{FAMILY_NAMES, GIVEN_NAMES};
use super::organisation::{Department, Device, OrganisationFile};
use super::size::Size;
use super::truth::{Account, AccountRole};
use crate::base::rng::SeededRng;

/// The people of each role who are never away in the dense days, so that cases have enough to cast.
const ALWAYS_THERE: usize = 6;
pub(super) const HABITS: usize = 12;
pub(super) const USUAL_PEERS: usize = 2;

#[derive(Debug)]
pub(super) struct Person {
    pub(super) department: String,
    pub(super) title: String,
    /// A position among the people. The heads of departments have none.
    pub(super) manager: Option<usize>,
    pub(super) groups: Vec<String>,
    pub(super) devices: Vec<Device>,
    pub(super) software: Vec<String>,
    /// On the head office's clocks.
    pub(super) hours: (i64, i64),
    pub(super) hours_ahead: i64,
    /// For Monday to Friday.
    pub(super) at_home: [bool; 5],
    pub(super) absence: Option<Absence>,
    /// Draws that fix which sites and servers they keep going back to.
    pub(super) habits: [usize; HABITS],
}

#[derive(Debug)]
pub(super) struct Absence {
    pub(super) kind: AbsenceKind,
    pub(super) days: RangeInclusive<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AbsenceKind {
    Leave,
    Travel,
    /// They have left the company.
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Office,
    Home,
    Travel,
}

impl Person {
    pub(super) fn computer(&self) -> Device {
        if self.devices.contains(&Device::Laptop) { Device::Laptop } else { Device::Desktop }
    }

    /// The habits that pick their servers and colleagues.
    pub(super) fn usual_peers(&self) -> &[usize] {
        &self.habits[..USUAL_PEERS]
    }

    pub(super) fn has_left(&self, day: i64) -> bool {
        self.absence.as_ref().is_some_and(|absence| absence.kind == AbsenceKind::Left && absence.days.contains(&day))
    }

    /// Where they work on a day, if they do.
    pub(super) fn place(&self, day: i64) -> Option<Place> {
        let at_home = *self.at_home.get(day.rem_euclid(7) as usize)?;
        match self.absence.as_ref().filter(|absence| absence.days.contains(&day)).map(|absence| absence.kind) {
            Some(AbsenceKind::Leave | AbsenceKind::Left) => None,
            Some(AbsenceKind::Travel) => Some(Place::Travel),
            None => Some(if at_home { Place::Home } else { Place::Office }),
        }
    }
}

/// Each person with their account, by department.
pub(super) fn draw(
    file: &OrganisationFile,
    size: &Size,
    hours: (u32, u32),
    structure: &mut SeededRng,
    surface: &mut SeededRng,
) -> (Vec<Account>, Vec<Person>) {
    let joint = *surface.pick(&[".", ""]);
    let mut taken = BTreeSet::new();
    let mut names = std::iter::repeat_with(|| (*surface.pick(&GIVEN_NAMES), *surface.pick(&FAMILY_NAMES)))
        .filter(|(given, family)| taken.insert((&given[..1], *family)));
    let (mut accounts, mut people) = (Vec::<Account>::new(), Vec::new());
    for ((name, department), &count) in file.departments.iter().zip(&size.people) {
        let (head, role) = (people.len(), department.role);
        let (opens, closes) = department.hours.unwrap_or(hours);
        let hours_ahead = i64::from(department.hours_ahead);
        let earlier = accounts.iter().filter(|account| account.role == role).count();
        for (rank, (given, family)) in names.by_ref().take(count).enumerate() {
            let prefix = if role == AccountRole::Admin { "adm-" } else { "" };
            let login = format!("{prefix}{}{joint}{family}", &given[..1]).to_lowercase();
            accounts.push(Account { name: login, full_name: format!("{given} {family}"), role });
            let is_mobile = department.devices.contains(&Device::Laptop);
            let chosen = department.some_have.iter().filter(|_| structure.chance(50));
            let software = file.software.iter().chain(&department.software).chain(chosen).cloned().collect();
            let last_day_away = size.calendar.last() - if earlier + rank < ALWAYS_THERE { 14 } else { 0 };
            people.push(Person {
                department: name.clone(),
                title: title(name, department, rank),
                manager: (rank > 0).then_some(head),
                groups: groups(name, department),
                devices: department.devices.clone(),
                software,
                hours: (i64::from(opens) - hours_ahead, i64::from(closes) - hours_ahead),
                hours_ahead,
                at_home: [(); 5].map(|()| structure.chance(department.at_home.into()) && is_mobile),
                absence: absence(department.travels && is_mobile, earlier + rank, last_day_away, structure),
                habits: [(); HABITS].map(|()| structure.index(1 << 30)),
            });
        }
    }
    (accounts, people)
}

/// The name of an account in the company's style that nobody has.
pub(super) fn newcomer(accounts: &[Account], rng: &mut SeededRng) -> String {
    let joint = if accounts[0].name.contains('.') { "." } else { "" };
    let login = || format!("{}{joint}{}", &rng.pick(&GIVEN_NAMES)[..1], rng.pick(&FAMILY_NAMES)).to_lowercase();
    let is_free = |name: &String| accounts.iter().all(|account| account.name.trim_start_matches("adm-") != name);
    std::iter::repeat_with(login).find(is_free).unwrap_or_default()
}

fn title(name: &str, department: &Department, rank: usize) -> String {
    match department.titles.as_slice() {
        [] => format!("{name} {}", if rank == 0 { "Manager" } else { "Officer" }),
        [_, others @ ..] if rank > 0 && !others.is_empty() => others[rank % others.len()].clone(),
        [first, ..] => first.clone(),
    }
}

fn groups(name: &str, department: &Department) -> Vec<String> {
    let by_role = match department.role {
        AccountRole::Admin => Some("Server Admins"),
        AccountRole::Developer => Some("Developers"),
        AccountRole::Staff | AccountRole::Service => None,
    };
    let remote = department.devices.contains(&Device::Laptop).then_some("VPN Users");
    let usual = ["Staff", name].into_iter().chain(by_role).chain(remote);
    usual.map(str::to_owned).chain(department.groups.iter().cloned()).collect()
}

/// Leave or a trip that starts in the four weeks up to `latest`. One in thirty of a role has left.
fn absence(travels: bool, rank: usize, latest: i64, rng: &mut SeededRng) -> Option<Absence> {
    let first = latest - rng.between(0, 27);
    let days = first..=first + rng.between(2, 6);
    match rng.below(100) {
        // Somebody of each role is always at work.
        _ if rank < 2 => None,
        _ if rank % 30 == 29 => Some(Absence { kind: AbsenceKind::Left, days: first.min(latest - 7)..=i64::MAX }),
        0..25 => Some(Absence { kind: AbsenceKind::Leave, days }),
        25..70 if travels => Some(Absence { kind: AbsenceKind::Travel, days }),
        _ => None,
    }
}
