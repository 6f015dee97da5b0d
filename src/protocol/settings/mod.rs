//! The plan's `subject`: what is tested, and how it is reached.

pub(crate) mod access;
mod flaws;
pub(crate) mod product;
mod rate;

use std::net::SocketAddr;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::investigation::Abilities;
use super::reply::Tokens;
use super::tools::{Judgement, Priority, ReportPart};
use crate::base::json::plain_text;
use crate::base::words::words;
use access::{Access, OAuth, Tls};
use product::{Pointers, Poll, Stage, Submit, WordMap};
use rate::Rate;

words! {
    SubjectKind {
        Baseline = "baseline",
        Openai = "openai",
        Anthropic = "anthropic",
        Command = "command",
        Http = "http",
        Mcp = "mcp",
        Offline = "offline",
    }
}

impl SubjectKind {
    /// Whether it holds a conversation. A product that does not takes a whole case, and answers once.
    pub(crate) fn takes_turns(self) -> bool {
        !matches!(self, Self::Http | Self::Offline)
    }
}

words! {
    /// The name under which a server takes its cap on output.
    CapField {
        MaxTokens = "max_tokens",
        MaxCompletionTokens = "max_completion_tokens",
    }
}

words! {
    /// How an investigation's tools are offered. A call in text is read under either.
    #[derive(Default)]
    ToolForm {
        #[default]
        Native = "native",
        Text = "text",
    }
}

words! {
    Transport {
        Http = "http",
        Stdio = "stdio",
    }
}

/// The settings of every kind. `flaws` refuses those that the plan's kind does not take.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) name: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) kind: SubjectKind,
    pub(crate) url: Option<String>,
    pub(crate) model: Option<String>,
    #[serde(default = "default_timeout")]
    pub(crate) timeout_seconds: u32,
    #[serde(default = "default_retries")]
    pub(crate) retries: u32,
    pub(crate) rate: Option<Rate>,
    pub(crate) prices: Option<Prices>,

    pub(crate) api_key_env: Option<String>,
    pub(crate) api_key_header: Option<String>,
    pub(crate) api_key_prefix: Option<String>,
    pub(crate) oauth: Option<OAuth>,
    #[serde(default)]
    pub(crate) headers: IndexMap<String, String>,
    pub(crate) tls: Option<Tls>,
    pub(crate) proxy: Option<String>,
    pub(crate) proxy_login_env: Option<String>,

    pub(crate) max_tokens: Option<u32>,
    pub(crate) max_tokens_field: Option<CapField>,
    pub(crate) temperature: Option<f64>,
    /// Whether to send each reply's JSON Schema.
    #[serde(default)]
    pub(crate) structured: bool,
    #[serde(default)]
    pub(crate) tools: ToolForm,
    /// More fields for each request's body.
    #[serde(default)]
    pub(crate) extra: Map<String, Value>,
    #[serde(default)]
    pub(crate) azure: bool,
    pub(crate) api_version: Option<String>,

    #[serde(default, deserialize_with = "words_or_line")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub(crate) command: Vec<String>,
    /// The names of more variables to pass on to it.
    #[serde(default)]
    pub(crate) env: Vec<String>,

    pub(crate) transport: Option<Transport>,
    pub(crate) listen: Option<SocketAddr>,
    /// The plan's word that the agent starts each task with an empty context, which we cannot see.
    #[serde(default)]
    pub(crate) fresh_context: bool,

    pub(crate) submit: Option<Submit>,
    pub(crate) poll: Option<Poll>,
    pub(crate) result: Option<Pointers>,
    pub(crate) stage: Option<Stage>,
    #[serde(default)]
    pub(crate) verdict_map: WordMap<Judgement>,
    #[serde(default)]
    pub(crate) priority_map: WordMap<Priority>,
    /// The parts of a report that an `offline` subject gives beside its verdict.
    #[serde(default)]
    pub(crate) reports: Vec<ReportPart>,
    pub(crate) fresh_logs: Option<bool>,

    /// The plan's folder, which paths are relative to.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

/// In any one currency.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prices {
    /// Per million tokens.
    pub(crate) input: Option<f64>,
    pub(crate) output: Option<f64>,
    /// For each investigation, hunt task or pivot that is begun.
    pub(crate) attempt: Option<f64>,
}

fn default_timeout() -> u32 {
    600
}

fn default_retries() -> u32 {
    6
}

fn words_or_line<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Array(words) => Some(words.iter().map(plain_text).collect()),
        Value::String(line) => shlex::split(&line),
        _ => None,
    }
    .ok_or_else(|| serde::de::Error::custom("`command` must be a list of words, such as [python3, agent.py]"))
}

impl Settings {
    pub(crate) fn display_name(&self) -> &str {
        self.name.as_deref().or(self.model.as_deref()).unwrap_or(self.kind.word())
    }

    /// What so many attempts cost, which took these tokens. None unless all that is priced is known.
    pub(crate) fn cost(&self, attempts: usize, tokens: Option<Tokens>) -> Option<f64> {
        let Some(prices) = self.prices else { return (self.kind == SubjectKind::Baseline).then_some(0.0) };
        let of_tokens = match prices.input.zip(prices.output) {
            Some((input, output)) => (input * tokens?.input as f64 + output * tokens?.output as f64) / 1e6,
            None => 0.0,
        };
        Some(of_tokens + prices.attempt.unwrap_or_default() * attempts as f64)
    }

    pub(crate) fn abilities(&self) -> Abilities {
        let gives = |part: ReportPart| match (self.kind, &self.result) {
            (SubjectKind::Offline, _) => self.reports.contains(&part),
            (SubjectKind::Http, Some(pointers)) => {
                pointers.verdict.is_none() || pointers.of_parts().any(|(pointed_at, _)| pointed_at == part)
            }
            _ => true,
        };
        Abilities {
            priority: gives(ReportPart::Priority),
            findings: gives(ReportPart::Findings),
            affected: gives(ReportPart::Affected),
            unknown: gives(ReportPart::Unknown),
            answers: gives(ReportPart::Answers),
            forgets: self.kind != SubjectKind::Mcp || self.fresh_context,
        }
    }

    /// Whether logs are shifted to the present, with names of the attempt's own.
    pub(crate) fn has_fresh_logs(&self) -> bool {
        self.fresh_logs.unwrap_or(self.stage.is_some())
    }

    /// Whether our standard output carries the protocol, and so nothing else.
    pub(crate) fn takes_stdout(&self) -> bool {
        self.transport == Some(Transport::Stdio)
    }

    pub(crate) fn access(&self) -> Access<'_> {
        let usual_header = match self.kind {
            SubjectKind::Anthropic => Some("x-api-key"),
            _ => self.azure.then_some("api-key"),
        };
        Access {
            key_env: self.api_key_env.as_deref(),
            key_header: self.api_key_header.as_deref().or(usual_header),
            key_prefix: self.api_key_prefix.as_deref(),
            oauth: self.oauth.as_ref(),
            headers: &self.headers,
            tls: self.tls.as_ref(),
            proxy: self.proxy.as_deref(),
            proxy_login_env: self.proxy_login_env.as_deref(),
        }
    }
}
