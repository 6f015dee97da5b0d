//! What one lane may find in one phase: as a role's search filter, and as the counts that prove the filter to hold.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use parking_lot::Mutex;
use serde_json::Value;

use super::output::{Row, Table};
use super::spl::{ROW_ID, STORAGE_FIELDS};
use crate::base::digest::sha256_hex;
use crate::base::text::pattern;
use crate::protocol::export::text;
use crate::protocol::staging::{Background, PhaseLogs, ShownRows};
use crate::subject::gateway::wildcard::matches;

/// How many events each set has. A set is one table of a background, or one sending of an attempt's own events.
pub(super) type Counts = BTreeMap<String, u64>;

#[derive(Default)]
pub(super) struct View {
    background: Option<(Arc<dyn Background>, Vec<ShownRows>)>,
    own: HashSet<String>,
    pub(super) events: u64,
    /// Whether Splunk has stored one of them twice.
    pub(super) has_copies: bool,
    /// By the id that the product was given.
    pub(super) jobs: Mutex<HashMap<String, Job>>,
}

#[derive(Clone)]
pub(super) struct Job {
    /// Splunk's own id.
    pub(super) sid: String,
    /// As the product wrote it.
    pub(super) search: String,
}

pub(super) fn set_of(background: &dyn Background, days: i64, table: usize) -> String {
    sha256_hex(format!("{} {days} {table}", background.name()))[..16].to_owned()
}

/// The search filter for these logs, and what it must find.
pub(super) fn filter(prefix: &str, logs: &PhaseLogs, days: i64, own_set: &str) -> (String, Counts) {
    let mut terms = vec![format!("{prefix}set::{own_set}")];
    let mut counts = Counts::from([(own_set.to_owned(), logs.own.values().map(|events| events.len() as u64).sum())]);
    if let Some((background, shown)) = &logs.background {
        for (table, ShownRows { range, except }) in shown.iter().enumerate().filter(|(_, rows)| !rows.range.is_empty())
        {
            let set = set_of(background.as_ref(), days, table);
            let hidden = except.iter().filter(|row| range.contains(row)).map(|row| format!("{prefix}row::{row}"));
            let hidden = Vec::from_iter(hidden);
            let but = if hidden.is_empty() { String::new() } else { format!(" NOT ({})", hidden.join(" OR ")) };
            terms.push(format!("({prefix}set::{set} {prefix}row>={} {prefix}row<{}{but})", range.start, range.end));
            counts.insert(set, (range.len() - hidden.len()) as u64);
        }
    }
    counts.retain(|_, count| *count > 0);
    (format!("({})", terms.join(" OR ")), counts)
}

impl View {
    pub(super) fn of(logs: &PhaseLogs, events: u64, has_copies: bool) -> Self {
        let own = logs.own.values().flatten().map(|event| text(event, "event_id").to_owned()).collect();
        Self { background: logs.background.clone(), own, events, has_copies, jobs: Mutex::default() }
    }

    fn holds(&self, id: &str) -> bool {
        let in_background = self.background.as_ref().and_then(|(background, shown)| {
            background.find(id).map(|(table, row)| shown.get(table).is_some_and(|rows| rows.has(row)))
        });
        self.own.contains(id) || in_background == Some(true)
    }

    /// Splunk's rows with only the `wanted` fields, and the events that they show.
    pub(super) fn read(&self, mut body: Value, wanted: &[&str], prefix: &str) -> (Table, Vec<String>) {
        let is_given = |name: &str| {
            let is_ours = name == ROW_ID || name.starts_with(prefix) || STORAGE_FIELDS.contains(&name);
            !is_ours && (wanted.is_empty() || wanted.iter().any(|pattern| matches(pattern, name)))
        };
        let listed = body["fields"].as_array().into_iter().flatten();
        let listed = listed.filter_map(|field| field["name"].as_str().or(field.as_str()));
        let mut fields = IndexSet::<String>::from_iter(listed.filter(|name| is_given(name)).map(str::to_owned));
        let mut rows: Vec<Row> = serde_json::from_value(body["results"].take()).unwrap_or_default();
        let mut shown = IndexSet::new();
        for row in &mut rows {
            let of_row = row.get(ROW_ID).cloned();
            row.retain(|name, _| is_given(name));
            fields.extend(row.keys().cloned());
            let cells = Value::from_iter(of_row.filter(|_| !row.is_empty()).into_iter().chain(row.values().cloned()));
            let cells = cells.to_string();
            let ids = pattern!("ev-[0-9a-f]{12}").find_iter(&cells).map(|id| id.as_str());
            shown.extend(ids.filter(|id| self.holds(id)).map(str::to_owned));
        }
        let table = Table {
            fields: fields.into_iter().collect(),
            rows,
            messages: messages(&body, prefix),
            offset: body["init_offset"].as_u64().unwrap_or_default(),
            is_preview: body["preview"] == true,
        };
        (table, shown.into_iter().collect())
    }
}

/// Warnings and errors. The others, and any that quotes our part of a search, could describe the filter.
pub(super) fn messages(holder: &Value, prefix: &str) -> Vec<Value> {
    let all = holder["messages"].as_array().into_iter().flatten();
    let grave = all.filter(|message| ["WARN", "ERROR", "FATAL"].iter().any(|kind| message["type"] == *kind));
    let told = grave.map(|message| {
        let said = message["text"].as_str().filter(|said| !said.contains(prefix.trim_end_matches('_')));
        serde_json::json!({"type": message["type"], "text": said.unwrap_or("The search could not be run as it is written.")})
    });
    told.collect()
}
