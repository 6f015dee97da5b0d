//! Finds ordinary searches that lead from an alert to given rows.
//!
//! A search of the company is costly, so a way is planned as if every shared value led from one row to another. Only its
//! next search is then tried, and if that shows too many rows the way is planned again without it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};

use super::clues::Names;
use super::logs::{EXPORTS, Logs, RECORDS, Row};
use crate::base::json::compact_json;
use crate::model::case::fields::TIMESTAMP;
use crate::sandbox::query::MOST_ROWS;

/// Minutes to either side of a row's time.
const WINDOWS: [i64; 5] = [24 * 60, 4 * 60, 60, 10, 1];
/// A value that is no host, account or address is commonplace if other rows have it: more than so many, and more than
/// one in so many.
const COMMONPLACE: (usize, usize) = (10, 1000);
/// The columns by which `assets` and `directory` lead from one name of a thing to another.
const JOINING: [&str; 7] = ["host", "address", "device_id", "owner", "account", "mail", "workstation"];
/// What a search costs a way. Less than that is added, so that of equally long ways the one with rarer values is taken.
const SEARCH: usize = 1000;
const BY_NAME: usize = 100;
const WHOLE_TABLE: usize = 200;

/// What has been shown: a row, or else the alert.
pub(super) type Source = Option<Row>;

pub(super) struct Search {
    pub(super) phase: u32,
    pub(super) table: Option<usize>,
    /// With the source that holds it.
    pub(super) value: Option<(String, Source)>,
    /// Its first and last time, with the source that it lies about.
    pub(super) window: Option<([String; 2], Source)>,
}

impl Search {
    pub(super) fn sources(&self) -> impl Iterator<Item = Source> {
        self.value.iter().map(|(_, source)| *source).chain(self.window.iter().map(|(_, source)| *source))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shown {
    /// The position of the search that showed it.
    pub(super) search: usize,
    /// How many searches had to be made one after another for it, not counting that for the alert's own event.
    pub(super) depth: usize,
}

/// A search that may show a row: for a value that a source holds, or of its whole table.
#[derive(Clone, Copy)]
struct Hop<'c> {
    by: Option<(&'c str, Source)>,
    to: Row,
}

/// The rows that a way may lead over. Others are no use to an analyst, who could not know that they matter.
pub(super) struct Clues {
    names: Names,
    pub(super) keyed: BTreeSet<Row>,
    of: BTreeMap<Source, BTreeSet<String>>,
    holders: HashMap<String, Vec<Row>>,
}

impl Clues {
    pub(super) fn new(logs: &Logs<'_>) -> Self {
        let (names, keyed) = (logs.names(), logs.keyed());
        let mut of = BTreeMap::from([(None, names.clues_in(&compact_json(&logs.case.file.alert)))]);
        of.extend(keyed.iter().map(|&row| (Some(row), names.clues_in(&logs.json(row)))));
        let known: HashSet<String> = of.values().flatten().cloned().collect();
        for row in ["assets", "directory"].into_iter().flat_map(|table| logs.rows_of(table)) {
            let joining = || JOINING.iter().filter_map(|field| logs.field(row, field));
            if !keyed.contains(&row) && joining().any(|value| known.contains(&value)) {
                of.insert(Some(row), joining().collect());
            }
        }
        let mut holders: HashMap<String, Vec<Row>> = HashMap::new();
        for (source, clues) in &of {
            clues.iter().for_each(|clue| holders.entry(clue.clone()).or_default().extend(*source));
        }
        Self { names, keyed, of, holders }
    }

    pub(super) fn is_of_the_company(&self, clue: &str) -> bool {
        self.names.is_listed(clue)
    }

    pub(super) fn of(&self, row: Row) -> impl Iterator<Item = &str> {
        self.of.get(&Some(row)).into_iter().flatten().map(String::as_str)
    }

    pub(super) fn of_any(&self, logs: &Logs<'_>, row: Row) -> BTreeSet<String> {
        self.names.clues_in(&logs.json(row))
    }
}

pub(super) struct Searcher<'a> {
    logs: &'a Logs<'a>,
    clues: &'a Clues,
    /// The rows that hold each value that was tried, in the order of time. A commonplace value has none.
    hits: HashMap<&'a str, Vec<Row>>,
    pub(super) searches: Vec<Search>,
    pub(super) shown: BTreeMap<Row, Shown>,
}

impl<'a> Searcher<'a> {
    /// Starts with the search for the alert's own event, if the alert gives its table and time.
    pub(super) fn new(logs: &'a Logs<'a>, clues: &'a Clues) -> Self {
        let mut searcher = Self { logs, clues, hits: HashMap::new(), searches: Vec::new(), shown: BTreeMap::new() };
        let (time, table) = (searcher.time_of(None), logs.case.file.alert.get("table").and_then(|it| it.as_str()));
        let mut rows = table.map(|table| logs.rows_of(table)).unwrap_or_default();
        rows.retain(|row| logs.time(*row) == time && logs.phase_of(*row) == 1);
        if (1..=MOST_ROWS).contains(&rows.len()) {
            let window = Some(([time, time].map(str::to_owned), None));
            searcher.make(Search { phase: 1, table: Some(rows[0].table), value: None, window }, &rows, 0);
        }
        searcher
    }

