//! What a buyer decides by: the price of a run, how far the subject gets, and what it would mean for their alerts.

mod price;
mod stopping;
mod tracing;
mod uses;
mod workload;

use serde_json::{Value, json};

use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{merged, plan};
use crate::support::scratch::Scratch;

/// For each truth and each verdict that the subject will give, so many cases.
fn cases(kinds: &[(&str, &str, usize)]) -> Vec<Value> {
    let case = |truth: &str, said: &str, number: usize| {
        let id = format!("{truth}-{said}-{number}");
        let alert = json!({"title": format!("Alert {id}, to be called:{said}.")});
        json!({"format": 1, "id": id, "kind": "investigation", "alert": alert, "key": {"verdict": truth}})
    };
    kinds.iter().flat_map(|&(truth, said, count)| (0..count).map(move |number| case(truth, said, number))).collect()
}

/// Each reply states 100 tokens in and 10 out.
fn obeys(chat: &Chat) -> Response {
    let said = chat.raw.split_once("called:").and_then(|(_, rest)| rest.split_once('.'));
    let Some((verdict, _)) = said else { return Response::answer("ok") };
    Response::text(&json!({"tool": "report", "arguments": {"verdict": verdict}}).to_string())
}

fn screening(mock: &Mock, changes: Value) -> Value {
    plan(&mock.url(), merged(json!({"intended_use": "screen", "investigation": {"form": "whole"}}), changes))
}

fn staged(changes: Value, kinds: &[(&str, &str, usize)]) -> (Mock, Scratch) {
    let mock = Mock::serve(obeys);
    let scratch = Scratch::with_plan(&screening(&mock, changes), &cases(kinds));
    (mock, scratch)
}
