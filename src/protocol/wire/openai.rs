//! A reply in OpenAI's chat completions.

use serde_json::Value;

use super::chat::{capped, failure_of_error};
use crate::protocol::reply::{Outcome, ParsedReply, Tokens, ToolCall};

/// Some gateways put the error inside a success, and some give it at the top level.
pub(crate) fn error_in(body: &Value) -> Option<&Value> {
    let has_choice = body["choices"][0].is_object();
    [&body["error"], &body["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .or((!has_choice).then_some(body))
}

pub(crate) fn decode(raw: &str) -> ParsedReply {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = &choice["message"];
    let declined = message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    let failure = match (error_in(&body), choice["finish_reason"].as_str()) {
        (Some(error), _) => Some(failure_of_error(error)),
        (None, Some("content_filter")) => Some(Outcome::Refused.because("a content filter blocked the reply")),
        (None, _) if declined => Some(Outcome::Refused.because("the model declined")),
        (None, Some("length")) => Some(capped()),
        (None, _) => None,
    };
    let call = |call: &Value| ToolCall::read(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
    ParsedReply {
        calls: message["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        failure,
        tokens: Tokens::stated(&usage["prompt_tokens"], &usage["completion_tokens"]),
        ..ParsedReply::in_text(super::chat::text_of(&message["content"]))
    }
}
