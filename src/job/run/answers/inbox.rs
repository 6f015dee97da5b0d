//! How answers reach a run that stays up to watch its product. The run has the ledger locked, so it writes them itself.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use tempfile::NamedTempFile;

use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::evidence::ledger::writer::Writer;
use crate::model::ledger::entry::Record;
use crate::model::ledger::{LEDGER_FILE, Seq};
use crate::protocol::settings::Settings;

/// It is there only while the run is up, or after a kill.
pub(in crate::job::run) const INBOX_FOLDER: &str = "data/inbox";
const EXPORT: &str = "export";
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// The run's end. An answer is a file that is named for its question's entry, and is deleted once it is in the ledger.
pub(in crate::job::run) struct Inbox {
    folder: PathBuf,
    /// The entry of each batch, by its JSON.
    batches: Mutex<HashMap<String, Seq>>,
}

impl Inbox {
    /// What a kill left in it was never taken, and whoever brought it was told so.
    pub(in crate::job::run) fn open(run: &Path, subject: &Settings) -> Result<Self> {
        let inbox = Self { folder: run.join(INBOX_FOLDER), batches: Mutex::default() };
        inbox.close()?;
        if subject.is_watched() && subject.offline().is_some() {
            fs::create_dir(&inbox.folder).map_err(Error::writing(&inbox.folder))?;
        }
        Ok(inbox)
    }

    pub(in crate::job::run) fn close(&self) -> Result<()> {
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder).map_err(Error::writing(&self.folder))
        } else {
            Ok(())
        }
    }

    /// The answer to the question in this entry, if it has come, and the entry of its batch.
    pub(in crate::job::run) fn take(&self, handout: Seq, ledger: &Writer) -> Result<Option<(Seq, Record)>> {
        let mut batches = self.batches.lock();
        if let Some((handouts, export @ Record::Export { .. })) = self.read::<(Vec<Seq>, Record)>(EXPORT) {
            ledger.sync_through(ledger.append(None, &handouts, export)?)?;
            self.discard(EXPORT);
        }
        let Some((batch @ Record::Import(_), answer @ (Record::Reply(_) | Record::Gap { .. }))) = self.read(handout)
        else {
            return Ok(None);
        };
        let name = compact_json(&batch);
        let seq = batches.get(&name).copied().map_or_else(|| ledger.append(None, &[], batch), Ok)?;
        batches.insert(name, seq);
        Ok(Some((seq, answer)))
    }

    fn read<T: serde::de::DeserializeOwned>(&self, name: impl ToString) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(name.to_string())).ok()?).ok()
    }

    pub(in crate::job::run) fn discard(&self, name: impl ToString) {
        _ = fs::remove_file(self.folder.join(name.to_string()));
    }
}

/// The other end, for `answers export` and `answers import`.
pub(super) struct Post {
    run: PathBuf,
    batch: Mutex<Option<Record>>,
    files: Mutex<Vec<PathBuf>>,
}

impl Post {
    /// None unless a run is up in this folder that takes answers.
    pub(super) fn to(run: &Path) -> Option<Self> {
        let post = Self { run: run.to_owned(), batch: Mutex::default(), files: Mutex::default() };
        (run.join(INBOX_FOLDER).is_dir() && post.is_up()).then_some(post)
    }

    fn is_up(&self) -> bool {
        File::open(self.run.join(LEDGER_FILE))
            .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// An answer's first parent is its question, and its batch has been sent before it.
    pub(super) fn send(&self, parents: &[Seq], record: Record) -> Result<()> {
        let (name, text) = match (&record, parents.first()) {
            (Record::Export { .. }, _) => (EXPORT.to_owned(), compact_json(&(parents, &record))),
            (_, Some(handout)) => (handout.to_string(), compact_json(&(&*self.batch.lock(), &record))),
            (_, None) => {
                *self.batch.lock() = Some(record);
                return Ok(());
            }
        };
        // The folder is not made again if the run has just removed it, since that would break the package's seal.
        let folder = self.run.join(INBOX_FOLDER);
        let (path, mut draft) = (folder.join(name), NamedTempFile::new_in(&folder).map_err(Error::writing(&folder))?);
        draft.write_all(text.as_bytes()).map_err(Error::writing(&path))?;
        draft.persist_noclobber(&path).map_err(|refused| Error::writing(&path)(refused.error))?;
        self.files.lock().push(path);
        Ok(())
    }

    /// Waits until the run has taken each file, or has stopped.
    pub(super) fn wait(&self) {
        while self.files.lock().iter().any(|file| file.exists()) && self.is_up() {
            std::thread::sleep(LOOK_AGAIN);
        }
    }
}
