//! An investigation's logs, held and stored as one gzip of JSON lines for each table.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::input::MIB;

pub(crate) const LONGEST_EVENT: u64 = MIB;
const LARGEST_LOG: u64 = 4096 * MIB;
/// Under SQLite's own limit of 2,000 columns.
const MOST_FIELDS: usize = 1500;

/// One event's fields, with their values unparsed.
pub(crate) type Fields<'a> = IndexMap<String, &'a RawValue>;

#[derive(Clone)]
pub(crate) struct Packed {
    pub(crate) gzip: Arc<[u8]>,
    /// Blank lines count, so that a key's line numbers are those of the user's file.
    pub(crate) lines: u64,
    pub(crate) unpacked_bytes: u64,
}

pub(crate) struct Packer {
    encoder: GzEncoder<Vec<u8>>,
    pending: Vec<u8>,
    lines: u64,
    unpacked_bytes: u64,
}

impl Default for Packer {
    fn default() -> Self {
        Self {
            encoder: GzEncoder::new(Vec::new(), Compression::fast()),
            pending: Vec::new(),
            lines: 0,
            unpacked_bytes: 0,
        }
    }
}

impl Packer {
    pub(crate) fn add(&mut self, line: &str) {
        self.pending.extend_from_slice(line.as_bytes());
        self.pending.push(b'\n');
        self.lines += 1;
        if self.pending.len() as u64 > MIB {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.unpacked_bytes += self.pending.len() as u64;
        self.encoder.write_all(&self.pending).expect("memory takes any write");
        self.pending.clear();
    }

    pub(crate) fn finish(mut self) -> Packed {
        self.flush();
        Packed {
            gzip: self.encoder.finish().expect("memory takes any write").into(),
            lines: self.lines,
            unpacked_bytes: self.unpacked_bytes,
        }
    }
}

impl Packed {
    /// Reads a user's file, and refuses any line that could not become a row.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let metadata = path.metadata().map_err(Error::reading(path))?;
        if !metadata.is_file() || metadata.len() > LARGEST_LOG {
            return Err(Error::input("a log must be a file of at most 4 GiB")
                .in_file(path)
                .remedy("keep the hours around the alert"));
        }
        let file = File::open(path).map_err(Error::reading(path))?;
        let mut source =
            BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file));
        let (mut packer, mut line, mut names) = (Packer::default(), String::new(), std::collections::HashSet::new());
        loop {
            line.clear();
            let refuse = |cause: String, remedy: &str| {
                Error::input(cause).in_file(path).on_line(packer.lines + 1).remedy(remedy)
            };
            match source.by_ref().take(LONGEST_EVENT).read_line(&mut line) {
                Ok(0) => return Ok(packer.finish()),
                Ok(length) if length as u64 == LONGEST_EVENT => {
                    return Err(refuse("the event is over the limit of 1 MiB".to_owned(), "shorten its longest field"));
                }
                Ok(_) => {}
                Err(error) => return Err(refuse(format!("cannot read: {error}"), "save the file as UTF-8")),
            }
            if !line.trim().is_empty() {
                let fields: Fields<'_> = serde_json::from_str(&line)
                    .map_err(|_| refuse("the line is not a JSON object".to_owned(), "write one event on each line"))?;
                names.extend(fields.into_keys());
            }
            if names.len() > MOST_FIELDS {
                return Err(refuse(
                    format!("the log has over {MOST_FIELDS} different fields"),
                    "split it into tables by kind of event",
                ));
            }
            packer.add(line.trim());
        }
    }

    /// Each event, with the number of its line.
    pub(crate) fn events(&self) -> impl Iterator<Item = (u64, String)> + use<'_> {
        let lines = BufReader::with_capacity(1 << 16, GzDecoder::new(&self.gzip[..])).lines();
        (1..).zip(lines.map(|line| line.expect("we packed this text ourselves"))).filter(|(_, line)| !line.is_empty())
    }
}
