//! Scoring against a key that lists only some of the right answers, where a further item cannot be called wrong.

use indexmap::IndexMap;
use serde::Serialize;

use super::figures::Scores;
use super::marker::Given;
use super::matching::Match;
use super::observe::Attempt;
use super::statistics::round6;

/// One task's cases that were scored on recall alone, under the plan's first strategy.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct RecallOnly {
    pub(crate) task: String,
    pub(crate) cases: usize,
    /// Always null: it is not assessed.
    precision: (),
    /// The mean number of items in a key.
    pub(crate) keyed: f64,
    /// The mean number of items in an answer.
    pub(crate) named: Option<f64>,
    /// Answers that were marked down for their length.
    pub(crate) over_cap: usize,
}

/// Room for what the key's author left out. With much more, a list of the usual techniques would pass without reading.
fn most_items(keyed: usize) -> usize {
    5 + 2 * keyed
}

impl Match {
    /// The share of the key that was found. Past the cap it shrinks in proportion, so that listing everything fails.
    pub(super) fn capped_recall(&self) -> f64 {
        self.credit / self.keyed as f64 * (most_items(self.keyed) as f64 / self.given.max(1) as f64).min(1.0)
    }
}

impl<'a> Scores<'a> {
    pub(crate) fn recall_only(&self) -> Vec<RecallOnly> {
        let first = Some(self.plan.file.first_strategy());
        let mut by_task: IndexMap<&str, Vec<&Attempt<'a>>> = IndexMap::new();
        for attempt in self
            .observed
            .attempts
            .iter()
            .filter(|attempt| attempt.strategy == first && self.marker(attempt).is_recall_only())
        {
            by_task.entry(&attempt.task.id).or_default().push(attempt);
        }
        let mean = |counts: Vec<usize>| {
            (!counts.is_empty()).then(|| round6(counts.iter().sum::<usize>() as f64 / counts.len() as f64))
        };
        let summary = |(task, attempts): (&str, Vec<&Attempt<'a>>)| {
            let answered = attempts.iter().filter_map(|attempt| {
                let given = Given::new(attempt.task, attempt.answer.as_ref()?, &self.plan.mappings.attack);
                Some((given.items.len(), self.marker(attempt).matched(&given)))
            });
            let (named, matches): (Vec<usize>, Vec<Match>) = answered.unzip();
            RecallOnly {
                task: task.to_owned(),
                cases: attempts.iter().filter(|attempt| attempt.trial == 1).count(),
                precision: (),
                keyed: mean(attempts.iter().map(|attempt| self.marker(attempt).keyed.len()).collect())
                    .unwrap_or_default(),
                named: mean(named),
                over_cap: matches.iter().filter(|found| found.given > most_items(found.keyed)).count(),
            }
        };
        by_task.into_iter().map(summary).collect()
    }
}
