use serde_json::{Value, json};

use super::staged;
use crate::support::items;

/// It misses 12 of 120 attacks: 5.3% to 16.8%, which passes 20%, straddles 15% and fails 5%.
const KINDS: [(&str, &str, usize); 3] =
    [("malicious", "malicious", 108), ("malicious", "benign", 12), ("benign", "benign", 12)];

fn verdicts(results: &Value) -> Value {
    items(&results["uses"]).iter().map(|each| each["verdict"].clone()).collect()
}

fn gates(misses: f64, false_alarms: f64) -> Value {
    json!({"gates": [
        {"figure": "investigation.miss_rate", "at_most": misses},
        {"figure": "investigation.false_alarm_rate", "at_most": false_alarms},
    ]})
}

#[test]
fn one_run_judges_each_use_and_says_what_the_next_lacks() {
    let (_mock, scratch) = staged(json!({"intended_use": "triage"}), &KINDS);
    scratch.run().exits(10).tells("pilot assist");
    let results = scratch.package().results();
    assert_eq!(verdicts(&results), json!(["ready", "inconclusive", "not-ready", "not-ready"]));
    assert_eq!(results["highest_use"], "screen");
    let lacking = items(&results["uses"][1]["gates"]);
    assert_eq!((&lacking[0]["at_most"], &lacking[0]["status"]), (&json!(0.15), &json!("inconclusive")));
    assert!(lacking[0]["more_cases"].as_u64() > Some(0), "{lacking:?}");
    assert!(lacking[1..].iter().all(|gate| gate["status"] == "not-assessed") && lacking.len() == 6, "{lacking:?}");
    scratch.package().verify().exits(0);
}

#[test]
fn a_plans_stricter_gates_bind_each_wider_use_and_weaker_ones_clear_none() {
    let (_mock, stricter) = staged(gates(0.01, 0.4), &KINDS);
    let results = stricter.seal().results();
    assert_eq!((verdicts(&results), results.get("highest_use")), (Value::from(vec!["not-ready"; 4]), None));

    let (_mock, weaker) = staged(gates(0.2, 0.5), &KINDS);
    let results = weaker.seal().results();
    assert_eq!((&results["verdict"], results.get("uses"), results.get("highest_use")), (&json!("ready"), None, None));
}
