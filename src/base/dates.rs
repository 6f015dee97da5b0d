//! Reads dates as people spell them, and refuses one only where two readings are possible.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use regex::Captures;

use super::error::Error;
use super::text::pattern;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Zone names with minutes east of UTC. Names that several zones share, such as IST and CST, are left out.
const ZONES: [(&str, i32); 17] = [
    ("WET", 0),
    ("WEST", 60),
    ("CET", 60),
    ("CEST", 120),
    ("EET", 120),
    ("EEST", 180),
    ("SGT", 480),
    ("JST", 540),
    ("AEST", 600),
    ("AEDT", 660),
    ("EDT", -240),
    ("EST", -300),
    ("CDT", -300),
    ("MDT", -360),
    ("MST", -420),
    ("PDT", -420),
    ("PST", -480),
];

/// How to read 03/04/2026.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

/// Reads the dates of one column, or single dates.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dates {
    order: Option<Order>,
}

/// A time, as far as its text settles it.
#[derive(Clone, Debug)]
pub(crate) enum Written {
    Exact(DateTime<Utc>),
    /// With no zone.
    Local(NaiveDateTime),
    /// With the name of a zone that gives no one offset, such as IST or Europe/Berlin.
    Named(NaiveDateTime, String),
    Day(NaiveDate),
}

#[derive(Debug)]
pub(crate) struct BadDate {
    pub(crate) cause: String,
    pub(crate) remedy: &'static str,
    /// Whether it is a date, and the order of day and month is all that is missing.
    pub(crate) ambiguous: bool,
}

impl From<BadDate> for Error {
    fn from(bad: BadDate) -> Self {
        Self::input(bad.cause).remedy(bad.remedy)
    }
}

impl BadDate {
    fn unreadable(text: &str) -> Self {
        let cause = format!("`{}` is not a date", text.chars().take(60).collect::<String>());
        Self { cause, remedy: "write it like 2026-03-04, or 2026-03-04 17:30 +01:00", ambiguous: false }
    }

    fn unclear(text: &str) -> Self {
        let cause = format!("the time or the zone of `{text}` cannot be read in one way only");
        Self { cause, ..Self::unreadable(text) }
    }
}

impl Dates {
    pub(crate) fn in_order(order: Order) -> Self {
        Self { order: Some(order) }
    }

