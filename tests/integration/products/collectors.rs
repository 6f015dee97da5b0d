//! Staging into Sentinel, and into any collector. `.ci/sentinel` holds the calls against Microsoft's own.

use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use super::staging::{EVENTS, lines, staged};
use super::{run, scores};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::merged;
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files_holding, items, text};

const PRODUCT: &str = "00000000-0000-0000-0000-00000000000b";
const SECRET: &str = "client-secret-0123456789";

#[test]
fn a_collector_gets_each_event_as_a_line_and_one_that_refuses_some_pauses_the_run() {
    let collector =
        Mock::serve(|call| Response::json(202, json!({"failed": u8::from(call.number == 0), "errors": []})));
    let (scratch, product) = staged(json!({"preset": "http", "url": collector.url(), "api_key_header": "x-api-key"}));
    let attempt = || Ended::of(run(&scratch).env("SIEM", SECRET));
    attempt().exits(4).names("`failed`");
    assert_eq!(product.calls(), 0);
    attempt().exits(0);

    let calls = &collector.chats()[1..];
    let sent_to = |call: &Chat| json!([call.path, call.header("content-type"), call.header("x-api-key")]);
    assert!(calls.iter().all(|call| sent_to(call) == json!(["/v1", "application/x-ndjson", SECRET])));
    let events: Vec<Value> = calls.iter().flat_map(|call| lines(call)).collect();
    assert_eq!((events.len(), &events[0]["log_source"]), (2 * EVENTS, &json!("sysmon")));
    for submit in product.chats() {
        assert_eq!(events.iter().filter(|event| event["log_index"] == submit.body["index"]).count(), EVENTS);
    }
}

/// Entra ID, the ingestion endpoint and the query API at one address.
fn azure(query: impl Fn(&str, DateTime<Utc>) -> Response + Send + Sync + 'static) -> Mock {
    Mock::serve(move |call| match call.path.as_str() {
        "/token" => Response::json(200, json!({"access_token": "a-token-0123456789", "expires_in": 3599})),
        path if path.ends_with("/query") => {
            query(text(&call.body["query"]), text(&call.body["timespan"]).split('/').next().unwrap().parse().unwrap())
        }
        _ => Response::Http { status: 204, headers: Vec::new(), body: String::new() },
    })
}

fn rows(rows: impl IntoIterator<Item = Value>) -> Response {
    Response::json(200, json!({"tables": [{"rows": Value::from_iter(rows)}]}))
}

fn stage(origin: &str) -> Value {
    json!({
        "preset": "sentinel", "url": origin, "rule": format!("dcr-{}", "0".repeat(32)),
        "oauth": {"token_url": format!("{origin}/token"), "client_id": "loader", "client_secret_env": "SIEM"},
        "query_log": {"url": origin, "workspace": PRODUCT.replace('b', "a"), "product_client_id": PRODUCT},
    })
}

#[test]
fn sentinel_gets_each_event_and_its_log_of_searches_is_recorded_whole_and_moves_no_figure() {
    const SEARCHES: i64 = 450;
    let (later, marks) = (Utc::now() + TimeDelta::hours(1), AtomicUsize::new(0));
    let logging = azure(move |query, since| {
        // Three at a time, so that a page ends among searches of one time.
        let times = (0..SEARCHES).map(|number| (number, later + TimeDelta::seconds(number / 3)));
        let searches = times.filter(|(_, at)| *at >= since).take(200);
        match query.contains(PRODUCT) {
            _ if query.contains("take 0") => rows([]),
            false => rows((marks.fetch_add(1, Ordering::SeqCst) > 0).then(|| json!([later]))),
            true if marks.load(Ordering::SeqCst) < 2 => rows([]),
            true => rows(searches.map(|(number, at)| json!([number.to_string(), at, "Syslog", 200, 7]))),
        }
    });
    let (scratch, product) = staged(stage(&logging.origin()));
    Ended::of(run(&scratch).env("SIEM", SECRET)).exits(0);

    let uploads = Vec::from_iter(logging.chats().into_iter().filter(|call| call.path.contains("/streams/")));
    assert!(uploads.iter().all(|call| call.raw.len() < 1_000_000));
    for submit in product.chats() {
        let events = uploads.iter().flat_map(|call| items(&call.body));
        assert_eq!(events.filter(|event| event["Attempt"] == submit.body["index"]).count(), EVENTS);
    }
    let (package, recorded) = (scratch.package(), |scratch: &Scratch| scratch.package().entries("query_log"));
    let pages = recorded(&scratch);
    let ids = pages.iter().flat_map(|page| items(&page["body"]["searches"])).map(|it| text(&it["id"]).parse().unwrap());
    assert_eq!(ids.collect::<Vec<i64>>(), Vec::from_iter(0..SEARCHES));
    assert!(pages.iter().all(|page| page["body"]["incomplete"].is_null()) && package.entries("query").is_empty());
    package.verify().exits(0);
    assert_eq!(files_holding(scratch.root(), SECRET), [""; 0]);

    let refusing = azure(|_, _| Response::error(403, "InsufficientAccessError"));
    let (unread, _product) = staged(stage(&refusing.origin()));
    Ended::of(run(&unread).env("SIEM", SECRET)).exits(0).names("`stage.query_log` InsufficientAccessError");
    assert!(text(&recorded(&unread)[0]["body"]["incomplete"]).contains("403"));
    assert_eq!(scores(&unread.package()), scores(&package));
}

#[test]
fn a_log_that_never_reaches_the_runs_end_is_recorded_as_incomplete() {
    let silent = azure(|_, _| rows([]));
    let (scratch, _product) = staged(merged(stage(&silent.origin()), json!({"query_log": {"wait_seconds": 0}})));
    Ended::of(run(&scratch).env("SIEM", SECRET)).exits(0);
    assert!(scratch.package().entries("query_log")[0]["body"]["incomplete"].is_string());
}

#[test]
fn a_stage_that_lacks_what_its_preset_needs_is_refused_at_that_key() {
    let sentinel = stage("http://127.0.0.1:9");
    for (change, named) in [
        (json!({"rule": "huntproof"}), "`rule`"),
        (json!({"query_log": {"product_client_id": "' or true"}}), "`query_log.product_client_id`"),
        (json!({"management": {"url": "http://127.0.0.1:9"}}), "`management`"),
        (json!({"preset": "http", "query_log": null}), "`rule`"),
    ] {
        let (scratch, _product) = staged(merged(sentinel.clone(), change));
        Ended::of(scratch.command(&["check", "plan.yaml"]).env("SIEM", SECRET)).exits(2).names(named);
    }
}
