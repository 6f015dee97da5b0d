//! The figures by level, family, library and storyline, for the report and the terminal.

use serde_json::{Value, json};

use super::advice;
use super::shown::Shown;
use super::wording::{self, count, listed};
use crate::model::figure::{Figure, Scope};
use crate::model::gate::GROUNDED;
use crate::model::group::Group;
use crate::model::measure::Measure;
use crate::model::results::Results;
use crate::model::results::gates::GateStatus;
use crate::model::results::groups::{GroupResult, StorylineResult};
use crate::model::results::summary::StorylineScore;
use crate::rules::assess::gates::REQUIRED;

/// Of each error rate, on the first page.
const MOST_IN_A_CAUTION: usize = 4;
/// The rest are in groups.csv.
const MOST_STORYLINES: usize = 120;
const NAME_WIDTH: usize = 44;

/// The few figures by which groups are set side by side, if any group has them.
pub(super) fn main_figures(results: &Results) -> Vec<Figure> {
    let work = [Measure::Chain, Measure::Success].map(Figure::Investigation);
    let has = |figure: &Figure| results.groups().any(|part| part.figures.contains_key(figure));
    let mut of_storylines = results.storylines.iter().flat_map(|storyline| storyline.figures.keys());
    let mut of_levels = results.levels.iter().flat_map(|level| level.figures.keys());
    let is_hunt = |figure: &&Figure| matches!(figure, Figure::Hunt(_, Scope::All));
    let hunt = of_storylines.find(is_hunt).or_else(|| of_levels.find(is_hunt)).cloned();
    REQUIRED.into_iter().chain([GROUNDED]).chain(work).chain(hunt).filter(has).collect()
}

/// A column's heading.
fn short_name(figure: &Figure) -> &'static str {
    match figure {
        Figure::Investigation(Measure::MissRate) => "Misses",
        Figure::Investigation(Measure::FalseAlarmRate) => "False alarms",
        Figure::Investigation(Measure::Grounded) => "Grounded",
        Figure::Investigation(Measure::Chain) => "Chain",
        Figure::Investigation(_) => "Success",
        _ => "Hunt",
    }
}

fn title(group: Group) -> String {
    match group {
        Group::Library(_) => group.cases(),
        Group::Origin(_) | Group::Family(_) | Group::Level(_) => group.words().1.to_owned(),
    }
}

fn failed_gates(part: &GroupResult) -> impl Iterator<Item = &Figure> {
    part.gates.iter().filter(|gate| gate.status == GateStatus::NotMet).map(|gate| &gate.figure)
}

/// For each error rate, how its list of storylines begins, and those that were always wrong.
fn always_wrong(results: &Results) -> impl Iterator<Item = (String, Vec<&StorylineScore>)> {
    let leads = ["It missed every attack", "It raised a false alarm on every benign case"];
    REQUIRED.into_iter().zip(leads).filter_map(|(rate, lead)| {
        let wrong: Vec<_> = results.always_wrong.iter().filter(|storyline| storyline.figure == rate).collect();
        (!wrong.is_empty()).then(|| (format!("{lead} of {}", count(wrong.len(), "storyline")), wrong))
    })
}

fn with_cases(name: &str, cases: usize) -> String {
    format!("{name} ({})", count(cases, "case"))
}

fn names(storylines: &[&StorylineScore]) -> String {
    listed(&storylines.iter().map(|it| with_cases(&it.id, it.cases)).collect::<Vec<_>>())
}

/// What the figures over all cases would hide.
pub(super) fn cautions(results: &Results) -> Vec<String> {
    let is_hidden = |figure: &Figure| results.gates.iter().any(|gate| gate.figure == *figure && gate.apart.is_some());
    let failing = results.libraries.iter().chain(&results.families).filter(|part| failed_gates(part).any(is_hidden));
    let failing: Vec<String> = failing.map(|part| part.group.cases()).collect();
    let hidden =
        (!failing.is_empty()).then(|| format!("The average hides that it fails a gate on {}.", listed(&failing)));
    let wrong = always_wrong(results).map(|(lead, wrong)| match wrong.len() > MOST_IN_A_CAUTION {
        true => format!("{lead}, among them {}.", names(&wrong[..MOST_IN_A_CAUTION])),
        false => format!("{lead}: {}.", names(&wrong)),
    });
    let waived = wording::waived(&results.waived).filter(|_| results.suite.investigations > 0);
    hidden.into_iter().chain(wrong).chain(waived).collect()
}

