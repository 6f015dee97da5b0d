//! What a verdict may rest on: distinct cases, the user's own among them, and gates that ask enough.

use serde_json::{Value, json};

use crate::support::analyst::analyst;
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{direct_plan, hunt, merged, plan};
use crate::support::scratch::{KEY, Scratch};
use crate::support::{files_holding, holds, items, read, repository, text};

const PUBLIC: &str = "publisher";
const OWN: &str = "user";

fn alert(id: String, alert: Value, verdict: &str, labeller: &str) -> Value {
    json!({
        "format": 1, "id": id, "kind": "investigation", "alert": alert, "key": {"verdict": verdict},
        "source": {"labelled_by": labeller},
    })
}

fn alerts(count: usize, title: &str, verdict: &str, labeller: &str) -> Vec<Value> {
    let titles = (0..count).map(|number| format!("{title} {number} of the {labeller}"));
    titles.map(|title| alert(title.replace(' ', "-"), json!({"title": title}), verdict, labeller)).collect()
}

/// Enough public cases to pass `screen`.
fn public_alerts() -> Vec<Value> {
    [alerts(80, "Loud attack", "malicious", PUBLIC), alerts(10, "Backup job", "benign", PUBLIC)].concat()
}

/// The model `alert` finds loud attacks and no others, and `idle` none.
fn judge(chat: &Chat) -> Response {
    let finds = chat.body["model"] == "alert" && chat.prompt().to_lowercase().contains("loud");
    let verdict = if finds { "malicious" } else { "benign" };
    Response::text(&json!({"tool": "report", "arguments": {"verdict": verdict}}).to_string())
}

fn screening(mock: &Mock, changes: Value) -> Value {
    let usual = json!({"intended_use": "screen", "subject": {"model": "alert"}, "investigation": {"form": "whole"}});
    merged(plan(&mock.url(), usual), changes)
}

fn at_most(misses: f64, false_alarms: f64) -> Value {
    json!([
        {"figure": "investigation.miss_rate", "at_most": misses},
        {"figure": "investigation.false_alarm_rate", "at_most": false_alarms},
    ])
}

#[test]
fn copies_count_once_in_figures_forecasts_and_comparisons() {
    let spelled = |title: &str, number: usize| match number % 5 {
        0 => json!({"title": title, "host": "ws-1"}),
        1 => json!({"Host": "WS-1", "Title": format!(" {}", title.to_uppercase().replace(' ', "  "))}),
        2 => {
            json!({"title": title, "host": "ws-1", "Alert ID": format!("A-{number}"), "note": "", "IncidentUrl": number})
        }
        3 => json!({"title": title, "host": "ws-1", "id": number, "time": format!("2026-03-17T09:{number:02}:00Z")}),
        _ => {
            json!({"title": format!("{title} 20{number:02}-03-17"), "host": "ws-1", "kibana": {"alert": {"uuid": number}}})
        }
    };
    let copies = |title: &str, verdict: &str| -> Vec<Value> {
        let labeller = |number: usize| [OWN, PUBLIC][number % 2];
        (0..50).map(|n| alert(format!("{verdict}-{n}"), spelled(title, n), verdict, labeller(n))).collect()
    };
    let (mock, cases) = (Mock::serve(judge), [copies("Loud attack", "malicious"), copies("Backup job", "benign")]);
    let suites = json!({"suites": [{"path": "cases"}, {"path": "more.json"}]});
    let scratch = Scratch::with_plan(&screening(&mock, suites.clone()), &[&cases[0][..40], &cases[1][..]].concat());
    scratch.write("more.json", json!(cases[0][40..]).to_string());

    let checked = scratch.huntproof(&["--json", "check", "plan.yaml"]).exits(0).json();
    assert_eq!((&checked["gates"][0]["cases"], &checked["can_be_ready"]), (&json!(1), &json!(false)));
    assert!(items(&checked["warnings"]).iter().any(|warning| holds(text(warning), "98")), "{checked}");

    scratch.run().exits(11).names("98");
    let (package, results) = (scratch.package(), scratch.package().results());
    let misses = package.figure("investigation.miss_rate");
    assert_eq!((&misses["cases"], &misses["outcomes"]), (&json!(1), &json!({"answered": 50})));
    assert_eq!([&results["suite"]["investigations"], &results["suite"]["copies"]], [2, 98]);
    assert!(items(&results["origins"]).iter().all(|part| part["investigations"] == 2), "{}", results["origins"]);
    package.verify().exits(0);

    scratch.write_plan(&screening(&mock, merged(suites, json!({"subject": {"name": "Idle", "model": "idle"}}))));
    let signing = |command: &str| scratch.huntproof(&[&command.split(' ').collect::<Vec<_>>()[..], &KEY].concat());
    signing("run plan.yaml --out idle --fail-on never").exits(0);
    let pair = signing("--json compare package idle --out pair").exits(0).json()["ranking"]["pairs"][0].take();
    assert_eq!((&pair["finding"], &pair["cases"]), (&json!("cannot-tell"), &json!(2)));
}

