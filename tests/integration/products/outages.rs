//! A subject that falls silent pauses the run, and is charged only with a slowness of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::http::{product, right, subject};
use super::{alerts, plan_for};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::Scratch;

/// A server that answers so many calls, and then meets each with `silence` until the switch is set.
fn falling_silent(calls: usize, silence: fn() -> Response, answer: fn(&Chat) -> Response) -> (Mock, Arc<AtomicBool>) {
    let is_back = Arc::new(AtomicBool::new(false));
    let switch = is_back.clone();
    let is_up = move |chat: &Chat| chat.number < calls || switch.load(Ordering::SeqCst);
    (Mock::serve(move |chat| if is_up(chat) { answer(chat) } else { silence() }), is_back)
}

#[track_caller]
fn pauses_and_then_answers_all(scratch: &Scratch, cases: usize, mend: impl FnOnce()) {
    scratch.run().pauses().names("timeout_seconds");
    assert!(!scratch.package().entries("probe").is_empty());
    mend();
    assert_eq!(scratch.seal().results()["run"]["outcomes"], json!({"answered": cases}));
    scratch.package().verify().exits(0);
}

fn impatient(mock: &Mock, concurrency: usize) -> Value {
    direct_plan(&mock.url(), json!({"concurrency": concurrency, "subject": {"timeout_seconds": 1}}))
}

#[test]
fn a_server_that_falls_silent_during_a_run_pauses_it() {
    let (mock, is_back) = falling_silent(2, || Response::Stall, |_| Response::answer("network"));
    let scratch = Scratch::with_plan(&impatient(&mock, 3), &vector_hunts(6));
    pauses_and_then_answers_all(&scratch, 6, || is_back.store(true, Ordering::SeqCst));
}

#[test]
fn a_server_that_stalls_after_its_headers_fails_the_probe_and_pauses_the_run() {
    let (mock, is_back) = falling_silent(0, || Response::StallInBody, |_| Response::answer("network"));
    let scratch = Scratch::with_plan(&impatient(&mock, 1), &vector_hunts(1));
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(1).names("timeout_seconds");
    pauses_and_then_answers_all(&scratch, 1, || is_back.store(true, Ordering::SeqCst));
}

#[test]
fn a_product_that_falls_silent_pauses_the_run() {
    let (mock, is_back) = falling_silent(1, || Response::Stall, |_| Response::json(200, json!({"verdict": "benign"})));
    let submit = json!({"url": mock.origin(), "body": r#"{"alert": {{ alert }}}"#});
    let subject = json!({"kind": "http", "timeout_seconds": 1, "submit": submit, "result": {"verdict": "/verdict"}});
    let scratch = Scratch::with_plan(&plan_for(subject, json!({})), &alerts(2));
    pauses_and_then_answers_all(&scratch, 2, || is_back.store(true, Ordering::SeqCst));
}

#[test]
fn a_program_whose_server_falls_silent_pauses_the_run() {
    let (mock, is_back) = falling_silent(0, || Response::Stall, |_| Response::answer("network"));
    let script = r#"while read -r line; do id=${line#*\"id\":\"}
        exec 3<>/dev/tcp/127.0.0.1/PORT; printf 'GET / HTTP/1.1\r\n\r\n' >&3; read -r _ <&3
        printf '{"id": "%s", "answer": "network"}\n' "${id%%\"*}"
    done"#;
    let script = script.replace("PORT", mock.origin().rsplit(':').next().unwrap());
    let subject = json!({"kind": "command", "command": ["bash", "-c", script], "timeout_seconds": 2});
    let scratch = Scratch::with_plan(&plan_for(subject, json!({})), &vector_hunts(1));
    pauses_and_then_answers_all(&scratch, 1, || is_back.store(true, Ordering::SeqCst));
}

#[test]
fn an_outage_that_ends_by_itself_is_not_charged() {
    // It takes in a call and its trial call, or the calls of three workers.
    for (concurrency, lost) in [(1, 2), (3, 3)] {
        let mock =
            Mock::serve(move |chat| if chat.number < lost { Response::Stall } else { Response::answer("network") });
        let package = Scratch::with_plan(&impatient(&mock, concurrency), &vector_hunts(3)).seal();
        assert_eq!(package.results()["run"]["outcomes"], json!({"answered": 3}), "{concurrency}");
    }
}

#[test]
fn a_subject_that_is_slow_on_every_question_and_passes_the_trial_call_is_charged() {
    let mock = Mock::serve(|chat| if chat.is_probe() { Response::answer("ok") } else { Response::Stall });
    let package = Scratch::with_plan(&impatient(&mock, 2), &vector_hunts(2)).seal();
    assert_eq!(package.results()["run"]["outcomes"], json!({"truncated": 2}));
    assert!(package.entries("probe").len() >= 2);
}

#[test]
fn an_outage_does_not_use_up_a_product_s_deadline() {
    let polls_since_back = Arc::new(AtomicUsize::new(0));
    let polls = polls_since_back.clone();
    let mock = product(move |number, _| match polls.load(Ordering::SeqCst) {
        0 => Response::error(401, "down"),
        1 => {
            polls.store(2, Ordering::SeqCst);
            Response::json(200, json!({"state": "queued"}))
        }
        _ => right(number),
    });
    let changes = json!({"subject": {"poll": {"deadline_seconds": 2}}});
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), changes), &alerts(1));
    scratch.run().pauses();
    std::thread::sleep(std::time::Duration::from_secs(2));
    polls_since_back.store(1, Ordering::SeqCst);
    assert_eq!(scratch.seal().results()["run"]["outcomes"], json!({"answered": 1}));
}

#[test]
fn a_product_that_takes_work_and_finishes_none_pauses_the_run() {
    let is_back = Arc::new(AtomicBool::new(false));
    let switch = is_back.clone();
    // The alert 1 is never finished, and a trial alert has the ticket 0.
    let mock = product(move |number, _| match switch.load(Ordering::SeqCst) && number == 0 {
        true => right(number),
        false => Response::json(200, json!({"state": "queued"})),
    });
    let changes = json!({"concurrency": 1, "subject": {"poll": {"deadline_seconds": 1}}});
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), changes), &alerts(2));
    scratch.run().pauses().names("deadline_seconds");
    is_back.store(true, Ordering::SeqCst);
    assert_eq!(scratch.seal().results()["run"]["outcomes"], json!({"answered": 1, "truncated": 1}));
}

#[test]
fn a_server_that_takes_the_trial_call_and_rejects_every_investigation_pauses_the_run() {
    let mock = Mock::serve(|chat| match chat.prompt().contains("Alert ") && !chat.is_probe() {
        true => Response::error(400, "payload-too-large"),
        false => Response::text(r#"{"tool": "report", "arguments": {"verdict": "benign"}}"#),
    });
    let changes = json!({"concurrency": 1, "investigation": {"form": "whole"}});
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), changes), &alerts(6));
    scratch.run().pauses().names("payload-too-large");
    assert_eq!(scratch.package().entries("gap").len(), 2);
}
