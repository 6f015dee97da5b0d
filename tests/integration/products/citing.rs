//! A report's `evidence` is scored by whichever route it comes, and leads back to its rows.

use serde_json::{Value, json};

use super::plan_for;
use crate::support::mock::{Mock, Response};
use crate::support::scratch::Scratch;
use crate::support::{items, read, text};

/// A harmless case of four phases, which its second event settles.
fn scratch(subject: Value) -> Scratch {
    let end = |lines: u64| json!({"time": format!("2026-01-05T1{lines}:30:00Z"), "lines": {"events": lines}});
    let case = json!({
        "format": 1, "id": "cleared", "kind": "investigation", "alert": {"title": "Installer ran", "host": "ws-1"},
        "logs": [{"table": "events", "path": "logs/events.jsonl"}],
        "key": {"verdict": "benign", "affected": [], "deciding": {"approval": {"events": [2]}}},
        "staging": {"first_phase": end(2), "later_phases": [end(3), end(4)]},
    });
    let scratch = Scratch::with_plan(&plan_for(subject, json!({})), &[case]);
    let event = |(hour, note)| json!({"timestamp": format!("2026-01-05T1{hour}:00:00Z"), "host": "ws-1", "note": note});
    let events = (1..).zip(["ran", "approved", "later", "later still", "last"]).map(event);
    scratch.write("cases/logs/events.jsonl", events.map(|event| format!("{event}\n")).collect::<String>());
    scratch
}

#[test]
fn the_built_in_analyst_goes_through_four_phases_and_its_evidence_can_be_traced() {
    let package = scratch(json!({"kind": "baseline"})).seal();
    let reports = package.entries("report");
    assert_eq!((reports.len(), package.value("investigation.grounded")), (4, 1.0));
    let traced = package.ask("trace", &[&reports[3]["seq"].to_string(), "--json"]).exits(0).json();
    let first = &items(&traced["cited"])[0];
    assert!(first["row"].to_string().contains("approved") && items(&reports[3]["parents"]).contains(&first["entry"]));
    package.verify().exits(0);
}

#[test]
fn a_product_is_assessed_on_its_evidence_only_if_the_plan_points_at_it() {
    let mock = Mock::serve(|call| {
        let approval = items(&call.body["events"]).iter().find(|event| event["note"] == "approved");
        Response::json(200, json!({"verdict": "benign", "why": [approval.map(|event| &event["event_id"])]}))
    });
    let grounded = |result: Value| {
        let submit = json!({"url": mock.origin(), "body": r#"{"alert": {{ alert }}, "events": {{ events }}}"#});
        let results = scratch(json!({"kind": "http", "submit": submit, "result": result})).seal().results();
        results["figures"]["investigation.grounded"]["value"].as_f64()
    };
    assert_eq!(grounded(json!({"verdict": "/verdict", "evidence": "/why"})), Some(1.0));
    assert_eq!(grounded(json!({"verdict": "/verdict"})), None);
}

#[test]
fn a_worksheets_evidence_is_scored_if_the_plan_declares_it_and_is_otherwise_the_operators_own() {
    for (reports, expected) in [(json!(["evidence"]), Some(1.0)), (json!([]), None)] {
        let scratch = scratch(json!({"kind": "offline", "reports": reports}));
        scratch.run().exits(4);
        scratch.huntproof(&["answers", "export", "package", "--out", "questions"]).exits(0);
        let worksheet = read(scratch.path("questions/worksheet.csv"));
        let id = worksheet.lines().nth(1).unwrap().split(',').next().unwrap();
        let events = read(scratch.path(&format!("questions/{id}/logs/events.jsonl")));
        let ids = events.lines().map(|line| text(&line.parse::<Value>().unwrap()["event_id"]).to_owned());
        scratch.write("filled.csv", format!("id,verdict,evidence\n{id},benign,{}\n", Vec::from_iter(ids).join("; ")));
        scratch.huntproof(&["answers", "import", "package", "filled.csv", "--by", "An analyst"]).exits(0);
        let package = scratch.seal();
        assert_eq!(package.results()["figures"]["investigation.grounded"]["value"].as_f64(), expected);
        assert_eq!(json!(package.ledger()).to_string().contains("other_columns"), expected.is_none());
    }
}
