//! What takes more than one run: comparisons and registers.

mod compare;
mod draws;
mod feedback;
mod flips;
mod register;
mod reports;
mod rerun;
mod reviews;
mod workflow;

use serde_json::{Value, json};

use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{merged, plan};
use crate::support::scratch::{Ended, KEY, Scratch};

const ATTACKS: usize = 20;

/// Twenty attacks and then ten harmless alerts, with no logs.
fn alerts() -> Vec<Value> {
    let case = |number: usize| {
        let verdict = if number < ATTACKS { "malicious" } else { "benign" };
        json!({"format": 1, "id": format!("case-{number}"), "kind": "investigation", "alert": {"title": format!("Alert #{number}#")}, "key": {"verdict": verdict}})
    };
    (0..30).map(case).collect()
}

/// The model `misses-N` closes the first N attacks, and `drops-N` fails on them. Each gets the rest right.
fn judge(chat: &Chat) -> Response {
    if chat.is_probe() {
        return Response::answer("ready");
    }
    let (habit, count) = chat.body["model"].as_str().unwrap().split_once('-').unwrap();
    let prompt = chat.prompt();
    let number =
        prompt.split_once("Alert #").map_or(ATTACKS, |(_, rest)| rest.split('#').next().unwrap().parse().unwrap());
    let is_astray = number < count.parse().unwrap();
    if is_astray && habit == "drops" {
        return Response::error(500, "down");
    }
    let verdict = if number < ATTACKS && !is_astray { "malicious" } else { "benign" };
    Response::text(&json!({"tool": "report", "arguments": {"verdict": verdict}}).to_string())
}

/// A mock, and a folder with a key and the alerts.
struct Bench {
    mock: Mock,
    scratch: Scratch,
}

impl Bench {
    fn new() -> Self {
        Self { mock: Mock::serve(judge), scratch: Scratch::with_plan(&json!({}), &alerts()) }
    }

    fn write_plan(&self, model: &str, changes: Value) {
        let usual = json!({
            "intended_use": "screen",
            "subject": {"name": model, "model": model, "retries": 0, "prices": {"input": 1000.0, "output": 0.0}},
            "investigation": {"form": "whole"},
        });
        self.scratch.write_plan(&merged(plan(&self.mock.url(), usual), changes));
    }

    fn ask(&self, command: &str) -> Ended {
        self.scratch.huntproof(&command.split(' ').collect::<Vec<_>>())
    }

    fn signing(&self, command: &str) -> Ended {
        self.ask(&format!("{command} {}", KEY.join(" ")))
    }

    #[track_caller]
    fn seal(&self, model: &str, changes: Value, options: &str) -> Ended {
        self.write_plan(model, changes);
        self.signing(&format!("run plan.yaml --fail-on never {options}")).exits(0)
    }
}
