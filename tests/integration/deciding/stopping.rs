use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{cases, obeys, screening, staged};
use crate::support::forge::Forgery;
use crate::support::mock::{Mock, Response};
use crate::support::scratch::{RUN, Scratch};
use crate::support::{items, text};

const POOR: [(&str, &str, usize); 2] = [("benign", "benign", 20), ("malicious", "benign", 60)];

#[test]
fn a_run_stops_once_no_later_case_could_save_the_subject_and_verify_holds_it_to_that() {
    let (mock, scratch) = staged(json!({"stop_early": true}), &POOR);
    scratch.run().exits(10).tells("stopped early");
    let (package, results) = (scratch.package(), scratch.package().results());
    let (stop, made) = (&results["stopped_early"], mock.calls());
    let expected =
        json!({"figure": "investigation.miss_rate", "cases": made, "planned_cases": 80, "attempts_saved": 80 - made});
    assert_eq!(*stop, expected);
    // Only 19 misses or more of all 60 attacks lie wholly above 20%.
    let misses = package.figure("investigation.miss_rate");
    assert!(made <= 40 && misses["cases"].as_u64() >= Some(19), "{made} {misses}");
    assert_eq!(misses["outcomes"], json!({"answered": misses["cases"]}));
    package.verify().exits(0);

    // The holder of the key makes it seem to have stopped a look sooner.
    let case = |entry: &Value| entry["attempt"].as_str().map(|id| id.split('/').next().unwrap().to_owned());
    let last: Vec<Option<String>> = package.entries("end").iter().rev().take(8).map(case).collect();
    let forgery = Forgery::of(&scratch);
    forgery.edit_entries(|entries| {
        entries.retain(|entry| !last.contains(&case(entry)));
        let counts = &mut entries.last_mut().unwrap()["body"];
        (counts["attempts"], counts["replies"]) = ((made - 8).into(), (made - 8).into());
    });
    forgery.rechain().reseal().verify().exits(3).says("has no ending");
}

#[test]
fn a_run_that_was_carried_on_past_its_stop_does_not_verify() {
    let (mock, stopped) = staged(json!({"stop_early": true}), &POOR);
    assert!(stopped.seal().results()["stopped_early"].is_object());
    let whole = Scratch::with_plan(&screening(&mock, json!({})), &cases(&POOR)).seal();

    // The holder of the key puts all 80 attempts under the opening of the plan that stops.
    let forgery = Forgery::of(&stopped);
    forgery.edit_entries(|entries| {
        entries.truncate(1);
        entries.extend(whole.ledger().into_iter().skip(1));
    });
    forgery.rechain().reseal().checks().passes("chain").exits(3).says("belongs to no attempt");
}

#[test]
fn a_subject_that_could_still_pass_runs_to_the_end() {
    let kinds = [("malicious", "benign", 8), ("malicious", "malicious", 16), ("benign", "benign", 8)];
    let (mock, scratch) = staged(json!({"stop_early": true}), &kinds);
    scratch.run().exits(11);
    assert_eq!((scratch.package().results().get("stopped_early"), mock.calls()), (None, 32));
    scratch.package().verify().exits(0);
}

#[test]
fn a_run_that_was_paused_stops_at_the_same_case_and_clears_no_narrower_use() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = is_down.clone();
    let mock = Mock::serve(move |chat| match chat.number >= 11 && down.load(Ordering::SeqCst) {
        true => Response::error(401, "The key has expired."),
        false => obeys(chat),
    });
    // It misses 12% of the attacks, which would pass `screen`.
    let kinds = [("malicious", "benign", 24), ("malicious", "malicious", 176), ("benign", "benign", 24)];
    let changes = json!({"stop_early": true, "intended_use": "triage", "investigation": {"conditions": ["plain"]}});
    let plan = screening(&mock, changes);
    let [paused, whole] = [(); 2].map(|()| Scratch::with_plan(&plan, &cases(&kinds)));
    paused.run().pauses();
    is_down.store(false, Ordering::SeqCst);
    let [resumed, unbroken] = [paused, whole].map(|scratch| scratch.seal().results());
    assert!(resumed["stopped_early"].is_object() && resumed["stopped_early"] == unbroken["stopped_early"], "{resumed}");
    let screen = &resumed["uses"][0];
    assert_eq!((text(&screen["verdict"]), items(&screen["gates"]).len()), ("inconclusive", 0));
    assert!(items(&resumed["controls"]).iter().all(|control| control["status"] != "supported"));
}

#[test]
fn a_register_refuses_a_plan_that_may_stop_early() {
    let (mock, scratch) = staged(json!({"stop_early": true}), &POOR);
    for command in [&RUN[..], &["check", "plan.yaml"]] {
        scratch.huntproof(&[command, &["--register", "register"]].concat()).exits(2).names("stop_early");
    }
    assert!(mock.calls() == 0 && !scratch.path("register").exists() && !scratch.path("package").exists());
}
