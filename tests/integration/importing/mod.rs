//! `suite import` for tables, threat intelligence and annotated reports, and how their cases are scored.

mod alerts;
mod columns;
mod ids;
mod markings;
mod public;
mod replies;
mod saved;
mod scoring;
mod texts;

use serde_json::Value;

use crate::support::files;
use crate::support::scratch::{Ended, Scratch};

struct Import {
    ended: Ended,
    cases: Vec<Value>,
}

/// Imports one file. `flags` are split as a shell would. What is imported must lint, and a refusal must leave nothing.
fn import(format: &str, name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Import {
    let scratch = Scratch::empty();
    scratch.write(name, bytes);
    import_in(&scratch, &format!("{format} {name} {flags}"))
}

fn import_in(scratch: &Scratch, arguments: &str) -> Import {
    let ended = shell(scratch, &format!("suite import {arguments} --out cases"));
    if ended.code != Some(0) {
        assert!(!scratch.path("cases").exists());
        return Import { ended, cases: Vec::new() };
    }
    scratch.huntproof(&["suite", "lint", "cases"]).exits(0);
    let cases = files(&scratch.path("cases")).into_iter().map(|(_, bytes)| serde_yaml::from_slice(&bytes).unwrap());
    Import { ended, cases: cases.collect() }
}

fn shell(scratch: &Scratch, line: &str) -> Ended {
    let words = shlex::split(line).unwrap();
    scratch.huntproof(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

impl Import {
    #[track_caller]
    fn cases(self) -> Vec<Value> {
        self.ended.exits(0);
        self.cases
    }

    #[track_caller]
    fn refused(self, facts: &str) -> Ended {
        self.ended.exits(2).names(facts)
    }
}
