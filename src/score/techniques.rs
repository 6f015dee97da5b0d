//! What the run shows of each ATT&CK technique.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::figures::Scores;
use super::investigation::observe::Part;
use super::marker::Given;
use super::matching::is_spray;
use super::observe::Attempt;
use crate::catalog::canonical::{Form, current_technique};
use crate::catalog::patterns::technique_ids;
use crate::protocol::investigation::Condition;
use crate::protocol::shape::Shape;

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
    pub(crate) inquiries: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    Missed,
    Near,
    Found,
}

#[derive(Clone, Copy, Debug, Default, Serialize, schemars::JsonSchema)]
pub(crate) struct Investigated {
    pub(crate) cases: usize,
    pub(crate) found: usize,
}

impl Sighting {
    fn of(is_exact: bool, is_near: bool) -> Self {
        match (is_exact, is_near) {
            (true, _) => Self::Found,
            (false, true) => Self::Near,
            (false, false) => Self::Missed,
        }
    }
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
        let attack = &self.plan.mappings.attack;
        let mut counts: BTreeMap<String, TechniqueCount> = BTreeMap::new();
        // The worst sighting over trials, by technique, case, and whether that is an investigation.
        let mut worst: BTreeMap<(String, &str, bool), Sighting> = BTreeMap::new();
        let mut note = |place: (String, &'a str, bool), sighting: Sighting, position: usize| {
            let count = counts.entry(place.0.clone()).or_default();
            if place.2 { &mut count.inquiries } else { &mut count.attempts }.push(position);
            worst.entry(place).and_modify(|so_far| *so_far = sighting.min(*so_far)).or_insert(sighting);
        };
        for (position, attempt) in self.technique_attempts() {
            let case = attempt.case.file.id.as_str();
            let given = attempt
                .answer
                .as_ref()
                .map(|answer| Given::new(attempt.task, answer, attack).items)
                .unwrap_or_default();
            let key = &self.markers[&(case, attempt.task.id.as_str())].keyed;
            let given = if is_spray(given.len(), key.len()) { Default::default() } else { given };
            for keyed in key {
                let sighting =
                    Sighting::of(given.iter().any(|item| item.is(keyed)), given.iter().any(|item| item.is_near(keyed)));
                note((keyed.head().to_owned(), case, false), sighting, position);
            }
        }
        for (position, inquiry, grade) in self.graded(Part::Subject, Condition::Plain) {
            let case = inquiry.exercise.scenario.case;
            for (&step, &credit) in &grade.steps {
                let id = current_technique(&case.chain()[step].technique, attack);
                note((id, &case.file.id, true), Sighting::of(credit == 1.0, credit > 0.0), position);
            }
        }
        for ((id, _, is_investigation), sighting) in worst {
            let count = counts.entry(id).or_default();
            let found = usize::from(sighting == Sighting::Found);
            (count.cases, count.found, count.near) =
                (count.cases + 1, count.found + found, count.near + usize::from(sighting == Sighting::Near));
            if is_investigation {
                count.investigated =
                    Investigated { cases: count.investigated.cases + 1, found: count.investigated.found + found };
            }
        }
        counts.into_iter().map(|(id, count)| TechniqueCount { id, ..count }).collect()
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
