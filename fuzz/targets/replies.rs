//! A subject's replies: each wire format, and the answers and tool calls in their text.
//!
//! Whatever a subject says, the entries that a run would record for it must verify.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::sample::{ENTRIES, RUNS, Run, chained, lines, score};
use super::{picked, seed};
use crate::base::json::json_value;
use crate::model::ledger::entry::{Ending, Record};
use crate::protocol::answer::Answer;
use crate::protocol::parse::{marked_object, read_answer};
use crate::protocol::reply::{ParsedReply, Reply, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::shape::Author;
use crate::protocol::tools::{Move, read_finding, read_moves};
use crate::rules::play::exercise::{Exercise, NextTurn, ending};
use crate::rules::play::schedule::Schedule;

/// A higher first byte picks a run, whose subject then gives the input's lines as its replies.
const WIRES: [Wire; 7] =
    [Wire::BuiltIn, Wire::Openai, Wire::Anthropic, Wire::Command, Wire::Mcp, Wire::Http, Wire::Supplied];
static PRODUCT: LazyLock<Settings> = LazyLock::new(|| {
    let result = json!({"verdict": "/verdict", "priority": "/priority", "findings": "/findings", "text": "/text"});
    let poll = json!({"url": "", "state": "/state", "done": ["done"], "failed": ["failed"]});
    subject(json!({"kind": "http", "submit": {"url": "", "body": ""}, "result": result, "poll": poll}))
});
static OFFLINE: LazyLock<Settings> =
    LazyLock::new(|| subject(json!({"kind": "offline", "reports": ["priority", "findings", "affected"]})));

fn subject(file: serde_json::Value) -> Settings {
    serde_json::from_value::<SubjectFile>(file).unwrap().parse().unwrap()
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let raws = ENTRIES.iter().filter_map(|entry| entry["body"]["raw"].as_str());
    let by_tool =
        raws.map(|raw| (serde_json::from_str::<Value>(raw).unwrap()["tool"].as_str().map(str::to_owned), raw));
    let kinds: BTreeMap<_, _> = by_tool.collect();
    let wired = kinds.values().flat_map(|raw| on_each_wire(raw).into_iter().enumerate());
    let played = RUNS.iter().enumerate().map(|(position, run)| {
        let own = run.entries.iter().filter(|entry| entry["attempt"] == attempt_of(run));
        let raws: Vec<&str> = own.filter_map(|entry| entry["body"]["raw"].as_str()).collect();
        (WIRES.len() + position, raws.join("\n"))
    });
    wired.chain(played).map(|(pick, raw)| seed(pick, raw)).collect()
}

fn on_each_wire(raw: &str) -> [String; WIRES.len()] {
    let said: Value = serde_json::from_str(raw).unwrap();
    let text = format!("<think>So.</think> Here:\n```json\n{raw}\n```");
    let (name, arguments) = (&said["tool"], &said["arguments"]);
    let call = json!({"id": "a", "type": "tool_use", "name": name, "input": arguments});
    let function = json!({"id": "a", "function": {"name": name, "arguments": arguments.to_string()}});
    let if_tool = |call: Value| Vec::from_iter(name.is_string().then_some(call));
    let usage = json!({"prompt_tokens": 1, "completion_tokens": 1, "input_tokens": 1, "output_tokens": 1});
    let choice = json!({"message": {"content": text, "tool_calls": if_tool(function)}, "finish_reason": "stop"});
    let blocks = [vec![json!({"type": "text", "text": text})], if_tool(call)].concat();
    let mut result = json!({"state": "done", "verdict": "benign", "text": raw, "outcome": "answered", "answer": ["a"]});
    result.as_object_mut().unwrap().extend(arguments.as_object().cloned().unwrap_or_default());
    [
        text.clone(),
        json!({"choices": [choice], "usage": usage}).to_string(),
        json!({"content": blocks, "stop_reason": "end_turn", "usage": usage}).to_string(),
        json!({"id": "a", "text": text, "usage": usage}).to_string(),
        raw.to_owned(),
        result.to_string(),
        result.to_string(),
    ]
}

pub(super) fn run(input: &[u8]) -> bool {
    let (pick, raw) = picked(input);
    let raw = String::from_utf8_lossy(raw);
    match pick.checked_sub(WIRES.len()) {
        None if WIRES[pick] == Wire::Supplied => is_read(&OFFLINE.decode(&Reply::new(Wire::Supplied, raw, None))),
        None => is_read(&PRODUCT.decode(&Reply::new(WIRES[pick], raw, None))),
        Some(position) => is_played(&RUNS[position % RUNS.len()], &raw),
    }
}

fn is_read(said: &ParsedReply) -> bool {
    let object = marked_object(said, "answer");
    let tasks = RUNS[0].plan.mappings.workflow.tasks.iter();
    let answers = tasks.filter_map(|task| task.answer.read(&object.as_ref().ok()?["answer"], Author::Subject).ok());
    let is_read = [answers.count() > 0, read_finding(said).is_ok(), read_moves(said).is_ok()].contains(&true);
    assert!(!is_read || said.failure.is_none(), "a reply that failed was read");
    is_read
}

/// The one whose replies are replaced.
fn attempt_of(run: &Run) -> String {
    let schedule = Schedule::of(&run.plan);
    match schedule.investigations.last() {
        Some(scenario) => scenario.attempt(),
        None => schedule.rounds[0].attempt(schedule.rounds[0].tasks[0]),
    }
}

fn is_played(run: &Run, text: &str) -> bool {
    let (schedule, attempt) = (Schedule::of(&run.plan), attempt_of(run));
    let mut entries = run.entries.clone();
    let close = entries.pop().unwrap();
    let request = entries.iter().find(|entry| entry["attempt"] == attempt).unwrap().clone();
    entries.retain(|entry| entry["attempt"] != attempt);
    let mut record = |record: Record| {
        let (mut entry, record) = (request.clone(), json_value(&record));
        entries.extend((record["kind"] == "reply").then(|| request.clone()));
        (entry["kind"], entry["body"]) = (record["kind"].clone(), record["body"].clone());
        entries.push(entry);
    };
    let end = match schedule.investigations.last() {
        Some(scenario) => investigate(Exercise::new(*scenario), text, &mut record),
        None => match read_answer(&reply(text, &mut record), &schedule.rounds[0].tasks[0].answer) {
            // Its tests would have to be run.
            Ok(Answer::Code(_)) => return true,
            answer => Ending::of(&answer),
        },
    };
    let is_answered = end.answer.is_some();
    record(Record::End(end));
    entries.push(close);
    score(&run.plan, &chained(&lines(&entries)), text.as_bytes()).expect("what a run records must verify");
    is_answered
}

fn reply(raw: &str, record: &mut dyn FnMut(Record)) -> ParsedReply {
    let reply = Reply::new(Wire::BuiltIn, raw, None);
    record(Record::Reply(reply.clone()));
    RUNS[0].plan.subject.decode(&reply)
}

fn investigate(mut exercise: Exercise<'_>, text: &str, record: &mut dyn FnMut(Record)) -> Ending {
    let mut raws = text.lines();
    while exercise.ending.is_none() {
        let NextTurn::Moves(moves) = exercise.hear(&reply(raws.next().unwrap_or_default(), record)) else { continue };
        for taken in moves {
            exercise.take(&taken, 0, &[]);
            record(match taken {
                Move::Query(sql) => Record::Query { sql, result: Value::Null, shown: Vec::new() },
                Move::Act(act) => Record::Act { act, naming: Vec::new() },
                Move::Report(report) => Record::Report(report),
                Move::Misuse(cause) => Record::Misuse { cause, request: None },
            });
        }
    }
    ending(&exercise)
}
