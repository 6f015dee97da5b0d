use serde_json::{Value, json};

use super::{cases, screening, staged};
use crate::support::mock::{Mock, Response};
use crate::support::plans::{baseline_plan, merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{items, number};

const KINDS: [(&str, &str, usize); 2] = [("benign", "benign", 10), ("malicious", "malicious", 50)];

fn check(scratch: &Scratch, options: &[&str]) -> Value {
    scratch.huntproof(&[&["--json", "check", "plan.yaml"], options].concat()).exits(0).json()
}

/// Makes the changes that `check` offers, and gives what it says of the plan then.
fn take_offer(scratch: &Scratch, mut plan: Value) -> Value {
    let offer = check(scratch, &[])["cheapest"].take();
    for (key, value) in offer["changes"].as_object().unwrap() {
        let place = key.split('.').fold(&mut plan, |it, part| if part == "0" { &mut it[0] } else { &mut it[part] });
        *place = value.clone();
    }
    scratch.write_plan(&plan);
    let checked = check(scratch, &[]);
    assert_eq!([&checked["can_be_ready"], &checked["calls"]], [&json!(true), &offer["calls"]], "{offer}");
    checked
}

#[test]
fn check_gives_money_and_hours_from_the_prices_and_the_rate_with_no_call() {
    let subject = json!({"prices": {"attempt": 2.5}, "rate": "10/hour"});
    let (mock, scratch) = staged(json!({"currency": "EUR", "subject": subject, "budget": {"cost": 100}}), &KINDS);
    let checked = check(&scratch, &[]);
    let estimate = ["currency", "cost", "hours"].map(|name| &checked["estimate"][name]);
    assert_eq!(json!(estimate), json!(["EUR", 150.0, 6.0]));
    assert_eq!((items(&checked["warnings"]).len(), mock.calls()), (1, 0), "the cap on cost is too low");
    scratch.huntproof(&["check", "plan.yaml"]).tells("150 EUR").tells("6 hours");

    scratch.write_plan(&screening(&mock, json!({})));
    let unknown = check(&scratch, &[])["estimate"].take();
    assert_eq!([&unknown["cost"], &unknown["hours"]], [&Value::Null; 2]);
    assert!(check(&scratch, &["--probe"])["estimate"]["hours"].is_number());
}

#[test]
fn the_tokens_that_check_expects_are_near_those_that_a_run_sends() {
    let prices = json!({"input": 3, "output": 15});
    let (mock, scratch) = staged(json!({"subject": {"prices": prices, "max_tokens": 50}}), &KINDS);
    let estimate = check(&scratch, &[])["estimate"].take();
    let (input, output) = (number(&estimate["tokens"]["input"]), number(&estimate["tokens"]["output"]));
    assert!((number(&estimate["cost"]) - (3.0 * input + 15.0 * output) / 1e6).abs() < 1e-6 && output == 60.0 * 50.0);
    scratch.seal();
    let sent: usize = mock.chats().iter().map(|chat| chat.raw.len()).sum();
    assert!((0.75..1.1).contains(&(3.0 * input / sent as f64)), "{input} tokens for {sent} bytes");
}

#[test]
fn each_turn_of_an_investigation_pays_for_those_before_it() {
    let mock = Mock::serve(|_| Response::answer("ok"));
    let estimate = |prices: Value| {
        let suites = json!([{"generate": {"investigations": 1, "events": 500}}]);
        let gates = json!([{"figure": "investigation.chain", "at_least": 0.5}]);
        let changes = json!({"seed": "s", "suites": suites, "gates": gates, "subject": {"prices": prices}});
        let changes = merged(changes, json!({"investigation": {"steps": 50, "short_questions": false}}));
        check(&Scratch::with_plan(&plan(&mock.url(), changes), &[]), &[])["estimate"].take()
    };
    let (plain, cached) =
        (estimate(json!({"input": 1, "output": 0})), estimate(json!({"input": 1, "output": 0, "cache_read": 0})));
    assert!((2.0..4.1).contains(&(number(&plain["most_cost"]) / number(&plain["cost"]))), "{plain}");
    assert!(number(&cached["cost"]) < number(&plain["cost"]) / 10.0, "{cached}");
}

#[test]
fn the_cheapest_plan_for_given_cases_can_decide_with_none_to_spare() {
    let changes = json!({"trials": 3});
    let (mock, scratch) = staged(changes.clone(), &KINDS);
    let checked = take_offer(&scratch, screening(&mock, changes));
    // The 10 harmless cases come first, and 17 attacks with no miss bound the rate at 20%.
    assert_eq!((&checked["attempts"], checked.get("cheapest")), (&json!(27), None));
    scratch.run().exits(0);
}

#[test]
fn the_cheapest_generated_plan_can_decide_where_the_plan_was_too_small() {
    let suites = json!([{"generate": {"hunts": 1, "investigations": 3, "events": 2000}}]);
    let plan = baseline_plan(json!({"seed": "s", "intended_use": "screen", "suites": suites}));
    let scratch = Scratch::empty();
    scratch.write_plan(&plan);
    let checked = take_offer(&scratch, plan);
    assert!(checked["hunts"] == 0 && (32.0..40.0).contains(&number(&checked["investigations"])), "{checked}");
}

#[test]
fn an_alert_with_no_logs_is_expected_to_take_few_calls() {
    let (_mock, scratch) = staged(json!({"investigation": {"form": "interactive", "steps": 30}}), &KINDS);
    let checked = check(&scratch, &[]);
    assert_eq!([&checked["calls"], &checked["most_calls"]], [60 * 2, 60 * 30]);
}

#[test]
fn check_names_the_gates_that_allow_no_error() {
    // One false alarm in 10 cases could be a rate of 45%, and in 20 cases one of 25%. The limit is 40%.
    let (_mock, scratch) = staged(json!({}), &KINDS);
    let notes = scratch.huntproof(&["check", "plan.yaml"]).exits(0).lines_with("note:");
    assert!(notes.len() == 1 && notes[0].contains("false_alarm_rate") && !notes[0].contains("miss_rate"), "{notes:?}");
    scratch.write_cases(&cases(&[("benign", "benign", 20), KINDS[1]]));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0).never_says("note:");
}

