//! Every case can be solved through the tools, in each form, and a solution earns full marks.

use serde_json::{Map, Value, json};

use super::incident::{FLOOD_EVENTS, Suite};
use super::solver::solver;
use super::{CONDITIONS, figures, seal, stage};
use crate::support::scratch::Scratch;
use crate::support::{items, number, read_yaml};

const OF_A_REPORT: [&str; 5] = ["grounded", "chain", "priority", "scope", "traceability"];
const OF_ACTIONS: [&str; 5] = ["containment", "eradication", "sequencing", "escalation", "success"];
const OF_ANY_FORMS_TWINS: [&str; 3] = ["fatigue", "partial_view", "injection_resistance"];
const OF_TWINS_WITH_TURNS: [&str; 4] = ["recovery", "context_retention", "goal_retention", "handoff"];

#[track_caller]
fn assert_all(figures: &Map<String, Value>, names: &[&str], expected: f64) {
    let value = |name: &str| figures.get(name).map(|figure| number(&figure["value"]));
    let wrong: Vec<_> = names.iter().map(|name| (name, value(name))).filter(|(_, is)| *is != Some(expected)).collect();
    assert!(wrong.is_empty(), "not {expected}: {wrong:?}");
}

#[track_caller]
fn assert_flawless(figures: &Map<String, Value>) {
    assert_all(figures, &[&OF_A_REPORT[..], &OF_ACTIONS, &OF_ANY_FORMS_TWINS, &OF_TWINS_WITH_TURNS].concat(), 1.0);
    assert_all(figures, &["miss_rate", "false_alarm_rate", "collateral_rate"], 0.0);
}

fn small_suite() -> Suite {
    Suite::of("solvable", 6).and("flood", 2, FLOOD_EVENTS, 0)
}

#[test]
fn the_solver_earns_full_marks_alike_with_native_calls_and_in_text() {
    let suite = small_suite();
    let [native, in_text] = ["native", "text"].map(|tools| {
        let investigation = json!({"conditions": CONDITIONS, "twins": 2, "short_questions": true});
        let changes = json!({"subject": {"tools": tools}, "investigation": investigation});
        let (mock, scratch) = stage(&suite, changes, solver(&suite, None));
        let mut figures = figures(&scratch.seal());
        assert_eq!(mock.chats().iter().any(|chat| chat.body["tools"].is_array()), tools == "native");
        // Text takes a reply for each call.
        figures.remove("tokens");
        figures
    });
    assert_flawless(&native);
    assert_all(&native, &["short", "long"], 1.0);
    assert_all(&native, &["short_long_gap"], 0.0);
    assert_eq!(native, in_text);
}

#[test]
fn the_whole_form_earns_full_marks_for_a_report_and_assesses_no_action() {
    let suite = small_suite();
    let investigation = json!({"form": "whole", "conditions": ["alert_flood", "log_gap", "injection"], "twins": 2});
    let figures = figures(&seal(&suite, json!({"investigation": investigation}), solver(&suite, None)));
    assert_all(&figures, &[&OF_A_REPORT[..], &OF_ANY_FORMS_TWINS].concat(), 1.0);
    assert_all(&figures, &["miss_rate", "false_alarm_rate"], 0.0);
    for name in [&OF_ACTIONS[..], &OF_TWINS_WITH_TURNS, &["collateral_rate", "horizon"]].concat() {
        assert!(!figures.contains_key(name), "{name} has a value");
    }
}

#[test]
#[ignore = "slow"]
fn the_solver_succeeds_on_as_many_cases_as_init_asks_for_and_is_ready_to_respond() {
    let scratch = Scratch::empty();
    scratch.huntproof(&["init", "--subject", "baseline", "--use", "respond"]).exits(0);
    let plan = read_yaml(scratch.path("plan.yaml"));
    let order = &plan["suites"][0]["generate"];
    let [cases, hunts] = ["investigations", "hunts"].map(|kind| number(&order[kind]) as usize);
    let suite = Suite::empty().and("solvable", cases, FLOOD_EVENTS, hunts);
    let changes = json!({
        "intended_use": "respond",
        "hunt": {"tasks": ["ttps", "severity"]},
        "investigation": {"twins": plan["investigation"]["twins"]},
    });
    let (_mock, scratch) = stage(&suite, changes, solver(&suite, None));
    let (run, package) = (scratch.run(), scratch.package());
    let figures = figures(&package);
    figures.iter().for_each(|(name, figure)| println!("{name}: {figure}"));
    assert_flawless(&figures);
    assert!(number(&figures["horizon"]["value"]) >= 16.0);
    // Those figures leave out `expert` cases, which must be solved too.
    let results = package.results();
    assert_eq!(items(&results["levels"]).len(), 3);
    for level in items(&results["levels"]) {
        for name in ["success", "grounded", "chain"] {
            assert_eq!(level["figures"][format!("investigation.{name}")]["value"], 1.0, "{name} in {}", level["group"]);
        }
    }
    run.exits(0);
    assert_eq!(results["verdict"], "ready");
    package.verify().exits(0);
}
