//! The screenshots and exports that back supplied answers. The ledger binds their digests, and the package keeps them.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::output::write_over;
use crate::model::ledger::ATTACHMENTS_FOLDER;
use crate::model::ledger::entry::{Attachment, Batch};

const LARGEST_ATTACHMENT: u64 = 256 * MIB;

pub(super) struct Source {
    path: PathBuf,
    pub(super) attachment: Attachment,
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { path: path.to_owned(), attachment: Attachment { name, sha256: sha256_hex(read(path)?) } })
    }

    /// A worksheet may come from a stranger, so it can name no file outside its own folder.
    pub(super) fn within(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name.replace('\\', "/"));
        let real = |path: &Path| path.canonicalize().map_err(Error::reading(path));
        if !real(&path)?.starts_with(real(folder)?) {
            return Err(Error::input("the attachment is outside the worksheet's folder").in_file(path));
        }
        Self::open(&path)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata().map_err(Error::reading(path))?;
    if !metadata.is_file() || metadata.len() > LARGEST_ATTACHMENT {
        let cause = format!("this is not a file of at most {} MiB", LARGEST_ATTACHMENT / MIB);
        return Err(Error::input(cause).in_file(path).remedy("attach a smaller one"));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_ATTACHMENT).read_to_end(&mut bytes))
        .map_err(Error::reading(path))?;
    Ok(bytes)
}

pub(super) fn keep(source: &Source, run: &Path) -> Result<()> {
    if is_kept(&source.attachment, run) {
        return Ok(());
    }
    write_over(&run.join(source.attachment.path()), &read(&source.path)?)
}

fn is_kept(attachment: &Attachment, run: &Path) -> bool {
    read(&run.join(attachment.path())).is_ok_and(|bytes| sha256_hex(bytes) == attachment.sha256)
}

/// Before sealing: requires each file that the ledger binds, and drops the copies of an import that never ended.
pub(crate) fn settle(run: &Path, batches: &[Batch]) -> Result<()> {
    let bound = || batches.iter().flat_map(|batch| &batch.attachments);
    if let Some(lost) = bound().find(|attachment| !is_kept(attachment, run)) {
        let error = Error::input(format!("the attachment `{}` is missing or changed", lost.name));
        return Err(error.in_file(run.join(lost.path())).remedy("copy it there again, and repeat the command"));
    }
    let present = fs::read_dir(run.join(ATTACHMENTS_FOLDER)).into_iter().flatten().flatten();
    let mut strays = present.filter(|entry| bound().all(|attachment| entry.file_name() != attachment.sha256.as_str()));
    strays.try_for_each(|stray| fs::remove_file(stray.path()).map_err(Error::writing(&stray.path())))
}
