//! An agent's call to one of our tools.

use serde_json::Value;

use crate::base::json_limits::inner_value;
use crate::protocol::reply::ParsedReply;

/// Clients often send a list or an object as its JSON, where the schema names no type.
pub(crate) fn decode(raw: &str) -> ParsedReply {
    let mut call: Value = serde_json::from_str(raw).unwrap_or_default();
    let inner = call["answer"].as_str().and_then(inner_value);
    if let Some(inner) = inner.filter(|inner| inner.is_array() || inner.is_object()) {
        call["answer"] = inner;
    }
    ParsedReply::in_text(call.to_string())
}
