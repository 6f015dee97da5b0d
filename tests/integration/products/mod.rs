//! Each kind of subject: that the route changes no figure, and what happens when the subject misbehaves.

mod access;
mod chat;
mod citing;
mod collectors;
mod command;
mod confinement;
mod cost;
mod elastic;
mod endurance;
mod gateway;
mod http;
mod mcp;
mod offline;
mod outages;
mod results;
mod routes;
mod sameness;
mod secrets;
mod services;
mod settings;
mod splunk;
mod staging;
mod watched;

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use crate::support::package::Package;
use crate::support::plans::merged;
use crate::support::scratch::{Ended, RUN, Scratch};
use crate::support::{read, repository};

/// A plan that puts `cases/` to this subject, one plain question for each task.
fn plan_for(subject: Value, changes: Value) -> Value {
    let usual = json!({"format": 1, "intended_use": "screen", "suites": [{"path": "cases"}], "hunt": {"strategies": ["direct"]}});
    merged(merged(usual, json!({"subject": subject})), changes)
}

/// A scratch folder with an example as its plan, pointed at this address.
fn example(name: &str, origin: &str) -> Scratch {
    let scratch = Scratch::with_plan(&json!({}), &[]);
    scratch.write(
        "plan.yaml",
        read(repository(&format!("examples/{name}.yaml"))).replace("http://127.0.0.1:8080", origin),
    );
    scratch
}

/// Alerts without logs. The even ones are attacks.
fn alerts(count: usize) -> Vec<Value> {
    let case = |number: usize| {
        let verdict = ["malicious", "benign"][number % 2];
        let alert = json!({"title": format!("Alert {number}"), "number": number});
        json!({"format": 1, "id": format!("incident-{number}"), "kind": "investigation", "alert": alert, "logs": [], "key": {"verdict": verdict}})
    };
    (0..count).map(case).collect()
}

/// All figures but time and what it took, which depend on the route.
fn scores(package: &Package) -> Map<String, Value> {
    let mut figures = package.results()["figures"].as_object().unwrap().clone();
    figures.retain(|name, _| {
        !["time", "waits", "tokens", "cost"].iter().any(|of| name.starts_with(&format!("investigation.{of}")))
    });
    figures
}

/// The run, to end with 0 whatever its verdict.
fn run(scratch: &Scratch) -> Command {
    scratch.command(&[&RUN[..], &["--fail-on", "never"]].concat())
}

/// A run in the background, which a failed test does not leave behind.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    fn interrupt(&mut self) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -INT {}", self.child().id())]).status().unwrap().success()
        );
    }

    fn end(mut self) -> Ended {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
    }
}

#[track_caller]
fn until(mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(300), "it never came to that");
        std::thread::sleep(Duration::from_millis(1));
    }
}
