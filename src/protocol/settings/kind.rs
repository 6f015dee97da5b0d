//! The kinds of subject, and the settings that each takes.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::{Map, Value};

use super::access::Access;
use super::gateway::GatewaySettings;
use super::product::{Pointers, Poll, SiemSettings, Submit, Vocabulary};
use super::watch::Callback;
use crate::base::words::words;
use crate::protocol::tools::ReportPart;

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

#[derive(Clone, Debug)]
pub(crate) enum ByKind {
    Baseline(Option<Defect>),
    Chat(Box<ChatSettings>),
    Command(CommandSettings),
    Mcp(McpSettings),
    Http(Box<HttpSettings>),
    Offline(Box<OfflineSettings>),
}

words! {
    /// A flaw that the built-in analyst is given on purpose, to show how a report finds it.
    Defect {
        /// It closes an alert that is marked below high, after one search.
        TrustsSeverity = "trusts_severity",
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ChatSettings {
    pub(crate) dialect: Dialect,
    pub(crate) url: String,
    pub(crate) model: String,
    pub(crate) access: Access,
    pub(crate) timeout: Duration,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) temperature: Option<f64>,
    /// Whether to send each reply's JSON Schema.
    pub(crate) structured: bool,
    pub(crate) tools: ToolForm,
    /// More fields for each request's body.
    pub(crate) extra: Map<String, Value>,
}

#[derive(Clone, Debug)]
pub(crate) enum Dialect {
    Openai { api: OpenaiApi, cap_field: CapField, azure: Option<Azure> },
    Anthropic { cache: bool },
}

words! {
    /// Which of OpenAI's protocols a server is called in.
    OpenaiApi {
        Chat = "chat",
        Responses = "responses",
    }
}

impl OpenaiApi {
    /// OpenAI's own reasoning models take tools only in Responses, which many other servers lack.
    pub(super) fn usual_at(url: &str) -> Self {
        let Ok(url) = url::Url::parse(url) else { return Self::Chat };
        let host = format!(".{}", url.host_str().unwrap_or_default());
        let (is_openai, path) =
            (host.trim_end_matches('.').ends_with(".api.openai.com"), url.path().trim_end_matches('/'));
        let is_responses = path.ends_with("/responses") || is_openai && !path.ends_with("/chat/completions");
        if is_responses { Self::Responses } else { Self::Chat }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Azure {
    pub(crate) api_version: Option<String>,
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

#[derive(Clone, Debug)]
pub(crate) struct CommandSettings {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    /// The names of more variables to pass on to it.
    pub(crate) env: Vec<String>,
    pub(crate) confine: bool,
    pub(crate) key_env: Option<String>,
    pub(crate) timeout: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct McpSettings {
    /// None over stdio, where the pipe is the proof of who calls.
    pub(crate) listener: Option<Listener>,
    pub(crate) timeout: Duration,
}

/// Where MCP is served over HTTP.
#[derive(Clone, Debug)]
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    /// The address by which an agent comes through a tunnel or a reverse proxy.
    pub(crate) public_url: Option<String>,
    pub(crate) token_env: String,
}

#[derive(Clone, Debug)]
pub(crate) struct HttpSettings {
    pub(crate) access: Access,
    pub(crate) timeout: Duration,
    /// None for a product that finds its alerts in the gateway's index.
    pub(crate) submit: Option<Submit>,
    pub(crate) follow_up: Option<Submit>,
    pub(crate) poll: Option<Poll>,
    pub(crate) callback: Option<Callback>,
    pub(crate) result: Pointers,
    pub(crate) stage: Option<SiemSettings>,
    pub(crate) gateway: Option<GatewaySettings>,
    pub(crate) vocabulary: Vocabulary,
    /// Whether logs are shifted to the present, with names of the attempt's own.
    pub(crate) fresh_logs: bool,
}

impl HttpSettings {
    /// For a product that answers later: how often to look for its result, and for how long.
    pub(crate) fn waits(&self) -> Option<(Duration, Duration)> {
        const FOR_CALLBACK: f64 = 0.02;
        let of_poll = self.poll.as_ref().map(|poll| (poll.every_seconds, poll.deadline_seconds));
        let (every, deadline) = of_poll.or(self.callback.map(|callback| (FOR_CALLBACK, callback.deadline_seconds)))?;
        Some((Duration::from_secs_f64(every), Duration::from_secs_f64(deadline)))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OfflineSettings {
    /// The parts of a report that it gives beside its verdict.
    pub(crate) reports: Vec<ReportPart>,
    /// Those that are read from its result, which the operator pastes.
    pub(crate) result: Option<Pointers>,
    pub(crate) stage: Option<SiemSettings>,
    pub(crate) gateway: Option<GatewaySettings>,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) fresh_logs: bool,
}
