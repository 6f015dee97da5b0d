//! A reply in OpenAI's Responses API.

use serde_json::Value;

use super::chat::{billed, capped, declined, failure_of_error, filtered, name_in};
use crate::protocol::reply::{Failure, Outcome, ParsedReply, ToolCall};

pub(crate) fn error_in(body: &Value) -> Option<&Value> {
    Some(&body["error"]).filter(|error| !error.is_null()).or((!body["output"].is_array()).then_some(body))
}

/// The status of a response that the server did not finish, for no cause that is the model's.
pub(crate) fn breakdown_in(body: &Value) -> Option<&str> {
    body["status"].as_str().filter(|status| *status != "completed" && cut_short(body).is_none())
}

fn cut_short(body: &Value) -> Option<Failure> {
    match body["incomplete_details"]["reason"].as_str()? {
        "max_output_tokens" | "max_tokens" => Some(capped()),
        "content_filter" => Some(filtered()),
        reason @ ("max_messages" | "reasoning_deadline_exceeded") => {
            Some(Outcome::Truncated.because(format!("the reply is incomplete: {reason}")))
        }
        _ => None,
    }
}

pub(crate) fn decode(raw: &str) -> ParsedReply {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let items = body["output"].as_array().map_or(&[][..], Vec::as_slice);
    let of_type = |kind: &'static str| items.iter().filter(move |item| item["type"] == kind);
    let has_refusal = of_type("message").flat_map(parts).any(|part| part["type"] == "refusal");
    // What a model says on the way to its final answer is no rival to it.
    let is_final = |message: &Value| message["phase"] == "final_answer";
    let has_final = of_type("message").any(is_final);
    let spoken = of_type("message").filter(|message| !has_final || is_final(message)).flat_map(parts);
    let call = |call: &Value| ToolCall::read(&call["call_id"], &call["name"], &call["arguments"]);
    ParsedReply {
        calls: of_type("function_call").map(call).collect(),
        failure: error_in(&body).map(failure_of_error).or(has_refusal.then(declined)).or_else(|| cut_short(&body)),
        tokens: billed(&body["usage"], "input_tokens", "output_tokens"),
        original: items.to_vec(),
        model: name_in(&body["model"]),
        ..ParsedReply::in_text(spoken.filter_map(|part| part["text"].as_str()).collect::<String>())
    }
}

fn parts(message: &Value) -> impl Iterator<Item = &Value> {
    message["content"].as_array().into_iter().flatten()
}
