//! Narrows a statement's conditions down to the events that may meet them. SQLite then tests each of those itself.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::view::{Positions, View};
use crate::model::case::index::table::Needle;
use crate::model::case::index::values::Value;
use crate::rules::play::scenario::EventId;

/// A shorter text is in most events.
const SHORTEST_NEEDLE: usize = 3;
const NEEDLES_OF_A_PATTERN: usize = 2;
/// To look up fewer events than this again is quicker than to keep them.
const FEWEST_KEPT: usize = 16;
/// What the kept searches may take: this many bytes, and this many more for each event.
const KEPT_BYTES: (usize, usize) = (1 << 20, 16);

/// What a column holds.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Column {
    Id,
    Source,
    Time,
    Text,
    /// By its position among the table's fields.
    Field(usize),
}

#[derive(Clone, Copy, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub(super) enum Test {
    Equal,
    /// Equal to any of a list.
    In,
    Like,
    Glob,
    From,
    Until,
}

/// The parts of a pattern that every match holds, each within one `field=value`. The longest come first.
fn needles(test: Test, pattern: &str) -> Vec<Needle> {
    let (plain, wildcards) = match test {
        Test::Glob => (pattern.split(['[', '\0']).next(), ['*', '?', '|']),
        Test::Like | Test::Equal | Test::In | Test::From | Test::Until => (pattern.split('\0').next(), ['%', '_', '|']),
    };
    let mut parts: Vec<&str> = plain.unwrap_or_default().split(wildcards).map(|part| part.trim_matches(' ')).collect();
    parts.retain(|part| part.len() >= SHORTEST_NEEDLE);
    parts.sort_by_key(|part| Reverse(part.len()));
    parts.into_iter().take(NEEDLES_OF_A_PATTERN).filter_map(Needle::new).collect()
}

/// The positions that a condition on the time leaves, its bounds included.
pub(super) fn period(view: &View, test: Test, bound: &str, ignores_case: bool) -> Range<u32> {
    let letter = |byte: u8| if ignores_case { byte.to_ascii_lowercase() } else { byte };
    let order = |time: &str| time.bytes().map(letter).cmp(bound.bytes().map(letter));
    let start = if test == Test::Until { 0 } else { view.earlier(|time| order(time) == Ordering::Less) };
    let end = if test == Test::From { view.count() } else { view.earlier(|time| order(time) != Ordering::Greater) };
    start..end
}

/// A view, with its latest searches. The inner table of a join is asked much the same again and again.
pub(super) struct Searcher {
    pub(super) view: Arc<View>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    lists: HashMap<(Range<usize>, Column, Test, String), Vec<Positions>>,
    bytes: usize,
}

impl Searcher {
    pub(super) fn new(view: Arc<View>) -> Self {
        Self { view, kept: Mutex::default() }
    }

    /// Lists of events, such that each event of `tables` that meets the condition is in all of them.
    pub(super) fn lists(
        &self,
        tables: Range<usize>,
        column: Column,
        test: Test,
        values: &[Value<'_>],
    ) -> Vec<Positions> {
        let (asked, mut kept) = ((tables.clone(), column, test, format!("{values:?}")), self.kept.lock());
        if let Some(lists) = kept.lists.get(&asked) {
            return lists.clone();
        }
        let lists = lists(&self.view, tables, column, test, values);
        let events: usize = lists.iter().map(|list| list.len()).sum();
        if test != Test::Equal || events >= FEWEST_KEPT {
            if kept.bytes > KEPT_BYTES.0 + KEPT_BYTES.1 * self.view.count() as usize {
                *kept = Kept::default();
            }
            kept.bytes += events * size_of::<u32>() + 2 * size_of_val(&asked) + asked.3.len();
            kept.lists.insert(asked, lists.clone());
        }
        lists
    }
}

fn lists(view: &View, tables: Range<usize>, column: Column, test: Test, values: &[Value<'_>]) -> Vec<Positions> {
    let in_field = |column: usize| {
        let tables = tables.clone();
        move |find: &dyn Fn(&_, usize, &mut Vec<u32>)| {
            view.search(tables.clone(), Some(column), |table, field, rows| {
                field.into_iter().for_each(|field| find(table, field, rows));
            })
        }
    };
    let lists = match (column, test, values) {
        (Column::Id, Test::Equal | Test::In, _) => {
            let position = |value: &Value<'_>| match value {
                Value::Text(id) => view.position_of(EventId::read(&id.to_ascii_lowercase())?),
                Value::Integer(_) | Value::Real(_) => None,
            };
            vec![Vec::from_iter(BTreeSet::from_iter(values.iter().filter_map(position)))]
        }
        (Column::Field(column), Test::Equal | Test::In, _) => vec![in_field(column)(&|table, field, rows| {
            table.find_equal(field, values, rows);
        })],
        (Column::Field(column), Test::Like | Test::Glob, [Value::Text(pattern)]) => {
            let find = |needle| in_field(column)(&|table, field, rows| table.find_in_field(field, needle, rows));
            needles(test, pattern).iter().map(find).collect()
        }
        (Column::Time, Test::Like | Test::Glob, [Value::Text(pattern)]) => {
            // Every row's first field is its time.
            let find = |needle| {
                view.search(tables.clone(), None, |table, _, rows| {
                    (table.count() > 0).then(|| table.find_in_field(0, needle, rows));
                })
            };
            needles(test, pattern).iter().map(find).collect()
        }
        (Column::Text, Test::Like | Test::Glob, [Value::Text(pattern)]) => {
            let find = |needle| view.search(tables.clone(), None, |table, _, rows| table.find(needle, rows));
            needles(test, pattern).iter().map(find).collect()
        }
        (Column::Id | Column::Source | Column::Time | Column::Text | Column::Field(_), ..) => Vec::new(),
    };
    lists.into_iter().map(Arc::new).collect()
}

/// The events of a period that are in every list, without copying any list.
#[derive(Default)]
pub(super) struct Found {
    /// With none, every event is found.
    shortest: Option<Positions>,
    others: Vec<Positions>,
    /// What is left of `shortest`, or else of the series.
    left: Range<usize>,
}

impl Found {
    pub(super) fn new(period: Range<u32>, mut lists: Vec<Positions>) -> Self {
        let within = |list: &Positions| {
            list.partition_point(|position| *position < period.start)
                ..list.partition_point(|position| *position < period.end)
        };
        lists.sort_by_cached_key(|list| Reverse(within(list).len()));
        let shortest = lists.pop();
        let left = shortest.as_ref().map_or(period.start as usize..period.end as usize, within);
        Self { shortest, others: lists, left }
    }

    pub(super) fn next(&mut self, backwards: bool) -> Option<u32> {
        loop {
            let next = if backwards { self.left.next_back() } else { self.left.next() }?;
            let position = self.shortest.as_ref().map_or(next as u32, |list| list[next]);
            if self.others.iter().all(|list| list.binary_search(&position).is_ok()) {
                return Some(position);
            }
        }
    }
}
