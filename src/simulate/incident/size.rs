//! How many people, servers and days a company has, for a number of events.

use std::ops::{Range, RangeInclusive};

use super::organisation::{MOST_IN_GROUP, MOST_PEOPLE, OrganisationFile};
use super::truth::{AccountRole, HostRole};
use crate::base::rng::SeededRng;

/// The fewest with which every built-in storyline can be played beside its look-alikes.
const FEWEST_PEOPLE: [(AccountRole, usize); 3] =
    [(AccountRole::Staff, 6), (AccountRole::Developer, 3), (AccountRole::Admin, 3)];
/// A small company is kept at up to this many people, and gets thinner in place of smaller.
const THIN_PEOPLE: u64 = 32;
/// The events of a workstation's working day in a company of full size, from all sources.
pub(super) const FULL_DENSITY: u64 = 2_600;
/// The history's share of the events.
pub(super) const HISTORY_PERCENT: u64 = 26;
const HISTORY_DAYS: u64 = 21;
/// Each day of history needs this many events in all for each host, or it would hold little but hosts starting.
const EVENTS_A_HOST_AND_DAY: u64 = 250;

/// Days, where the Monday of the last week is 0.
#[derive(Clone, Debug)]
pub(super) struct Calendar {
    /// The days with thin logs.
    pub(super) history: Range<i64>,
    /// Weekdays with full logs, which follow the history.
    pub(super) dense: RangeInclusive<i64>,
}

impl Calendar {
    pub(super) fn last(&self) -> i64 {
        *self.dense.end()
    }

    pub(super) fn days(&self) -> RangeInclusive<i64> {
        self.history.start..=self.last()
    }
}

pub(super) struct Size {
    /// In each department of the file.
    pub(super) people: Vec<usize>,
    /// In each group of the file.
    pub(super) servers: Vec<usize>,
    pub(super) calendar: Calendar,
}

impl Size {
    /// More events first give more dense days, and then more people.
    pub(super) fn of(file: &OrganisationFile, events: u64, rng: &mut SeededRng) -> Self {
        let written = file.people() as u64;
        let dense_days = (2 * events / file.events()).clamp(2, 5);
        let at_full_density = (2 * events * written + file.events()) / (dense_days * file.events());
        let thin = (events / 300).min(THIN_PEOPLE).min(written);
        let wanted = at_full_density.max(thin).min(MOST_PEOPLE as u64 - 12);
        let wanted = if events == file.events() { written } else { wanted };
        let scaled = |count: usize| ((count as u64 * wanted + written / 2) / written) as usize;

        let mut people = vec![0; file.departments.len()];
        for (role, fewest) in FEWEST_PEOPLE {
            let counts = file.departments.values().map(|each| if each.role == role { each.people } else { 0 });
            share_out(&Vec::from_iter(counts), scaled, fewest.max(thin as usize / 5), &mut people);
        }
        let mut servers = vec![0; file.servers.len()];
        for &role in HostRole::ALL {
            let counts = file.servers.values().map(|each| if each.role == role { each.count } else { 0 });
            share_out(&Vec::from_iter(counts), scaled, fewest_servers(role, thin as usize), &mut servers);
        }
        servers.iter_mut().for_each(|count| *count = MOST_IN_GROUP.min(*count));

        let hosts = people.iter().chain(&servers).sum::<usize>() as u64;
        let history = (events / (hosts * EVENTS_A_HOST_AND_DAY)).min(HISTORY_DAYS) as i64;
        let last = rng.between(dense_days as i64 - 1, 4);
        let first = last + 1 - dense_days as i64;
        Self { people, servers, calendar: Calendar { history: first - history..first, dense: first..=last } }
    }
}

/// A look-alike needs another host of the alert's kind, and an attacker somewhere to go.
fn fewest_servers(role: HostRole, thin_people: usize) -> usize {
    match role {
        HostRole::Workstation => 1,
        HostRole::DomainController | HostRole::FileServer => 2,
        HostRole::WebServer | HostRole::LinuxWeb | HostRole::BuildServer => 2,
        HostRole::AppServer | HostRole::LinuxServer => 3.max(thin_people / 5),
    }
}

/// Scales the sum of `written`, and adds it to `shares` in proportion. Each gets one before any gets two.
fn share_out(written: &[usize], scaled: impl Fn(usize) -> usize, fewest: usize, shares: &mut [usize]) {
    let sum = written.iter().sum();
    for _ in 0..scaled(sum).max(fewest.min(sum)) {
        let groups = (0..written.len()).filter(|group| written[*group] > 0);
        let neediest =
            groups.min_by(|&one, &other| (shares[one] * written[other]).cmp(&(shares[other] * written[one])));
        neediest.into_iter().for_each(|group| shares[group] += 1);
    }
}
