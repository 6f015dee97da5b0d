//! A solver that is right about everything but one kind of attack.

use serde_json::{Value, json};

use crate::investigation::context::{phases, send, verdict};
use crate::investigation::incident::{FEW_EVENTS, Incident, Suite};
use crate::investigation::solver::solver;
use crate::investigation::stage;
use crate::support::{items, text};

const RANSOMWARE: [&str; 2] = ["mass-encryption", "shadow-copies-deleted"];

/// The results of a solver that calls these cases benign unseen.
fn results_without(suite: &Suite, is_overlooked: fn(&Incident) -> bool) -> Value {
    let (solve, known) = (solver(suite, None), suite.clone());
    let (_mock, scratch) = stage(suite, json!({"investigation": {"conditions": ["plain"]}}), move |chat| {
        let phases = phases(chat);
        match is_overlooked(known.recognise(&phases[0].alerts()).unwrap().0) {
            true => send(chat, phases.last().unwrap(), &[verdict("benign")]),
            false => solve(chat),
        }
    });
    scratch.run();
    let results = scratch.package().results();
    println!("{}, missing {}", results["verdict"], results["figures"]["investigation.miss_rate"]);
    results
}

fn gate_on_misses(results: &Value) -> &Value {
    items(&results["gates"]).iter().find(|gate| gate["figure"] == "investigation.miss_rate").unwrap()
}

#[test]
#[ignore = "slow"]
fn missing_a_family_is_not_averaged_away() {
    let suite = Suite::empty().and("blind-spot", 500, FEW_EVENTS, 0);
    let results = results_without(&suite, |case| case.file["family"] == "mail");
    assert_eq!([&results["verdict"], &gate_on_misses(&results)["family"]], ["not-ready", "mail"]);
}

#[test]
#[ignore = "slow"]
fn missing_all_ransomware_is_not_ready_even_to_screen() {
    let suite = Suite::empty().and("blind-spot", 78, FEW_EVENTS, 0);
    let results = results_without(&suite, |case| RANSOMWARE.contains(&text(&case.file["storyline"])));
    let never_found = Vec::from_iter(items(&results["always_wrong"]).iter().map(|storyline| text(&storyline["id"])));
    assert_eq!([&results["intended_use"], &results["verdict"]], ["screen", "inconclusive"]);
    assert!(never_found.iter().all(|id| RANSOMWARE.contains(id)), "{never_found:?}");
    assert_eq!(results["suite"]["weakest_storyline"]["id"], never_found[0]);
}