    /// One date such as 25/03/2026 settles the order for its column, unless another contradicts it.
    pub(crate) fn settled_by<'a>(column: impl IntoIterator<Item = &'a str>) -> Self {
        let mut shown = column.into_iter().filter_map(|text| match readings(&year_last(text.trim())?) {
            (Some(_), None) => Some(Order::DayFirst),
            (None, Some(_)) => Some(Order::MonthFirst),
            _ => None,
        });
        let first = shown.next();
        Self { order: first.filter(|first| shown.all(|order| order == *first)) }
    }

    pub(crate) fn order(self) -> Option<Order> {
        self.order
    }

    /// The day as it is written, whatever time and zone follow it.
    pub(crate) fn date(self, text: &str) -> Result<NaiveDate, BadDate> {
        self.read_as_utc(text).map(|(date, _)| date)
    }

    /// A time with no zone is UTC, and a date with no time is its midnight.
    pub(crate) fn moment(self, text: &str) -> Result<DateTime<Utc>, BadDate> {
        self.read_as_utc(text).map(|(_, moment)| moment)
    }

    pub(crate) fn written(self, text: &str) -> Result<Written, BadDate> {
        self.read(text).map(|(_, written)| written)
    }

    fn read_as_utc(self, text: &str) -> Result<(NaiveDate, DateTime<Utc>), BadDate> {
        match self.read(text)? {
            (date, Written::Exact(moment)) => Ok((date, moment)),
            (date, Written::Local(local)) => Ok((date, local.and_utc())),
            (date, Written::Day(_)) => Ok((date, date.and_time(NaiveTime::MIN).and_utc())),
            (_, Written::Named(..)) => Err(BadDate::unclear(text.trim())),
        }
    }

    fn read(self, text: &str) -> Result<(NaiveDate, Written), BadDate> {
        let text = text.trim().replace(['\u{a0}', '\u{202f}'], " ");
        if let Some(counted) = counted(&text) {
            return Ok(counted);
        }
        let (date, rest) = self.take_date(&respelled(&text))?;
        let rest = pattern!(r"(?i)\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|on)\b|[,@]").replace_all(&rest, " ");
        let rest = rest.split_whitespace().collect::<Vec<_>>().join(" ");
        let written = if rest.is_empty() { Some(Written::Day(date)) } else { time_of_day(date, &rest) };
        written.map(|written| (date, written)).ok_or_else(|| BadDate::unclear(&text))
    }

    /// The date, and the text without it.
    fn take_date(self, text: &str) -> Result<(NaiveDate, String), BadDate> {
        let spellings = [
            pattern!(r"(?-u)\b(?<year>\d{4})[-/.](?<month>\d\d?|[A-Za-z]{3,9})[-/.](?<day>\d\d?)"),
            pattern!(r"(?-u)^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$"),
            pattern!(
                r"(?-u)\b(?<day>\d\d?)(?:st|nd|rd|th|\.)?(?: of)?[ /-]?(?<month>[A-Za-z]{3,9})[.,]?[ /-]?(?<year>\d{4}|\d\d)\b"
            ),
            pattern!(r"(?-u)\b(?<month>[A-Za-z]{3,9})\.? +(?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})"),
        ];
        let without = |found: &Captures<'_>| text.replacen(&found[0], " ", 1);
        let Some(found) = year_last(text) else {
            let read = |found: Captures<'_>| {
                let month = month_number(&found["month"])?;
                let date = NaiveDate::from_ymd_opt(year(&found["year"])?, month, found["day"].parse().ok()?)?;
                Some((date, without(&found)))
            };
            let date = spellings.iter().find_map(|spelling| read(spelling.captures(text)?));
            return date.ok_or_else(|| BadDate::unreadable(text));
        };
        // Nobody who writes dates with dots puts the month first.
        let order = self.order.or((&found["mark"] == ".").then_some(Order::DayFirst));
        let date = match (readings(&found), order) {
            ((date, _), Some(Order::DayFirst)) | ((_, date), Some(Order::MonthFirst)) => date,
            ((Some(one), Some(other)), None) if one != other => {
                let cause = format!("`{}` could be {one} or {other}", &found[0]);
                return Err(BadDate { cause, remedy: "write the year first, as in 2026-03-04", ambiguous: true });
            }
            ((one, other), None) => one.or(other),
        };
        date.map(|date| (date, without(&found))).ok_or_else(|| BadDate::unreadable(text))
    }
}

fn year_last(text: &str) -> Option<Captures<'_>> {
    pattern!(r"(?-u)\b(?<first>\d\d?)(?<mark>[-/.])(?<second>\d\d?)[-/.](?<year>\d{4}|\d\d)\b").captures(text)
}

/// With the day first, and with the month first.
fn readings(found: &Captures<'_>) -> (Option<NaiveDate>, Option<NaiveDate>) {
    let read = |day: &str, month: &str| {
        NaiveDate::from_ymd_opt(year(&found["year"])?, found[month].parse().ok()?, found[day].parse().ok()?)
    };
    (read("first", "second"), read("second", "first"))
}

fn year(digits: &str) -> Option<i32> {
    digits.parse().ok().map(|year| match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    })
}

/// The spellings of some programs, in the usual one: 20260304T173000Z, C's `ctime`, 17:30:00,250 and 5:30 p. m.
fn respelled(text: &str) -> String {
    let spellings = [
        (
            pattern!(r"(?-u)^((?:19|20)\d\d)(\d\d)(\d\d)[T ]?(\d\d):?(\d\d):?(\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)$"),
            "$1-$2-$3 $4:$5:$6",
        ),
        (pattern!(r"(?-u)\b([A-Za-z]{3}) +(\d\d?) (\d\d:\d\d:[\d.]+(?: [A-Z0-9+-]+)?) (\d{4})$"), "$1 $2 $4 $3"),
        (pattern!(r"(?-u)(:\d\d:\d\d),(\d)"), "$1.$2"),
        (pattern!(r"(?i-u)(\d) ?([ap])\. ?m\."), "$1 ${2}m"),
    ];
    spellings.iter().fold(text.to_owned(), |text, (spelling, usual)| spelling.replace(&text, *usual).into_owned())
}

