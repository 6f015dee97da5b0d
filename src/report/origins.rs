//! The report's account of where the cases came from, and of what their keys cannot show.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::shown::Shown;
use super::wording::{self, count};
use crate::base::confinement::means::Confinement;
use crate::model::figure::{Figure, Scope};
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::gates::GateStatus;
use crate::model::results::groups::GroupResult;

/// Of each table. The rest are in results.json.
const MOST_ROWS: usize = 12;
const RERUN: &str =
    "This is a rerun of the cases that failed in an earlier run. They are no fair sample, so it settles no gate.";

pub(super) fn model(plan: &Plan, results: &Results) -> Value {
    let workflow = &plan.mappings.workflow;
    let rates = [Measure::MissRate, Measure::FalseAlarmRate, Measure::Chain, Measure::Recall, Measure::Success]
        .map(Figure::Investigation);
    let scopes = [Scope::All].into_iter().chain(workflow.stages.iter().map(|stage| Scope::Stage(stage.id.clone())));
    let hunts = scopes.map(|scope| Figure::Hunt(plan.file.first_strategy(), scope));
    let figures: IndexSet<Figure> =
        rates.into_iter().chain(results.gates.iter().map(|gate| gate.figure.clone())).chain(hunts).collect();
    let row = |figure: &Figure| {
        let cell = |part: &GroupResult| {
            let estimate = part.figures.get(figure)?;
            let mut cell = json!(Shown::of(figure, estimate));
            cell["status"] = json!(part.gates.iter().find(|gate| gate.figure == *figure).map(|gate| gate.status));
            Some(cell)
        };
        let cells: Vec<Option<Value>> = results.origins.iter().map(cell).collect();
        cells.iter().any(Option::is_some).then(|| json!({"meaning": figure.meaning(), "cells": cells}))
    };
    let recall = results.recall_only.iter().map(|each| {
        let title = workflow.task(&each.task).map_or(&each.task, |task| &task.title);
        let named = each.named.map_or("no answer".to_owned(), |named| format!("{named:.1}"));
        json!([title, each.cases, format!("{:.1}", each.keyed), named, each.over_cap])
    });
    let rows: Vec<Value> = figures.iter().filter_map(row).collect();
    json!({
        "names": results.origins.iter().map(|part| part.group.words().1).collect::<Vec<_>>(),
        "can_fail_alone": results.rules.judges_origins_apart(),
        "rows": &rows[..rows.len().min(MOST_ROWS)],
        "more_rows": rows.len().saturating_sub(MOST_ROWS),
        "recall": recall.take(MOST_ROWS).collect::<Vec<_>>(),
        "more_recall": results.recall_only.len().saturating_sub(MOST_ROWS),
    })
}

/// What a reader of the verdict must know of the cases.
pub(crate) fn cautions(results: &Results) -> Vec<String> {
    let mut cautions = [super::reading::cautions(results), super::groups::cautions(results)].concat();
    if results.rerun_of.is_some() {
        cautions.insert(0, RERUN.to_owned());
    }
    if results.stopped_early.is_some() {
        let stop = "The run stopped early, since no later case could have changed the verdict. The figures are of the cases that ran.";
        cautions.insert(0, stop.to_owned());
    }
    for part in &results.origins {
        let hidden =
            part.gates.iter().zip(&results.gates).filter(|(apart, together)| {
                apart.status == GateStatus::NotMet && together.status != GateStatus::NotMet
            });
        let hidden: Vec<String> = hidden.map(|(gate, _)| gate.figure.to_string()).collect();
        if !hidden.is_empty() {
            cautions.push(format!("On {} alone, the subject fails {}.", part.group.cases(), hidden.join(", ")));
        }
    }
    if results.suite.copies > 0 {
        let copies = count(results.suite.copies, "more case");
        cautions.push(format!("Copies count once, so {copies} added nothing to the sample."));
    }
    if results.subject.confinement == Some(Confinement::None) {
        cautions.extend(super::wording::confinement(&results.subject));
    }
    if !results.unfinished_runs.is_empty() {
        cautions.push("The same plan was begun before and left unfinished. Those answers are not counted.".to_owned());
    }
    if results.suite.without_logs > 0 {
        let (bare, all) = (results.suite.without_logs, count(results.suite.investigations, "investigation"));
        cautions.push(format!("In {bare} of {all} the subject had the alert alone, and no logs."));
    }
    if !results.recall_only.is_empty() {
        let tasks: Vec<&str> = results.recall_only.iter().map(|each| each.task.as_str()).collect();
        cautions.push(format!(
            "Some keys are partial, so recall is scored and precision is not assessed, for {}.",
            tasks.join(", ")
        ));
        let constant = Figure::Constant(Scope::All);
        let score = results.figures.get(&constant).map(|estimate| wording::value(&constant, estimate.value));
        cautions.extend(score.map(|score| format!("A constant answer that reads nothing scores {score} on the hunt.")));
    }
    cautions.extend(super::service::cautions(results));
    cautions.extend(super::route::cautions(results));
    cautions
}

/// Such as "40 generated, 12 own".
pub(super) fn tally(results: &Results) -> String {
    let part = |part: &GroupResult| format!("{} {}", part.hunts + part.investigations, part.group.words().1);
    results.origins.iter().map(part).collect::<Vec<_>>().join(", ")
}
