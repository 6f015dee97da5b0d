//! Takes events from the readers, and sorts them into tables in the order of time. Only an index of them is in memory.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::ReadOptions as Options;
use super::clock::{Clock, EventTime};
use super::errors::too_large;
use super::event::{DEEPEST_VALUE, Event};
use super::mask::Mask;
use super::names::Names;
use super::naming::{stated_source, table_by_file, table_for};
use crate::base::error::{Error, Result};
use crate::model::case::checked::MOST_TABLES;
use crate::model::case::logs::{LARGEST_LOG, LONGEST_EVENT, MOST_FIELDS, long_event, many_fields};

const MOST_EVENTS: u64 = 20_000_000;
/// What the import adds to an event.
const OUR_BYTES: usize = 64;

/// An event in the spool.
pub(super) struct Entry {
    /// In milliseconds.
    pub(super) time: Option<i64>,
    pub(super) offset: u64,
    pub(super) length: u32,
}

#[derive(Default)]
pub(super) struct UnsortedTable {
    pub(super) entries: Vec<Entry>,
    /// Whether it has each field, by the field's number.
    has: Vec<bool>,
    fields: usize,
    /// Whether nothing says where its events are from.
    is_anonymous: bool,
}

pub(super) struct Collector {
    /// The readers build each event here, and then call [`Self::take`].
    pub(super) event: Event,
    pub(super) read: u64,
    pub(super) is_last_untimed: bool,
    pub(super) tables: IndexMap<String, UnsortedTable>,
    pub(super) spool: BufWriter<File>,
    spooled: u64,
    scratch: PathBuf,
    pub(super) mask: Mask,
    pub(super) names: Names,
    clock: Clock,
    /// The lines that labels point at, in any file.
    wanted: HashSet<u64>,
    /// The file and line of each event on such a line, by its place in the spool.
    pub(super) pointed_at: HashMap<u64, (PathBuf, u64)>,
    pub(super) first_untimed: Option<(PathBuf, u64)>,
    /// What the user should know of how a file was read.
    pub(super) notes: Vec<String>,
    /// The table of each source that events name.
    by_source: HashMap<String, usize>,
    file: CurrentFile,
}

#[derive(Default)]
struct CurrentFile {
    path: PathBuf,
    /// For its events that name no source.
    table: Option<usize>,
    /// The table, position, line and text of each date that could be read in two ways.
    unsettled: Vec<(usize, usize, u64, String)>,
}

impl Collector {
    pub(super) fn new(options: &Options, wanted: HashSet<u64>, scratch: &Path) -> Result<Self> {
        Ok(Self {
            event: Event::without(&options.drop),
            read: 0,
            is_last_untimed: false,
            tables: IndexMap::new(),
            spool: BufWriter::with_capacity(1 << 18, tempfile::tempfile_in(scratch).map_err(Error::writing(scratch))?),
            spooled: 0,
            scratch: scratch.to_owned(),
            mask: Mask::new(&options.mask)?,
            names: Names::default(),
            clock: Clock::new(options.dates),
            wanted,
            pointed_at: HashMap::new(),
            first_untimed: None,
            notes: Vec::new(),
            by_source: HashMap::new(),
            file: CurrentFile::default(),
        })
    }

    pub(super) fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub(super) fn begin(&mut self, path: &Path) {
        self.file = CurrentFile { path: path.to_owned(), ..CurrentFile::default() };
    }

    pub(super) fn end(&mut self) -> Result<()> {
        let dates = self.clock.settle();
        for (table, position, line, text) in std::mem::take(&mut self.file.unsettled) {
            let time = dates.moment(&text).map_err(|bad| {
                Error::from(bad)
                    .in_file(&self.file.path)
                    .on_line(line)
                    .remedy("give --dates day-first, or --dates month-first")
            })?;
            self.tables[table].entries[position].time = Some(time.timestamp_millis());
        }
        Ok(())
    }

