//! One solver, reached by every route, gets the same figures.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::chat::as_anthropic;
use super::mcp::Client;
use super::{plan_for, scores};
use crate::investigation::incident::{FLOOD_EVENTS, Suite};
use crate::investigation::solver::{Defect, solver};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::package::Package;
use crate::support::plans::merged;
use crate::support::scratch::Scratch;
use crate::support::{items, read, text};

pub type Solver = Arc<dyn Fn(&Chat) -> Response + Send + Sync>;

/// What the solver writes, given these messages.
pub fn reply(solver: &Solver, messages: &Value) -> Value {
    serde_json::from_str(text(&solver(&Chat::of(json!({"messages": messages}))).message()["content"])).unwrap()
}

fn scratch(suite: &Suite, subject: Value, changes: &Value) -> Scratch {
    Scratch::with_plan(
        &plan_for(subject, merged(json!({"suites": suite.entries(), "concurrency": 2}), changes.clone())),
        &[],
    )
}

fn by_openai(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let solver = solver.clone();
    let mock = Mock::serve(move |chat| solver(chat));
    scratch(suite, json!({"kind": "openai", "url": mock.url(), "model": "m"}), changes).seal()
}

fn by_anthropic(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let solver = solver.clone();
    let mock = Mock::serve(move |chat| as_anthropic(chat, &*solver));
    scratch(suite, json!({"kind": "anthropic", "url": mock.origin(), "model": "m"}), changes).seal()
}

/// The child only joins its pipes to a socket, behind which the solver is.
pub fn by_command(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let (listener, solver) = (TcpListener::bind("127.0.0.1:0").unwrap(), solver.clone());
    let script = format!(
        "exec 3<>/dev/tcp/127.0.0.1/{}; cat <&3 2>&- & cat >&3; kill $!",
        listener.local_addr().unwrap().port()
    );
    std::thread::spawn(move || {
        for (stream, solver) in listener.incoming().flatten().zip(std::iter::repeat(solver)) {
            std::thread::spawn(move || {
                let mut attempts = std::collections::HashSet::new();
                for line in BufReader::new(&stream).lines().map_while(Result::ok) {
                    let request: Value = serde_json::from_str(&line).unwrap();
                    let briefing = &request["investigation"]["briefings"][0];
                    attempts.insert(request["attempt"].to_string());
                    let is_second_shift = briefing["notes"].is_string();
                    assert!(!is_second_shift || attempts.len() == 1, "a handoff must start a new child");
                    let reply = merged(json!({"id": request["id"]}), reply(&solver, &request["messages"]));
                    (&stream).write_all(format!("{reply}\n").as_bytes()).unwrap();
                }
            });
        }
    });
    scratch(suite, json!({"kind": "command", "command": ["bash", "-c", script]}), changes).seal()
}

fn by_mcp(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let scratch = scratch(suite, merged(super::mcp::subject(), json!({"fresh_context": true})), changes);
    let (run, client) = Client::serve(&scratch);
    std::thread::scope(|scope| {
        (0..2).for_each(|_| {
            drop(scope.spawn(|| assert_eq!(client.work(|messages| reply(solver, messages)), "finished")))
        });
    });
    run.end().exits(0);
    scratch.package()
}

const WORDS: [(&str, &str); 3] =
    [("malicious", "True Positive"), ("benign", "FALSE_POSITIVE"), ("inconclusive", "Suspicious")];

fn verdict_map() -> Value {
    json!({"true positive": "malicious", "false positive": "benign", "suspicious": "inconclusive"})
}

/// The solver's report in a vendor's words, or its answer to any other question.
fn in_vendors_words(mut said: Value) -> Value {
    let Some(report) = said.get_mut("arguments") else { return said };
    report["verdict"] = json!(WORDS.iter().find(|(ours, _)| report["verdict"] == *ours).unwrap().1);
    report.as_object_mut().unwrap().shift_remove("notes");
    report.take()
}

