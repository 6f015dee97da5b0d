//! The events that one phase shows, of the company and of the case, as one series in the order of time.
//!
//! Whatever SQL can learn of an event's place is its position in that series, which depends only on what events say.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Once};

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::model::case::index::table::IndexedTable;
use crate::model::case::index::{Index, Place};
use crate::rules::play::scenario::EventId;
use crate::sandbox::database::rows::column_for;

const HIDDEN: u32 = u32::MAX;
const COMPANY: u8 = 0;
const CASE: u8 = 1;

/// The id of each line of a table.
type IdOfLine = Box<dyn Fn(u64) -> EventId + Send + Sync>;

pub(crate) struct Layer {
    pub(crate) index: Arc<Index>,
    /// By table.
    ids: Vec<IdOfLine>,
    /// The ids that any phase has needed. An id costs a hash, so most are never worked out.
    places: Mutex<HashMap<EventId, Place>>,
}

impl Layer {
    pub(crate) fn new(index: Arc<Index>, ids: Vec<IdOfLine>) -> Self {
        Self { index, ids, places: Mutex::default() }
    }

    fn id(&self, place: Place) -> EventId {
        let id = self.ids[usize::from(place.table)](u64::from(place.row) + 1);
        self.places.lock().insert(id, place);
        id
    }
}

#[derive(Clone, Copy)]
struct Event {
    layer: u8,
    place: Place,
}

/// Positions in the series, in their order.
pub(super) type Positions = Arc<Vec<u32>>;

pub(crate) struct Table {
    pub(crate) name: String,
    /// The fields that are its columns, after `event_id`.
    pub(crate) fields: Vec<String>,
    pub(crate) columns: Vec<String>,
    /// For each column, the number of its field in each layer.
    numbers: Vec<[Option<usize>; 2]>,
    pub(super) events: Positions,
}

impl Table {
    pub(crate) fn count(&self) -> u64 {
        self.events.len() as u64
    }
}

pub(crate) struct View {
    layers: Arc<[Layer; 2]>,
    events: Vec<Event>,
    /// By layer, table and row.
    positions: [Vec<Vec<u32>>; 2],
    pub(crate) tables: Vec<Table>,
    /// In bytes.
    pub(crate) longest_event: usize,
    all_ids: Once,
}

impl View {
    /// `layers` are the company's and the case's, and `shows` says for each which of its rows exist. `tables` gives each
    /// table's name and the fields that are columns already.
    pub(crate) fn new(
        layers: Arc<[Layer; 2]>,
        shows: [&dyn Fn(Place) -> bool; 2],
        tables: impl Iterator<Item = (String, Vec<String>)>,
    ) -> Self {
        let (company, case) = (&layers[0].index, &layers[1].index);
        let (mut events, mut rest) = (Vec::with_capacity(company.order.len() + case.order.len()), &company.order[..]);
        let mut add = |layer: u8, places: &[Place]| {
            let shown = places.iter().filter(|place| shows[usize::from(layer)](**place));
            events.extend(shown.map(|&place| Event { layer, place }));
        };
        for own in &case.order {
            let (earlier, later) = rest.split_at(rest.partition_point(|place| company.rank(*place) < case.rank(*own)));
            add(COMPANY, earlier);
            add(CASE, &[*own]);
            rest = later;
        }
        add(COMPANY, rest);

        let hidden = |index: &Index| index.tables.iter().map(|table| vec![HIDDEN; table.count() as usize]).collect();
        let mut positions: [Vec<Vec<u32>>; 2] = [hidden(company), hidden(case)];
        let mut by_table = vec![Vec::new(); case.tables.len()];
        let mut longest_event = 0;
        for (position, Event { layer, place }) in (0..).zip(&events) {
            longest_event = layers[usize::from(*layer)].index.table(*place).length(place.row).max(longest_event);
            positions[usize::from(*layer)][usize::from(place.table)][place.row as usize] = position;
            by_table[usize::from(place.table)].push(position);
        }
        let mut view = Self { layers, events, positions, tables: Vec::new(), longest_event, all_ids: Once::new() };
        let table = |(number, ((name, fields), events))| view.table(number, name, fields, events);
        view.tables = tables.zip(by_table).enumerate().map(table).collect();
        view
    }

