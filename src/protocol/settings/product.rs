//! The settings of a product that takes a whole case: its calls, its reply's layout, its words, and its SIEM.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::access::Access;
use crate::base::words::words;
use crate::protocol::tools::{Judgement, Priority, ReportPart};

words! {
    Method {
        Get = "GET",
        Post = "POST",
        Put = "PUT",
        Delete = "DELETE",
    }
}

/// `url` and `body` are templates.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Submit {
    pub(crate) url: String,
    pub(crate) method: Option<Method>,
    pub(crate) body: String,
    /// A pointer to the work's id in the reply.
    pub(crate) id: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Poll {
    pub(crate) url: String,
    pub(crate) method: Option<Method>,
    pub(crate) body: Option<String>,
    /// A pointer to the work's state. Any state that is not listed here means that it goes on.
    pub(crate) state: String,
    pub(crate) done: Vec<String>,
    #[serde(default)]
    pub(crate) failed: Vec<String>,
    #[serde(default = "default_interval")]
    pub(crate) every_seconds: f64,
    #[serde(default = "default_deadline")]
    pub(crate) deadline_seconds: f64,
}

fn default_interval() -> f64 {
    10.0
}

fn default_deadline() -> f64 {
    1800.0
}

/// JSON pointers into the product's last reply.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pointers {
    pub(crate) verdict: Option<String>,
    pub(crate) priority: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<String>,
    pub(crate) findings: Option<String>,
    pub(crate) affected: Option<String>,
    pub(crate) unknown: Option<String>,
    pub(crate) answers: Option<String>,
    /// What a watched product hands on under `handoff`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) notes: Option<String>,
    /// Text to read as a model's reply is read, where there is no verdict.
    pub(crate) text: Option<String>,
    pub(crate) input_tokens: Option<String>,
    pub(crate) output_tokens: Option<String>,
}

impl Pointers {
    pub(crate) fn of_parts(&self) -> impl Iterator<Item = (ReportPart, &str)> {
        let all = [
            (ReportPart::Verdict, &self.verdict),
            (ReportPart::Priority, &self.priority),
            (ReportPart::Evidence, &self.evidence),
            (ReportPart::Findings, &self.findings),
            (ReportPart::Affected, &self.affected),
            (ReportPart::Unknown, &self.unknown),
            (ReportPart::Answers, &self.answers),
        ];
        all.into_iter().filter_map(|(part, pointer)| Some((part, pointer.as_deref()?)))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        let others = [&self.text, &self.input_tokens, &self.output_tokens].into_iter().filter_map(Option::as_deref);
        self.of_parts().map(|(_, pointer)| pointer).chain(others)
    }
}

/// How a product words its verdicts and its priorities.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub(crate) verdicts: WordMap<Judgement>,
    pub(crate) priorities: WordMap<Priority>,
}

/// A product's words, and ours for each. It is fixed before the run, so no answer is read to taste.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub(crate) struct WordMap<T>(IndexMap<String, T>);

impl<T> Default for WordMap<T> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

/// Without letter case, and with `TRUE_POSITIVE`, `TruePositive` and `true positive` as one.
pub(crate) fn plain(word: &str) -> String {
    word.chars()
        .filter(|letter| !letter.is_whitespace() && !"_-".contains(*letter))
        .flat_map(char::to_lowercase)
        .collect()
}

impl<T: Copy + PartialEq + std::str::FromStr> WordMap<T> {
    /// Our own words stand for themselves, unless the map says otherwise.
    pub(crate) fn read(&self, word: &str) -> Option<T> {
        let mapped = self.0.iter().find(|(theirs, _)| plain(theirs) == plain(word));
        mapped.map(|(_, ours)| *ours).or_else(|| word.parse().ok())
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// A word that is given two meanings.
    pub(crate) fn clash(&self) -> Option<&str> {
        self.0.iter().find(|(theirs, ours)| self.read(theirs) != Some(**ours)).map(|(theirs, _)| theirs.as_str())
    }
}

words! {
    Preset {
        Elasticsearch = "elasticsearch",
        Opensearch = "opensearch",
        Splunk = "splunk",
        Sentinel = "sentinel",
        Http = "http",
    }
}

/// The buyer's SIEM, which has a login of its own.
#[derive(Clone, Debug)]
pub(crate) struct SiemSettings {
    pub(crate) preset: Preset,
    pub(crate) url: String,
    /// The start of each attempt's index, or for Splunk the one index that holds them all.
    pub(crate) index: Option<String>,
    /// Whether an attempt's index stays once its result is on disk.
    pub(crate) keep: bool,
    /// How long the product needs before it can search what was loaded.
    pub(crate) settle: Duration,
    pub(crate) access: Access,
    /// Splunk's REST API, which a gateway needs beside the collector.
    pub(crate) management: Option<(String, Access)>,
    /// The immutable id of Sentinel's data collection rule.
    pub(crate) rule: Option<String>,
    pub(crate) query_log: Option<QueryLog>,
}

/// Where Log Analytics keeps the product's searches.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct QueryLog {
    #[serde(default = "usual_query_url")]
    pub(crate) url: String,
    pub(crate) workspace: String,
    /// The application as which the product searches. Nobody else's searches are read.
    pub(crate) product_client_id: String,
    /// The longest wait for the log to reach the run's end.
    #[serde(default = "usual_query_wait")]
    pub(crate) wait_seconds: u32,
}

fn usual_query_url() -> String {
    "https://api.loganalytics.io".to_owned()
}

fn usual_query_wait() -> u32 {
    900
}
