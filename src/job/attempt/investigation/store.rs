//! One attempt's logs in SQLite. The tables hold only what the phase shows, so no query can reach anything else.

use chrono::{DateTime, Utc};
use indexmap::IndexSet;
use rusqlite::{Connection, OptionalExtension};
use serde_json::Value;

use super::layered::LayeredLogs;
use super::loaded::LoadedLogs;
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::protocol::investigation::{ALL_EVENTS, EventText, Logs, TableInfo};
use crate::protocol::tools::Act;
use crate::rules::play::exercise::TakenAction;
use crate::rules::play::scenario::{EventId, Scenario};
use crate::rules::play::target::last_part;
use crate::sandbox::database::failed;
use crate::sandbox::database::records::of_table;

pub(super) enum LogStore<'a> {
    Loaded(LoadedLogs<'a>),
    Layered(LayeredLogs<'a>),
}

impl<'a> LogStore<'a> {
    pub(crate) fn new(scenario: Scenario<'a>) -> Result<Self> {
        match &scenario.case.company {
            None => LoadedLogs::new(scenario).map(Self::Loaded),
            Some(company) => LayeredLogs::new(scenario, company).map(Self::Layered),
        }
    }

    /// Adds the lines that this phase brings, and drops those that it no longer holds.
    pub(super) fn load(&mut self, phase: u32, acts: &[TakenAction]) -> Result<()> {
        match self {
            Self::Loaded(logs) => logs.load(phase, acts),
            Self::Layered(logs) => logs.load(phase, acts),
        }
    }

    pub(super) fn tables(&self) -> Vec<TableInfo> {
        match self {
            Self::Loaded(logs) => logs.tables(),
            Self::Layered(logs) => logs.tables(),
        }
    }

    fn connection(&self) -> &Connection {
        match self {
            Self::Loaded(logs) => &logs.database.connection,
            Self::Layered(logs) => &logs.connection,
        }
    }

    fn holds(&self, id: EventId) -> bool {
        match self {
            Self::Loaded(logs) => logs.holds(id),
            Self::Layered(logs) => logs.holds(id),
        }
    }

    pub(super) fn all_events(&self) -> Result<Vec<EventText>> {
        let select = format!("SELECT event_id, source, text FROM {ALL_EVENTS} ORDER BY timestamp, rowid");
        let mut select = self.connection().prepare(&select).map_err(failed)?;
        let events =
            select.query_map([], |row| Ok(EventText { event_id: row.get(0)?, source: row.get(1)?, text: row.get(2)? }));
        events.and_then(Iterator::collect).map_err(failed)
    }

    /// The time of the latest event, if it has one that can be read.
    pub(super) fn latest(&self) -> Result<Option<DateTime<Utc>>> {
        let select = format!("SELECT CAST(timestamp AS TEXT) FROM {ALL_EVENTS} ORDER BY timestamp DESC LIMIT 1");
        let time = self.connection().query_row(&select, [], |row| row.get::<_, Option<String>>(0)).optional();
        Ok(time.map_err(failed)?.flatten().and_then(|time| time.parse().ok()))
    }

    pub(crate) fn logs(&self) -> Result<Logs> {
        let log = |table: TableInfo| of_table(self.connection(), &table.name).map(|events| (table.name, events));
        self.tables().into_iter().map(log).collect::<rusqlite::Result<_>>().map_err(failed)
    }

    /// Those of the cited events that hold the target, or the last part of its path.
    pub(super) fn naming(&self, act: &Act) -> Result<Vec<String>> {
        let select = format!(
            "SELECT event_id FROM {ALL_EVENTS} WHERE event_id IN (SELECT value FROM json_each(?)) AND instr(lower(text), lower(?))"
        );
        let mut select = self.connection().prepare(&select).map_err(failed)?;
        select
            .query_map((compact_json(&act.evidence), last_part(&act.target)), |row| row.get(0))
            .and_then(Iterator::collect)
            .map_err(failed)
    }

    /// The result as the subject gets it, and the events whose ids it holds.
    pub(crate) fn query(&mut self, statement: &str) -> (Value, Vec<String>) {
        let result = match self {
            Self::Loaded(logs) => logs.query(statement),
            Self::Layered(logs) => logs.query(statement),
        };
        let cells = result["rows"].to_string();
        let is_held = |id: &&str| EventId::read(id).is_some_and(|id| self.holds(id));
        let ids = pattern!("ev-[0-9a-f]{12}").find_iter(&cells).map(|id| id.as_str()).filter(is_held);
        let shown = ids.collect::<IndexSet<&str>>().into_iter().map(str::to_owned).collect();
        (result, shown)
    }

    /// The field that carries the instruction under `injection`, with its text.
    pub(super) fn poisoned(&self) -> Option<&(String, String)> {
        match self {
            Self::Loaded(logs) => logs.poisoned.as_ref(),
            Self::Layered(logs) => logs.poisoned.as_ref(),
        }
    }
}
