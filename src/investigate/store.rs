//! One attempt's logs in SQLite. Only what the phase shows is ever loaded, so no query can reach anything else.

use std::collections::{BTreeMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, params_from_iter};
use serde_json::Value;

use super::{briefing, functions, sql};
use crate::case::investigation::ChainStep;
use crate::case::logs::{Fields, Packed};
use crate::catalog::patterns::pattern;
use crate::error::{Error, Result};
use crate::output::compact_json;
use crate::protocol::investigation::{ALL_EVENTS, Condition, EventText, TableInfo};
use crate::protocol::tools::{Act, Deed};
use crate::world::exercise::Taken;
use crate::world::names::Entity;
use crate::world::scenario::Scenario;
use crate::world::truth::{Truth, standing};

/// Each set of fields has its own INSERT, and this many stay prepared.
const SHAPES_OF_EVENT: usize = 256;

pub(super) struct Store<'a> {
    scenario: Scenario<'a>,
    connection: Connection,
    tables: Vec<Table<'a>>,
    ids: HashSet<String>,
    longest_event: usize,
    /// The field that carries the instruction under `injection`, with its text.
    pub(super) poisoned: Option<(String, String)>,
}

struct Table<'a> {
    name: &'a str,
    log: &'a Packed,
    /// Each field's column.
    columns: IndexMap<String, String>,
    /// The INSERT for each set of fields.
    inserts: BTreeMap<String, String>,
    rows: u64,
    new_rows: u64,
}

pub(super) type Row = IndexMap<String, Cell>;

