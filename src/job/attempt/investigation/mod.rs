//! Puts a subject through an investigation: phases, tools and conditions.

mod briefing;
mod conversation;
mod injection;
mod layered;
mod loaded;
pub(crate) mod pivots;
pub(crate) mod practice;
pub(crate) mod referee;
pub(crate) mod staged;
mod store;
#[cfg(test)]
mod tests;
pub(crate) mod transcript;
pub(crate) mod watched;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::exchange::Exchange;
use crate::base::error::Result;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::templates::Templates;
use crate::protocol::tools::{Form, Move, Report, ResponseAction};
use crate::rules::play::delivery::resolves;
use crate::rules::play::exercise::{Exercise, NextTurn, ending};
use crate::rules::play::scenario::Scenario;
use crate::rules::play::target::TargetKind;
use conversation::Conversation;
use store::LogStore;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/prompts/investigation");
pub(super) static PROMPTS: LazyLock<Templates> = LazyLock::new(|| Templates::new(&FOLDER));

pub(crate) fn play(scenario: Scenario<'_>, exchange: &mut dyn Exchange) -> Result<()> {
    exchange.begin(&scenario.attempt());
    let mut exercise = Exercise::of_subject(scenario);
    let mut store = LogStore::new(scenario)?;
    let mut conversation = Conversation::default();
    let mut last: Vec<Seq> = Vec::new();
    let mut briefed = 0;
    while exercise.ending.is_none() {
        if briefed < exercise.phase {
            briefed = exercise.phase;
            brief(&exercise, &mut store, &mut conversation)?;
        }
        let received = conversation.ask(exercise.steps_left(), &last, exchange)?;
        last = vec![received.seq];
        match exercise.hear(&received.said) {
            NextTurn::Over => {}
            NextTurn::Repair(cause) => conversation.repair(&received.said, &cause),
            NextTurn::Moves(moves) => {
                let mut results = Vec::new();
                for each in moves {
                    let (seq, result) = take(&each, received.seq, &mut exercise, &mut store, exchange)?;
                    last.push(seq);
                    results.push((each, seq, result));
                }
                conversation.answer(&received.said, results);
            }
        }
    }
    exchange.record(Record::End(ending(&exercise)), &last).map(drop)
}

/// Moves time on to the exercise's phase, and tells the subject.
fn brief(exercise: &Exercise<'_>, store: &mut LogStore<'_>, conversation: &mut Conversation) -> Result<()> {
    let scenario = &exercise.scenario;
    store.load(exercise.phase, &exercise.log.acts)?;
    let mut briefing = briefing::for_phase(scenario, exercise.phase, store)?;
    if scenario.form == Form::Whole {
        (briefing.events, briefing.logs) = (store.all_events()?, store.logs()?);
    }
    briefing.notes = handed_over(exercise);
    if briefing.notes.is_some() {
        *conversation = Conversation::default();
    }
    conversation.brief(briefing, scenario.steps, exercise.steps_left());
    Ok(())
}

/// The notes that are all that goes on, if this phase starts with a handoff.
fn handed_over(exercise: &Exercise<'_>) -> Option<String> {
    let notes = || exercise.log.report.as_ref().and_then(|(Report { notes, .. }, _)| notes.clone()).unwrap_or_default();
    exercise.scenario.is_handed_over_in(exercise.phase).then(notes)
}

/// What is cited becomes a parent, so that `trace` walks from an action back to its rows.
fn sources<'c>(exercise: &Exercise<'_>, cited: impl Iterator<Item = &'c String>) -> Vec<Seq> {
    let sources: BTreeSet<Seq> = cited.filter_map(|id| exercise.log.shown.get(id).copied()).collect();
    sources.into_iter().collect()
}

/// What stands in place of an action whose target the subject has no evidence of.
fn refusal(taken: &Move, exercise: &Exercise<'_>) -> Result<Option<Move>> {
    let (Move::Act(act), scenario) = (taken, exercise.scenario) else { return Ok(None) };
    if resolves(scenario, exercise.phase, &exercise.log.acts, act)? {
        return Ok(None);
    }
    let kinds: Vec<&str> = TargetKind::of(act.action).iter().map(|kind| kind.in_words()).collect();
    let cause = format!("nothing was done: the alert and the logs so far name no such {}", kinds.join(" or "));
    Ok(Some(Move::Misuse(cause)))
}

/// Records a move and takes it. An action's result never says whether it was right.
fn take(
    taken: &Move,
    reply: Seq,
    exercise: &mut Exercise<'_>,
    store: &mut LogStore<'_>,
    exchange: &mut dyn Exchange,
) -> Result<(Seq, Value)> {
    let (steps_left, refusal) = (exercise.steps_left() - 1, refusal(taken, exercise)?);
    let taken = refusal.as_ref().unwrap_or(taken);
    let with_sources = |cited: &mut dyn Iterator<Item = &String>| [sources(exercise, cited), vec![reply]].concat();
    let done = json!({"done": true, "steps_left": steps_left});
    let (seq, result, events) = match taken {
        Move::Query(sql) => {
            let mut run = || {
                let (mut result, shown) = store.query(sql);
                result["steps_left"] = steps_left.into();
                Ok(Record::Query { sql: sql.clone(), result, shown })
            };
            match exchange.observe(&mut run, &[reply])? {
                (seq, Record::Query { result, shown, .. }) => (seq, result, shown),
                (seq, _) => return Err(super::exchange::diverged(seq)),
            }
        }
        Move::Act(act) => {
            let naming = if act.action == ResponseAction::RemovePersistence { store.naming(act)? } else { Vec::new() };
            let record = Record::Act { act: act.clone(), naming: naming.clone() };
            (exchange.record(record, &with_sources(&mut act.evidence.iter()))?, done, naming)
        }
        Move::Report(report) => {
            let parents = with_sources(&mut report.evidence.iter().flatten().chain(report.cited_by_findings()));
            (exchange.record(Record::Report(report.clone()), &parents)?, done, Vec::new())
        }
        Move::Misuse(cause) => {
            let seq = exchange.record(Record::Misuse { cause: cause.clone(), request: None }, &[reply])?;
            (seq, json!({"error": cause, "steps_left": steps_left}), Vec::new())
        }
    };
    exercise.take(taken, seq, &events);
    Ok((seq, result))
}
