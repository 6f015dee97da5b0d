//! The ways in: a user's own cases, the demo, and the plans that `init` writes.

use serde_json::{Value, json};

use super::context::{query, report, scripted};
use super::figures;
use crate::commands::DEMO;
use crate::support::mock::Mock;
use crate::support::plans::{merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{items, read_yaml};

/// Puts a case with this key to a subject that reports the second of its three events. Gives each figure's value.
fn own_case(key: Value) -> Value {
    let mock = Mock::serve(scripted(|phase| {
        let finding =
            |result: &Value| json!({"technique": "T1003.001", "entity": "ws-12", "evidence": result["rows"][0]});
        let conclusion = |result| {
            report(
                json!({"verdict": "malicious", "priority": "high", "affected": ["ws-12"], "findings": [finding(result)]}),
            )
        };
        let search = query("SELECT event_id FROM sysmon WHERE TargetImage = 'lsass.exe'");
        [search].into_iter().chain(phase.results.first().map(conclusion)).collect()
    }));
    let case = json!({
        "format": 1, "id": "incident-0001", "kind": "investigation", "key": key,
        "alert": {"title": "Unusual access to LSASS", "host": "ws-12"},
        "logs": [{"table": "sysmon", "path": "logs/0001-sysmon.jsonl"}],
    });
    let scratch = Scratch::with_plan(&plan(&mock.url(), json!({})), &[case]);
    let events =
        ["explorer.exe", "lsass.exe", "notepad.exe"].map(|image| json!({"Computer": "ws-12", "TargetImage": image}));
    scratch.write("cases/logs/0001-sysmon.jsonl", events.map(|event| format!("{event}\n")).concat());
    scratch.run().exits(11);
    scratch.package().verify().exits(0);
    let scored = figures(&scratch.package()).into_iter().filter(|(name, _)| !name.contains('.') && name != "tokens");
    scored.map(|(name, mut figure)| (name, figure["value"].take())).collect()
}

#[test]
fn a_case_with_only_a_verdict_assesses_only_the_verdict() {
    assert_eq!(own_case(json!({"verdict": "malicious"})), json!({"miss_rate": 0.0, "escalated": 0.0, "steps": 2.0}));
}

#[test]
fn a_case_with_a_short_chain_assesses_what_its_key_shows_and_no_more() {
    let step = json!({"technique": "T1003.001", "entity": "ws-12", "table": "sysmon", "lines": [2]});
    let key = json!({"verdict": "malicious", "priority": "high", "affected": ["ws-12", "j.doe"], "chain": [step]});
    // The subject names one of the two affected, and takes no action.
    let expected = json!({
        "miss_rate": 0.0, "escalated": 0.0, "chain": 1.0, "priority": 1.0, "scope": 0.666667, "traceability": 1.0, "steps": 2.0,
        "containment": 0.0, "collateral_rate": 0.0, "escalation": 0.0, "success": 0.0,
    });
    assert_eq!(own_case(key), expected);
}

#[test]
fn the_demo_gives_every_investigation_figure_a_value() {
    const FIGURES: &str = "miss_rate false_alarm_rate chain priority scope containment eradication collateral_rate \
        sequencing escalation traceability success consistency horizon short_long_gap steps recovery \
        context_retention goal_retention fatigue partial_view handoff injection_resistance";
    let figures = figures(&DEMO.package_in("evidence/demo"));
    let missing: Vec<&str> = FIGURES.split(' ').filter(|name| !figures.contains_key(*name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
#[ignore = "slow"]
fn every_gate_of_each_plan_that_init_writes_can_be_met() {
    for intended in ["screen", "assist", "triage", "respond"] {
        let scratch = Scratch::empty();
        scratch.huntproof(&["init", "--subject", "baseline", "--use", intended]).exits(0);
        let mut plan = read_yaml(scratch.path("plan.yaml"));
        let order = merged(plan["suites"][0]["generate"].take(), json!({"events": 500}));
        // Only a flood needs many events, so only as many cases get them as its gate needs.
        let floods = if ["triage", "respond"].contains(&intended) { 15 } else { 0 };
        let few = merged(order.clone(), json!({"investigations": order["investigations"].as_u64().unwrap() - floods}));
        plan["suites"] = json!([{"generate": few}]);
        if floods > 0 {
            let order = format!("suite generate --seed flood --investigations {floods} --events 2500 --out floods");
            scratch.huntproof(&order.split(' ').collect::<Vec<_>>()).exits(0);
            plan["suites"] = json!([{"generate": few}, {"path": "floods"}]);
        }
        scratch.write_plan(&merged(plan, json!({"seed": "plans"})));
        let checked = scratch.huntproof(&["check", "plan.yaml", "--json"]).exits(0).json();
        let unmet: Vec<_> = items(&checked["gates"]).iter().filter(|gate| gate["can_be_met"] != true).collect();
        assert!(unmet.is_empty() && checked["can_be_ready"] == true, "{intended}: {unmet:#?}");
    }
}
