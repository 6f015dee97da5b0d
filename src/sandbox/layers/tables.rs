//! SQLite's virtual tables over a view. SQLite takes a table and a cursor as its own structs, which only `unsafe` can promise.
#![expect(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rusqlite::types::{Null, Value as SqlValue, ValueRef};
use rusqlite::vtab::{
    Context, CreateVTab, Filters, IndexConstraintOp as Op, IndexInfo, Module, VTab, VTabConnection, VTabCursor,
    VTabKind, sqlite3_vtab, sqlite3_vtab_cursor,
};
use rusqlite::{Connection, Error, Result};

use super::search::{Column, Found, Test, lists, period};
use super::view::{Positions, View};
use crate::base::json::compact_json;
use crate::model::case::fields::TIMESTAMP;
use crate::model::case::index::values::Value;
use crate::sandbox::database::identifier;

pub(super) const MODULE: &str = "logs";
const OF_ALL_EVENTS: [Column; 4] = [Column::Id, Column::Source, Column::Time, Column::Text];
/// Each condition that narrows a scan holds a list of events, which SQLite's limit on memory does not count.
const MOST_CONDITIONS: usize = 8;

/// A column's number, what is asked of it, and whether case is ignored.
type Condition = (usize, Test, bool);

pub(super) fn register(connection: &Connection, view: Arc<View>) -> Result<()> {
    const LOGS: Module<Table> = Module::read_only_module();
    connection.create_module(MODULE, &LOGS, Some(AssertUnwindSafe(view)))
}

#[repr(C)]
struct Table {
    base: sqlite3_vtab,
    view: Arc<View>,
    /// Its position in the view. `all_events` has none.
    number: Option<usize>,
    columns: Vec<Column>,
}

// SAFETY: only SQLite uses the pointers in `base`, and they move between threads with their connection.
unsafe impl Send for Table {}

// SAFETY: it is `repr(C)`, and starts with SQLite's struct.
unsafe impl VTab for Table {
    type Aux = AssertUnwindSafe<Arc<View>>;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        view: Option<&Self::Aux>,
        _: &str,
        _: &str,
        name: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let view = view.ok_or(Error::InvalidQuery)?.0.clone();
        let number = view.tables.iter().position(|table| table.name == name);
        let (declared, columns) = match number.map(|number| &view.tables[number]) {
            None => (", source, timestamp, text".to_owned(), OF_ALL_EVENTS.to_vec()),
            Some(table) => {
                let column =
                    |(at, field): (usize, &String)| if field == TIMESTAMP { Column::Time } else { Column::Field(at) };
                (
                    table.columns.iter().map(|name| format!(", {} COLLATE NOCASE", identifier(name))).collect(),
                    std::iter::once(Column::Id).chain(table.fields.iter().enumerate().map(column)).collect(),
                )
            }
        };
        Ok((
            CString::new(format!("CREATE TABLE x (event_id{declared})"))?.into(),
            Self { base: sqlite3_vtab::default(), view, number, columns },
        ))
    }

    /// The estimates rest on the table's size alone, so that a plan says nothing of its rows.
    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let size = self.number.map_or(self.view.count().into(), |number| self.view.tables[number].count());
        let (mut usable, mut rows, mut effort) = (Vec::new(), size as f64 + 1.0, 1.0);
        for (position, constraint) in info.constraints().enumerate().filter(|(_, it)| it.is_usable()) {
            let Some((number, test)) = usize::try_from(constraint.column()).ok().zip(test(constraint.operator()))
            else {
                continue;
            };
            let share = match (self.columns[number], test) {
                (Column::Id | Column::Time, Test::Equal) => 1e-6,
                (Column::Field(_), Test::Equal) => 1e-3,
                (Column::Source, Test::Equal) | (Column::Time, Test::From | Test::Until) => 0.2,
                (Column::Time | Column::Text | Column::Field(_), Test::Like | Test::Glob) => 1e-2,
                (Column::Id | Column::Source | Column::Text | Column::Field(_), _) => continue,
            };
            let collation = info.collation(position)?.to_ascii_uppercase();
            if ["BINARY", "NOCASE"].contains(&&*collation) && usable.len() < MOST_CONDITIONS {
                usable.push((position, (number, test, collation == "NOCASE")));
                rows *= share;
                effort += if matches!(test, Test::Like | Test::Glob) { size as f64 / 100.0 } else { 1.0 };
            }
        }
        for (argument, (position, _)) in (1..).zip(&usable) {
            info.constraint_usage(*position).set_argv_index(argument);
        }
        info.set_idx_str(&compact_json(&usable.iter().map(|(_, condition)| condition).collect::<Vec<&Condition>>()))?;
        info.set_estimated_rows(rows as i64 + 1);
        info.set_estimated_cost(rows + effort);
        let by_time = info.order_bys().next().filter(|_| info.num_of_order_by() == 1).and_then(|order| {
            (self.columns[usize::try_from(order.column()).ok()?] == Column::Time).then(|| order.is_order_by_desc())
        });
        info.set_order_by_consumed(by_time.is_some());
        info.set_idx_num(by_time.unwrap_or_default().into());
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor {
            base: sqlite3_vtab_cursor::default(),
            table: self,
            found: Found::default(),
            backwards: false,
            at: None,
            remembered: Vec::new(),
        })
    }
}

