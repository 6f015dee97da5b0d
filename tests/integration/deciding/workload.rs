use serde_json::{Value, json};

use super::{cases, obeys, screening, staged};
use crate::support::forge::Forgery;
use crate::support::mock::{Mock, Response};
use crate::support::plans::merged;
use crate::support::scratch::Scratch;
use crate::support::{files, items, number, pdf, read};

fn workload() -> Value {
    json!({"alerts_per_month": 6000, "attack_share": 0.02, "analyst_minutes": 15, "analyst_hourly_cost": 80})
}

#[test]
fn the_workloads_figures_match_a_calculation_by_hand() {
    let kinds = [
        ("malicious", "malicious", 16),
        ("malicious", "escalate", 1),
        ("malicious", "benign", 2),
        ("malicious", "inconclusive", 1),
        ("benign", "benign", 15),
        ("benign", "malicious", 4),
        ("benign", "escalate", 1),
    ];
    let prices = json!({"input": 1000, "output": 5000, "attempt": 0.35});
    let (_mock, scratch) =
        staged(json!({"currency": "EUR", "workload": workload(), "subject": {"prices": prices}}), &kinds);
    scratch.run().exits(11).tells("74% 216 1,110 34,600 EUR 120,000");
    let results = scratch.package().results();

    // Clopper and Pearson's bounds, from a table: 2 of 20 is 1.235% to 31.698%, 3 is 3.207% to 37.893%, and 5 is
    // 8.657% to 49.105%. A year has 1,440 attacks, a month 1,500 hours of work, and an alert costs 0.35 + 0.1 + 0.05.
    // So it closes 0.98 × (1 − 5/20) + 0.02 × 2/20 of the alerts.
    for (name, by_hand) in [
        ("closed_share", [0.737, 0.49902, 0.90150]),
        ("attacks_missed_per_year", [216.0, 46.18, 545.66]),
        ("attacks_closed_per_year", [144.0, 17.78, 456.45]),
        ("hours_saved_per_month", [1105.5, 748.53, 1352.25]),
        ("analyst_cost_per_month", [31_560.0, 11_820.0, 60_118.0]),
        ("tool_cost_per_month", [3000.0, 3000.0, 3000.0]),
        ("cost_per_month", [34_560.0, 14_820.0, 63_118.0]),
    ] {
        let ours = ["value", "low", "high"].map(|part| number(&results["workload"][name][part]));
        assert!(ours.iter().zip(by_hand).all(|(ours, its)| (ours / its - 1.0).abs() < 2e-4), "{name}: {ours:?}");
    }
    assert_eq!(results["workload"]["cost_per_month_without_tool"], 120_000.0);
    assert_eq!(results["currency"], "EUR");
    assert!(items(&results["workload"]["assumptions"]).contains(&json!("closes-what-it-calls-benign")));

    scratch.package().verify().exits(0);
    let forgery = Forgery::of(&scratch);
    forgery.edit_json("data/results.json", |it| it["workload"]["attacks_missed_per_year"]["value"] = 0.into());
    forgery.reseal().verify().exits(3).says("attacks_missed_per_year");
}

#[test]
fn no_file_of_a_partial_copy_states_the_workload() {
    let given = merged(workload(), json!({"alerts_per_month": 987_654_321, "analyst_hourly_cost": 9173.19}));
    let (in_json, on_pages) = (["9173.19", "987654321", "hours_saved"], ["9,173.19", "987,654,321", "workload"]);
    // With no failure to cite, only the workload keeps the full report back.
    for called in ["malicious", "benign"] {
        let changes = json!({"workload": given, "seed": "c3f19a7d60e4b852"});
        let (_mock, scratch) = staged(changes, &[("malicious", called, 4), ("benign", "benign", 4)]);
        let package = scratch.seal();
        let results = read(package.path("data/results.json"));
        let report = pdf::unspaced_text(&package.path("data/report.pdf"));
        assert!(in_json.iter().all(|secret| results.contains(secret)), "{results}");
        assert!(on_pages.iter().all(|secret| report.contains(secret)), "{report}");

        let shared = package.ask("share", &["--out", "copy", "--json"]).exits(0).json();
        assert!(items(&shared["kept"]).contains(&json!("data/summary.pdf")), "{shared}");
        let copy = scratch.package_in("copy");
        for (name, bytes) in files(&copy.folder) {
            let mut text = String::from_utf8_lossy(&bytes).into_owned();
            if name.ends_with(".pdf") {
                text.extend([pdf::unspaced_text(&copy.path(&name)), pdf::streams(&copy.path(&name))]);
            }
            for secret in in_json.iter().chain(&on_pages) {
                assert!(!text.contains(secret), "{secret} is in {name}");
            }
        }
        copy.checks(&["--partial"]).exits(0).passes("report signature");
    }
}

