//! The cap on cost, held against what the server bills.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};

use super::alerts;
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{direct_plan, merged, vector_hunts};
use crate::support::scratch::Scratch;

const ANSWER: &str = r#"{"answer": "network"}"#;

/// A thousand tokens cost 1.
fn capped(mock: &Mock, cap: f64, changes: Value, cases: &[Value]) -> Scratch {
    let usual =
        json!({"concurrency": 32, "budget": {"cost": cap}, "subject": {"prices": {"input": 1000, "output": 1000}}});
    Scratch::with_plan(&direct_plan(&mock.url(), merged(usual, changes)), cases)
}

fn billing(content: &str, ending: &str, input: usize, output: usize) -> Response {
    let choices = json!([{"message": {"content": content}, "finish_reason": ending}]);
    Response::json(200, json!({"choices": choices, "usage": {"prompt_tokens": input, "completion_tokens": output}}))
}

/// It takes long enough for every worker that may call to do so meanwhile.
fn dear(ending: &str) -> Response {
    std::thread::sleep(Duration::from_millis(300));
    billing(ANSWER, ending, 1, 998)
}

#[test]
fn a_cheap_first_call_lets_in_only_two_more_also_after_a_resume() {
    let mock = Mock::serve(|chat| if chat.number == 0 { billing(ANSWER, "stop", 1, 0) } else { dear("stop") });
    let package = capped(&mock, 2.0, json!({}), &vector_hunts(40)).seal();
    assert_eq!((mock.calls(), &package.results()["run"]["cost"]), (3, &json!(1.999)));

    let is_resumed = Arc::new(Mutex::new(false));
    let switch = is_resumed.clone();
    let mock = Mock::serve(move |chat| match (chat.number, { *switch.lock() }) {
        (..10, _) => billing(ANSWER, "stop", 1, 0),
        (_, false) => Response::error(401, "no"),
        (_, true) => dear("stop"),
    });
    let scratch = capped(&mock, 2.1, json!({}), &vector_hunts(40));
    scratch.run().pauses();
    *is_resumed.lock() = true;
    let calls = mock.calls();
    scratch.seal();
    assert_eq!(mock.calls() - calls, 2);
}

#[test]
fn with_room_under_the_cap_one_more_call_is_in_flight_for_each_that_ends() {
    #[derive(Default)]
    struct Load {
        ended: usize,
        in_flight: usize,
        most: usize,
        is_too_eager: bool,
    }
    let load = Arc::new((Mutex::new(Load::default()), Condvar::new()));
    let shared = load.clone();
    let mock = Mock::serve(move |chat| {
        let (mut load, changed) = (shared.0.lock(), &shared.1);
        load.in_flight += 1;
        load.most = load.most.max(load.in_flight);
        load.is_too_eager |= load.in_flight > load.ended + 1;
        changed.notify_all();
        let patience = Duration::from_millis(if chat.number < 3 { 300 } else { 30_000 });
        changed.wait_while_for(&mut load, |load| load.most < 4, patience);
        (load.in_flight, load.ended) = (load.in_flight - 1, load.ended + 1);
        billing(ANSWER, "stop", 1, 1)
    });
    capped(&mock, 100.0, json!({"concurrency": 4}), &vector_hunts(10)).seal();
    let load = load.0.lock();
    assert_eq!((load.most, load.is_too_eager), (4, false));
}

#[test]
fn calls_that_grow_dearer_with_their_conversation_are_reserved_as_such() {
    // Each reply is shown back, so each request is some 5,000 tokens larger than the last.
    let tokens = |chat: &Chat| chat.prompt().len() / 4;
    let query = r#"{"tool": "query", "arguments": {"sql": "SELECT 1"}}"#.to_owned() + &" So.".repeat(5000);
    let mock = Mock::serve(move |chat| billing(&query, "stop", tokens(chat), 0));
    capped(&mock, 30.0, json!({}), &alerts(1)).seal();
    let billed: usize = mock.chats().iter().map(|chat| tokens(chat)).sum();
    assert!((15_000..=30_000).contains(&billed), "{billed}");
}

#[test]
fn calls_go_side_by_side_only_if_each_could_write_its_max_tokens() {
    let mock = Mock::serve(|chat| if chat.number < 16 { billing(ANSWER, "stop", 1, 0) } else { dear("stop") });
    capped(&mock, 2.1, json!({"subject": {"max_tokens": 998}}), &vector_hunts(40)).seal();
    assert_eq!(mock.calls(), 16 + 2);
}

#[test]
fn retries_trial_calls_and_replies_with_no_usage_are_paid_for() {
    let mock = Mock::serve(|chat| match chat.number {
        0 => billing("I", "insufficient_system_resource", 1, 999),
        1 => Response::CutOff,
        2 => billing("", "content_filter", 1, 999),
        // The trial call.
        3 => billing(ANSWER, "stop", 1, 999),
        4 => billing(ANSWER, "stop", 0, 0),
        _ => Response::json(200, json!({"choices": [{"message": {"content": ANSWER}}]})),
    });
    let package = capped(&mock, 7.5, json!({"concurrency": 1}), &vector_hunts(10)).seal();
    assert!(mock.chats()[3].is_probe());
    assert_eq!(mock.calls(), 7);
    assert_eq!(package.results()["run"]["outcomes"], json!({"answered": 3, "refused": 1, "unreachable": 6}));
}

#[test]
fn a_resume_counts_failed_calls_trial_calls_and_a_call_that_was_in_flight_at_a_kill() {
    let mock = Mock::serve(|chat| match chat.number {
        0 => billing("I", "aborted", 1, 999),
        1 => billing("", "content_filter", 1, 999),
        3 => Response::Stall,
        _ => billing(ANSWER, "stop", 1, 999),
    });
    let scratch = capped(&mock, 6.5, json!({"concurrency": 1}), &vector_hunts(10));
    let running = super::Running::start(&mut super::run(&scratch));
    super::until(|| mock.calls() == 4);
    drop(running);
    let package = scratch.seal();
    assert_eq!(mock.calls(), 6);
    package.verify().exits(0);
}
