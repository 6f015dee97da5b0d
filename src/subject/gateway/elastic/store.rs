//! Puts logs and alerts into the cluster.
//!
//! A company and the own events of every attempt in it share one index, and an alias for each lane picks its documents.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::schema::{ALERTS, ROW, Schema, index_of_table};
use super::view::{Place, View};
use crate::base::text::clip;
use crate::protocol::investigation::Alert;
use crate::protocol::staging::{Background, PhaseLogs, ShownRows};
use crate::subject::FaultKind;
use crate::subject::gateway::backend::Reached;

/// Documents in one request, and in one part of a background.
const BATCH: usize = 1000;
const PART: usize = 4 * BATCH;
/// The background's rows are numbered below this, and each lane's above it in a stretch of this length.
const STRETCH: u64 = 1 << 48;
/// The server takes 65,536.
const MOST_TERMS: usize = 60_000;

pub(super) struct Store {
    pub(super) cluster: Cluster,
    /// Starts the name of each of the run's indexes.
    pub(super) start: String,
    /// Starts each `_id`, so that a product can name none.
    id_start: String,
    /// By index.
    schemas: Mutex<HashMap<String, Arc<Schema>>>,
}

impl Store {
    pub(super) fn new(cluster: Cluster, word: &str, run: &str) -> Self {
        let (start, id_start) = (format!("{word}-{run}-"), format!("{}.", clip(run, 16)));
        Self { cluster, start, id_start, schemas: Mutex::default() }
    }

