//! The plan's `subject`: what is tested, and how it is reached.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::catalog::patterns::pattern;
use crate::input::Flaw;
use crate::protocol::reply::Tokens;
use crate::protocol::words;

words! {
    SubjectKind {
        Baseline = "baseline",
        Openai = "openai",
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

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) name: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) kind: SubjectKind,
    pub(crate) url: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) api_key_env: Option<String>,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) max_tokens_field: Option<CapField>,
    pub(crate) temperature: Option<f64>,
    /// Whether to send each reply's JSON Schema as `response_format`.
    #[serde(default)]
    pub(crate) structured: bool,
    #[serde(default)]
    pub(crate) tools: ToolForm,
    /// More fields for each request's body.
    #[serde(default)]
    pub(crate) extra: Map<String, Value>,
    #[serde(default = "default_timeout")]
    pub(crate) timeout_seconds: u32,
    #[serde(default = "default_retries")]
    pub(crate) retries: u32,
    pub(crate) prices: Option<Prices>,
}

/// Per million tokens, in any one currency.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prices {
    pub(crate) input: f64,
    pub(crate) output: f64,
}

fn default_timeout() -> u32 {
    600
}

fn default_retries() -> u32 {
    6
}

impl Settings {
    pub(crate) fn display_name(&self) -> &str {
        self.name.as_deref().or(self.model.as_deref()).unwrap_or(self.kind.word())
    }

    /// None without prices, unless no token was used.
    pub(crate) fn cost(&self, tokens: Tokens) -> Option<f64> {
        let priced =
            self.prices.map(|prices| (prices.input * tokens.input as f64 + prices.output * tokens.output as f64) / 1e6);
        priced.or((self.kind == SubjectKind::Baseline).then_some(0.0))
    }

    pub(crate) fn flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut refuse =
            |field: &str, cause: &str, remedy: &str| flaws.push(Flaw::new(&["subject", field], cause, remedy));
        match (self.kind, &self.url, &self.model) {
            (SubjectKind::Baseline, None, None) => {}
            (SubjectKind::Baseline, ..) => {
                refuse("kind", "the built-in `baseline` has no url or model", "remove them, or write `kind: openai`")
            }
            (SubjectKind::Openai, None, _) => {
                refuse("url", "an `openai` subject needs a `url`", "add one, such as http://127.0.0.1:8080/v1")
            }
            (SubjectKind::Openai, _, None) => {
                refuse("model", "an `openai` subject needs a `model`", "add the name that the server knows it by")
            }
            (SubjectKind::Openai, Some(_), Some(_)) => {}
        }
        match self.url.as_deref().map(Url::parse) {
            None => {}
            Some(Ok(url)) if holds_secret(&url) => refuse(
                "url",
                "the url holds a credential, which would enter the evidence",
                "put the key in a variable, and name it in `api_key_env`",
            ),
            Some(Ok(url)) if ["http", "https"].contains(&url.scheme()) => {}
            Some(_) => refuse(
                "url",
                "the url is not an http or https address",
                "write it whole, such as http://127.0.0.1:8080/v1",
            ),
        }
        if self.api_key_env.as_ref().is_some_and(|name| !pattern!("^[A-Za-z_][A-Za-z0-9_]{0,63}$").is_match(name)) {
            refuse(
                "api_key_env",
                "`api_key_env` is not the name of a variable",
                "give the variable's name, never the key itself",
            );
        }
        if let Some(field) =
            ["model", "messages", "stream", "tools"].iter().find(|field| self.extra.contains_key(**field))
        {
            refuse("extra", &format!("`extra` may not set `{field}`"), "remove it");
        }
        if has_secret_field(&self.extra) {
            refuse(
                "extra",
                "`extra` holds a credential, which would enter the evidence",
                "put the key in a variable, and name it in `api_key_env`",
            );
        }
        if !(1..=86_400).contains(&self.timeout_seconds) {
            refuse("timeout_seconds", "`timeout_seconds` is out of range", "give 1 to 86400");
        }
        if self.retries > 100 {
            refuse("retries", "`retries` is out of range", "give 0 to 100");
        }
        if self.temperature.is_some_and(|temperature| !(0.0..=10.0).contains(&temperature)) {
            refuse("temperature", "`temperature` is out of range", "give 0 to 10, or leave it out");
        }
        if self
            .prices
            .is_some_and(|prices| ![prices.input, prices.output].iter().all(|price| (0.0..1e9).contains(price)))
        {
            refuse("prices", "a price is out of range", "give each as the price of a million tokens");
        }
        flaws
    }
}

fn holds_secret(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some() || url.query_pairs().any(|(name, _)| names_secret(&name))
}

fn names_secret(name: &str) -> bool {
    pattern!(
        r"(?i-u)(?:^|api|access|auth|client|subscription)[-_]?(?:key|token|secret|password|sig|code)$|^authorization$"
    )
    .is_match(name)
}

fn has_secret_field(fields: &Map<String, Value>) -> bool {
    fn holds(value: &Value) -> bool {
        value.as_object().is_some_and(has_secret_field) || value.as_array().is_some_and(|items| items.iter().any(holds))
    }
    fields.iter().any(|(name, value)| names_secret(name) || holds(value))
}
