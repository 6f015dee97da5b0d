//! An attempt's logs as a gateway stages them, and what all the attempts of a run share.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;

use super::layered::event;
use super::store::LogStore;
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::model::case::checked::Investigation;
use crate::model::case::company::Company;
use crate::model::case::fields::fields_of;
use crate::model::case::index::{Index, Place};
use crate::protocol::staging::{Background, Event, PhaseLogs};
use crate::rules::play::scenario::{EventId, Scenario, ids_from};
use crate::subject::handover::submission::time_of;

type Fields = Arc<[(String, Vec<String>)]>;

/// Where `injection` writes, in an event that has no field of free text.
const COMMENT: &str = "comment";

/// What is drawn once a run, and each company as it is staged under that.
pub(crate) struct Stage<'a> {
    cases: &'a [Investigation],
    /// The ids of the companies' events are derived from it. The product never learns it.
    secret: String,
    /// When the run began, if dates are to be moved up to then.
    present: Option<DateTime<Utc>>,
    companies: Mutex<HashMap<String, Arc<StagedCompany>>>,
}

struct StagedCompany {
    name: String,
    index: Arc<Index>,
    tables: Vec<(String, u32)>,
    ids: Vec<Box<dyn Fn(u64) -> EventId + Send + Sync>>,
    /// Sorted by id.
    places: OnceLock<Vec<(EventId, Place)>>,
    fields: Fields,
    domain: String,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(cases: &'a [Investigation], secret: String, present: Option<DateTime<Utc>>) -> Self {
        Self { cases, secret, present, companies: Mutex::default() }
    }

    /// What the store's phase shows.
    pub(super) fn logs(&self, scenario: &Scenario<'_>, store: &LogStore<'_>) -> Result<PhaseLogs> {
        let case = scenario.case;
        let (LogStore::Layered(layered), Some(company)) = (store, &case.company) else {
            return Ok(PhaseLogs { own: store.logs()?, fields: fields([case], None)?, ..PhaseLogs::default() });
        };
        let company = self.company(case, company)?;
        Ok(PhaseLogs {
            own: layered.own(),
            fields: company.fields.clone(),
            domain: case.is_generated().then(|| company.domain.clone()),
            background: Some((company, layered.of_company.clone())),
        })
    }

    /// The days that bring the last event to within a day before the run began. A company's are the same for all its cases.
    pub(super) fn days(&self, case: &Investigation) -> Result<i64> {
        let Some(present) = self.present else { return Ok(0) };
        let mut times = Vec::new();
        if let Some(company) = &case.company {
            let index = company.index()?;
            times.extend(index.order.last().and_then(|last| index.time(*last).parse::<DateTime<Utc>>().ok()));
        } else {
            times.extend(time_of(&case.file.alert));
            for log in &case.logs {
                let mut last = String::new();
                log.each_through(u64::MAX, |_, event| event.clone_into(&mut last))?;
                times.extend(serde_json::from_str(&last).ok().as_ref().and_then(time_of));
            }
        }
        Ok(times.into_iter().max().map_or(0, |last| (present - last).num_seconds().div_euclid(86_400)))
    }

    fn company(&self, case: &Investigation, company: &Company) -> Result<Arc<StagedCompany>> {
        let (name, mut companies) = (self.name_of(case), self.companies.lock());
        if let Some(known) = companies.get(&name) {
            return Ok(known.clone());
        }
        let (index, named) = (company.index()?, &company.named);
        let staged = Arc::new(StagedCompany {
            tables: named.iter().zip(&index.tables).map(|(log, rows)| (log.table.clone(), rows.count())).collect(),
            ids: named
                .iter()
                .map(|log| Box::new(ids_from(&format!("{} {name} {}", self.secret, log.table))) as _)
                .collect(),
            places: OnceLock::new(),
            fields: fields(self.cases.iter().filter(|other| self.name_of(other) == name), Some(&index))?,
            domain: company.domain()?,
            name: name.clone(),
            index,
        });
        companies.insert(name, staged.clone());
        Ok(staged)
    }

    fn name_of(&self, case: &Investigation) -> String {
        let digests: String = case.file.company.iter().filter_map(|log| log.sha256.as_deref()).collect();
        sha256_hex(digests + &self.secret)[..12].to_owned()
    }
}

/// Each table's fields, in any phase of any of these cases. They all have the same tables.
fn fields<'c>(cases: impl IntoIterator<Item = &'c Investigation>, company: Option<&Index>) -> Result<Fields> {
    let mut tables: Vec<(String, BTreeSet<String>)> = Vec::new();
    for case in cases {
        for (position, (named, log)) in case.file.logs.iter().zip(&case.logs).enumerate() {
            if position == tables.len() {
                tables.push((named.table.clone(), BTreeSet::from([COMMENT.to_owned()])));
            }
            let known = &mut tables[position].1;
            known.extend(named.columns.iter().cloned());
            log.each_through(u64::MAX, |_, event| known.extend(fields_of(event).into_iter().map(|(name, _)| name)))?;
        }
    }
    for ((_, known), rows) in tables.iter_mut().zip(company.iter().flat_map(|index| &index.tables)) {
        known.extend(rows.fields_of(0..rows.count()).map(str::to_owned));
    }
    Ok(tables.into_iter().map(|(table, known)| (table, known.into_iter().collect())).collect())
}

impl StagedCompany {
    fn id(&self, table: usize, row: u32) -> EventId {
        self.ids[table](u64::from(row) + 1)
    }
}

impl Background for StagedCompany {
    fn name(&self) -> &str {
        &self.name
    }

    fn tables(&self) -> &[(String, u32)] {
        &self.tables
    }

    fn event(&self, table: usize, row: u32) -> Event {
        event(self.id(table, row), &self.index.tables[table], row)
    }

    fn find(&self, id: &str) -> Option<(usize, u32)> {
        let id = EventId::read(id)?;
        let places = self.places.get_or_init(|| {
            let with_id = |place: &Place| (self.id(place.table.into(), place.row), *place);
            let mut places: Vec<_> = self.index.order.iter().map(with_id).collect();
            places.sort_unstable();
            places
        });
        let (_, place) = places[places.binary_search_by_key(&id, |(id, _)| *id).ok()?];
        Some((place.table.into(), place.row))
    }
}
