//! Products behind the gateway: what they are sent, what is credited to them, and what a failure of ours costs them.

mod failures;
mod phases;
mod routes;
mod sameness;
mod siem;

use std::collections::HashMap;
use std::process::Command;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::plan_for;
use crate::investigation::incident::Suite;
use crate::support::mock::{ClosedPort, Mock, Response};
use crate::support::package::Package;
use crate::support::plans::merged;
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, text};
use siem::Siem;

const PASSWORD: &str = "a-long-Passw0rd-for-tests";

/// A SIEM, and the address of the gateway before it.
struct Site {
    siem: Siem,
    port: ClosedPort,
}

impl Site {
    fn new() -> Self {
        Self { siem: Siem::start(), port: ClosedPort::reserve() }
    }

    fn origin(&self) -> String {
        self.port.url().trim_end_matches("/v1").to_owned()
    }

    fn client(&self) -> Client {
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Client { agent, origin: self.origin(), user: "first".to_owned() }
    }

    /// Puts the suite to this subject, behind the gateway.
    fn scratch(&self, suite: &Suite, subject: Value, changes: Value) -> Scratch {
        let listen = self.origin().replace("http://", "");
        let watched = json!({
            "stage": {"preset": "opensearch", "url": self.siem.mock.origin()},
            "gateway": {"listen": listen, "logins_env": "LOGINS", "quiet_seconds": 0},
        });
        let changes = merged(json!({"suites": suite.entries(), "concurrency": 1}), changes);
        Scratch::with_plan(&plan_for(merged(watched, subject), changes), &[])
    }
}

/// The run, with two logins.
fn run(scratch: &Scratch) -> Command {
    let mut run = super::run(scratch);
    run.env("LOGINS", format!("first:{PASSWORD}\nsecond:{PASSWORD}2"));
    run
}

#[track_caller]
fn seal(scratch: &Scratch) -> Package {
    Ended::of(&mut run(scratch)).exits(0);
    scratch.package().verify().exits(0);
    scratch.package()
}

/// A product's connection to what it takes for its SIEM.
#[derive(Clone)]
struct Client {
    agent: ureq::Agent,
    origin: String,
    user: String,
}

impl Client {
    /// On the login that a submission names, if it names one.
    fn for_work(&self, sent: &Value) -> Self {
        Self { user: sent["login"].as_str().unwrap_or(&self.user).to_owned(), ..self.clone() }
    }

    /// The status is 0 if nothing answers.
    fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        let login = format!("{}:{PASSWORD}{}", self.user, if self.user == "second" { "2" } else { "" });
        let request = self.agent.post(format!("{}{path}", self.origin)).content_type("application/json");
        let sent =
            request.header("authorization", format!("Basic {}", BASE64_STANDARD.encode(login))).send(body.to_string());
        let Ok(mut response) = sent else { return (0, Value::Null) };
        let body = response.body_mut().read_to_string().unwrap_or_default();
        (response.status().as_u16(), serde_json::from_str(&body).unwrap_or_default())
    }

    /// The earliest events, or None if the search fails.
    fn look(&self, size: usize) -> Option<Vec<Value>> {
        let (status, found) = self.post("/logs-*/_search", &json!({"size": size}));
        (status == 200).then(|| items(&found["hits"]["hits"]).iter().map(|hit| hit["_source"].clone()).collect())
    }

    fn act(&self, action: &str, target: &str) -> Value {
        self.post("/huntproof/actions", &json!({"action": action, "target": target})).1
    }
}

/// Takes work at `/jobs` and below, does each on a thread of its own, and gives its result to a poll.
fn product(work: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Mock {
    let (work, results) = (Arc::new(work), Arc::new(Mutex::new(HashMap::<String, Value>::new())));
    Mock::serve(move |call| match call.path.strip_prefix("/results/") {
        Some(id) => Response::json(200, results.lock().get(id).cloned().unwrap_or(json!({"state": "working"}))),
        None => {
            let (id, sent, work, results) = (call.number.to_string(), call.body.clone(), work.clone(), results.clone());
            std::thread::spawn(move || {
                let result = merged(json!({"state": "done"}), work(&sent));
                results.lock().insert(id, result);
            });
            Response::json(202, json!({"id": call.number}))
        }
    })
}

fn subject(product: &Mock, body: &str) -> Value {
    json!({
        "kind": "http", "result": {"verdict": "/verdict"},
        "submit": {"url": product.origin() + "/jobs", "body": body, "id": "/id"},
        "poll": {"url": product.origin() + "/results/{{ id }}", "state": "/state", "done": ["done"], "failed": ["error"], "every_seconds": 0.02},
    })
}

fn submitted(product: &Mock) -> Vec<Arc<crate::support::mock::Chat>> {
    product.chats().into_iter().filter(|call| call.path.starts_with("/jobs")).collect()
}

/// The one message of each request, from its pieces.
pub fn bodies(package: &Package) -> Vec<String> {
    let ledger = package.ledger();
    let piece = |piece: &Value| {
        text(piece["entry"].as_u64().map_or(piece, |at| &ledger[at as usize]["body"]["text"])).to_owned()
    };
    let body = |request: &Value| {
        let [message] = items(&request["body"]["messages"]) else { panic!("{request}") };
        items(&message["content"]).iter().map(piece).collect()
    };
    package.entries("request").iter().map(body).collect()
}

/// The kinds of the subject's own entries, in order, but for tickets.
fn kinds(package: &Package) -> String {
    let ledger = package.ledger();
    let own = ledger.iter().filter(|it| it["attempt"].is_string() && !text(&it["attempt"]).ends_with("/baseline"));
    Vec::from_iter(own.map(|entry| text(&entry["kind"])).filter(|kind| *kind != "ticket")).join(" ")
}
