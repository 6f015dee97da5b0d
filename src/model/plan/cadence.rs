//! How often the organisation means to run a plan.

use std::fmt;

use chrono::{Days, Months, NaiveDate};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::base::flaw::Flaw;

const MOST_MONTHS: u32 = 60;
const MOST_DAYS: u32 = 1830;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cadence {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    months: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    days: Option<u32>,
    #[serde(default)]
    grace_days: u32,
}

/// In a plan, a word may stand for a period with no grace.
const WORDS: [(&str, &str, u32); 6] = [
    ("daily", "days", 1),
    ("weekly", "days", 7),
    ("monthly", "months", 1),
    ("quarterly", "months", 3),
    ("yearly", "months", 12),
    ("annually", "months", 12),
];

pub(super) fn written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Cadence>, D::Error> {
    let fields = match Value::deserialize(deserializer)? {
        fields @ (Value::Object(_) | Value::Null) => fields,
        word => {
            let word = word.as_str().unwrap_or_default().trim();
            let (_, unit, count) =
                WORDS.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(word)).ok_or_else(|| {
                    Error::custom("a cadence is a word such as `quarterly`, or as in {months: 3, grace_days: 14}")
                })?;
            json!({unit: count})
        }
    };
    serde_json::from_value(fields).map_err(Error::custom)
}

pub(super) fn written_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [generator.subschema_for::<Option<Cadence>>(), {"enum": WORDS.map(|(word, ..)| word)}]})
}

impl Cadence {
    pub(crate) fn flaw(self) -> Option<Flaw> {
        let flaw = |cause: &str, remedy: &str| Some(Flaw::new(&["cadence"], cause, remedy));
        match (self.months, self.days) {
            (Some(1..=MOST_MONTHS), None) | (None, Some(1..=MOST_DAYS)) if self.grace_days < self.shortest_days() => {
                None
            }
            (Some(1..=MOST_MONTHS), None) | (None, Some(1..=MOST_DAYS)) => {
                flaw("the grace is as long as the period, so it would hide a missed run", "give fewer `grace_days`")
            }
            (Some(_), None) | (None, Some(_)) => flaw(
                "the cadence is out of range",
                &format!("give 1 to {MOST_MONTHS} months, or 1 to {MOST_DAYS} days"),
            ),
            _ => flaw(
                "a cadence is in either `months` or `days`",
                "write one of them, as in {months: 3, grace_days: 14}",
            ),
        }
    }

    /// No period has fewer days.
    pub(crate) fn shortest_days(self) -> u32 {
        self.days.unwrap_or_else(|| (self.months.unwrap_or(1).saturating_mul(30)).saturating_sub(2))
    }

    /// The days on which runs fall due, after one on this day.
    pub(crate) fn due_after(self, last: NaiveDate) -> impl Iterator<Item = NaiveDate> {
        (1..).map_while(move |periods: u32| match self.months {
            Some(months) => last.checked_add_months(Months::new(months.checked_mul(periods)?)),
            None => last.checked_add_days(Days::new(self.days?.checked_mul(periods)?.into())),
        })
    }

    /// Whether a run that fell due on `due` is late on `day`.
    pub(crate) fn is_late(self, due: NaiveDate, day: NaiveDate) -> bool {
        (day - due).num_days() > self.grace_days.into()
    }
}

impl fmt::Display for Cadence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.months.map_or((self.days.unwrap_or(1), "day"), |months| (months, "month")) {
            (1, unit) => write!(out, "every {unit}")?,
            (number, unit) => write!(out, "every {number} {unit}s")?,
        }
        if self.grace_days == 0 { Ok(()) } else { write!(out, ", with a {}-day grace", self.grace_days) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_follow_the_calendar_and_the_last_day_of_grace_is_in_time() {
        let cadence = Cadence { months: Some(3), days: None, grace_days: 14 };
        let day = |text: &str| text.parse::<NaiveDate>().unwrap();
        let due: Vec<NaiveDate> = cadence.due_after(day("2026-11-30")).take(2).collect();
        assert_eq!(due, [day("2027-02-28"), day("2027-05-30")]);
        assert_eq!(["2027-03-14", "2027-03-15"].map(|today| cadence.is_late(due[0], day(today))), [false, true]);
    }
}
