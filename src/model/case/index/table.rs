//! One log as rows of codes, each of which stands for a value of its field.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use indexmap::IndexSet;
use memchr::memmem::Finder;

use super::values::{Coder, Value, Values, folded};
use crate::base::error::{Error, Result};
use crate::model::case::fields::{FieldIndex, TIMESTAMP, each_field, quoted};
use crate::model::case::logs::{MOST_FIELDS, Packed, damaged, many_fields};

/// The form of every event's time, with a zero for each digit. Text order is then time order.
const TIME: &str = "0000-00-00T00:00:00.000Z";

/// Rows count from 0, and lines from 1.
pub(crate) struct IndexedTable {
    fields: Vec<Field>,
    /// Each list of fields that some row has.
    shapes: IndexSet<Vec<u16>, hashbrown::DefaultHashBuilder>,
    rows: Vec<Row>,
    codes: Vec<u32>,
}

struct Row {
    /// Where its codes begin.
    start: usize,
    shape: u32,
    checksum: u32,
    length: u32,
}

struct Field {
    name: String,
    values: Values,
    /// Made when the field is first searched.
    postings: OnceLock<Postings>,
}

/// The rows that have each value.
struct Postings {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

/// A text to look for, in any case.
pub(crate) struct Needle(Finder<'static>);

impl Needle {
    /// None if there is nothing to look for.
    pub(crate) fn new(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(Finder::new(&folded(text)).into_owned()))
    }
}

fn starts_with_a_time(event: &str) -> bool {
    let time = event.strip_prefix("{\"").and_then(|rest| rest.strip_prefix(TIMESTAMP)?.strip_prefix("\":\""));
    let fits = |(byte, form): (u8, u8)| if form == b'0' { byte.is_ascii_digit() } else { byte == form };
    time.is_some_and(|time| time.get(TIME.len()..=TIME.len()) == Some("\"") && time.bytes().zip(TIME.bytes()).all(fits))
}

impl IndexedTable {
    /// `edit` may give another event for a line.
    pub(super) fn read(log: &Packed, edit: impl Fn(u64, &str) -> Option<String>) -> Result<Self> {
        let mut table = Self { fields: Vec::new(), shapes: IndexSet::default(), rows: Vec::new(), codes: Vec::new() };
        let (mut names, mut coders, mut shape) = (FieldIndex::default(), Vec::<Coder>::new(), Vec::new());
        let mut events = log.events();
        while let Some((line, event)) = events.next_through(u64::MAX)? {
            let edited = edit(line, event);
            let (event, start, expected) = (edited.as_deref().unwrap_or(event), table.codes.len(), table.count() + 1);
            let refuse = |cause: &str, remedy: &str| Error::input(cause).on_line(expected.into()).remedy(remedy);
            if line != u64::from(expected) || !starts_with_a_time(event) {
                let remedy = r#"with a company, start every line like {"timestamp":"2026-01-05T10:00:00.000Z""#;
                return Err(refuse("the line does not start with its time", remedy));
            }
            shape.clear();
            let code = |name: &str, json: &str| {
                if json != "null" {
                    let field = names.number(name);
                    coders.resize_with(names.count(), Coder::default);
                    shape.push(field as u16);
                    table.codes.push(coders[field].code(json));
                }
            };
            each_field(event, code).map_err(damaged)?;
            if names.count() > MOST_FIELDS {
                return Err(many_fields());
            }
            let shape = match table.shapes.get_index_of(&shape) {
                Some(known) => known,
                None if shape.iter().collect::<IndexSet<_>>().len() < shape.len() => {
                    return Err(refuse("the event has a field twice", "give each field a name of its own"));
                }
                None => table.shapes.insert_full(shape.clone()).0,
            };
            let mut checksum = flate2::Crc::new();
            checksum.update(event.as_bytes());
            table.rows.push(Row { start, shape: shape as u32, checksum: checksum.sum(), length: event.len() as u32 });
        }
        let field = |(number, coder): (usize, Coder)| Field {
            name: names.name(number).to_owned(),
            values: coder.finish(),
            postings: OnceLock::new(),
        };
        table.fields = coders.into_iter().enumerate().map(field).collect();
        Ok(table)
    }

    pub(crate) fn count(&self) -> u32 {
        self.rows.len() as u32
    }

    /// The number of the field with this name, if any row has it.
    pub(crate) fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// The names of the fields that any of these rows has.
    pub(crate) fn fields_of(&self, rows: impl Iterator<Item = u32>) -> impl Iterator<Item = &str> {
        let mut is_used = vec![false; self.shapes.len()];
        rows.for_each(|row| is_used[self.rows[row as usize].shape as usize] = true);
        let used = self.shapes.iter().zip(is_used).filter(|(_, is_used)| *is_used).flat_map(|(shape, _)| shape);
        used.map(|field| self.fields[usize::from(*field)].name.as_str())
    }

    fn cells(&self, row: u32) -> impl Iterator<Item = (&Field, u32)> {
        let Row { start, shape, .. } = self.rows[row as usize];
        let fields = self.shapes[shape as usize].iter().map(|field| &self.fields[usize::from(*field)]);
        fields.zip(self.codes[start..].iter().copied())
    }

