//! What replies have in common under both chat protocols.

use serde_json::Value;

use crate::base::text::pattern;
use crate::protocol::reply::{Failure, Outcome};

/// A message's content is a string, or a list of blocks of which some are text.
pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => {
            blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str()).collect()
        }
        content => content.as_str().unwrap_or_default().to_owned(),
    }
}

/// The errors that are the subject's own way of not answering, and so are never retried.
pub(crate) fn failure_in(error: &Value) -> Option<Failure> {
    let text = error.to_string();
    let filtered = pattern!(
        r#"(?i-u)content_filter\b|"filtered":true|content_policy|content (?:management|filtering) policy|cyber_policy|invalid_prompt|ResponsibleAIPolicy"#
    );
    let too_long = pattern!(
        r"(?i-u)context_length_exceeded|exceed_context_size|maximum context length|context (?:window|limit)|prompt is too long|request_too_large"
    );
    if filtered.is_match(&text) {
        return Some(Outcome::Refused.because("a content filter blocked the request"));
    }
    too_long.is_match(&text).then(|| Outcome::Truncated.because("the prompt does not fit the subject's context"))
}

pub(super) fn failure_of_error(error: &Value) -> Failure {
    failure_in(error).unwrap_or_else(|| Outcome::Malformed.because("the reply is not a chat message"))
}

pub(super) fn capped() -> Failure {
    Outcome::Truncated.because("the reply reached its cap on tokens (`max_tokens`)")
}
