//! Reads a ledger as a stream, checking the chain on the way.

use std::io::{BufRead, Read};

use super::entry::Entry;
use super::{LEDGER_FILE, Tip};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::input::MIB;

/// Above any entry that a run writes: the longest reply or case text, with every byte escaped.
const LONGEST_LINE: u64 = 64 * MIB;

pub(crate) struct Reader<R> {
    source: R,
    line: Vec<u8>,
    pub(crate) tip: Tip,
    /// The length of the whole lines read so far.
    pub(crate) whole_bytes: u64,
}

impl<R: BufRead> Reader<R> {
    pub(crate) fn new(source: R) -> Self {
        Self { source, line: Vec::new(), tip: Tip::default(), whole_bytes: 0 }
    }

    /// The next whole entry, whose hash is then the tip's head.
    pub(crate) fn next_entry(&mut self) -> Result<Option<Entry>> {
        let seq = self.tip.entries;
        self.line.clear();
        let read = self.source.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut self.line);
        let length = read.map_err(|error| fault(seq, format!("cannot be read: {error}")))? as u64;
        let Some(line) = self.line.strip_suffix(b"\n") else {
            return if length == LONGEST_LINE { Err(fault(seq, "is too long")) } else { Ok(None) };
        };
        let entry: Entry =
            serde_json::from_slice(line).map_err(|error| fault(seq, format!("is not an entry: {error}")))?;
        if entry.seq != seq {
            return Err(fault(seq, format!("is missing or moved: entry {} stands in its place", entry.seq)));
        }
        if entry.prev != self.tip.head {
            let before = seq.saturating_sub(1);
            return Err(fault(
                before,
                format!("does not have the hash that entry {seq} names: one of the two was changed"),
            ));
        }
        if entry.parents.iter().any(|parent| *parent >= seq) {
            return Err(fault(seq, "names a parent that does not come before it"));
        }
        self.tip = Tip { entries: seq + 1, head: sha256_hex(line) };
        self.whole_bytes += length;
        Ok(Some(entry))
    }

    /// The length of an unterminated last line, once the end is reached.
    pub(crate) fn torn_bytes(&self) -> u64 {
        self.line.len() as u64
    }
}

/// A fault at an entry, which is on the line one above its number.
pub(crate) fn fault(seq: u64, what: impl std::fmt::Display) -> Error {
    Error::unverified(format!("entry {seq} {what}")).in_file(LEDGER_FILE).on_line(seq + 1)
}
