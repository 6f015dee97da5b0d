//! SQLite's virtual tables over a view. SQLite takes a table and a cursor as its own structs, which only `unsafe` can promise.
#![expect(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rusqlite::fallible_streaming_iterator::FallibleStreamingIterator;
use rusqlite::types::{Null, Value as SqlValue, ValueRef};
use rusqlite::vtab::{
    Context, CreateVTab, Filters, IndexConstraintOp as Op, IndexInfo, Module, VTab, VTabConnection, VTabCursor,
    VTabKind, sqlite3_vtab, sqlite3_vtab_cursor,
};
use rusqlite::{Connection, Error, Result};

use super::search::{Column, Found, Searcher, Test, period};
use super::view::View;
use crate::base::json::compact_json;
use crate::model::case::fields::TIMESTAMP;
use crate::model::case::index::values::Value;
use crate::sandbox::database::identifier;

pub(super) const MODULE: &str = "logs";
const OF_ALL_EVENTS: [Column; 4] = [Column::Id, Column::Source, Column::Time, Column::Text];
/// Each condition that narrows a scan holds a list of events, which SQLite's limit on memory does not count.
const MOST_CONDITIONS: usize = 8;
/// The share of the rows that is guessed to have the value of another table's row. Joins are mostly on ids.
const OF_A_JOIN: f64 = 1e-5;

/// A column's number, what is asked of it, and whether case is ignored.
type Condition = (usize, Test, bool);

pub(super) fn register(connection: &Connection, view: Arc<View>) -> Result<()> {
    const LOGS: Module<Table> = Module::read_only_module();
    connection.create_module(MODULE, &LOGS, Some(AssertUnwindSafe(Arc::new(Searcher::new(view)))))
}

#[repr(C)]
struct Table {
    base: sqlite3_vtab,
    searcher: Arc<Searcher>,
    /// Its position in the view. `all_events` has none.
    number: Option<usize>,
    columns: Vec<Column>,
}

// SAFETY: only SQLite uses the pointers in `base`, and they move between threads with their connection.
unsafe impl Send for Table {}

// SAFETY: it is `repr(C)`, and starts with SQLite's struct.
unsafe impl VTab for Table {
    type Aux = AssertUnwindSafe<Arc<Searcher>>;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        searcher: Option<&Self::Aux>,
        _: &str,
        _: &str,
        name: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let searcher = searcher.ok_or(Error::InvalidQuery)?.0.clone();
        let view = &searcher.view;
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
            Self { base: sqlite3_vtab::default(), searcher, number, columns },
        ))
    }

    /// The estimates rest on the table's size and the statement alone, so that a plan says nothing of the rows.
    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let view = &self.searcher.view;
        let size = self.number.map_or(view.count().into(), |number| view.tables[number].count()) as f64;
        let mut usable = self.usable(info)?;
        // A join asks for each row of another table, and to read a long list each time would cost more than it saves.
        if usable.iter().any(|it| it.share <= OF_A_JOIN) {
            usable.retain(|it| it.condition.1 != Test::In);
        }
        usable.sort_by(|one, other| one.share.total_cmp(&other.share));
        usable.truncate(MOST_CONDITIONS);
        let (mut rows, mut effort) = (size + 1.0, 1.0);
        for (argument, Usable { position, condition: (_, test, _), share }) in (1..).zip(&usable) {
            info.constraint_usage(*position).set_argv_index(argument);
            info.set_in_constraint(*position, *test == Test::In)?;
            rows *= share;
            effort += if matches!(test, Test::Like | Test::Glob) { size / 100.0 } else { 1.0 };
        }
        info.set_idx_str(&compact_json(&Vec::from_iter(usable.iter().map(|it| it.condition))))?;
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
        })
    }
}

/// A condition that can narrow a scan.
struct Usable {
    /// Among those that SQLite offers.
    position: usize,
    condition: Condition,
    /// The share of the rows that it is guessed to leave.
    share: f64,
}

