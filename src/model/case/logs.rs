//! An investigation's logs, held and stored as one gzip of JSON lines for each table.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use super::investigation::Log;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;

pub(crate) const LONGEST_EVENT: u64 = MIB;
pub(crate) const LARGEST_LOG: u64 = 4096 * MIB;
/// Under SQLite's own limit of 2,000 columns.
pub(crate) const MOST_FIELDS: usize = 1500;
/// The most that the `whole` form puts in one prompt.
pub(crate) const LARGEST_WHOLE: u64 = 24 * MIB;
pub(crate) const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// Each member of the gzip is packed on its own, so several can be packed at once.
const MEMBER: usize = MIB as usize;
const MEMBERS_AT_ONCE: usize = 8;
const TIGHT: Compression = Compression::new(5);

#[derive(Clone)]
pub(crate) struct Packed {
    pub(crate) gzip: Arc<[u8]>,
    pub(crate) sha256: String,
    /// Blank lines count, so that a key's line numbers are those of the user's file.
    pub(crate) lines: u64,
    pub(crate) unpacked_bytes: u64,
}

#[derive(Default)]
pub(crate) struct Packer {
    gzip: Vec<u8>,
    pending: Vec<u8>,
    pub(crate) lines: u64,
    pub(crate) unpacked_bytes: u64,
    is_tight: bool,
}

impl Packer {
    /// One that takes longer and packs smaller, for logs that make up most of a package.
    pub(crate) fn tight() -> Self {
        Self { is_tight: true, ..Self::default() }
    }

    /// Gives the line's number.
    pub(crate) fn add(&mut self, line: impl AsRef<[u8]>) -> u64 {
        if self.pending.len() + line.as_ref().len() >= MEMBER * MEMBERS_AT_ONCE {
            self.flush();
        }
        self.pending.extend_from_slice(line.as_ref());
        self.pending.push(b'\n');
        self.lines += 1;
        self.lines
    }

    fn flush(&mut self) {
        self.unpacked_bytes += self.pending.len() as u64;
        let level = if self.is_tight { TIGHT } else { Compression::fast() };
        let members: Vec<Vec<u8>> = self.pending.par_chunks(MEMBER).map(|text| member(text, level)).collect();
        members.iter().for_each(|member| self.gzip.extend_from_slice(member));
        self.pending.clear();
    }

    pub(crate) fn finish(mut self) -> Packed {
        self.flush();
        let gzip = if self.gzip.is_empty() { member(&[], Compression::fast()) } else { self.gzip };
        Packed { sha256: sha256_hex(&gzip), gzip: gzip.into(), lines: self.lines, unpacked_bytes: self.unpacked_bytes }
    }
}

fn member(text: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::with_capacity(text.len() / 3), level);
    encoder.write_all(text).and_then(|()| encoder.finish()).expect("memory takes any write")
}

impl Packed {
    /// States what it is, so that a suite's reader need not check it again.
    pub(crate) fn describe(&self, log: &mut Log) {
        (log.lines, log.bytes, log.sha256) = (Some(self.lines), Some(self.unpacked_bytes), Some(self.sha256.clone()));
    }

    pub(crate) fn events(&self) -> Events<'_> {
        Events {
            source: BufReader::with_capacity(1 << 16, MultiGzDecoder::new(&self.gzip)),
            line: 0,
            text: String::new(),
        }
    }

    /// Visits each event up to line `last`, with the number of its line.
    pub(crate) fn each_through(&self, last: u64, mut visit: impl FnMut(u64, &str)) -> Result<()> {
        let mut events = self.events();
        while let Some((line, event)) = events.next_through(last)? {
            visit(line, event);
        }
        Ok(())
    }

    pub(crate) fn each(&self, visit: impl FnMut(u64, &str)) -> Result<()> {
        self.each_through(u64::MAX, visit)
    }
}

/// A place in a log, from which reading goes on.
pub(crate) struct Events<'a> {
    source: BufReader<MultiGzDecoder<&'a [u8]>>,
    line: u64,
    text: String,
}

impl Events<'_> {
    /// The next event and its line, unless that comes after line `last`.
    pub(crate) fn next_through(&mut self, last: u64) -> Result<Option<(u64, &str)>> {
        while self.line < last {
            self.text.clear();
            // A new nonce may have made names longer.
            let length = self.source.by_ref().take(4 * LONGEST_EVENT).read_line(&mut self.text).map_err(damaged)?;
            self.line += 1;
            match length {
                0 => break,
                1 => {}
                _ => return Ok(Some((self.line, self.text.trim_end()))),
            }
        }
        Ok(None)
    }
}

pub(crate) fn damaged(error: impl std::fmt::Display) -> Error {
    Error::input(format!("a log is not what its case describes: {error}"))
        .remedy("remove the log's `sha256` from the case, and run `huntproof suite lint`")
}

pub(crate) fn long_event() -> Error {
    Error::input("the event is over the limit of 1 MiB").remedy("shorten its longest field")
}

pub(crate) fn many_fields() -> Error {
    Error::input(format!("the log has over {MOST_FIELDS} different fields"))
        .remedy("split it into tables by kind of event")
}