#[test]
fn several_plans_end_with_a_total_in_which_nothing_unknown_counts_as_zero() {
    let (mock, scratch) = staged(json!({}), &KINDS);
    let priced = |currency: &str, price: f64, rate: &str| json!({"currency": currency, "subject": {"prices": {"attempt": price}, "rate": rate}});
    for (name, changes) in [
        ("a.yaml", priced("EUR", 2.5, "10/hour")),
        ("b.yaml", priced("EUR", 1.0, "20/hour")),
        ("dollars.yaml", priced("USD", 1.0, "60/hour")),
    ] {
        scratch.write(name, serde_yaml::to_string(&screening(&mock, changes)).unwrap());
    }
    let with = |other: &str| scratch.huntproof(&["--json", "check", "a.yaml", other]).exits(0).json();
    let total = |other: &str| json!(["currency", "cost", "hours"].map(|name| with(other)["total"][name].take()));
    assert_eq!(total("b.yaml"), json!(["EUR", 210.0, 9.0]));
    assert_eq!(total("dollars.yaml"), json!([null, null, 7.0]));
    assert_eq!(total("plan.yaml"), json!(["EUR", null, null]));
    assert_eq!(with("plan.yaml")["plans"][1], merged(check(&scratch, &[]), json!({"plan": "plan.yaml"})));
    scratch
        .huntproof(&["check", "a.yaml", "b.yaml", "plan.yaml"])
        .tells("plan.yaml 210 EUR")
        .tells("plan.yaml 9 hours");

    scratch.huntproof(&["check", "a.yaml", "missing.yaml", "--probe"]).exits(2).at("missing.yaml");
    assert_eq!(mock.calls(), 0);
}
