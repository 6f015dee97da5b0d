//! The plan's `subject` as it is written and stored: the keys of every kind, side by side.

use std::net::SocketAddr;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Prices;
use super::access::{Access, OAuth, Tls};
use super::gateway::GatewaySettings;
use super::kind::{CapField, Defect, OpenaiApi, SubjectKind, ToolForm};
use super::product::{Pointers, Poll, Preset, QueryLog, Recommendation, Submit, WordMap};
use super::rate::Rate;
use super::watch::{Callback, Input};
use crate::base::json::plain_text;
use crate::base::words::words;
use crate::protocol::investigation::Abilities;
use crate::protocol::tools::{Judgement, Priority, ReportPart};

/// Declares a mapping that has the keys of an [`Access`] among its own. With serde's `flatten`, a wrong key or value
/// would lose its line, and an unknown key the list of those that are known.
macro_rules! with_access {
    ($(#[$about:meta])* $name:ident { $($before:tt)* } access($($key_header:ident)?) { $($after:tt)* }) => {
        #[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$about])*
        pub(crate) struct $name {
            $($before)*
            pub(super) api_key_env: Option<String>,
            $($key_header: Option<String>,)?
            api_key_prefix: Option<String>,
            oauth: Option<OAuth>,
            #[serde(default)]
            headers: IndexMap<String, String>,
            tls: Option<Tls>,
            proxy: Option<String>,
            proxy_login_env: Option<String>,
            $($after)*
        }

        impl $name {
            /// As it is written, without the header or the prefix that is usual for the server.
            pub(crate) fn access(&self) -> Access {
                Access {
                    key_env: self.api_key_env.clone(),
                    key_header: None$(.or(self.$key_header.clone()))?,
                    key_prefix: self.api_key_prefix.clone(),
                    oauth: self.oauth.clone(),
                    headers: self.headers.clone(),
                    tls: self.tls.clone(),
                    proxy: self.proxy.clone(),
                    proxy_login_env: self.proxy_login_env.clone(),
                }
            }
        }
    };
}

with_access! {
    /// The settings of every kind. A plan may give only those that its kind takes.
    #[schemars(rename = "Settings")]
    SubjectFile {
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
    } access(api_key_header) {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) api: Option<OpenaiApi>,
        /// Whether to ask Anthropic's server to cache an investigation's prompts.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) cache: Option<bool>,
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
        /// False leaves the plan, the suites, the packages and the signing keys within its reach.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) confine: Option<bool>,

        pub(crate) transport: Option<Transport>,
        pub(crate) listen: Option<SocketAddr>,
        /// The plan's word that the agent starts each task with an empty context, which we cannot see.
        #[serde(default)]
        pub(crate) fresh_context: bool,

        pub(crate) submit: Option<Submit>,
        pub(crate) poll: Option<Poll>,
        pub(crate) result: Option<Pointers>,
        pub(crate) stage: Option<SiemFile>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) gateway: Option<GatewaySettings>,
        /// The call for a later phase, if that is not `submit`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) follow_up: Option<Submit>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) callback: Option<Callback>,
        /// What a watched product can be given beside one alert.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) takes: Option<Vec<Input>>,
        #[serde(default)]
        pub(crate) verdict_map: WordMap<Judgement>,
        #[serde(default)]
        pub(crate) priority_map: WordMap<Priority>,
        #[serde(default, skip_serializing_if = "WordMap::is_empty")]
        pub(crate) action_map: WordMap<Recommendation>,
        /// How many results that the plan cannot read are scored as the product's failure. The next pauses the run.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) max_unreadable: Option<u32>,
        /// The parts of a report that an `offline` subject gives beside its verdict.
        #[serde(default)]
        pub(crate) reports: Vec<ReportPart>,
        pub(crate) fresh_logs: Option<bool>,

        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) defect: Option<Defect>,
    }
}

with_access! {
    /// The buyer's SIEM, which has a login of its own.
    #[schemars(rename = "Stage")]
    SiemFile {
        pub(crate) preset: Preset,
        pub(crate) url: String,
        /// The start of each attempt's index, or for Splunk the one index that holds them all.
        pub(crate) index: Option<String>,
        /// How long the product needs before it can search what was loaded.
        #[serde(default)]
        pub(crate) settle_seconds: u32,
        /// Whether an attempt's index stays once its result is on disk.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub(crate) keep: bool,
    } access() {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) api_key_header: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) management: Option<ManagementFile>,
        /// The immutable id of Sentinel's data collection rule.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) rule: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) query_log: Option<QueryLog>,
    }
}

with_access! {
    /// Splunk's REST API, which a gateway needs beside the collector.
    #[schemars(rename = "Management")]
    ManagementFile {
        pub(crate) url: String,
    } access() {}
}

words! {
    Transport {
        Http = "http",
        Stdio = "stdio",
    }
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

impl SubjectFile {
    pub(crate) fn is_watched(&self) -> bool {
        self.gateway.is_some() && !self.kind.takes_turns()
    }

    /// Known even if a setting is missing, so that all of a plan's flaws are told in one pass.
    pub(crate) fn abilities(&self) -> Abilities {
        let names = |part: ReportPart| self.reports.contains(&part) || self.result.iter().any(|it| it.has(part));
        let gives = |part: ReportPart| match self.kind {
            SubjectKind::Offline => names(part),
            SubjectKind::Http => self.result.as_ref().is_none_or(|it| it.verdict.is_none() || it.has(part)),
            SubjectKind::Baseline
            | SubjectKind::Openai
            | SubjectKind::Anthropic
            | SubjectKind::Command
            | SubjectKind::Mcp => true,
        };
        let takes = |input: Input| !self.is_watched() || self.takes.iter().flatten().any(|taken| *taken == input);
        let gives_notes = !self.is_watched()
            || self.result.as_ref().is_none_or(|pointers| pointers.verdict.is_none() || pointers.notes.is_some());
        Abilities {
            priority: gives(ReportPart::Priority),
            cites: gives(ReportPart::Evidence),
            findings: gives(ReportPart::Findings),
            affected: gives(ReportPart::Affected),
            unknown: gives(ReportPart::Unknown),
            answers: gives(ReportPart::Answers),
            recommends: names(ReportPart::Actions),
            forgets: (self.kind != SubjectKind::Mcp || self.fresh_context) && takes(Input::Notes) && gives_notes,
            is_watched: self.is_watched(),
            follow_ups: takes(Input::FollowUps),
            comments: takes(Input::Comments),
            queue: takes(Input::Alerts),
        }
    }
}
