//! What users stored with a release opens in every later one.

use huntproof::{Expectations, verify};
use serde_json::{Value, json};

use crate::support::scratch::{RUN, Scratch};
use crate::support::snapshot::snapshot;
use crate::support::{files, items, read, read_yaml, repository};

/// Frozen: a change that needs other fixtures needs a new format.
const FIXTURES: &str = "tests/fixtures/format-1";

fn copy_of_fixtures() -> Scratch {
    let scratch = Scratch::empty();
    files(&repository(FIXTURES)).into_iter().for_each(|(name, bytes)| scratch.write(&name, bytes));
    scratch
}

fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// A later release may add fields, but keeps every value that was written.
#[track_caller]
fn assert_keeps(stored: &Value, written: &Value, at: &str) {
    match written {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| assert_keeps(&stored[name], value, &format!("{at}/{name}")));
        }
        Value::Array(list) => {
            assert_eq!(items(stored).len(), list.len(), "{at}");
            items(stored).iter().zip(list).for_each(|(stored, written)| assert_keeps(stored, written, at));
        }
        // A package gives logs names of its own.
        _ if at.ends_with("/logs/path") => {}
        _ => assert_eq!(stored, written, "{at}"),
    }
}

#[test]
fn the_committed_schemas_are_the_programs() {
    let scratch = Scratch::empty();
    for format in ["plan", "case", "ledger-entry", "results", "register-entry"] {
        let file = format!("evidence/{format}.schema.json");
        let committed: Value = serde_json::from_str(&read(repository(&file))).unwrap();
        let printed = scratch.huntproof(&["schema", format]).exits(0).json();
        assert!(printed == committed, "if format 1 still opens, run: huntproof schema {format} > {file}");
    }
}

#[test]
fn a_package_of_format_1_verifies_through_the_library() {
    let verification = verify(&repository("evidence/format-1.zip"), &Expectations::default()).unwrap();
    assert_eq!(verification.faults().collect::<Vec<_>>(), Vec::<&str>::new());
    assert!(verification.is_verified());
    assert_eq!(verification.verdict(), Some("inconclusive"));
}

#[test]
fn a_plan_and_a_suite_of_format_1_run_whole_and_add_to_their_register() {
    let scratch = copy_of_fixtures();
    assert_eq!(scratch.huntproof(&["suite", "lint", "suite", "--json"]).exits(0).json()["cases"], 4);
    scratch.huntproof(&["keygen", "--name", "Test Signer", "--out", "keys"]).exits(0);
    scratch.huntproof(&[&RUN[..], &["--register", "register", "--fail-on", "never"]].concat()).exits(0);
    let package = scratch.package();
    let plan = serde_json::from_str(&read(package.path("data/inputs/plan.json"))).unwrap();
    assert_keeps(&plan, &read_yaml(scratch.path("plan.yaml")), "plan");
    let stored: Vec<Value> = json_lines(&read(package.path("data/inputs/cases.jsonl"))).collect();
    let in_yaml = ["suite/hunt.yaml", "suite/attack.yaml"].map(|name| read_yaml(scratch.path(name)));
    for case in in_yaml.into_iter().chain(json_lines(&read(scratch.path("suite/alerts.jsonl")))) {
        assert_keeps(stored.iter().find(|each| each["id"] == case["id"]).unwrap(), &case, "case");
    }
    let results = package.results();
    assert_eq!(results["run"]["outcomes"], json!({"answered": 13}));
    assert_keeps(&results["register"], &json!({"run": 3, "previous": {"run": 2}}), "link");
}

#[test]
fn a_plan_of_format_1_for_a_product_is_read_as_it_was() {
    let checked = copy_of_fixtures().huntproof(&["check", "product.yaml", "--json"]).exits(0).json();
    assert_keeps(&checked, &json!({"attempts": 7, "calls": 7}), "check");
}

#[test]
fn a_register_of_format_1_gives_the_status_that_it_gave() {
    let scratch = copy_of_fixtures();
    let command = ["register", "status", "register", "--as-of", "2026-04-30", "--trust", "register.crt"];
    snapshot("register-status", &scratch.huntproof(&command).exits(11).printed());
    let status = scratch.huntproof(&[&command[..], &["--json"]].concat()).exits(11).json();
    let paired = |cases: u32| json!({"movement": "none-shown", "difference": {"cases": cases}});
    let expected = json!({
        "head": "fe9f733d79e97104b045359b11ac2b24734ef5d1cd12eb894b26714cea14ca45",
        "entries": 6,
        "next_due": "2026-07-13",
        "pins": [{"run": 1, "reason": "Accepted at purchase."}],
        "runs": [{"verdict": "inconclusive"}, {"verdict": "inconclusive"}],
        "latest": {"baseline": 1, "figures": [paired(3), paired(1), paired(1)]},
        "items": [{"accepted_until": "2026-06-30", "overdue": false}, {"overdue": true}, {"overdue": true}],
    });
    assert_keeps(&status, &expected, "status");
}
