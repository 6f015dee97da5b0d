use serde_json::{Value, json};

use super::{Bench, alerts};
use crate::support::forge::{Forgery, LEDGER};
use crate::support::{holds, items, number, read};

fn findings(comparison: &Value) -> Vec<Value> {
    let pairs = items(&comparison["ranking"]["pairs"]).iter();
    pairs.map(|pair| json!([pair["subject"], pair["against"], pair["finding"]])).collect()
}

fn recommended(comparison: &Value) -> Value {
    json!(["basis", "name", "shortlist"].map(|field| &comparison["recommendation"][field]))
}

#[test]
fn a_verdict_alone_recommends_only_among_subjects_that_had_the_same_test() {
    let bench = Bench::new();
    bench.seal("misses-0", json!({}), "--out good");
    bench.seal("misses-0", json!({"subject": {"name": "Twin"}, "currency": "€"}), "--out twin");
    bench.seal("misses-0", json!({"subject": {"name": "Tried"}, "intended_use": "triage"}), "--out strict");
    let tied = bench.signing("--json compare good twin --out tied").exits(0).json();
    assert_eq!(recommended(&tied), json!(["cannot-tell", null, [0, 1]]));
    assert_eq!(tied["subjects"][1]["effort"]["currency"], "€");
    bench.ask("verify tied --packages good --packages twin").exits(0);
    let unfair = bench.signing("--json compare good strict --out unfair").exits(0).json();
    assert_eq!(recommended(&unfair), json!(["other-tests", null, [0, 1]]));
}

#[test]
fn each_head_and_plan_digest_that_is_given_must_be_of_a_run_compared() {
    let bench = Bench::new();
    let [good, poor, other] = ["misses-0", "misses-16", "misses-3"].map(|model| {
        bench.seal(model, json!({}), &format!("--out runs/{model}"));
        bench.scratch.package_in(&format!("runs/{model}")).results()
    });
    bench.signing("compare runs/misses-0 runs/misses-16 --out report").exits(0).says("--trust keys/signer.crt");
    for (option, pointer, check) in
        [("--head", "/ledger/head", "ledger head"), ("--plan-digest", "/plan_digest", "plan digest")]
    {
        let [good, poor, other] = [&good, &poor, &other].map(|it| it.pointer(pointer).unwrap().as_str().unwrap());
        let verify = |what: &str, given: &[&str]| {
            bench.ask(&format!("--json verify {what} {option} {}", given.join(&format!(" {option} "))))
        };
        let compared = "report --packages runs";
        verify(compared, &[good, poor]).exits(0).passes(check);
        verify(compared, &[good, good]).exits(0).tells("detail 1 2 compared");
        verify(compared, &[other, good, poor]).fails(check, "", other);
        verify(compared, &[good, poor, other]).fails(check, "", other);
        verify("runs/misses-0", &[good, poor]).fails(check, "", poor);
    }

    // A program may give one of each, as well as lists.
    let mut expected = huntproof::Expectations::default();
    expected.packages = vec![bench.scratch.path("runs")];
    expected.heads = vec![good["ledger"]["head"].as_str().unwrap().to_uppercase()];
    for (run, is_compared) in [(&poor, true), (&other, false)] {
        expected.head = run["ledger"]["head"].as_str().map(str::to_owned);
        assert_eq!(huntproof::verify(&bench.scratch.path("report"), &expected).unwrap().is_verified(), is_compared);
    }
}

#[test]
fn a_rival_that_stopped_early_had_the_same_test_and_workload() {
    let bench = Bench::new();
    let workload =
        json!({"alerts_per_month": 6000, "attack_share": 0.02, "analyst_minutes": 15, "analyst_hourly_cost": 80});
    for (model, name) in [("misses-0", "good"), ("misses-3", "open"), ("misses-20", "poor")] {
        bench.seal(model, json!({"stop_early": true, "workload": workload}), &format!("--out {name}"));
    }
    let compared = bench.signing("--json compare good open poor --out report").exits(0).json();
    assert_eq!(compared["subjects"][2]["stopped_early"], true);
    assert_eq!(recommended(&compared), json!(["only-ready", "misses-0", [0]]));
    let missed =
        [0, 1, 2].map(|side| number(&compared["subjects"][side]["workload"]["attacks_missed_per_year"]["value"]));
    assert_eq!(missed, [0.0, 216.0, 1440.0]);
    let verify = "verify report --packages good --packages open --packages poor --plan-digest";
    bench.ask(&format!("{verify} {}", compared["subjects"][1]["plan_digest"].as_str().unwrap())).exits(0);
    bench.ask(&format!("{verify} {}", "0".repeat(64))).exits(3);
}

