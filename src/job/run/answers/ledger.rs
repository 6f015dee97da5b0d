//! The ledger as `answers export` and `answers import` reach it, whether its run is paused or up.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::inbox::Post;
use crate::base::error::{Error, Result};
use crate::evidence::ledger::reader::Reader;
use crate::evidence::ledger::writer::Writer;
use crate::evidence::{bag, state};
use crate::model::ledger::entry::{Entry, Record};
use crate::model::ledger::{LEDGER_FILE, Seq};

pub(super) enum Ledger {
    /// A paused run's, which we have locked.
    Paused(Box<Writer>),
    /// That of a run that stays up to watch the product.
    Up { path: PathBuf, post: Box<Post>, sent: Mutex<Vec<(Vec<Seq>, Record)>> },
}

impl Ledger {
    pub(super) fn open(run: &Path, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<Self> {
        // A package from another machine must not be taken for a run that this one left unfinished.
        let (path, state) = (run.join(LEDGER_FILE), state::folder().filter(|_| !bag::is_sealed(run)));
        match Post::to(run) {
            None => Ok(Self::Paused(Writer::open(&path, state.as_deref(), visit)?.0.into())),
            Some(post) => {
                read(&path, &mut visit).map(|()| Self::Up { path, post: post.into(), sent: Default::default() })
            }
        }
    }

    /// A run that is up numbers the entry itself, and this gives 0.
    pub(super) fn append(&self, attempt: Option<&str>, parents: &[Seq], record: Record) -> Result<Seq> {
        match self {
            Self::Paused(writer) => writer.append(attempt, parents, record),
            Self::Up { post, sent, .. } => {
                sent.lock().extend((!parents.is_empty()).then(|| (parents.to_vec(), record.clone())));
                post.send(parents, record).map(|()| 0)
            }
        }
    }

    pub(super) fn sync_through(&self, seq: Seq) -> Result<()> {
        let (path, post, mut sent) = match self {
            Self::Paused(writer) => return writer.sync_through(seq),
            Self::Up { path, post, sent } => (path, post, sent.lock()),
        };
        post.wait();
        read(path, &mut |entry| {
            sent.retain(|(parents, record)| parents.first() != entry.parents.first() || *record != entry.record);
            Ok(())
        })?;
        let stopped = || Error::failed("the run stopped before it took all of this").remedy("resume it, and try again");
        sent.is_empty().then_some(()).ok_or_else(stopped)
    }
}

/// Without the lock. A line that is being written is passed over.
fn read(path: &Path, visit: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
    let mut reader = Reader::new(BufReader::new(File::open(path).map_err(Error::reading(path))?));
    while let Some(entry) = reader.next_entry()? {
        visit(entry)?;
    }
    Ok(())
}
