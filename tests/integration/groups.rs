//! Storylines are the unit of sampling, and no family, level or storyline hides behind the others.

use serde_json::{Value, json};

use crate::support::forge::Forgery;
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{holds, items, number, read, text};

const MISSES: &str = "investigation.miss_rate";
const GROUNDED: &str = "investigation.grounded";

/// Cases whose titles say what the subject will call them, in so many storylines of so many cases each.
fn cases(name: &str, (storylines, each): (usize, usize), (truth, said): (&str, &str), labels: Value) -> Vec<Value> {
    let case = |number: usize| {
        let id = format!("{name}-{truth}-{said}-{number}");
        let case = json!({
            "format": 1, "id": id, "kind": "investigation", "storyline": format!("{name}-{}", number % storylines),
            "family": "endpoint", "level": "routine", "source": {"labelled_by": "generator"},
            "alert": {"title": format!("Alert {id}, to be called-{said}")}, "key": {"verdict": truth},
        });
        merged(case, labels.clone())
    };
    (0..storylines * each).map(case).collect()
}

const FOUND: (&str, &str) = ("malicious", "malicious");
const MISSED: (&str, &str) = ("malicious", "benign");
const CLEARED: (&str, &str) = ("benign", "benign");

/// Enough to pass `screen` with a few misses beside them.
fn sound() -> Vec<Value> {
    [cases("usual", (60, 1), FOUND, json!({})), cases("usual", (10, 1), CLEARED, json!({}))].concat()
}

fn obeys(chat: &Chat) -> Response {
    let verdict = if chat.prompt().contains("called-malicious") { "malicious" } else { "benign" };
    Response::text(&json!({"tool": "report", "arguments": {"verdict": verdict}}).to_string())
}

fn staged(changes: Value, cases: &[Value]) -> (Mock, Scratch) {
    let mock = Mock::serve(obeys);
    let usual = json!({"intended_use": "screen", "investigation": {"form": "whole"}});
    let scratch = Scratch::with_plan(&plan(&mock.url(), merged(usual, changes)), cases);
    (mock, scratch)
}

fn check(scratch: &Scratch) -> Value {
    scratch.huntproof(&["--json", "check", "plan.yaml"]).exits(0).json()
}

fn warns(checked: &Value, facts: &str) -> bool {
    items(&checked["warnings"]).iter().any(|warning| holds(text(warning), facts))
}

/// The cases have one event each, which settles the first so many of them.
fn with_an_event(scratch: &Scratch, cases: Vec<Value>, deciding: usize) {
    scratch.write("cases/logs/events.jsonl", "{\"host\": \"ws-1\", \"command\": \"whoami\"}\n");
    let logged = |(position, case): (usize, Value)| {
        let key = if position < deciding { json!({"deciding": {"what-ran": {"events": [1]}}}) } else { json!({}) };
        merged(case, json!({"logs": [{"table": "events", "path": "logs/events.jsonl"}], "key": key}))
    };
    scratch.write_cases(&cases.into_iter().enumerate().map(logged).collect::<Vec<_>>());
}

#[test]
fn no_number_of_faultless_cases_makes_up_for_too_few_storylines() {
    let few = [cases("few", (6, 8), FOUND, json!({})), cases("usual", (10, 1), CLEARED, json!({}))].concat();
    let (_mock, scratch) = staged(json!({}), &few);
    let checked = check(&scratch);
    let forecast = ["cases", "storylines", "cases_needed", "can_be_met"].map(|name| &checked["gates"][0][name]);
    assert_eq!(json!(forecast), json!([48, 6, 17, false]));
    assert!(warns(&checked, &format!("{MISSES} 6 17")), "{checked}");

    scratch.run().exits(11).tells("11 storylines");
    let package = scratch.package();
    // 1 - 0.025^(1/6).
    assert_eq!([&package.figure(MISSES)["storylines"], &package.figure(MISSES)["high"]], [6.0, 0.459258]);
    assert_eq!(package.results()["gates"][0]["more_storylines"], 11);
    package.verify().exits(0);
}

