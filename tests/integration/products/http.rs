//! A product with its own API: submit, poll, and what goes wrong between them.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Running, alerts, example, plan_for, run, until};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::merged;
use crate::support::scratch::Scratch;
use crate::support::{items, text};

pub fn subject(product: &Mock) -> Value {
    json!({
        "kind": "http", "result": {"verdict": "/verdict"}, "verdict_map": {"TP": "malicious", "FP": "benign"},
        "submit": {"url": product.origin() + "/jobs", "body": r#"{"alert": {{ alert }}}"#, "id": "/id"},
        "poll": {"url": product.origin() + "/jobs/{{ id }}", "state": "/state", "done": ["done"], "failed": ["error"], "every_seconds": 0.02},
    })
}

/// Gives each alert's number as its ticket, and leaves the polls to `poll`.
pub fn product(poll: impl Fn(usize, &Chat) -> Response + Send + Sync + 'static) -> Mock {
    Mock::serve(move |call| match call.path.strip_prefix("/jobs/") {
        Some(id) => poll(id.parse().unwrap(), call),
        None => Response::json(202, json!({"id": call.body["alert"]["number"].as_u64().unwrap_or(0)})),
    })
}

pub fn right(number: usize) -> Response {
    Response::json(200, json!({"state": "done", "verdict": (["TP", "FP"][number % 2])}))
}

fn working() -> Response {
    Response::json(200, json!({"state": "queued"}))
}

fn submits(product: &Mock) -> Vec<Arc<Chat>> {
    product.chats().into_iter().filter(|call| call.path == "/jobs").collect()
}

#[test]
fn the_example_runs_and_what_it_cannot_report_is_not_assessed() {
    let mock = Mock::serve(|call| match call.path.as_str() {
        "/investigations" => Response::json(202, json!({"id": "a/b c"})),
        "/investigations/a%2Fb%20c" => {
            Response::json(200, json!({"status": "success", "conclusion": "True Positive", "entities": []}))
        }
        other => panic!("{other}"),
    });
    let scratch = example("http", &mock.origin());
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(0).tells("answered malicious");
    let results = scratch.seal().results();
    let value = |name: &str| results["figures"][format!("investigation.{name}")]["value"].clone();
    assert_eq!(["miss_rate", "scope", "cost", "cost_per_right_verdict"].map(value), [0.0, 0.0, 10.0, 15.0]);
    assert!(["chain", "traceability", "priority", "success", "tokens"].map(value).iter().all(Value::is_null));
    assert!(items(&results["techniques"]).is_empty() && items(&results["chain_breaks"]).is_empty());
    let sent = &mock.chats()[2].body;
    assert!(items(&sent["events"]).len() >= 400 && text(&sent["events"][0]["event_id"]).starts_with("ev-"));
    let recorded = super::watched::bodies(&scratch.package());
    let calls = mock.chats();
    assert!(recorded.len() == 3 && recorded.iter().all(|body| calls.iter().any(|call| call.raw == *body)));
}

#[test]
fn each_way_that_a_product_ends_has_its_outcome_and_none_is_paid_for_twice() {
    let mock = product(|number, _| match number {
        0 => Response::json(200, json!({"state": "done", "verdict": "probably not a TP"})),
        2 => Response::json(200, json!({"state": "ERROR", "verdict": "TP"})),
        4 => working(),
        6 => Response::json(200, json!({"state": "done"})),
        _ => right(number),
    });
    let changes = json!({"subject": {"poll": {"deadline_seconds": 1}, "max_unreadable": 2}});
    let package = Scratch::with_plan(&plan_for(subject(&mock), changes), &alerts(9)).seal();
    assert_eq!(
        package.figure("investigation.miss_rate")["outcomes"],
        json!({"answered": 1, "malformed": 1, "truncated": 1, "empty": 2})
    );
    let keys: HashSet<String> =
        submits(&mock).iter().map(|call| call.header("idempotency-key").unwrap().to_owned()).collect();
    assert_eq!((submits(&mock).len(), keys.len()), (9, 9));
    package.verify().exits(0);
}

#[test]
fn a_ticket_outlives_a_kill_and_an_outage_and_a_time_that_nobody_took_is_unknown() {
    let (is_down, is_done) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    let switches = (is_down.clone(), is_done.clone());
    let mock = product(move |number, _| match (switches.0.load(Ordering::SeqCst), switches.1.load(Ordering::SeqCst)) {
        (true, _) => Response::error(503, "down"),
        (_, false) => working(),
        _ => right(number),
    });
    let changes = json!({"concurrency": 2, "budget": {"calls": 3, "cost": 30}, "subject": {"retries": 1, "prices": {"attempt": 10}}});
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), changes), &alerts(4));
    let running = Running::start(&mut run(&scratch));
    until(|| ["/jobs/0", "/jobs/1"].iter().all(|path| mock.chats().iter().any(|call| call.path == *path)));
    drop(running);
    is_down.store(true, Ordering::SeqCst);
    scratch.run().pauses().names("503");
    is_down.store(false, Ordering::SeqCst);
    is_done.store(true, Ordering::SeqCst);
    let package = scratch.seal();
    assert_eq!(
        (submits(&mock).len(), &package.results()["run"]["outcomes"]),
        (3, &json!({"answered": 3, "unreachable": 1}))
    );
    assert_eq!(package.figure("investigation.time")["cases"], 1);
    assert!(package.figure("investigation.time_per_right_verdict")["value"].is_null());
    package.verify().exits(0);
}

