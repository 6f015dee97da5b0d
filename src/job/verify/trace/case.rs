//! One case: its attempts, and the cause and timeline of each that failed.

use serde::Serialize;

use crate::base::error::Result;
use crate::evidence::package::Package;
use crate::job::verify::inputs::logs_of;
use crate::model::case::investigation::TrueVerdict;
use crate::protocol::investigation::Alert;
use crate::rules::diagnosis::timeline::{Item, Timeline};
use crate::rules::diagnosis::{Diagnosis, diagnose};
use crate::rules::figures::Scores;
use crate::rules::replay::investigation::AttemptKind;

#[derive(Serialize)]
pub(crate) struct TracedCase<'a> {
    pub(crate) id: &'a str,
    pub(crate) storyline: Option<&'a str>,
    pub(crate) alert: &'a Alert,
    pub(crate) truth: TrueVerdict,
    pub(crate) explanation: Option<&'a str>,
}

#[derive(Serialize)]
pub(crate) struct TracedFailure<'a> {
    pub(crate) attempt: String,
    #[serde(flatten)]
    pub(crate) diagnosis: Diagnosis<'a>,
    /// Given only when a case or an attempt is what is traced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) timeline: Vec<Item<'a>>,
}

impl<'a> TracedCase<'a> {
    pub(super) fn of(scores: &Scores<'a>, position: usize) -> Self {
        let file = &scores.observed.investigations[position].exercise.scenario.case.file;
        Self {
            id: &file.id,
            storyline: file.storyline.as_deref(),
            alert: &file.alert,
            truth: file.key.verdict,
            explanation: file.key.explanation.as_deref(),
        }
    }
}

/// The positions of the subject's hunt tasks and investigations on a case. None if there is no such case.
pub(super) fn attempts_on(scores: &Scores<'_>, name: &str) -> Option<(Vec<usize>, Vec<usize>)> {
    // A slash sets an id apart that could also be an entry's number, a figure or a control.
    let id = name.strip_suffix('/').unwrap_or(name);
    let hunts = (0..).zip(&scores.observed.attempts).filter(|(_, it)| it.case.file.id == id && it.strategy.is_some());
    let investigations = (0..).zip(&scores.observed.investigations);
    let investigations =
        investigations.filter(|(_, it)| it.scenario().case.file.id == id && it.part != AttemptKind::Baseline);
    let found: (Vec<usize>, Vec<usize>) = (hunts.map(|it| it.0).collect(), investigations.map(|it| it.0).collect());
    (found.0.len() + found.1.len() > 0).then_some(found)
}

/// Those among these investigations that failed. With a package to read the logs from, they are of one case, and each
/// has its timeline.
pub(super) fn failures<'a>(
    scores: &Scores<'a>,
    positions: &[usize],
    package: Option<&Package>,
) -> Result<Vec<TracedFailure<'a>>> {
    let Some(&first) = positions.first() else { return Ok(Vec::new()) };
    let (diagnoses, investigations) = (diagnose(scores), &scores.observed.investigations);
    // Logs past the limits of unpacking leave the timeline without its text.
    let logs = package.map(|package| logs_of(package, investigations[first].scenario().case).unwrap_or_default());
    let failure = |(position, diagnosis): (usize, Diagnosis<'a>)| {
        let timeline = logs.as_ref().map(|logs| Timeline::of(scores, position).with_text(logs)).transpose()?;
        let timeline = timeline.map(|timeline| timeline.items).unwrap_or_default();
        Ok(TracedFailure { attempt: investigations[position].id.clone(), diagnosis, timeline })
    };
    positions.iter().filter_map(|&position| Some((position, diagnoses[position]?))).map(failure).collect()
}
