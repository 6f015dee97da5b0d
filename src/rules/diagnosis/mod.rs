//! What went wrong in each failed investigation, and why. `cases.csv` states both, so to change either needs new rules.

pub(crate) mod cause;
pub(crate) mod fault;
pub(crate) mod timeline;

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use super::figures::Scores;
use super::replay::investigation::{AttemptKind, InvestigationAttempt};
use crate::model::condition::Condition;
use cause::{Cause, Failure};
use fault::Fault;
use timeline::Timeline;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Diagnosis<'a> {
    pub(crate) fault: Fault,
    pub(crate) cause: Cause,
    /// The table that it never searched, or searched in vain.
    pub(crate) source: Option<&'a str>,
    /// Whether it counts as a miss or a false alarm.
    pub(crate) is_wrong_verdict: bool,
}

/// One for each of the subject's investigations that failed, in the order of the observed investigations.
pub(crate) fn diagnose<'a>(scores: &Scores<'a>) -> Vec<Option<Diagnosis<'a>>> {
    let place = |it: &InvestigationAttempt<'a>| (it.exercise.scenario.case.file.id.as_str(), it.scenario().trial);
    let plain: HashMap<_, _> =
        scores.graded(AttemptKind::Subject, Condition::Plain).map(|(_, it, grade)| (place(it), grade)).collect();
    let diagnose = |position: usize| {
        let (investigation, grade) = (&scores.observed.investigations[position], &scores.grades[position]);
        let fault = (investigation.part == AttemptKind::Subject).then(|| Fault::of(investigation, grade))??;
        let condition = investigation.scenario().condition;
        let plain_passed = plain.get(&place(investigation)).is_some_and(|plain| plain.meets_basis(condition));
        let timeline = Timeline::of(scores, position);
        let (cause, source) = Failure { investigation, grade, fault, timeline, plain_passed }.cause();
        let is_wrong_verdict = Fault::of_verdict(investigation).is_some_and(|fault| fault != Fault::AttackEscalated);
        Some(Diagnosis { fault, cause, source, is_wrong_verdict })
    };
    (0..scores.grades.len()).into_par_iter().map(diagnose).collect()
}
