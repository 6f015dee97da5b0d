//! An agent that drives over MCP. CI also runs the official Python SDK against the server: see `.ci/mcp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Running, alerts, plan_for, run, until};
use crate::support::plans::{merged, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files_holding, items, text};

const TOKEN: &str = "0123456789abcdef0123";

pub fn subject() -> Value {
    json!({"kind": "mcp", "listen": "127.0.0.1:0", "api_key_env": "MCP_TOKEN"})
}

fn request(tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

fn blocks(response: &str) -> Vec<String> {
    let response: Value = serde_json::from_str(response).unwrap_or_else(|_| panic!("{response}"));
    items(&response["result"]["content"]).iter().map(|block| text(&block["text"]).to_owned()).collect()
}

/// The JSON that a result starts with.
fn header(blocks: &[String]) -> Value {
    serde_json::from_str(blocks[0].lines().next().unwrap()).unwrap_or_default()
}

pub struct Client {
    url: String,
    agent: ureq::Agent,
}

impl Client {
    /// Starts the run, and reads where it listens.
    pub fn serve(scratch: &Scratch) -> (Running, Self) {
        let mut running = Running::start(run(scratch).env("MCP_TOKEN", TOKEN));
        let mut notice = String::new();
        BufReader::with_capacity(1, running.child().stderr.as_mut().unwrap()).read_line(&mut notice).unwrap();
        let url = notice.split(' ').find(|word| word.starts_with("http://127.0.0.1:")).expect(&notice).to_owned();
        (
            running,
            Self { url, agent: ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into() },
        )
    }

    fn post(&self, headers: &[(&str, &str)], body: &Value) -> (u16, String) {
        let post = self
            .agent
            .post(&self.url)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream");
        let post = headers
            .iter()
            .fold(post.header("mcp-protocol-version", "2025-11-25"), |post, (name, value)| post.header(*name, *value));
        let mut response = post.send(body.to_string()).unwrap();
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    fn call(&self, tool: &str, arguments: Value) -> Vec<String> {
        blocks(&self.post(&[("authorization", &format!("Bearer {TOKEN}"))], &request(tool, arguments)).1)
    }

    fn next_task(&self) -> Vec<String> {
        std::iter::repeat_with(|| self.call("next_task", json!({})))
            .find(|task| header(task)["status"] != "wait")
            .unwrap()
    }

    /// Does every task as `reply` says, and gives the word that the run ended with.
    pub fn work(&self, reply: impl Fn(&Value) -> Value) -> String {
        loop {
            let task = self.next_task();
            let header_of_task = header(&task);
            let Some(roles) = header_of_task["roles"].as_array() else {
                return text(&header_of_task["status"]).to_owned();
            };
            let mut messages: Vec<Value> =
                roles.iter().zip(&task[1..]).map(|(role, content)| json!({"role": role, "content": content})).collect();
            loop {
                let said = reply(&json!(messages));
                let (tool, arguments) =
                    said["tool"].as_str().map_or(("answer", &said), |tool| (tool, &said["arguments"]));
                let result = self.call(tool, merged(json!({"task": header_of_task["task"]}), arguments.clone()));
                if header(&result)["status"].is_string() {
                    break;
                }
                messages.extend([
                    json!({"role": "assistant", "content": said.to_string()}),
                    json!({"role": "user", "content": result.concat()}),
                ]);
            }
        }
    }
}

/// Two attacks, each with one event that names its number.
fn two_incidents(changes: Value) -> Scratch {
    let with_log = |(number, case): (usize, Value)| {
        merged(case, json!({"logs": [{"table": "t", "path": format!("logs/{number}.jsonl")}]}))
    };
    let scratch = Scratch::with_plan(
        &plan_for(subject(), changes),
        &alerts(2).into_iter().enumerate().map(with_log).collect::<Vec<_>>(),
    );
    (0..2).for_each(|number| {
        scratch.write(&format!("cases/logs/{number}.jsonl"), format!("{{\"of\": \"Alert {number}\"}}\n"))
    });
    scratch
}

#[test]
fn the_server_needs_its_token_and_one_task_never_sees_another() {
    let scratch = two_incidents(json!({"concurrency": 2}));
    scratch.run().exits(2).names("api_key_env");
    Ended::of(run(&scratch).env("MCP_TOKEN", "short")).exits(2).names("16");
    let (running, client) = Client::serve(&scratch);
    let (bearer, next) = (format!("Bearer {TOKEN}"), request("next_task", json!({})));
    for (headers, status) in [
        (&[][..], 401),
        (&[("authorization", &bearer[..bearer.len() - 1])], 401),
        (&[("authorization", &bearer), ("origin", "http://page.example")], 403),
        (&[("authorization", &bearer), ("host", "page.example")], 403),
    ] {
        assert_eq!(client.post(headers, &next).0, status, "{headers:?}");
    }
    let tasks = [client.next_task(), client.next_task()];
    for task in &tasks {
        let own = &header(task)["task"];
        let rows = header(&client.call("query", json!({"task": own, "sql": "SELECT \"of\" FROM t"})))["rows"].clone();
        assert!(items(&rows).len() == 1 && task[2].contains(text(&rows[0][0])), "{rows}");
        assert!(!task.concat().contains("incident-"), "a case's id may tell its key");
    }
    let report = |task: &Value| {
        header(&client.call("report", json!({"task": task, "verdict": "malicious", "notes": TOKEN})))["status"].clone()
    };
    let [first, second] = tasks.map(|task| header(&task)["task"].clone());
    let statuses = [&json!("task-000000000000000000000000"), &Value::Null, &first, &first, &second].map(report);
    assert_eq!(statuses, ["no_such_task", "no_such_task", "task_over", "no_such_task", "task_over"]);
    assert_eq!(header(&client.next_task())["status"], "finished");
    running.end().exits(0);
    assert_eq!(scratch.package().results()["run"]["replies"], 4);
    assert_eq!(files_holding(scratch.root(), TOKEN), [""; 0]);
}

#[test]
fn after_a_pause_the_agent_gets_its_task_back_with_what_it_had_done() {
    let scratch = two_incidents(json!({"concurrency": 1}));
    let (mut running, client) = Client::serve(&scratch);
    let token = header(&client.next_task())["task"].clone();
    client.call("query", json!({"task": token, "sql": "SELECT 6 * 7"}));
    running.interrupt();
    assert_eq!(header(&client.next_task())["status"], "paused");
    running.end().pauses();

    let (running, client) = Client::serve(&scratch);
    assert_eq!(header(&client.call("query", json!({"task": token, "sql": "SELECT 1"})))["status"], "no_such_task");
    let knows = |messages: &Value| messages.to_string().contains("[[42]]");
    client.work(|messages| json!({"tool": "report", "arguments": {"verdict": if knows(messages) { "malicious" } else { "benign" }}}));
    running.end().exits(0);
    assert_eq!(
        ["miss_rate", "false_alarm_rate"].map(|name| scratch.package().value(&format!("investigation.{name}"))),
        [0.0, 0.0]
    );
    scratch.package().verify().exits(0);
}

#[test]
fn an_agent_that_is_gone_pauses_the_run_and_one_that_drops_a_task_and_goes_on_is_charged_with_it() {
    let scratch = Scratch::with_plan(
        &plan_for(subject(), json!({"concurrency": 1, "subject": {"timeout_seconds": 3}})),
        &vector_hunts(2),
    );
    let (running, client) = Client::serve(&scratch);
    client.next_task();
    running.end().pauses().names("timeout_seconds 3");
    assert!(scratch.package().entries("end").is_empty());

    let (running, client) = Client::serve(&scratch);
    client.next_task();
    until(|| {
        client.call("query", json!({"task": "none"}));
        !scratch.package().entries("end").is_empty()
    });
    client.work(|_| json!({"answer": "network"}));
    running.end().exits(0);
    assert_eq!(scratch.package().figure("hunt.direct")["outcomes"], json!({"answered": 1, "truncated": 1}));
}

#[test]
fn over_stdio_nothing_but_the_protocol_is_printed_and_finished_means_sealed() {
    let scratch =
        Scratch::with_plan(&plan_for(json!({"kind": "mcp", "transport": "stdio"}), json!({})), &vector_hunts(1));
    scratch.run().pauses().never_says("timeout_seconds");
    let mut running = Running::start(run(&scratch).stdin(Stdio::piped()));
    let (mut input, mut output) =
        (running.child().stdin.take().unwrap(), BufReader::new(running.child().stdout.take().unwrap()));
    let client =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut exchange = |message: String| {
        writeln!(input, "{message}").unwrap();
        output.by_ref().lines().next().unwrap().unwrap()
    };
    exchange(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client}).to_string());
    let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let task = header(&blocks(&exchange(format!("{ready}\n{}", request("next_task", json!({}))))));
    exchange(request("answer", json!({"task": task["task"], "answer": "network"})).to_string());
    until(|| header(&blocks(&exchange(request("next_task", json!({})).to_string())))["status"] == "finished");
    assert!(scratch.package().path("signatures/tagmanifest.sig").exists());
    assert_eq!(output.lines().count(), 0);
    running.end().exits(0).says(text(&scratch.package().results()["ledger"]["head"]));
    assert_eq!(scratch.package().value("hunt.direct"), 1.0);
}

