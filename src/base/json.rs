//! Our own values as JSON and YAML.

use serde::Serialize;
use serde_json::Value;

/// JSON on one line.
pub(crate) fn compact_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have text keys, so they are JSON")
}

/// Indented JSON that ends in a newline.
pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our types have text keys, so they are JSON") + "\n"
}

pub(crate) fn json_value(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).expect("our types have text keys, so they are JSON")
}

pub(crate) fn yaml(value: &impl Serialize) -> String {
    serde_saphyr::to_string(value).expect("our types have text keys, so they are YAML")
}

/// A string's own text, and any other value's JSON.
pub(crate) fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// For a count that is left out of JSON when there is nothing to count.
pub(crate) fn is_zero<T: From<u8> + PartialEq>(count: &T) -> bool {
    *count == T::from(0)
}
