//! Counts what was tested, and what it took.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use crate::model::case::{Origin, Source};
use crate::model::condition::Condition;
use crate::model::results::summary::{
    RunSummary, Served, SourceCount, StorylineScore, SubjectSummary, SuiteSummary, Traffic, Usage,
};
use crate::protocol::reply::Outcome;
use crate::protocol::settings::Settings;
use crate::protocol::strategy::Strategy;
use crate::rules::figures::Scores;
use crate::rules::replay::calls::{CallCost, Calls};
use crate::rules::replay::investigation::AttemptKind;
use crate::rules::statistics::{percentile, round6};

impl SubjectSummary {
    pub(super) fn observed(scores: &Scores<'_>) -> Self {
        let (plan, observed) = (scores.plan, &scores.observed);
        let served = Some(observed.service.served.clone())
            .filter(|served| plan.rules.describes_service() && *served != Served::default());
        let route = plan.route().filter(|_| plan.rules.describes_routes());
        Self { served, route, ..Self::after(&plan.subject, &observed.ledger_summary.batches) }
    }
}

impl SuiteSummary {
    pub(super) fn of(scores: &Scores<'_>, weakest_storyline: Option<StorylineScore>) -> Self {
        let schedule = &scores.observed.schedule;
        let hunts = || schedule.hunts().map(|round| &round.case.file).filter(|file| !scores.copies.holds(&file.id));
        let plain =
            || schedule.under(Condition::Plain).map(|it| it.case).filter(|case| !scores.copies.holds(&case.file.id));
        let cases: IndexMap<&str, _> = hunts()
            .map(|file| (file.id.as_str(), (&file.source, &file.storyline)))
            .chain(plain().map(|case| (case.file.id.as_str(), (&case.file.source, &case.file.storyline))))
            .collect();
        let mut sources: BTreeMap<Source, usize> = BTreeMap::new();
        cases.values().for_each(|(source, _)| *sources.entry((*source).clone().unwrap_or_default()).or_default() += 1);
        Self {
            hunts: hunts().count(),
            investigations: plain().count(),
            copies: scores.copies.count(),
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
            weakest_storyline,
        }
    }
}

impl RunSummary {
    pub(super) fn of(scores: &Scores<'_>) -> Self {
        let observed = &scores.observed;
        let mut outcomes = BTreeMap::new();
        let of_hunts =
            observed.attempts.iter().filter(|attempt| attempt.strategy.is_some()).map(|attempt| attempt.outcome);
        let of_investigations = observed
            .investigations
            .iter()
            .filter(|attempt| attempt.part != AttemptKind::Baseline)
            .map(|attempt| attempt.outcome());
        of_hunts.chain(of_investigations).for_each(|outcome| *outcomes.entry(outcome).or_default() += 1);
        let (trials, left_out) = (scores.plan.file.trials, observed.schedule.left_out);
        let is_described = scores.plan.rules.describes_service();
        let usage = is_described.then(|| Usage::of_run(scores));
        Self {
            counts: observed.ledger_summary.counts,
            trials,
            outcomes,
            idle_modules: observed.idle_modules,
            left_out,
            tokens: usage.as_ref().and_then(|usage| usage.tokens),
            cost: usage.and_then(|usage| usage.cost),
            prompts_cut: Some(observed.service.prompts_cut).filter(|cut| is_described && *cut > 0),
            gateway: scores.plan.subject.is_watched().then(|| Traffic::of(scores)),
            query_log: observed.query_log,
        }
    }
}

impl Traffic {
    fn of(scores: &Scores<'_>) -> Self {
        let attempts = || scores.observed.investigations.iter().filter(|attempt| attempt.part == AttemptKind::Subject);
        let logs = || attempts().map(|attempt| &attempt.exercise.log);
        let answered = attempts().filter(|attempt| attempt.outcome() == Outcome::Answered);
        Self {
            searches: logs().map(|log| log.queries as usize).sum(),
            actions: logs().map(|log| log.acts.len()).sum(),
            refusals: logs().map(|log| log.refusals).sum(),
            late_actions: scores.observed.late_actions,
            without_search: answered.filter(|attempt| attempt.exercise.log.queries == 0).count(),
        }
    }
}

impl Usage {
    pub(super) fn of(attempts: &[&Calls], subject: &Settings) -> Self {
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

    fn of_run(scores: &Scores<'_>) -> Self {
        let of_hunts = scores.observed.attempts.iter().map(|attempt| &attempt.calls);
        let calls = of_hunts.chain(scores.observed.investigations.iter().map(|attempt| &attempt.calls));
        Self::of(&calls.collect::<Vec<_>>(), &scores.plan.subject)
    }

    pub(super) fn by_strategy(scores: &Scores<'_>) -> IndexMap<Strategy, Self> {
        let mut calls: IndexMap<Strategy, Vec<&Calls>> = IndexMap::new();
        for attempt in &scores.observed.attempts {
            if let Some(strategy) = attempt.strategy {
                calls.entry(strategy).or_default().push(&attempt.calls);
            }
        }
        calls.into_iter().map(|(strategy, calls)| (strategy, Self::of(&calls, &scores.plan.subject))).collect()
    }
}
