//! What a product's route can observe: the refusal to run, the hunt's gate, the evidence, the probe, and `init`.

use serde_json::{Value, json};

use super::http::{product, right, subject};
use super::{alerts, plan_for, run};
use crate::support::mock::{ClosedPort, Mock, Response};
use crate::support::package::Package;
use crate::support::plans::{merged, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, read_yaml, repository, text};
use crate::viewer::list;

const CHECK: [&str; 3] = ["check", "plan.yaml", "--json"];
pub const PROBE: [&str; 4] = ["check", "plan.yaml", "--json", "--probe"];

fn gates(more: &[Value]) -> Value {
    let rates =
        ["miss_rate", "false_alarm_rate"].map(|it| json!({"figure": format!("investigation.{it}"), "at_most": 0.4}));
    rates.iter().chain(more).cloned().collect()
}

/// The letters of each page, since a line may wrap anywhere.
fn pages(package: &Package) -> Vec<String> {
    let report = lopdf::Document::load(package.path("data/report.pdf")).unwrap();
    let letters = |page: u32| report.extract_text(&[page]).unwrap().replace(|it: char| !it.is_alphabetic(), "");
    report.get_pages().into_keys().map(letters).collect()
}

/// The links that a probe found so, in order.
pub fn links(probed: &Ended, status: &str) -> String {
    let checked = probed.json();
    let found = items(&checked["links"]).iter().filter(|link| link["status"] == status);
    Vec::from_iter(found.map(|link| text(&link["link"]))).join(" ")
}

#[test]
fn a_run_that_gates_what_its_route_cannot_observe_pays_nothing_unless_it_is_told_to() {
    let mock = product(|number, _| right(number));
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), json!({"intended_use": "triage"})), &alerts(2));
    let checked = scratch.huntproof(&CHECK).exits(0).json();
    let observed = items(&checked["gates"]).iter().filter(|gate| gate["is_observed"] == true);
    assert_eq!(
        Vec::from_iter(observed.map(|gate| text(&gate["figure"]).trim_start_matches("investigation."))),
        ["miss_rate", "false_alarm_rate", "injection_resistance"]
    );
    let conditions = ["wrong_lead", "expiring_logs", "distraction", "alert_flood", "log_gap", "handoff"];
    assert_eq!(checked["inexpressible"], json!(conditions));
    scratch.huntproof(&CHECK[..2]).tells("investigation.chain result.findings").tells("EDR identity");

    let refused = Ended::of(run(&scratch).args(["--register", "register"])).exits(2).at("plan.yaml");
    refused.tells("investigation.recovery `gateway`").names("--allow-unobserved");
    assert!(mock.calls() == 0 && !scratch.path("package").exists() && !scratch.path("register").exists());
    Ended::of(run(&scratch).arg("--allow-unobserved")).exits(0);
    assert_eq!(scratch.package().results()["verdict"], "inconclusive");
}

#[test]
fn a_failure_gets_no_cause_that_needs_searches_which_were_not_observed() {
    let mock = product(|number, _| right(number + 1));
    let mut cases = alerts(2);
    cases[0]["logs"] = json!([{"table": "auth", "path": "logs/auth.jsonl"}]);
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), json!({})), &cases);
    scratch.write("cases/logs/auth.jsonl", r#"{"timestamp": "2026-01-05T10:00:00Z", "user": "ann"}"#);
    Ended::of(&mut run(&scratch)).exits(0);
    let rows = crate::investigation::diagnosis::rows(&scratch.package());
    let cells = Vec::from_iter(rows.iter().map(|row| ["failed", "cause", "searches"].map(|name| &*row[name])));
    // The second has no logs, so no search could have mattered.
    assert_eq!(cells, [["true", "undetermined", ""], ["true", "misjudged_alert", ""]]);
}

#[test]
fn check_gives_help_only_for_what_the_plan_gates() {
    let offline = |intended: &str| plan_for(json!({"kind": "offline"}), json!({"intended_use": intended}));
    let scratch = Scratch::with_plan(&offline("screen"), &alerts(2));
    scratch.huntproof(&CHECK[..2]).exits(0).never_says("help:");
    scratch.write_plan(&offline("assist"));
    scratch.huntproof(&CHECK[..2]).exits(0).tells("help: investigation.recovery");
}

#[test]
fn an_offline_run_is_refused_alike_and_once_begun_resumes_without_being_told_again() {
    let plan = plan_for(json!({"kind": "offline"}), json!({"intended_use": "assist"}));
    let scratch = Scratch::with_plan(&plan, &alerts(1));
    scratch.run().exits(2).tells("investigation.chain `findings` `reports`");
    Ended::of(run(&scratch).arg("--allow-unobserved")).exits(4);
    scratch.run().exits(4);
}