#[test]
fn one_report_or_one_recording_counts_once_and_any_other_difference_makes_another_case() {
    let report = |id: &str, text: &str, key: Value| merged(hunt(id, key), json!({"text": text}));
    let logged = |id: &str, log: &str| {
        let case = alert(id.to_owned(), json!({"title": "Loud attack"}), "malicious", OWN);
        merged(case, json!({"logs": [{"table": "events", "path": format!("logs/{log}.jsonl")}]}))
    };
    let bare = |id: &str, fields: Value| alert(id.to_owned(), fields, "malicious", OWN);
    let cases = [
        report("vector", "A flaw.\nIt is remote.", json!({"attack_vector": "network"})),
        report("scope", "a flaw. It is  remote.", json!({"scope": "changed"})),
        report("other", "Another flaw.", json!({"attack_vector": "local"})),
        logged("first", "a"),
        logged("again", "b"),
        logged("elsewhere", "c"),
        bare("kim", json!({"title": "Loud attack", "user": {"id": 1}})),
        bare("lee", json!({"title": "Loud attack", "user": {"id": 2}})),
        bare("event", json!({"title": "Loud attack", "EventID": 4624})),
        bare("title", json!({"title": "Loud attack"})),
    ];
    let gates = json!([{"figure": "hunt.guided", "at_least": 0.9}, at_most(0.2, 0.2)[0]]);
    let scratch = Scratch::with_plan(&json!({}), &cases);
    scratch.write_plan(
        &json!({"format": 1, "subject": {"kind": "baseline"}, "suites": [{"path": "cases"}], "gates": gates}),
    );
    for (name, host) in [("a", "ws-1"), ("b", "ws-1"), ("c", "ws-2")] {
        scratch.write(&format!("cases/logs/{name}.jsonl"), format!("{}\n", json!({"host": host})));
    }
    let checked = scratch.huntproof(&["--json", "check", "plan.yaml"]).exits(0).json();
    assert_eq!([&checked["gates"][0]["cases"], &checked["gates"][1]["cases"]], [2, 6]);
}

#[test]
fn own_cases_fail_a_run_when_their_whole_interval_misses_a_gate() {
    let mock = Mock::serve(judge);
    let cases = [public_alerts(), alerts(5, "Quiet attack", "malicious", OWN)].concat();
    let scratch = Scratch::with_plan(&screening(&mock, json!({})), &cases);
    scratch.run().exits(10).tells("own 100% 5");
    let (package, results) = (scratch.package(), scratch.package().results());
    assert!(package.figure("investigation.miss_rate")["high"].as_f64() < Some(0.2), "all cases together pass");
    let failed = json!({"figure": "investigation.miss_rate", "at_most": 0.2, "origin": "own", "status": "not-met"});
    assert_eq!(results["gates"][0], failed);
    let on_misses = |control: &&Value| control["checks"].to_string().contains("\"investigation.miss_rate\"");
    let resting: Vec<&Value> = items(&results["controls"]).iter().filter(on_misses).map(|it| &it["status"]).collect();
    assert!(!resting.is_empty() && resting.iter().all(|status| *status == "contradicted"), "{resting:?}");
    assert!(read(package.path("data/gates.csv")).lines().any(|row| holds(row, "not-met own 5")));
    assert_eq!(package.checks(&[]).exits(0).json()["verdict"], "not-ready");
}

#[test]
fn many_cases_of_ones_own_do_not_hide_the_failure_of_others() {
    let own = [alerts(80, "Loud attack", "malicious", OWN), alerts(10, "Backup job", "benign", OWN)].concat();
    let (mock, cases) = (Mock::serve(judge), [own, alerts(5, "Quiet attack", "malicious", "generator")].concat());
    let scratch = Scratch::with_plan(&screening(&mock, json!({})), &cases);
    scratch.run().exits(10);
    assert_eq!(scratch.package().results()["gates"][0]["origin"], "generated");
}

