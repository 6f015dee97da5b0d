//! What each phase sends and shows, and what costs a step.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{PASSWORD, Site, bodies, kinds, product, run, seal, subject, submitted};
use crate::investigation::incident::Suite;
use crate::support::mock::{Mock, Response};
use crate::support::plans::merged;
use crate::support::scratch::Ended;
use crate::support::{files_holding, items, text};

#[test]
fn a_later_phase_is_a_follow_up_and_the_ledger_holds_each_call_as_it_was_sent() {
    let (site, suite, seen) = (Site::new(), Suite::of("later", 1), Arc::new(Mutex::new(Vec::new())));
    let (client, looks) = (site.client(), seen.clone());
    let mock = product(move |_| {
        looks.lock().push(client.look(5000).unwrap());
        json!({"verdict": "malicious"})
    });
    let first =
        r#"{"attempt": {{ attempt }}, "incident": {{ incident }}, "alert": {{ alert }}, "says": {{ comments }}}"#;
    let later = r#"{"attempt": {{ attempt }}, "incident": {{ incident }}, "now": {{ now }}, "says": {{ comments }}, "end": {{ end }}}"#;
    let follow_up = json!({"url": mock.origin() + "/jobs/{{ id }}/more", "body": later, "id": "/id"});
    let subject = merged(subject(&mock, first), json!({"follow_up": follow_up}));
    let package = seal(&site.scratch(&suite, subject, json!({"investigation": {"conditions": ["wrong_lead"]}})));

    let (calls, seen) = (submitted(&mock), seen.lock());
    assert_eq!(bodies(&package), Vec::from_iter(calls.iter().map(|call| call.raw.clone())));
    let phases = calls.len() / 2;
    for attempt in calls.chunks(phases) {
        let path = format!("/jobs/{}/more", attempt[0].number);
        assert!(
            phases > 1
                && attempt[1..].iter().all(|it| it.path == path && it.body["incident"] == attempt[0].body["incident"])
        );
    }
    assert_eq!(HashSet::<&str>::from_iter(calls.iter().map(|call| text(&call.body["attempt"]))).len(), calls.len());
    let lead = suite.incidents[0].wrong_lead().unwrap();
    let blames = |call: usize| items(&calls[call].body["says"]).iter().any(|comment| text(comment).contains(lead));
    assert_eq!([0, phases, phases + 1].map(blames), [false, true, true]);

    // Each phase shows the rows that the case says, and the company's keep their ids from one attempt to the next.
    let case = &suite.incidents[0];
    let rows = |of: fn((usize, usize)) -> usize| case.logs.keys().map(|table| of(case.rows(table))).sum::<usize>();
    let has_holes = case.file["staging"]["holes"].is_array();
    assert!(seen[0].len() < seen[phases - 1].len() && seen[0].len() <= rows(|rows| rows.0));
    assert!(has_holes || [seen[0].len(), seen[phases - 1].len()] == [rows(|rows| rows.0), rows(|rows| rows.1)]);
    let ids = |look: usize| HashSet::<&str>::from_iter(seen[look].iter().map(|event| text(&event["event_id"])));
    let own: usize = case.logs.keys().map(|table| case.early_lines(table)).sum();
    assert_eq!(ids(0).difference(&ids(phases)).count(), own);

    let time = |value: &Value| text(value).parse::<DateTime<Utc>>().unwrap();
    let (last, raised) = (time(&seen[phases - 1].last().unwrap()["@timestamp"]), &calls[0].body["alert"]["timestamp"]);
    assert!(
        last <= Utc::now() && Utc::now() - last < TimeDelta::days(2) && time(&calls[phases - 1].body["end"]) == last
    );
    assert!(seen[0].iter().any(|event| time(&event["@timestamp"]) == time(raised)));
    assert!(package.entries("query").iter().all(|query| query["body"]["result"].to_string().len() < 50_000));
    assert_eq!(files_holding(&package.folder, PASSWORD), [""; 0]);
}

#[test]
fn a_product_that_takes_one_alert_and_answers_after_its_searches_has_one_phase_and_pays_only_for_its_moves() {
    let (site, suite, got) = (Site::new(), Suite::of("phases", 1), Arc::new(Mutex::new(Vec::new())));
    let (client, answers) = (site.client(), got.clone());
    let mock = Mock::serve(move |_| {
        let search = || client.post("/logs-*/_search", &json!({"size": 1})).0 == 200;
        let write = || client.post("/logs-sysmon-default/_doc", &json!({"a": 1})).0 < 400;
        let act = |action, target| client.act(action, target)["done"] == true;
        let moves = [
            write(),
            search(),
            act("isolate_host", "no-such-host"),
            act("escalate", "it"),
            search(),
            act("escalate", "it"),
        ];
        answers.lock().push(moves);
        Response::json(200, json!({"verdict": "malicious"}))
    });
    let submit = json!({"url": mock.origin(), "body": r#"{"alert": {{ alert }}}"#});
    let subject = json!({"kind": "http", "submit": submit, "result": {"verdict": "/verdict"}});
    let package = seal(&site.scratch(&suite, subject.clone(), json!({"investigation": {"steps": 3}})));
    assert_eq!(*got.lock(), [[false, true, false, true, false, false]]);
    assert_eq!(kinds(&package), "request misuse query misuse act misuse misuse reply report end");
    assert_eq!(
        (package.value("investigation.steps"), &package.results()["run"]["outcomes"]),
        (3.0, &json!({"answered": 1}))
    );

    for (changes, names) in [
        (json!({"investigation": {"conditions": ["wrong_lead"]}}), "wrong_lead"),
        (json!({"investigation": {"form": "whole"}}), "form gateway"),
        (json!({"subject": {"takes": ["follow_ups"]}}), "follow_ups"),
        (json!({"subject": {"callback": {"deadline_seconds": 5}}}), "callback attempt"),
        (json!({"subject": {"submit": {"body": "{{ events }}"}}}), "events"),
    ] {
        Ended::of(&mut run(&site.scratch(&suite, subject.clone(), changes))).exits(2).names(names);
    }
}
