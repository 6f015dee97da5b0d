//! Products that take a whole case and answer once: over HTTP, or through a person.

pub(super) mod http;
pub(crate) mod offline;
pub(crate) mod practice;
mod query_log;
mod sentinel;
mod stage;
pub(crate) mod templates;
pub(crate) mod watched;