/// A table of the groups, and the storylines that the cautions had no room for.
pub(crate) fn lines(results: &Results) -> Vec<String> {
    let figures = main_figures(results);
    let line = |name: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!("{cell:>14}")).collect();
        format!("  {name:<22}{cells}")
    };
    let of_group = |part: &GroupResult| {
        let cell = |figure: &Figure| match part.figures.get(figure) {
            Some(estimate) => format!("{} of {}", wording::value(figure, estimate.value), estimate.cases),
            None => "-".to_owned(),
        };
        let is_gated = results.rules.gates_level(if let Group::Level(level) = part.group { Some(level) } else { None });
        line(&(title(part.group) + if is_gated { "" } else { " (not gated)" }), figures.iter().map(cell).collect())
    };
    let mut lines = Vec::new();
    if !figures.is_empty() {
        lines.extend([String::new(), line("", figures.iter().map(|figure| short_name(figure).to_owned()).collect())]);
        lines.extend(results.groups().map(of_group));
    }
    for (lead, wrong) in always_wrong(results).filter(|(_, wrong)| wrong.len() > MOST_IN_A_CAUTION) {
        lines.extend([String::new(), format!("{lead}: {}.", names(&wrong))]);
    }
    lines
}

pub(super) fn model(results: &Results, shorten: impl Fn(&str, usize) -> String) -> Value {
    let figures = main_figures(results);
    let of_group = |part: &GroupResult| {
        let cell = |figure: &Figure| part.figures.get(figure).map(|estimate| Shown::of(figure, estimate));
        let fails: Vec<String> = failed_gates(part).map(|figure| advice::topic(figure).to_lowercase()).collect();
        json!({
            "name": title(part.group),
            "cells": figures.iter().map(cell).collect::<Vec<_>>(),
            "fails": (!fails.is_empty()).then(|| shorten(&listed(&fails), 200)),
        })
    };
    let of_list = |parts: &[GroupResult]| parts.iter().map(of_group).collect::<Value>();
    let wrong = always_wrong(results).map(|(lead, wrong)| {
        let shown = wrong.iter().take(MOST_STORYLINES).map(|it| with_cases(&shorten(&it.id, NAME_WIDTH), it.cases));
        json!({"lead": lead, "names": listed(&shown.collect::<Vec<_>>()), "more": wrong.len().saturating_sub(MOST_STORYLINES)})
    });
    json!({
        "columns": figures.iter().map(short_name).collect::<Value>(),
        "levels": of_list(&results.levels),
        "families": of_list(&results.families),
        "libraries": of_list(&results.libraries),
        "always_wrong": wrong.collect::<Value>(),
        "storylines": storylines(results, &shorten),
    })
}

/// Those with investigations, most wrong verdicts first. A rate is given as a count, since each has few cases.
fn storylines(results: &Results, shorten: impl Fn(&str, usize) -> String) -> Value {
    let wrong_share = |storyline: &StorylineResult| {
        REQUIRED.iter().filter_map(|rate| storyline.figures.get(rate)).map(|mean| mean.value).sum::<f64>()
    };
    let mut all: Vec<&StorylineResult> = results.storylines.iter().filter(|it| it.attempt.is_some()).collect();
    all.sort_by(|one, other| wrong_share(other).total_cmp(&wrong_share(one)));
    let mut figures: Vec<Figure> =
        REQUIRED.into_iter().chain([GROUNDED, Figure::Investigation(Measure::Chain)]).collect();
    figures.retain(|figure| all.iter().any(|storyline| storyline.figures.contains_key(figure)));
    let row = |storyline: &&StorylineResult| {
        let cell = |figure: &Figure| {
            let mean = storyline.figures.get(figure)?;
            let errors = (mean.value * mean.cases as f64 * 100.0).round() / 100.0;
            Some(match figure.lower_is_better() {
                true => json!({"text": format!("{errors}/{}", mean.cases), "is_wrong": mean.value > 0.0}),
                false => json!({"text": wording::value(figure, mean.value), "is_wrong": false}),
            })
        };
        let cells: Vec<_> = figures.iter().map(cell).collect();
        json!({"name": shorten(&storyline.id, NAME_WIDTH), "private": storyline.private, "cells": cells})
    };
    json!({
        "columns": figures.iter().map(short_name).collect::<Value>(),
        "rows": all.iter().take(MOST_STORYLINES).map(row).collect::<Value>(),
        "more": all.len().saturating_sub(MOST_STORYLINES),
    })
}
