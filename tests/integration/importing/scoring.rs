//! Partial keys, and origins apart.

use serde_json::{Value, json};

use crate::support::analyst::analyst;
use crate::support::mock::Response;
use crate::support::plans::{direct_plan, hunt, merged, vector_hunts};
use crate::support::scratch::Scratch;
use crate::support::snapshot::{masked, snapshot};

#[test]
fn a_partial_key_scores_recall_up_to_a_cap_and_says_so() {
    let case =
        |id: &str| merged(hunt(id, json!({"malware": ["a", "b"]})), json!({"scoring": {"recall_only": ["malware"]}}));
    let cases = ["half", "padded", "sprayed"].map(case);
    let mock = analyst(&cases, |question| {
        let (right, wrong) = match question.case_id() {
            "half" => (1, 0),
            "padded" => (2, 7),
            _ => (2, 88),
        };
        let names = ["a", "b"].map(str::to_owned).into_iter().take(right).chain((0..wrong).map(|n| format!("x{n}")));
        Response::answer(names.collect::<Vec<_>>())
    });
    let gates = json!([{"figure": "hunt.direct", "at_least": 0.5}]);
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"gates": gates})), &cases);
    snapshot("run", &masked(&scratch.run().exits(11).printed()));
    let package = scratch.package();
    assert_eq!(package.value("baseline.constant"), 1.0);
    // 0.5, 1, and 9 allowed of 90 named.
    assert_eq!(package.value("hunt.direct.malware"), 0.533333);
    assert_eq!(package.figure("hunt.direct")["recall_only"], 3);
    let listed =
        json!([{"task": "malware", "cases": 3, "precision": null, "keyed": 2.0, "named": 33.333333, "over_cap": 1}]);
    assert_eq!(package.results()["recall_only"], listed);
}

#[test]
fn failing_the_users_own_cases_is_not_hidden_by_public_ones() {
    let mut cases = vector_hunts(35);
    cases[5..].iter_mut().for_each(|case| case["source"] = json!({"labelled_by": "publisher"}));
    let own: Vec<Value> = cases[..5].iter().map(|case| case["id"].clone()).collect();
    let mock = analyst(&cases, move |question| {
        Response::answer(if own.contains(&question.case["id"]) { "local" } else { "network" })
    });
    let plan = direct_plan(&mock.url(), json!({"gates": [{"figure": "hunt.direct", "at_least": 0.6}]}));
    let scratch = Scratch::with_plan(&plan, &cases);
    scratch.run().exits(10);
    let results = scratch.package().results();
    assert_eq!([&results["gates"][0]["status"], &results["gates"][0]["origin"]], ["not-met", "own"]);
    let part = |origin: &Value| {
        json!([
            origin["origin"],
            origin["hunts"],
            origin["figures"]["hunt.direct"]["value"],
            origin["gates"][0]["status"]
        ])
    };
    let parts: Vec<Value> = results["origins"].as_array().unwrap().iter().map(part).collect();
    assert_eq!(parts, [json!(["public", 30, 1.0, "inconclusive"]), json!(["own", 5, 0.0, "not-met"])]);
}
