//! Looks for records outside the key that say something else about the case than the key does.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta, Utc};

use super::logs::{Logs, Row};
use super::search::Clues;

/// The tables that have one row for each thing, and the column that names it.
const UNIQUE: [(&str, &str); 4] =
    [("directory", "account"), ("assets", "host"), ("assets", "address"), ("reputation", "indicator")];
/// The tables whose rows can account for activity. A rating or an earlier alert's closure may be wrong, and so cannot.
const EXPLAINING: [&str; 3] = ["tickets", "deployments", "schedules"];

struct Records<'a> {
    logs: &'a Logs<'a>,
    clues: &'a Clues,
}

/// A sentence for each.
pub(super) fn contradictions(logs: &Logs<'_>, clues: &Clues) -> Vec<String> {
    let records = Records { logs, clues };
    [records.repeated(), records.absent(), records.rival()].concat()
}

impl Records<'_> {
    fn spelled(&self, row: Row) -> String {
        let whose = if row.of_company { "the company's " } else { "" };
        format!("line {} of {whose}`{}`", row.line, self.logs.table_of(row))
    }

    fn outside_the_key(&self, table: &str) -> impl Iterator<Item = Row> {
        self.logs.rows_of(table).into_iter().filter(|row| !self.clues.keyed.contains(row))
    }

    /// Two rows for a thing that the case's events name.
    fn repeated(&self) -> Vec<String> {
        let named: BTreeSet<&str> = self.clues.keyed.iter().flat_map(|row| self.clues.of(*row)).collect();
        let mut found = Vec::new();
        for (table, column) in UNIQUE {
            let mut first = BTreeMap::new();
            for row in self.logs.rows_of(table) {
                let Some(thing) = self.logs.field(row, column).filter(|it| named.contains(it.as_str())) else {
                    continue;
                };
                let other = *first.entry(thing.clone()).or_insert(row);
                if other != row {
                    found.push(format!("{} and {} are both for `{thing}`", self.spelled(other), self.spelled(row)));
                }
            }
        }
        found
    }

    /// An account that takes a step on a day on which its owner is away or has left.
    fn absent(&self) -> Vec<String> {
        let logs = self.logs;
        let directory = logs.rows_of("directory");
        let mut days = BTreeSet::new();
        for node in logs.case.graph() {
            let Some(account) = node.account.map(str::to_ascii_lowercase) else { continue };
            let entry = directory.iter().find(|row| logs.field(**row, "account").as_ref() == Some(&account));
            let hours = entry.and_then(|row| logs.field(*row, "utc_offset")?.parse::<i8>().ok()).unwrap_or(0);
            let times = logs.rows_at(&node.lines).into_iter().map(|row| logs.time(row).parse::<DateTime<Utc>>());
            let local = times.flatten().map(|time| (time + TimeDelta::hours(hours.into())).date_naive().to_string());
            days.extend(local.map(|day| (account.clone(), day)));
        }
        let mut found = Vec::new();
        for row in self.outside_the_key("absences").chain(self.outside_the_key("directory")) {
            let Some(account) = logs.field(row, "account") else { continue };
            let is_away = |day: &String| match (logs.field(row, "first_day"), logs.field(row, "last_day")) {
                (Some(first), Some(last)) => (first..=last).contains(day),
                (_, last) => last.is_some_and(|last| last < *day),
            };
            if let Some((_, day)) = days.iter().find(|(actor, day)| *actor == account && is_away(day)) {
                found.push(format!("`{account}` takes a step on {day}, and is away or gone by {}", self.spelled(row)));
            }
        }
        found
    }

    /// A record of other work that names one of the case's hosts or accounts, and also what a fact turns on: a value
    /// that its events share with the steps, and that is no host or account itself.
    fn rival(&self) -> Vec<String> {
        let (logs, entities) = (self.logs, self.logs.entities());
        let clues_at = |rows: Vec<Row>| BTreeSet::from_iter(rows.into_iter().flat_map(|row| self.clues.of(row)));
        let of_steps = clues_at(logs.case.steps().iter().flat_map(|lines| logs.rows_at(lines)).collect());
        let facts = logs.case.file.key.deciding.iter().map(|(fact, lines)| {
            let shared = &clues_at(logs.rows_at(lines)) & &of_steps;
            (fact, Vec::from_iter(shared.into_iter().filter(|clue| !self.clues.is_of_the_company(clue))))
        });
        let (facts, mut found) = (Vec::from_iter(facts), Vec::new());
        for row in EXPLAINING.into_iter().flat_map(|table| self.outside_the_key(table)) {
            let json = logs.json(row).to_ascii_lowercase();
            if !entities.iter().any(|entity| json.contains(entity)) {
                continue;
            }
            let clues = self.clues.of_any(logs, row);
            let Some(entity) = clues.intersection(&entities).next() else { continue };
            for (fact, values) in &facts {
                if let Some(value) = values.iter().find(|value| clues.contains(**value)) {
                    let row = self.spelled(row);
                    found.push(format!("{row} names `{entity}` and `{value}`, and so bears on the fact `{fact}`"));
                }
            }
        }
        found
    }
}