    pub(crate) fn value(&self, row: u32, field: usize) -> Option<Value<'_>> {
        let Row { start, shape, .. } = self.rows[row as usize];
        let position = self.shapes[shape as usize].iter().position(|other| usize::from(*other) == field)?;
        Some(self.fields[field].values.value(self.codes[start + position]))
    }

    pub(crate) fn time(&self, row: u32) -> &str {
        self.fields[0].values.text(self.codes[self.rows[row as usize].start])
    }

    /// How many rows there are up to a time, which is included.
    pub(crate) fn through(&self, time: &str) -> u32 {
        self.rows.partition_point(|row| self.fields[0].values.text(self.codes[row.start]) <= time) as u32
    }

    /// Orders events of one time by what they say, and so not by where they are kept.
    pub(crate) fn checksum(&self, row: u32) -> u32 {
        self.rows[row as usize].checksum
    }

    /// Of its line, in bytes.
    pub(crate) fn length(&self, row: u32) -> usize {
        self.rows[row as usize].length as usize
    }

    /// The event as a line of JSON, less its nulls.
    pub(crate) fn json(&self, row: u32) -> String {
        let mut json = String::new();
        for (field, code) in self.cells(row) {
            json.extend([if json.is_empty() { "{" } else { "," }, &quoted(&field.name), ":"]);
            field.values.push_json(code, &mut json);
        }
        json + "}"
    }

    /// The event as `all_events` holds it.
    pub(crate) fn text(&self, row: u32) -> String {
        let mut line = String::with_capacity(2048);
        for (field, code) in self.cells(row) {
            line.extend([if line.is_empty() { "" } else { " | " }, &field.name, "="]);
            field.values.push_on_one_line(code, &mut line);
        }
        line
    }

    /// Adds the rows whose field may equal one of the values, each once.
    pub(crate) fn find_equal(&self, field: usize, values: &[Value<'_>], rows: &mut Vec<u32>) {
        let codes = values.iter().flat_map(|value| self.fields[field].values.equal_to(*value));
        self.post(field, BTreeSet::from_iter(codes), rows);
    }

    /// Adds the rows whose field may hold the text, as SQL spells the field.
    pub(crate) fn find_in_field(&self, field: usize, needle: &Needle, rows: &mut Vec<u32>) {
        let values = &self.fields[field].values;
        self.post(field, values.holding(&needle.0).into_iter().chain(values.reals.iter().copied()), rows);
    }

    /// Adds the rows that hold the text within one `field=value`.
    pub(crate) fn find(&self, needle: &Needle, rows: &mut Vec<u32>) {
        let sought = needle.0.needle();
        for (number, Field { name, values, .. }) in self.fields.iter().enumerate() {
            let head = folded(&format!("{name}="));
            if needle.0.find(&head).is_some() {
                self.post(number, 0..values.count(), rows);
                continue;
            }
            self.post(number, values.holding(&needle.0), rows);
            for split in memchr::memchr_iter(b'=', sought).filter(|at| head.ends_with(&sought[..=*at])) {
                self.post(number, values.starting_with(&sought[split + 1..]), rows);
            }
        }
    }

    /// Adds the rows that hold the text in a field with at most so many different values.
    pub(crate) fn find_among(&self, most_values: u32, needle: &Needle, rows: &mut Vec<u32>) {
        for (number, field) in self.fields.iter().enumerate().filter(|(_, it)| it.values.count() <= most_values) {
            self.post(number, field.values.holding(&needle.0), rows);
        }
    }

    fn post(&self, field: usize, codes: impl IntoIterator<Item = u32>, rows: &mut Vec<u32>) {
        for code in codes {
            let postings = self.fields[field].postings.get_or_init(|| self.postings(field));
            let [start, end] = [code, code + 1].map(|code| postings.starts[code as usize] as usize);
            rows.extend_from_slice(&postings.rows[start..end]);
        }
    }

    fn postings(&self, field: usize) -> Postings {
        let position_in = |shape: &Vec<u16>| shape.iter().position(|other| usize::from(*other) == field);
        let positions: Vec<Option<usize>> = self.shapes.iter().map(position_in).collect();
        let coded = |(number, row): (u32, &Row)| {
            Some((number, self.codes[row.start + positions[row.shape as usize]?] as usize))
        };
        let coded: Vec<(u32, usize)> = (0..).zip(&self.rows).filter_map(coded).collect();
        // A counting sort. Each value's end is moved back to its start as its rows are placed.
        let mut starts = vec![0; self.fields[field].values.count() as usize + 1];
        coded.iter().for_each(|(_, code)| starts[*code] += 1);
        (1..starts.len()).for_each(|code| starts[code] += starts[code - 1]);
        let mut rows = vec![0; coded.len()];
        for (row, code) in coded.into_iter().rev() {
            starts[code] -= 1;
            rows[starts[code] as usize] = row;
        }
        Postings { starts, rows }
    }
}
