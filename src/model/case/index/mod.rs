//! Logs held in memory for searching: each field's distinct values once, and the rows that have each.

pub(crate) mod table;
pub(crate) mod values;

use super::investigation::Log;
use super::logs::Packed;
use crate::base::error::Result;
use table::IndexedTable;

/// A row, and its table's position among the logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) table: u8,
    pub(crate) row: u32,
}

pub(crate) struct Index {
    pub(crate) tables: Vec<IndexedTable>,
    /// Every row, by [`Self::rank`].
    pub(crate) order: Vec<Place>,
}

impl Index {
    pub(crate) fn new(named: &[Log], logs: &[Packed]) -> Result<Self> {
        Self::edited(named, logs, |_, _, _| None)
    }

    /// `edit` may give another event for a line of a table.
    pub(crate) fn edited(
        named: &[Log],
        logs: &[Packed],
        edit: impl Fn(&str, u64, &str) -> Option<String> + Sync,
    ) -> Result<Self> {
        let read = &|named: &Log, log: &Packed| {
            IndexedTable::read(log, |line, event| edit(&named.table, line, event)).map_err(|it| it.in_file(&named.path))
        };
        // Not rayon's threads: they may all be waiting for this index.
        let tables = std::thread::scope(|scope| {
            let readers: Vec<_> = named.iter().zip(logs).map(|(named, log)| scope.spawn(|| read(named, log))).collect();
            let finished = readers.into_iter().map(|reader| reader.join());
            finished.map(|table| table.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect::<Result<_>>()
        })?;
        let mut index = Self { tables, order: Vec::new() };
        let places = |(table, rows): (u8, &IndexedTable)| (0..rows.count()).map(move |row| Place { table, row });
        let mut order: Vec<Place> = (0..).zip(&index.tables).flat_map(places).collect();
        order.sort_by_key(|place| index.rank(*place));
        index.order = order;
        Ok(index)
    }

    pub(crate) fn table(&self, place: Place) -> &IndexedTable {
        &self.tables[usize::from(place.table)]
    }

    pub(crate) fn time(&self, place: Place) -> &str {
        self.table(place).time(place.row)
    }

    pub(crate) fn json(&self, place: Place) -> String {
        self.table(place).json(place.row)
    }

    /// What events are ordered by, within an index and between two.
    pub(crate) fn rank(&self, place: Place) -> (&str, u32) {
        (self.time(place), self.table(place).checksum(place.row))
    }

    /// The rows that `find` adds in each table, each once.
    pub(crate) fn search(&self, find: impl Fn(&IndexedTable, &mut Vec<u32>)) -> Vec<Place> {
        let found = |(table, indexed): (u8, &IndexedTable)| {
            let mut rows = Vec::new();
            find(indexed, &mut rows);
            rows.sort_unstable();
            rows.dedup();
            rows.into_iter().map(move |row| Place { table, row })
        };
        (0..).zip(&self.tables).flat_map(found).collect()
    }
}
