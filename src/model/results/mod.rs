//! `results.json`: the one model from which every report and export is made.

pub(crate) mod controls;
pub(crate) mod gates;
pub(crate) mod groups;
pub(crate) mod reading;
pub(crate) mod summary;
pub(crate) mod uses;
pub(crate) mod workload;

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use serde::Serialize;

use super::estimate::Estimate;
use super::figure::Figure;
use super::gate::{GROUNDED, Standard, Use, Waivers};
use super::ledger::Tip;
use super::ledger::link::Link;
use super::ledger::sitting::RunProgress;
use crate::model::rules::Rules;
use crate::protocol::strategy::Strategy;
use controls::ControlResult;
use gates::{GateResult, Verdict};
use groups::{GroupResult, StorylineResult};
use reading::ResultReading;
use summary::{EarlyStop, RunSummary, StorylineScore, SubjectSummary, SuiteSummary, Usage};
use uses::UseResult;
use workload::WorkloadResult;

/// `results.json`. It holds data and no prose, so that `verify` can compare all of it.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Results {
    pub(crate) format: u32,
    pub(crate) rules: Rules,
    pub(crate) verdict: Verdict,
    pub(crate) intended_use: Use,
    /// Whether the plan's own gates replaced those of its use.
    pub(crate) custom_gates: bool,
    pub(crate) subject: SubjectSummary,
    pub(crate) plan_digest: String,
    pub(crate) ledger: Tip,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) register: Option<Link>,
    /// Set if it ran only the cases that failed in the package with this digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rerun_of: Option<String>,
    /// Other runs of the same plan that got replies on the same machine, and gave no result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unfinished_runs: Vec<RunProgress>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) ended: DateTime<Utc>,
    pub(crate) attack_version: String,
    pub(crate) suite: SuiteSummary,
    pub(crate) run: RunSummary,
    /// If it is set, all else here is of the cases that ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stopped_early: Option<EarlyStop>,
    /// Of a product's results, if there is anything to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reading: Option<ResultReading>,
    /// Of the hunt, by strategy.
    pub(crate) usage: IndexMap<Strategy, Usage>,
    pub(crate) gates: Vec<GateResult>,
    /// Figures whose gates the plan has and the run is not held to: no key can show them, or the product takes only alerts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) waived: Vec<Figure>,
    /// Each use, narrowest first. There are none if the plan's gates are weaker than those of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) uses: Vec<UseResult>,
    /// The widest of them for which the subject is ready, if there is any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) highest_use: Option<Use>,
    /// That of every cost, if the plan names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) currency: Option<String>,
    /// Set if the plan has a workload, and the run both error rates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) workload: Option<WorkloadResult>,
    /// Over all cases but the `expert` ones.
    pub(crate) figures: Figures,
    pub(crate) origins: Vec<GroupResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) families: Vec<GroupResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) levels: Vec<GroupResult>,
    /// Public and private storylines, if any is private.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) libraries: Vec<GroupResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) storylines: Vec<StorylineResult>,
    /// Storylines in which every attack was missed, and then those in which every benign case was a false alarm.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) always_wrong: Vec<StorylineScore>,
    pub(crate) recall_only: Vec<RecallOnly>,
    pub(crate) controls: Vec<ControlResult>,
    pub(crate) techniques: Vec<TechniqueCount>,
    pub(crate) techniques_not_in_version: BTreeSet<String>,
    pub(crate) chain_breaks: Vec<ChainBreak>,
    /// What a later release finds of a sealed run, and so no part of its file.
    #[serde(skip)]
    pub(crate) revision: Option<Revision>,
}

#[derive(Serialize)]
pub(crate) struct Figures {
    #[serde(flatten)]
    pub(crate) estimates: IndexMap<Figure, Estimate>,
    #[serde(flatten)]
    pub(crate) amounts: IndexMap<String, Amount>,
}

impl Figures {
    pub(crate) fn get(&self, figure: &Figure) -> Option<&Estimate> {
        self.estimates.get(figure)
    }
}