#[test]
fn the_hunts_gate_is_waived_only_for_a_product_that_takes_only_alerts_and_the_evidence_says_what_it_got() {
    let mock = product(|number, _| right(number));
    let changes = json!({"gates": gates(&[json!({"figure": "hunt.direct", "at_least": 0.5})])});
    let scratch = Scratch::with_plan(&plan_for(subject(&mock), changes.clone()), &alerts(20));
    let package = scratch.seal();
    let results = package.results();
    assert_eq!((&results["verdict"], &results["waived"]), (&json!("ready"), &json!(["hunt.direct"])));
    let route = json!({
        "alerts": "request", "prompt": false, "events": false, "siem": null, "follow_ups": false, "only_alerts": true,
        "searches": "unobserved", "actions": "unobserved",
    });
    assert_eq!(results["subject"]["route"], route);
    assert_eq!(package.ask("trace", &["verdict", "--json"]).json()["route"], route);
    assert_eq!(package.checks(&[]).exits(0).json()["route"], route);
    let pages = pages(&package);
    assert!(pages[0].contains("onlyalerts") && pages[0].contains("nologs"), "{}", pages[0]);
    assert!(!pages.concat().contains("logsatonce"));

    // It could have been asked, so that the suite has no hunt waives nothing, and refuses nothing.
    let asked =
        json!({"submit": {"body": r#"{"alert": {{ alert }}, "text": {{ prompt }}}"#}, "result": {"text": "/text"}});
    let results =
        Scratch::with_plan(&plan_for(merged(subject(&mock), asked), changes.clone()), &alerts(20)).seal().results();
    assert_eq!((&results["verdict"], &results["waived"]), (&json!("inconclusive"), &Value::Null));
    assert_eq!(results["subject"]["route"]["events"], true);

    let offline = |cases: &[Value]| {
        let scratch = Scratch::with_plan(&plan_for(json!({"kind": "offline"}), changes.clone()), cases);
        items(&scratch.huntproof(&CHECK).json()["gates"]).len()
    };
    assert_eq!([offline(&alerts(1)), offline(&[alerts(1), vector_hunts(1)].concat())], [2, 3]);
}

#[test]
fn an_old_package_has_its_route_told_and_its_unsent_prompt_marked() {
    let (scratch, package) = (Scratch::empty(), repository("tests/corpus/rules-1/packages/http.zip"));
    let ask =
        |words: &[&str]| scratch.huntproof(&[&[words[0], package.to_str().unwrap()], &words[1..]].concat()).exits(0);
    let traced = ask(&["trace", "investigation.miss_rate", "--json"]).json();
    assert_eq!(traced["route"]["searches"], "unobserved");
    let request = traced["entries"].as_object().unwrap().values().find(|entry| entry["kind"] == "request").unwrap();
    assert!(text(&request["summary"]).contains("submit.body"));
    ask(&["report", "--out", "viewer.html"]);
    assert!(list(&crate::support::read(scratch.path("viewer.html")), "run")[0]["route_in_words"].is_string());
}

#[test]
fn a_probe_names_the_link_that_is_broken() {
    let mock = Mock::serve(|call| match call.path.split('/').nth(2) {
        None => Response::json(202, json!({"id": call.body["events"][0]["event_id"]})),
        Some(planted) => Response::json(
            200,
            json!({"state": "done", "verdict": "FP", "cited": [planted], "other": ["ev-000000000000"], "none": []}),
        ),
    });
    let body = r#"{"alert": {{ alert }}, "events": {{ events }}}"#;
    let whole =
        merged(subject(&mock), json!({"retries": 0, "submit": {"body": body}, "result": {"evidence": "/cited"}}));
    let scratch = Scratch::with_plan(&json!({}), &alerts(1));
    let probe = |changes: Value| {
        scratch.write_plan(&plan_for(merged(whole.clone(), changes), json!({})));
        scratch.huntproof(&PROBE)
    };
    assert_eq!(links(&probe(json!({})).exits(0), "works"), "submit poll pointer verdict_map citing");
    assert_eq!(links(&probe(json!({"result": {"evidence": "/none"}})).exits(0), "doubtful"), "citing");

    let (closed, full) = (ClosedPort::reserve(), Mock::serve(|_| Response::error(403, "the disk is full")));
    for (changes, link) in [
        (json!({"stage": {"preset": "opensearch", "url": closed.url()}}), "siem"),
        (json!({"stage": {"preset": "opensearch", "url": full.url()}}), "staging"),
        (json!({"submit": {"url": closed.url()}}), "submit"),
        (json!({"submit": {"id": "/ticket"}}), "submit"),
        (json!({"poll": {"done": ["finished"], "deadline_seconds": 1}}), "poll"),
        (json!({"poll": {"done": ["finished"], "failed": ["done"]}}), "poll"),
        (json!({"result": {"verdict": "/conclusion"}}), "pointer"),
        (json!({"result": {"evidence": "/citations"}}), "pointer"),
        (json!({"verdict_map": {"FP": null}}), "verdict_map"),
        (json!({"result": {"evidence": "/other"}}), "citing"),
    ] {
        assert_eq!(links(&probe(changes.clone()).exits(1), "broken"), link, "{changes}");
    }
}

#[test]
fn init_writes_a_plan_whose_gates_its_route_observes_or_refuses() {
    let init = |scratch: &Scratch, options: &str| {
        scratch.huntproof(&Vec::from_iter(format!("init --subject {options}").split(' ')))
    };
    for (options, searches) in [
        ("http --use triage", "observed"),
        ("http --use respond --siem splunk", "observed"),
        ("http --use respond --route alerts-index --siem elasticsearch", "observed"),
        ("offline --use respond", "observed"),
        ("http --route staged", "unobserved"),
        ("http --siem sentinel", "unobserved"),
        ("http --siem http", "unobserved"),
    ] {
        let scratch = Scratch::empty();
        init(&scratch, options).exits(0);
        let few = json!({"suites": [{"generate": {"investigations": 2, "events": 500}}]});
        scratch.write_plan(&merged(read_yaml(scratch.path("plan.yaml")), few));
        let checked = scratch.huntproof(&CHECK).exits(0).json();
        assert_eq!(checked["route"]["searches"], searches, "{options}");
        assert!(items(&checked["gates"]).iter().all(|gate| gate["is_observed"] == true), "{options}: {checked}");
    }
    let scratch = Scratch::empty();
    for options in [
        "http --route sent --use assist",
        "http --siem sentinel --use triage",
        "offline --route staged",
        "mcp --siem splunk",
    ] {
        init(&scratch, options).exits(2);
    }
    assert!(!scratch.path("plan.yaml").exists());
}
