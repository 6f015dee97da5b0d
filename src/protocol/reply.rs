//! What comes back from a subject, and how an attempt can end.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::json::plain_text;
use crate::base::json_limits::is_crowded;
use crate::base::words::words;

/// A reply as it was received, but for secrets.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Reply {
    pub(crate) wire: Wire,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) request_id: Option<String>,
    /// The subject's own time, without our waits. None if nobody timed it.
    pub(crate) millis: Option<u64>,
    pub(crate) raw: String,
    /// What was added to each host's and account's name in the logs that the subject got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) suffix: Option<String>,
}

impl Reply {
    pub(crate) fn new(wire: Wire, raw: impl Into<String>, took: Option<Duration>) -> Self {
        let millis = took.map(|took| took.as_millis() as u64);
        Self { wire, status: None, request_id: None, millis, raw: raw.into(), suffix: None }
    }
}

/// A step towards a reply that must not be taken twice. It is on disk before the next.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(crate) enum Checkpoint {
    /// The logs are to be shifted by so many days. It is fixed first, so that a resume shifts them alike.
    Shift { days: i64 },
    /// So many events are in the buyer's SIEM.
    Staged { index: String, events: usize, is_whole: bool },
    /// The product has taken the work. `sent` is the SHA-256 of the body that it got, and `raw` is its reply.
    Submitted { id: String, at: DateTime<Utc>, sent: String, raw: String },
    /// A watched phase is begun again after a stop, under the same id. Its steps are given back.
    Resent,
    /// The question waits for `answers export`. `handout` is its JSON, in gzip and then in base64.
    Handout { id: String, form: Value, suffix: Option<String>, handout: String },
}

/// How a request went to a product. Its one message is then the very body that was sent.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Sent {
    /// The method and the address without its query, or `alerts index`.
    pub(crate) to: String,
    /// How far the dates were moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) days: Option<i64>,
}

/// How to read a reply's bytes.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wire {
    /// The text of the built-in analyst, which uses no tokens.
    BuiltIn,
    /// OpenAI's Chat Completions.
    Openai,
    /// OpenAI's Responses API.
    Responses,
    Anthropic,
    /// One line of a child's output.
    Command,
    /// A product's JSON, which the plan's pointers and maps read.
    Http,
    /// An agent's call to one of our tools.
    Mcp,
    /// A row that the operator supplied. We did not observe it.
    Supplied,
    /// The request was delivered, and no whole reply came within the limits of time and size. `raw` says which.
    Overrun,
}

/// A reply's meaning, whatever its wire format.
#[derive(Debug, Default)]
pub(crate) struct ParsedReply {
    pub(crate) text: String,
    pub(crate) calls: Vec<ToolCall>,
    /// Set when the wire format itself says that the reply is no answer.
    pub(crate) failure: Option<Failure>,
    pub(crate) tokens: Option<Tokens>,
    /// The turn as a model's server wrote it, with its signed reasoning: its message, blocks or items.
    pub(crate) original: Vec<Value>,
    /// The name that the server gives the model, which need not be the one that was asked for.
    pub(crate) model: Option<String>,
    pub(crate) fingerprint: Option<String>,
    /// Whether the subject takes no further turn, not even to repair this.
    pub(crate) is_last_word: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub(crate) struct Tokens {
    /// With those that were read from the cache or written to it.
    pub(crate) input: u64,
    /// With the reasoning.
    pub(crate) output: u64,
    #[serde(default, skip_serializing_if = "crate::base::json::is_zero")]
    pub(crate) cache_read: u64,
    #[serde(default, skip_serializing_if = "crate::base::json::is_zero")]
    pub(crate) cache_write: u64,
    /// Those of `cache_write` that are kept for an hour, at a higher price.
    #[serde(default, skip_serializing_if = "crate::base::json::is_zero")]
    pub(crate) cache_write_hour: u64,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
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

impl Checkpoint {
    /// Whether the step that gave it was a call that the budget counts.
    pub(crate) fn is_charged(&self) -> bool {
        matches!(self, Self::Submitted { .. } | Self::Handout { .. })
    }

    pub(crate) fn submitted_at(checkpoints: &[Self]) -> Option<DateTime<Utc>> {
        checkpoints.iter().find_map(|each| if let Self::Submitted { at, .. } = each { Some(*at) } else { None })
    }
}

impl ToolCall {
    /// Servers give the arguments as an object, or as its JSON.
    pub(crate) fn read(id: &Value, name: &Value, arguments: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self { id: text(id), name: text(name), arguments: plain_text(arguments) }
    }
}

impl Tokens {
    /// None unless both are counts that could be true.
    pub(crate) fn stated(input: &Value, output: &Value) -> Option<Self> {
        let count = |value: &Value| value.as_u64().filter(|count| *count <= u32::MAX.into());
        Some(Self { input: count(input)?, output: count(output)?, ..Self::default() })
    }

    /// With the parts of the input that the cache gave or took, as far as they could be true.
    pub(crate) fn with_cache(self, read: &Value, written: &Value, for_an_hour: &Value) -> Self {
        let part = |value: &Value, whole: u64| value.as_u64().unwrap_or_default().min(whole);
        let cache_read = part(read, self.input);
        let cache_write = part(written, self.input - cache_read);
        Self { cache_read, cache_write, cache_write_hour: part(for_an_hour, cache_write), ..self }
    }
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            input: self.input + more.input,
            output: self.output + more.output,
            cache_read: self.cache_read + more.cache_read,
            cache_write: self.cache_write + more.cache_write,
            cache_write_hour: self.cache_write_hour + more.cache_write_hour,
        }
    }
}

impl Failure {
    /// For a reply that would take hundreds of megabytes to parse.
    pub(crate) fn if_crowded(text: &str) -> Option<Self> {
        is_crowded(text).then(|| Outcome::Malformed.because("the reply holds too many values"))
    }
}

impl Outcome {
    pub(crate) fn because(self, cause: impl Into<String>) -> Failure {
        Failure { outcome: self, cause: cause.into() }
    }
}

impl ParsedReply {
    /// Stands for a reply that never came.
    pub(crate) fn gap(cause: &str) -> Self {
        Self::failed(Outcome::Unreachable.because(cause))
    }

    pub(crate) fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    pub(crate) fn in_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