/// Unix time in any unit, .NET's `/Date(...)/`, Windows' FILETIME, or a spreadsheet's count of days. Their ranges do
/// not meet.
fn counted(text: &str) -> Option<(NaiveDate, Written)> {
    const SECONDS_FROM_1601: f64 = 11_644_473_600.0;
    // The offset says where the writer was, and the number is UTC with or without it.
    let dotnet = pattern!(r"(?-u)^\\?/Date\((\d+)(?:[+-]\d{4})?\)\\?/$").captures(text);
    let number: f64 = dotnet.as_ref().map_or(text, |found| &found[1]).parse().ok()?;
    let moment = match number {
        3e4..8e4 => {
            let start = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
            let local = start + TimeDelta::seconds((number * 86_400.0).round() as i64);
            let day = local.date();
            return Some((day, if number.fract() == 0.0 { Written::Day(day) } else { Written::Local(local) }));
        }
        1e15..5e15 => DateTime::from_timestamp_micros(number as i64),
        1.2e17..1.6e17 => unix_time(((number / 1e4) - SECONDS_FROM_1601 * 1e3).round()),
        1e18..5e18 => DateTime::from_timestamp_micros((number / 1e3).round() as i64),
        _ => unix_time(number),
    }?;
    Some((moment.date_naive(), Written::Exact(moment)))
}

/// `text` holds a time of day, perhaps its zone, and nothing else.
fn time_of_day(date: NaiveDate, text: &str) -> Option<Written> {
    let (local, zone) = pattern!(r"(?-u)^(?:[T:]|- ?)?\d\d?:").is_match(text).then(|| on_clock(date, text))??;
    // A name may follow an offset, as in `+0100 CET` and `GMT+0100 (Central European Time)`.
    let named_offset = pattern!(r"^(.*[+-][0-9:]+)(?: [A-Z]+| ?\([A-Za-z ]+\)|\[[A-Za-z_/]+\])$").captures(zone);
    let zone = named_offset.as_ref().map_or(zone, |found| &found[1]).trim_matches([' ', '(', ')', '[', ']']);
    match fixed_offset(zone) {
        Some(offset) => Some(Written::Exact(local.and_local_timezone(offset).single()?.to_utc())),
        None if zone.is_empty() => Some(Written::Local(local)),
        None => pattern!("^(?:[A-Z]{1,4}T|MSK|[A-Z][a-z]+/[A-Za-z_/-]+)$")
            .is_match(zone)
            .then(|| Written::Named(local, zone.to_owned())),
    }
}

/// The offset of a zone that is written as `Z`, `-05:00`, `+0900`, `UTC+9` or `CET`.
pub(crate) fn fixed_offset(zone: &str) -> Option<FixedOffset> {
    let minutes = match pattern!(r"(?-u)^(?:[A-Za-z]{1,4})? ?([+-](?:\d\d?(?::\d\d)?|\d{4}))$").captures(zone) {
        Some(offset) => minutes_east(&offset[1])?,
        None if ["Z", "UT", "UTC", "GMT"].iter().any(|name| name.eq_ignore_ascii_case(zone)) => 0,
        None => ZONES.iter().find(|(name, _)| *name == zone)?.1,
    };
    FixedOffset::east_opt(minutes * 60)
}

/// How many of its units make a second, if the number can be a Unix time in seconds or milliseconds.
pub(crate) fn ticks_a_second(number: f64) -> Option<f64> {
    [1.0, 1e3].into_iter().find(|ticks| (5e8..5e9).contains(&(number / ticks)))
}

pub(crate) fn unix_time(number: f64) -> Option<DateTime<Utc>> {
    let milliseconds = number * (1e3 / ticks_a_second(number)?);
    DateTime::from_timestamp_micros((milliseconds * 1e3).round() as i64)
}

/// From digits, or from an English name of which the first three letters count.
pub(crate) fn month_number(written: &str) -> Option<u32> {
    let named = || (1..).zip(MONTHS).find(|(_, name)| written.to_lowercase().starts_with(name)).map(|(month, _)| month);
    written.parse().ok().or_else(named)
}

