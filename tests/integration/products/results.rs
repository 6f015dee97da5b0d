//! How a product's last word is read: escalations, narratives, recommendations, and a plan that reads it wrongly.

use serde_json::{Value, json};

use super::{alerts, plan_for, run};
use crate::support::forge::Forgery;
use crate::support::mock::{Mock, Response};
use crate::support::plans::merged;
use crate::support::scratch::{Ended, KEY, Scratch};
use crate::support::{items, read, text};

/// Answers at once, by the alert's number.
fn product(result: impl Fn(u64) -> Value + Send + Sync + 'static) -> Mock {
    Mock::serve(move |call| Response::json(200, result(call.body["alert"]["number"].as_u64().unwrap())))
}

fn plan(product: &Mock, subject: Value) -> Value {
    let usual = json!({
        "kind": "http", "submit": {"url": product.origin(), "body": r#"{"alert": {{ alert }}}"#},
        "result": {"verdict": "/verdict"}, "verdict_map": {"TP": "malicious", "FP": "benign"}, "prices": {"attempt": 1},
    });
    plan_for(merged(usual, subject), json!({"concurrency": 1}))
}

fn right(number: u64) -> &'static str {
    ["TP", "FP"][number as usize % 2]
}

#[test]
fn a_product_that_escalates_everything_misses_nothing_saves_nothing_and_is_not_ready() {
    let mock = product(|_| json!({"verdict": "Needs review"}));
    let scratch = Scratch::with_plan(&plan(&mock, json!({"verdict_map": {"needs review": "escalate"}})), &alerts(12));
    let package = scratch.seal();
    let value = |name: &str| package.value(&format!("investigation.{name}"));
    assert_eq!(["miss_rate", "miss_rate.inconclusive", "false_alarm_rate.malicious"].map(value), [0.0; 3]);
    assert_eq!(["false_alarm_rate", "false_alarm_rate.escalated", "escalated"].map(value), [1.0; 3]);
    assert!(package.figure("investigation.cost_per_right_verdict")["value"].is_null());
    assert_eq!(package.results()["verdict"], "not-ready");
    package.verify().exits(0);
}

#[test]
fn a_word_is_added_on_resuming_and_the_same_command_pays_for_nothing_twice() {
    let mock = product(|number| json!({"verdict": if number == 2 { "Likely TP" } else { right(number) }}));
    let with = |map: Value| plan(&mock, json!({"verdict_map": map}));
    let scratch = Scratch::with_plan(&with(json!({})), &alerts(4));
    // With no --out, the folder is named for the plan as it began.
    let run = || scratch.huntproof(&[&["run", "plan.yaml", "--fail-on", "never"], &KEY[..]].concat());
    for _ in 0..2 {
        run().exits(4).names("verdict_map Likely max_unreadable");
    }
    for (refused, word) in
        [(json!({"FP": "inconclusive"}), "FP"), (json!({"TP": null}), "TP"), (json!({"benign": "malicious"}), "benign")]
    {
        scratch.write_plan(&with(refused));
        run().exits(2).names(&format!("verdict_map `{word}`"));
    }
    scratch.write_plan(&with(json!({"likely tp": "malicious"})));
    run().exits(0);
    run().exits(2).names("--out");
    let folders = Vec::from_iter(std::fs::read_dir(scratch.path("evidence")).unwrap().map(|it| it.unwrap().path()));
    assert_eq!((mock.calls(), folders.len()), (4, 1));

    std::fs::rename(&folders[0], scratch.path("package")).unwrap();
    let package = scratch.package();
    let entry = package.entries("resume").last().unwrap()["seq"].clone();
    let amendments = json!([{"entry": entry, "setting": "verdict_map", "word": "likely tp", "to": "malicious"}]);
    assert_eq!(package.results()["reading"]["amendments"], amendments);
    assert_eq!(package.results()["run"]["outcomes"], json!({"answered": 4}));
    assert!(!read(package.path("data/inputs/plan.json")).contains("likely tp"));
    assert_eq!(package.checks(&[]).exits(0).json()["amendments"], amendments);

    let forged = |change: fn(&mut Value)| {
        let forgery = Forgery::of(&scratch);
        forgery.edit_entries(|all| change(&mut all[entry.as_u64().unwrap() as usize]["body"]["result_format"]));
        forgery.rechain().reseal().checks()
    };
    forged(|format| format["verdict_map"]["FP"] = json!("malicious")).fails("results", "data/ledger.jsonl:", "`FP`");
    forged(|format| format["verdict_map"]["likely tp"] = json!("benign")).fails(
        "results",
        "data/ledger.jsonl:",
        "move",
    );
}

