//! The tables that an import has made, in the order of time.

use std::io::{BufReader, Read, Seek, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use chrono::DateTime;

use super::collect::{Collector, Entry};
use super::mask::Mask;
use crate::base::error::{Error, Result};
use crate::model::case::fields::TIMESTAMP;
use crate::model::case::logs::{Packed, Packer};
use crate::model::case::staging::Recording;
use crate::simulate::incident::row::{instant, timestamp};

/// A table's position, and a line of it.
pub(crate) type Place = (usize, u64);

pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) log: Packed,
    /// Of each line, in milliseconds. An event with no time has that of the one before it.
    pub(super) times: Vec<i64>,
}

pub(crate) struct Recorded {
    /// In the order of their names.
    pub(crate) tables: Vec<Table>,
    /// The file, the line and the place of each event that a label may point at.
    pub(super) pointed_at: Vec<(PathBuf, u64, Place)>,
    pub(super) recording: Recording,
    pub(crate) mask: Mask,
    pub(super) untimed: u64,
    pub(super) outside: u64,
}

pub(super) const NO_TIME: i64 = i64::MIN;

impl Recorded {
    /// Leaves out events whose time is outside the window.
    pub(super) fn new(collector: Collector, window: &RangeInclusive<i64>) -> Result<Self> {
        let scratch = collector.scratch().to_owned();
        let Collector { mut tables, mut spool, pointed_at, mask, names, .. } = collector;
        spool.flush().and_then(|()| spool.rewind()).map_err(Error::writing(&scratch))?;
        let (mut spool, mut at) = (BufReader::with_capacity(1 << 13, spool.get_ref()), 0);
        let recording = names.into_recording();
        let mut recorded = Self { tables: Vec::new(), pointed_at: Vec::new(), recording, mask, untimed: 0, outside: 0 };
        tables.sort_keys();
        for (name, table) in tables {
            let (mut packer, mut times, mut line) = (Packer::default(), Vec::new(), Vec::new());
            let mut stamp = Stamp::default();
            for (time, entry) in in_order(table.entries) {
                if entry.time.is_some_and(|time| !window.contains(&time)) {
                    recorded.outside += 1;
                    continue;
                }
                line.clear();
                entry.time.into_iter().for_each(|time| stamp.write(time, &mut line));
                let start = line.len();
                line.resize(start + entry.length as usize, 0);
                let read =
                    spool.seek_relative(entry.offset as i64 - at).and_then(|()| spool.read_exact(&mut line[start..]));
                read.map_err(Error::writing(&scratch))?;
                at = entry.offset as i64 + i64::from(entry.length);
                match line.first_mut() {
                    Some(comma) => *comma = b'{',
                    None => line.push(b'{'),
                }
                line.push(b'}');
                let place = (recorded.tables.len(), packer.add(&line));
                recorded
                    .pointed_at
                    .extend(pointed_at.get(&entry.offset).map(|(file, line)| (file.clone(), *line, place)));
                recorded.untimed += u64::from(entry.time.is_none());
                times.push(time);
            }
            if !times.is_empty() {
                recorded.tables.push(Table { name, log: packer.finish(), times });
            }
        }
        Ok(recorded)
    }

    pub(super) fn time_of(&self, (table, line): Place) -> i64 {
        self.tables[table].times[line as usize - 1]
    }

    pub(super) fn events(&self) -> u64 {
        self.tables.iter().map(|table| table.log.lines).sum()
    }

    pub(super) fn moment(time: i64) -> Option<DateTime<chrono::Utc>> {
        DateTime::from_timestamp_millis(time)
    }
}

/// Events of the same time keep the order of their files.
fn in_order(entries: Vec<Entry>) -> Vec<(i64, Entry)> {
    let mut last = entries.iter().find_map(|entry| entry.time).unwrap_or(NO_TIME);
    let timed = entries.into_iter().map(|entry| {
        last = entry.time.unwrap_or(last);
        (last, entry)
    });
    let mut timed: Vec<(i64, Entry)> = timed.collect();
    timed.sort_unstable_by_key(|(time, entry)| (*time, entry.offset));
    timed
}

/// Writes the `timestamp` field. Events come in order, so most share their minute with the one before.
#[derive(Default)]
struct Stamp {
    minute: Option<i64>,
    opening: String,
}

impl Stamp {
    fn write(&mut self, time: i64, line: &mut Vec<u8>) {
        let (minute, within) = (time.div_euclid(60_000), time.rem_euclid(60_000));
        if self.minute.replace(minute) != Some(minute) {
            self.opening =
                format!(",\"{TIMESTAMP}\":\"{}", timestamp(instant(minute * 60_000)).trim_end_matches("00.000Z"));
        }
        let digit = |unit: i64| b'0' + (within / unit % 10) as u8;
        line.extend_from_slice(self.opening.as_bytes());
        line.extend_from_slice(&[digit(10_000), digit(1000), b'.', digit(100), digit(10), digit(1), b'Z', b'"']);
    }
}
