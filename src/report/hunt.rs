//! The report's pages on the hunt: tasks beside the baseline, strategies, and how errors compound.

use serde_json::{Value, json};

use super::graph;
use super::shown::shown;
use super::wording::{self, count};
use crate::model::figure::{FARTHEST, Figure, Scope};
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::summary::Usage;
use crate::protocol::strategy::Strategy;

/// Those of the built-in workflow fill a page. The rest are in results.csv.
const MOST_ROWS: usize = 36;

pub(super) fn model(plan: &Plan, results: &Results) -> Value {
    let (workflow, first) = (&plan.mappings.workflow, plan.file.first_strategy());
    let row = |title: &str, is_total: bool, scope: Scope| {
        json!({
            "title": plan.style.shorten(title, 44),
            "recall_only": results.figures.get(&Figure::Hunt(first, scope.clone())).is_some_and(|it| it.recall_only.is_some()),
            "is_total": is_total,
            "subject": shown(results, &Figure::Hunt(first, scope.clone())),
            "baseline": shown(results, &Figure::Baseline(scope.clone())),
            "constant": shown(results, &Figure::Constant(scope)),
        })
    };
    let mut rows = vec![row("All tasks", true, Scope::All)];
    for stage in &workflow.stages {
        rows.push(row(&stage.title, true, Scope::Stage(stage.id.clone())));
        let tasks = workflow.tasks.iter().filter(|task| task.stage == stage.id);
        rows.extend(tasks.map(|task| row(&task.title, false, Scope::Task(task.id.clone()))));
    }
    rows.retain(|row| !row["subject"].is_null());
    let all_rows = rows.len();
    if all_rows > MOST_ROWS {
        rows.retain(|row| row["is_total"] == true);
        rows.truncate(MOST_ROWS);
    }
    let misled = [Figure::Harm, Figure::Carried(None)]
        .into_iter()
        .chain((1..=FARTHEST).map(|distance| Figure::Carried(Some(distance))));
    json!({
        "was_run": results.suite.hunts > 0,
        "first": first,
        "first_meaning": first.meaning(),
        "more_rows": all_rows - rows.len(),
        "rows": rows,
        "untried": workflow.tasks.len().saturating_sub(results.suite.tasks),
        "strategies": results.usage.iter().map(|(strategy, usage)| strategy_row(*strategy, usage, results)).collect::<Vec<_>>(),
        "best": best_strategy(results),
        "graph": plan.style.shorten_all(json!(graph::model(workflow, results)), 24),
        "misled": misled.filter_map(|figure| Some(json!({"meaning": figure.meaning(), "shown": shown(results, &figure)?}))).collect::<Vec<_>>(),
    })
}

fn strategy_row(strategy: Strategy, usage: &Usage, results: &Results) -> Value {
    json!({
        "name": strategy,
        "meaning": strategy.meaning(),
        "score": shown(results, &Figure::Hunt(strategy, Scope::All)),
        "lift": shown(results, &Figure::Lift(strategy, Scope::All)),
        "calls": usage.calls,
        "tokens": usage.tokens.map(|tokens| tokens.input + tokens.output),
        "cost": usage.cost.filter(|cost| *cost > 0.0).map(|cost| format!("{cost:.2}")),
    })
}

/// Names the strategy with the highest score and what it took, and says how far the paired intervals bear that out.
fn best_strategy(results: &Results) -> Option<String> {
    let score = |strategy: Strategy| Some(results.figures.get(&Figure::Hunt(strategy, Scope::All))?.value);
    let rivals: Vec<(Strategy, f64, &Usage)> = results
        .usage
        .iter()
        .filter(|(strategy, _)| !strategy.is_diagnostic())
        .filter_map(|(&strategy, usage)| Some((strategy, score(strategy)?, usage)))
        .collect();
    let &(best, value, usage) = rivals
        .iter()
        .max_by(|one, other| one.1.total_cmp(&other.1).then(other.2.calls.cmp(&one.2.calls)))
        .filter(|_| rivals.len() > 1)?;
    let tokens =
        usage.tokens.map_or_else(String::new, |tokens| format!(" and {} tokens", tokens.input + tokens.output));
    let tied = if rivals.iter().filter(|rival| rival.1 == value).count() > 1 {
        ", the fewest among those that tie"
    } else {
        ""
    };
    let shown_value = wording::value(&Figure::Hunt(best, Scope::All), value);
    let lead =
        format!("The highest score is {shown_value}, under {best}, for {}{tokens}{tied}.", count(usage.calls, "call"));
    let lifts: Vec<_> = rivals
        .iter()
        .filter_map(|rival| Some((rival.0, results.figures.get(&Figure::Lift(rival.0, Scope::All))?.interval)))
        .collect();
    if lifts.is_empty() {
        return Some(format!("{lead} Without guided there is no paired comparison, so the order may be chance."));
    }
    let clause = |words: &str, holds: fn(f64, f64) -> bool| {
        let names: Vec<&str> =
            lifts.iter().filter(|(_, lift)| holds(lift.low, lift.high)).map(|(strategy, _)| strategy.word()).collect();
        (!names.is_empty()).then(|| format!("{words} {}", names.join(", ")))
    };
    let clauses = [
        clause("is clearly better than", |low, _| low > 0.0),
        clause("is clearly worse than", |_, high| high < 0.0),
        clause("cannot be told apart from", |low, high| low <= 0.0 && high >= 0.0),
    ];
    Some(format!("{lead} Paired by case, guided {}.", clauses.into_iter().flatten().collect::<Vec<_>>().join("; it ")))
}
