//! Assertions on what a command did. They pin codes, places and facts, and leave the sentences to the snapshots.

use std::process::{Command, Output};

use serde_json::Value;

use super::scratch::{RUN, Scratch};
use super::{holds, items, read, text};

/// How a command ended. Each assertion shows all that it printed.
#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Ended {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn printed(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "it printed:\n{}", self.printed());
        self
    }

    /// For text that the test supplied, or a command to paste.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.printed().contains(words), "`{words}` is not in:\n{}", self.printed());
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.printed().contains(words), "`{words}` is in:\n{}", self.printed());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}, in:\n{}", self.printed()))
    }

    /// Each of the facts, as [`holds`] takes them, is somewhere but in an error's place.
    #[track_caller]
    pub fn names(self, facts: &str) -> Self {
        let printed = self.printed();
        let message: Vec<&str> = printed.lines().filter(|line| place_in(line).is_none()).collect();
        assert!(holds(&message.join("\n"), facts), "not all of `{facts}` are in:\n{printed}");
        self
    }

    /// The lines that hold all the facts.
    pub fn lines_with(&self, facts: &str) -> Vec<String> {
        self.printed().lines().filter(|line| holds(line, facts)).map(str::to_owned).collect()
    }

    /// One line holds all the facts.
    #[track_caller]
    pub fn tells(self, facts: &str) -> Self {
        assert!(!self.lines_with(facts).is_empty(), "no line has `{facts}` in:\n{}", self.printed());
        self
    }

    /// An error points at this place, as [`is_at`] takes it.
    #[track_caller]
    pub fn at(self, place: &str) -> Self {
        let is_there = self.stderr.lines().filter_map(place_in).any(|found| is_at(found, place));
        assert!(is_there, "no error is at {place} in:\n{}", self.printed());
        self
    }

    /// The first error points at a line of `plan.yaml` that has this key.
    #[track_caller]
    pub fn at_key(self, scratch: &Scratch, key: &str) -> Self {
        let number = self.stderr.lines().find_map(place_in).and_then(|place| place.strip_prefix("plan.yaml:"));
        let plan = read(scratch.path("plan.yaml"));
        let line = number.and_then(|number| plan.lines().nth(number.parse::<usize>().unwrap() - 1));
        let is_there = line.is_some_and(|line| line.trim_start_matches([' ', '-']).starts_with(&format!("{key}:")));
        assert!(is_there, "it points at {line:?}, and not at `{key}`:\n{}", self.printed());
        self
    }

    /// The run paused, and gave the command that resumes it.
    #[track_caller]
    pub fn pauses(self) -> Self {
        self.exits(4).says(&RUN.join(" "))
    }
}

/// What `verify --json` printed.
impl Ended {
    #[track_caller]
    fn check(&self, name: &str) -> Value {
        let found = items(&self.json()["checks"]).iter().find(|check| check["name"] == name).cloned();
        found.unwrap_or_else(|| panic!("there is no check `{name}` in:\n{}", self.printed()))
    }

    #[track_caller]
    fn has_status(self, check: &str, status: &str) -> Self {
        assert_eq!(self.check(check)["status"], status, "`{check}`, in:\n{}", self.printed());
        self
    }

    #[track_caller]
    pub fn passes(self, check: &str) -> Self {
        self.has_status(check, "passed")
    }

    #[track_caller]
    pub fn skips(self, check: &str) -> Self {
        self.has_status(check, "not-checked")
    }

    /// The place and the cause of each fault of the check.
    #[track_caller]
    pub fn faults(&self, check: &str) -> Vec<(String, String)> {
        let parts = |fault| text(fault).split_once(": ").unwrap_or(("", text(fault)));
        let check = self.check(check);
        items(&check["faults"]).iter().map(parts).map(|(place, cause)| (place.into(), cause.into())).collect()
    }

    /// The package is refused, and one fault of this check is at the place and holds the facts.
    #[track_caller]
    pub fn fails(self, check: &str, place: &str, facts: &str) -> Self {
        let ended = self.exits(3).has_status(check, "failed");
        let is_there = ended.faults(check).iter().any(|(found, cause)| is_at(found, place) && holds(cause, facts));
        assert!(is_there, "`{check}` has no fault at `{place}` with `{facts}` in:\n{}", ended.printed());
        ended
    }
}

fn place_in(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("--> ")
}

/// `FILE` and `FILE:LINE` are exact. `FILE:` is any line, `FOLDER/` anything in it, and an empty place any at all.
fn is_at(found: &str, place: &str) -> bool {
    found == place || (place.is_empty() || place.ends_with([':', '/'])) && found.starts_with(place)
}