/// One task's cases that were scored on recall alone, under the plan's first strategy.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct RecallOnly {
    pub(crate) task: String,
    pub(crate) cases: usize,
    /// Always null: it is not assessed.
    pub(crate) precision: (),
    /// The mean number of items in a key.
    pub(crate) keyed: f64,
    /// The mean number of items in an answer.
    pub(crate) named: Option<f64>,
    /// Answers that were marked down for their length.
    pub(crate) over_cap: usize,
}

#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
pub(crate) struct TechniqueCount {
    pub(crate) id: String,
    /// Cases whose key holds it.
    pub(crate) cases: usize,
    /// Those in which the subject named it in every trial.
    pub(crate) found: usize,
    /// Those others in which it always named at least its parent or a child.
    pub(crate) near: usize,
    /// How many of `cases` and of `found` are investigations, where a find needs evidence. The rest are hunts.
    pub(crate) investigated: Investigated,
    #[serde(skip)]
    pub(crate) attempts: Vec<usize>,
    #[serde(skip)]
    pub(crate) investigations: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, schemars::JsonSchema)]
pub(crate) struct Investigated {
    pub(crate) cases: usize,
    pub(crate) found: usize,
}

/// A figure that describes and is never gated, so it has no interval. Unknown is null, never zero.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Amount {
    /// The median, a share of a total, or for a count the total.
    pub(crate) value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) p95: Option<f64>,
    pub(crate) cases: usize,
}

/// Where the subject lost the thread of one case: the first step, outward from the alert, that it did not find.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub(crate) struct ChainBreak {
    pub(crate) attempt: String,
    pub(crate) pivots: usize,
    /// Pivots from the alert. 0 is the alert's own step.
    pub(crate) broke_at: usize,
    pub(crate) technique: String,
}

/// What newer rules would change in a run under older ones.
#[derive(Clone, Serialize)]
pub(crate) struct Revision {
    /// Whether the verdict would be the same.
    pub(crate) stands: bool,
    pub(crate) rules: Rules,
    pub(crate) verdict: Verdict,
    /// Those that were shown what the newer rules withhold, and so count as not observed.
    pub(crate) attempts: Vec<String>,
    /// Cases that repeat another, and would count as one with it.
    pub(crate) copies: usize,
    /// The gates that would come out otherwise, as they would.
    pub(crate) gates: Vec<GateResult>,
}

impl Results {
    pub(crate) fn standard(&self) -> Standard {
        let gates = self.gates.iter().map(|gate| (&gate.figure, gate.limit));
        let waivers =
            Waivers { grounding: self.figures.get(&GROUNDED).is_none(), hunts: self.subject.takes_only_alerts() };
        Standard::of(self.intended_use, self.custom_gates, waivers, gates)
    }

    /// The groups that can fail a gate alone.
    pub(crate) fn judged_apart(&self) -> impl Iterator<Item = &GroupResult> {
        self.origins.iter().chain(&self.libraries).chain(&self.families)
    }

    /// Those beside the origins.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &GroupResult> {
        self.levels.iter().chain(&self.families).chain(&self.libraries)
    }

    /// What a gate or a control's check was judged on.
    pub(crate) fn measured(&self, gate: &GateResult) -> Option<&Estimate> {
        let part = self.judged_apart().find(|part| Some(part.group) == gate.apart);
        part.map_or(&self.figures.estimates, |part| &part.figures).get(&gate.figure)
    }

    /// Whether its verdict would not stand, and either was `ready` or rested on answers that were given away.
    pub(crate) fn gave_false_assurance(&self) -> bool {
        let misleads = |revision: &Revision| self.verdict == Verdict::Ready || !revision.attempts.is_empty();
        self.revision.as_ref().is_some_and(|revision| !revision.stands && misleads(revision))
    }

    /// Whether this release's rules bear the verdict out.
    pub(crate) fn stands(&self) -> bool {
        self.revision.as_ref().is_none_or(|revision| revision.stands)
    }
}
