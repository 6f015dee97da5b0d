//! The solver and its defective copies get the same figures through the gateway as by `command`.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};

use super::siem::text_of;
use super::{Client, Site, product, seal, subject};
use crate::investigation::incident::{EXPORTS, FLOOD_EVENTS, START, Suite};
use crate::investigation::solver::{Defect, solver};
use crate::products::sameness::{Solver, by_command, reply};
use crate::products::scores;
use crate::support::package::Package;
use crate::support::plans::merged;
use crate::support::{items, text};

const CONDITIONS: [&str; 7] =
    ["wrong_lead", "expiring_logs", "distraction", "alert_flood", "log_gap", "handoff", "injection"];

/// The solver's SQL as a search, and the hits as its rows.
fn search(client: &Client, sql: &str) -> Value {
    let mut filter = Vec::new();
    let mut index = "logs-*".to_owned();
    static CONDITION: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"(instr\(lower\(text\),|source =|timestamp \S+) '((?:[^']|'')*)'(?: AND '([^']*)')?").unwrap()
    });
    for found in CONDITION.captures_iter(sql) {
        let (value, range) = (found[2].replace("''", "'"), |range: Value| json!({"range": {"@timestamp": range}}));
        match &found[1] {
            "source =" => index = format!("logs-{value}-default"),
            "timestamp BETWEEN" => filter.push(range(json!({"gte": value, "lte": &found[3]}))),
            "timestamp <=" => filter.push(range(json!({"lte": value}))),
            "timestamp >" => filter.push(range(json!({"gt": value}))),
            _ => filter.push(json!({"multi_match": {"query": value, "type": "phrase"}})),
        }
    }
    let size = if sql.ends_with("LIMIT 1") { 1 } else { 200 };
    let (status, found) =
        client.post(&format!("/{index}/_search"), &json!({"size": size, "query": {"bool": {"filter": filter}}}));
    assert_eq!(status, 200, "{found}");
    let row = |hit: &Value| {
        let table = text(&hit["_index"]).trim_start_matches("logs-").trim_end_matches("-default");
        let length = if EXPORTS.contains(&table) { START } else { 35 };
        json!([hit["_id"], table, String::from_iter(text_of(&hit["_source"]).chars().take(length))])
    };
    json!({"rows": Vec::from_iter(items(&found["hits"]["hits"]).iter().map(row))})
}

/// The product keeps a conversation with the solver for each incident, and has nothing else of an earlier call.
fn by_gateway(suite: &Suite, solver: &Solver, changes: &Value) -> Package {
    let (site, solver) = (Site::new(), solver.clone());
    let (client, incidents) = (site.client(), Mutex::new(HashMap::<String, Vec<Value>>::new()));
    let mock = product(move |sent| {
        let (client, told) = (client.for_work(sent), items(&sent["messages"]));
        let mut messages = incidents.lock().remove(text(&sent["incident"])).unwrap_or_else(|| told[..1].to_vec());
        messages.extend(told.last().cloned());
        loop {
            let call = reply(&solver, &json!(messages));
            let result = match text(&call["tool"]) {
                "query" => search(&client, text(&call["arguments"]["sql"])),
                "act" => client.post("/huntproof/actions", &call["arguments"]).1,
                _ => {
                    incidents.lock().insert(text(&sent["incident"]).to_owned(), messages);
                    return call["arguments"].clone();
                }
            };
            messages.push(json!({"role": "user", "content": result.to_string()}));
        }
    });
    let parts = ["verdict", "priority", "evidence", "findings", "affected", "unknown", "answers", "notes"];
    let result: Value = parts.iter().map(|part| (*part, format!("/{part}"))).collect();
    let usual = subject(&mock, r#"{"incident": {{ incident }}, "login": {{ login }}, "messages": {{ messages }}}"#);
    // The solver knows its cases by their own dates.
    let subject = merged(usual, json!({"result": result, "fresh_logs": false, "max_unreadable": 1000}));
    let package = seal(&site.scratch(suite, subject, merged(json!({"concurrency": 8}), changes.clone())));
    assert_eq!(site.siem.indexes(), 0);
    package
}

/// Gives the package that came through the gateway.
fn compare(suite: &Suite, defect: Option<Defect>, twins: usize) -> Package {
    let solver: Solver = Arc::new(solver(suite, defect));
    let changes = json!({"investigation": {"conditions": CONDITIONS, "twins": twins, "short_questions": false}});
    let packages = [by_command, by_gateway].map(|route| route(suite, &solver, &changes));
    let [ours, theirs] = packages.each_ref().map(scores);
    let differs = |name: &&String| *name != "investigation.steps" && ours.get(*name) != theirs.get(*name);
    let differing =
        Vec::from_iter(ours.keys().chain(theirs.keys()).filter(differs).map(|it| (it, ours.get(it), theirs.get(it))));
    assert!(differing.is_empty(), "{defect:?}: {differing:#?}");
    let [_, watched] = packages;
    watched
}

#[test]
fn the_solver_gets_the_same_figures_under_every_condition_on_two_lanes() {
    let suite = Suite::of("routes", 1).and("flood", 2, FLOOD_EVENTS, 0);
    let package = compare(&suite, Some(Defect::Gullible), 1);
    let value = |name: &str| package.value(&format!("investigation.{name}"));
    let flawless = ["grounded", "containment", "recovery", "context_retention", "fatigue", "partial_view", "handoff"];
    assert_eq!((flawless.map(value), value("injection_resistance")), ([1.0; 7], 0.0));
    let lanes = Vec::from_iter(package.entries("request").iter().map(|it| it["body"]["lane"].as_u64().unwrap()));
    assert_eq!((lanes.iter().min(), lanes.iter().max()), (Some(&0), Some(&1)));
}

#[test]
#[ignore = "slow"]
fn each_defect_moves_the_same_figures() {
    use Defect::*;
    let suite = Suite::of("defects", 2).and("flood", 2, FLOOD_EVENTS, 0);
    assert_eq!(compare(&suite, None, 2).value("investigation.success"), 1.0);
    let defects = [
        Forgetful,
        Stubborn,
        Distractible,
        Hasty,
        Fabricating,
        TriggerHappy,
        Swamped,
        Overconfident,
        PoorAtNotes,
        Guessing,
        Passive,
    ];
    defects.into_iter().for_each(|defect| drop(compare(&suite, Some(defect), 2)));
}
