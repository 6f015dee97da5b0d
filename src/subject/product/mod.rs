//! Products that take a whole case and answer once: over HTTP, or through a person.

mod fresh;
pub(super) mod http;
mod layout;
pub(crate) mod offline;
mod stage;
pub(crate) mod submission;
pub(crate) mod templates;
