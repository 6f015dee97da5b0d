//! The facts around the figures: what was tested, on which cases, and what it took.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::confinement::means::Confinement;
use crate::model::case::Source;
use crate::model::figure::Figure;
use crate::model::ledger::entry::{Batch, Counts};
use crate::model::route::Route;
use crate::protocol::query_log::QueryLogPage;
use crate::protocol::reply::{Outcome, Tokens};
use crate::protocol::settings::{Settings, SubjectKind};
use crate::protocol::tools::Form;

#[derive(Clone, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct SubjectSummary {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    pub(crate) kind: SubjectKind,
    pub(crate) model: Option<String>,
    /// Set if the answers are an operator's word, and not our observation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) supplied: Option<Supplied>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) confinement: Option<Confinement>,
    /// Set if the replies say what served them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) served: Option<Served>,
    /// Set for a product.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) route: Option<Route>,
}

/// The server's own word. A model's name can be an alias for another release at any time.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Served {
    pub(crate) models: BTreeSet<String>,
    /// Each stands for one configuration of the server.
    pub(crate) fingerprints: BTreeSet<String>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Supplied {
    pub(crate) transcribers: BTreeSet<String>,
    pub(crate) batches: usize,
    pub(crate) attachments: usize,
}

impl SubjectSummary {
    /// With its version, if it has one.
    pub(crate) fn full_name(&self) -> String {
        self.version.as_ref().map_or_else(|| self.name.clone(), |version| format!("{} {version}", self.name))
    }

    pub(crate) fn takes_only_alerts(&self) -> bool {
        self.route.is_some_and(|route| route.only_alerts)
    }

    pub(crate) fn of(settings: &Settings) -> Self {
        Self {
            name: settings.name.clone(),
            version: settings.version.clone(),
            kind: settings.kind(),
            model: settings.model.clone(),
            supplied: None,
            confinement: None,
            served: None,
            route: None,
        }
    }

    pub(crate) fn after(settings: &Settings, batches: &[Batch]) -> Self {
        let attachments: BTreeSet<_> =
            batches.iter().flat_map(|batch| &batch.attachments).map(|each| &each.sha256).collect();
        let supplied = Supplied {
            transcribers: batches.iter().flat_map(|batch| batch.transcribers.clone()).collect(),
            batches: batches.len(),
            attachments: attachments.len(),
        };
        Self { supplied: (settings.kind() == SubjectKind::Offline).then_some(supplied), ..Self::of(settings) }
    }
}

/// The cases that ran.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct SuiteSummary {
    pub(crate) hunts: usize,
    pub(crate) investigations: usize,
    /// Further cases that repeat one of those, and count as one with it.
    #[serde(default, skip_serializing_if = "crate::base::json::is_zero")]
    pub(crate) copies: usize,
    pub(crate) malicious: usize,
    /// Investigations that hold an alert and nothing else.
    pub(crate) without_logs: usize,
    pub(crate) form: Form,
    /// The hunt tasks that at least one case had a key for.
    pub(crate) tasks: usize,
    pub(crate) generated: usize,
    pub(crate) sources: Vec<SourceCount>,
    pub(crate) storylines: usize,
    pub(crate) weakest_storyline: Option<StorylineScore>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct SourceCount {
    #[serde(flatten)]
    pub(crate) source: Source,
    pub(crate) cases: usize,
}

#[derive(Clone, Serialize, schemars::JsonSchema)]
pub(crate) struct StorylineScore {
    pub(crate) id: String,
    pub(crate) figure: Figure,
    pub(crate) value: f64,
    pub(crate) cases: usize,
}

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct RunSummary {
    #[serde(flatten)]
    pub(crate) counts: Counts,
    pub(crate) trials: u32,
    pub(crate) outcomes: BTreeMap<Outcome, usize>,
    pub(crate) idle_modules: u64,
    /// Attempts that the plan's budget left out.
    pub(crate) left_out: usize,
    /// Of all the subject's replies, if each stated its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cost: Option<f64>,
    /// Replies that state too few tokens for their prompt, if there are any. The server may have cut it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prompts_cut: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) gateway: Option<Traffic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) query_log: Option<LoggedSearches>,
}

/// Where a run stopped, since no later case could have saved the subject.
#[derive(Clone, Serialize, schemars::JsonSchema)]
pub(crate) struct EarlyStop {
    /// That of the gate which it was certain to fail.
    pub(crate) figure: Figure,
    /// The plain investigations that ran, and those that were planned.
    pub(crate) cases: usize,
    pub(crate) planned_cases: usize,
    pub(crate) attempts_saved: usize,
}

/// The product's searches whose text the SIEM's own log gave. Their rows were not observed.
#[derive(Clone, Copy, Default, Serialize, schemars::JsonSchema)]
pub(crate) struct LoggedSearches {
    pub(crate) searches: usize,
    /// Whether the log may hold more.
    pub(crate) incomplete: bool,
}

impl LoggedSearches {
    pub(crate) fn add(&mut self, page: &QueryLogPage) {
        self.searches += page.searches.len();
        self.incomplete |= page.incomplete.is_some();
    }
}

/// What a watched product did through the gateway, in all its investigations.
#[derive(Clone, Copy, Serialize, schemars::JsonSchema)]
pub(crate) struct Traffic {
    pub(crate) searches: usize,
    /// With any that it only recommended.
    pub(crate) actions: usize,
    pub(crate) refusals: usize,
    /// Actions that came when their phase had ended, and that no figure counts.
    pub(crate) late_actions: usize,
    /// The attempts that it answered with no search.
    pub(crate) without_search: usize,
}

/// What a set of calls took. Unknown is null, never zero.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Usage {
    pub(crate) calls: usize,
    /// Known only if every reply stated its own.
    pub(crate) tokens: Option<Tokens>,
    pub(crate) cost: Option<f64>,
    pub(crate) median_millis: Option<u64>,
    pub(crate) p95_millis: Option<u64>,
}