#[test]
fn the_rate_holds_for_submits_alone_and_across_a_resume() {
    let mock = product(|number, _| right(number));
    let package =
        Scratch::with_plan(&plan_for(subject(&mock), json!({"subject": {"rate": "2/second"}})), &alerts(5)).seal();
    let times = |kind: &str| {
        package
            .entries(kind)
            .iter()
            .map(|entry| text(&entry["at"]).parse().unwrap())
            .collect::<Vec<chrono::DateTime<chrono::Utc>>>()
    };
    assert!(*times("ticket").last().unwrap() - times("request")[0] >= chrono::TimeDelta::seconds(2));
    assert!(package.figure("investigation.waits")["p95"].as_f64() > Some(0.0));

    let mock = product(|number, _| right(number));
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), json!({"subject": {"rate": "2 an hour"}})), &alerts(3));
    for resumes in 0..2 {
        let mut running = Running::start(&mut run(&scratch));
        let count = |kind: &str| {
            if scratch.package().path("data/ledger.jsonl").exists() { scratch.package().entries(kind).len() } else { 0 }
        };
        until(|| count("end") == 2 && count("resume") == resumes);
        std::thread::sleep(Duration::from_millis(500));
        running.interrupt();
        running.end().exits(4);
        assert_eq!(submits(&mock).len(), 2);
    }
}

#[test]
fn a_product_that_answers_at_once_needs_no_poll_and_an_error_inside_its_success_is_retried() {
    let mock = Mock::serve(|call| match call.number {
        0 => Response::json(200, json!({"error": {"code": 429}})),
        1 => Response::CutOff,
        _ => Response::json(200, json!({"verdict": "TP", "used": [700, 30]})),
    });
    let hostile = r#"{{ 7 * 7 }} {% raw %} ", "verdict": "x"#;
    let changes = json!({"subject": {"poll": null, "submit": {"id": null}, "result": {"input_tokens": "/used/0", "output_tokens": "/used/1"}}});
    let case = merged(alerts(1).remove(0), json!({"alert": {"title": hostile}}));
    let package = Scratch::with_plan(&plan_for(subject(&mock), changes), &[case]).seal();
    assert_eq!(["miss_rate", "tokens"].map(|name| package.value(&format!("investigation.{name}"))), [0.0, 730.0]);
    let calls = mock.chats();
    assert!(calls.iter().all(|call| call.header("idempotency-key") == calls[0].header("idempotency-key")));
    assert_eq!(calls[2].body, json!({"alert": {"title": hostile, "number": 0}}));
}

#[test]
fn work_that_is_taken_with_no_id_where_the_plan_points_pauses_the_run_at_the_first_submit() {
    let mock = Mock::serve(|_| Response::json(202, json!({"job": 7})));
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), json!({"concurrency": 1})), &alerts(2));
    scratch.run().pauses().names("/id submit.id");
    assert_eq!(mock.calls(), 1);
}