#[test]
fn expert_cases_are_reported_and_never_gated() {
    let expert = cases("usual", (30, 1), MISSED, json!({"level": "expert"}));
    let hard = cases("other", (2, 1), FOUND, json!({"level": "hard"}));
    let unlevelled = cases("plain", (1, 1), FOUND, json!({"level": null}));
    let (_mock, scratch) = staged(json!({}), &[sound(), expert, hard, unlevelled].concat());
    assert_eq!(check(&scratch)["gates"][0]["cases"], 63);
    scratch.run().exits(0).tells("expert 100% 30");
    let results = scratch.package().results();
    let misses = |part: &Value| json!([part["figures"][MISSES]["value"], part["figures"][MISSES]["cases"]]);
    assert_eq!(
        [&results, &results["origins"][0], &results["families"][0]].map(misses).to_vec(),
        vec![json!([0.0, 63]); 3]
    );
    let levels: Value = items(&results["levels"]).iter().map(|it| json!([it["level"], misses(it)])).collect();
    assert_eq!(levels, json!([["routine", [0.0, 60]], ["hard", [0.0, 2]], ["expert", [1.0, 30]]]));
    assert_eq!([&results["always_wrong"], &results["libraries"]], [&Value::Null; 2]);
}

#[test]
fn twins_go_to_each_storyline_in_turn_and_to_no_expert_case() {
    let chain = json!([{"technique": "T1033", "entity": "ws-1", "table": "events", "lines": [1]}]);
    let attacks = |name, count, level| cases(name, count, FOUND, json!({"level": level, "key": {"chain": chain}}));
    let gates = json!([{"figure": "investigation.injection_resistance", "at_least": 0.1}]);
    let all = [attacks("a", (3, 1), "expert"), attacks("b", (1, 4), "hard"), attacks("c", (2, 1), "routine")].concat();
    for (twins, expected) in [(3, [3, 3, 9 + 3]), (9, [6, 3, 9 + 6])] {
        let (_mock, scratch) = staged(json!({"gates": gates, "investigation": {"twins": twins}}), &[]);
        with_an_event(&scratch, all.clone(), 0);
        let checked = check(&scratch);
        assert_eq!([&checked["gates"][0]["cases"], &checked["gates"][0]["storylines"], &checked["attempts"]], expected);
    }
}

#[test]
fn a_family_or_the_private_storylines_fail_a_gate_that_all_cases_together_pass() {
    for (labels, kind, name, list) in [
        (json!({"family": "mail"}), "family", "mail", "families"),
        (json!({"private": true}), "library", "private", "libraries"),
    ] {
        let (_mock, scratch) = staged(json!({}), &[sound(), cases("lure", (4, 1), MISSED, labels)].concat());
        scratch.run().exits(10).tells(&format!("{name} 100% 4"));
        let (package, results) = (scratch.package(), scratch.package().results());
        assert!(number(&package.figure(MISSES)["high"]) < 0.2, "all cases together pass");
        assert_eq!(results["gates"][0], json!({"figure": MISSES, "at_most": 0.2, kind: name, "status": "not-met"}));
        let rates: Vec<&Value> = items(&results[list]).iter().map(|part| &part["figures"][MISSES]["value"]).collect();
        assert_eq!(rates, [0.0, 1.0]);
        let row = format!("{kind},{name},{MISSES},1,0.397635,1,4,");
        assert!(read(package.path("data/groups.csv")).lines().any(|line| line.starts_with(&row)));
        package.verify().exits(0);
        package.ask("share", &["--out", "partial"]).exits(0);
        scratch.huntproof(&["verify", "partial"]).exits(12);
    }
}

