//! How the subject did on each storyline, in the cases that gates judge.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::gates::REQUIRED;
use crate::model::estimate::Sample;
use crate::model::figure::{Figure, Scope};
use crate::model::gate::GROUNDED;
use crate::model::group::Library;
use crate::model::measure::Measure;
use crate::model::results::groups::{Mean, StorylineResult};
use crate::model::results::summary::StorylineScore;
use crate::rules::figures::{Row, Scores};
use crate::rules::statistics::round6;

fn by_storyline<'a>(scores: &Scores<'a>, figure: &Figure) -> BTreeMap<&'a str, Vec<Row<'a>>> {
    let mut rows: BTreeMap<&str, Vec<Row<'a>>> = BTreeMap::new();
    for row in scores.rows(figure) {
        if let Some(storyline) = scores.labels(row.case).storyline {
            rows.entry(storyline).or_default().push(row);
        }
    }
    rows
}

fn score(id: &str, figure: &Figure, rows: &[Row<'_>]) -> Option<StorylineScore> {
    let mean = Sample::mean(&rows.iter().map(|row| row.sample).collect::<Vec<_>>())?;
    Some(StorylineScore { id: id.to_owned(), figure: figure.clone(), value: round6(mean.value), cases: rows.len() })
}

/// In the order of their ids.
pub(super) fn all(scores: &Scores<'_>) -> Vec<StorylineResult> {
    let work = [Measure::Chain, Measure::Success].map(Figure::Investigation);
    let hunt = Figure::Hunt(scores.plan.file.first_strategy(), Scope::All);
    let mut results: BTreeMap<&str, StorylineResult> = BTreeMap::new();
    let mut worst: BTreeMap<&str, f64> = BTreeMap::new();
    let figures = REQUIRED.into_iter().chain([GROUNDED]).chain(work).chain([hunt]);
    for figure in figures.filter(|_| scores.rules.describes_groups()) {
        for (id, rows) in by_storyline(scores, &figure) {
            let labels = scores.labels(rows[0].case);
            let result = results.entry(id).or_insert_with(|| StorylineResult {
                id: id.to_owned(),
                family: labels.family,
                private: rows.iter().any(|row| scores.labels(row.case).library == Some(Library::Private)),
                attempt: None,
                figures: IndexMap::new(),
            });
            let mean = score(id, &figure, &rows).map(|it| Mean { value: it.value, cases: it.cases });
            result.figures.extend(mean.map(|mean| (figure.clone(), mean)));
            let Figure::Investigation(rate @ (Measure::MissRate | Measure::FalseAlarmRate)) = figure else { continue };
            for &position in rows.iter().flat_map(|row| &row.investigations) {
                let error = scores.grades[position].scores[&rate].value;
                if worst.get(id).is_none_or(|so_far| error > *so_far) {
                    worst.insert(id, error);
                    result.attempt = Some(scores.observed.investigations[position].id.clone());
                }
            }
        }
    }
    results.into_values().collect()
}

/// Misses before false alarms, and then those with the most cases. A gap is not known to be wrong, and excuses nothing.
pub(super) fn always_wrong(scores: &Scores<'_>) -> Vec<StorylineScore> {
    let on = |figure: &Figure| {
        let is_wrong = |rows: &[Row<'_>]| {
            rows.iter().all(|row| row.sample.value == 1.0) && rows.iter().any(|row| row.sample.least > 0.0)
        };
        let wrong = by_storyline(scores, figure).into_iter().filter(|(_, rows)| is_wrong(rows));
        let mut wrong: Vec<StorylineScore> = wrong.filter_map(|(id, rows)| score(id, figure, &rows)).collect();
        wrong.sort_by_key(|storyline| Reverse(storyline.cases));
        wrong
    };
    REQUIRED.iter().filter(|_| scores.rules.describes_groups()).flat_map(on).collect()
}

/// The first that was always wrong, or else the lowest on the longest kind of work that ran.
pub(super) fn weakest(scores: &Scores<'_>, always_wrong: &[StorylineScore]) -> Option<StorylineScore> {
    let figures = [
        Figure::Investigation(Measure::Success),
        Figure::Investigation(Measure::Chain),
        Figure::Hunt(scores.plan.file.first_strategy(), Scope::All),
    ];
    let lowest = |figure: Figure| {
        let each = by_storyline(scores, &figure).into_iter().filter_map(|(id, rows)| score(id, &figure, &rows));
        each.min_by(|one, other| one.value.total_cmp(&other.value))
    };
    always_wrong.first().cloned().or_else(|| figures.into_iter().find_map(lowest))
}
