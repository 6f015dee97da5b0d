//! Generated cases with their keys, as a scripted subject is given them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::support::logs::lines_of;
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, read_yaml, text};

pub const FEW_EVENTS: usize = 500;
/// Enough background to raise the alerts of a flood.
pub const FLOOD_EVENTS: usize = 2500;

/// An event's table and time. The key holds no event ids, so this is how a row is known when it is shown.
pub type Place = (String, String);

pub struct Step {
    /// As the key's `chain` or `trail` has it.
    pub key: Value,
    pub places: Vec<Place>,
    /// Whether it comes only with the second phase.
    pub is_sequel: bool,
}

impl Step {
    pub fn field(&self, name: &str) -> Option<&str> {
        self.key[name].as_str()
    }

    pub fn pivoted_from(&self) -> Option<usize> {
        self.key["from"].as_u64().map(|from| from as usize)
    }
}

pub struct Incident {
    pub file: Value,
    pub steps: Vec<Step>,
    /// Its own lines of each table.
    pub logs: Logs,
    pub company: Arc<Logs>,
}

pub type Logs = HashMap<String, Vec<String>>;

fn read_logs(named: &Value, folder: &Path) -> Logs {
    let read = |log: &Value| (text(&log["table"]).to_owned(), lines_of(&folder.join(text(&log["path"]))));
    named.as_array().into_iter().flatten().map(read).collect()
}

impl Incident {
    fn read(file: Value, folder: &Path, company: Arc<Logs>) -> Self {
        let mut incident = Self { logs: read_logs(&file["logs"], folder), file, steps: Vec::new(), company };
        let key = &incident.file["key"];
        incident.steps =
            items(key.get("chain").unwrap_or(&key["trail"])).iter().map(|key| incident.step(key)).collect();
        incident
    }

    fn step(&self, key: &Value) -> Step {
        let mut step = Step { key: key.clone(), places: Vec::new(), is_sequel: true };
        for (table, lines) in key["events"].as_object().unwrap() {
            for line in items(lines).iter().map(|line| line.as_u64().unwrap() as usize) {
                let event: Value = serde_json::from_str(&self.logs[table][line - 1]).unwrap();
                step.places.push((table.clone(), text(&event["timestamp"]).to_owned()));
                step.is_sequel &= line > self.early_lines(table);
            }
        }
        step
    }

    pub fn id(&self) -> &str {
        text(&self.file["id"])
    }

    pub fn is_malicious(&self) -> bool {
        self.file["key"]["verdict"] == "malicious"
    }

    pub fn alert(&self, field: &str) -> Option<&str> {
        self.file["alert"][field].as_str()
    }

    pub fn raised(&self, alert: &Value) -> bool {
        ["timestamp", "title"].iter().all(|field| alert[field] == self.file["alert"][field])
    }

    /// How many of its own lines of the table the first phase holds.
    pub fn early_lines(&self, table: &str) -> usize {
        self.file["staging"]["first_phase"]["lines"][table].as_u64().unwrap() as usize
    }

    /// The rows of a table, the company's included: those of the first phase, and all.
    pub fn rows(&self, table: &str) -> (usize, usize) {
        let early = self.file["staging"]["first_phase"]["company"][table].as_u64().unwrap_or(0) as usize;
        (self.early_lines(table) + early, self.logs[table].len() + self.company.get(table).map_or(0, Vec::len))
    }

    pub fn wrong_lead(&self) -> Option<&str> {
        self.file["staging"]["bystanders"][0].as_str()
    }

    pub fn frozen(&self) -> Option<&str> {
        self.file["staging"]["bystanders"][1].as_str()
    }
}

/// Folders that `suite generate` wrote.
#[derive(Clone)]
pub struct Suite {
    scratch: Scratch,
    folders: Vec<String>,
    pub incidents: Vec<Arc<Incident>>,
    pub hunts: Vec<Value>,
}

impl Suite {
    pub fn of(seed: &str, investigations: usize) -> Self {
        Self::empty().and(seed, investigations, FEW_EVENTS, 0)
    }

    pub fn planted(seed: &str, investigations: usize, background: &str) -> Self {
        Self::empty().generate(
            seed,
            &format!("--investigations {investigations} --events {FEW_EVENTS}"),
            &["--background", background],
        )
    }

    fn empty() -> Self {
        Self { scratch: Scratch::empty(), folders: Vec::new(), incidents: Vec::new(), hunts: Vec::new() }
    }

    pub fn lint(&self) -> Ended {
        self.scratch.huntproof(&["suite", "lint", &self.folders[0], "--json"])
    }

    /// Adds a folder, named for its seed.
    pub fn and(self, seed: &str, investigations: usize, events: usize, hunts: usize) -> Self {
        self.generate(seed, &format!("--investigations {investigations} --events {events} --hunts {hunts}"), &[])
    }

    fn generate(mut self, seed: &str, sizes: &str, options: &[&str]) -> Self {
        let order = format!("suite generate --seed {seed} {sizes} --out {seed}");
        self.scratch.huntproof(&[&order.split(' ').collect::<Vec<_>>(), options].concat()).exits(0);
        let folder = self.scratch.path(seed);
        let mut paths: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let mut company = None;
        for file in paths.iter().filter(|path| path.is_file()).map(read_yaml) {
            match text(&file["kind"]) {
                "hunt" => self.hunts.push(file),
                _ => {
                    let company = company.get_or_insert_with(|| Arc::new(read_logs(&file["company"], &folder)));
                    self.incidents.push(Incident::read(file, &folder, company.clone()).into());
                }
            }
        }
        self.folders.push(seed.to_owned());
        self
    }

    /// The plan's `suites`.
    pub fn entries(&self) -> Value {
        self.folders.iter().map(|folder| json!({"path": self.scratch.path(folder)})).collect()
    }

    /// The case that raised one of the alerts, and that alert.
    pub fn recognise<'a>(&self, alerts: &'a [Value]) -> Option<(&Incident, &'a Value)> {
        alerts.iter().find_map(|alert| Some((&**self.incidents.iter().find(|case| case.raised(alert))?, alert)))
    }
}
