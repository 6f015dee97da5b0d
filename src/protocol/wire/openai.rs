//! A reply in OpenAI's chat completions.

use serde_json::Value;

use super::chat::{billed, capped, declined, failure_of_error, filtered, name_in, out_of_context, text_of};
use crate::protocol::reply::{ParsedReply, Tokens, ToolCall};
use crate::protocol::settings::Decoding;

/// Some gateways put the error inside a success, and some give it at the top level.
pub(crate) fn error_in(body: &Value) -> Option<&Value> {
    let has_choice = body["choices"][0].is_object();
    [&body["error"], &body["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .or((!has_choice).then_some(body))
}

/// The ending of a success that says that the server gave up, so that the same request may work later.
pub(crate) fn breakdown_in(body: &Value) -> Option<&str> {
    let ending = body["choices"][0]["finish_reason"].as_str()?;
    ["insufficient_system_resource", "aborted", "abort", "error"].contains(&ending).then_some(ending)
}

pub(crate) fn decode(raw: &str, decoding: Decoding) -> ParsedReply {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = &choice["message"];
    let has_refusal = message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    let failure = match (error_in(&body), choice["finish_reason"].as_str()) {
        (Some(error), _) => Some(failure_of_error(error)),
        (None, Some("content_filter")) => Some(filtered()),
        (None, _) if has_refusal => Some(declined()),
        (None, Some("length")) => Some(capped()),
        (None, Some("model_length")) if decoding.knows_model_length => Some(out_of_context()),
        (None, _) => None,
    };
    let call = |call: &Value| ToolCall::read(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
    ParsedReply {
        calls: message["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        failure,
        tokens: match decoding.counts_billed_tokens {
            true => billed(usage, "prompt_tokens", "completion_tokens"),
            false => Tokens::stated(&usage["prompt_tokens"], &usage["completion_tokens"]),
        },
        original: vec![message.clone()],
        model: name_in(&body["model"]),
        fingerprint: name_in(&body["system_fingerprint"]),
        ..ParsedReply::in_text(text_of(&message["content"]))
    }
}
