//! Packages that are validly signed, by a stranger who made their contents hostile.

use serde_json::{Value, json};

use super::{ESCAPES, copy, refused};
use crate::support::forge::{Forgery, LEDGER};
use crate::support::plans::hunt;
use crate::support::{files, items, sha256, text};

const PLAN: &str = "data/inputs/plan.json";
const CASES: &str = "data/inputs/cases.jsonl";
const RESULTS: &str = "data/results.json";

#[test]
fn a_key_that_is_given_twice_is_refused() {
    for (name, old, new, fault) in [
        (PLAN, "\"parameters\": {}", r#""parameters": {"a": "1", "a": "2"}"#, "duplicate field `a`"),
        (CASES, "\"key\":{", r#""key":{"malware":[],"#, "duplicate field `malware`"),
        (RESULTS, "{", "{\"verdict\": \"ready\",", "results.json:1: it says"),
        (LEDGER, "\"kind\":", "\"kind\":\"text\",\"kind\":", "entry 0 is not an entry"),
        (LEDGER, "\"output\":{", r#""output":{"b":1,"b":2,"#, "is not an entry: duplicate field `b`"),
    ] {
        refused(copy().replace(name, old, new).reseal(), fault);
    }
}

#[test]
fn yaml_in_place_of_an_input_is_not_expanded() {
    let forgery = copy();
    let level = |depth: usize| format!("a{depth}: &a{depth} [{}]\n", format!("*a{},", depth - 1).repeat(9));
    forgery.write(PLAN, format!("format: 1\nformat: 1\na0: &a0 [0]\n{}", (1..30).map(level).collect::<String>()));
    refused(forgery.reseal(), "plan.json:1: ");
}

#[test]
fn deep_nesting_is_refused() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (name, place, fault) in [
        (LEDGER, "\"output\":", "is not an entry"),
        (CASES, "\"alert\":", "cases.jsonl:2: "),
        (PLAN, "\"extra\": ", "plan.json:"),
        (RESULTS, "\"figures\": ", "results.json:"),
    ] {
        refused(
            copy().replace(name, &format!("{place}{{"), &format!("{place}{{\"deep\":{deep}}},\"other\":{{")).reseal(),
            fault,
        );
    }
}

#[test]
fn escapes_in_what_a_fault_quotes_are_spelled_out() {
    let fault = r"\u{1b}[2J";
    refused(copy().edit_json(PLAN, |plan| plan[ESCAPES] = json!(1)).reseal(), fault);
    refused(copy().edit_json(RESULTS, |results| results[ESCAPES] = json!(ESCAPES)).reseal(), fault);
    refused(copy().edit_entries(|entries| entries[1]["kind"] = json!(ESCAPES.repeat(10_000))).reseal(), fault);
    refused(copy().replace("data/results.csv", ",", ESCAPES).reseal(), fault);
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
    refused(&with_cases(1, u32::MAX.into()), "`trials` is out of range");
    refused(&with_cases(100, 100), "it is too short for the 20000 attempts");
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
    let verification = with_log(b"another log").package().ask("verify", &["--json"]).exits(3).json();
    let faults = items(&verification["checks"]).iter().flat_map(|check| items(&check["faults"]));
    assert_eq!(faults.filter(|fault| text(fault).ends_with("it is not the log that its case names")).count(), 1);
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
    let fault = "is a reply that its attempt had no turn for";
    refused(&asked_again("case-0/direct/1/malware", 1), fault);
    refused(&asked_again("case-0/guided/1/malware", 10), fault);
}
