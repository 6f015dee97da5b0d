//! Reads when an event happened, and says what had to be assumed for that.

use std::borrow::Cow;
use std::collections::BTreeSet;

use chrono::{DateTime, Datelike, NaiveDateTime, NaiveTime, SubsecRound, Utc};

use super::event::Event;
use super::time_fields::{Found, Standing, TimeField, TimeFields, by_value};
use crate::base::dates::{Dates, Order, Written, fixed_offset};
use crate::base::error::{Error, Result};
use crate::base::text::pattern;
use crate::base::zone::Zone;
use crate::model::case::fields::TIMESTAMP;

const MOST_SAMPLES: usize = 2000;

/// What was assumed of an event's time. Each holds the names of the fields.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Doubt {
    NoZone(String),
    /// The first has no zone or cannot be read, so the second was taken.
    PassedOver(String, String),
    /// The first has no zone, and the second names one.
    ZoneBeside(String, String),
    /// The first has no zone, and the second shows that it is UTC and not the user's.
    SameClock(String, String),
    UnusualField(String),
    Arrival(String),
    DayOnly(String),
    ClocksChanged(String),
}

pub(super) struct EventTime {
    pub(super) moment: DateTime<Utc>,
    pub(super) doubts: Vec<Doubt>,
    /// The position of the event's own `timestamp`, if ours says the same and replaces it.
    pub(super) replaced: Option<usize>,
    /// A date whose order of day and month the rest of its file may settle, and the moment if the month is first.
    pub(super) unsettled: Option<(String, DateTime<Utc>)>,
    pub(super) rival: Rival,
}

/// Whether Sysmon's `UtcTime` would be a better time. It is taken only if no event would be left with a worse one, since
/// the channels of one host must keep their order.
#[derive(Clone, Copy)]
pub(super) enum Rival {
    NotNeeded,
    Missing,
    At(DateTime<Utc>),
}

/// One field's time.
struct Reading {
    moment: DateTime<Utc>,
    doubt: Option<Doubt>,
    /// Its text, if day and month could be the other way round.
    ambiguous: Option<String>,
}

pub(super) struct Clock {
    order: Option<Order>,
    /// The user's, for times that state none.
    zone: Option<Zone>,
    /// Whether the format of this file says that its times are UTC.
    pub(super) is_utc: bool,
    pub(super) fields: TimeFields,
    /// The zone that an event last named, and what it is.
    named: (String, Option<Zone>),
    /// The different dates of this file that do not start with their year.
    samples: BTreeSet<String>,
}

impl Clock {
    pub(super) fn new(order: Option<Order>, zone: Option<Zone>, chosen: &[String]) -> Self {
        let (fields, named) = (TimeFields::new(chosen), (String::new(), None));
        Self { order, zone, is_utc: false, fields, named, samples: BTreeSet::new() }
    }

    pub(super) fn read(&mut self, event: &Event) -> Result<Option<EventTime>> {
        let found = self.fields.find(event);
        match self.best(&found)? {
            None => self.best(&by_value(event)),
            time => Ok(time),
        }
    }

