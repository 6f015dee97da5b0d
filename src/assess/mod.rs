//! From figures to gates, controls and a verdict. Everything here is a pure function.

mod controls;
pub(crate) mod forecast;
pub(crate) mod gates;
mod origins;
pub(crate) mod pairing;
pub(crate) mod scorecard;
pub(crate) mod series;
pub(crate) mod sizing;
mod summary;

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::ledger::Tip;
use crate::ledger::link::Link;
use crate::protocol::figure::Figure;
use crate::protocol::gate::Use;
use crate::protocol::strategy::Strategy;
use crate::score::RULES;
use crate::score::figures::{Estimate, Scores};
use crate::score::investigation::{Amount, ChainBreak};
use crate::score::recall::RecallOnly;
use crate::score::techniques::TechniqueCount;
pub(crate) use controls::{Attested, ControlResult, ControlStatus};
use gates::{GateResult, Verdict};
pub(crate) use origins::OriginResult;
pub(crate) use summary::{RunSummary, SubjectSummary, SuiteSummary, Supplied, Usage};

/// `results.json`. It holds data and no prose, so that `verify` can compare all of it.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Results {
    pub(crate) format: u32,
    pub(crate) rules: u32,
    pub(crate) verdict: Verdict,
    pub(crate) intended_use: Use,
    /// Whether the plan's own gates replaced those of its use.
    pub(crate) custom_gates: bool,
    pub(crate) subject: SubjectSummary,
    pub(crate) plan_digest: String,
    pub(crate) ledger: Tip,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) register: Option<Link>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) ended: DateTime<Utc>,
    pub(crate) attack_version: String,
    pub(crate) suite: SuiteSummary,
    pub(crate) run: RunSummary,
    /// Of the hunt, by strategy.
    pub(crate) usage: IndexMap<Strategy, Usage>,
    pub(crate) gates: Vec<GateResult>,
    pub(crate) figures: Figures,
    pub(crate) origins: Vec<OriginResult>,
    pub(crate) recall_only: Vec<RecallOnly>,
    pub(crate) controls: Vec<ControlResult>,
    pub(crate) techniques: Vec<TechniqueCount>,
    pub(crate) techniques_not_in_version: BTreeSet<String>,
    pub(crate) chain_breaks: Vec<ChainBreak>,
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

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(crate) fn assess(scores: &Scores<'_>) -> Results {
    let (plan, frame) = (scores.plan, &scores.observed.frame);
    let figures = scores.figures();
    let gates: Vec<GateResult> = plan.gates.iter().map(|gate| GateResult::judge(gate, &figures)).collect();
    Results {
        format: 1,
        rules: RULES,
        verdict: Verdict::of(&gates),
        intended_use: plan.file.intended_use,
        custom_gates: plan.file.gates.is_some(),
        subject: SubjectSummary::after(&plan.file.subject, &frame.batches),
        plan_digest: frame.opening.plan_digest.clone(),
        ledger: frame.tip.clone(),
        register: frame.opening.register.as_deref().cloned(),
        started: frame.started,
        ended: frame.ended,
        attack_version: plan.mappings.attack.version.clone(),
        suite: SuiteSummary::of(scores),
        run: RunSummary::of(scores),
        usage: Usage::by_strategy(scores),
        controls: plan
            .mappings
            .statements()
            .map(|control| ControlResult::judge(control, plan, &figures, frame))
            .collect(),
        origins: OriginResult::all(scores, &figures),
        recall_only: scores.recall_only(),
        techniques: scores.techniques(),
        techniques_not_in_version: scores.unknown_techniques(),
        chain_breaks: scores.chain_breaks(),
        gates,
        figures: Figures { estimates: figures, amounts: scores.amounts() },
    }
}
