//! Generated cases with their keys, as a scripted subject is given them.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value, json};

use super::search::time_in;
use crate::support::logs::lines_of;
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, read_yaml, text};

pub const FEW_EVENTS: usize = 500;
/// Enough background to raise the alerts of a flood.
pub const FLOOD_EVENTS: usize = 2500;

/// All rows of these tables have one time.
pub const EXPORTS: [&str; 4] = ["assets", "directory", "schedules", "reputation"];
/// So much of their text tells them apart, and is short enough for 50 rows in one result.
pub const START: usize = 200;

/// An event's table and its time, or the start of its text in an export. The key holds no event ids, so this is how a
/// row is known when it is shown.
pub type Place = (String, String);

pub fn place_of(table: &str, text: &str) -> Place {
    let mark = if EXPORTS.contains(&table) { text.chars().take(START).collect() } else { time_in(text).to_owned() };
    (table.to_owned(), mark)
}

/// A line of a log as `all_events` holds it.
pub fn text_of(line: &str) -> String {
    let event: Map<String, Value> = serde_json::from_str(line).unwrap();
    let field = |(name, value): (&String, &Value)| match value {
        Value::Null => None,
        Value::String(text) => Some(format!("{name}={}", text.replace(['\n', '\r'], " "))),
        other => Some(format!("{name}={other}")),
    };
    Vec::from_iter(event.iter().filter_map(field)).join(" | ")
}

pub struct Step {
    /// As the key's `chain` or `trail` has it.
    pub key: Value,
    pub places: Vec<Place>,
    /// Whether it comes only after the first phase.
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
    /// The events of each deciding fact.
    pub facts: BTreeMap<String, Vec<Place>>,
    /// Its own lines of each table.
    pub logs: Logs,
    pub company: Arc<Logs>,
}

pub type Logs = HashMap<String, Vec<String>>;

fn read_logs(named: &Value, folder: &Path) -> Logs {
    let read = |log: &Value| (text(&log["table"]).to_owned(), lines_of(&folder.join(text(&log["path"]))));
    named.as_array().into_iter().flatten().map(read).collect()
}

/// Each table and line of a key's list of events.
pub fn lines_in(events: &Value) -> impl Iterator<Item = (&str, usize)> {
    let tables = events.as_object().into_iter().flatten();
    tables.flat_map(|(table, lines)| items(lines).iter().map(|line| (table.as_str(), line.as_u64().unwrap() as usize)))
}

impl Incident {
    fn read(file: Value, folder: &Path, company: Arc<Logs>) -> Self {
        let logs = read_logs(&file["logs"], folder);
        let mut incident = Self { logs, file, steps: Vec::new(), facts: BTreeMap::new(), company };
        let key = &incident.file["key"];
        incident.steps =
            items(key.get("chain").unwrap_or(&key["trail"])).iter().map(|key| incident.step(key)).collect();
        let facts = key["deciding"].as_object().into_iter().flatten();
        incident.facts = facts.map(|(name, events)| (name.clone(), incident.places(events))).collect();
        incident
    }

    fn places(&self, events: &Value) -> Vec<Place> {
        lines_in(events).map(|(table, line)| place_of(table, &text_of(&self.logs[table][line - 1]))).collect()
    }

    fn step(&self, key: &Value) -> Step {
        let is_sequel = lines_in(&key["events"]).all(|(table, line)| line > self.early_lines(table));
        Step { key: key.clone(), places: self.places(&key["events"]), is_sequel }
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
    paths: Arc<OnceLock<Map<String, Value>>>,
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

    pub fn empty() -> Self {
        Self {
            scratch: Scratch::empty(),
            folders: Vec::new(),
            incidents: Vec::new(),
            hunts: Vec::new(),
            paths: Arc::default(),
        }
    }

    pub fn lint(&self) -> Ended {
        self.scratch.huntproof(&["suite", "lint", &self.folders[0], "--json"])
    }

    /// The searches by which lint proves each case solvable, by the case's id.
    pub fn paths(&self) -> &Map<String, Value> {
        let of_folder = |folder: &String| {
            let mut linted = self.scratch.huntproof(&["suite", "lint", folder, "--json"]).json();
            assert_eq!(linted["errors"], 0, "{:#}", linted["findings"]);
            std::mem::take(linted["paths"].as_object_mut().unwrap())
        };
        self.paths.get_or_init(|| self.folders.iter().flat_map(of_folder).collect())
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
        Self { paths: Arc::default(), ..self }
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
