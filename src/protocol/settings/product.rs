//! The settings of a product that takes a whole case: its calls, its reply's layout, its words, and its SIEM.

use std::str::FromStr;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::access::Access;
use super::selector::{Selector, items};
use crate::base::words::words;
use crate::protocol::tools::{Judgement, Priority, ReportPart, ResponseAction};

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

/// Where each part stands in the product's last reply.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pointers {
    pub(crate) verdict: Option<Selector>,
    pub(crate) priority: Option<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<Selector>,
    pub(crate) findings: Option<Selector>,
    pub(crate) affected: Option<Selector>,
    pub(crate) unknown: Option<Selector>,
    pub(crate) answers: Option<Selector>,
    /// What it recommends, and does not do itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) actions: Option<Selector>,
    /// What goes on after a handoff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) notes: Option<Selector>,
    /// Text to read as a model's reply is read, where there is no verdict.
    pub(crate) text: Option<String>,
    pub(crate) input_tokens: Option<String>,
    pub(crate) output_tokens: Option<String>,
}

impl Pointers {
    pub(crate) fn of_parts(&self) -> impl Iterator<Item = (ReportPart, &Selector)> {
        let all = [
            (ReportPart::Verdict, &self.verdict),
            (ReportPart::Priority, &self.priority),
            (ReportPart::Evidence, &self.evidence),
            (ReportPart::Findings, &self.findings),
            (ReportPart::Affected, &self.affected),
            (ReportPart::Unknown, &self.unknown),
            (ReportPart::Answers, &self.answers),
            (ReportPart::Actions, &self.actions),
        ];
        all.into_iter().filter_map(|(part, selector)| Some((part, selector.as_ref()?)))
    }

    pub(crate) fn has(&self, part: ReportPart) -> bool {
        self.of_parts().any(|(pointed_at, _)| pointed_at == part)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        let others = [&self.text, &self.input_tokens, &self.output_tokens].into_iter().filter_map(Option::as_deref);
        let of_parts = self.of_parts().map(|(_, selector)| selector).chain(&self.notes);
        let with_fields = of_parts.flat_map(|it| std::iter::once(it).chain(it.fields().map(|(_, field)| field)));
        with_fields.flat_map(Selector::pointers).chain(others)
    }

    /// Whether a body has a verdict or a text where the plan points.
    pub(crate) fn has_answer(&self, body: &Value) -> bool {
        let verdict = self.verdict.as_ref().and_then(|selector| selector.select(body));
        let text = self.text.as_ref().and_then(|pointer| body.pointer(pointer));
        verdict.iter().chain(text).any(|answer| items(answer).next().is_some())
    }
}

/// How a product words its verdicts, its priorities and what it recommends.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub(crate) verdicts: WordMap<Judgement>,
    pub(crate) priorities: WordMap<Priority>,
    pub(crate) actions: WordMap<Recommendation>,
}

impl Vocabulary {
    /// A word that had a meaning, and now has another or none. It comes after its map's name.
    pub(super) fn departure_from<'a>(&'a self, earlier: &'a Self) -> Option<(&'static str, &'a str)> {
        let all = [
            ("verdict_map", self.verdicts.departure_from(&earlier.verdicts)),
            ("priority_map", self.priorities.departure_from(&earlier.priorities)),
            ("action_map", self.actions.departure_from(&earlier.actions)),
        ];
        all.into_iter().find_map(|(map, word)| Some((map, word?)))
    }
}

/// One of our actions, or `ignore` for advice that the simulation has no action for.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "&'static str")]
#[schemars(with = "String", inline)]
pub(crate) struct Recommendation(pub(crate) Option<ResponseAction>);

impl FromStr for Recommendation {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let all = || ResponseAction::ALL.iter().map(|action| Self(Some(*action))).chain([Self(None)]);
        let known = all().find(|known| plain((*known).into()) == plain(word));
        known.ok_or_else(|| format!("use one of {}", all().map(<&str>::from).collect::<Vec<_>>().join(", ")))
    }
}

impl TryFrom<String> for Recommendation {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        word.parse()
    }
}

impl From<Recommendation> for &'static str {
    fn from(recommendation: Recommendation) -> Self {
        recommendation.0.map_or("ignore", ResponseAction::word)
    }
}

/// A product's words, and ours for each. No word's meaning changes in a run, so no answer is read to taste.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub(crate) struct WordMap<T>(IndexMap<String, T>);

impl<T> Default for WordMap<T> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<T> WordMap<T> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Without letter case, and with `TRUE_POSITIVE`, `TruePositive` and `true positive` as one.
pub(crate) fn plain(word: &str) -> String {
    word.chars()
        .filter(|letter| !letter.is_whitespace() && !"_-".contains(*letter))
        .flat_map(char::to_lowercase)
        .collect()
}

impl<T: Copy + PartialEq + FromStr> WordMap<T> {
    /// Our own words stand for themselves, unless the map says otherwise.
    pub(crate) fn read(&self, word: &str) -> Option<T> {
        let mapped = self.0.iter().find(|(theirs, _)| plain(theirs) == plain(word));
        mapped.map(|(_, ours)| *ours).or_else(|| word.parse().ok())
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The product's words, and then these.
    pub(crate) fn known(&self, ours: impl Iterator<Item = &'static str>) -> Vec<&str> {
        self.words().chain(ours.map(|word| -> &str { word })).collect()
    }

    fn departure_from<'a>(&'a self, earlier: &'a Self) -> Option<&'a str> {
        let departs = |word: &&str| earlier.read(word).is_some_and(|meaning| self.read(word) != Some(meaning));
        earlier.words().chain(self.words()).find(departs)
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
