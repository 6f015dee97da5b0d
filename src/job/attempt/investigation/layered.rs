//! The logs of a case that is laid over a company. Each phase is a view of both, and neither is ever changed.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use rusqlite::Connection;
use serde_json::Value;

use super::injection::{self, poison};
use crate::base::error::Result;
use crate::model::case::company::Company;
use crate::model::case::index::table::IndexedTable;
use crate::model::case::index::{Index, Place};
use crate::model::case::investigation::Log;
use crate::model::condition::Condition;
use crate::protocol::investigation::{Logs, TableInfo};
use crate::protocol::staging::{Event, ShownRows};
use crate::rules::play::delivery::Delivery;
use crate::rules::play::exercise::TakenAction;
use crate::rules::play::scenario::{EventId, Scenario};
use crate::sandbox::database::failed;
use crate::sandbox::layers::view::{Layer, View};
use crate::sandbox::{functions, layers, memory, query};

pub(super) struct LayeredLogs<'a> {
    scenario: Scenario<'a>,
    /// The company's and the case's.
    layers: Arc<[Layer; 2]>,
    /// None before the first phase.
    view: Option<Arc<View>>,
    pub(super) connection: Connection,
    /// How many rows each table has kept from the phase before.
    kept: Vec<u64>,
    pub(super) poisoned: Option<(String, String)>,
    /// The case's own rows that the phase shows.
    own: HashSet<Place>,
    /// The company's, by table.
    pub(super) of_company: Vec<ShownRows>,
}

impl<'a> LayeredLogs<'a> {
    pub(super) fn new(scenario: Scenario<'a>, company: &Company) -> Result<Self> {
        let (named, poisoned) = (&scenario.case.file.logs, OnceLock::new());
        let to_poison = injection::poisoned_line(&scenario)?;
        let own = Index::edited(named, &scenario.case.logs, |table, line, event| {
            let (event, field) =
                (to_poison == Some((table, line))).then(|| poison(event, &injection::injection(&scenario)))?;
            poisoned.get_or_init(|| field);
            Some(event)
        })?;
        let of_company = named.iter().map(|log| Box::new(scenario.company_ids_in(&log.table)) as _).collect();
        let of_case = named.iter().map(|log| Box::new(scenario.ids_in(&log.table)) as _).collect();
        Ok(Self {
            scenario,
            layers: Arc::new([Layer::new(company.index()?, of_company), Layer::new(own.into(), of_case)]),
            view: None,
            connection: memory::connect(":memory:").map_err(failed)?,
            kept: vec![0; named.len()],
            poisoned: poisoned.into_inner(),
            own: HashSet::new(),
            of_company: Vec::new(),
        })
    }

    pub(super) fn load(&mut self, phase: u32, acts: &[TakenAction]) -> Result<()> {
        let (scenario, company) = (self.scenario, &self.layers[0].index);
        let (delivery, named) = (Delivery::new(scenario, acts), &scenario.case.file.logs);
        let has_expired = scenario.condition == Condition::ExpiringLogs && phase > 1;
        let mut own = HashSet::new();
        for ((table, Log { table: name, .. }), log) in (0..).zip(named).zip(&scenario.case.logs) {
            let deleted = if has_expired { scenario.last_line(1, name) } else { 0 };
            log.each_through(scenario.last_line(phase, name), |line, event| {
                if line > deleted && !delivery.withholds(name, line, event) {
                    own.insert(Place { table, row: line as u32 - 1 });
                }
            })?;
        }
        let given = delivery.of_company(phase, company)?;
        let deleted = has_expired.then(|| Delivery::new(scenario, &[]).of_company(1, company)).transpose()?;
        let is_shown = |place: Place| given.has(place) && !deleted.as_ref().is_some_and(|deleted| deleted.has(place));

        let earlier = self.view.take();
        let fields = |(position, log): (usize, &Log)| {
            let fields = earlier.as_ref().map_or(&log.columns, |view| &view.tables[position].fields);
            (log.table.clone(), fields.clone())
        };
        let shows: [&dyn Fn(Place) -> bool; 2] = [&is_shown, &|place| own.contains(&place)];
        let view = Arc::new(View::new(self.layers.clone(), shows, named.iter().enumerate().map(fields)));
        if let Some(earlier) = earlier.filter(|_| !scenario.expires_in(phase)) {
            self.kept = earlier.tables.iter().map(|table| table.count()).collect();
        }
        self.connection = layers::connect(&view).map_err(failed)?;
        (self.view, self.own, self.of_company) = (Some(view), own, given.less(deleted.as_ref()));
        functions::guard_all(&self.connection).map_err(failed)
    }

    /// The case's own events that the phase shows.
    pub(super) fn own(&self) -> Logs {
        let of_table = |(table, (named, rows)): (u8, (&Log, &IndexedTable))| {
            let id_of = self.scenario.ids_in(&named.table);
            let shown = (0..rows.count()).filter(|&row| self.own.contains(&Place { table, row }));
            (named.table.clone(), shown.map(|row| event(id_of(u64::from(row) + 1), rows, row)).collect())
        };
        (0..).zip(self.scenario.case.file.logs.iter().zip(&self.layers[1].index.tables)).map(of_table).collect()
    }

    pub(super) fn tables(&self) -> Vec<TableInfo> {
        let tables = self.view.iter().flat_map(|view| &view.tables).zip(&self.kept);
        let infos = tables.map(|(table, kept)| TableInfo {
            name: table.name.clone(),
            columns: [&["event_id".to_owned()], &table.columns[..]].concat(),
            rows: table.count(),
            new_rows: table.count() - kept,
        });
        infos.collect()
    }

    pub(super) fn holds(&self, id: EventId) -> bool {
        self.view.as_ref().is_some_and(|view| view.position_of(id).is_some())
    }

    pub(super) fn query(&mut self, statement: &str) -> Value {
        let (events, longest) = self.view.as_ref().map_or((0, 0), |view| (view.count(), view.longest_event));
        query::run(&mut self.connection, statement, events.into(), longest)
    }
}

/// A row as it is staged. Its id takes the place of any field of that name.
pub(super) fn event(id: EventId, table: &IndexedTable, row: u32) -> Event {
    let fields: Event = serde_json::from_str(&table.json(row)).unwrap_or_default();
    let id = ("event_id".to_owned(), Value::from(id.spelled().as_str()));
    [id].into_iter().chain(fields.into_iter().filter(|(name, _)| name != "event_id")).collect()
}
