//! Tree of thoughts: propose branches, rate them, and expand the best found so far.

use serde::Serialize;
use serde_json::{Value, json};

use super::question::{Question, Response, strings};
use crate::base::error::Result;
use crate::job::attempt::exchange::Exchange;
use crate::model::ledger::entry::Record;
use crate::protocol::answer::Answer;
use crate::protocol::ask::Step;
use crate::rules::play::round::{BREADTH, EXPANSIONS};

const LONGEST_THOUGHT: usize = 1200;

#[derive(Serialize)]
struct Branch {
    line: Vec<String>,
    rating: f64,
}

pub(super) fn search(mut call: Question<'_>, exchange: &mut dyn Exchange) -> Result<Response<Answer>> {
    let mut frontier: Vec<Branch> = Vec::new();
    for _ in 0..EXPANSIONS {
        let proposed = call.value(Step::Propose, exchange, |value| strings(value, BREADTH, LONGEST_THOUGHT))?;
        if let Some(gap) = proposed.gap() {
            return Ok(gap);
        }
        call.parents = vec![proposed.seq];
        let Some(branches) = proposed.value.ok().filter(|branches| !branches.is_empty()) else { break };
        call.workings.branches = branches;
        let rated = call.value(Step::Rate, exchange, |value| ratings(value, call.workings.branches.len()))?;
        if let Some(gap) = rated.gap() {
            return Ok(gap);
        }
        let ratings = rated.value.unwrap_or_default().into_iter().chain(std::iter::repeat(0.0));
        for (thought, rating) in std::mem::take(&mut call.workings.branches).into_iter().zip(ratings) {
            frontier.push(Branch { line: [call.workings.thoughts.as_slice(), &[thought]].concat(), rating });
        }
        // The whole frontier competes, so the search backs up when a line's children rate below its siblings.
        frontier.sort_by(|one, other| other.rating.total_cmp(&one.rating).then(other.line.len().cmp(&one.line.len())));
        let best = frontier.remove(0);
        let output = json!({"chosen": best, "frontier": frontier});
        call.parents = vec![exchange.record(Record::Search { output }, &[proposed.seq, rated.seq])?];
        call.workings.thoughts = best.line;
    }
    call.answer(Step::Answer, exchange)
}

fn ratings(value: &Value, count: usize) -> std::result::Result<Vec<f64>, &'static str> {
    let ratings: Option<Vec<f64>> = value.as_array().and_then(|items| items.iter().map(Value::as_f64).collect());
    ratings.filter(|ratings| ratings.len() == count).ok_or("a list with one number for each thought")
}
