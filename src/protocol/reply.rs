//! What comes back from a subject, and how an attempt can end.

use serde::{Deserialize, Serialize};

use super::words;

/// A reply as it was received, but for secrets.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Reply {
    pub(crate) wire: Wire,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) request_id: Option<String>,
    /// The subject's own time, without our waits.
    pub(crate) millis: u64,
    pub(crate) raw: String,
}

/// How to read a reply's bytes.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wire {
    /// The text of the built-in analyst, which uses no tokens.
    BuiltIn,
    Openai,
    /// The request was delivered, and no whole reply came within the limits of time and size. `raw` says which.
    Overrun,
}

/// A reply's meaning, whatever its wire format.
#[derive(Debug, Default)]
pub(crate) struct Said {
    pub(crate) text: String,
    pub(crate) calls: Vec<ToolCall>,
    /// Set when the wire format itself says that the reply is no answer.
    pub(crate) failure: Option<Failure>,
    pub(crate) tokens: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub(crate) struct Tokens {
    pub(crate) input: u64,
    pub(crate) output: u64,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct ToolCall {
    pub(crate) id: String,
    pub(crate) name: String,
    /// JSON, as the subject wrote it.
    pub(crate) arguments: String,
}

words! {
    Outcome {
        Answered = "answered",
        Refused = "refused",
        Malformed = "malformed",
        Truncated = "truncated",
        Empty = "empty",
        /// Not the subject's doing: a gap in what we observed.
        Unreachable = "unreachable",
    }
}

/// Any outcome but `answered`, with its cause.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Failure {
    pub(crate) outcome: Outcome,
    pub(crate) cause: String,
}

impl Outcome {
    pub(crate) fn because(self, cause: impl Into<String>) -> Failure {
        Failure { outcome: self, cause: cause.into() }
    }
}

/// The start of a text, cut at a whole character.
pub(crate) fn clip(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

impl Said {
    /// Stands for a reply that never came.
    pub(crate) fn gap(cause: &str) -> Self {
        Self { failure: Some(Outcome::Unreachable.because(cause)), ..Self::default() }
    }
}
