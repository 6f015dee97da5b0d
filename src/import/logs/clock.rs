//! Finds when an event happened.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};

use super::event::Event;
use crate::base::dates::{BadDate, Dates, Order};
use crate::model::case::fields::{TIMESTAMP, unquoted};
use crate::model::case::roles::{Role, VAGUE_TIME};

const MOST_SAMPLES: usize = 2000;

pub(super) enum EventTime {
    At(DateTime<Utc>),
    /// A date whose order of day and month the rest of its file may settle.
    Unsettled(String),
    Unknown,
}

pub(super) struct Clock {
    order: Option<Order>,
    /// The different dates of this file that do not start with their year.
    samples: BTreeSet<String>,
}

impl Clock {
    pub(super) fn new(order: Option<Order>) -> Self {
        Self { order, samples: BTreeSet::new() }
    }

    /// Reads the best of the event's times. If that is its `timestamp`, and ours says the same, ours replaces it.
    pub(super) fn read(&mut self, event: &Event) -> (EventTime, Option<usize>) {
        let mut tried = None;
        loop {
            let times = event.fields.iter().enumerate().filter(|(_, field)| matches!(field.role, Role::Time(_)));
            let next = times.map(|(position, field)| (field.role, position)).filter(|each| Some(*each) > tried).min();
            let Some((role, position)) = next else { return (EventTime::Unknown, None) };
            tried = next;
            let field = &event.fields[position];
            let mut text = unquoted(event.value(field));
            // A number in `ResponseTime` is no date.
            if role == Role::Time(VAGUE_TIME) && text.parse::<f64>().is_ok_and(|number| number < 5e8) {
                continue;
            }
            let is_stamp = event.name(field).eq_ignore_ascii_case(TIMESTAMP);
            if text.as_bytes().iter().take(3).any(|byte| *byte == b':') {
                let date = event.fields.iter().find(|field| event.name(field).eq_ignore_ascii_case("date"));
                text = date.map_or(text.clone(), |date| format!("{} {text}", unquoted(event.value(date))).into());
            }
            match self.moment(&text) {
                Ok(time) => {
                    return (
                        EventTime::At(time),
                        (is_stamp && time.timestamp_subsec_nanos() % 1_000_000 == 0).then_some(position),
                    );
                }
                Err(bad) if bad.ambiguous => {
                    let is_exact = !text.rsplit(':').next().is_some_and(|seconds| seconds.contains('.'));
                    return (EventTime::Unsettled(text.into_owned()), (is_stamp && is_exact).then_some(position));
                }
                Err(_) => {}
            }
        }
    }

    fn moment(&mut self, text: &str) -> Result<DateTime<Utc>, BadDate> {
        // Nearly all logs spell it one of these two ways, and a million of them must be read quickly.
        if let Ok(time) =
            DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc3339(&[text, "Z"].concat()))
        {
            return Ok(time.to_utc());
        }
        let date = text.split([' ', ',', 'T']).next().unwrap_or_default();
        if self.samples.len() < MOST_SAMPLES && date.contains(['/', '-']) && date.len() <= 10 {
            self.samples.insert(date.to_owned());
        }
        self.order.map_or_else(Dates::default, Dates::in_order).moment(text)
    }

    /// How the file that has just ended writes its dates.
    pub(super) fn settle(&mut self) -> Dates {
        Dates::settled_by(std::mem::take(&mut self.samples).iter().map(String::as_str))
    }
}
