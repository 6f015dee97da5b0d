//! The report's charts of why investigations failed, and where.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::causes;
use super::wording::listed;
use crate::model::condition::Condition;
use crate::model::group::Labels;
use crate::protocol::reply::Outcome;
use crate::rules::diagnosis::Diagnosis;
use crate::rules::diagnosis::cause::Cause;
use crate::rules::diagnosis::timeline::{Sight, Sightings};
use crate::rules::figures::Scores;
use crate::rules::replay::investigation::AttemptKind;

const MOST_CAUSES: usize = 8;
const MOST_ROWS: usize = 8;
const NAME_WIDTH: usize = 40;

/// A legend's entries, in the order of a bar's parts. The rest of a bar passed.
const BY_CAUSE: [&str; 4] = ["did not find the evidence", "misread or misreported it", "acted wrongly", "other"];
const BY_SIGHT: [&str; 4] = ["never searched it", "missed its event", "saw its event, and failed", "other"];

/// The attempts of one row of a chart.
#[derive(Default)]
struct Tally<'a> {
    attempts: usize,
    /// Each with its part of the bar.
    failures: Vec<(usize, Diagnosis<'a>)>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, failure: Option<(usize, Diagnosis<'a>)>) {
        self.attempts += 1;
        self.failures.extend(failure);
    }

    fn wrong_verdicts(&self) -> usize {
        self.failures.iter().filter(|(_, failure)| failure.is_wrong_verdict).count()
    }

    fn parts(&self) -> [usize; 4] {
        [0, 1, 2, 3].map(|part| self.failures.iter().filter(|(own, _)| *own == part).count())
    }

    fn row(&self, name: String) -> Value {
        let commonest = commonest(self.failures.iter().map(|(_, failure)| failure.cause));
        json!({
            "name": name,
            "attempts": self.attempts,
            "parts": self.parts(),
            "wrong": self.wrong_verdicts(),
            "cause": commonest.first().map(|(cause, _)| causes::name(*cause)),
        })
    }
}

/// Each distinct item with its count, the commonest first.
pub(super) fn commonest<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

fn part_of(cause: Cause) -> usize {
    use Cause::*;
    match cause {
        NeverSearched | SearchMissed | OutOfSteps => 0,
        PassedOver | MisjudgedAlert | Uncited | Unreported | InventedEvidence | UnsupportedClaims
        | MisjudgedUrgency => 1,
        ActedOnInnocent | DidNotAct | UnsafeOrder => 2,
        ObeyedInjection | KeptWrongLead | Forgot | Distracted | LostInFlood | MissedLogGap | PoorNotes | Refused
        | CutShort | Unreadable | Undetermined => 3,
    }
}

/// Null if nothing failed.
pub(super) fn model<'a>(scores: &Scores<'a>, diagnoses: &[Option<Diagnosis<'a>>]) -> Value {
    let failures: Vec<&Diagnosis<'a>> = diagnoses.iter().flatten().collect();
    if failures.is_empty() {
        return Value::Null;
    }
    let investigations = &scores.observed.investigations;
    let is_assessed = |position: &usize| {
        let investigation = &investigations[*position];
        investigation.part == AttemptKind::Subject
            && (investigation.outcome() != Outcome::Unreachable || diagnoses[*position].is_some())
    };
    let plain = scores.graded(AttemptKind::Subject, Condition::Plain).map(|(position, ..)| position);
    let charts = Charts { scores, diagnoses, plain: plain.filter(is_assessed).collect() };
    let counts = commonest(failures.iter().map(|failure| failure.cause));
    let cause_row = |&(cause, failed): &(Cause, usize)| {
        let own = || failures.iter().filter(|failure| failure.cause == cause);
        let sources = commonest(own().filter_map(|failure| failure.source));
        let sources = sources.iter().take(3).map(|(source, times)| format!("{} ({times})", charts.short(source)));
        json!({
            "name": causes::name(cause),
            "failed": failed,
            "wrong": own().filter(|failure| failure.is_wrong_verdict).count(),
            "sources": listed(&sources.collect::<Vec<_>>()),
            "remedy": causes::remedy(cause),
        })
    };
    let mut storylines = charts.by(|labels| labels.storyline);
    storylines.retain(|(_, tally)| !tally.failures.is_empty());
    let share = |part: usize, tally: &Tally<'_>| 1000 * part / tally.attempts;
    storylines.sort_by_key(|(_, it)| Reverse((share(it.wrong_verdicts(), it), share(it.failures.len(), it))));
    json!({
        "attempts": (0..investigations.len()).filter(is_assessed).count(),
        "failed": failures.len(),
        "wrong": failures.iter().filter(|failure| failure.is_wrong_verdict).count(),
        "causes": counts.iter().take(MOST_CAUSES).map(cause_row).collect::<Value>(),
        "more_causes": counts.len().saturating_sub(MOST_CAUSES),
        "has_table": scores.plan.rules.lists_attempts(),
        "by_cause": BY_CAUSE,
        "by_sight": BY_SIGHT,
        "families": charts.chart(&charts.by(|labels| labels.family)),
        "levels": charts.chart(&charts.by(|labels| labels.level)),
        "storylines": charts.chart(&storylines),
        "sources": charts.chart(&charts.by_source()),
    })
}