    /// The id that the product knows a document by.
    pub(super) fn public_id<'i>(&self, stored: &'i str) -> Option<&'i str> {
        Some(stored.strip_prefix(&self.id_start)?.split_once('.')?.1)
    }

    /// The index of a background, and its schema.
    pub(super) fn shared(&self, background: &dyn Background, logs: &PhaseLogs, days: i64) -> (String, Arc<Schema>) {
        let index = format!("{}{}-{days}", self.start, clip(background.name(), 16));
        let schema =
            Arc::clone(self.schemas.lock().entry(index.clone()).or_insert_with(|| Schema::of_logs(logs).into()));
        (index, schema)
    }

    pub(super) fn load_background(&self, logs: &PhaseLogs, days: i64, mut loaded: usize) -> Reached<(usize, bool)> {
        let Some((background, _)) = &logs.background else { return Ok((0, true)) };
        let (index, schema) = self.shared(&**background, logs, days);
        let tables = background.tables();
        let all: usize = tables.iter().map(|(_, rows)| *rows as usize).sum();
        let held = || {
            self.cluster.refresh(&index)?;
            self.cluster.count(&index, &json!({"range": {ROW: {"lt": STRETCH}}}))
        };
        if loaded == 0 && !self.cluster.create(&index, schema.definition())? {
            // Parts are loaded in order, so only the last can be incomplete.
            match held()? {
                held if held == all => return Ok((all, true)),
                held => loaded = held / PART * PART,
            }
        }
        let rows = tables.iter().enumerate().flat_map(|(table, (_, rows))| (0..*rows).map(move |row| (table, row)));
        let part = Vec::from_iter(rows.skip(loaded).take(PART));
        self.write(&index, "all", &part, |(table, row)| {
            (schema.document(&tables[*table].0, background.event(*table, *row), days), number_of(*table, *row))
        })?;
        loaded += part.len();
        match (loaded >= all).then(held).transpose()? {
            Some(held) if held != all => Err(FaultKind::Blocked("delete that index, so that it is loaded again")
                .because(format!("{index} holds {held} of the company's {all} events"))),
            held => Ok((loaded, held.is_some())),
        }
    }

    pub(super) fn stage_logs(&self, lane: usize, logs: &PhaseLogs, days: i64) -> Reached<View> {
        // What was staged under an earlier number stays hidden, even after a kill.
        let number = stretch_of(lane) + random()? % STRETCH;
        let (place, schema) = match &logs.background {
            Some((background, shown)) => {
                let (index, schema) = self.shared(&**background, logs, days);
                let alias = format!("{index}-lane{lane}");
                // This comes first since it fails if the index is gone, where writing would make an empty one.
                self.cluster.alias(&index, &alias, &filter(shown, number))?;
                (Place { index, alias: Some(alias) }, schema)
            }
            None => self.own_index(Schema::of_logs(logs))?,
        };
        let events =
            Vec::from_iter(logs.own.iter().flat_map(|(table, events)| events.iter().map(move |it| (table, it))));
        self.write(&place.index, &lane.to_string(), &events, |(table, event)| {
            (schema.document(table, (*event).clone(), days), number)
        })?;
        self.cluster.refresh(&place.index)?;
        let own = events.iter().filter_map(|(table, event)| Some((event.get("event_id")?.as_str()?, table)));
        let own = own.map(|(id, table)| (id.to_owned(), index_of_table(table))).collect();
        Ok(View { schema, place: Some(place), own, background: logs.background.clone() })
    }

    pub(super) fn stage_alerts(&self, alerts: &[(String, Alert)]) -> Reached<View> {
        let (place, schema) = self.own_index(Schema::of_alerts(alerts))?;
        self.write(&place.index, ALERTS, alerts, |(id, alert)| {
            let mut document = schema.alert_document(alert);
            document[schema.id_field()] = id.as_str().into();
            (document, 0)
        })?;
        self.cluster.refresh(&place.index)?;
        let own = alerts.iter().map(|(id, _)| (id.clone(), ALERTS.to_owned())).collect();
        Ok(View { schema, place: Some(place), own, background: None })
    }

    fn own_index(&self, schema: Schema) -> Reached<(Place, Arc<Schema>)> {
        let index = format!("{}{:016x}", self.start, random()?);
        self.cluster.create(&index, schema.definition())?;
        Ok((Place { index, alias: None }, schema.into()))
    }

    /// Two lanes may hold the same event, so an `_id` also says whose it is.
    fn write<T: Sync>(
        &self,
        index: &str,
        owner: &str,
        items: &[T],
        numbered: impl Fn(&T) -> (Value, u64) + Sync,
    ) -> Reached<()> {
        let lines = |item: &T| {
            let (mut document, number) = numbered(item);
            document[ROW] = number.into();
            let id = document[if owner == ALERTS { "alert_id" } else { "event_id" }].as_str().unwrap_or_default();
            format!("{}\n{document}\n", json!({"index": {"_id": format!("{}{owner}.{id}", self.id_start)}}))
        };
        items
            .par_chunks(BATCH)
            .try_for_each(|batch| self.cluster.bulk(index, &String::from_iter(batch.iter().map(lines))))
    }

    /// Deletes the lane's own documents.
    pub(super) fn remove(&self, lane: usize, place: &Place) -> Reached<()> {
        if place.alias.is_none() {
            return self.cluster.delete_index(&place.index);
        }
        let own = json!({"range": {ROW: {"gte": stretch_of(lane), "lt": stretch_of(lane + 1)}}});
        self.cluster.delete_documents(&place.index, &own)
    }

    /// By name, since a cluster may refuse to delete by a wildcard.
    pub(super) fn delete_all(&self) -> Reached<()> {
        self.cluster.indexes_starting(&self.start)?.iter().try_for_each(|index| self.cluster.delete_index(index))
    }
}

fn number_of(table: usize, row: u32) -> u64 {
    ((table as u64) << 32) | u64::from(row)
}

fn stretch_of(lane: usize) -> u64 {
    (lane as u64 + 1) * STRETCH
}

fn filter(shown: &[ShownRows], own: u64) -> Value {
    let tables = || shown.iter().enumerate().filter(|(_, rows)| !rows.range.is_empty());
    let ranges = tables().map(|(table, ShownRows { range, .. })| {
        json!({"range": {ROW: {"gte": number_of(table, range.start), "lt": number_of(table, range.end)}}})
    });
    let should = Vec::from_iter(ranges.chain([json!({"term": {ROW: own}})]));
    let except = tables().flat_map(|(table, rows)| rows.except.iter().map(move |row| number_of(table, *row)));
    let must_not = Vec::from_iter(Vec::from_iter(except).chunks(MOST_TERMS).map(|rows| json!({"terms": {ROW: rows}})));
    json!({"bool": {"should": should, "minimum_should_match": 1, "must_not": must_not}})
}

pub(super) fn random() -> Reached<u64> {
    getrandom::u64().map_err(|error| FaultKind::Passing.because(error.to_string()))
}
