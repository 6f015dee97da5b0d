//! Loading a case's logs into the buyer's SIEM. CI also does it with a real OpenSearch: see `.ci/opensearch`.

use std::collections::HashSet;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use super::http::subject;
use super::{plan_for, run};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::merged;
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files_holding, text};

pub const EVENTS: usize = 300;

/// One attack on `ws-12`, with logs of more than one batch, put twice to a product that blames the alert's host.
pub fn staged(stage: Value) -> (Scratch, Mock) {
    let product = Mock::serve(|call| {
        Response::json(200, json!({"verdict": "TP", "hosts": [text(&call.body["alert"]["host"]).to_uppercase()]}))
    });
    let login = if stage["oauth"].is_null() { json!({"api_key_env": "SIEM"}) } else { json!({}) };
    let changes = json!({"trials": 2, "concurrency": 1, "subject": {
        "poll": null, "retries": 1, "result": {"affected": "/hosts"}, "stage": merged(stage, login),
        "submit": {"id": null, "body": r#"{"alert": {{ alert }}, "index": {{ index }}, "end": {{ end }}}"#},
    }});
    let case = json!({
        "format": 1, "id": "attack", "kind": "investigation", "alert": {"title": "Odd", "host": "ws-12"},
        "logs": [{"table": "sysmon", "path": "logs/a.jsonl"}], "key": {"verdict": "malicious", "affected": ["ws-12"]},
    });
    let scratch = Scratch::with_plan(&plan_for(subject(&product), changes), &[case]);
    let event =
        json!({"timestamp": "2020-03-04T05:06:07.890Z", "Computer": "ws-12", "_id": 1, "Details": "x ".repeat(1700)});
    scratch.write("cases/logs/a.jsonl", format!("{event}\n").repeat(EVENTS));
    (scratch, product)
}

pub fn lines(call: &Chat) -> Vec<Value> {
    call.raw.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn is_recent(time: DateTime<Utc>) -> bool {
    (TimeDelta::zero()..TimeDelta::hours(25)).contains(&(Utc::now() - time))
        && time.time().to_string() == "05:06:07.890"
}

#[test]
fn each_attempt_gets_an_index_and_names_of_its_own_in_the_present_and_a_refused_event_pauses_the_run() {
    let siem = Mock::serve(|call| match call.number {
        2 => Response::json(
            200,
            json!({"errors": true, "items": [{"index": {"status": 400, "error": {"type": "mapper_parsing_exception"}}}]}),
        ),
        _ => Response::json(200, json!({"acknowledged": true, "errors": false, "echo": call.authorization})),
    });
    let (scratch, product) = staged(json!({"preset": "opensearch", "url": siem.origin()}));
    let attempt = || Ended::of(run(&scratch).env("SIEM", "loader:pass-0123456789"));
    attempt().exits(4).names("`stage` mapper_parsing_exception");
    assert_eq!(product.calls(), 0);
    attempt().exits(0);
    assert_eq!(scratch.package().value("investigation.scope"), 1.0);
    scratch.package().verify().exits(0);

    let mut hosts = HashSet::new();
    for submit in product.chats() {
        let (index, host) = (text(&submit.body["index"]), text(&submit.body["alert"]["host"]));
        assert!(host.starts_with("ws-12-") && hosts.insert(host.to_owned()) && submit.authorization.is_none());
        assert!(is_recent(text(&submit.body["end"]).parse().unwrap()));
        let calls = siem.chats();
        let loads = calls.iter().filter(|call| call.number != 2 && call.path.starts_with(&format!("/{index}/_bulk?")));
        let events: Vec<Value> = loads.flat_map(|call| lines(call)).filter(|line| line["index"].is_null()).collect();
        assert_eq!(
            (events.len(), events.iter().map(|event| &event["event_id"]).collect::<HashSet<_>>().len()),
            (EVENTS, EVENTS)
        );
        assert!(events.iter().all(|event| event["Computer"] == host
            && event["_id"].is_null()
            && is_recent(text(&event["@timestamp"]).parse().unwrap())));
    }
    assert_eq!(
        (hosts.len(), siem.chats()[0].authorization.as_deref()),
        (2, Some("Basic bG9hZGVyOnBhc3MtMDEyMzQ1Njc4OQ=="))
    );
    assert_eq!(files_holding(scratch.root(), "pass-0123456789"), [""; 0]);
}

#[test]
fn splunk_gets_each_event_once_in_its_envelope_and_a_busy_collector_is_tried_again() {
    let siem = Mock::serve(|call| match call.number {
        1 => Response::json(503, json!({"text": "Server is busy", "code": 9})),
        _ => Response::json(200, json!({"text": "Success", "code": 0})),
    });
    let (scratch, product) = staged(json!({"preset": "splunk", "url": siem.origin(), "index": "trial"}));
    Ended::of(run(&scratch).env("SIEM", "hec-token-1234")).exits(0);
    let calls = siem.chats();
    assert!(calls.iter().all(|call| call.path == "/services/collector/event"
        && call.authorization.as_deref() == Some("Splunk hec-token-1234")
        && call.raw.len() < 1_000_000));
    let events: Vec<Value> = calls.iter().filter(|call| call.number != 1).flat_map(|call| lines(call)).collect();
    for submit in product.chats() {
        assert_eq!(events.iter().filter(|event| event["source"] == submit.body["index"]).count(), EVENTS);
    }
    assert_eq!([&events[0]["index"], &events[0]["sourcetype"]], ["trial", "sysmon"]);
    assert!(is_recent(
        DateTime::from_timestamp_millis((events[0]["time"].as_f64().unwrap() * 1000.0).round() as i64).unwrap()
    ));
}

#[test]
fn an_index_has_room_for_every_value_and_no_replica_and_goes_once_its_result_is_on_disk() {
    let events = [
        json!({"id": "a", "ProcessId": 4, "load": 1, "port": 80, "id_value": "b"}),
        json!({"id.orig_h": "192.0.2.1", "ProcessId": "0x3f2c", "load": 0.5, "end.": 1}),
    ];
    for (keep, refuses_deletion) in [(false, false), (false, true), (true, false)] {
        let siem = Mock::serve(move |call| match refuses_deletion && call.head[0].starts_with("DELETE") {
            true => Response::error(403, "not allowed"),
            false => Response::json(200, json!({"acknowledged": true, "errors": false})),
        });
        let kept = if keep { json!({"keep": true}) } else { json!({}) };
        let (scratch, product) = staged(merged(json!({"preset": "opensearch", "url": siem.origin()}), kept));
        scratch.write("cases/logs/a.jsonl", format!("{}\n{}\n", events[0], events[1]));
        let ended =
            Ended::of(run(&scratch).env("SIEM", "loader:pass-0123456789")).exits(0).names("`id` `id_value_value`");
        assert_eq!(ended.lines_with("huntproof-*").len(), usize::from(refuses_deletion));

        let calls = siem.chats();
        let (made, loaded) = (&calls[0].body, lines(&calls[1]));
        let types = ["ProcessId", "load", "port"].map(|field| made["mappings"]["properties"][field]["type"].clone());
        assert_eq!(
            (json!(types), &made["settings"]["index.number_of_replicas"]),
            (json!(["text", "double", "long"]), &json!(0))
        );
        let fields = ["id", "id_value", "id_value_value"].map(|field| &loaded[1][field]);
        assert_eq!((json!(fields), &loaded[3]["end.blank"]), (json!([null, "b", "a"]), &json!(1)));
        for submit in product.chats() {
            let deletion = format!("DELETE /{} ", text(&submit.body["index"]));
            let deleted = calls.iter().find(|call| call.head[0].starts_with(&deletion));
            assert_eq!(deleted.map(|call| call.arrived > submit.arrived), (!keep).then_some(true));
        }
    }
}

#[test]
fn splunk_gets_a_channel_and_a_batch_that_it_took_with_a_warning_is_not_sent_again() {
    let siem = Mock::serve(|call| match call.header("x-splunk-request-channel").map(uuid::Uuid::try_parse) {
        Some(Ok(_)) => Response::json(200, json!({"code": ([24, 25, 0][call.number.min(2)]), "ackId": call.number})),
        _ => Response::json(400, json!({"text": "Data channel is missing", "code": 10})),
    });
    let (scratch, _product) = staged(json!({"preset": "splunk", "url": siem.origin()}));
    Ended::of(run(&scratch).env("SIEM", "hec-token-1234")).exits(0);
    assert_eq!(siem.chats().iter().flat_map(|call| lines(call)).count(), 2 * EVENTS);
}