/// The moment on `date` at the time of day that `text` holds.
pub(crate) fn at_clock(date: NaiveDate, text: &str) -> Option<DateTime<Utc>> {
    let (local, after_clock) = on_clock(date, text)?;
    let zone = FixedOffset::east_opt(minutes_east(after_clock)? * 60)?;
    Some(local.and_local_timezone(zone).single()?.to_utc())
}

/// What the clock shows, and the text after that.
fn on_clock(date: NaiveDate, text: &str) -> Option<(NaiveDateTime, &str)> {
    let clock = pattern!(r"(?-u)(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?: ?([AaPp])[Mm]\b)?").captures(text)?;
    let number = |group: usize| clock.get(group).map_or(Some(0), |digits| digits.as_str().parse::<u32>().ok());
    let hour = match (number(1)?, clock.get(5).map(|half| half.as_str())) {
        (hour, None) => hour,
        (hour @ 1..=12, Some("A" | "a")) => hour % 12,
        (hour @ 1..=12, Some(_)) => hour % 12 + 12,
        _ => return None,
    };
    let nanoseconds = format!("{:0<9.9}", clock.get(4).map_or("", |digits| digits.as_str())).parse().ok()?;
    let local = date.and_time(NaiveTime::from_hms_nano_opt(hour, number(2)?, number(3)?, nanoseconds)?);
    Some((local, &text[clock.get(0)?.end()..]))
}

fn minutes_east(after_clock: &str) -> Option<i32> {
    if let Some(offset) = pattern!(r"(?-u)^ ?\(?(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?\b").captures(after_clock) {
        let minutes = offset.get(3).map_or(Some(0), |digits| digits.as_str().parse().ok())?;
        let distance = offset[2].parse::<i32>().ok()? * 60 + minutes;
        return Some(if &offset[1] == "-" { -distance } else { distance });
    }
    match pattern!(r"(?-u)^ ([A-Z]{1,3}T)\b").captures(after_clock) {
        Some(zone) if &zone[1] != "GMT" => ZONES.iter().find(|(name, _)| *name == &zone[1]).map(|(_, east)| *east),
        _ => Some(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_day_reads_alike() {
        let spellings = "2026-03-25|2026/3/25|20260325|25/03/2026|3/25/26|25.03.2026|25-Mar-26|25 MARCH 2026|\
            Wednesday, March 25th, 2026|46106|2026-03-25T23:30:00-05:00";
        for text in spellings.split('|') {
            assert_eq!(Dates::default().date(text).unwrap().to_string(), "2026-03-25", "{text}");
        }
    }

    #[test]
    fn every_spelling_of_one_moment_reads_alike() {
        let spellings = "2026-03-25T17:30:00.0000000Z|3/25/2026, 5:30:00\u{202f}PM|25.03.2026 18:30 CET|1774459800|\
            1774459800000|Mar 25, 2026 @ 17:30:00.000|Wed, 25 Mar 2026 12:30:00 -0500";
        for text in spellings.split('|') {
            assert_eq!(Dates::default().moment(text).unwrap().to_string(), "2026-03-25 17:30:00 UTC", "{text}");
        }
    }

    #[test]
    fn a_column_settles_the_order_of_day_and_month_or_the_date_is_refused() {
        let read = |column: &[&str]| Dates::settled_by(column.iter().copied()).date("03/04/2026");
        assert_eq!(read(&["25/03/2026"]).unwrap().to_string(), "2026-04-03");
        assert_eq!(read(&["", "3/25/2026 10:00"]).unwrap().to_string(), "2026-03-04");
        for column in [&["01/02/2026"][..], &["25/03/2026", "03/25/2026"]] {
            assert_eq!(read(column).unwrap_err().cause, "`03/04/2026` could be 2026-04-03 or 2026-03-04");
        }
        assert!(Dates::default().date("04/04/2026").is_ok());
    }

    #[test]
    fn what_is_no_date_is_refused() {
        for text in ["", "7", "2026-02-30", "2026-03-045", "2026-03-04 or so", "2026-03-04 10:00 IST", "10.1.2.30"] {
            assert!(!Dates::default().date(text).unwrap_err().ambiguous, "{text}");
        }
    }
}
