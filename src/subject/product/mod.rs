//! Products that take a whole case and answer once: over HTTP, or through a person.

mod dossier;
mod fresh;
pub(super) mod http;
pub(crate) mod offline;
pub(super) mod result;
mod stage;
pub(crate) mod templates;