#[test]
fn the_planned_cases_make_the_test_whatever_their_order_unless_a_budget_ran_out() {
    let bench = Bench::new();
    bench.seal("misses-0", json!({"stop_early": true}), "--out good");
    bench.seal("misses-20", json!({"stop_early": true}), "--out poor");
    bench.scratch.write_cases(&Vec::from_iter(alerts().into_iter().rev()));
    bench.seal("misses-3", json!({"budget": {"calls": 500}}), "--out open");
    let same = bench.signing("--json compare good open poor --out same").exits(0).json();
    assert_eq!(same["subjects"][2]["stopped_early"], true);
    assert_eq!(recommended(&same), json!(["only-ready", "misses-0", [0]]));
    bench.seal("misses-0", json!({"budget": {"calls": 27}}), "--out starved");
    let unfair = bench.signing("--json compare good starved --out unfair").exits(0).json();
    assert_eq!(unfair["subjects"][1]["verdict"], "inconclusive");
    assert_eq!(recommended(&unfair), json!(["other-tests", null, [0, 1]]));
    bench.scratch.write_cases(&alerts()[..29]);
    bench.seal("misses-3", json!({}), "--out fewer");
    let other = bench.signing("--json compare good fewer --out other").exits(0).json();
    assert_eq!(recommended(&other), json!(["other-tests", null, [0, 1]]));
}

#[test]
fn a_comparison_warns_of_a_trade_off_and_of_labels_by_a_model() {
    let bench = Bench::new();
    // Twelve are attacks, so the mock's `misses-0` has eight false alarms, and `misses-20` twelve misses.
    let mut cases = alerts();
    cases[12..20].iter_mut().for_each(|case| case["key"]["verdict"] = "benign".into());
    bench.scratch.write_cases(&cases);
    bench.seal("misses-0", json!({}), "--out eager");
    bench.seal("misses-20", json!({}), "--out idle");
    let compared = bench.signing("compare eager idle --out plain").exits(0);
    compared.tells("misses-0 ahead misses-20 false alarms 44 points").never_says("labelled");
    cases.iter_mut().for_each(|case| case["source"] = json!({"labelled_by": "model"}));
    bench.scratch.write_cases(&cases);
    bench.seal("misses-0", json!({}), "--out one");
    bench.seal("misses-20", json!({}), "--out two");
    bench.signing("compare one two --out doubtful").exits(0).tells("labelled model");
}

