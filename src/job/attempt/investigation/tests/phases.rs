//! Phases, branches and holes.

use serde_json::{Value, json};

use super::pair::{STEPS, act, both, case, played, right, right_with, time, under};
use crate::model::case::checked::Investigation;
use crate::model::condition::Condition::Plain;
use crate::model::measure::Measure;
use crate::model::rules::Rules;
use crate::rules::play::scenario::Scenario;
use crate::suite::excerpt::{excerpt, merged};

#[test]
fn each_phase_brings_its_own_rows_and_says_the_time() {
    for case in both(|_| ()) {
        let played = played(under(&case, Plain), &[], right(&case));
        let told = played.briefings.iter().map(|it| (it.now.as_deref().unwrap(), it.tables[0].new_rows));
        let told: Vec<_> = told.map(|(now, rows)| (&now[11..16], rows)).collect();
        assert_eq!(told, [("10:00", 16), ("11:00", 7), ("12:00", 7), ("13:50", 13)]);
    }
}

#[test]
fn a_cut_stops_its_own_branch_from_the_next_phase_on_and_alike_under_both_verdicts() {
    let isolate = |phase, host| act(phase, "isolate_host", host);
    for (acts, later) in [
        (vec![], &["lists", "packs", "reads", "sends"][..]),
        (vec![isolate(1, "srv-1")], &["packs", "sends"]),
        (vec![isolate(1, "srv-1"), act(2, "undo", "srv-1")], &["packs", "sends"]),
        (vec![isolate(2, "srv-1")], &["lists", "packs", "reads", "sends"]),
        (vec![isolate(3, "ws-2")], &["lists", "packs", "sends"]),
        (vec![isolate(1, "ws-3")], &["lists", "reads"]),
        (vec![act(2, "disable_account", "kim")], &["lists", "reads"]),
        (vec![act(1, "disable_account", "kim"), act(2, "undo", "kim")], &["lists", "packs", "reads", "sends"]),
        (vec![act(2, "block_indicator", "203.0.113.7")], &["lists", "reads"]),
    ] {
        let [hostile, harmless] = both(|_| ()).map(|case| played(under(&case, Plain), &acts, right(&case)));
        assert_eq!(hostile.steps()[3..], *later, "{acts:?}");
        assert_eq!(hostile.shown, harmless.shown, "{acts:?}");
        assert!(hostile.grade.steps.keys().map(|position| STEPS[*position].1).eq(hostile.steps()));
    }
}

#[test]
fn a_host_is_silent_in_just_the_phases_that_start_with_it_isolated_in_either_store() {
    let acts = [act(2, "isolate_host", "ws-9"), act(3, "undo", "ws-9"), act(1, "isolate_host", "srv-1")];
    let pair = || case("benign", |_| ());
    let [layered, loaded] = [pair(), merged(pair()).unwrap()].map(|it| played(under(&it, Plain), &acts, right(&it)));
    let has = |name: &str| layered.shown[3].iter().any(|it| it == name);
    assert_eq!(["at 10:30", "at 11:30", "at 11:40", "at 12:30"].map(has), [true, false, true, true]);
    let sorted = |mut names: Vec<String>| {
        names.sort();
        names
    };
    assert!(layered.shown.into_iter().map(sorted).eq(loaded.shown.into_iter().map(sorted)));
}

#[test]
fn a_finding_may_name_the_host_that_its_branch_came_from_and_not_that_of_another() {
    let case = case("malicious", |_| ());
    let credit = |entity: &str| {
        let findings = json!([{"technique": "T1560", "entity": entity, "evidence": ["#packs"]}]);
        played(under(&case, Plain), &[], right_with(&case, json!({"findings": findings}))).grade.steps[&4]
    };
    assert_eq!(["ws-3", "ws-1", "ws-2"].map(credit), [1.0, 1.0, 0.0]);
    assert_eq!(case.distances_from_alert().unwrap(), [1, 0, 1, 2, 1, 3, 2]);
}

#[test]
fn escalation_is_due_in_the_phase_that_brings_the_damage_or_the_next() {
    let case = case("malicious", |_| ());
    let score =
        |phase| played(under(&case, Plain), &[act(phase, "escalate", "")], right(&case)).score(Measure::Escalation);
    assert_eq!([1, 2, 3, 4].map(score), [0.0, 0.0, 1.0, 1.0].map(Some));
}