impl CreateVTab for Table {
    const KIND: VTabKind = VTabKind::Default;
}

fn test(operator: Op) -> Option<Test> {
    Some(match operator {
        Op::SQLITE_INDEX_CONSTRAINT_EQ => Test::Equal,
        Op::SQLITE_INDEX_CONSTRAINT_LIKE => Test::Like,
        Op::SQLITE_INDEX_CONSTRAINT_GLOB => Test::Glob,
        Op::SQLITE_INDEX_CONSTRAINT_GT | Op::SQLITE_INDEX_CONSTRAINT_GE => Test::From,
        Op::SQLITE_INDEX_CONSTRAINT_LT | Op::SQLITE_INDEX_CONSTRAINT_LE => Test::Until,
        _ => return None,
    })
}

#[repr(C)]
struct Cursor<'a> {
    base: sqlite3_vtab_cursor,
    table: &'a Table,
    found: Found,
    backwards: bool,
    at: Option<u32>,
    /// What the last scan asked and found. The inner table of a join is asked much the same again and again.
    remembered: Vec<(Asked, Vec<Positions>)>,
}

type Asked = (std::ops::Range<usize>, Condition, SqlValue);

impl Cursor<'_> {
    fn scan(&mut self, conditions: Vec<(Condition, SqlValue)>) -> Found {
        let Table { view, number, columns, .. } = self.table;
        let mut number = *number;
        for ((column, ..), value) in &conditions {
            match (columns[*column], value) {
                (_, SqlValue::Null) => return Found::default(),
                (Column::Source, SqlValue::Text(name)) => {
                    number = view.tables.iter().position(|table| table.name.eq_ignore_ascii_case(name));
                    if number.is_none() {
                        return Found::default();
                    }
                }
                (Column::Id | Column::Source | Column::Time | Column::Text | Column::Field(_), _) => {}
            }
        }
        let tables = number.map_or(0..view.tables.len(), |number| number..number + 1);
        let (mut within, mut earlier) = (0..view.count(), std::mem::take(&mut self.remembered));
        for (condition @ (column, test, ignores_case), argument) in conditions {
            let value = match &argument {
                SqlValue::Integer(number) => Value::Integer(*number),
                SqlValue::Real(number) => Value::Real(*number),
                SqlValue::Text(text) => Value::Text(text),
                SqlValue::Null | SqlValue::Blob(_) => continue,
            };
            if let (Column::Time, Test::Equal | Test::From | Test::Until, Value::Text(time)) =
                (columns[column], test, value)
            {
                let period = period(view, test, time, ignores_case);
                within = within.start.max(period.start)..within.end.min(period.end);
                continue;
            }
            let asked = (tables.clone(), condition, argument.clone());
            self.remembered.push(match earlier.iter().position(|(other, _)| *other == asked) {
                Some(position) => earlier.swap_remove(position),
                None => (asked, lists(view, tables.clone(), columns[column], test, value)),
            });
        }
        let lists = self.remembered.iter().flat_map(|(_, lists)| lists);
        Found::new(within, lists.chain(number.map(|number| &view.tables[number].events)).cloned().collect())
    }
}

// SAFETY: it is `repr(C)`, and starts with SQLite's struct.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, backwards: c_int, plan: Option<&CStr>, arguments: &Filters<'_>) -> Result<()> {
        let plan = plan.and_then(|plan| serde_json::from_slice::<Vec<Condition>>(plan.to_bytes()).ok());
        // An argument that is no valid text narrows nothing.
        let with_argument = |(position, condition)| Some((condition, arguments.get(position).ok()?));
        self.found = self.scan(plan.into_iter().flatten().enumerate().filter_map(with_argument).collect());
        self.backwards = backwards != 0;
        self.next()
    }

    fn next(&mut self) -> Result<()> {
        self.at = self.found.next(self.backwards);
        Ok(())
    }

    fn eof(&self) -> bool {
        self.at.is_none()
    }

    fn column(&self, result: &mut Context, column: c_int) -> Result<()> {
        let (view, at) = (&self.table.view, self.at.ok_or(Error::QueryReturnedNoRows)?);
        let (table, row) = view.row(at);
        match self.table.columns[column as usize] {
            Column::Id => result.set_result(view.id(at).spelled().as_str()),
            Column::Source => result.set_result(view.table_of(at).name.as_str()),
            Column::Time => result.set_result(table.time(row)),
            Column::Text => result.set_result(table.text(row).as_str()),
            Column::Field(column) => match view.field(at, column).and_then(|field| table.value(row, field)) {
                None => result.set_result(Null),
                Some(Value::Integer(number)) => result.set_result(number),
                Some(Value::Real(number)) => result.set_result(number),
                Some(Value::Text(text)) => result.set_result(ValueRef::Text(text.as_bytes())),
            },
        }
    }

    /// Rows count from 1 without a gap, as in a table that was loaded with just these.
    fn rowid(&self) -> Result<i64> {
        let at = self.at.ok_or(Error::QueryReturnedNoRows)?;
        let events = self.table.number.map(|number| &self.table.view.tables[number].events);
        Ok(events.map_or(at as usize, |events| events.partition_point(|other| *other < at)) as i64 + 1)
    }
}
