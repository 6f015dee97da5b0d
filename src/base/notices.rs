//! What the operator must be told, from code that has no terminal. It is printed as the command ends.

use std::collections::BTreeSet;

use parking_lot::Mutex;

static WAITING: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// The same notice is told once.
pub(crate) fn leave(notice: String) {
    WAITING.lock().insert(notice);
}

pub(crate) fn take() -> BTreeSet<String> {
    std::mem::take(&mut WAITING.lock())
}
