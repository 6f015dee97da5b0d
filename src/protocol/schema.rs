//! The parts of a JSON Schema.

use serde_json::{Map, Value, json};

pub(crate) fn text() -> Value {
    json!({"type": "string"})
}

pub(super) fn one_of(labels: &[impl serde::Serialize]) -> Value {
    json!({"type": "string", "enum": labels})
}

pub(super) fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

/// Every field is required, and no other is allowed.
pub(crate) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
