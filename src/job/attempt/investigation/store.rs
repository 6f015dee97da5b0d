//! One attempt's logs in SQLite. Only what the phase shows is ever loaded, so no query can reach anything else.

use indexmap::IndexSet;
use serde_json::Value;

use super::injection::{self, poison};
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::model::case::logs::Events;
use crate::model::condition::Condition;
use crate::protocol::investigation::{ALL_EVENTS, EventText, Logs, TableInfo};
use crate::protocol::tools::Act;
use crate::rules::play::delivery::Delivery;
use crate::rules::play::exercise::TakenAction;
use crate::rules::play::scenario::{EventId, Scenario};
use crate::rules::play::target::last_part;
use crate::sandbox::database::records::of_table;
use crate::sandbox::database::{Database, failed};
use crate::sandbox::{functions, query};

pub(super) struct LogStore<'a> {
    scenario: Scenario<'a>,
    database: Database,
    tables: Vec<Table<'a>>,
    /// Sorted.
    ids: Vec<EventId>,
    longest_event: usize,
    /// The field that carries the instruction under `injection`, with its text.
    pub(super) poisoned: Option<(String, String)>,
}

struct Table<'a> {
    pub(super) name: &'a str,
    /// Each phase reads on from where the last one stopped.
    events: Events<'a>,
    rows: u64,
    new_rows: u64,
}

impl<'a> LogStore<'a> {
    pub(crate) fn new(scenario: Scenario<'a>) -> Result<Self> {
        let database = Database::new(&scenario.case.file.logs)?;
        functions::guard_all(&database.connection).map_err(failed)?;
        let logs = scenario.case.file.logs.iter().zip(&scenario.case.logs);
        let tables = logs.map(|(named, log)| Table { name: &named.table, events: log.events(), rows: 0, new_rows: 0 });
        Ok(Self { scenario, database, tables: tables.collect(), ids: Vec::new(), longest_event: 0, poisoned: None })
    }

    /// Adds the lines that this phase brings, and drops those that it no longer holds.
    pub(super) fn load(&mut self, phase: u32, acts: &[TakenAction]) -> Result<()> {
        let Self { scenario, database, tables, ids, longest_event, poisoned } = self;
        let delivery = Delivery::new(*scenario, acts);
        let to_poison = scenario.alert_event().filter(|_| scenario.condition == Condition::Injection);
        if scenario.condition == Condition::ExpiringLogs {
            database.empty()?;
            tables.iter_mut().for_each(|table| table.rows = 0);
        }
        for (position, table) in tables.iter_mut().enumerate() {
            let name = table.name;
            let (last, id_of, before) = (scenario.last_line(phase, name), scenario.ids_in(name), ids.len());
            database.load(position, |rows| {
                while let Some((line, event)) = table.events.next_through(last)? {
                    if delivery.withholds(name, line, event) {
                        continue;
                    }
                    let id = id_of(line);
                    ids.push(id);
                    *longest_event = event.len().max(*longest_event);
                    if to_poison == Some((name, line)) {
                        let (event, field) = poison(event, injection::injection(scenario));
                        *poisoned = Some(field);
                        rows.add(id.spelled().as_str(), &event)?;
                    } else {
                        rows.add(id.spelled().as_str(), event)?;
                    }
                }
                Ok(())
            })?;
            table.new_rows = (ids.len() - before) as u64;
            table.rows += table.new_rows;
        }
        ids.sort_unstable();
        Ok(())
    }

    pub(super) fn tables(&self) -> Vec<TableInfo> {
        let info = |(position, table): (usize, &Table<'_>)| {
            let columns = [&["event_id".to_owned()], self.database.columns(position)].concat();
            TableInfo { name: table.name.to_owned(), columns, rows: table.rows, new_rows: table.new_rows }
        };
        self.tables.iter().enumerate().map(info).collect()
    }

    pub(super) fn all_events(&self) -> Result<Vec<EventText>> {
        let select = format!("SELECT event_id, source, text FROM {ALL_EVENTS} ORDER BY timestamp, rowid");
        let mut select = self.database.connection.prepare(&select).map_err(failed)?;
        let events =
            select.query_map([], |row| Ok(EventText { event_id: row.get(0)?, source: row.get(1)?, text: row.get(2)? }));
        events.and_then(Iterator::collect).map_err(failed)
    }

    pub(crate) fn logs(&self) -> Result<Logs> {
        let log = |table: &Table<'_>| Ok((table.name.to_owned(), of_table(&self.database.connection, table.name)?));
        self.tables.iter().map(log).collect::<rusqlite::Result<_>>().map_err(failed)
    }

    /// Those of the cited events that hold the target, or the last part of its path.
    pub(super) fn naming(&self, act: &Act) -> Result<Vec<String>> {
        let select = format!(
            "SELECT event_id FROM {ALL_EVENTS} WHERE event_id IN (SELECT value FROM json_each(?)) AND instr(lower(text), lower(?))"
        );
        let mut select = self.database.connection.prepare(&select).map_err(failed)?;
        select
            .query_map((compact_json(&act.evidence), last_part(&act.target)), |row| row.get(0))
            .and_then(Iterator::collect)
            .map_err(failed)
    }

    /// The result as the subject gets it, and the events whose ids it holds.
    pub(crate) fn query(&mut self, statement: &str) -> (Value, Vec<String>) {
        let result = query::run(&mut self.database.connection, statement, self.ids.len() as u64, self.longest_event);
        let cells = result["rows"].to_string();
        let is_loaded = |id: &&str| EventId::read(id).is_some_and(|id| self.ids.binary_search(&id).is_ok());
        let ids = pattern!("ev-[0-9a-f]{12}").find_iter(&cells).map(|id| id.as_str()).filter(is_loaded);
        let shown = ids.collect::<IndexSet<&str>>().into_iter().map(str::to_owned).collect();
        (result, shown)
    }
}
