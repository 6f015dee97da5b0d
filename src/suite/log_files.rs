//! An investigation's logs as files in a suite.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::output::create_new;
use crate::base::private;
use crate::model::case::fields::{FieldIndex, each_field};
use crate::model::case::investigation::Log;
use crate::model::case::logs::{
    GZIP_MAGIC, LARGEST_LOG, LONGEST_EVENT, MOST_FIELDS, Packed, Packer, long_event, many_fields,
};

/// A path is relative to the suite, or else to the case's own folder.
pub(super) fn read_logs(logs: &[Log], suite: &Path, folder: &Path) -> Result<Vec<Packed>> {
    let locate = |path: &str| {
        Some(folder.join(path))
            .filter(|beside| beside.exists() && !suite.join(path).exists())
            .unwrap_or_else(|| suite.join(path))
    };
    logs.iter().map(|log| read_log(&locate(&log.path), log)).collect()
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
    (log.lines, log.bytes, log.sha256) = (Some(packed.lines), Some(packed.unpacked_bytes), Some(packed.sha256.clone()));
    create_new(&suite.join(&log.path)).and_then(|mut file| file.write_all(&packed.gzip)).map_err(Error::writing(suite))
}

fn too_large(path: &Path) -> Error {
    Error::input("a log must be a file of at most 4 GiB").in_file(path).remedy("keep the hours around the alert")
}
