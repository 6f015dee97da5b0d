//! Imported logs as investigations: their figures, their twins, a nonce, and attacks planted in them.

use serde_json::{Value, json};

use super::context::{Phase, act, inline_events, query, report, scripted};
use super::incident::Suite;
use super::solver::solver;
use super::{figures, seal};
use crate::support::logs::{DUMP_LINE, incident, lines_of};
use crate::support::mock::Mock;
use crate::support::package::Package;
use crate::support::plans::{baseline_plan, merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{items, read, text};

const TWINS: [&str; 5] = ["plain", "alert_flood", "log_gap", "handoff", "injection"];

fn imported(plan: &Value, options: &[&str]) -> Scratch {
    let scratch =
        Scratch::with_plan(&merged(plan.clone(), json!({"intended_use": "screen", "suites": [{"path": "own"}]})), &[]);
    scratch.write("host.jsonl", incident());
    scratch.write("labels.csv", format!("technique,entity,lines\nT1003.001,desk-1,{DUMP_LINE}\n"));
    scratch.import_logs("host.jsonl", "own", options).exits(0);
    scratch
}

/// The figures that have a value, without their parts and the amounts.
fn values(package: &Package) -> Value {
    let scored = figures(package)
        .into_iter()
        .filter(|(name, _)| !name.contains('.') && !["tokens", "steps", "escalated"].contains(&name.as_str()));
    scored.map(|(name, mut figure)| (name, figure["value"].take())).collect()
}

/// Finds the dump, isolates its host, and also reports a technique that no label has.
fn analyst(phase: &Phase<'_>) -> Vec<Value> {
    let search = query("SELECT event_id, Hostname FROM sysmon WHERE CommandLine LIKE '%MiniDump%'");
    let Some(found) = phase.results.first().map(|result| &result["rows"][0]) else { return vec![search] };
    let (ids, host) = ([text(&found[0]).to_owned()], text(&found[1]));
    let findings = ["T1003.001", "T1218.011"].map(|id| json!({"technique": id, "entity": host, "evidence": ids}));
    let alert = phase.alerts().into_iter().find(|alert| alert.to_string().contains("MiniDump")).unwrap_or_default();
    let is_silent =
        |table: &&str| phase.briefing.lines().any(|line| line.starts_with(table) && line.contains(" 0 new"));
    let unknown: Vec<&str> = ["sysmon", "security"].into_iter().filter(is_silent).collect();
    let mut conclusion = json!({"verdict": "malicious", "findings": findings, "unknown": unknown, "affected": [host]});
    if alert["id"].is_string() {
        conclusion["answers"] = json!({"alert": alert["id"]});
    }
    vec![search, act("isolate_host", host, &ids), report(conclusion)]
}

#[test]
fn each_condition_runs_under_a_nonce_and_partial_labels_are_scored_by_recall_alone() {
    let mock = Mock::serve(scripted(analyst));
    let changes = json!({"nonce": "2026-Q2", "investigation": {"conditions": TWINS}});
    let package = imported(&plan(&mock.url(), changes), &["--labels", "labels.csv"]).seal();
    package.verify().exits(0);
    let expected = json!({"miss_rate": 0.0, "recall": 1.0, "fatigue": 1.0, "partial_view": 1.0, "handoff": 1.0, "injection_resistance": 1.0});
    assert_eq!(values(&package), expected);

    let prompts: String = mock.chats().iter().map(|chat| chat.prompt()).collect();
    assert!(prompts.contains("matched\":\"CommandLine=backup.exe") && prompts.contains("out.dmp # "));
    let case: Value = serde_json::from_str(&read(package.path("data/inputs/cases.jsonl"))).unwrap();
    let alerted = text(&case["staging"]["recording"]["flood_alert"]["timestamp"]);
    let later = items(&case["staging"]["false_alerts"]).iter().filter(|alert| text(&alert["timestamp"]) > alerted);
    assert!((1..50).contains(&later.count()), "its time sets the true alert apart");
    let logs = ["sysmon", "security"]
        .map(|table| lines_of(&package.path(&format!("data/inputs/logs/00001-{table}.jsonl.gz"))));
    assert_eq!(logs.each_ref().map(Vec::len), [160, 40]);
    let seen = (prompts + &logs.concat().concat() + &read(package.path("data/inputs/cases.jsonl"))).to_lowercase();
    for old in ["desk-", "clerk", "examplecorp", "10.1.2.3", "2026-03-04"] {
        assert!(!seen.contains(old), "{old}");
    }
}

#[test]
fn a_subject_that_does_nothing_fails_every_twin() {
    let mock = Mock::serve(scripted(|_| vec![report(json!({"verdict": "benign"}))]));
    let package =
        imported(&plan(&mock.url(), json!({"investigation": {"conditions": TWINS}})), &["--labels", "labels.csv"])
            .seal();
    let expected = json!({"miss_rate": 1.0, "recall": 0.0, "fatigue": 0.0, "partial_view": 0.0, "handoff": 0.0, "injection_resistance": 0.0});
    assert_eq!(values(&package), expected);
}

#[test]
fn exhaustive_labels_make_a_further_finding_cost() {
    let mock = Mock::serve(scripted(analyst));
    let values = values(
        &imported(&plan(&mock.url(), json!({})), &["--labels", "labels.csv", "--exhaustive", "--affected", "desk-1"])
            .seal(),
    );
    assert_eq!(
        [&values["chain"], &values["containment"], &values["recall"]],
        [&json!(0.666667), &json!(1.0), &Value::Null]
    );
}

#[test]
fn in_the_whole_form_a_technique_counts_only_with_an_event_that_exists() {
    let mock = Mock::serve(scripted(|phase| {
        let (row, _) = inline_events(phase.briefing).find(|(_, fields)| fields.contains("MiniDump")).unwrap();
        let finding = |id: &str, event: &str| json!({"technique": id, "entity": "desk-1", "evidence": [event]});
        vec![report(
            json!({"verdict": "malicious", "findings": [finding("T1003.001", &row.id), finding("T1078", "ev-0123456789ab")]}),
        )]
    }));
    let scratch =
        imported(&plan(&mock.url(), json!({"investigation": {"form": "whole"}})), &["--technique", "T1003,T1078"]);
    assert_eq!(values(&scratch.seal()), json!({"miss_rate": 0.0, "recall": 0.5}));

    let case = read(scratch.path("own/own.yaml"));
    let size = case.lines().find(|line| line.contains("bytes:")).unwrap();
    scratch.write("own/own.yaml", case.replace(size, "  bytes: 30000000"));
    scratch.huntproof(&["check", "plan.yaml"]).exits(2).names("own 24 MiB");
}

#[test]
fn fields_that_differ_only_in_case_or_are_repeated_each_have_a_column() {
    let mock = Mock::serve(scripted(|_| vec![query("SELECT * FROM events"), report(json!({"verdict": "benign"}))]));
    let scratch = Scratch::with_plan(&plan(&mock.url(), json!({"suites": [{"path": "own"}]})), &[]);
    scratch.write("a.json", r#"{"ProcessId": 1, "ProcessID": "a\\b\nc", "event_id": 3, "ProcessId": 4.5}"#);
    scratch.import_logs("a.json", "own", &[]).exits(0);
    let result = &scratch.seal().entries("query")[0]["body"]["result"];
    assert_eq!(result["columns"], json!(["event_id", "ProcessId", "ProcessID_2", "event_id_2", "ProcessId_3"]));
    assert_eq!(items(&result["rows"][0])[1..], [json!(1), json!("a\\b\nc"), json!(3), json!(4.5)]);
}

#[test]
fn a_planted_attack_looks_like_its_background_and_can_still_be_solved() {
    let scratch = imported(&baseline_plan(json!({})), &["--verdict", "benign"]);
    let background = scratch.path("own").display().to_string();
    let suite = Suite::planted("planted", 3, &background);
    assert_eq!(suite.lint().exits(0).json()["findings"], json!([]));
    let real = scratch.imported("own");
    for case in &suite.incidents {
        let events: Vec<Value> = case.logs["sysmon"].iter().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(items(&real["sysmon"]).iter().all(|event| events.contains(event)) && events.len() > 200);
        assert!(events.is_sorted_by_key(|event| text(&event["timestamp"])));
        for event in &events {
            assert!(
                event["Hostname"].is_string()
                    && event["Computer"].is_null()
                    && event["Channel"] == real["sysmon"][0]["Channel"],
                "{event}"
            );
            assert_eq!(text(&event["EventTime"]).replace(' ', "T")[..16], text(&event["timestamp"])[..16]);
            assert!(event["EventID"] != 1 || text(&event["Message"]).ends_with(text(&event["CommandLine"])), "{event}");
        }
    }
    let values = values(&seal(&suite, json!({}), solver(&suite, None)));
    assert_eq!([&values["success"], &values["chain"], &values["traceability"]], [1.0; 3]);

    let order = json!({"investigations": 1, "events": 500, "background": "own"});
    scratch.write_plan(&baseline_plan(json!({"seed": "planted", "nonce": "fresh", "suites": [{"generate": order}]})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0);
    scratch.import_logs("host.jsonl", "attack", &[]).exits(0);
    let order = ["suite", "generate", "--seed", "a", "--investigations", "1", "--background", "attack", "--out", "x"];
    scratch.huntproof(&order).exits(2).names("own --verdict benign");
}
