//! The rows that a subject can search, of the case and of its company, and those of them that bear on the case.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::clues::Names;
use crate::base::error::Result;
use crate::model::case::checked::Investigation;
use crate::model::case::fields::{TIMESTAMP, fields_of, unquoted};
use crate::model::case::index::table::Needle;
use crate::model::case::index::values::Value;
use crate::model::case::index::{Index, Place};
use crate::model::case::investigation::Lines;
use crate::rules::play::delivery::rows_in_holes;
use crate::rules::play::names::Name;
use crate::sandbox::database::rows::as_text;

/// The tables that analysts look things up in. The first four are exports, whose times say nothing.
pub(super) const RECORDS: [&str; 8] =
    ["assets", "directory", "schedules", "reputation", "tickets", "deployments", "absences", "past_alerts"];
pub(super) const EXPORTS: &[&str] = RECORDS.split_at(4).0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Row {
    pub(super) of_company: bool,
    /// By its position among the logs.
    pub(super) table: usize,
    pub(super) line: u64,
}

struct Event {
    row: Row,
    json: String,
    time: String,
    /// As `all_events` holds it, in lower case.
    text: String,
}

pub(super) struct Logs<'a> {
    pub(super) case: &'a Investigation,
    /// In the order of their rows.
    own: Vec<Event>,
    company: Option<Arc<Index>>,
    in_holes: HashSet<Place>,
}

impl Row {
    fn place(self) -> Place {
        Place { table: self.table as u8, row: self.line as u32 - 1 }
    }
}

impl<'a> Logs<'a> {
    pub(super) fn new(case: &'a Investigation) -> Result<Self> {
        let mut own = Vec::new();
        for (table, log) in case.logs.iter().enumerate() {
            log.each(|line, json| {
                let (row, time) = (Row { of_company: false, table, line }, field_in(json, TIMESTAMP));
                let text = as_text(json).to_ascii_lowercase();
                own.push(Event { row, json: json.to_owned(), time: time.unwrap_or_default(), text });
            })?;
        }
        let company = case.company.as_ref().map(|company| company.index()).transpose()?;
        let in_holes = company.iter().flat_map(|company| rows_in_holes(&case.file, company)).collect();
        Ok(Self { case, own, company, in_holes })
    }

    pub(super) fn table_of(&self, row: Row) -> &'a str {
        &self.case.file.logs[row.table].table
    }

    pub(super) fn table(&self, name: &str) -> Option<usize> {
        self.case.file.logs.iter().position(|log| log.table == name)
    }

    pub(super) fn count(&self) -> usize {
        self.own.len() + self.company.as_ref().map_or(0, |company| company.order.len())
    }

    fn event(&self, row: Row) -> Option<&Event> {
        self.own.binary_search_by_key(&row, |event| event.row).ok().map(|position| &self.own[position])
    }

    fn index_of(&self, row: Row) -> Option<&Index> {
        self.company.as_deref().filter(|_| row.of_company)
    }

    pub(super) fn time(&self, row: Row) -> &str {
        self.index_of(row).map_or_else(|| self.event(row).map_or("", |it| &it.time), |index| index.time(row.place()))
    }

    pub(super) fn json(&self, row: Row) -> String {
        let own = || self.event(row).map(|event| event.json.clone()).unwrap_or_default();
        self.index_of(row).map_or_else(own, |index| index.json(row.place()))
    }

    /// In lower case.
    pub(super) fn field(&self, row: Row, name: &str) -> Option<String> {
        let text = match self.index_of(row).map(|index| index.table(row.place())) {
            None => field_in(&self.event(row)?.json, name)?,
            Some(table) => match table.value(row.place().row, table.field(name)?)? {
                Value::Text(text) => text.to_owned(),
                Value::Integer(number) => number.to_string(),
                Value::Real(number) => number.to_string(),
            },
        };
        Some(text.to_ascii_lowercase())
    }

    /// The phase that brings it.
    pub(super) fn phase_of(&self, row: Row) -> u32 {
        let (staging, table) = (&self.case.file.staging, self.table_of(row));
        if row.of_company { staging.phase_of_company(table, row.line) } else { staging.phase_of(table, row.line) }
    }

    /// The rows that a key's lines stand for. A blank line has none.
    pub(super) fn rows_at(&self, lines: &Lines) -> Vec<Row> {
        let tables = lines.iter().filter_map(|(table, lines)| Some((self.table(table)?, lines)));
        let rows =
            tables.flat_map(|(table, lines)| lines.iter().map(move |&line| Row { of_company: false, table, line }));
        rows.filter(|row| self.event(*row).is_some()).collect()
    }

    /// The steps' events, the deciding ones and the context.
    pub(super) fn keyed(&self) -> BTreeSet<Row> {
        let (key, steps) = (&self.case.file.key, self.case.steps());
        steps.iter().chain(key.deciding.values()).chain([&key.context]).flat_map(|it| self.rows_at(it)).collect()
    }

    fn delivered(&self, places: impl IntoIterator<Item = Place>) -> impl Iterator<Item = Row> {
        let row = |Place { table, row }| Row { of_company: true, table: table.into(), line: u64::from(row) + 1 };
        places.into_iter().filter(|place| !self.in_holes.contains(place)).map(row)
    }

    /// A table's rows of all phases.
    pub(super) fn rows_of(&self, name: &str) -> Vec<Row> {
        let Some(table) = self.table(name) else { return Vec::new() };
        let count = self.company.as_ref().map_or(0, |company| company.tables[table].count());
        let shared = self.delivered((0..count).map(|row| Place { table: table as u8, row }));
        self.own.iter().map(|event| event.row).filter(|row| row.table == table).chain(shared).collect()
    }

    /// The rows of all phases whose text holds a value, which is in lower case.
    pub(super) fn holding(&self, value: &str) -> Vec<Row> {
        let search = |(company, needle): (&Arc<Index>, Needle)| company.search(|table, rows| table.find(&needle, rows));
        let shared = self.delivered(self.company.as_ref().zip(Needle::new(value)).map(search).unwrap_or_default());
        self.own.iter().filter(|event| event.text.contains(value)).map(|event| event.row).chain(shared).collect()
    }

    /// The hosts and accounts that the alert, the steps and the key name.
    pub(super) fn entities(&self) -> BTreeSet<String> {
        let (file, graph) = (&self.case.file, self.case.graph());
        let of_alert = ["host", "account"].map(|field| file.alert.get(field).and_then(|name| name.as_str()));
        let of_steps = graph.iter().flat_map(|node| [node.entity, node.host, node.account]);
        let of_key = file.key.affected.iter().flatten().map(String::as_str);
        let names = of_steps.chain(of_alert).flatten().chain(of_key);
        names.filter(|name| !name.is_empty() && !Name::new(name).is_built_in()).map(str::to_ascii_lowercase).collect()
    }

    pub(super) fn names(&self) -> Names {
        let listed = |(table, field)| self.rows_of(table).into_iter().filter_map(move |row| self.field(row, field));
        let staging = &self.case.file.staging;
        let staged =
            staging.inventory.iter().chain(staging.aliases.iter()).flatten().map(|name| name.to_ascii_lowercase());
        let listed = [("assets", "host"), ("directory", "account")].into_iter().flat_map(listed);
        Names(listed.chain(staged).chain(self.entities()).filter(|name| !name.is_empty()).collect())
    }
}

fn field_in(event: &str, name: &str) -> Option<String> {
    let field = fields_of(event).into_iter().find(|(own, json)| own == name && *json != "null");
    field.map(|(_, json)| unquoted(json).into_owned())
}
