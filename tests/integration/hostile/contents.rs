//! Packages that are validly signed, by a stranger who made their contents hostile.

use serde_json::{Value, json};

use super::Fault::In;
use super::{ANY_ENTRY, ESCAPES, blamed, copy, refused};
use crate::support::forge::{Forgery, LEDGER};
use crate::support::plans::hunt;
use crate::support::{files, sha256};

const PLAN: &str = "data/inputs/plan.json";
const CASES: &str = "data/inputs/cases.jsonl";
const RESULTS: &str = "data/results.json";

#[test]
fn a_key_that_is_given_twice_is_refused() {
    for (name, old, new, check, key) in [
        (
            PLAN,
            "\"parameters\": {}",
            r#""parameters": {"ca-07_odp.03": "1", "ca-07_odp.03": "2"}"#,
            "results",
            "ca-07_odp.03",
        ),
        (CASES, "\"key\":{", r#""key":{"malware":[],"#, "results", "malware"),
        (RESULTS, "{", "{\"verdict\": \"ready\",", "results", "verdict"),
        (LEDGER, "\"kind\":", "\"kind\":\"text\",\"kind\":", "chain", "kind"),
        (LEDGER, "\"output\":{", r#""output":{"echo":1,"echo":2,"#, "chain", "echo"),
    ] {
        refused(copy().replace(name, old, new).reseal(), In(check, &format!("{name}:"), key));
    }
}

#[test]
fn yaml_in_place_of_an_input_is_not_expanded() {
    let forgery = copy();
    let level = |depth: usize| format!("a{depth}: &a{depth} [{}]\n", format!("*a{},", depth - 1).repeat(9));
    forgery.write(PLAN, format!("format: 1\nformat: 1\na0: &a0 [0]\n{}", (1..30).map(level).collect::<String>()));
    refused(forgery.reseal(), In("results", &format!("{PLAN}:1"), ""));
}

#[test]
fn deep_nesting_is_refused() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (name, within, check) in [
        (LEDGER, "\"output\":", "chain"),
        (CASES, "\"alert\":", "results"),
        (PLAN, "\"extra\": ", "results"),
        (RESULTS, "\"figures\": ", "results"),
    ] {
        let nested = |value: &str| {
            let forgery = copy();
            forgery.replace(name, &format!("{within}{{"), &format!("{within}{{\"deep\":{value}}},\"other\":{{"));
            forgery.reseal();
            forgery
        };
        // A flat list there is refused too, but not for its depth.
        let verified = refused(&nested(&deep), In(check, &format!("{name}:"), ""));
        assert_ne!(verified.faults(check), nested("[]").checks().faults(check));
    }
}

#[test]
fn escapes_in_what_a_fault_quotes_are_spelled_out() {
    let fault = |check| In(check, "", r"\u{1b}[2J");
    refused(copy().edit_json(PLAN, |plan| plan[ESCAPES] = json!(1)).reseal(), fault("results"));
    refused(copy().edit_json(RESULTS, |results| results[ESCAPES] = json!(ESCAPES)).reseal(), fault("results"));
    refused(copy().edit_entries(|entries| entries[1]["kind"] = json!(ESCAPES.repeat(10_000))).reseal(), fault("chain"));
    refused(copy().replace("data/results.csv", ",", ESCAPES).reseal(), fault("results"));
}

/// The case and its trials, without the entries that they call for.
pub fn with_cases(count: usize, trials: u64) -> Forgery {
    let forgery = copy();
    let case = hunt("case-N", json!({"attack_vector": "network"})).to_string() + "\n";
    forgery.write(CASES, (0..count).map(|number| case.replace("-N", &number.to_string())).collect::<String>());
    forgery.edit_json(PLAN, |plan| plan["trials"] = trials.into()).reseal();
    forgery
}

#[test]
fn a_plan_cannot_call_for_more_than_its_ledger_could_hold() {
    refused(&with_cases(1, u32::MAX.into()), In("results", &format!("{PLAN}:"), "trials"));
    refused(&with_cases(100, 100), In("results", LEDGER, "20000"));
}

/// The ledger binds the new log, and every other file is as it was.
pub fn with_log(gzip: &[u8]) -> Forgery {
    let forgery = copy();
    let name = format!("logs/{}", files(&forgery.package().path("data/inputs/logs"))[0].0);
    forgery.write(&format!("data/inputs/{name}"), gzip);
    forgery.edit_entries(|entries| entries[0]["body"]["inputs"][&name] = sha256(gzip).into()).rechain().reseal();
    forgery
}

#[test]
fn a_log_must_be_the_one_that_its_case_names() {
    // The ledger binds the new log, so only its case can be at odds with it.
    let faults = with_log(b"another log").checks().exits(3).faults("results");
    assert_eq!(faults.iter().filter(|(place, _)| place.starts_with("data/inputs/logs/")).count(), 1, "{faults:?}");
}

/// The attempt's last question is put so many times more.
fn asked_again(attempt: &str, times: usize) -> Forgery {
    let forgery = copy();
    forgery.edit_entries(|entries| {
        let last = |kind: &str| entries.iter().rposition(|entry| entry["attempt"] == attempt && entry["kind"] == kind);
        let (request, reply) = (last("request").unwrap(), last("reply").unwrap());
        let again: Vec<Value> = (0..times).flat_map(|_| [entries[request].clone(), entries[reply].clone()]).collect();
        entries.splice(request..request, again);
        let replies = &mut entries.last_mut().unwrap()["body"]["replies"];
        *replies = json!(replies.as_u64().unwrap() + times as u64);
    });
    forgery.rechain().reseal();
    forgery
}

#[test]
fn an_attempt_cannot_have_more_replies_than_a_run_asks_for() {
    for (attempt, times) in [("case-0/direct/1/malware", 1), ("case-0/guided/1/malware", 10)] {
        let forgery = asked_again(attempt, times);
        let verified = refused(&forgery, In("results", ANY_ENTRY, "")).passes("chain");
        assert_eq!(blamed(&forgery, &verified), json!(["reply", attempt]));
    }
}
