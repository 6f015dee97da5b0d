//! A case's events laid over its company's, as SQLite tables. The company is held once for all attempts, and never copied.

mod search;
mod tables;
#[cfg(test)]
mod tests;
pub(crate) mod view;

use std::sync::Arc;

use rusqlite::Connection;

use super::database::identifier;
use super::memory;
use crate::protocol::investigation::ALL_EVENTS;
use view::View;

/// A connection whose tables hold the view's events, and can reach no others.
pub(crate) fn connect(view: &Arc<View>) -> rusqlite::Result<Connection> {
    let connection = memory::connect(":memory:")?;
    tables::register(&connection, view.clone())?;
    // The columns are named here only for whoever reads `sqlite_master`.
    let create = |table: &str, columns: String| {
        format!("CREATE VIRTUAL TABLE {} USING {}(event_id{columns});", identifier(table), tables::MODULE)
    };
    let mut statements = "PRAGMA temp_store = MEMORY;".to_owned();
    statements += &create(ALL_EVENTS, ", source, timestamp, text".to_owned());
    for table in &view.tables {
        statements +=
            &create(&table.name, table.columns.iter().map(|name| format!(", {}", identifier(name))).collect());
    }
    connection.execute_batch(&statements)?;
    Ok(connection)
}
