//! What this process holds that must go no further. Whatever reads such a thing notes it here, so that no list is kept
//! apart from the code that reads.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parking_lot::{Mutex, MutexGuard};

static NOTED: LazyLock<Mutex<Private>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub(crate) struct Private {
    /// Files and folders, which need not exist yet.
    pub(crate) paths: Vec<PathBuf>,
    /// Folders in which more of their kind may lie.
    pub(crate) places: Vec<PathBuf>,
    pub(crate) variables: Vec<String>,
    pub(crate) secrets: Vec<String>,
    /// Values that may be secrets, and may as well be words of an honest answer.
    pub(crate) unsure: Vec<String>,
}

pub(crate) fn noted() -> MutexGuard<'static, Private> {
    NOTED.lock()
}

pub(crate) fn note(path: &Path) {
    noted().paths.push(path.to_owned());
}

/// Notes the folder that this path is in.
pub(crate) fn note_place_of(path: &Path) {
    noted().places.extend(std::path::absolute(path).ok().as_deref().and_then(Path::parent).map(Path::to_owned));
}