    /// Takes the event that starts on this line. `source` is its source, where the format says.
    pub(super) fn take(&mut self, line: u64, source: Option<&str>) -> Result<()> {
        let table = self.admit(source).map_err(|error| error.in_file(&self.file.path).on_line(line))?;
        self.names.note(&self.event);
        let ((reading, replaced), entries) = (self.clock.read(&self.event), &mut self.tables[table].entries);
        self.is_last_untimed = matches!(reading, EventTime::Unknown);
        let mut time = None;
        match reading {
            EventTime::At(moment) => time = Some(moment.timestamp_millis()),
            EventTime::Unsettled(text) => self.file.unsettled.push((table, entries.len(), line, text)),
            EventTime::Unknown => _ = self.first_untimed.get_or_insert_with(|| (self.file.path.clone(), line)),
        }
        if let Some(position) = replaced {
            self.event.cut(position);
        }
        if !self.wanted.is_empty() && self.wanted.contains(&line) {
            self.pointed_at.insert(self.spooled, (self.file.path.clone(), line));
        }
        let members = self.mask.json(self.event.members());
        if (members.len() + OUR_BYTES) as u64 >= LONGEST_EVENT {
            return Err(long_event().in_file(&self.file.path).on_line(line));
        }
        self.spool.write_all(members.as_bytes()).map_err(Error::writing(&self.scratch))?;
        entries.push(Entry { time, offset: self.spooled, length: members.len() as u32 });
        (self.spooled, self.read) = (self.spooled + members.len() as u64, self.read + 1);
        Ok(())
    }

    /// The event's table, if the event is within the limits.
    fn admit(&mut self, source: Option<&str>) -> Result<usize> {
        if self.read == MOST_EVENTS || self.spooled > LARGEST_LOG {
            return Err(too_large());
        }
        if self.event.is_too_deep {
            return Err(
                Error::input(format!("the event is nested over {DEEPEST_VALUE} levels deep")).remedy("remove it")
            );
        }
        let position = match source.or_else(|| stated_source(&self.event)) {
            Some(source) => self.by_source.get(source).copied().unwrap_or_else(|| {
                let entry = self.tables.entry(table_for(source));
                self.by_source.insert(source.to_owned(), entry.index());
                let position = entry.index();
                entry.or_default();
                position
            }),
            None => self.file.table.unwrap_or_else(|| self.table_of_file()),
        };
        if self.tables.len() > MOST_TABLES {
            return Err(Error::input(format!("the events are from over {MOST_TABLES} sources"))
                .remedy("import the sources that matter"));
        }
        let table = &mut self.tables[position];
        for field in &self.event.fields {
            if table.has.len() <= field.number {
                table.has.resize(field.number + 1, false);
            }
            table.fields += usize::from(!std::mem::replace(&mut table.has[field.number], true));
        }
        if table.fields >= MOST_FIELDS { Err(many_fields()) } else { Ok(position) }
    }

    /// Files that say nothing of their source share a table when most of their fields agree.
    fn table_of_file(&mut self) -> usize {
        let fields = &self.event.fields;
        let is_alike = |table: &UnsortedTable| {
            let shared = fields.iter().filter(|field| table.has.get(field.number) == Some(&true)).count();
            table.is_anonymous && 3 * shared > 2 * fields.len()
        };
        let (named, alike) = (table_by_file(&self.file.path), self.tables.values().position(is_alike));
        let position = alike.filter(|_| named.is_none()).unwrap_or_else(|| {
            let is_anonymous = named.is_none();
            let numbered = std::iter::once("events".to_owned()).chain((2..).map(|number| format!("events_{number}")));
            let name = named.or_else(|| { numbered }.find(|name| !self.tables.contains_key(name))).unwrap_or_default();
            let entry = self.tables.entry(name);
            let position = entry.index();
            entry.or_default().is_anonymous = is_anonymous;
            position
        });
        *self.file.table.insert(position)
    }
}
