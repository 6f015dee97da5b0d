//! Appends to a ledger from many threads, so that a crash loses at most an unfinished last line.

use std::fs::{File, TryLockError};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use chrono::Utc;
use parking_lot::Mutex;

use super::reader::Reader;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::model::ledger::entry::{Counts, Entry, Record};
use crate::model::ledger::{Seq, Tip};

pub(crate) struct Writer {
    path: PathBuf,
    /// Locked for as long as the writer lives.
    file: File,
    end: Mutex<End>,
    /// How many entries are known to be on disk.
    synced: Mutex<u64>,
}

struct End {
    tip: Tip,
    /// The hash of entry 0.
    root: String,
    counts: Counts,
    whole_bytes: u64,
    /// Whether the file may end in part of a line, which must go before anything is added.
    torn: bool,
}

impl Writer {
    /// Locks the ledger, making it if need be, and shows each entry to `visit`. Also gives the length of a torn last line.
    pub(crate) fn open(path: &Path, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<(Self, u64)> {
        let file = File::options().read(true).append(true).create(true).open(path).map_err(Error::writing(path))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::failed("another run is using this folder")
                .in_file(path)
                .remedy("wait for it to end, or choose another --out"),
            TryLockError::Error(error) => Error::writing(path)(error),
        })?;
        let mut reader = Reader::new(BufReader::new(&file));
        let (mut counts, mut root) = (Counts::default(), String::new());
        let damaged =
            |error: Error| error.in_file(path).remedy("this run cannot be resumed; start again with another --out");
        while let Some(entry) = reader.next_entry().map_err(damaged)? {
            counts.count(&entry.record);
            if entry.seq == 0 {
                root.clone_from(&reader.tip.head);
            }
            visit(entry)?;
        }
        let torn_bytes = reader.torn_bytes();
        let end = End { tip: reader.tip, root, counts, whole_bytes: reader.whole_bytes, torn: torn_bytes > 0 };
        Ok((Self { path: path.to_owned(), file, end: Mutex::new(end), synced: Mutex::new(0) }, torn_bytes))
    }

    pub(crate) fn append(&self, attempt: Option<&str>, parents: &[Seq], record: Record) -> Result<Seq> {
        let mut end = self.end.lock();
        let (seq, prev) = (end.tip.entries, end.tip.head.clone());
        let entry =
            Entry { seq, prev, at: Utc::now(), attempt: attempt.map(str::to_owned), parents: parents.to_vec(), record };
        let mut line = compact_json(&entry);
        let head = sha256_hex(&line);
        line.push('\n');
        if end.torn {
            self.file.set_len(end.whole_bytes).map_err(Error::writing(&self.path))?;
        }
        end.torn = true;
        (&self.file).write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
        end.torn = false;
        if seq == 0 {
            end.root.clone_from(&head);
        }
        end.tip = Tip { entries: seq + 1, head };
        end.whole_bytes += line.len() as u64;
        end.counts.count(&entry.record);
        Ok(seq)
    }

    /// Returns once the entry is on disk. One sync serves every thread that is waiting.
    pub(crate) fn sync_through(&self, seq: Seq) -> Result<()> {
        let mut synced = self.synced.lock();
        if *synced <= seq {
            let written = self.end.lock().tip.entries;
            self.file.sync_data().map_err(Error::writing(&self.path))?;
            *synced = written;
        }
        Ok(())
    }

    /// An attempt's id as a subject sees it: the same after a resume, new in every run, and silent on the case.
    pub(crate) fn handle(&self, attempt: &str) -> String {
        sha256_hex(format!("{} {attempt}", self.end.lock().root))[..16].to_owned()
    }

    pub(crate) fn counts(&self) -> Counts {
        self.end.lock().counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(text: &str) -> Record {
        Record::Text { text: text.into() }
    }

    #[test]
    fn a_ledger_cut_at_any_byte_goes_on_from_its_last_whole_entry() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ledger.jsonl");
        let (writer, _) = Writer::open(&path, |_| Ok(())).unwrap();
        for text in ["one", "two\nlines"] {
            writer.append(None, &[], note(text)).unwrap();
        }
        drop(writer);
        let whole = std::fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            let path = folder.path().join(cut.to_string());
            std::fs::write(&path, &whole[..cut]).unwrap();
            let kept = whole[..cut].iter().filter(|byte| **byte == b'\n').count() as u64;
            assert_eq!(Writer::open(&path, |_| Ok(())).unwrap().0.append(None, &[], note("next")).unwrap(), kept);
            let bytes = std::fs::read(&path).unwrap();
            let mut reader = Reader::new(bytes.as_slice());
            while reader.next_entry().unwrap().is_some() {}
            assert_eq!((reader.tip.entries, reader.torn_bytes()), (kept + 1, 0));
        }
    }

    #[test]
    fn a_second_writer_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let _first = Writer::open(file.path(), |_| Ok(())).unwrap();
        assert!(Writer::open(file.path(), |_| Ok(())).err().unwrap().cause().contains("another run"));
    }
}
