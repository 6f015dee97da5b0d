//! Cases on disk: loading them, checking that they are fair, and renaming them under a nonce.

pub(crate) mod conclusions;
#[cfg(test)]
mod examples;
pub(crate) mod excerpt;
pub(crate) mod export;
pub(crate) mod giveaways;
pub(crate) mod imported_files;
pub(crate) mod lint;
pub(crate) mod load;
pub(crate) mod log_files;
pub(crate) mod renaming;
pub(crate) mod rewrite;
