//! The searches that solve a case, as `suite lint --json` gives them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::logs::{Logs, Row};
use super::search::{Searcher, Source};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Path {
    pub(crate) searches: Vec<Search>,
    /// For each deciding fact, the search that shows it, if any does.
    pub(crate) facts: BTreeMap<String, Option<Reached>>,
    /// The same for each step of the chain or trail.
    pub(crate) steps: Vec<Option<Reached>>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Reached {
    /// By its position.
    search: usize,
    /// How many searches lead to it, one after another, not counting that for the alert's own event.
    pub(crate) depth: usize,
}

/// The rows of a phase that meet all that is given.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Search {
    phase: u32,
    table: Option<String>,
    /// Anywhere in the row, in any case.
    value: Option<String>,
    /// The row that holds the value. Without one, the alert does.
    value_from: Option<Event>,
    window: Option<[String; 2]>,
    /// The row whose time is the middle or the start of the window. Without one, the alert's is.
    window_about: Option<Event>,
}

#[derive(Clone, Debug, Serialize)]
struct Event {
    /// The earlier search that showed it.
    search: usize,
    table: String,
    line: u64,
    of_company: bool,
}

impl Path {
    pub(crate) fn is_whole(&self) -> bool {
        self.facts.values().chain(&self.steps).all(Option::is_some)
    }

    /// Keeps only the searches that a fact or a step rests on.
    pub(super) fn new(
        logs: &Logs<'_>,
        searcher: &Searcher<'_>,
        facts: &[(&String, Vec<Row>)],
        steps: &[Vec<Row>],
    ) -> Self {
        let wanted = facts.iter().map(|(_, rows)| rows).chain(steps);
        let mut needed: BTreeSet<usize> = wanted.filter_map(|rows| Some(searcher.nearest(rows)?.1.search)).collect();
        for (position, search) in searcher.searches.iter().enumerate().rev() {
            if needed.contains(&position) {
                needed.extend(search.sources().flatten().map(|row| searcher.shown[&row].search));
            }
        }
        let renumbered = |search: usize| needed.range(..search).count();
        let event = |source: Source| {
            source.map(|row| Event {
                search: renumbered(searcher.shown[&row].search),
                table: logs.table_of(row).to_owned(),
                line: row.line,
                of_company: row.of_company,
            })
        };
        let searches = needed.iter().map(|position| &searcher.searches[*position]).map(|search| Search {
            phase: search.phase,
            table: search.table.map(|table| logs.case.file.logs[table].table.clone()),
            value: search.value.as_ref().map(|(value, _)| value.clone()),
            value_from: search.value.as_ref().and_then(|(_, source)| event(*source)),
            window: search.window.as_ref().map(|(window, _)| window.clone()),
            window_about: search.window.as_ref().and_then(|(_, source)| event(*source)),
        });
        let reached = |rows: &Vec<Row>| {
            searcher.nearest(rows).map(|(_, shown)| Reached { search: renumbered(shown.search), depth: shown.depth })
        };
        Self {
            searches: searches.collect(),
            facts: facts.iter().map(|(name, rows)| ((*name).clone(), reached(rows))).collect(),
            steps: steps.iter().map(reached).collect(),
        }
    }
}
