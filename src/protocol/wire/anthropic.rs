//! A reply in Anthropic's Messages API.

use serde_json::Value;

use super::chat::{capped, declined, failure_of_error, is_counted, name_in, out_of_context, text_of};
use crate::protocol::reply::{ParsedReply, Tokens, ToolCall};
use crate::protocol::settings::Decoding;

pub(crate) fn error_in(body: &Value) -> Option<&Value> {
    Some(&body["error"]).filter(|error| !error.is_null()).or((!body["content"].is_array()).then_some(body))
}

pub(crate) fn decode(raw: &str, decoding: Decoding) -> ParsedReply {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let blocks = body["content"].as_array().cloned().unwrap_or_default();
    let failure = match (error_in(&body), body["stop_reason"].as_str()) {
        (Some(error), _) => Some(failure_of_error(error)),
        (None, Some("refusal")) => Some(declined()),
        (None, Some("max_tokens")) => Some(capped()),
        (None, Some("model_context_window_exceeded")) => Some(out_of_context()),
        (None, _) => None,
    };
    let call = |call: &Value| ToolCall::read(&call["id"], &call["name"], &call["input"]);
    ParsedReply {
        calls: blocks.iter().filter(|block| block["type"] == "tool_use").map(call).collect(),
        original: blocks,
        failure,
        tokens: tokens(&body["usage"], decoding),
        model: name_in(&body["model"]),
        ..ParsedReply::in_text(text_of(&body["content"]))
    }
}

fn tokens(usage: &Value, decoding: Decoding) -> Option<Tokens> {
    // `input_tokens` leaves out what went into the cache or came from it.
    let (read, written) = (&usage["cache_read_input_tokens"], &usage["cache_creation_input_tokens"]);
    let cached = [read, written].into_iter().filter_map(Value::as_u64);
    let input = usage["input_tokens"].as_u64().map(|fresh| cached.fold(fresh, u64::saturating_add));
    let stated = Tokens::stated(&input.into(), &usage["output_tokens"])?;
    if !decoding.counts_billed_tokens {
        return Some(stated);
    }
    Some(stated.with_cache(read, written, &usage["cache_creation"]["ephemeral_1h_input_tokens"])).filter(is_counted)
}
