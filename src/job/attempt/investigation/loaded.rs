//! The logs of a case that has no company. Each phase loads its lines into tables that may spill to disk.

use serde_json::Value;

use super::injection::{self, poison};
use crate::base::error::Result;
use crate::model::case::logs::Events;
use crate::protocol::investigation::TableInfo;
use crate::rules::play::delivery::Delivery;
use crate::rules::play::exercise::TakenAction;
use crate::rules::play::scenario::{EventId, Scenario};
use crate::sandbox::database::{Database, failed};
use crate::sandbox::{functions, query};

pub(super) struct LoadedLogs<'a> {
    scenario: Scenario<'a>,
    pub(super) database: Database,
    tables: Vec<Table<'a>>,
    /// Sorted.
    ids: Vec<EventId>,
    longest_event: usize,
    pub(super) poisoned: Option<(String, String)>,
}

struct Table<'a> {
    pub(super) name: &'a str,
    /// Each phase reads on from where the last one stopped.
    events: Events<'a>,
    rows: u64,
    new_rows: u64,
}

impl<'a> LoadedLogs<'a> {
    pub(super) fn new(scenario: Scenario<'a>) -> Result<Self> {
        let database = Database::new(&scenario.case.file.logs)?;
        functions::guard_all(&database.connection).map_err(failed)?;
        let logs = scenario.case.file.logs.iter().zip(&scenario.case.logs);
        let tables = logs.map(|(named, log)| Table { name: &named.table, events: log.events(), rows: 0, new_rows: 0 });
        Ok(Self { scenario, database, tables: tables.collect(), ids: Vec::new(), longest_event: 0, poisoned: None })
    }

    pub(super) fn load(&mut self, phase: u32, acts: &[TakenAction]) -> Result<()> {
        let Self { scenario, database, tables, ids, longest_event, poisoned } = self;
        let delivery = Delivery::new(*scenario, acts);
        let to_poison = injection::poisoned_line(scenario)?;
        if scenario.expires_in(phase) {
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
                        let (event, field) = poison(event, &injection::injection(scenario));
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

    pub(super) fn holds(&self, id: EventId) -> bool {
        self.ids.binary_search(&id).is_ok()
    }

    pub(super) fn query(&mut self, statement: &str) -> Value {
        query::run(&mut self.database.connection, statement, self.ids.len() as u64, self.longest_event)
    }
}