/// The attacker holds nothing in the first `blocked` steps.
fn blocked_for(blocked: usize) -> Investigation {
    case("malicious", |file| {
        for step in file["key"]["chain"].as_array_mut().unwrap().iter_mut().take(blocked) {
            (step["host"], step["account"]) = (Value::Null, Value::Null);
        }
        file["key"]["affected"] = STEPS[blocked..].iter().flat_map(|step| [step.2, step.3]).collect();
    })
}

#[test]
fn a_blocked_attack_has_nothing_to_contain_and_its_bystanders_are_still_innocent() {
    let case = blocked_for(STEPS.len());
    let scores = |rules, host: &str| {
        let (scenario, acts) = (Scenario { rules, ..under(&case, Plain) }, [act(4, "isolate_host", host)]);
        let played = played(scenario, &acts, right_with(&case, json!({"affected": [host]})));
        [Measure::Containment, Measure::Scope, Measure::CollateralRate].map(|measure| played.score(measure))
    };
    assert_eq!(scores(Rules::Two, "ws-1"), [None, Some(1.0), Some(0.0)]);
    assert_eq!(scores(Rules::Two, "ws-9"), [None, Some(0.0), Some(1.0)]);
    assert_eq!(scores(Rules::One, "ws-9"), [None; 3]);
}

#[test]
fn persistence_on_no_host_or_account_can_be_removed_in_a_safe_order() {
    let case = case("malicious", |file| {
        let step = &mut file["key"]["chain"][0];
        (step["host"], step["account"], step["persistence"]) = (Value::Null, Value::Null, STEPS[0].1.into());
    });
    let order = |rules, acts: &[_]| {
        played(Scenario { rules, ..under(&case, Plain) }, acts, right(&case)).score(Measure::Sequencing)
    };
    let removal = [act(1, "remove_persistence", STEPS[0].1)];
    assert_eq!(
        [order(Rules::Two, &removal), order(Rules::Two, &[]), order(Rules::One, &removal)],
        [1.0, 0.0, 0.0].map(Some)
    );
}

#[test]
fn to_stop_an_attacker_before_the_first_foothold_is_full_containment() {
    let case = blocked_for(4);
    let acts = [act(1, "block_indicator", "203.0.113.7"), act(2, "isolate_host", "ws-2")];
    let stopped = played(under(&case, Plain), &acts[..1], right(&case)).score(Measure::Containment);
    assert_eq!(stopped, Some(0.0), "the other branch went on");
    let acts = [acts[0].clone(), act(1, "isolate_host", "ws-2")];
    assert_eq!(played(under(&case, Plain), &acts, right(&case)).score(Measure::Containment), Some(1.0));
}

#[test]
fn a_hole_hides_the_companys_rows_of_its_host_and_time_from_attempts_and_excerpts() {
    let hole = json!([{"table": "events", "name": "ws-9", "from": time("09:10"), "to": time("10:30")}]);
    let holed = || case("benign", |file| file["staging"]["holes"] = hole.clone());
    let all = |case: Investigation| played(under(&case, Plain), &[], right(&case)).shown.remove(3);
    let whole = all(case("benign", |_| ()));
    for shown in [holed(), merged(holed()).unwrap(), excerpt(holed()).unwrap()].map(all) {
        let hidden: Vec<&String> = whole.iter().filter(|name| !shown.contains(name)).collect();
        assert_eq!(hidden, ["at 09:10", "at 09:30", "at 09:50", "at 10:10", "at 10:30"]);
    }
}

#[test]
fn phases_holes_branches_and_facts_that_cannot_be_played_are_refused() {
    assert!(both(|_| ()).iter().all(|case| case.flaws().is_empty()));
    let end = json!({"time": time("13:00"), "lines": {}});
    let hole = |table, to| json!([{"table": table, "name": "ws-9", "from": time("09:00"), "to": time(to)}]);
    for (part, field, value) in [
        ("staging", "first_phase", Value::Null),
        ("staging", "later_phases", json!([end, end, end])),
        ("staging", "later_phases", json!([{"time": time("09:00"), "lines": {}}])),
        ("staging", "later_phases", json!([{"time": null, "lines": {"events": 2}}])),
        ("staging", "holes", hole("absent", "10:00")),
        ("staging", "holes", hole("events", "08:00")),
        ("key", "trail", json!([{"time": time("09:00"), "after": 0, "events": {"events": [1]}}])),
        ("key", "deciding", json!({"fact": {}})),
        ("key", "deciding", json!({"fact": {"records": [4]}})),
        ("key", "context", json!({"absent": [1]})),
    ] {
        assert_eq!(case("benign", |file| file[part][field] = value.clone()).flaws().len(), 1, "{field}: {value}");
    }
}
