//! Writes log lines as text at once, since a case may have a million of them.

use chrono::{DateTime, Datelike, Timelike, Utc};
use serde::Serialize;

/// Appends fields to a `Fields` or a `Line`.
macro_rules! put {
    ($fields:expr, $($name:literal: $value:expr),* $(,)?) => {{
        $($fields.add(concat!(",\"", $name, "\":"), &$value);)*
    }};
}
pub(crate) use put;

/// The fields of a line as `,"name":value`, ready to be joined.
macro_rules! row {
    ($($name:literal: $value:expr),* $(,)?) => {{
        let mut fields = $crate::simulate::incident::row::Fields::default();
        $crate::simulate::incident::row::put!(fields, $($name: $value),*);
        fields.into_text()
    }};
}

#[derive(Default)]
pub(crate) struct Fields(pub(super) Vec<u8>);

impl Fields {
    /// `label` is all that stands before the value.
    pub(crate) fn add<T: Serialize + ?Sized>(&mut self, label: &str, value: &T) {
        self.0.extend_from_slice(label.as_bytes());
        serde_json::to_writer(&mut self.0, value).expect("a plain value can be written to memory");
    }

    pub(crate) fn into_text(self) -> String {
        String::from_utf8(self.0).expect("JSON is UTF-8")
    }
}

pub(crate) fn instant(milliseconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default()
}

/// RFC 3339 with milliseconds, so that text order is time order.
pub(crate) fn timestamp(time: DateTime<Utc>) -> String {
    let time = time.naive_utc();
    let (year, month, day) = (time.year() as u32, time.month(), time.day());
    let (hour, minute, second, milli) = (time.hour(), time.minute(), time.second(), time.nanosecond() / 1_000_000);
    // Most lines have two times, and `format!` takes several times as long.
    let mut text = b"0000-00-00T00:00:00.000Z".to_vec();
    let parts = [
        (0..4, year),
        (5..7, month),
        (8..10, day),
        (11..13, hour),
        (14..16, minute),
        (17..19, second),
        (20..23, milli),
    ];
    for (digits, mut number) in parts {
        for digit in text[digits].iter_mut().rev() {
            *digit += (number % 10) as u8;
            number /= 10;
        }
    }
    String::from_utf8(text).expect("digits are text")
}

/// Whether a line of JSON holds `value` whole: 192.0.2.1 is not in 192.0.2.15.
pub(crate) fn mentions(line: &str, value: &str) -> bool {
    let quoted = crate::model::case::fields::quoted(value);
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
    fn a_time_is_spelled_as_chrono_spells_it() {
        for time in [0, 951_782_400_007, 1_767_225_599_999, 1_741_064_706_080].map(instant) {
            assert_eq!(timestamp(time), time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true));
        }
    }

    #[test]
    fn a_value_is_found_only_whole_and_as_json_spells_it() {
        let line = row!("address": "192.0.2.15", "path": r#"C:\Temp\"a".exe"#);
        assert!(mentions(&line, "192.0.2.15") && mentions(&line, r#"C:\Temp\"a".exe"#));
        assert!(!mentions(&line, "192.0.2.1") && !mentions(&line, "92.0.2.15"));
    }
}
