//! The plan's `subject`: what is tested, and how it is reached.

pub(crate) mod access;
pub(crate) mod credentials;
pub(crate) mod file;
pub(crate) mod gateway;
pub(crate) mod kind;
mod parse;
mod prices;
pub(crate) mod product;
mod rate;
pub(crate) mod result_format;
pub(crate) mod selector;
pub(crate) mod watch;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::investigation::Abilities;
use super::reply::Tokens;
pub(crate) use kind::SubjectKind;
use kind::{ByKind, ChatSettings, Dialect, HttpSettings, OfflineSettings};
use rate::Rate;

/// What every subject has, and what its kind adds. It is parsed from a [`file::SubjectFile`].
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The plan's name for it, or else its model's or its kind's.
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) prices: Option<Prices>,
    pub(crate) retries: u32,
    pub(crate) rate: Option<Rate>,
    pub(crate) abilities: Abilities,
    /// The plan's folder, which paths are relative to. A stored plan has none.
    pub(crate) folder: PathBuf,
    pub(crate) by_kind: ByKind,
    pub(crate) decoding: Decoding,
}

/// Where the reading of a reply depends on the plan's rules.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoding {
    pub(crate) counts_billed_tokens: bool,
    pub(crate) knows_model_length: bool,
    pub(crate) reads_results_in_full: bool,
}

impl Decoding {
    pub(crate) const LATEST: Self =
        Self { counts_billed_tokens: true, knows_model_length: true, reads_results_in_full: true };
}

/// In any one currency.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prices {
    /// Per million tokens.
    pub(crate) input: Option<f64>,
    pub(crate) output: Option<f64>,
    /// Per million tokens of input that the server read from its cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cache_read: Option<f64>,
    /// Per million that it wrote to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cache_write: Option<f64>,
    /// For each investigation, hunt task or pivot that is begun.
    pub(crate) attempt: Option<f64>,
}

impl Settings {
    pub(crate) fn kind(&self) -> SubjectKind {
        match &self.by_kind {
            ByKind::Baseline(_) => SubjectKind::Baseline,
            ByKind::Chat(chat) => match chat.dialect {
                Dialect::Openai { .. } => SubjectKind::Openai,
                Dialect::Anthropic { .. } => SubjectKind::Anthropic,
            },
            ByKind::Command(_) => SubjectKind::Command,
            ByKind::Mcp(_) => SubjectKind::Mcp,
            ByKind::Http(_) => SubjectKind::Http,
            ByKind::Offline(_) => SubjectKind::Offline,
        }
    }

    pub(crate) fn chat(&self) -> Option<&ChatSettings> {
        if let ByKind::Chat(chat) = &self.by_kind { Some(chat) } else { None }
    }

    pub(crate) fn http(&self) -> Option<&HttpSettings> {
        if let ByKind::Http(http) = &self.by_kind { Some(http) } else { None }
    }

    pub(crate) fn offline(&self) -> Option<&OfflineSettings> {
        if let ByKind::Offline(offline) = &self.by_kind { Some(offline) } else { None }
    }

    /// Whether it is a product that searches and acts through the gateway.
    pub(crate) fn is_watched(&self) -> bool {
        self.abilities.is_watched
    }

    /// What so many attempts cost, which took these tokens. None unless all that is priced is known.
    pub(crate) fn cost(&self, attempts: usize, tokens: Option<Tokens>) -> Option<f64> {
        let Some(prices) = self.prices else { return (self.kind() == SubjectKind::Baseline).then_some(0.0) };
        let of_tokens = prices.of_tokens(tokens, self.kind())?;
        Some(of_tokens + prices.attempt.unwrap_or_default() * attempts as f64)
    }

    /// Whether our standard output carries the protocol, and so nothing else.
    pub(crate) fn takes_stdout(&self) -> bool {
        matches!(&self.by_kind, ByKind::Mcp(mcp) if mcp.listener.is_none())
    }
}
