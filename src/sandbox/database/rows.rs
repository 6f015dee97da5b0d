//! Turns events into cells, in batches that share their memory.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::mpsc::SyncSender;

use super::identifier;
use crate::base::error::{Error, Result};
use crate::model::case::fields::{FieldIndex, each_field, unquoted};
use crate::model::case::investigation::Log;
use crate::model::case::logs::damaged;
use crate::model::case::logs::many_fields;
use crate::protocol::time::field_rank;

const BATCH_BYTES: usize = 1 << 18;

/// Nested values stay as their JSON, which SQLite's JSON functions can read.
#[derive(Clone)]
pub(super) enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    /// A part of the batch's text.
    Text(Range<usize>),
}

pub(super) struct Row {
    /// The number of its INSERT.
    pub(super) shape: usize,
    /// The first is its id.
    pub(super) cells: Range<usize>,
    pub(super) time: Cell,
    pub(super) text: Cell,
}

#[derive(Default)]
pub(super) struct Batch {
    /// SQL that adds the columns which these rows are the first to need.
    pub(super) alterations: String,
    /// Likewise, the INSERT for each new set of fields.
    pub(super) inserts: Vec<String>,
    pub(super) text: String,
    pub(super) cells: Vec<Cell>,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Schema {
    pub(super) table: String,
    /// By the number of their field.
    pub(super) columns: Vec<String>,
    fields: FieldIndex,
    /// For each field, its rank among times, and the last row that had it.
    marks: Vec<(usize, u64)>,
    rows: u64,
}

impl Schema {
    /// Adds its CREATE to `statements`.
    pub(super) fn new(log: &Log, statements: &mut String) -> Self {
        let (table, fields) = (log.table.clone(), FieldIndex::default());
        let mut schema = Self { table, columns: Vec::new(), fields, marks: Vec::new(), rows: 0 };
        let declared: String =
            log.columns.iter().filter_map(|field| Some(format!(", {}", schema.number(field).1?))).collect();
        *statements += &format!("CREATE TABLE {} (event_id{declared});", identifier(&log.table));
        schema
    }

    /// The field's number, and the definition of its column if that is new.
    fn number(&mut self, field: &str) -> (usize, Option<String>) {
        let number = self.fields.number(field);
        if number < self.columns.len() {
            return (number, None);
        }
        self.columns.push(column_for(field, &self.columns));
        self.marks.push((field_rank(field).unwrap_or(usize::MAX), 0));
        (number, Some(format!("{} COLLATE NOCASE", identifier(&self.columns[number]))))
    }

