//! Events in the forms that a SIEM's users have them in.

mod auditd;
pub(crate) mod ecs;
pub(crate) mod native;
mod windows;

use serde_json::{Map, Value};

pub(crate) type Row = Map<String, Value>;

pub(crate) fn text<'r>(row: &'r Row, field: &str) -> &'r str {
    row.get(field).and_then(Value::as_str).unwrap_or_default()
}

fn milliseconds(row: &Row) -> i64 {
    chrono::DateTime::parse_from_rfc3339(text(row, "timestamp")).map_or(0, |time| time.timestamp_millis())
}

fn full_name(host: &str, domain: &str) -> String {
    if domain.is_empty() { host.to_owned() } else { format!("{host}.{domain}") }
}

/// Sets a value at a path of names. A path that leads through another value sets nothing.
pub(crate) fn nest<'p>(object: &mut Row, mut path: impl DoubleEndedIterator<Item = &'p str>, value: Value) {
    let Some(last) = path.next_back() else { return };
    let inner =
        path.try_fold(object, |object, name| object.entry(name).or_insert_with(|| Row::new().into()).as_object_mut());
    inner.map(|inner| inner.insert(last.to_owned(), value));
}

/// Each value that is no object, with the names that lead to it joined by dots.
pub(crate) fn leaves(document: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (name, value) in document.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) => {
                found.extend(leaves(value).into_iter().map(|(rest, it)| (format!("{name}.{rest}"), it)))
            }
            _ => found.push((name.clone(), value)),
        }
    }
    found
}
