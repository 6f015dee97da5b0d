//! Scoring against a key that lists only some of the right answers, where a further item cannot be called wrong.

use indexmap::IndexMap;

use super::Scores;
use crate::model::results::RecallOnly;
use crate::rules::grading::hunt::Given;
use crate::rules::grading::matching::{Match, most_items};
use crate::rules::replay::hunt::HuntAttempt;
use crate::rules::statistics::round6;

impl<'a> Scores<'a> {
    pub(crate) fn recall_only(&self) -> Vec<RecallOnly> {
        let first = Some(self.plan.file.first_strategy());
        let mut by_task: IndexMap<&str, Vec<&HuntAttempt<'a>>> = IndexMap::new();
        for attempt in self
            .observed
            .attempts
            .iter()
            .filter(|attempt| attempt.strategy == first && self.grader(attempt).is_recall_only())
        {
            by_task.entry(&attempt.task.id).or_default().push(attempt);
        }
        let mean = |counts: Vec<usize>| {
            (!counts.is_empty()).then(|| round6(counts.iter().sum::<usize>() as f64 / counts.len() as f64))
        };
        let summary = |(task, attempts): (&str, Vec<&HuntAttempt<'a>>)| {
            let answered = attempts.iter().filter_map(|attempt| {
                let given = Given::new(attempt.task, attempt.answer.as_ref()?, &self.plan.mappings.attack);
                Some((given.items.len(), self.grader(attempt).matched(&given)))
            });
            let (named, matches): (Vec<usize>, Vec<Match>) = answered.unzip();
            RecallOnly {
                task: task.to_owned(),
                cases: self.copies.distinct(attempts.iter().map(|attempt| attempt.case.file.id.as_str())),
                precision: (),
                keyed: mean(attempts.iter().map(|attempt| self.grader(attempt).keyed.len()).collect())
                    .unwrap_or_default(),
                named: mean(named),
                over_cap: matches.iter().filter(|found| found.given > most_items(found.keyed)).count(),
            }
        };
        by_task.into_iter().map(summary).collect()
    }
}
