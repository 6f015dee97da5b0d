//! OSCAL's types of value, which are strict: no empty list, no blank or padded string, and prose in Markdown.

use std::fmt::Display;

use chrono::{DateTime, NaiveDate, SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::base::text::pattern;
use crate::report::contract::NOT_STATED;

/// Marks the names that are ours.
pub(super) const NAMESPACE: &str = "urn:huntproof:oscal";

/// Any text as one trimmed line.
pub(super) fn line(text: &str) -> String {
    let spaced = pattern!(r"[\s\p{Cc}\u{FEFF}\u{202A}-\u{202E}\u{2066}-\u{2069}]+").replace_all(text, " ");
    Some(spaced.trim()).filter(|line| !line.is_empty()).unwrap_or(NOT_STATED).to_owned()
}

/// Any text as Markdown that shows just that text: no link, image, tag, emphasis or parameter.
pub(super) fn markup(text: &str) -> String {
    pattern!(r"[\\*`~^<&{]|\]\(|\b_|_\b|^[#>+\[-]").replace_all(&line(text), r"\$0").into_owned()
}

pub(super) fn prop(name: &str, value: impl Display) -> Value {
    json!({"name": name, "ns": NAMESPACE, "value": line(&value.to_string())})
}

pub(super) fn moment(at: DateTime<Utc>) -> String {
    at.to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub(super) fn end_of(day: NaiveDate) -> String {
    format!("{day}T23:59:59Z")
}

/// Drops nulls, and the lists and objects that are then empty.
pub(super) fn prune(value: &mut Value) {
    let is_kept = |inner: &mut Value| {
        prune(inner);
        !(inner.is_null() || *inner == json!([]) || *inner == json!({}))
    };
    match value {
        Value::Array(items) => items.retain_mut(is_kept),
        Value::Object(fields) => fields.retain(|_, field| is_kept(field)),
        _ => {}
    }
}
