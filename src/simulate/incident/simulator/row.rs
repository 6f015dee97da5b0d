//! Writes log lines as text at once, since a case may have a million of them.

use chrono::{DateTime, Datelike, Timelike, Utc};
use serde_json::Value;

/// The fields of a line as `,"name":value`, ready to be joined.
macro_rules! row {
    ($($name:literal: $value:expr),* $(,)?) => {{
        format!(concat!($(",\"", $name, "\":{}"),*), $(serde_json::json!($value)),*)
    }};
}
pub(crate) use row;

pub(super) trait Cell {
    fn cell(&self) -> Value;
}

impl Cell for str {
    fn cell(&self) -> Value {
        Value::String(self.to_owned())
    }
}

pub(crate) fn instant(milliseconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default()
}

/// RFC 3339 with milliseconds, so that text order is time order.
pub(crate) fn timestamp(time: DateTime<Utc>) -> String {
    let time = time.naive_utc();
    let (year, month, day) = (time.year(), time.month(), time.day());
    let (hour, minute, second, milli) = (time.hour(), time.minute(), time.second(), time.nanosecond() / 1_000_000);
    format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z")
}

/// Whether a line of JSON holds `value` whole: 192.0.2.1 is not in 192.0.2.15.
pub(crate) fn mentions(line: &str, value: &str) -> bool {
    let quoted = value.cell().to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let ends = |letter: Option<char>| !letter.is_some_and(|letter| letter.is_ascii_alphanumeric());
    line.contains(escaped)
        && line
            .match_indices(escaped)
            .any(|(at, found)| ends(line[..at].chars().next_back()) && ends(line[at + found.len()..].chars().next()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_only_whole_and_as_json_spells_it() {
        let line = row!("address": "192.0.2.15", "path": r#"C:\Temp\"a".exe"#);
        assert!(mentions(&line, "192.0.2.15") && mentions(&line, r#"C:\Temp\"a".exe"#));
        assert!(!mentions(&line, "192.0.2.1") && !mentions(&line, "92.0.2.15"));
    }
}