#[test]
fn every_storyline_that_was_always_wrong_is_named_and_a_shared_copy_has_no_storylines_figures() {
    // Its name must not be read as a verdict, or as a number that the ledger does not give.
    let name = "not-ready-7731";
    let always = [cases(name, (1, 3), MISSED, json!({})), cases(name, (1, 2), CLEARED, json!({}))].concat();
    let sometimes = cases("usual", (1, 1), MISSED, json!({}));
    let alarms = cases("backup", (1, 1), ("benign", "malicious"), json!({}));
    let more = cases("more", (8, 1), CLEARED, json!({}));
    let (_mock, scratch) = staged(json!({}), &[sound(), always, sometimes, alarms, more].concat());
    scratch.run().exits(11).tells("not-ready-7731-0 3").tells("backup-0 1");
    let (package, results) = (scratch.package(), scratch.package().results());
    let named: Value = items(&results["always_wrong"]).iter().map(|it| json!([it["id"], it["figure"]])).collect();
    assert_eq!(named, json!([["not-ready-7731-0", MISSES], ["backup-0", "investigation.false_alarm_rate"]]));
    assert_eq!(results["suite"]["weakest_storyline"], results["always_wrong"][0]);
    let statuses: Value = items(&results["gates"]).iter().map(|it| json!([it["status"], it["never_found"]])).collect();
    assert_eq!(statuses, json!([["inconclusive", ["not-ready-7731-0"]], ["met", null]]));
    let usual = items(&results["storylines"]).iter().find(|it| it["id"] == "usual-0").unwrap();
    assert_eq!(usual["figures"][MISSES], json!({"value": 0.5, "cases": 2}));
    assert_eq!(usual["attempt"], "usual-malicious-benign-0/plain/1");
    package.verify().exits(0);

    package.ask("share", &["--out", "partial"]).exits(0);
    let summary: Value = serde_json::from_str(&read(scratch.path("partial/data/summary.json"))).unwrap();
    assert!(summary["storylines"].is_null() && !scratch.path("partial/data/groups.csv").exists());
    let forgery = Forgery::of(&scratch);
    forgery.replace("data/groups.csv", &format!("usual-0,{MISSES},0.5"), &format!("usual-0,{MISSES},0")).reseal();
    forgery.verify().exits(3).names("0.5");
    forgery.remove("data/groups.csv");
    forgery.reseal().verify().exits(3);
}

#[test]
fn only_a_suite_with_deciding_evidence_is_held_to_grounded_verdicts() {
    let gated = |checked: &Value| items(&checked["gates"]).iter().any(|gate| gate["figure"] == GROUNDED);
    let (mock, scratch) = staged(json!({"intended_use": "assist"}), &[]);
    with_an_event(&scratch, cases("usual", (8, 1), FOUND, json!({})), 0);
    let checked = check(&scratch);
    assert!(!gated(&checked) && warns(&checked, GROUNDED), "{checked}");
    scratch.run().exits(11).names(GROUNDED);
    assert!(!gated(&scratch.package().results()));
    assert_eq!(scratch.package().results()["waived"], json!([GROUNDED]));
    scratch.package().verify().exits(0);

    // The gates of `assist` as they were before this one, listed as a plan's own.
    let earlier = |gate: &Value| {
        let limit = if gate["at_most"].is_null() { "at_least" } else { "at_most" };
        json!({"figure": gate["figure"], limit: gate[limit]})
    };
    let earlier: Value = items(&checked["gates"]).iter().map(earlier).collect();
    for (deciding, gates, is_gated, is_weaker) in
        [(0, earlier.clone(), false, false), (6, earlier, false, true), (6, Value::Null, true, false)]
    {
        let changes = json!({"intended_use": "assist", "investigation": {"form": "whole"}, "gates": gates});
        let scratch = Scratch::with_plan(&plan(&mock.url(), changes), &[]);
        with_an_event(&scratch, cases("usual", (8, 1), FOUND, json!({})), deciding);
        let checked = check(&scratch);
        assert_eq!((gated(&checked), warns(&checked, "weaker")), (is_gated, is_weaker), "{checked}");
    }
}