#[test]
fn too_few_own_cases_to_decide_do_not_block_a_run() {
    let own = [alerts(1, "Quiet attack", "malicious", OWN), alerts(2, "Loud attack", "malicious", OWN)].concat();
    let mock = Mock::serve(judge);
    let scratch = Scratch::with_plan(&screening(&mock, json!({})), &[public_alerts(), own].concat());
    scratch.run().exits(0);
    assert_eq!(scratch.package().results()["origins"][1]["gates"][0]["status"], "inconclusive");
}

#[test]
fn only_a_uses_own_gates_or_stricter_ones_earn_its_words() {
    let mock = Mock::serve(judge);
    for (intended, words, gates, earns) in [
        ("respond", "may contain incidents alone", at_most(0.05, 0.31), false),
        ("screen", "may go on to a pilot", at_most(0.1, 0.41), false),
        ("screen", "may go on to a pilot", at_most(0.1, 0.4), true),
    ] {
        let changes = json!({"intended_use": intended, "gates": gates});
        let scratch = Scratch::with_plan(&screening(&mock, changes), &public_alerts());
        let ask = |command: &str| scratch.huntproof(&[&command.split(' ').collect::<Vec<_>>()[..], &KEY].concat());
        let run = ask("run plan.yaml --out package --register register --junit junit.xml").exits(0);
        let package = scratch.package();
        package.ask("share", &["--out", "partial"]).exits(0);
        let said = [
            run.printed(),
            package.verify().exits(0).printed(),
            scratch.huntproof(&["verify", "partial"]).exits(12).printed(),
            scratch.huntproof(&["register", "status", "register"]).printed(),
            read(scratch.path("junit.xml")),
        ];
        assert_eq!(said.each_ref().map(|said| said.contains(words)), [earns; 5], "{said:#?}");
        assert_eq!(files_holding(&package.folder, words).is_empty(), !earns);
        assert_eq!(package.checks(&[]).json()["weaker_gates"], !earns);
    }
}

#[test]
fn a_hunts_gate_is_met_only_above_the_constant_answer() {
    let vector = |number: usize| if number.is_multiple_of(5) { "local" } else { "network" };
    let cases: Vec<Value> = (0..40).map(|n| hunt(&format!("case-{n}"), json!({"attack_vector": vector(n)}))).collect();
    let constant = analyst(&cases, |_| Response::answer("network"));
    let reader = analyst(&cases, |question| Response::answer(question.key()));
    for (mock, status) in [(constant, "inconclusive"), (reader, "met")] {
        let plan = direct_plan(&mock.url(), json!({"gates": [{"figure": "hunt.direct", "at_least": 0.5}]}));
        let scratch = Scratch::with_plan(&plan, &cases);
        let forecast = scratch.huntproof(&["--json", "check", "plan.yaml"]).json()["gates"][0].take();
        assert_eq!((&forecast["constant"], &forecast["errors_allowed"]), (&json!(0.8), &json!(2)));
        let package = scratch.seal();
        assert!(package.figure("hunt.direct")["low"].as_f64() > Some(0.5));
        let gate = json!({"figure": "hunt.direct", "at_least": 0.5, "constant": 0.8, "status": status});
        assert_eq!(package.results()["gates"][0], gate);
        package.verify().exits(0);
    }
}

/// The last release sealed it as ready for `respond`. It has lax gates, six copies of one harmless alert, and hunts that
/// all have one answer. The four attacks of the user's own were all missed, which is too few to fail so lax a gate.
#[test]
fn verify_says_what_would_not_stand_of_an_older_verdict() {
    let (scratch, package) = (Scratch::empty(), repository("tests/fixtures/rules-1/falsely-ready.zip"));
    let package = package.to_str().unwrap();
    let said = scratch.huntproof(&["--json", "verify", package]).exits(0).json();
    assert_eq!((&said["verdict"], &said["weaker_gates"]), (&json!("ready"), &json!(true)));
    let revision = &said["newer_rules"];
    assert_eq!(json!([revision["stands"], revision["verdict"], revision["copies"]]), json!([false, "inconclusive", 5]));
    let changed = |gate: &Value| json!([gate["status"], gate["origin"], gate["constant"]]);
    let expected = json!([["inconclusive", null, null], ["inconclusive", null, 1.0]]);
    assert_eq!(items(&revision["gates"]).iter().map(changed).collect::<Value>(), expected);
    scratch.huntproof(&["verify", package]).exits(0).never_says("may contain incidents alone");
}
