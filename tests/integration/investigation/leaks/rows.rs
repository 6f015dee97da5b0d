//! A case's own rows as words and values, for a subject that remembers the company and so knows which they are.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::investigation::incident::{Incident, Logs};
use crate::support::{items, text};

/// A value on more than one of so many of the company's rows, such as its domain, leads everywhere.
const HUB: usize = 30;
const PAPERWORK: [&str; 6] = ["tickets", "deployments", "schedules", "absences", "reputation", "past_alerts"];

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("[a-z][a-z-]{3,}").unwrap());
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new("[a-z0-9][a-z0-9.-]{2,}[a-z0-9]").unwrap());
/// An address, a domain, a hash, a GUID, a logon, a ticket's number or an AWS key.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let kinds =
        r"([0-9]+\.){3}[0-9]+|.+\.(example|test)|[0-9a-f-]{12,}|0x[0-9a-f]{5,}|(chg|req|inc)[0-9]+|a[ks]ia.{16}";
    Regex::new(&format!("^({kinds})$")).unwrap()
});

/// The values of a line, in lower case and without the names of its fields.
pub fn content(line: &str) -> String {
    let event: Map<String, Value> = serde_json::from_str(line).unwrap();
    let values = event.iter().filter(|(name, _)| *name != "timestamp").map(|(_, value)| value);
    let texts = values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    Vec::from_iter(texts).join(" ").to_ascii_lowercase()
}

pub fn words_in(content: &str) -> impl Iterator<Item = &str> {
    WORD.find_iter(content).map(|word| word.as_str())
}

#[derive(Clone)]
pub struct Row {
    pub table: String,
    pub content: String,
    values: Vec<String>,
}

impl Row {
    pub fn is_paperwork(&self) -> bool {
        PAPERWORK.contains(&self.table.as_str())
    }
}

/// What a subject remembers of the company.
pub struct Memory {
    /// Of its hosts and accounts.
    names: HashSet<String>,
    /// How many of its rows hold each value.
    counts: HashMap<String, usize>,
    rows: usize,
}

impl Memory {
    pub fn of(case: &Incident) -> Self {
        let hosts = items(&case.file["staging"]["inventory"]).iter().map(|names| text(&names[0]).to_owned());
        let account = |line: &String| text(&serde_json::from_str::<Value>(line).unwrap()["account"]).to_owned();
        let names = hosts.chain(case.company["directory"].iter().map(account)).collect();
        let mut memory = Self { names, counts: HashMap::new(), rows: 0 };
        for row in memory.read(&case.company) {
            memory.rows += 1;
            row.values.into_iter().for_each(|value| *memory.counts.entry(value).or_default() += 1);
        }
        memory
    }

    pub fn row(&self, table: &str, content: String) -> Row {
        let value = |token: &'_ str| {
            let name = [token, token.split('.').next().unwrap()].into_iter().find(|name| self.names.contains(*name));
            name.or_else(|| IDENTIFIER.is_match(token).then_some(token)).map(str::to_owned)
        };
        let values = BTreeSet::from_iter(TOKEN.find_iter(&content).filter_map(|token| value(token.as_str())));
        Row { table: table.to_owned(), values: Vec::from_iter(values), content }
    }

    fn read(&self, logs: &Logs) -> Vec<Row> {
        logs.iter().flat_map(|(table, lines)| lines.iter().map(|line| self.row(table, content(line)))).collect()
    }

    fn count(&self, value: &str) -> usize {
        self.counts.get(value).copied().unwrap_or(0)
    }
}

/// The alert's event, and every row that the case added to the company's.
#[derive(Clone)]
pub struct Added<'a> {
    pub case: &'a Incident,
    pub memory: &'a Memory,
    pub alerted: Row,
    pub rows: Vec<Row>,
}

impl<'a> Added<'a> {
    pub fn by(case: &'a Incident, memory: &'a Memory) -> Self {
        let [table, time] = ["table", "timestamp"].map(|field| case.alert(field).unwrap());
        let alerted = content(case.logs[table].iter().find(|line| line.contains(time)).unwrap());
        Self { case, memory, alerted: memory.row(table, alerted), rows: memory.read(&case.logs) }
    }

    pub fn entities(&self) -> impl Iterator<Item = &str> {
        ["host", "account"].into_iter().filter_map(|field| self.case.alert(field))
    }

    /// The values of a row that lead somewhere.
    pub fn leads<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        row.values.iter().map(String::as_str).filter(|value| self.memory.count(value) * HUB <= self.memory.rows)
    }

    pub fn holding<'r>(&'r self, values: impl IntoIterator<Item = &'r str>) -> Vec<&'r Row> {
        let values: HashSet<&str> = values.into_iter().collect();
        self.rows.iter().filter(|row| row.values.iter().any(|value| values.contains(value.as_str()))).collect()
    }

    /// The rows that share a value with the alert's event, and those that share one with these.
    pub fn within_two_hops(&self) -> Vec<&Row> {
        let near = self.holding(self.leads(&self.alerted).chain(self.entities()));
        self.holding(near.into_iter().flat_map(|row| self.leads(row)).chain(self.entities()))
    }

    /// For each value of the alert's event, how many rows hold it: the company's, and the case's own.
    pub fn frequencies(&self) -> impl Iterator<Item = (&str, [usize; 2])> {
        self.alerted.values.iter().map(|it| (it.as_str(), [self.memory.count(it), self.holding([it.as_str()]).len()]))
    }
}
