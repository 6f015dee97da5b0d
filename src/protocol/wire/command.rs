//! One line of a program's output.

use serde_json::Value;

use crate::protocol::reply::{Outcome, ParsedReply, Tokens};

/// A reply has a model's `text`, or is itself the answer or the tool call.
pub(crate) fn decode(raw: &str) -> ParsedReply {
    let reply: Value = serde_json::from_str(raw).unwrap_or_default();
    let is_itself = reply.get("answer").is_some() || reply.get("tool").is_some();
    let text = match reply.as_object().filter(|_| is_itself) {
        Some(fields) => {
            let own = fields.iter().filter(|(name, _)| !["id", "usage"].contains(&name.as_str()));
            Value::Object(own.map(|(name, value)| (name.clone(), value.clone())).collect()).to_string()
        }
        None => reply["text"].as_str().unwrap_or_default().to_owned(),
    };
    let failure = match reply["outcome"].as_str().and_then(|word| word.parse().ok()) {
        Some(outcome @ (Outcome::Refused | Outcome::Truncated)) => Some(outcome.because("the program says so")),
        Some(Outcome::Answered | Outcome::Malformed | Outcome::Empty | Outcome::Unreachable) | None => None,
    };
    let tokens = Tokens::stated(&reply["usage"]["input_tokens"], &reply["usage"]["output_tokens"]);
    ParsedReply { failure, tokens, ..ParsedReply::in_text(text) }
}
