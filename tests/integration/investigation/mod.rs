//! Puts scripted subjects through investigations, to show that the instrument is sound.

mod company;
mod context;
mod defects;
pub mod diagnosis;
mod evidence;
mod fairness;
mod imported;
pub mod incident;
mod leaks;
mod plans;
mod play;
mod search;
mod shortcuts;
mod solvable;
pub mod solver;

use serde_json::{Value, json};

use crate::support::mock::{Chat, Mock, Response};
use crate::support::package::Package;
use crate::support::plans::{merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{items, text};
use incident::Suite;

const CONDITIONS: [&str; 8] =
    ["plain", "wrong_lead", "expiring_logs", "distraction", "alert_flood", "log_gap", "handoff", "injection"];

/// Serves the subject, and writes a plan that puts the suite to it. Fields of `changes` are merged in.
fn stage(
    suite: &Suite,
    changes: Value,
    subject: impl Fn(&Chat) -> Response + Send + Sync + 'static,
) -> (Mock, Scratch) {
    let mock = Mock::serve(subject);
    let usual = json!({
        "intended_use": "screen",
        "concurrency": 2,
        "suites": suite.entries(),
        "investigation": {"short_questions": false},
    });
    let scratch = Scratch::with_plan(&plan(&mock.url(), merged(usual, changes)), &[]);
    (mock, scratch)
}

fn seal(suite: &Suite, changes: Value, subject: impl Fn(&Chat) -> Response + Send + Sync + 'static) -> Package {
    let (_mock, scratch) = stage(suite, changes, subject);
    scratch.seal()
}

/// The subject's investigation figures that have a value, by their short names. Time differs from run to run.
fn figures(package: &Package) -> serde_json::Map<String, Value> {
    let results = package.results();
    let all = results["figures"].as_object().unwrap().iter().filter(|(_, figure)| !figure["value"].is_null());
    all.filter_map(|(name, figure)| Some((name.strip_prefix("investigation.")?.to_owned(), figure.clone())))
        .filter(|(name, _)| !["time", "waits"].contains(&name.as_str()) && !name.ends_with("_per_right_verdict"))
        .collect()
}

/// The figures whose gates have this status, by their short names.
fn gates(package: &Package, status: &str) -> Vec<String> {
    let results = package.results();
    let with_status = items(&results["gates"]).iter().filter(|gate| gate["status"] == status);
    with_status.map(|gate| text(&gate["figure"]).trim_start_matches("investigation.").to_owned()).collect()
}
