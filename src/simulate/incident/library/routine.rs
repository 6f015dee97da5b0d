//! A piece of ordinary work: who does it, where, and when or how often.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::{NaiveTime, Timelike, Weekday};
use serde::Deserialize;

use super::plot::{Plot, Reader};
use crate::simulate::incident::truth::{AccountRole, HostRole};

pub(crate) const LONGEST_ROUTINE: usize = 6;
const PEOPLE: [AccountRole; 3] = [AccountRole::Staff, AccountRole::Developer, AccountRole::Admin];

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Start {
    pub(crate) host: HostRole,
    pub(crate) account: AccountRole,
}

#[derive(Clone, Debug)]
pub(crate) struct Routine {
    pub(crate) plot: Arc<Plot>,
    pub(crate) start: Start,
    pub(crate) when: When,
    pub(crate) at_night: bool,
    /// The software, devices and services that the host, its user or the company must have.
    pub(crate) needs: Vec<String>,
    /// Whether it happens only away from the office, or only there.
    pub(crate) away: Option<bool>,
    /// The job of the service account that does it, if the company has one for that.
    pub(crate) service: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum When {
    /// Now and then, with this weight against the others.
    Often(u16),
    /// What software does all day. It is the first to thin out where the logs are thin.
    Chatter(u16),
    /// So many times a day in the whole company, since the noise of the internet does not depend on its size.
    Daily(u16),
    Hourly,
    Arrival,
    Departure,
    Scheduled(Schedule),
    /// Once on each host, in the roll-out of a package.
    Rollout(Rollout),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Schedule {
    pub(crate) name: String,
    /// Every day, if none.
    pub(crate) weekday: Option<Weekday>,
    /// Since midnight at the head office.
    pub(crate) minutes: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rollout {
    pub(crate) package: String,
    pub(crate) version: String,
    /// The path of the program that installs it.
    pub(crate) installer: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RoutineFile {
    steps: String,
    host: HostRoles,
    account: Option<AccountRole>,
    weight: Option<u16>,
    chatter: Option<u16>,
    daily: Option<u16>,
    at: Option<String>,
    schedule: Option<String>,
    deploys: Option<Rollout>,
    #[serde(default)]
    at_night: bool,
    #[serde(default)]
    needs: Vec<String>,
    away: Option<bool>,
    service: Option<String>,
}

/// Written as `one | other`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct HostRoles(BTreeSet<HostRole>);

impl TryFrom<String> for HostRoles {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let role =
            |word: &str| word.parse().map_err(|remedy| format!("`{}` is not a kind of host: {remedy}", word.trim()));
        text.split('|').map(role).collect::<Result<_, _>>().map(Self)
    }
}

/// A cause and its remedy.
type Refusal = (String, String);

impl RoutineFile {
    /// One routine for each kind of host and account that it names.
    pub(super) fn read(&self, reader: &mut Reader<'_>) -> Result<Vec<Routine>, Refusal> {
        let (plot, when) = (reader.stage(&self.steps)?, self.when()?);
        if !(1..=LONGEST_ROUTINE).any(|length| plot.lengths.has(length)) {
            let remedy = format!("give it 1 to {LONGEST_ROUTINE} steps");
            return Err(("this routine is empty or too long".to_owned(), remedy));
        }
        let routine = |start| Routine {
            plot: Arc::clone(&plot),
            start,
            when: when.clone(),
            at_night: self.at_night,
            needs: self.needs.clone(),
            away: self.away,
            service: self.service.clone(),
        };
        Ok(self.starts().map(routine).collect())
    }

    pub(super) fn count(&self) -> usize {
        self.starts().count()
    }

    fn starts(&self) -> impl Iterator<Item = Start> {
        self.host.0.iter().flat_map(|&host| {
            let accounts = match (&self.account, host == HostRole::Workstation) {
                (Some(account), _) => std::slice::from_ref(account),
                (None, true) => &PEOPLE,
                (None, false) => &[AccountRole::Service],
            };
            accounts.iter().map(move |&account| Start { host, account })
        })
    }

    fn when(&self) -> Result<When, Refusal> {
        let refuse = |cause: &str, remedy: &str| Err((cause.to_owned(), remedy.to_owned()));
        let by_number = [self.weight.map(When::Often), self.chatter.map(When::Chatter), self.daily.map(When::Daily)];
        let mut given = by_number.into_iter().chain([self.deploys.clone().map(When::Rollout)]).flatten();
        match (given.next(), given.next(), self.at.as_deref(), &self.schedule) {
            (Some(when), None, None, None) => Ok(when),
            (None, _, Some("hourly"), None) => Ok(When::Hourly),
            (None, _, Some("arrival"), None) => Ok(When::Arrival),
            (None, _, Some("departure"), None) => Ok(When::Departure),
            (None, _, Some(at), Some(name)) => match Schedule::read(name, at) {
                Some(schedule) => Ok(When::Scheduled(schedule)),
                None => refuse("`at` is not a time", "write it as in `02:30` or `Tuesday 11:00`"),
            },
            (None, _, Some(_), None) => {
                refuse("`at` is not hourly, arrival or departure", "use one of those, or give a time and a `schedule`")
            }
            _ => refuse("it is not clear when this happens", "give one of weight, chatter, daily, at and deploys"),
        }
    }
}

impl Schedule {
    fn read(name: &str, at: &str) -> Option<Self> {
        let (weekday, time) = at.split_once(' ').map_or((None, at), |(day, time)| (Some(day), time));
        let time = NaiveTime::parse_from_str(time, "%H:%M").ok()?;
        let weekday = weekday.map(str::parse).transpose().ok()?;
        Some(Self { name: name.to_owned(), weekday, minutes: i64::from(time.num_seconds_from_midnight() / 60) })
    }

    /// Monday is day 0.
    pub(crate) fn falls_on(&self, day: i64) -> bool {
        self.weekday.is_none_or(|weekday| i64::from(weekday.num_days_from_monday()) == day.rem_euclid(7))
    }
}
