//! An investigation's logs as files in a suite.

use std::collections::hash_map::{Entry, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::output::create_new;
use crate::base::private;
use crate::model::case::checked::Investigation;
use crate::model::case::company::Company;
use crate::model::case::fields::{FieldIndex, each_field};
use crate::model::case::index::Index;
use crate::model::case::investigation::Log;
use crate::model::case::logs::{
    GZIP_MAGIC, LARGEST_LOG, LONGEST_EVENT, MOST_FIELDS, Packed, Packer, long_event, many_fields,
};

/// A path is relative to the suite, or else to the case's own folder.
fn locate(log: &Log, suite: &Path, folder: &Path) -> PathBuf {
    Some(folder.join(&log.path))
        .filter(|beside| beside.exists() && !suite.join(&log.path).exists())
        .unwrap_or_else(|| suite.join(&log.path))
}

pub(super) fn read_logs(logs: &[Log], suite: &Path, folder: &Path) -> Result<Vec<Packed>> {
    logs.iter().map(|log| read_log(&locate(log, suite, folder), log)).collect()
}

/// The companies of a suite, by their tables and files, so that each is read once.
#[derive(Default)]
pub(super) struct Companies(HashMap<Vec<(String, PathBuf)>, Arc<Company>>);

impl Companies {
    /// Lays the case over the company that it names, if any.
    pub(super) fn read_for(&mut self, case: &mut Investigation, suite: &Path, folder: &Path) -> Result<()> {
        if case.file.company.is_empty() {
            return Ok(());
        }
        let located = |logs: &[Log]| -> Vec<Log> {
            logs.iter()
                .map(|log| Log { path: locate(log, suite, folder).display().to_string(), ..log.clone() })
                .collect()
        };
        Index::new(&located(&case.file.logs), &case.logs)?;
        let named = &case.file.company;
        let company =
            match self.0.entry(named.iter().map(|log| (log.table.clone(), locate(log, suite, folder))).collect()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(vacant) => {
                    let company = Company::new(located(named), read_logs(named, suite, folder)?);
                    // Files that were changed since they were written may break the rules for a company's lines.
                    if company.named.iter().zip(named).any(|(found, stated)| found.sha256 != stated.sha256) {
                        company.index()?;
                    }
                    vacant.insert(company)
                }
            };
        case.lay_over(company);
        Ok(())
    }
}

/// Reads a case's file, plain or in gzip. One that is still as the case describes it is taken as it is.
fn read_log(path: &Path, described: &Log) -> Result<Packed> {
    private::note(path);
    let metadata = path.metadata().map_err(Error::reading(path))?;
    if !metadata.is_file() || metadata.len() > LARGEST_LOG {
        return Err(too_large(path));
    }
    let mut file = BufReader::new(File::open(path).map_err(Error::reading(path))?);
    if !file.fill_buf().map_err(Error::reading(path))?.starts_with(GZIP_MAGIC) {
        return pack(path, file);
    }
    let gzip = std::fs::read(path).map_err(Error::reading(path))?;
    match (described.sha256.clone(), described.lines, described.bytes) {
        (Some(sha256), Some(lines), Some(unpacked_bytes)) if sha256 == sha256_hex(&gzip) => {
            Ok(Packed { gzip: gzip.into(), sha256, lines, unpacked_bytes })
        }
        _ => pack(path, MultiGzDecoder::new(&gzip[..])),
    }
}

/// Refuses any line that could not become a row.
fn pack(path: &Path, source: impl Read) -> Result<Packed> {
    let mut source = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source));
    let (mut packer, mut line, mut names) = (Packer::default(), String::new(), FieldIndex::default());
    while packer.unpacked_bytes <= LARGEST_LOG {
        line.clear();
        let refuse =
            |cause: String, remedy: &str| Error::input(cause).in_file(path).on_line(packer.lines + 1).remedy(remedy);
        match source.by_ref().take(LONGEST_EVENT).read_line(&mut line) {
            Ok(0) => return Ok(packer.finish()),
            Ok(length) if length as u64 == LONGEST_EVENT => {
                return Err(long_event().in_file(path).on_line(packer.lines + 1));
            }
            Ok(_) => {}
            Err(error) => return Err(refuse(format!("cannot read: {error}"), "save the file as UTF-8")),
        }
        let event = line.trim();
        if !event.is_empty() && each_field(event, |name, _| _ = names.number(name)).ok() != Some(event.len()) {
            let remedy = "write one event on each line, or use `huntproof suite import logs`";
            return Err(refuse("the line is not a JSON object".to_owned(), remedy));
        }
        if names.count() > MOST_FIELDS {
            return Err(many_fields().in_file(path).on_line(packer.lines + 1));
        }
        packer.add(event);
    }
    Err(too_large(path))
}

/// Writes a log into a suite, and describes it so that it need not be checked again.
pub(crate) fn save_log(packed: &Packed, suite: &Path, log: &mut Log) -> Result<()> {
    packed.describe(log);
    create_new(&suite.join(&log.path)).and_then(|mut file| file.write_all(&packed.gzip)).map_err(Error::writing(suite))
}

/// Writes a small log as plain text, for people to read.
pub(crate) fn save_unpacked(packed: &Packed, suite: &Path, log: &mut Log) -> Result<()> {
    (log.lines, log.bytes, log.sha256) = (None, None, None);
    let unpack = |mut file: File| std::io::copy(&mut MultiGzDecoder::new(&packed.gzip[..]), &mut file).map(drop);
    create_new(&suite.join(&log.path)).and_then(unpack).map_err(Error::writing(suite))
}

fn too_large(path: &Path) -> Error {
    Error::input("a log must be a file of at most 4 GiB").in_file(path).remedy("keep the hours around the alert")
}
