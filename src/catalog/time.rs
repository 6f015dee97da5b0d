//! Reads a date and time of day in the spellings that reports and logs use.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, Utc};

use super::patterns::pattern;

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

/// Reads one of the strings that [`super::patterns::times`] finds. A time with no zone is taken as UTC.
pub(crate) fn parse(written: &str) -> Option<DateTime<Utc>> {
    let (date, rest) = take_date(written)?;
    let clock = pattern!(r"(?-u)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?: ?([AaPp])[Mm]\b)?").captures(&rest)?;
    let number = |group: usize| clock.get(group).map_or(Some(0), |digits| digits.as_str().parse::<u32>().ok());
    let hour = match (number(1)?, clock.get(4).map(|half| half.as_str())) {
        (hour, None) => hour,
        (hour @ 1..=12, Some("A" | "a")) => hour % 12,
        (hour @ 1..=12, Some(_)) => hour % 12 + 12,
        _ => return None,
    };
    let local = date.and_time(NaiveTime::from_hms_opt(hour, number(2)?, number(3)?)?);
    let zone = FixedOffset::east_opt(minutes_east(&rest[clock.get(0)?.end()..])? * 60)?;
    Some(local.and_local_timezone(zone).single()?.to_utc())
}

/// The date, and the text without it.
fn take_date(written: &str) -> Option<(NaiveDate, String)> {
    let spellings = [
        pattern!(r"(?-u)(?<year>\d{4})[-/](?<month>\d\d)[-/](?<day>\d\d)"),
        pattern!(r"(?-u)\b(?<day>\d\d?)[ /-](?<month>[A-Z][a-z]{2})[a-z]*[ /-](?<year>\d{4})"),
        pattern!(r"(?-u)\b(?<month>[A-Z][a-z]{2})[a-z]* (?<day>\d\d?),? (?<year>\d{4})"),
    ];
    let found = spellings.iter().find_map(|spelling| spelling.captures(written))?;
    let named =
        || (1..).zip(MONTHS).find(|(_, name)| name.eq_ignore_ascii_case(&found["month"])).map(|(month, _)| month);
    let month = found["month"].parse().ok().or_else(named)?;
    let date = NaiveDate::from_ymd_opt(found["year"].parse().ok()?, month, found["day"].parse().ok()?)?;
    Some((date, written.replacen(&found[0], " ", 1)))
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
    use crate::catalog::patterns::times;

    #[test]
    fn every_spelling_of_one_moment_is_found_and_read_alike() {
        for written in [
            "2026-03-04T00:10:00Z",
            "2026-03-04 00:10:00.000",
            "2026-03-04T05:40:00+05:30",
            "2026/03/04 01:10 CET",
            "03/Mar/2026:19:10:00 -0500",
            "Tue, 3 Mar 2026 at 19:10 UTC-5",
            "March 4, 2026, 12:10 AM (UTC)",
            "Mar 3 2026 4:10 pm PST",
            "09:40 (UTC+9:30) on Wednesday 4 March 2026",
            "00:10 GMT on 4 March 2026",
        ] {
            let found: Vec<_> = times(&format!("Seen {written}, once.")).iter().map(|time| parse(time)).collect();
            assert_eq!(found, ["2026-03-04T00:10:00Z".parse().ok()], "{written}");
        }
    }

    #[test]
    fn impossible_times_and_ambiguous_zones_are_not_guessed() {
        for written in ["2026-02-30 10:00", "2026-03-04 24:00", "2026-03-04 13:00 PM", "2026-03-04 10:00 IST", "10:00"]
        {
            assert_eq!(parse(written), None, "{written}");
        }
    }
}