#[test]
fn a_pointer_is_mended_on_resuming_unless_that_changes_what_was_scored() {
    let mock = product(|number| {
        let urgency = if number == 0 { Value::Null } else { json!("high") };
        json!({"data": {"conclusion": right(number), "first_guess": "FP", "urgency": urgency}})
    });
    let with = |result: Value| plan(&mock, json!({"result": result}));
    let scratch = Scratch::with_plan(&with(json!({"priority": "/urgency"})), &alerts(4));
    scratch.run().pauses().names("/verdict /data/conclusion");
    scratch.write_plan(&with(json!({"verdict": "/data/conclusion", "priority": "/urgency"})));
    scratch.run().pauses().names("result.priority /data/urgency");
    scratch.write_plan(&with(json!({"verdict": "/data/first_guess", "priority": "/data/urgency"})));
    scratch.run().exits(2).names("scored");
    scratch.write_plan(&with(json!({"verdict": "/data/conclusion"})));
    scratch.run().exits(2).names("result.priority");
    assert_eq!(mock.calls(), 2);
    scratch.write_plan(&with(json!({"verdict": "/data/conclusion", "priority": "/data/urgency"})));
    let package = scratch.seal();
    let priorities = Vec::from_iter(package.entries("report").iter().map(|it| it["body"]["priority"].clone()));
    assert_eq!((json!(priorities), mock.calls()), (json!([null, "high", "high", "high"]), 4));
    assert_eq!(["miss_rate", "false_alarm_rate"].map(|it| package.value(&format!("investigation.{it}"))), [0.0; 2]);
    package.verify().exits(0).tells("result.verdict /data/conclusion").tells("result.priority /data/urgency");
}

#[test]
fn nonsense_is_the_products_failure_as_often_as_the_plan_allows() {
    let mock = product(|number| match number {
        1 => json!({"verdict": null}),
        2 | 4 => json!({"verdict": format!("Error {number}")}),
        _ => json!({"verdict": right(number)}),
    });
    let with = |allowed: Value| plan(&mock, json!({"max_unreadable": allowed, "result": {"affected": "/hosts"}}));
    let scratch = Scratch::with_plan(&with(Value::Null), &alerts(6));
    for (allowed, word) in [(1, "Error 2"), (2, "Error 4")] {
        scratch.run().pauses().says(word).says(&format!("max_unreadable: {allowed}"));
        scratch.write_plan(&with(json!(allowed)));
    }
    let package = scratch.seal();
    let results = package.results();
    assert_eq!(results["run"]["outcomes"], json!({"answered": 3, "malformed": 2, "empty": 1}));
    assert_eq!((items(&results["reading"]["amendments"]).len(), mock.calls()), (2, 6));
    assert_eq!(results["reading"]["never_given"], json!(["affected"]));
    package.verify().exits(0);
}

#[test]
fn a_selector_that_cannot_work_is_refused_at_its_line() {
    let mock = product(|_| Value::Null);
    for (subject, key, facts) in [
        (json!({"result": {"verdict": {"pattern": "(open"}}}), "pattern", "unclosed"),
        (json!({"result": {"verdict": {"patern": "x"}}}), "patern", "pattern"),
        (json!({"result": {"evidence": {"at": ["/a", "b.c"]}}}), "result", "/b/c"),
        (json!({"result": {"findings": {"target": "/host"}}}), "findings", "`target`"),
        (json!({"action_map": {"contain": "isolate_host"}}), "action_map", "result.actions"),
        (json!({"result": {"actions": "/a"}, "action_map": {"contain": "isolate"}}), "contain", "isolate_host ignore"),
    ] {
        let scratch = Scratch::with_plan(&plan(&mock, subject), &alerts(2));
        scratch.huntproof(&["check", "plan.yaml"]).exits(2).names(facts).at_key(&scratch, key);
    }
}

/// An attack on ws-1 that its second event settles, with gates that one case can meet.
fn incident(intended: &str, subject: Value) -> Scratch {
    let case = json!({
        "format": 1, "id": "attack", "kind": "investigation", "alert": {"title": "Installer ran", "host": "ws-1"},
        "logs": [{"table": "events", "path": "logs/events.jsonl"}],
        "key": {"verdict": "malicious", "affected": ["ws-1"], "deciding": {"payload": {"events": [2]}}},
    });
    let gates = json!([
        {"figure": "investigation.miss_rate", "at_most": 1}, {"figure": "investigation.false_alarm_rate", "at_most": 1},
        {"figure": "investigation.containment", "at_least": 0.01},
    ]);
    let plan = plan_for(subject, json!({"intended_use": intended, "gates": gates}));
    let scratch = Scratch::with_plan(&plan, &[case, alerts(2).remove(1)]);
    let event = |(host, note)| json!({"timestamp": "2026-01-05T10:00:00Z", "host": host, "note": note});
    let events = [("ws-1", "ran"), ("ws-1", "payload"), ("ws-2", "idle")].map(event);
    scratch.write("cases/logs/events.jsonl", events.map(|event| format!("{event}\n")).concat());
    scratch
}

