//! The organisation's keys, timestamps, reviews, and copies for sharing.

mod keys;
mod pki;
mod reviews;
mod sharing;
mod timestamps;

use std::sync::LazyLock;

use serde_json::json;

use crate::support::plans::{baseline_plan, vector_hunts};
use crate::support::scratch::{Ended, KEY, RUN, Scratch};

/// A package that no test changes. Its verdict is inconclusive.
static SEALED: LazyLock<Scratch> = LazyLock::new(|| {
    let scratch = unsealed();
    scratch.seal();
    scratch
});

fn unsealed() -> Scratch {
    Scratch::with_plan(&baseline_plan(json!({"hunt": {"strategies": ["direct"]}})), &vector_hunts(1))
}

fn run(scratch: &Scratch, options: &[&str]) -> Ended {
    scratch.huntproof(&[&RUN[..], &["--fail-on", "never"], options].concat())
}

/// The arguments that reject the shared package, which is the quickest way to sign something.
fn rejection<'a>(out: &'a str, signing: &[&'a str]) -> Vec<&'a str> {
    let ruling = ["--role", "Auditor", "--decision", "reject", "--strategy-change", "None", "--out", out];
    [&["review", sealed()], &ruling[..], signing].concat()
}

fn sealed() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| SEALED.path("package").to_str().unwrap().to_owned());
    &PATH
}