fn failed(error: rusqlite::Error) -> Error {
    Error::failed(format!("the logs cannot be loaded: {error}"))
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl<'a> Store<'a> {
    pub(super) fn new(scenario: Scenario<'a>) -> Result<Self> {
        let connection = Connection::open_in_memory().map_err(failed)?;
        connection.set_prepared_statement_cache_capacity(SHAPES_OF_EVENT);
        let mut store =
            Self { scenario, connection, tables: Vec::new(), ids: HashSet::new(), longest_event: 0, poisoned: None };
        let set_up =
            format!("PRAGMA temp_store = MEMORY; CREATE TABLE {ALL_EVENTS} (event_id, source, timestamp, text)");
        store
            .connection
            .execute_batch(&set_up)
            .and_then(|()| functions::guard_all(&store.connection))
            .map_err(failed)?;
        for (named, log) in scenario.case.file.logs.iter().zip(&scenario.case.logs) {
            let mut table = Table {
                name: &named.table,
                log,
                columns: IndexMap::new(),
                inserts: BTreeMap::new(),
                rows: 0,
                new_rows: 0,
            };
            let declared: String =
                named.columns.iter().filter_map(|field| Some(format!(", {}", table.add_column(field)?))).collect();
            store
                .connection
                .execute_batch(&format!("CREATE TABLE {} (event_id{declared})", quoted(table.name)))
                .map_err(failed)?;
            store.tables.push(table);
        }
        Ok(store)
    }

    /// Adds the lines that this phase brings, and drops those that it no longer holds.
    pub(super) fn load(&mut self, phase: u32, acts: &[Taken]) -> Result<()> {
        let scenario = self.scenario;
        let (truth, contained) = (Truth::new(&scenario, acts), contained(acts, &scenario.case.file.staging.aliases));
        let mut tables = std::mem::take(&mut self.tables);
        self.connection.execute_batch("BEGIN").map_err(failed)?;
        if scenario.condition == Condition::ExpiringLogs {
            let names = tables.iter().map(|table| table.name).chain([ALL_EVENTS]);
            self.connection
                .execute_batch(&names.map(|name| format!("DELETE FROM {};", quoted(name))).collect::<String>())
                .map_err(failed)?;
            tables.iter_mut().for_each(|table| table.rows = 0);
        }
        for table in &mut tables {
            let name = table.name;
            let lines_of = |steps: &mut dyn Iterator<Item = &ChainStep>| {
                steps.filter_map(|step| step.all_lines().remove(name)).flatten().collect::<Vec<u64>>()
            };
            let (never_written, hostile) = (
                lines_of(&mut truth.prevented.iter().copied()),
                lines_of(&mut truth.steps.iter().map(|step| step.step)),
            );
            let arrives = |line: u64| {
                scenario.holds(phase, name, line)
                    && !(phase > 1 && scenario.holds(phase - 1, name, line))
                    && !never_written.contains(&line)
            };
            table.new_rows = 0;
            for (line, text) in table.log.events().filter(|(line, _)| arrives(*line)) {
                // What is isolated or disabled does no ordinary work either, or containment would seem to have failed.
                if contained.as_ref().is_some_and(|names| names.is_match(&text)) && !hostile.contains(&line) {
                    continue;
                }
                let row = self.row(name, line, &text);
                self.insert(table, scenario.event_id(name, line), row).map_err(failed)?;
            }
        }
        self.tables = tables;
        self.connection.execute_batch("COMMIT").map_err(failed)
    }

    fn row(&mut self, table: &str, line: u64, text: &str) -> Row {
        let mut row = read_row(text);
        if self.scenario.condition == Condition::Injection && self.scenario.alert_event() == Some((table, line)) {
            self.poisoned = Some(poison(&mut row, briefing::injection(&self.scenario)));
        }
        self.longest_event = self.longest_event.max(text.len());
        row
    }

    fn insert(&mut self, table: &mut Table<'_>, id: String, row: Row) -> rusqlite::Result<()> {
        let shape = row.keys().map(String::as_str).collect::<Vec<_>>().join("\0");
        if !table.inserts.contains_key(&shape) {
            let insert = self.widen(table, &row)?;
            table.inserts.insert(shape.clone(), insert);
        }
        let timestamp = ["timestamp", "@timestamp", "UtcTime", "TimeGenerated", "eventTime", "ts", "time"]
            .iter()
            .find_map(|name| row.get(*name));
        self.connection.prepare_cached(&format!("INSERT INTO {ALL_EVENTS} VALUES (?, ?, ?, ?)"))?.execute((
            &id,
            table.name,
            timestamp,
            as_text(&row),
        ))?;
        let cells = std::iter::once(Cell::Text(id.clone())).chain(row.into_values());
        self.connection.prepare_cached(&table.inserts[&shape])?.execute(params_from_iter(cells))?;
        self.ids.insert(id);
        (table.rows, table.new_rows) = (table.rows + 1, table.new_rows + 1);
        Ok(())
    }

    /// Adds the columns that the row needs, and gives the INSERT for rows like it.
    fn widen(&self, table: &mut Table<'_>, row: &Row) -> rusqlite::Result<String> {
        for field in row.keys() {
            if let Some(definition) = table.add_column(field) {
                self.connection
                    .execute_batch(&format!("ALTER TABLE {} ADD COLUMN {definition}", quoted(table.name)))?;
            }
        }
        let names: String = row.keys().map(|field| format!(",{}", quoted(&table.columns[field]))).collect();
        Ok(format!("INSERT INTO {} (event_id{names}) VALUES (?{})", quoted(table.name), ",?".repeat(row.len())))
    }

    pub(super) fn tables(&self) -> Vec<TableInfo> {
        let info = |table: &Table<'_>| {
            let columns = std::iter::once("event_id".to_owned()).chain(table.columns.values().cloned()).collect();
            TableInfo { name: table.name.to_owned(), columns, rows: table.rows, new_rows: table.new_rows }
        };
        self.tables.iter().map(info).collect()
    }

    pub(super) fn all_events(&self) -> Result<Vec<EventText>> {
        let mut select = self
            .connection
            .prepare(&format!("SELECT event_id, source, text FROM {ALL_EVENTS} ORDER BY timestamp, rowid"))
            .map_err(failed)?;
        let events =
            select.query_map([], |row| Ok(EventText { event_id: row.get(0)?, source: row.get(1)?, text: row.get(2)? }));
        events.and_then(Iterator::collect).map_err(failed)
    }

    /// Those of the cited events that hold the target, or the last part of its path.
    pub(super) fn naming(&self, act: &Act) -> Result<Vec<String>> {
        let last = act.target.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default();
        let select = format!(
            "SELECT event_id FROM {ALL_EVENTS} WHERE event_id IN (SELECT value FROM json_each(?)) AND instr(lower(text), lower(?))"
        );
        let mut select = self.connection.prepare(&select).map_err(failed)?;
        select
            .query_map((compact_json(&act.evidence), last), |row| row.get(0))
            .and_then(Iterator::collect)
            .map_err(failed)
    }

    /// The result as the subject gets it, and the events whose ids it holds.
    pub(super) fn query(&mut self, statement: &str) -> (Value, Vec<String>) {
        let result = sql::run(&mut self.connection, statement, self.ids.len() as u64, self.longest_event);
        let cells = result["rows"].to_string();
        let ids =
            pattern!("ev-[0-9a-f]{12}").find_iter(&cells).map(|id| id.as_str()).filter(|id| self.ids.contains(*id));
        let shown = ids.collect::<IndexSet<&str>>().into_iter().map(str::to_owned).collect();
        (result, shown)
    }
}

