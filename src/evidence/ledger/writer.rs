//! Appends to a ledger from many threads, so that a crash loses at most an unfinished last line, and a cut is seen.

use std::fs::{File, TryLockError};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, SubsecRound, Utc};
use parking_lot::Mutex;

use super::reader::Reader;
use super::witness::Witness;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::model::ledger::entry::{Counts, Entry, Record};
use crate::model::ledger::sitting::RunProgress;
use crate::model::ledger::{Seq, Tip, parse};

pub(crate) struct Writer {
    path: PathBuf,
    /// Locked for as long as the writer lives.
    file: File,
    /// The machine's state folder, if the ledger is to have a witness there.
    state: Option<PathBuf>,
    end: Mutex<End>,
    /// How many entries are known to be on disk.
    synced: Mutex<u64>,
    witness: Mutex<Option<Witness>>,
}

#[derive(Default)]
struct End {
    tip: Tip,
    /// The hash of entry 0.
    root: String,
    started: DateTime<Utc>,
    counts: Counts,
    whole_bytes: u64,
    /// Whether the file may end in part of a line, which must go before anything is added.
    torn: bool,
    /// The last line, if this writer added it.
    line: String,
}

impl Writer {
    /// Locks the ledger, making it if need be, and shows each entry to `visit`. Also gives the length of a torn last line.
    ///
    /// With a `state` folder, it refuses a ledger that lacks what this machine has seen in it.
    pub(crate) fn open(
        path: &Path,
        state: Option<&Path>,
        mut visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<(Self, u64)> {
        let file = File::options().read(true).append(true).create(true).open(path).map_err(Error::writing(path))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::failed("another run is using this folder")
                .in_file(path)
                .remedy("wait for it to end, or choose another --out"),
            TryLockError::Error(error) => Error::writing(path)(error),
        })?;
        let (end, synced, witness) = Default::default();
        let writer = Self { path: path.to_owned(), file, state: state.map(Path::to_owned), end, synced, witness };
        let torn_bytes = writer.read(&mut visit)?;
        if let Some(last) = writer.tip().entries.checked_sub(1) {
            writer.sync_through(last)?;
        }
        Ok((writer, torn_bytes))
    }

    fn read(&self, visit: &mut dyn FnMut(Entry) -> Result<()>) -> Result<u64> {
        let (mut reader, mut end) = (Reader::new(BufReader::new(&self.file)), self.end.lock());
        let damaged = |error: Error| {
            error.in_file(&self.path).remedy("this run cannot be resumed; start again with another --out")
        };
        let mut seen = None;
        while let Some(entry) = reader.next_entry().map_err(damaged)? {
            self.take(&mut end, &entry, reader.tip.head.clone())?;
            if entry.seq == 0 {
                seen = self.witness.lock().as_ref().and_then(Witness::progress).cloned();
            }
            if let Some(seen) = seen.take_if(|seen| seen.ledger.entries == reader.tip.entries)
                && seen.ledger != reader.tip
            {
                return Err(self.behind(&seen, "this one has gone another way"));
            }
            visit(entry)?;
        }
        (end.whole_bytes, end.torn) = (reader.whole_bytes, reader.torn_bytes() > 0);
        let Some(seen) = seen else { return Ok(reader.torn_bytes()) };
        // A torn line is put back, so that tearing it drops no answer.
        let line = self.witness.lock().as_ref().and_then(Witness::last_line).map(str::to_owned);
        let entry = line.as_ref().and_then(|line| parse::parse(line.as_bytes()).ok());
        let Some((line, entry)) = line.zip(entry).filter(|(_, entry)| end.torn && entry.prev == end.tip.head) else {
            return Err(self.behind(&seen, &format!("this one has {}", end.tip.entries)));
        };
        self.write(&mut end, &entry, line)?;
        visit(entry).map(|()| 0)
    }

    fn behind(&self, seen: &RunProgress, here: &str) -> Error {
        let RunProgress { ledger: Tip { entries, head }, replies, .. } = seen;
        Error::unverified(format!(
            "the ledger was cut back, or is an earlier copy: this machine saw it reach {entries} entries, of which \
             {replies} were replies, with the head {head}, and {here}"
        ))
        .in_file(&self.path)
        .remedy("go on with the whole ledger, or start again with another --out; a new run's report tells of any left unfinished")
    }

    pub(crate) fn append(&self, attempt: Option<&str>, parents: &[Seq], record: Record) -> Result<Seq> {
        let mut end = self.end.lock();
        let (seq, prev) = (end.tip.entries, end.tip.head.clone());
        let entry =
            Entry { seq, prev, at: Utc::now(), attempt: attempt.map(str::to_owned), parents: parents.to_vec(), record };
        self.write(&mut end, &entry, compact_json(&entry)).map(|()| seq)
    }

    fn write(&self, end: &mut End, entry: &Entry, mut line: String) -> Result<()> {
        let head = sha256_hex(&line);
        line.push('\n');
        if end.torn {
            self.file.set_len(end.whole_bytes).map_err(Error::writing(&self.path))?;
        }
        end.torn = true;
        (&self.file).write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
        end.torn = false;
        end.whole_bytes += line.len() as u64;
        line.pop();
        end.line = line;
        self.take(end, entry, head)
    }

    /// Moves the end past an entry that is in the file.
    fn take(&self, end: &mut End, entry: &Entry, head: String) -> Result<()> {
        end.counts.count(&entry.record);
        end.tip = Tip { entries: entry.seq + 1, head };
        if entry.seq == 0 {
            (end.root, end.started) = (end.tip.head.clone(), entry.at.trunc_subsecs(3));
            if let (Some(state), Record::Open(opening)) = (&self.state, &entry.record) {
                let witness = Witness::open(state, &opening.plan_digest, &end.root);
                *self.witness.lock() = Some(witness.map_err(|error| error.in_file(&self.path))?);
            }
        }
        Ok(())
    }

    /// Returns once the entry is on disk, and its witness knows. One sync serves every thread that is waiting.
    pub(crate) fn sync_through(&self, seq: Seq) -> Result<()> {
        let mut synced = self.synced.lock();
        if *synced <= seq {
            let (progress, line) = {
                let End { tip, root, started, counts, line, .. } = &*self.end.lock();
                let (root, ledger) = (root.clone(), tip.clone());
                (RunProgress { root, started: *started, replies: counts.replies, ledger }, line.clone())
            };
            self.file.sync_data().map_err(Error::writing(&self.path))?;
            *synced = progress.ledger.entries;
            if let Some(witness) = self.witness.lock().as_mut() {
                witness.see(progress, line);
            }
        }
        Ok(())
    }

    /// Whether this machine keeps how far the ledger has come.
    pub(crate) fn is_witnessed(&self) -> bool {
        self.witness.lock().as_ref().is_some_and(Witness::is_kept)
    }

    /// For a ledger that is closed.
    pub(crate) fn take_witness(&self) -> Option<Witness> {
        self.witness.lock().take()
    }

    pub(crate) fn tip(&self) -> Tip {
        self.end.lock().tip.clone()
    }

    /// The hash of the first entry, which names the run.
    pub(crate) fn root(&self) -> String {
        self.end.lock().root.clone()
    }

    pub(crate) fn started(&self) -> DateTime<Utc> {
        self.end.lock().started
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
        let (writer, _) = Writer::open(&path, None, |_| Ok(())).unwrap();
        for text in ["one", "two\nlines"] {
            writer.append(None, &[], note(text)).unwrap();
        }
        drop(writer);
        let whole = std::fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            let path = folder.path().join(cut.to_string());
            std::fs::write(&path, &whole[..cut]).unwrap();
            let kept = whole[..cut].iter().filter(|byte| **byte == b'\n').count() as u64;
            assert_eq!(Writer::open(&path, None, |_| Ok(())).unwrap().0.append(None, &[], note("next")).unwrap(), kept);
            let bytes = std::fs::read(&path).unwrap();
            let mut reader = Reader::new(bytes.as_slice());
            while reader.next_entry().unwrap().is_some() {}
            assert_eq!((reader.tip.entries, reader.torn_bytes()), (kept + 1, 0));
        }
    }

    #[test]
    fn a_second_writer_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let _first = Writer::open(file.path(), None, |_| Ok(())).unwrap();
        assert!(Writer::open(file.path(), None, |_| Ok(())).err().unwrap().cause().contains("another run"));
    }
}