impl Table {
    fn usable(&self, info: &IndexInfo) -> Result<Vec<Usable>> {
        let mut usable = Vec::new();
        for (position, constraint) in info.constraints().enumerate().filter(|(_, it)| it.is_usable()) {
            let Some((number, test)) = usize::try_from(constraint.column()).ok().zip(test(constraint.operator()))
            else {
                continue;
            };
            let (is_list, is_constant) = (info.is_in_constraint(position)?, info.rhs_value(position)?.is_some());
            let (test, share) = match (self.columns[number], test) {
                (Column::Id, Test::Equal) if is_list => (Test::In, 1e-4),
                (Column::Field(_), Test::Equal) if is_list => (Test::In, 0.05),
                (Column::Id | Column::Time, Test::Equal) => (test, 1e-6),
                (Column::Field(_), Test::Equal) => (test, if is_constant { 0.02 } else { OF_A_JOIN }),
                (Column::Source, Test::Equal) | (Column::Time, Test::From | Test::Until) => (test, 0.2),
                (Column::Time | Column::Text | Column::Field(_), Test::Like | Test::Glob) => (test, 0.01),
                (Column::Id | Column::Source | Column::Text | Column::Field(_) | Column::Time, _) => continue,
            };
            let collation = info.collation(position)?.to_ascii_uppercase();
            if ["BINARY", "NOCASE"].contains(&&*collation) {
                usable.push(Usable { position, condition: (number, test, collation == "NOCASE"), share });
            }
        }
        Ok(usable)
    }

    /// The events that may meet the conditions, each of which comes with its values.
    fn scan(&self, conditions: &[(Condition, Vec<SqlValue>)]) -> Found {
        let (view, mut number) = (&self.searcher.view, self.number);
        for ((column, ..), arguments) in conditions {
            match (self.columns[*column], &arguments[..]) {
                (_, [SqlValue::Null]) => return Found::default(),
                (Column::Source, [SqlValue::Text(name)]) => {
                    number = view.tables.iter().position(|table| table.name.eq_ignore_ascii_case(name));
                    if number.is_none() {
                        return Found::default();
                    }
                }
                (Column::Id | Column::Source | Column::Time | Column::Text | Column::Field(_), _) => {}
            }
        }
        let tables = number.map_or(0..view.tables.len(), |number| number..number + 1);
        let mut lists = Vec::from_iter(number.map(|number| view.tables[number].events.clone()));
        let mut within = 0..view.count();
        for &((column, test, ignores_case), ref arguments) in conditions {
            let values = Vec::from_iter(arguments.iter().filter_map(value));
            match (self.columns[column], test, &values[..]) {
                (Column::Source, ..) => {}
                (Column::Time, Test::Equal | Test::From | Test::Until, [Value::Text(time)]) => {
                    let period = period(view, test, time, ignores_case);
                    within = within.start.max(period.start)..within.end.min(period.end);
                }
                (column @ (Column::Id | Column::Time | Column::Text | Column::Field(_)), ..) => {
                    lists.extend(self.searcher.lists(tables.clone(), column, test, &values));
                }
            }
        }
        Found::new(within, lists)
    }
}

/// None for what no field equals.
fn value(argument: &SqlValue) -> Option<Value<'_>> {
    match argument {
        SqlValue::Integer(number) => Some(Value::Integer(*number)),
        SqlValue::Real(number) => Some(Value::Real(*number)),
        SqlValue::Text(text) => Some(Value::Text(text)),
        SqlValue::Null | SqlValue::Blob(_) => None,
    }
}

fn values_of(arguments: &Filters<'_>, position: usize, test: Test) -> Result<Vec<SqlValue>> {
    if test != Test::In {
        return Ok(vec![arguments.get(position)?]);
    }
    let (mut list, mut values) = (arguments.in_values(position)?, Vec::new());
    while let Some(value) = list.next()? {
        values.push(value.get(position)?);
    }
    Ok(values)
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
}

// SAFETY: it is `repr(C)`, and starts with SQLite's struct.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, backwards: c_int, plan: Option<&CStr>, arguments: &Filters<'_>) -> Result<()> {
        let plan = plan.and_then(|plan| serde_json::from_slice::<Vec<Condition>>(plan.to_bytes()).ok());
        // An argument that is no valid text narrows nothing.
        let with_values = |(position, it): (usize, Condition)| Some((it, values_of(arguments, position, it.1).ok()?));
        self.found = self.table.scan(&Vec::from_iter(plan.into_iter().flatten().enumerate().filter_map(with_values)));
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
        let (view, at) = (&self.table.searcher.view, self.at.ok_or(Error::QueryReturnedNoRows)?);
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
        let events = self.table.number.map(|number| &self.table.searcher.view.tables[number].events);
        Ok(events.map_or(at as usize, |events| events.partition_point(|other| *other < at)) as i64 + 1)
    }
}
