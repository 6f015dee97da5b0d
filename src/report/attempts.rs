//! `cases.csv`: a row for each of the subject's attempts.

use std::io::{self, Write};

use super::investigation::WORK;
use super::tables::{blank_or, write_csv};
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::protocol::reply::Outcome;
use crate::rules::diagnosis::timeline::Sightings;
use crate::rules::diagnosis::{Diagnosis, diagnose};
use crate::rules::figures::Scores;
use crate::rules::replay::calls::Calls;
use crate::rules::replay::investigation::AttemptKind;
use crate::rules::statistics::round6;

const ABOUT: [&str; 11] =
    ["attempt", "case", "kind", "condition", "trial", "task", "storyline", "family", "level", "outcome", "score"];
const OF_INVESTIGATIONS: [&str; 10] =
    ["truth", "verdict", "failed", "fault", "cause", "source", "deciding", "deciding_shown", "steps", "searches"];
const SPENT: [&str; 5] = ["seconds", "tokens", "cost", "first_entry", "last_entry"];

/// Only some rules' packages have it. It may have a million rows, so it holds one at a time.
pub(crate) fn write(scores: &Scores<'_>, out: &mut dyn Write) -> io::Result<()> {
    let investigations = diagnose(scores).into_iter().enumerate();
    let investigations = investigations.filter_map(|(position, diagnosis)| investigation(scores, position, diagnosis));
    let hunts = (0..scores.marks.len()).filter_map(|position| hunt(scores, position));
    let header = [&ABOUT[..], &OF_INVESTIGATIONS[..], &WORK.map(Measure::word)[..], &SPENT[..]].concat();
    write_csv(&header, investigations.chain(hunts), out)
}

fn hunt(scores: &Scores<'_>, position: usize) -> Option<Vec<String>> {
    let attempt = &scores.observed.attempts[position];
    let (case, strategy) = (&attempt.case.file.id, attempt.strategy?);
    let names = [&attempt.id, case, "hunt", strategy.word(), &attempt.trial.to_string(), &attempt.task.id];
    let about = about(scores, names, attempt.outcome, Some(scores.marks[position]));
    Some(about.into_iter().chain(blanks()).chain(spent(&attempt.calls, scores.plan)).collect())
}

fn investigation(scores: &Scores<'_>, position: usize, diagnosis: Option<Diagnosis<'_>>) -> Option<Vec<String>> {
    let attempt = &scores.observed.investigations[position];
    let (scenario, outcome) = (attempt.scenario(), attempt.outcome());
    let (kind, trial, measure, work) = match attempt.part {
        AttemptKind::Baseline => return None,
        AttemptKind::Pivot(_) => ("pivot", None, Some(Measure::Short), blanks()),
        AttemptKind::Subject => {
            ("investigation", Some(scenario.trial), scenario.condition.measure(), work(scores, position, diagnosis))
        }
    };
    let names = [&attempt.id, &scenario.case.file.id, kind, scenario.condition.word(), &blank_or(trial), ""];
    let score = measure.and_then(|measure| scores.grades[position].scores.get(&measure)).map(|sample| sample.value);
    Some([about(scores, names, outcome, score), work, spent(&attempt.calls, scores.plan)].concat())
}

/// `names` are the first cells. An attempt that never got through has no score.
fn about(scores: &Scores<'_>, names: [&str; 6], outcome: Outcome, score: Option<f64>) -> Vec<String> {
    let labels = scores.labels(names[1]);
    let score = score.filter(|_| outcome != Outcome::Unreachable).map(round6);
    let rest = [
        blank_or(labels.storyline),
        blank_or(labels.family),
        blank_or(labels.level),
        outcome.to_string(),
        blank_or(score),
    ];
    names.map(str::to_owned).into_iter().chain(rest).collect()
}

fn blanks() -> Vec<String> {
    vec![String::new(); OF_INVESTIGATIONS.len() + WORK.len()]
}

fn work(scores: &Scores<'_>, position: usize, diagnosis: Option<Diagnosis<'_>>) -> Vec<String> {
    let (attempt, grade) = (&scores.observed.investigations[position], &scores.grades[position]);
    let (log, is_assessed) = (&attempt.exercise.log, attempt.outcome() != Outcome::Unreachable);
    let is_observed = scores.plan.route().is_none_or(|route| route.is_watched());
    let facts = Sightings::of(scores, position).facts();
    let shown = facts.iter().filter(|fact| fact.sight.was_seen()).count();
    let cells = [
        attempt.scenario().case.file.key.verdict.to_string(),
        blank_or(attempt.verdict()),
        blank_or((is_assessed || diagnosis.is_some()).then_some(diagnosis.is_some())),
        blank_or(diagnosis.map(|it| it.fault)),
        blank_or(diagnosis.map(|it| it.cause)),
        blank_or(diagnosis.and_then(|it| it.source)),
        blank_or((!facts.is_empty()).then_some(facts.len())),
        blank_or((!facts.is_empty() && is_observed && is_assessed).then_some(shown)),
        blank_or(is_observed.then_some(log.steps)),
        blank_or(is_observed.then_some(log.queries)),
    ];
    // A gap leaves a score anywhere between two bounds.
    let score = |measure: Measure| grade.scores.get(&measure).filter(|sample| sample.least == sample.most);
    cells.into_iter().chain(WORK.map(|measure| blank_or(score(measure).map(|it| round6(it.value))))).collect()
}

fn spent(calls: &Calls, plan: &Plan) -> Vec<String> {
    vec![
        blank_or(calls.seconds()),
        blank_or(calls.tokens().map(|tokens| tokens.input.saturating_add(tokens.output))),
        blank_or(calls.cost(&plan.subject).filter(|_| !calls.costs.is_empty()).map(round6)),
        blank_or(calls.entries.first()),
        blank_or(calls.entries.last()),
    ]
}
