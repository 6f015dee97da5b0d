//! The facts around the figures: what was tested, on which cases, and what it took.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::case::{Origin, Source};
use crate::ledger::entry::{Batch, Counts};
use crate::protocol::figure::{Figure, Measure, Scope};
use crate::protocol::investigation::{Condition, Form};
use crate::protocol::reply::{Outcome, Tokens};
use crate::protocol::strategy::Strategy;
use crate::score::figures::Scores;
use crate::score::investigation::observe::Part;
use crate::score::observe::{CallCost, Calls};
use crate::score::statistics::{percentile, round6};
use crate::subject::settings::{Settings, SubjectKind};

#[derive(Clone, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct SubjectSummary {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    pub(crate) kind: SubjectKind,
    pub(crate) model: Option<String>,
    /// Set if the answers are an operator's word, and not our observation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) supplied: Option<Supplied>,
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

    pub(crate) fn of(settings: &Settings) -> Self {
        Self {
            name: settings.display_name().to_owned(),
            version: settings.version.clone(),
            kind: settings.kind,
            model: settings.model.clone(),
            supplied: None,
        }
    }

    pub(super) fn after(settings: &Settings, batches: &[Batch]) -> Self {
        let attachments: BTreeSet<_> =
            batches.iter().flat_map(|batch| &batch.attachments).map(|each| &each.sha256).collect();
        let supplied = Supplied {
            transcribers: batches.iter().flat_map(|batch| batch.transcribers.clone()).collect(),
            batches: batches.len(),
            attachments: attachments.len(),
        };
        Self { supplied: (settings.kind == SubjectKind::Offline).then_some(supplied), ..Self::of(settings) }
    }
}

/// The cases that ran.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct SuiteSummary {
    pub(crate) hunts: usize,
    pub(crate) investigations: usize,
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

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct StorylineScore {
    pub(crate) id: String,
    pub(crate) figure: Figure,
    pub(crate) value: f64,
    pub(crate) cases: usize,
}

impl SuiteSummary {
    pub(super) fn of(scores: &Scores<'_>) -> Self {
        let schedule = &scores.observed.schedule;
        let hunts = schedule
            .hunts()
            .map(|round| &round.case.file)
            .map(|file| (file.id.as_str(), (&file.source, &file.storyline)));
        let plain = || schedule.under(Condition::Plain).map(|scenario| scenario.case);
        let cases: IndexMap<&str, _> = hunts
            .chain(plain().map(|case| (case.file.id.as_str(), (&case.file.source, &case.file.storyline))))
            .collect();
        let mut sources: BTreeMap<Source, usize> = BTreeMap::new();
        cases.values().for_each(|(source, _)| *sources.entry((*source).clone().unwrap_or_default()).or_default() += 1);
        // The weakest is judged on the longest kind of work that ran.
        let figures = [
            Figure::Investigation(Measure::Success),
            Figure::Investigation(Measure::Chain),
            Figure::Hunt(scores.plan.file.first_strategy(), Scope::All),
        ];
        let weakest = figures.into_iter().find_map(|figure| {
            let mut values: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
            for row in scores.rows(&figure) {
                cases[row.case]
                    .1
                    .iter()
                    .for_each(|storyline| values.entry(storyline).or_default().push(row.sample.value));
            }
            let score = |(id, values): (&str, Vec<f64>)| StorylineScore {
                id: id.to_owned(),
                figure: figure.clone(),
                value: round6(values.iter().sum::<f64>() / values.len() as f64),
                cases: values.len(),
            };
            values.into_iter().map(score).min_by(|one, other| one.value.total_cmp(&other.value))
        });
        Self {
            hunts: schedule.hunts().count(),
            investigations: plain().count(),
            malicious: plain().filter(|case| case.is_malicious()).count(),
            without_logs: plain().filter(|case| case.file.logs.is_empty()).count(),
            form: scores.plan.file.form(),
            tasks: scores.observed.attempts.iter().map(|attempt| &attempt.task.id).collect::<IndexSet<_>>().len(),
            generated: sources
                .iter()
                .filter(|(source, _)| source.origin() == Origin::Generated)
                .map(|(_, cases)| cases)
                .sum(),
            sources: sources.into_iter().map(|(source, cases)| SourceCount { source, cases }).collect(),
            storylines: cases.values().filter_map(|(_, storyline)| storyline.as_ref()).collect::<IndexSet<_>>().len(),
            weakest_storyline: weakest,
        }
    }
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
}

impl RunSummary {
    pub(super) fn of(scores: &Scores<'_>) -> Self {
        let observed = &scores.observed;
        let mut outcomes = BTreeMap::new();
        let of_hunts =
            observed.attempts.iter().filter(|attempt| attempt.strategy.is_some()).map(|attempt| attempt.outcome);
        let of_investigations =
            observed.inquiries.iter().filter(|inquiry| inquiry.part != Part::Baseline).map(|inquiry| inquiry.outcome());
        of_hunts.chain(of_investigations).for_each(|outcome| *outcomes.entry(outcome).or_default() += 1);
        let (trials, left_out) = (scores.plan.file.trials, observed.schedule.left_out);
        Self { counts: observed.frame.counts, trials, outcomes, idle_modules: observed.idle_modules, left_out }
    }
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

impl Usage {
    fn of(attempts: &[&Calls], subject: &Settings) -> Self {
        let calls = || attempts.iter().flat_map(|calls| &calls.costs);
        let tokens = CallCost::tokens(calls());
        let mut millis: Vec<u64> = calls().filter_map(|call| call.millis).collect();
        millis.sort_unstable();
        let cost = attempts.iter().map(|calls| calls.cost(subject)).sum::<Option<f64>>().map(round6);
        Self {
            calls: calls().count(),
            tokens,
            cost,
            median_millis: percentile(&millis, 0.5),
            p95_millis: percentile(&millis, 0.95),
        }
    }

    pub(super) fn by_strategy(scores: &Scores<'_>) -> IndexMap<Strategy, Self> {
        let mut calls: IndexMap<Strategy, Vec<&Calls>> = IndexMap::new();
        for attempt in &scores.observed.attempts {
            if let Some(strategy) = attempt.strategy {
                calls.entry(strategy).or_default().push(&attempt.calls);
            }
        }
        calls.into_iter().map(|(strategy, calls)| (strategy, Self::of(&calls, &scores.plan.file.subject))).collect()
    }
}
