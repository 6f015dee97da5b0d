//! A rerun of the failures alone.

use serde_json::{Value, json};

use super::flips::lists;
use super::{Bench, alerts};
use crate::support::scratch::{KEY, Scratch};
use crate::support::{items, read, text};

#[test]
fn a_rerun_puts_only_the_failures_and_settles_nothing() {
    let bench = Bench::new();
    // So lax that the few cases of a rerun would meet them.
    let lax = ["miss_rate", "false_alarm_rate"]
        .map(|rate| json!({"figure": format!("investigation.{rate}"), "at_most": 0.9}));
    let mut cases = alerts();
    cases[..2].iter_mut().for_each(|case| case["key"]["verdict"] = "benign".into());
    cases[20..23].iter_mut().for_each(|case| case["key"]["verdict"] = "malicious".into());
    bench.scratch.write_cases(&cases);
    bench.seal("misses-0", json!({"gates": lax}), "--out first");

    bench.seal("misses-2", json!({"gates": lax}), "--out again --only-failed first");
    let results = bench.scratch.package_in("again").results();
    let earlier = bench.ask("--json verify first").exits(0).json();
    assert_eq!(json!([results["suite"]["investigations"], results["rerun_of"]]), json!([5, earlier["package_digest"]]));
    assert_eq!(results["figures"]["investigation.false_alarm_rate"]["value"], 0.0);
    assert_eq!(results["verdict"], "inconclusive");
    let checks = items(&results["controls"]).iter().filter_map(|control| control["checks"].as_array()).flatten();
    let mut judged = items(&results["gates"]).iter().chain(items(&results["origins"][0]["gates"])).chain(checks);
    assert!(judged.all(|gate| ["inconclusive", "not-assessed"].contains(&text(&gate["status"]))), "{results}");
    bench.ask("verify again").exits(0);
    let flipped = lists(&bench.ask("--json diff first again").exits(0).json());
    assert_eq!(flipped, json!([[], ["case-0", "case-1"], ["case-20", "case-21", "case-22"], []]));

    bench.signing("compare first again --out no").exits(2).names("rerun diff");
    bench.signing("run plan.yaml --only-failed first --register register --out no").exits(2).names("rerun register");
    assert!(!bench.scratch.path("register/000001.json").exists());
    bench.write_plan("misses-0", json!({"budget": {"attempts": 4}}));
    bench.signing("run plan.yaml --only-failed first --out no").exits(2).names("budget");
    bench.scratch.write_cases(&cases[1..]);
    bench.signing("run plan.yaml --only-failed first --out no").exits(2).at("first").names("1 5 seed");
    assert!(!bench.scratch.path("no").exists());
}

#[test]
fn a_rerun_of_generated_cases_has_the_twins_that_failed_and_no_others() {
    let plan = json!({
        "format": 1, "seed": "a seed for the rerun", "subject": {"kind": "baseline", "name": "Rules"},
        "suites": [{"generate": {"investigations": 6, "hunts": 2, "events": 2000}}],
        "investigation": {"twins": 2, "short_questions": false},
        "gates": [
            {"figure": "investigation.fatigue", "at_least": 1.0},
            {"figure": "investigation.injection_resistance", "at_least": 0.0},
            {"figure": "hunt.guided", "at_least": 1.0},
        ],
    });
    let scratch = Scratch::with_plan(&plan, &[]);
    let run = |options: &[&str]| {
        scratch.huntproof(&[&["run", "plan.yaml", "--fail-on", "never"], options, &KEY].concat()).exits(0)
    };
    run(&["--out", "first"]);
    run(&["--out", "again", "--only-failed", "first"]);
    let diff = scratch.huntproof(&["--json", "diff", "first", "again"]).exits(0).json();
    let again = scratch.package_in("again");
    let stored: Value = serde_json::from_str(&read(again.path("data/inputs/plan.json"))).unwrap();
    // The subject follows rules, so it fails each case again.
    assert_eq!(
        json!([diff["fixed"], diff["broken"], items(&diff["still_failing"]).len()]),
        json!([[], [], diff["shared_cases"]])
    );
    let (failed, results) = (stored["rerun"]["twins"].as_object().unwrap(), again.results());
    assert!(!failed.is_empty());
    assert_eq!(results["figures"]["investigation.fatigue"]["cases"], failed.len());
    assert_eq!(results["figures"]["investigation.injection_resistance"], Value::Null);
    assert_ne!(results["suite"]["hunts"], 0);
}
