//! The loaded events as JSON again, for a product that keeps them in a store of its own.

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value};

use super::identifier;

/// Nested values were loaded as their JSON text, and stay so: one field then has one type in any SIEM.
pub(crate) fn of_table(connection: &Connection, table: &str) -> rusqlite::Result<Vec<Map<String, Value>>> {
    let mut select = connection.prepare(&format!("SELECT * FROM {}", identifier(table)))?;
    let names: Vec<String> = select.column_names().map(str::to_owned).collect();
    let field = |row: &rusqlite::Row<'_>, column: usize| match row.get_ref(column).ok()? {
        ValueRef::Integer(number) => Some(Value::from(number)),
        ValueRef::Real(number) => Some(Value::from(number)),
        ValueRef::Text(text) => Some(Value::from(String::from_utf8_lossy(text))),
        ValueRef::Null | ValueRef::Blob(_) => None,
    };
    let event = |row: &rusqlite::Row<'_>| {
        Ok(names.iter().enumerate().filter_map(|(column, name)| Some((name.clone(), field(row, column)?))).collect())
    };
    select.query_map([], event)?.collect()
}
