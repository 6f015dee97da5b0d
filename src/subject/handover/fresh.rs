//! Makes a case look new to a product that has a memory, and that searches only recent logs.
//!
//! Time moves by whole days, so that hours keep their meaning and a date moves alike in any text that holds it.

use std::collections::HashSet;

use chrono::{NaiveDate, TimeDelta, Utc, Weekday};
use serde_json::Value;

use super::submission::{Event, Submission};
use crate::base::dates::ticks_a_second;
use crate::base::text::pattern;
use crate::protocol::time::field_rank;

/// A date further than this from the incident is a version or a birthday, and stays.
const NEAR: TimeDelta = TimeDelta::days(366);
const DATE_LENGTH: usize = "2000-01-01".len();
/// Every machine has these, so they keep their names.
const COMMON_NAMES: &str = "system root admin administrator administrators guest unset none null nobody daemon \
    localhost local anonymous www-data defaultapppool krbtgt user users public unknown service network workgroup";

/// The days that bring the last event to within a day before now.
pub(in crate::subject) fn days_to_present(submission: &Submission) -> i64 {
    submission.span().map_or(0, |(_, last)| (Utc::now() - last).num_seconds().div_euclid(86_400))
}

/// What is added to each host's and account's name. No ordinary name ends so, which lets it be taken off again.
pub(in crate::subject) fn suffix(handle: &str) -> String {
    format!("-q{}", &handle[handle.len() - 6..])
}

pub(in crate::subject) fn refresh(submission: &mut Submission, days: i64, suffix: &str) {
    let events = submission.events().map(|(_, event)| event).chain(&submission.alerts);
    let short =
        events.flatten().filter_map(|(field, value)| Some((field, value.as_str().filter(|text| text.len() < 256)?)));
    let names = short.collect::<HashSet<_>>().into_iter().filter_map(|(field, value)| name_in(field, value)).collect();
    let change = Change { days, suffix, names, incident: submission.span().map(|(_, last)| last.date_naive()) };
    submission.logs.values_mut().flatten().chain(&mut submission.alerts).for_each(|event| change.event(event));
    submission.messages.iter_mut().for_each(|message| message.content = change.text(&message.content));
}

/// Moves an event's or an alert's dates, and leaves its names.
pub(crate) fn shift_event(event: &mut Event, days: i64) {
    // Its own day does not depend on when it is staged, so a resume moves the same dates.
    let own_day = event.get("timestamp").and_then(|time| time.as_str()?.get(..DATE_LENGTH)?.parse().ok());
    Change::of_dates(days, own_day).event(event);
}

pub(crate) fn shift_text(text: &str, days: i64) -> String {
    Change::of_dates(days, None).text(text)
}

/// The bare name of the host or account that a field holds. It comes from the logs alone, never from a key.
fn name_in(field: &str, value: &str) -> Option<String> {
    let of_host =
        pattern!(r"(?i-u)(?:^|[._])(?:host|hostname|computer|computername|workstationname|devicename|node|cmdb_ci)$");
    let of_account = pattern!(
        r"(?i-u)(?:user|user_?name|userid|principalname|account|accountname|^acct|^auid|^uid|^approver|identity[._]arn)$"
    );
    let name = match field {
        // In Zeek and in web logs these name a connection and a site.
        "uid" if pattern!("^C[0-9A-Za-z]{14,}$").is_match(value) => return None,
        "cs_host" => return None,
        _ if of_host.is_match(field) => value.split('.').next()?,
        _ if of_account.is_match(field) => value.rsplit(['\\', '/']).next()?.split('@').next()?,
        _ => return None,
    };
    let name = name.trim_end_matches('$').to_lowercase();
    let is_own = pattern!("^[a-z][a-z0-9._-]{2,62}[a-z0-9]$").is_match(&name) && !name.starts_with("s-1-");
    (is_own && !COMMON_NAMES.split_whitespace().any(|common| common == name)).then_some(name)
}

struct Change<'a> {
    days: i64,
    suffix: &'a str,
    names: HashSet<String>,
    incident: Option<NaiveDate>,
}

