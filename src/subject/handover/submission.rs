//! All that a product gets of one question.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::base::dates::unix_time;
use crate::protocol::ask::{Ask, Request, Role};
use crate::protocol::investigation::{Alert, Logs};
use crate::protocol::staging::Staged;
use crate::protocol::time;

pub(in crate::subject) type Event = Map<String, Value>;

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Submission {
    /// Empty for a question that is no investigation.
    pub(crate) alerts: Vec<Alert>,
    pub(crate) logs: Logs,
    /// The same question, as a model would be asked it.
    pub(crate) messages: Vec<Turn>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Turn {
    pub(in crate::subject) role: Role,
    pub(in crate::subject) content: String,
}

impl Submission {
    pub(in crate::subject) fn of(request: &Request<'_>) -> Self {
        let messages = request.messages.iter().map(|each| Turn { role: each.role, content: each.content() }).collect();
        match request.ask {
            Ask::Turn(turn) => {
                let briefing = &turn.briefings[0];
                Self { alerts: briefing.alerts.clone(), logs: briefing.logs.clone(), messages }
            }
            Ask::Probe => Self { messages, ..Self::trial() },
            Ask::Hunt(_) | Ask::Pivot(_) => Self { messages, ..Self::default() },
        }
    }

    pub(in crate::subject) fn has_alert(request: &Request<'_>) -> bool {
        matches!(request.ask, Ask::Turn(_) | Ask::Probe)
    }

    /// A watched product reads its logs through the gateway, which moves their dates.
    pub(in crate::subject) fn staged_span(
        Staged { logs, days, .. }: &Staged,
    ) -> Option<(DateTime<Utc>, DateTime<Utc>)> {
        let mut times: Vec<_> = logs.own.values().flatten().filter_map(time_of).collect();
        if let Some((background, shown)) = &logs.background {
            for (table, rows) in shown.iter().enumerate().filter(|(_, rows)| !rows.range.is_empty()) {
                let ends = [rows.range.start, rows.range.end - 1];
                times.extend(ends.iter().filter_map(|row| time_of(&background.event(table, *row))));
            }
        }
        let moved = |time: &DateTime<Utc>| time.checked_add_signed(TimeDelta::try_days(*days)?);
        moved(times.iter().min()?).zip(moved(times.iter().max()?))
    }

    /// A harmless alert with one event, to try a connection or a template on.
    pub(in crate::subject) fn trial() -> Self {
        let now = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
        let fields = |value: Value| value.as_object().cloned().unwrap_or_default();
        let alert = json!({"title": "Connection test", "severity": "low", "timestamp": now, "host": "test-host"});
        let event =
            json!({"event_id": "ev-000000000000", "timestamp": now, "host": "test-host", "message": "Connection test"});
        Self {
            alerts: vec![fields(alert)],
            logs: Logs::from([("test".to_owned(), vec![fields(event)])]),
            messages: Vec::new(),
        }
    }

    pub(crate) fn prompt(&self) -> String {
        self.messages.iter().map(|message| message.content.as_str()).collect::<Vec<_>>().join("\n\n")
    }

    /// Each event, with its table.
    pub(in crate::subject) fn events(&self) -> impl Iterator<Item = (&str, &Event)> {
        self.logs.iter().flat_map(|(table, events)| events.iter().map(move |event| (table.as_str(), event)))
    }

    /// The times of the first and the last of its events and alerts.
    pub(in crate::subject) fn span(&self) -> Option<(DateTime<Utc>, DateTime<Utc>)> {
        let times: Vec<_> = self.events().map(|(_, event)| event).chain(&self.alerts).filter_map(time_of).collect();
        times.iter().min().copied().zip(times.iter().max().copied())
    }
}

pub(crate) fn time_of(event: &Event) -> Option<DateTime<Utc>> {
    let mut fields: Vec<_> = event.iter().filter_map(|(name, value)| Some((time::field_rank(name)?, value))).collect();
    fields.sort_by_key(|(rank, _)| *rank);
    fields.into_iter().find_map(|(_, value)| match value {
        Value::String(text) => text.parse().ok().or_else(|| time::parse(text)),
        number => unix_time(number.as_f64()?),
    })
}