#[test]
fn only_the_seed_lets_a_guessed_workload_be_tried_against_the_hash_of_the_results() {
    let seeds = [(Some("c3f19a7d60e4b852"), 0), (Some("0b7e55d1a9c2f486"), 0), (Some("short"), 2), (None, 2)];
    let [one, other, ..] = seeds.map(|(seed, code)| {
        let cases = [("malicious", "malicious", 2), ("benign", "benign", 2)];
        let (_mock, scratch) = staged(json!({"workload": workload(), "seed": seed}), &cases);
        let package = scratch.seal();
        let shared = package.ask("share", &["--out", "copy"]).exits(code).never_says("warning");
        assert_eq!(shared.lines_with("give your workload away").is_empty(), code == 0);
        assert_eq!(scratch.path("copy").exists(), code == 0);
        package.results()["workload"]["salt"].take()
    });
    assert_ne!(one, other);
}

#[test]
fn an_attempt_that_never_got_through_is_no_miss_of_the_workloads() {
    let mock =
        Mock::serve(|chat| if chat.raw.contains("called:down") { Response::error(500, "down") } else { obeys(chat) });
    let plan = screening(&mock, json!({"workload": workload(), "subject": {"retries": 0}}));
    let kinds =
        [("malicious", "malicious", 6), ("malicious", "benign", 2), ("benign", "benign", 8), ("malicious", "down", 2)];
    let projected = Scratch::with_plan(&plan, &cases(&kinds)).seal().results()["workload"].take();
    // Two of the eight attacks that were observed.
    assert_eq!(
        ["missed", "closed"].map(|it| number(&projected[format!("attacks_{it}_per_year")]["value"])),
        [360.0; 2]
    );
    assert!(items(&projected["assumptions"]).contains(&json!("gaps-like-the-rest")));
}

#[test]
fn the_buyers_own_alerts_give_the_rate_that_they_alone_fail() {
    let (_mock, scratch) = staged(json!({"workload": workload()}), &[]);
    let mut public = cases(&[("malicious", "malicious", 60), ("benign", "benign", 12)]);
    public.iter_mut().for_each(|case| case["source"] = json!({"labelled_by": "publisher"}));
    scratch.write_cases(&[public, cases(&[("malicious", "benign", 5)])].concat());
    let results = scratch.seal().results();
    assert_eq!(results["gates"][0]["origin"], "own");
    assert_eq!(results["workload"]["attacks_missed_per_year"]["value"], 1440.0);
    assert!(items(&results["workload"]["assumptions"]).contains(&json!("own-cases-alone")));
}

#[test]
fn a_cost_that_is_unknown_is_not_zero() {
    let (_mock, scratch) =
        staged(json!({"workload": workload()}), &[("malicious", "benign", 2), ("benign", "benign", 2)]);
    let projected = scratch.seal().results()["workload"].take();
    assert_eq!([&projected["tool_cost_per_month"], &projected["cost_per_month"]], [&Value::Null; 2]);
    assert_eq!(projected["attacks_missed_per_year"]["value"], 1440.0);
}

#[test]
fn a_workload_or_a_currency_that_cannot_be_meant_is_refused_at_its_key() {
    let (mock, scratch) = staged(json!({}), &[("benign", "benign", 1)]);
    let with = |change: Value| json!({"workload": merged(workload(), change)});
    for (changes, key) in [
        (with(json!({"attack_share": 2})), "attack_share"),
        (with(json!({"alerts_per_month": 0})), "alerts_per_month"),
        (with(json!({"analyst_minutes": -1})), "analyst_minutes"),
        (json!({"currency": "euros"}), "currency"),
    ] {
        scratch.write_plan(&screening(&mock, changes));
        scratch.huntproof(&["check", "plan.yaml"]).exits(2).at_key(&scratch, key);
    }
    scratch.write_plan(&screening(&mock, json!({"currency": "€"})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0);
}
