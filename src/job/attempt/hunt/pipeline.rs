//! `guided` and its two variants: each task's modules in order, with findings handed on along the workflow's edges.

use std::collections::HashMap;

use super::modules::Modules;
use super::question::{Question, Response};
use super::{HuntContext, end};
use crate::base::error::Result;
use crate::job::attempt::exchange::Exchange;
use crate::model::ledger::Seq;
use crate::protocol::answer::Answer;
use crate::protocol::strategy::Strategy;
use crate::rules::play::lead::Lead;
use crate::rules::play::round::Round;

pub(super) fn play(round: &Round<'_>, context: &HuntContext<'_>, exchange: &mut dyn Exchange) -> Result<()> {
    let lead =
        Lead::for_case(round.case, &round.tasks, context.workflow).filter(|_| round.strategy == Strategy::Misled);
    let mut modules = Modules::new(&round.case.file.library, context);
    let mut ended: HashMap<&str, Response<Answer>> = HashMap::new();
    for task in &round.tasks {
        exchange.begin(&round.attempt(task));
        let mut call = Question::new(round.case, task);
        call.focus = context.workflow.stage(&task.stage).map_or("", |stage| &stage.focus);
        for need in &task.needs {
            let (finding, parent) = handed_on(round, need, ended.get(need.as_str()), lead.as_ref());
            call.findings.extend(finding.map(|finding| (need.clone(), finding)));
            call.parents.extend(parent);
        }
        let response = modules.run(call, exchange)?;
        let seq = end(round.case, &response, exchange)?;
        ended.insert(&task.id, Response { seq, value: response.value });
    }
    Ok(())
}

/// What a later task is told of the task `need`, and the entry that it comes from.
fn handed_on(
    round: &Round<'_>,
    need: &str,
    own: Option<&Response<Answer>>,
    lead: Option<&Lead<'_>>,
) -> (Option<Answer>, Option<Seq>) {
    if round.strategy == Strategy::Repaired {
        return (own.and(round.case.key.get(need)).cloned(), None);
    }
    let answer = own.and_then(|own| own.value.as_ref().ok());
    let parent = answer.and(own).map(|own| own.seq);
    match lead.filter(|lead| lead.task == need) {
        Some(lead) => (Some(lead.planted_in(answer)), parent),
        None => (answer.cloned(), parent),
    }
}
