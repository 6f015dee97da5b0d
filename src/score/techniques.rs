//! What the run shows of each ATT&CK technique.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::figures::Scores;
use super::marker::Given;
use super::observe::Attempt;
use crate::catalog::canonical::Form;
use crate::catalog::patterns::technique_ids;
use crate::protocol::shape::Shape;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct TechniqueCount {
    pub(crate) id: String,
    /// Cases whose key holds it.
    pub(crate) cases: usize,
    /// Those in which the subject named it in every trial.
    pub(crate) found: usize,
    /// Those others in which it always named at least its parent or a child.
    pub(crate) near: usize,
    #[serde(skip)]
    pub(crate) attempts: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    Missed,
    Near,
    Found,
}

impl<'a> Scores<'a> {
    /// The first strategy's attempts at tasks that ask for techniques, with their positions.
    fn technique_attempts(&self) -> impl Iterator<Item = (usize, &Attempt<'a>)> {
        let first = Some(self.plan.file.first_strategy());
        let asks_for_techniques =
            |attempt: &Attempt<'_>| matches!(attempt.task.answer, Shape::Names { form: Form::Technique });
        self.observed
            .attempts
            .iter()
            .enumerate()
            .filter(move |(_, attempt)| attempt.strategy == first && asks_for_techniques(attempt))
    }

    pub(crate) fn techniques(&self) -> Vec<TechniqueCount> {
        let mut sightings: BTreeMap<String, BTreeMap<&str, Vec<(Sighting, usize)>>> = BTreeMap::new();
        for (position, attempt) in self.technique_attempts() {
            let case = attempt.case.file.id.as_str();
            let given = attempt
                .answer
                .as_ref()
                .map(|answer| Given::new(attempt.task, answer, &self.plan.mappings.attack).items)
                .unwrap_or_default();
            for keyed in &self.markers[&(case, attempt.task.id.as_str())].keyed {
                let sighting =
                    match (given.iter().any(|item| item.is(keyed)), given.iter().any(|item| item.is_near(keyed))) {
                        (true, _) => Sighting::Found,
                        (false, true) => Sighting::Near,
                        (false, false) => Sighting::Missed,
                    };
                sightings
                    .entry(keyed.head().to_owned())
                    .or_default()
                    .entry(case)
                    .or_default()
                    .push((sighting, position));
            }
        }
        let count = |(id, cases): (String, BTreeMap<&str, Vec<(Sighting, usize)>>)| {
            let at_worst = |wanted: Sighting| {
                cases.values().filter(|trials| trials.iter().map(|trial| trial.0).min() == Some(wanted)).count()
            };
            let attempts = cases.values().flatten().map(|trial| trial.1).collect();
            TechniqueCount {
                id,
                cases: cases.len(),
                found: at_worst(Sighting::Found),
                near: at_worst(Sighting::Near),
                attempts,
            }
        };
        sightings.into_iter().map(count).collect()
    }

    /// Well-formed ids that the subject gave and this ATT&CK version lacks. They may be newer, and need not be invented.
    pub(crate) fn unknown_techniques(&self) -> BTreeSet<String> {
        let texts = self
            .technique_attempts()
            .filter_map(|(_, attempt)| attempt.answer.as_ref())
            .flat_map(|answer| answer.texts());
        texts
            .flat_map(technique_ids)
            .filter(|id| !self.plan.mappings.attack.techniques.objects.contains_key(id))
            .collect()
    }
}