    /// The number of the column for a field of the current row. A name that the row repeats gets a column of its own.
    fn place(&mut self, field: &str, alterations: &mut String) -> usize {
        let (mut number, mut definition) = self.number(field);
        let mut repeats = 0;
        while self.marks[number].1 == self.rows {
            repeats += 1;
            (number, definition) = self.number(&format!("{field}\0{repeats}"));
        }
        if let Some(definition) = definition {
            *alterations += &format!("ALTER TABLE {} ADD COLUMN {definition};", identifier(&self.table));
        }
        self.marks[number].1 = self.rows;
        number
    }
}

/// SQL ignores the case of names, so fields that differ only in it get a number.
pub(in crate::sandbox) fn column_for(field: &str, columns: &[String]) -> String {
    let field = field.split('\0').next().unwrap_or_default();
    let is_free = |name: &String| {
        let mut taken = columns.iter().map(String::as_str).chain(["event_id", ""]);
        !taken.any(|taken| taken.eq_ignore_ascii_case(name))
    };
    let numbered = (2..).map(|number: u32| format!("{field}_{number}"));
    std::iter::once(field.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}

/// Takes the events of one table.
pub(crate) struct Rows<'a> {
    schema: &'a mut Schema,
    sender: SyncSender<Batch>,
    batch: Batch,
    shapes: HashMap<Vec<u16>, usize>,
    shape: Vec<u16>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(schema: &'a mut Schema, sender: SyncSender<Batch>) -> Self {
        Self { schema, sender, batch: Batch::default(), shapes: HashMap::new(), shape: Vec::new() }
    }

    pub(crate) fn add(&mut self, id: &str, event: &str) -> Result<()> {
        const MOST_COLUMNS: usize = 1999;
        let Self { schema, batch, shape, .. } = self;
        let (first, mut time) = (batch.cells.len(), (usize::MAX, Cell::Null));
        batch.cells.push(Cell::Text(batch.text.len()..batch.text.len() + id.len()));
        batch.text.push_str(id);
        shape.clear();
        schema.rows += 1;
        let (start, mut broken) = (batch.text.len(), Vec::new());
        let read = each_field(event, |name, value| {
            if schema.columns.len() > MOST_COLUMNS {
                return;
            }
            let number = schema.place(name, &mut batch.alterations);
            let (cell, unbroken) = append(&mut batch.text, start, name, value);
            broken.extend(unbroken.map(|text| (batch.cells.len(), text)));
            if schema.marks[number].0 < time.0 {
                time = (schema.marks[number].0, cell.clone());
            }
            shape.push(number as u16);
            batch.cells.push(cell);
        });
        read.map_err(damaged)?;
        if schema.columns.len() > MOST_COLUMNS {
            return Err(many_fields());
        }
        let text = Cell::Text(start..batch.text.len());
        for (position, whole) in broken {
            batch.cells[position] = Cell::Text(batch.text.len()..batch.text.len() + whole.len());
            batch.text.push_str(&whole);
        }
        let (cells, shape) = (first..batch.cells.len(), self.shape_number());
        self.batch.rows.push(Row { shape, cells, time: time.1, text });
        if self.batch.text.len() > BATCH_BYTES { self.send() } else { Ok(()) }
    }

    fn shape_number(&mut self) -> usize {
        if let Some(number) = self.shapes.get(&self.shape) {
            return *number;
        }
        let column = |number: &u16| format!(",{}", identifier(&self.schema.columns[usize::from(*number)]));
        let (table, names) = (identifier(&self.schema.table), self.shape.iter().map(column).collect::<String>());
        self.batch
            .inserts
            .push(format!("INSERT INTO {table} (event_id{names}) VALUES (?{})", ",?".repeat(self.shape.len())));
        self.shapes.insert(self.shape.clone(), self.shapes.len());
        self.shapes.len() - 1
    }

    pub(super) fn send(&mut self) -> Result<()> {
        let (text, cells) =
            (String::with_capacity(self.batch.text.capacity()), Vec::with_capacity(self.batch.cells.capacity()));
        let full = std::mem::replace(&mut self.batch, Batch { text, cells, ..Batch::default() });
        self.sender.send(full).map_err(|_| Error::failed("the logs cannot be loaded"))
    }
}

/// Adds `name=value` to the line that begins at `start`. A text's cell is that part of the line. A line has no breaks,
/// so a text with any is also returned whole.
fn append(line: &mut String, start: usize, name: &str, json: &str) -> (Cell, Option<String>) {
    if json == "null" {
        return (Cell::Null, None);
    }
    if line.len() > start {
        line.push_str(" | ");
    }
    line.push_str(name);
    line.push('=');
    let at = line.len();
    let number = match json.as_bytes()[0] {
        b'"' => {
            let whole = push_unquoted(line, json);
            return (Cell::Text(at..line.len()), whole);
        }
        b'-' | b'0'..=b'9' if json.contains(['.', 'e', 'E']) => json.parse().ok().map(Cell::Real),
        _ => json.parse().ok().map(Cell::Integer),
    };
    line.push_str(json);
    (number.unwrap_or(Cell::Text(at..line.len())), None)
}

/// Paths are full of backslashes, so those and quotes are undone in place.
fn push_unquoted(line: &mut String, json: &str) -> Option<String> {
    let (at, mut rest) = (line.len(), &json[1..json.len() - 1]);
    while let Some(position) = memchr::memchr(b'\\', rest.as_bytes()) {
        let escaped = rest.as_bytes()[position + 1];
        if !matches!(escaped, b'\\' | b'"' | b'/') {
            let whole = unquoted(json).into_owned();
            line.truncate(at);
            line.push_str(&whole.replace(['\n', '\r'], " "));
            return Some(whole);
        }
        line.push_str(&rest[..position]);
        line.push(char::from(escaped));
        rest = &rest[position + 2..];
    }
    line.push_str(rest);
    None
}

/// An event as `all_events` holds it.
pub(crate) fn as_text(event: &str) -> String {
    let mut line = String::new();
    let _ = each_field(event, |name, value| _ = append(&mut line, 0, name, value));
    line
}
