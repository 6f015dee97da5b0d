//! Times as reports and logs give them: the fields that hold one, and its spellings.

use chrono::{DateTime, NaiveDate, Timelike, Utc};

use crate::base::dates::{at_clock, month_number};
use crate::base::text::{pattern, squash};

/// Best first. Sysmon's `UtcTime` comes late, since other channels lack it and a collector's clock may differ from it by hours.
const FIELDS: &str = "timestamp timegenerated timecreated eventtime eventdatetime createddatetime activitydatetime \
    creationtime systemtime utctime ts datetime time date";

/// A field's place among those that say when an event happened. The lowest is the best.
pub(crate) fn field_rank(name: &str) -> Option<usize> {
    let name = squash(name);
    FIELDS.split(' ').position(|known| known == name)
}

/// Reads one of the strings that [`super::indicators::times`] finds. A time with no zone is taken as UTC.
pub(crate) fn parse(written: &str) -> Option<DateTime<Utc>> {
    let (date, rest) = take_date(written)?;
    at_clock(date, &rest)?.with_nanosecond(0)
}

/// The date, and the text without it.
fn take_date(written: &str) -> Option<(NaiveDate, String)> {
    let spellings = [
        pattern!(r"(?-u)(?<year>\d{4})[-/](?<month>\d\d)[-/](?<day>\d\d)"),
        pattern!(r"(?-u)\b(?<day>\d\d?)[ /-](?<month>[A-Z][a-z]{2})[a-z]*[ /-](?<year>\d{4})"),
        pattern!(r"(?-u)\b(?<month>[A-Z][a-z]{2})[a-z]* (?<day>\d\d?),? (?<year>\d{4})"),
    ];
    let found = spellings.iter().find_map(|spelling| spelling.captures(written))?;
    let month = month_number(&found["month"])?;
    let date = NaiveDate::from_ymd_opt(found["year"].parse().ok()?, month, found["day"].parse().ok()?)?;
    Some((date, written.replacen(&found[0], " ", 1)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::indicators::times;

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
