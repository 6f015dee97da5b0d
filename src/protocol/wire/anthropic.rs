//! A reply in Anthropic's Messages API.

use serde_json::Value;

use super::chat::{capped, failure_of_error, text_of};
use crate::protocol::reply::{Outcome, ParsedReply, Tokens, ToolCall};

pub(crate) fn error_in(body: &Value) -> Option<&Value> {
    Some(&body["error"]).filter(|error| !error.is_null()).or((!body["content"].is_array()).then_some(body))
}

pub(crate) fn decode(raw: &str) -> ParsedReply {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let of_types = |types: &'static [&str]| {
        body["content"].as_array().into_iter().flatten().filter(|block| types.iter().any(|kind| block["type"] == *kind))
    };
    let failure = match (error_in(&body), body["stop_reason"].as_str()) {
        (Some(error), _) => Some(failure_of_error(error)),
        (None, Some("refusal")) => Some(Outcome::Refused.because("the model declined")),
        (None, Some("max_tokens")) => Some(capped()),
        (None, Some("model_context_window_exceeded")) => {
            Some(Outcome::Truncated.because("the reply filled the context"))
        }
        (None, _) => None,
    };
    // `input_tokens` leaves out what went into the cache or came from it.
    let usage = &body["usage"];
    let cached =
        ["cache_creation_input_tokens", "cache_read_input_tokens"].iter().filter_map(|field| usage[field].as_u64());
    let input = usage["input_tokens"].as_u64().map(|fresh| cached.fold(fresh, u64::saturating_add));
    ParsedReply {
        calls: of_types(&["tool_use"]).map(|call| ToolCall::read(&call["id"], &call["name"], &call["input"])).collect(),
        thinking: of_types(&["thinking", "redacted_thinking"]).cloned().collect(),
        failure,
        tokens: Tokens::stated(&input.into(), &usage["output_tokens"]),
        ..ParsedReply::in_text(text_of(&body["content"]))
    }
}