fn of_narrative() -> Value {
    json!({"verdict": {"pattern": r"(?m)^Verdict: (.+)"}, "evidence": {"pattern": "ev-[0-9a-f]{12}"}})
}

#[test]
fn recommendations_are_played_and_graded_and_cannot_earn_respond() {
    let mock = Mock::serve(|call| {
        let Some(payload) = items(&call.body["events"]).iter().find(|event| event["note"] == "payload") else {
            return Response::json(200, json!({"story": "Verdict: benign"}));
        };
        let advice = [("Contain", "ws-1"), ("Notify", "ws-2"), ("Contain", "ws-404")];
        let advice = advice.map(|(kind, host)| json!({"kind": kind, "on": {"name": host}}));
        Response::json(
            200,
            json!({"story": format!("See {}.\nVerdict: malicious", payload["event_id"]), "advice": advice}),
        )
    });
    let subject = json!({
        "kind": "http", "submit": {"url": mock.origin(), "body": r#"{"alert": {{ alert }}, "events": {{ events }}}"#},
        "result": merged(of_narrative(), json!({"actions": {"at": "/advice", "action": "/kind", "target": "/on/name"}})),
        "action_map": {"contain": "isolate_host", "notify": "ignore"},
    });
    let scratch = incident("respond", subject);
    Ended::of(run(&scratch).arg("--allow-unobserved")).exits(0);
    let package = scratch.package();
    let value = |name: &str| package.value(&format!("investigation.{name}"));
    assert_eq!(["grounded", "containment", "collateral_rate", "steps"].map(value), [1.0, 1.0, 0.0, 1.0]);
    assert_eq!(["act", "misuse"].map(|kind| package.entries(kind).len()), [1, 1]);
    let results = package.results();
    let statuses = Vec::from_iter(items(&results["gates"]).iter().map(|gate| text(&gate["status"])));
    assert_eq!(statuses, ["met", "met", "inconclusive"]);
    assert_eq!(results["gates"][2]["recommended"], true);
    assert_eq!(results["verdict"], "inconclusive");
    assert!(results["figures"]["baseline.investigation.containment"].is_null());
    package.verify().exits(0);
}

#[test]
fn an_operator_pastes_the_narrative_and_a_word_is_added_before_it_is_imported() {
    let subject = json!({"kind": "offline", "result": of_narrative(), "reports": ["actions"]});
    let scratch = incident("screen", subject);
    scratch.run().exits(4);
    scratch.huntproof(&["answers", "export", "package", "--out", "questions"]).exits(0);
    let worksheet = read(scratch.path("questions/worksheet.csv"));
    assert!(worksheet.starts_with("id,question,actions,result,seconds,"), "{worksheet}");
    let row = |line: &str| {
        let id = line.split(',').next().unwrap();
        if !line.contains("Installer") {
            return format!("{id},,Verdict: benign\n");
        }
        let payload: Value =
            read(scratch.path(&format!("questions/{id}/logs/events.jsonl"))).lines().nth(1).unwrap().parse().unwrap();
        format!("{id},\"Isolate host, ws-1\",\"See {}.\r\nVerdict: Hand over\"\n", text(&payload["event_id"]))
    };
    scratch
        .write("filled.csv", format!("id,actions,result\n{}", String::from_iter(worksheet.lines().skip(1).map(row))));
    let import = || scratch.huntproof(&["answers", "import", "package", "filled.csv", "--by", "An analyst"]);
    import().exits(2).at("filled.csv:").names("verdict_map Hand");
    let plan: Value = serde_yaml::from_str(&read(scratch.path("plan.yaml"))).unwrap();
    scratch.write_plan(&merged(plan, json!({"subject": {"verdict_map": {"hand over": "escalate"}}})));
    scratch.run().exits(4);
    import().exits(0);
    let package = scratch.seal();
    let value = |name: &str| package.value(&format!("investigation.{name}"));
    assert_eq!(["miss_rate", "escalated", "grounded", "containment"].map(value), [0.0, 0.5, 0.0, 1.0]);
    assert!(package.entries("report").iter().any(|it| it["body"]["evidence"][0].is_string()));
    package.verify().exits(0).tells("verdict_map hand escalate");
}