    /// Further fields become columns in the order of their names, and only if a row that is shown has them.
    fn table(&self, number: usize, name: String, mut fields: Vec<String>, events: Vec<u32>) -> Table {
        let indexed = self.layers.each_ref().map(|layer| &layer.index.tables[number]);
        let shown = indexed.iter().zip(&self.positions).flat_map(|(table, positions)| {
            table.fields_of((0..).zip(&positions[number]).filter(|(_, at)| **at != HIDDEN).map(|(row, _)| row))
        });
        let mut further: BTreeSet<&str> = shown.collect();
        further.retain(|name| !fields.iter().any(|field| field == name));
        fields.extend(further.into_iter().map(str::to_owned));
        let mut columns = Vec::new();
        fields.iter().for_each(|field| columns.push(column_for(field, &columns)));
        let numbers = fields.iter().map(|field| indexed.map(|table| table.field(field))).collect();
        Table { name, fields, columns, numbers, events: Arc::new(events) }
    }

    pub(crate) fn count(&self) -> u32 {
        self.events.len() as u32
    }

    /// The row of the event at a position.
    pub(super) fn row(&self, position: u32) -> (&IndexedTable, u32) {
        let Event { layer, place } = self.events[position as usize];
        (self.layers[usize::from(layer)].index.table(place), place.row)
    }

    pub(super) fn table_of(&self, position: u32) -> &Table {
        &self.tables[usize::from(self.events[position as usize].place.table)]
    }

    /// The number that a column of the event's table has in its [`Self::row`].
    pub(super) fn field(&self, position: u32, column: usize) -> Option<usize> {
        self.table_of(position).numbers[column][usize::from(self.events[position as usize].layer)]
    }

    pub(super) fn id(&self, position: u32) -> EventId {
        let Event { layer, place } = self.events[position as usize];
        self.layers[usize::from(layer)].id(place)
    }

    pub(crate) fn position_of(&self, id: EventId) -> Option<u32> {
        let known = || {
            self.layers.iter().zip(&self.positions).find_map(|(layer, positions)| {
                layer.places.lock().get(&id).map(|place| positions[usize::from(place.table)][place.row as usize])
            })
        };
        let position = known().or_else(|| {
            self.all_ids.call_once(|| (0..self.count()).for_each(|position| _ = self.id(position)));
            known()
        });
        position.filter(|position| *position != HIDDEN)
    }

    /// How many events come before the first whose time is not `is_early`.
    pub(super) fn earlier(&self, is_early: impl Fn(&str) -> bool) -> u32 {
        let time = |event: &Event| self.layers[usize::from(event.layer)].index.time(event.place);
        self.events.partition_point(|event| is_early(time(event))) as u32
    }

    /// The events that are shown, among the rows that `find` adds. It gets the number of `column` in each layer.
    pub(super) fn search(
        &self,
        tables: Range<usize>,
        column: Option<usize>,
        find: impl Fn(&IndexedTable, Option<usize>, &mut Vec<u32>),
    ) -> Vec<u32> {
        let (mut found, mut rows) = (Vec::new(), Vec::new());
        for (table, layer) in tables.flat_map(|table| [(table, 0), (table, 1)]) {
            let field = column.and_then(|column| self.tables[table].numbers[column][layer]);
            find(&self.layers[layer].index.tables[table], field, &mut rows);
            let positions = &self.positions[layer][table];
            found.extend(rows.drain(..).map(|row| positions[row as usize]).filter(|position| *position != HIDDEN));
        }
        found.sort();
        found.dedup();
        found.shrink_to_fit();
        found
    }
}
