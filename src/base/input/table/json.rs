//! A table as JSON objects: one a line, in an array, or in the `value` of an API's page.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};

use super::{Row, Table, Wanted, no_table};
use crate::base::error::Result;
use crate::base::input::Document;
use crate::base::text::squash;

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(borrow, alias = "results")]
    value: Vec<&'a RawValue>,
}

pub(super) fn read(document: &Document, wanted: &Wanted<'_>) -> Result<Table> {
    let text = document.text();
    let mut table = Table::new(document.path(), 1, Vec::new());
    let mut columns =
        Columns { names: IndexSet::new(), whole: wanted.columns.iter().map(|name| squash(name)).collect() };
    let (mut line, mut counted) = (1, 0);
    for value in Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| document.unreadable(&format!("not JSON: {error}"), error.line() as u64))?;
        for object in objects_in(value) {
            let offset = object.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[counted..offset].matches('\n').count() as u64;
            counted = offset;
            let fields = serde_json::from_str(object.get()).map_err(|error| {
                table.fault(line, format!("the row is not a JSON object: {error}")).remedy("write one object a line")
            })?;
            let mut cells = Vec::new();
            columns.place("", fields, &mut cells);
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                table.push(Row { line, cells })?;
            }
        }
    }
    if table.rows.is_empty() {
        return Err(no_table(document.path()));
    }
    table.headers = columns.names.into_iter().collect();
    Ok(table)
}

fn objects_in(value: &RawValue) -> Vec<&RawValue> {
    let listed =
        serde_json::from_str(value.get()).or_else(|_| serde_json::from_str(value.get()).map(|Page { value }| value));
    let are_objects = |items: &Vec<&RawValue>| items.iter().all(|item| item.get().starts_with('{'));
    listed.ok().filter(are_objects).unwrap_or_else(|| vec![value])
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