    fn time_of(&self, source: Source) -> &'a str {
        let of_alert = || self.logs.case.file.alert.get(TIMESTAMP).and_then(|time| time.as_str()).unwrap_or_default();
        source.map_or_else(of_alert, |row| self.logs.time(row))
    }

    fn depth_of(&self, source: Source) -> usize {
        source.map_or(0, |row| self.shown[&row].depth)
    }

    fn sources(&self) -> impl Iterator<Item = Source> {
        [None].into_iter().chain(self.shown.keys().copied().map(Some))
    }

    /// Of these rows, the shown one that is fewest searches from the alert.
    pub(super) fn nearest(&self, rows: &[Row]) -> Option<(Row, Shown)> {
        let shown = rows.iter().filter_map(|row| Some((*row, *self.shown.get(row)?)));
        shown.min_by_key(|(_, shown)| (shown.depth, shown.search))
    }

    /// Searches until one of the rows is shown, or no way is left. With `from_alert` it takes the way that is shortest
    /// from the alert, and otherwise the one with the fewest further searches.
    pub(super) fn seek(&mut self, wanted: &[Row], phase: u32, from_alert: bool) {
        let mut failed = HashSet::new();
        while self.nearest(wanted).is_none() {
            let Some(hop) = self.next_hop(wanted, phase, from_alert, &failed) else { return };
            match self.attempt(hop, phase) {
                Some((search, rows)) => {
                    let depth = 1 + search.sources().map(|source| self.depth_of(source)).max().unwrap_or(0);
                    // A row outside the key leads on only if it was looked up, or every name would be at hand.
                    let telling = rows.into_iter().filter(|row| self.clues.keyed.contains(row) || *row == hop.to);
                    self.make(search, &Vec::from_iter(telling), depth);
                }
                None => _ = failed.insert((hop.by.map(|(clue, _)| clue), hop.to)),
            }
        }
    }

    fn make(&mut self, search: Search, rows: &[Row], depth: usize) {
        for row in rows.iter().filter(|row| self.clues.of.contains_key(&Some(**row))) {
            self.shown.entry(*row).or_insert(Shown { search: self.searches.len(), depth });
        }
        self.searches.push(search);
    }