    /// Reads the best field. One with no zone gives way to the source's or the collector's next that has one.
    fn best(&mut self, found: &Found<'_>) -> Result<Option<EventTime>> {
        let (mut taken, mut passed_over) = (None::<(&TimeField<'_>, Reading)>, None);
        for field in &found.times {
            let held = taken.as_ref().map(|(field, reading)| (field.standing, &reading.doubt));
            let is_day = matches!(held, Some((_, Some(Doubt::DayOnly(_)))));
            if held.is_some_and(|(standing, _)| {
                standing == Standing::Chosen || !is_day && field.standing > Standing::Collected
            }) {
                break;
            }
            let Some(reading) = self.field(field, found, Order::DayFirst)? else {
                let is_a_date = field.standing <= Standing::Own && field.text.parse::<f64>().is_err();
                passed_over = passed_over.or(is_a_date.then_some(field));
                continue;
            };
            match reading.doubt {
                None | Some(Doubt::ClocksChanged(_) | Doubt::ZoneBeside(..) | Doubt::SameClock(..)) => {
                    passed_over = passed_over.or(taken.filter(|_| !is_day).map(|(field, _)| field));
                    taken = Some((field, reading));
                    break;
                }
                Some(Doubt::NoZone(_)) if is_day => taken = Some((field, reading)),
                Some(_) => _ = taken.get_or_insert((field, reading)),
            }
        }
        taken.map(|(field, reading)| self.event_time(field, reading, passed_over, found)).transpose()
    }

    fn event_time(
        &mut self,
        field: &TimeField<'_>,
        Reading { moment, doubt, ambiguous }: Reading,
        passed_over: Option<&TimeField<'_>>,
        found: &Found<'_>,
    ) -> Result<EventTime> {
        let path = || field.path.to_string();
        let of_field = match (field.standing, passed_over) {
            (Standing::Vague, _) => Some(Doubt::UnusualField(path())),
            (Standing::Arrival, _) | (Standing::Relayed, None) => Some(Doubt::Arrival(path())),
            (Standing::Chosen, _) | (_, None) => None,
            (_, Some(better)) => Some(Doubt::PassedOver(better.path.to_string(), path())),
        };
        let is_second_best = field.standing.is_a_collectors() || matches!(doubt, Some(Doubt::NoZone(_)));
        let rival = match found.times.iter().find(|field| field.standing == Standing::Sysmon) {
            _ if !is_second_best => Rival::NotNeeded,
            Some(utc) if field.standing != Standing::Chosen => {
                self.field(utc, found, Order::DayFirst)?.map_or(Rival::Missing, |reading| Rival::At(reading.moment))
            }
            _ => Rival::Missing,
        };
        let unsettled = match ambiguous {
            Some(text) => self.field(field, found, Order::MonthFirst)?.map(|other| (text, other.moment)),
            None => None,
        };
        let moment = if field.standing == Standing::Own { refined(moment, found) } else { moment };
        let is_ours = field.path.eq_ignore_ascii_case(TIMESTAMP) && moment.timestamp_subsec_nanos() % 1_000_000 == 0;
        let (doubts, replaced) = (of_field.into_iter().chain(doubt).collect(), field.position.filter(|_| is_ours));
        Ok(EventTime { moment, doubts, replaced, unsettled, rival })
    }

    /// `order` is for a date that nothing has settled yet.
    fn field(&mut self, field: &TimeField<'_>, found: &Found<'_>, order: Order) -> Result<Option<Reading>> {
        let is_time_of_day = field.text.as_bytes().iter().take(3).any(|byte| *byte == b':');
        let date = is_time_of_day.then(|| found.date_beside(field)).flatten();
        let joined = date.map(|date| format!("{} {}", day_in(&date.text), field.text));
        let text = joined.as_deref().unwrap_or(&field.text);
        let Some((written, is_ambiguous)) = self.written(text, order) else { return Ok(None) };
        let path = || field.path.to_string();
        let in_zone = |zone: Option<Zone>, local: NaiveDateTime| match zone.map(|zone| zone.moment(local)) {
            Some((moment, is_single)) => (moment, (!is_single).then(|| Doubt::ClocksChanged(path()))),
            None => (local.and_utc(), Some(Doubt::NoZone(path()))),
        };
        let (moment, doubt) = match written {
            Written::Exact(moment) => (moment, None),
            Written::Local(local) => {
                let (zone, assumed) = self.zone_of(field, local, found);
                let (moment, doubt) = in_zone(zone, local);
                (moment, doubt.or(assumed))
            }
            Written::Named(local, name) => {
                let zone = self.zone_named(&name).or_else(|| self.zone.clone()).ok_or_else(|| {
                    Error::input(format!("`{name}` in `{text}` does not name one zone"))
                        .remedy("say which it is with --zone, as in --zone Asia/Kolkata or --zone +05:30")
                })?;
                in_zone(Some(zone), local)
            }
            Written::Day(day) => (day.and_time(NaiveTime::MIN).and_utc(), Some(Doubt::DayOnly(path()))),
        };
        // Programs write the start of their calendar for a time that is not set.
        let is_set = moment.year() >= 1970 && moment != DateTime::UNIX_EPOCH;
        Ok(is_set.then(|| Reading { moment, doubt, ambiguous: is_ambiguous.then(|| text.to_owned()) }))
    }

    /// The zone of a time whose text states none, and the other field on which that rests.
    fn zone_of(
        &mut self,
        field: &TimeField<'_>,
        local: NaiveDateTime,
        found: &Found<'_>,
    ) -> (Option<Zone>, Option<Doubt>) {
        if field.zone.is_some() {
            return (field.zone.clone(), None);
        }
        // A place may be where the user is, and not where the clock is.
        let is_given = self.is_utc || self.zone.is_some();
        if let Some((path, name)) = found.zone_beside(field)
            && (!is_given || fixed_offset(name.trim()).is_some())
            && let Some(zone) = self.zone_named(name)
        {
            return (Some(zone), Some(Doubt::ZoneBeside(field.path.to_string(), path.clone())));
        }
        if self.is_utc {
            return (Some(Zone::UTC), None);
        }
        let would_move = self.zone.as_ref().is_some_and(|zone| zone.moment(local).0 != local.and_utc());
        if would_move
            && field.standing != Standing::Chosen
            && let Some(other) = found.times.iter().find(|other| other.path != field.path && shows_in_utc(other, local))
        {
            return (Some(Zone::UTC), Some(Doubt::SameClock(field.path.to_string(), other.path.to_string())));
        }
        (self.zone.clone(), None)
    }

    fn zone_named(&mut self, name: &str) -> Option<Zone> {
        if self.named.0 != name {
            self.named = (name.to_owned(), name.parse().ok());
        }
        self.named.1.clone()
    }

    /// The time, and whether `order` was needed to read it.
    fn written(&mut self, text: &str, order: Order) -> Option<(Written, bool)> {
        // Nearly all logs spell it one of these two ways, and a million of them must be read quickly.
        if let Ok(time) = DateTime::parse_from_rfc3339(text) {
            return Some((Written::Exact(time.to_utc()), false));
        }
        if let Ok(time) = DateTime::parse_from_rfc3339(&[text, "Z"].concat()) {
            return Some((Written::Local(time.naive_utc()), false));
        }
        let date = text.split([' ', ',', 'T']).next().unwrap_or_default();
        if self.samples.len() < MOST_SAMPLES && date.contains(['/', '-']) && date.len() <= 10 {
            self.samples.insert(date.to_owned());
        }
        match self.order.map_or_else(Dates::default, Dates::in_order).written(text) {
            Err(bad) if bad.ambiguous => Some((Dates::in_order(order).written(text).ok()?, true)),
            read => Some((read.ok()?, false)),
        }
    }

    /// How the file that has just ended writes its dates.
    pub(super) fn settle(&mut self) -> Dates {
        self.is_utc = false;
        Dates::settled_by(std::mem::take(&mut self.samples).iter().map(String::as_str))
    }
}

/// Whether the source or a collector wrote this clock time, to within a minute, as UTC.
fn shows_in_utc(field: &TimeField<'_>, clock: NaiveDateTime) -> bool {
    let moment = || match DateTime::parse_from_rfc3339(&field.text) {
        Ok(time) => Some(time.to_utc()),
        Err(_) => match Dates::default().written(&field.text).ok()? {
            Written::Exact(moment) => Some(moment),
            Written::Local(local) => Some(field.zone.as_ref()?.moment(local).0),
            Written::Named(..) | Written::Day(_) => None,
        },
    };
    field.standing <= Standing::Sysmon && moment().is_some_and(|moment| (moment.naive_utc() - clock).num_minutes() == 0)
}

/// Sentinel's `TimeGenerated` may be the same time with the fraction of a second that the source's field lacks.
fn refined(moment: DateTime<Utc>, found: &Found<'_>) -> DateTime<Utc> {
    let generated = found.times.iter().find(|field| field.path == "TimeGenerated");
    let finer = generated.and_then(|field| DateTime::parse_from_rfc3339(&field.text).ok());
    finer.map(|finer| finer.to_utc()).filter(|finer| finer.trunc_subsecs(0) == moment).unwrap_or(moment)
}

/// A spreadsheet may save a day as its number, or with a midnight.
fn day_in(date: &str) -> Cow<'_, str> {
    match date.parse::<u32>().ok().and_then(|_| Dates::default().date(date).ok()) {
        Some(day) => day.to_string().into(),
        None => pattern!(r"(?:[T ]0?0:00(?::00(?:\.0+)?)?Z?| 12:00:00 AM)$").replace(date, ""),
    }
}