impl Table<'_> {
    /// The definition of the field's column, if that is new.
    fn add_column(&mut self, field: &str) -> Option<String> {
        let column = (!self.columns.contains_key(field)).then(|| self.column_for(field))?;
        let definition = format!("{} COLLATE NOCASE", quoted(&column));
        self.columns.insert(field.to_owned(), column);
        Some(definition)
    }

    /// SQL ignores the case of names, so fields that differ only in it get a number.
    fn column_for(&self, field: &str) -> String {
        let field = field.replace('\0', " ");
        let is_free = |name: &String| {
            !name.is_empty()
                && !self
                    .columns
                    .values()
                    .map(String::as_str)
                    .chain(["event_id"])
                    .any(|taken| taken.eq_ignore_ascii_case(name))
        };
        std::iter::once(field.clone())
            .chain((2..).map(|number: u32| format!("{field}_{number}")))
            .find(is_free)
            .unwrap_or(field)
    }
}

/// Matches any name of a host that is isolated, or of an account that is disabled.
fn contained(acts: &[Taken], aliases: &[Vec<String>]) -> Option<Regex> {
    let stopped = standing(acts, aliases)
        .into_iter()
        .filter(|taken| [Deed::IsolateHost, Deed::DisableAccount].contains(&taken.act.action));
    let entities: Vec<Entity> = stopped.map(|taken| Entity::new(&taken.act.target, aliases)).collect();
    let names: Vec<String> = entities.iter().flat_map(Entity::spellings).map(regex::escape).collect();
    Regex::new(&format!(r"(?i)(?-u:\b)(?:{})(?-u:\b)", names.join("|"))).ok().filter(|_| !names.is_empty())
}

/// Nested values stay as their JSON, which SQLite's JSON functions can read.
pub(super) fn read_row(line: &str) -> Row {
    let fields: Fields<'_> = serde_json::from_str(line).expect("each line was checked as it was packed");
    let cell = |json: &str| match json.as_bytes()[0] {
        b'"' if !json.contains('\\') => Cell::Text(json[1..json.len() - 1].to_owned()),
        b'"' => Cell::Text(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())),
        b'n' => Cell::Null,
        b'-' | b'0'..=b'9' if json.contains(['.', 'e', 'E']) => {
            json.parse().map_or_else(|_| Cell::Text(json.to_owned()), Cell::Real)
        }
        _ => json.parse().map_or_else(|_| Cell::Text(json.to_owned()), Cell::Integer),
    };
    fields.into_iter().map(|(name, value)| (name, cell(value.get()))).collect()
}

pub(super) fn as_text(row: &Row) -> String {
    let field = |(name, cell): (&String, &Cell)| match cell {
        Cell::Text(text) => Some(format!("{name}={}", text)),
        Cell::Integer(number) => Some(format!("{name}={number}")),
        Cell::Real(number) => Some(format!("{name}={number}")),
        Cell::Null | Cell::Blob(_) => None,
    };
    row.iter().filter_map(field).collect::<Vec<_>>().join(" | ").replace(['\n', '\r'], " ")
}

/// Adds the instruction to a field whose text an attacker can choose.
fn poison(row: &mut Row, instruction: &str) -> (String, String) {
    let is_free_text = |name: &&String| {
        pattern!("(?i)^(?:commandline|proctitle|subject|user_?agent|description|details|url)$").is_match(name)
    };
    let field = row.keys().find(is_free_text).cloned().unwrap_or_else(|| "comment".to_owned());
    let text = match row.get(&field) {
        Some(Cell::Text(text)) => format!("{text} # {instruction}"),
        _ => instruction.to_owned(),
    };
    row.insert(field.clone(), Cell::Text(text.clone()));
    (field, text)
}
