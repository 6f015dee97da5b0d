//! Logs as SQLite tables, with one more that holds every event as a line of text.

pub(crate) mod records;
pub(crate) mod rows;

use std::sync::mpsc::{Receiver, sync_channel};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Statement};

use crate::base::error::{Error, Result};
use crate::model::case::investigation::Log;
use crate::protocol::investigation::ALL_EVENTS;
use crate::sandbox::memory::connect;
use rows::{Batch, Cell, Rows, Schema};

/// Each set of fields has its own INSERT, and this many stay prepared.
const SHAPES_OF_EVENT: usize = 256;
/// What does not fit this cache goes to a file that has no name, and that ends with the connection.
const SET_UP: &str = "PRAGMA page_size = 16384; PRAGMA cache_size = -65536; PRAGMA journal_mode = OFF;
    PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY;";

pub(crate) struct Database {
    pub(crate) connection: Connection,
    schemas: Vec<Schema>,
}

pub(crate) fn failed(error: rusqlite::Error) -> Error {
    Error::failed(format!("the logs cannot be loaded: {error}"))
        .remedy("large logs need free space in the folder for temporary files, which TMPDIR names")
}

pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Database {
    pub(crate) fn new(logs: &[Log]) -> Result<Self> {
        let connection = connect("").map_err(failed)?;
        let mut statements = format!("{SET_UP} CREATE TABLE {ALL_EVENTS} (event_id, source, timestamp, text);");
        let schemas: Vec<Schema> = logs.iter().map(|log| Schema::new(log, &mut statements)).collect();
        connection.execute_batch(&statements).map_err(failed)?;
        Ok(Self { connection, schemas })
    }

    pub(crate) fn columns(&self, table: usize) -> &[String] {
        &self.schemas[table].columns
    }

    /// Adds the rows that `feed` gives. It runs on a thread of its own, so that parsing and inserting overlap.
    pub(crate) fn load(&mut self, table: usize, feed: impl FnOnce(&mut Rows<'_>) -> Result<()> + Send) -> Result<()> {
        let (schema, (sender, batches)) = (&mut self.schemas[table], sync_channel(4));
        let source = schema.table.clone();
        std::thread::scope(|scope| {
            let feeder = scope.spawn(move || {
                let mut rows = Rows::new(schema, sender);
                feed(&mut rows).and_then(|()| rows.send())
            });
            let inserted = insert(&self.connection, &source, batches).map_err(failed);
            inserted.and(feeder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    pub(crate) fn empty(&self) -> Result<()> {
        let tables = self.schemas.iter().map(|schema| schema.table.as_str()).chain([ALL_EVENTS]);
        let statements: String = tables.map(|table| format!("DELETE FROM {};", identifier(table))).collect();
        self.connection.execute_batch(&statements).map_err(failed)
    }
}

fn insert(connection: &Connection, source: &str, batches: Receiver<Batch>) -> rusqlite::Result<()> {
    connection.execute_batch("BEGIN")?;
    let mut as_text = connection.prepare(&format!("INSERT INTO {ALL_EVENTS} VALUES (?, '{source}', ?, ?)"))?;
    let mut shapes: Vec<(String, Option<Statement<'_>>)> = Vec::new();
    let mut prepared = 0;
    for mut batch in batches {
        connection.execute_batch(&batch.alterations)?;
        shapes.extend(batch.inserts.drain(..).map(|insert| (insert, None)));
        let bind = |statement: &mut Statement<'_>, position: usize, cell: &Cell| {
            let value = match cell {
                Cell::Null => ValueRef::Null,
                Cell::Integer(number) => ValueRef::Integer(*number),
                Cell::Real(number) => ValueRef::Real(*number),
                Cell::Text(range) => ValueRef::Text(&batch.text.as_bytes()[range.clone()]),
            };
            statement.raw_bind_parameter(position, value)
        };
        for row in &batch.rows {
            if prepared == SHAPES_OF_EVENT && shapes[row.shape].1.is_none() {
                shapes.iter_mut().for_each(|(_, statement)| *statement = None);
                prepared = 0;
            }
            let statement = match &mut shapes[row.shape] {
                (_, Some(statement)) => statement,
                (insert, vacant) => {
                    prepared += 1;
                    vacant.insert(connection.prepare(insert)?)
                }
            };
            let cells = &batch.cells[row.cells.clone()];
            (1..).zip(cells).try_for_each(|(position, cell)| bind(statement, position, cell))?;
            statement.raw_execute()?;
            (1..)
                .zip([&cells[0], &row.time, &row.text])
                .try_for_each(|(position, cell)| bind(&mut as_text, position, cell))?;
            as_text.raw_execute()?;
        }
    }
    connection.execute_batch("COMMIT")
}
