//! A table as JSON objects: one a line, in an array, or in an API's pages.

use indexmap::IndexSet;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};

use super::wrappers::{Lines, Wrappers};
use super::{Row, Table, Wanted, no_table};
use crate::base::error::{Error, Result};
use crate::base::input::Document;
use crate::base::text::{pattern, squash};

pub(super) fn read(document: &Document, wanted: &Wanted<'_>) -> Result<Table> {
    let text = document.text();
    let mut table = Table::new(document.path(), 1, Vec::new());
    let mut columns =
        Columns { names: IndexSet::new(), whole: wanted.columns.iter().map(|name| squash(name)).collect() };
    // The fields in Splunk's and Elasticsearch's envelopes are columns, under the names by which they are asked for.
    let is_asked_within = |envelope: &str| wanted.columns.iter().any(|name| name.starts_with(envelope));
    let mut take = |prefix: &str, line: u64, object: &str| {
        let mut fields: Map<String, Value> = serde_json::from_str(object).map_err(|error| {
            table.fault(line, format!("the row is not a JSON object: {error}")).remedy("write one object a line")
        })?;
        if fields.get("_source").is_some_and(Value::is_object)
            && !is_asked_within("_source")
            && let Some(Value::Object(source)) = fields.shift_remove("_source")
        {
            fields.extend(source);
        }
        let mut cells = Vec::new();
        columns.place(prefix, fields, &mut cells);
        if cells.iter().any(|cell| !cell.trim().is_empty()) { table.push(Row { line, cells }) } else { Ok(()) }
    };
    let prefix = if is_asked_within("result.") && text.contains(r#""preview""#) { "result." } else { "" };
    let (mut wrappers, mut lines) = (Wrappers::keeping(wanted.columns), Lines::new(text, 1));
    let mut values = Deserializer::from_str(text).into_iter::<&RawValue>();
    while let (rest, Some(value)) = (text[values.byte_offset()..].trim_start(), values.next()) {
        for object in objects_in(value.map_err(|error| not_json(document, &error, rest, lines.of(rest)))?) {
            let line = lines.of(object);
            let opened = wrappers.open(object, line, &mut |line, record| take(prefix, line, record));
            if !opened.map_err(|error| error.in_file(document.path()))? {
                take("", line, object)?;
            }
        }
    }
    wrappers.finish(&mut |line, record| take(prefix, line, record))?;
    if table.rows.is_empty() {
        return Err(no_table(document.path()));
    }
    table.headers = columns.names.into_iter().collect();
    Ok(table)
}

/// `rest` starts with the broken value, on `line`. A parser misses the end of a line that is cut short only on a later one.
fn not_json(document: &Document, error: &serde_json::Error, rest: &str, line: u64) -> Error {
    let is_one_a_line = pattern!(r"^\{[^\n]*(?:\n\s*$|(?:\n\r?)+\{|$)").is_match(rest);
    let seen = error.line().saturating_sub(usize::from(error.column() == 0)) as u64;
    document.unreadable(&format!("not JSON: {error}"), if is_one_a_line { line } else { seen })
}

fn objects_in(value: &RawValue) -> Vec<&str> {
    let listed = serde_json::from_str::<Vec<&RawValue>>(value.get()).ok();
    let objects = listed.filter(|items| items.iter().all(|item| item.get().starts_with('{')));
    objects.unwrap_or_else(|| vec![value]).into_iter().map(RawValue::get).collect()
}

struct Columns {
    names: IndexSet<String>,
    /// An object under a wanted name stays in one cell. Any other gives columns such as `properties.title`.
    whole: Vec<String>,
}

impl Columns {
    fn place(&mut self, prefix: &str, fields: Map<String, Value>, cells: &mut Vec<String>) {
        for (name, value) in fields {
            let name = format!("{prefix}{name}");
            let cell = match value {
                Value::Object(inner) if !self.whole.contains(&squash(&name)) => {
                    self.place(&format!("{name}."), inner, cells);
                    continue;
                }
                Value::Null => String::new(),
                Value::String(text) => text.replace("\r\n", "\n"),
                other => other.to_string(),
            };
            let (column, _) = self.names.insert_full(name);
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = cell;
        }
    }
}