impl Change<'_> {
    fn of_dates(days: i64, incident: Option<NaiveDate>) -> Self {
        let before_shift = || Utc::now().date_naive().checked_sub_signed(TimeDelta::try_days(days)?);
        Self { days, suffix: "", names: HashSet::new(), incident: incident.or_else(before_shift) }
    }

    fn event(&self, event: &mut Event) {
        for (field, value) in event {
            // A weekly schedule must still name the day on which its job ran.
            if let Some(day) = value.as_str().filter(|_| field == "days").and_then(|day| day.parse::<Weekday>().ok()) {
                *value = (0..self.days.rem_euclid(7)).fold(day, |day, _| day.succ()).to_string().into();
            }
            let count = value.as_f64().filter(|_| field_rank(field).is_some());
            match count.zip(count.and_then(ticks_a_second)) {
                Some((count, per_second)) => {
                    let moved = count + self.days as f64 * 86_400.0 * per_second;
                    *value = if value.is_f64() { moved.into() } else { (moved as i64).into() };
                }
                None => self.value(value),
            }
        }
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => self.event(fields),
            _ => {}
        }
    }

    fn text(&self, text: &str) -> String {
        if self.names.is_empty() && !pattern!(r"(?-u)\d{4}-\d\d-\d\d").is_match(text) {
            return text.to_owned();
        }
        let (mut changed, mut copied) = (String::new(), 0);
        for word in pattern!("(?-u)[A-Za-z0-9][A-Za-z0-9._-]{2,}[A-Za-z0-9]").find_iter(text) {
            if let Some(new) = self.date(word.as_str()).or_else(|| self.name(word.as_str())) {
                changed.extend([&text[copied..word.start()], &new]);
                copied = word.end();
            }
        }
        changed + &text[copied..]
    }

    /// A word that starts with a date, moved.
    fn date(&self, word: &str) -> Option<String> {
        let (date, rest) = word.split_at_checked(DATE_LENGTH).filter(|(date, _)| date.as_bytes()[4] == b'-')?;
        let date: NaiveDate = date.parse().ok().filter(|_| rest.is_empty() || rest.starts_with('T'))?;
        let moved = date.checked_add_signed(TimeDelta::try_days(self.days)?)?;
        ((date - self.incident?).abs() <= NEAR).then(|| format!("{moved}{rest}"))
    }

    /// A word that is a name, or a name before a domain or a file's ending, with the suffix.
    fn name(&self, word: &str) -> Option<String> {
        let lower = word.to_ascii_lowercase();
        let mut ends = std::iter::once(word.len()).chain(word.rmatch_indices('.').map(|(at, _)| at));
        let end = ends.find(|end| self.names.contains(&lower[..*end]))?;
        Some([&word[..end], self.suffix, &word[end..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use crate::protocol::wire::product::without_suffix;
    use serde_json::json;

    use super::*;

    #[test]
    fn dates_and_names_change_alike_wherever_they_stand_and_nothing_else_does() {
        let event = json!({
            "timestamp": "2025-02-27T10:00:00.120Z", "ts": 1740650400, "Computer": "WS-12.corp.example",
            "User": "CORP\\j.doe", "SubjectUserName": "SYSTEM", "Policy": {"Version": "2012-10-17"}, "days": "Sat",
            "Notes": "On ws-12, by j.doe@corp.example on 2025-02-26. See C:\\Users\\j.doe\\a and ws-120.",
        });
        let mut submission: Submission =
            serde_json::from_value(json!({"alerts": [{"host": "ws-12"}], "logs": {"t": [event]}, "messages": []}))
                .unwrap();
        refresh(&mut submission, 2, "-qabc123");
        let expected = json!({
            "timestamp": "2025-03-01T10:00:00.120Z", "ts": 1740823200, "Computer": "WS-12-qabc123.corp.example",
            "User": "CORP\\j.doe-qabc123", "SubjectUserName": "SYSTEM", "Policy": {"Version": "2012-10-17"},
            "days": "Mon",
            "Notes": "On ws-12-qabc123, by j.doe-qabc123@corp.example on 2025-02-28. See C:\\Users\\j.doe-qabc123\\a and ws-120.",
        });
        assert_eq!(
            (json!(submission.logs["t"][0]), &submission.alerts[0]["host"]),
            (expected, &json!("ws-12-qabc123"))
        );
        assert_eq!(without_suffix("WS-12-QABC123 j.doe-qabc123", "-qabc123"), "WS-12 j.doe");
    }
}