    /// The first search of the cheapest way, by Dijkstra's algorithm.
    fn next_hop(
        &self,
        wanted: &[Row],
        phase: u32,
        from_alert: bool,
        failed: &HashSet<(Option<&str>, Row)>,
    ) -> Option<Hop<'a>> {
        let (clues, logs) = (self.clues, self.logs);
        let is_open = |clue: Option<&str>, row: Row| {
            !self.shown.contains_key(&row) && logs.phase_of(row) <= phase && !failed.contains(&(clue, row))
        };
        let start = |source: Source| Reverse((usize::from(from_alert) * self.depth_of(source) * SEARCH, source, None));
        // Each source, with the position of the first hop of the way to it.
        let mut waiting: BinaryHeap<Reverse<(usize, Source, Option<usize>)>> = self.sources().map(start).collect();
        let mut firsts = Vec::new();
        let mut begin = |hop: Hop<'a>| {
            firsts.push(hop);
            firsts.len() - 1
        };
        let records = clues.keyed.iter().filter(|row| RECORDS.contains(&logs.table_of(**row)));
        for &to in records.filter(|row| is_open(None, **row)) {
            waiting.push(Reverse((SEARCH + WHOLE_TABLE, Some(to), Some(begin(Hop { by: None, to })))));
        }
        let (mut visited, mut followed) = (HashSet::new(), HashSet::new());
        while let Some(Reverse((cost, source, first))) = waiting.pop() {
            if source.is_some_and(|row| wanted.contains(&row)) {
                return Some(firsts[first?]);
            }
            if !visited.insert(source) {
                continue;
            }
            let is_of_use = |clue: &&String| self.hits.get(clue.as_str()).is_none_or(|hits| !hits.is_empty());
            for clue in clues.of[&source].iter().filter(is_of_use).filter(|clue| followed.insert(*clue)) {
                let holders = &clues.holders[clue];
                let cost = cost + SEARCH + if clues.names.has(clue) { BY_NAME } else { holders.len().min(BY_NAME - 1) };
                for &to in holders.iter().filter(|row| is_open(Some(clue), **row)) {
                    let first = first.unwrap_or_else(|| begin(Hop { by: Some((clue, source)), to }));
                    waiting.push(Reverse((cost, Some(to), Some(first))));
                }
            }
        }
        None
    }

    fn hits(&self, clue: &str) -> Vec<Row> {
        let mut hits = self.logs.holding(clue);
        let others = hits.iter().filter(|row| !self.clues.keyed.contains(row)).count();
        if !self.clues.names.has(clue) && others > COMMONPLACE.0.max(self.logs.count() / COMMONPLACE.1) {
            return Vec::new();
        }
        hits.sort_by_cached_key(|row| self.logs.time(*row));
        hits
    }

    /// The broadest search that shows the hop's row within the tool's limit, and all the rows that it shows.
    fn attempt(&mut self, Hop { by, to }: Hop<'a>, phase: u32) -> Option<(Search, Vec<Row>)> {
        let logs = self.logs;
        let shown_of = |rows: &[Row], table: Option<usize>| {
            let is_shown = |row: &Row| table.is_none_or(|table| row.table == table) && logs.phase_of(*row) <= phase;
            let rows = Vec::from_iter(rows.iter().copied().filter(is_shown).take(MOST_ROWS + 1));
            (rows.len() <= MOST_ROWS && rows.contains(&to)).then_some(rows)
        };
        let Some((clue, source)) = by else {
            let rows = shown_of(&logs.rows_of(logs.table_of(to)), None)?;
            return Some((Search { phase, table: Some(to.table), value: None, window: None }, rows));
        };
        if !self.hits.contains_key(clue) {
            self.hits.insert(clue, self.hits(clue));
        }
        let hits = &self.hits[clue];
        let within = |window: Option<([String; 2], Source)>| {
            let span = window.as_ref().map_or(0..hits.len(), |([from, to], _)| {
                let before = hits.partition_point(|row| logs.time(*row) < from.as_str());
                before..hits.partition_point(|row| logs.time(*row) <= to.as_str())
            });
            let narrowed = |table| Some((table, shown_of(&hits[span.clone()], table)?));
            let (table, rows) = [None, Some(to.table)].into_iter().find_map(narrowed)?;
            Some((Search { phase, table, value: Some((clue.to_owned(), source)), window }, rows))
        };
        within(None).or_else(|| self.windows_around(to, source).find_map(|window| within(Some(window))))
    }

    /// The windows about a source that hold a row. Those that keep the way short come first, and then the wider ones.
    /// Last come those that start at the source, for a row that follows a busy hour.
    fn windows_around(&self, row: Row, holder: Source) -> impl Iterator<Item = ([String; 2], Source)> {
        let instant = |source: Source| self.time_of(source).parse::<DateTime<Utc>>().ok();
        let has_a_time = |source: &Source| source.is_none_or(|row| !EXPORTS.contains(&self.logs.table_of(row)));
        let (wanted, mut windows) = (instant(Some(row)), Vec::new());
        for (source, time) in self.sources().filter(has_a_time).filter_map(|source| Some((source, instant(source)?))) {
            let widths = WINDOWS.map(TimeDelta::minutes).into_iter();
            let widths = widths.filter(|width| wanted.is_some_and(|wanted| (wanted - time).abs() <= *width));
            let depth = self.depth_of(source).max(self.depth_of(holder));
            windows.extend(widths.map(|width| (depth, source != holder, Reverse(width), source, time)));
        }
        windows.sort();
        let around = windows.iter().map(|&(_, _, Reverse(width), source, time)| ([time - width, time + width], source));
        let onward = windows.iter().map(|&(_, _, Reverse(width), source, time)| ([time, time + width], source));
        let spelled = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Millis, true);
        Vec::from_iter(around.chain(onward)).into_iter().map(move |(window, source)| (window.map(spelled), source))
    }
}