#[test]
fn a_long_task_comes_in_pages_that_hold_all_of_it() {
    let scratch = two_incidents(json!({"concurrency": 1, "investigation": {"form": "whole"}}));
    let events = (0..900).map(|number| format!("{}\n", json!({"of": format!("row-{number}-{}", "é".repeat(50))})));
    let log: String = events.chain([format!("{}\n", json!({"of": "long ".repeat(12_000)}))]).collect();
    (0..2).for_each(|number| scratch.write(&format!("cases/logs/{number}.jsonl"), &log));
    assert_eq!(scratch.huntproof(&["check", "plan.yaml"]).exits(0).lines_with("warning `whole` MCP").len(), 1);
    let (running, client) = Client::serve(&scratch);
    let first = client.next_task();
    let (token, count) = (header(&first)["task"].clone(), header(&first)["pages"].as_u64().unwrap());
    let page = |number: u64| client.call("next_task", json!({"task": token, "page": number}));
    let pages: Vec<Vec<String>> = std::iter::once(first).chain((2..=count).map(page)).collect();
    assert!(
        pages.iter().all(|page| page.concat().len() < 45_000 && items(&header(page)["roles"]).len() == page.len() - 1)
    );
    let whole: String = pages.iter().map(|page| page[1..].concat()).collect();
    assert_eq!((whole.matches("row-").count(), whole.matches("long ").count() >= 12_000), (900, true));
    assert_eq!(header(&page(count + 1))["status"], "no_such_task");
    client.call("report", json!({"task": token, "verdict": "malicious"}));
    assert_eq!(header(&page(2))["status"], "no_such_task");
    client.work(|_| json!({"tool": "report", "arguments": {"verdict": "benign"}}));
    running.end().exits(0).says("signing keys");
    assert_eq!(scratch.package().results()["subject"]["confinement"], "none");
}