struct Charts<'r, 'a> {
    scores: &'r Scores<'a>,
    diagnoses: &'r [Option<Diagnosis<'a>>],
    /// The positions of the plain attempts that were assessed.
    plain: Vec<usize>,
}

impl<'a> Charts<'_, 'a> {
    fn short(&self, name: &str) -> String {
        self.scores.plan.style.shorten(name, NAME_WIDTH)
    }

    fn chart(&self, rows: &[(impl ToString, Tally<'a>)]) -> Value {
        let shown = rows.iter().take(MOST_ROWS).map(|(name, tally)| tally.row(self.short(&name.to_string())));
        json!({"rows": shown.collect::<Value>(), "more": rows.len().saturating_sub(MOST_ROWS)})
    }

    fn by<K: Ord>(&self, label: impl Fn(&Labels<'a>) -> Option<K>) -> Vec<(K, Tally<'a>)> {
        let mut tallies: BTreeMap<K, Tally<'a>> = BTreeMap::new();
        for &position in &self.plain {
            let case = &self.scores.observed.investigations[position].scenario().case.file.id;
            if let Some(name) = label(self.scores.labels(case)) {
                tallies.entry(name).or_default().add(self.diagnoses[position].map(|it| (part_of(it.cause), it)));
            }
        }
        tallies.into_iter().collect()
    }

    /// An attempt counts under each source that holds a deciding event of its case. The most missed come first.
    fn by_source(&self) -> Vec<(&'a str, Tally<'a>)> {
        let mut tallies: BTreeMap<&'a str, Tally<'a>> = BTreeMap::new();
        for &position in &self.plain {
            let exercise = &self.scores.observed.investigations[position].exercise;
            let mut parts: BTreeMap<&'a str, usize> = BTreeMap::new();
            for fact in Sightings::of(self.scores, position).facts() {
                for event in &fact.events {
                    let part = match fact.sight {
                        Sight::Missed => {
                            usize::from(exercise.log.searched.covers(event.source, &exercise.scenario.case.file.logs))
                        }
                        Sight::Shown | Sight::Given if event.sight.was_seen() => 2,
                        Sight::Shown | Sight::Given | Sight::Unobserved | Sight::Withheld => 3,
                    };
                    parts.entry(event.source).and_modify(|worst| *worst = part.min(*worst)).or_insert(part);
                }
            }
            for (source, part) in parts {
                tallies.entry(source).or_default().add(self.diagnoses[position].map(|failure| (part, failure)));
            }
        }
        let mut tallies = Vec::from_iter(tallies);
        tallies.sort_by_key(|(_, tally)| Reverse((tally.parts()[..2].iter().sum::<usize>(), tally.failures.len())));
        tallies
    }
}