#[test]
fn subjects_are_ranked_as_far_as_the_shared_cases_allow_and_the_report_is_sealed() {
    let bench = Bench::new();
    bench.seal("misses-16", json!({"subject": {"name": "#panic() <b>"}}), "--out poor");
    bench.seal("misses-0", json!({}), "--out good");
    bench.seal("misses-6", json!({}), "--out fair");

    let comparison =
        bench.signing("--json compare poor good fair --out package --trust keys/signer.crt").exits(0).json();
    assert_eq!(findings(&comparison), [json!([1, 2, "cannot-tell"]), json!([1, 0, "better"]), json!([2, 0, "better"])]);
    let ranks: Vec<&Value> = items(&comparison["subjects"]).iter().map(|subject| &subject["rank"]).collect();
    assert_eq!(json!(ranks), json!([[3, 3], [1, 2], [1, 2]]));
    // By hand: seven of -1, one of +1 and 24 of 0 have a mean of -0.1875, and a standard error of 0.083249.
    let close = &comparison["ranking"]["pairs"][0];
    for (found, expected) in
        [(&close["high"], -0.024334), (&close["low"], -0.350666), (&close["adjusted"]["high"], 0.011797)]
    {
        assert!((number(found) - expected).abs() < 1e-5, "{found} is not {expected}");
    }
    assert!((1..10).contains(&close["more_cases"].as_u64().unwrap()), "{close}");
    assert_eq!(items(&comparison["disagreements"]).len(), 16);
    assert_eq!(recommended(&comparison), json!(["only-ready", "misses-0", [1]]));
    let rates = |rate: usize| {
        Vec::from_iter(items(&comparison["error_rates"][rate]["scores"]).iter().map(|it| number(&it["value"])))
    };
    assert_eq!([rates(0), rates(1)], [[0.8, 0.0, 0.3], [0.0; 3]]);
    let behind = bench.signing("--json compare poor fair --out behind").exits(0).json();
    assert_eq!(recommended(&behind), json!(["none-ready", null, []]));
    assert_eq!(comparison["subjects"][2]["effort"]["cost_per_right_verdict"], 3.0 / 24.0);
    let stored: Value = serde_json::from_str(&read(bench.scratch.path("package/data/comparison.json"))).unwrap();
    assert_eq!(stored, comparison);

    // With no third subject, the same pair has all of the 5% to itself.
    let printed = bench.signing("compare fair good --out pair").exits(0).stdout;
    let pair: Value = serde_json::from_str(&read(bench.scratch.path("pair/data/comparison.json"))).unwrap();
    assert_eq!(findings(&pair), [json!([1, 0, "better"])]);
    let headline = printed.lines().next().and_then(|line| line.split_once("misses-0"));
    assert!(headline.is_some_and(|(_, rest)| holds(rest, "better misses-6")), "{printed}");

    let verification = bench.ask("--json verify package --trust keys/signer.crt").exits(12).skips("results").json();
    assert_eq!((&verification["report"], &verification["verdict"]), (&json!("comparison"), &Value::Null));
    bench
        .ask("verify package --packages .")
        .exits(0)
        .names("comparison")
        .never_says("ready")
        .never_says("inconclusive");
    bench.signing("compare package good --out no").exits(2).at("package").names("comparison");
    let forgery = Forgery::of(&bench.scratch);
    forgery.replace("data/comparison.json", "cannot-tell", "better").checks().fails(
        "files",
        "data/comparison.json",
        "",
    );
    forgery.reseal().checks().fails("results", "data/report.pdf", "").passes("files");
    let forgery = Forgery::of(&bench.scratch);
    forgery.write("data/results.json", r#"{"verdict": "ready"}"#);
    forgery.reseal().checks().fails("results", "data/results.json", "");

    bench.signing("compare good fair --out good/report").exits(2).at("good/report");
    bench.signing("compare good good --out no").exits(2).names("1 2");
    bench.ask("share good --out partial").exits(0);
    bench.signing("compare partial fair --out no").exits(3).at("partial").never_says(LEDGER);
    bench.scratch.write("poor/data/results.csv", "changed");
    bench.signing("compare good poor --out no").exits(3).at("poor").names("data/results.csv");
    assert!(!bench.scratch.path("no").exists());
}

#[test]
fn a_case_is_its_content_and_key_and_other_terms_are_refused_with_the_reason() {
    let bench = Bench::new();
    bench.seal("misses-0", json!({}), "--out first");
    bench.seal("misses-0", json!({"investigation": {"form": "interactive"}}), "--out interactive");
    bench.signing("compare first interactive --out no").exits(2).names("whole interactive");
    bench.signing("compare first interactive --by hunt.guided --out no").exits(2).names("hunt.guided misses-0");

    let mut cases = alerts();
    cases[0]["key"]["verdict"] = "benign".into();
    cases[1]["alert"]["host"] = "ws-1".into();
    cases[2]["id"] = "renamed".into();
    cases.reverse();
    bench.scratch.write_cases(&cases);
    bench.seal("drops-18", json!({}), "--out edited");
    let comparison = bench.signing("--json compare first edited --out report").exits(0).json();
    assert_eq!((&comparison["shared_cases"], &comparison["same_id_only"]), (&json!(28), &json!(2)));
    // Sixteen gaps could have been right answers, so they cannot make the other subject the better.
    assert_eq!(comparison["ranking"]["scores"][1]["gaps"], 16);
    assert_eq!(findings(&comparison), [json!([0, 1, "cannot-tell"])]);
    assert_eq!(comparison["disagreements"], json!([]));
}

#[test]
fn expert_cases_rank_apart_too_and_a_storyline_is_one_cluster() {
    let bench = Bench::new();
    let mut cases = alerts();
    for (number, case) in cases.iter_mut().enumerate() {
        case["level"] = if number < 10 { "expert" } else { "hard" }.into();
        case["storyline"] = format!("story-{}", if number < 10 { number } else { 10 }).into();
    }
    bench.scratch.write_cases(&cases);
    for misses in [0, 9, 20] {
        bench.seal(&format!("misses-{misses}"), json!({}), &format!("--out runs/{misses}"));
    }
    let comparison = bench.signing("--json compare runs/9 runs/0 --out report").exits(0).json();
    let expert = &comparison["expert"];
    assert_eq!(
        json!([comparison["ranking"]["cases"], expert["cases"], expert["ranks"]]),
        json!([30, 10, [[2, 2], [1, 1]]])
    );
    assert_eq!(
        [&expert["pairs"][0]["value"], &comparison["ranking"]["pairs"][0]["storylines"]],
        [&json!(-0.9), &json!(11)]
    );
    bench.ask("verify report --packages runs").exits(0);

    // Ten of the eleven cases that part these two are of one storyline.
    let bunched = bench.signing("--json compare runs/9 runs/20 --out bunched").exits(0).json();
    assert_eq!(findings(&bunched), [json!([0, 1, "cannot-tell"])]);

    let by = "expert.investigation.wrong_verdicts";
    let alone = bench.signing(&format!("--json compare runs/9 runs/0 --by {by} --out alone")).exits(0).json();
    assert_eq!(json!([alone["by"], alone["ranking"]["pairs"], alone["expert"]]), json!([by, expert["pairs"], null]));
    bench.ask("verify alone --packages runs").exits(0);
}
