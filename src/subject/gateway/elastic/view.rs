//! What one lane can find, and the names that it finds it under.

use std::collections::HashMap;
use std::sync::Arc;

use super::refusal::{Allowed, Refusal};
use super::schema::{ALERTS, Schema, index_of_table};
use crate::protocol::staging::{Background, ShownRows};
use crate::subject::gateway::wildcard::matches;

#[derive(Default)]
pub(super) struct View {
    pub(super) schema: Arc<Schema>,
    /// None while there is nothing to find.
    pub(super) place: Option<Place>,
    /// The index of each id that is not the background's.
    pub(super) own: HashMap<String, String>,
    pub(super) background: Option<(Arc<dyn Background>, Vec<ShownRows>)>,
}

/// Names in the cluster, which the product never learns.
pub(super) struct Place {
    pub(super) index: String,
    /// Over a background, the alias whose filter picks the lane's documents.
    pub(super) alias: Option<String>,
}

/// The indexes that a request names.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) view: Arc<View>,
    pub(super) indexes: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Views {
    pub(super) logs: Arc<View>,
    pub(super) alerts: Arc<View>,
}

impl View {
    pub(super) fn empty(schema: Arc<Schema>) -> Arc<Self> {
        Arc::new(Self { schema, ..Self::default() })
    }

    /// None for an event that is hidden.
    pub(super) fn index_of(&self, id: &str) -> Option<String> {
        self.own.get(id).cloned().or_else(|| {
            let (background, shown) = self.background.as_ref()?;
            let (table, row) = background.find(id)?;
            shown.get(table)?.has(row).then(|| index_of_table(&background.tables()[table].0))
        })
    }

    pub(super) fn count(&self, index: &str) -> usize {
        let tables = self.background.iter().flat_map(|(background, shown)| background.tables().iter().zip(shown));
        let rows = tables
            .filter(|((table, _), _)| index_of_table(table) == index)
            .map(|(_, shown)| shown.range.len() - shown.except.iter().filter(|row| shown.range.contains(*row)).count());
        rows.sum::<usize>() + self.own.values().filter(|own| *own == index).count()
    }
}

impl Views {
    /// For a list. A wildcard may match nothing, and matches the alerts only while there are some.
    pub(super) fn listed(&self, names: &str, is_lenient: bool) -> Allowed<Vec<(String, Arc<View>)>> {
        let mut chosen: Vec<(String, Arc<View>)> = Vec::new();
        for name in names.split(',').map(str::trim).map(|name| if name == "_all" { "*" } else { name }) {
            if let Some(unwanted) = name.strip_prefix('-') {
                chosen.retain(|(index, _)| !matches(unwanted, index));
                continue;
            }
            let has_alerts = name.starts_with(ALERTS) || self.alerts.place.is_some();
            let views = [&self.logs].into_iter().chain(has_alerts.then_some(&self.alerts));
            let all = views.flat_map(|view| view.schema.indexes.keys().map(move |index| (index, view)));
            let found = Vec::from_iter(all.filter(|(index, _)| matches(name, index)));
            if found.is_empty() && !name.contains('*') && !is_lenient {
                return Err(Refusal::no_index(name));
            }
            chosen.retain(|(index, _)| found.iter().all(|(again, _)| *again != index));
            chosen.extend(found.into_iter().map(|(index, view)| (index.clone(), Arc::clone(view))));
        }
        Ok(chosen)
    }

    /// For a search, which reaches the alerts only if it matches no logs.
    pub(super) fn searched(&self, names: &str, is_lenient: bool) -> Allowed<Target> {
        let listed = self.listed(names, is_lenient)?.into_iter().map(|(index, _)| index);
        let (alerts, logs): (Vec<String>, Vec<String>) = listed.partition(|index| index == ALERTS);
        match (alerts.is_empty(), logs.is_empty()) {
            (true, true) => Err(Refusal::no_index(names)),
            (false, true) => Ok(Target { view: Arc::clone(&self.alerts), indexes: alerts }),
            (false, false) if names.split(',').any(|name| name.trim().starts_with(ALERTS)) => {
                Err(Refusal::bad("search [alerts] and the logs one at a time"))
            }
            (_, false) => Ok(Target { view: Arc::clone(&self.logs), indexes: logs }),
        }
    }
}