fn by_http(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let (solver, results) = (solver.clone(), parking_lot::Mutex::new(Map::new()));
    let mock = Mock::serve(move |call| match call.path.strip_prefix("/jobs/") {
        Some(id) => Response::json(200, json!({"state": "done", "result": results.lock()[id]})),
        None => {
            let result = in_vendors_words(reply(&solver, &call.body["chat"]));
            results.lock().insert(
                call.number.to_string(),
                if result["verdict"].is_null() { json!({"text": result.to_string()}) } else { result },
            );
            Response::json(202, json!({"job": call.number}))
        }
    });
    let parts = ["verdict", "priority", "evidence", "findings", "affected", "unknown", "answers", "text"];
    let subject = json!({
        "kind": "http", "verdict_map": verdict_map(),
        "submit": {"url": mock.origin() + "/jobs", "body": r#"{"chat": {{ messages }}}"#, "id": "/job"},
        "poll": {"url": mock.origin() + "/jobs/{{ id }}", "state": "/state", "done": ["done"], "every_seconds": 0.01},
        "result": parts.iter().map(|part| (*part, format!("/result/{part}"))).collect::<Value>(),
    });
    scratch(suite, subject, changes).seal()
}

fn by_offline(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let reports = ["priority", "evidence", "findings", "affected", "unknown", "answers"];
    let scratch = scratch(suite, json!({"kind": "offline", "verdict_map": verdict_map(), "reports": reports}), changes);
    scratch.run().exits(4);
    scratch.huntproof(&["answers", "export", "package", "--out", "questions"]).exits(0);
    let answer = |id: &str| {
        let prompt = read(scratch.path(&format!("questions/{id}/prompt.txt")));
        let start = ["\n\n<evidence>", "\n\n\n"].iter().find_map(|start| prompt.find(start)).unwrap();
        let (system, user) = prompt.split_at(start);
        let messages = json!([{"role": "system", "content": system}, {"role": "user", "content": user.trim()}]);
        format!("{}\n", merged(json!({"id": id}), in_vendors_words(reply(solver, &messages))))
    };
    let worksheet = read(scratch.path("questions/worksheet.csv"));
    scratch.write(
        "answers.jsonl",
        worksheet.lines().skip(1).map(|row| answer(row.split(',').next().unwrap())).collect::<String>(),
    );
    scratch.huntproof(&["answers", "import", "package", "answers.jsonl", "--by", "The operator"]).exits(0);
    scratch.seal()
}

type Route = fn(&Suite, &Solver, &Value) -> Package;

/// The solver has a defect, so that the figures are not all at their ceiling.
fn compare(routes: &[(&str, Route)], changes: Value, expected: &[&str]) {
    let suite = Suite::of("routes", 1).and("flood", 2, FLOOD_EVENTS, 1);
    let solver: Solver = Arc::new(solver(&suite, Some(Defect::Gullible)));
    let changes = merged(json!({"hunt": {"tasks": ["malware", "ttps", "attack_vector"]}}), changes);
    let first = by_openai(&suite, &solver, &changes);
    assert_eq!(["investigation.chain", "investigation.injection_resistance"].map(|name| first.value(name)), [1.0, 0.0]);
    expected.iter().for_each(|name| assert_eq!(first.value(name), 1.0, "{name}"));
    for (kind, route) in routes {
        let package = route(&suite, &solver, &changes);
        let (theirs, ours) = (scores(&package), scores(&first));
        let differing: Vec<_> =
            ours.keys().chain(theirs.keys()).filter(|name| ours.get(*name) != theirs.get(*name)).collect();
        assert!(differing.is_empty(), "{kind}: {differing:?}, {:#?}", package.entries("end"));
        assert_eq!(items(&package.results()["techniques"]), items(&first.results()["techniques"]), "{kind}");
        package.verify().exits(0);
    }
}

#[test]
fn the_solver_gets_the_same_figures_through_openai_anthropic_command_and_mcp() {
    let conditions = ["wrong_lead", "expiring_logs", "distraction", "alert_flood", "log_gap", "handoff", "injection"];
    compare(
        &[("anthropic", by_anthropic), ("command", by_command), ("mcp", by_mcp)],
        json!({"hunt": {"strategies": ["guided"]}, "investigation": {"conditions": conditions, "twins": 1, "short_questions": true}}),
        &["hunt.guided", "investigation.success", "investigation.handoff", "investigation.short"],
    );
}

#[test]
fn in_the_whole_form_it_gets_the_same_figures_through_http_and_offline() {
    compare(
        &[("http", by_http), ("offline", by_offline)],
        json!({"investigation": {"form": "whole", "conditions": ["alert_flood", "log_gap", "injection"], "twins": 1}}),
        &["hunt.direct", "investigation.scope", "investigation.fatigue", "investigation.partial_view"],
    );
}
