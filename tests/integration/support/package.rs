//! Reads a run's folder without the product's code.

use std::path::PathBuf;

use serde_json::Value;

use super::scratch::{Ended, Scratch};
use super::{number, read};

pub struct Package {
    pub folder: PathBuf,
    pub scratch: Scratch,
}

impl Package {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn results(&self) -> Value {
        serde_json::from_str(&read(self.path("data/results.json"))).unwrap()
    }

    #[track_caller]
    pub fn figure(&self, name: &str) -> Value {
        let figure = self.results()["figures"][name].take();
        assert!(figure.is_object(), "there is no figure {name}");
        figure
    }

    #[track_caller]
    pub fn value(&self, figure: &str) -> f64 {
        number(&self.figure(figure)["value"])
    }

    /// The whole entries, so also of a run that was killed.
    pub fn ledger(&self) -> Vec<Value> {
        let bytes = std::fs::read(self.path("data/ledger.jsonl")).unwrap();
        let whole = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
        whole.map(|line| serde_json::from_slice(line).unwrap()).collect()
    }

    pub fn entries(&self, kind: &str) -> Vec<Value> {
        self.ledger().into_iter().filter(|entry| entry["kind"] == kind).collect()
    }

    /// Runs `huntproof COMMAND PACKAGE ARGUMENTS`.
    pub fn ask(&self, command: &str, arguments: &[&str]) -> Ended {
        self.scratch.huntproof(&[&[command, self.folder.to_str().unwrap()], arguments].concat())
    }

    pub fn verify(&self) -> Ended {
        self.ask("verify", &[])
    }

    /// Verifies with `--json`, for assertions on single checks.
    pub fn checks(&self, options: &[&str]) -> Ended {
        self.ask("verify", &[options, &["--json"]].concat())
    }
}
