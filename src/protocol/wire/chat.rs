//! What replies have in common under the chat protocols.

use serde_json::Value;

use crate::base::text::{clip, pattern};
use crate::protocol::reply::{Failure, Outcome, Tokens};

const LONGEST_NAME: usize = 200;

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
        r#"(?i-u)content_filter\b|"filtered":true|content_policy|content (?:management|filtering) policy|cyber_policy|bio_policy|misalignment_policy|invalid_prompt|ResponsibleAIPolicy"#
    );
    let too_long = pattern!(
        r"(?i-u)context_length_exceeded|exceed_context_size|maximum context length|context (?:window|limit)|prompt is too long|request_too_large"
    );
    if filtered.is_match(&text) {
        return Some(Outcome::Refused.because("a content filter blocked the request"));
    }
    too_long.is_match(&text).then(|| Outcome::Truncated.because("the prompt does not fit the subject's context"))
}

/// A model's name or fingerprint, if the reply gives one.
pub(super) fn name_in(value: &Value) -> Option<String> {
    value.as_str().filter(|name| !name.is_empty()).map(|name| clip(name, LONGEST_NAME).to_owned())
}

/// What an OpenAI-style `usage` bills, where its counts have these names.
pub(super) fn billed(usage: &Value, input: &str, output: &str) -> Option<Tokens> {
    let stated = Tokens::stated(&usage[input], &usage[output]).filter(is_counted)?;
    // xAI and Gemini leave the reasoning out of the output, and have it in the total.
    let total = Tokens::stated(&usage[input], &usage["total_tokens"]).map_or(0, |total| total.output);
    let tokens = Tokens { output: stated.output.max(total.saturating_sub(stated.input)), ..stated };
    let details = &usage[format!("{input}_details")];
    Some(tokens.with_cache(&details["cached_tokens"], &details["cache_write_tokens"], &Value::Null))
}

/// No prompt is empty, so a server that states no input has not counted.
pub(super) fn is_counted(tokens: &Tokens) -> bool {
    tokens.input > 0
}

pub(super) fn failure_of_error(error: &Value) -> Failure {
    failure_in(error).unwrap_or_else(|| Outcome::Malformed.because("the reply is not a chat message"))
}

pub(super) fn filtered() -> Failure {
    Outcome::Refused.because("a content filter blocked the reply")
}

pub(super) fn declined() -> Failure {
    Outcome::Refused.because("the model declined")
}

pub(super) fn out_of_context() -> Failure {
    Outcome::Truncated.because("the reply filled the context")
}

pub(super) fn capped() -> Failure {
    Outcome::Truncated.because("the reply reached its cap on tokens (`max_tokens`)")
}
