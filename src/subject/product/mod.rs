//! Products that take a whole case and answer once: over HTTP, or through a person.

pub(super) mod collector;
pub(crate) mod fresh;
pub(super) mod http;
pub(super) mod layout;
pub(crate) mod offline;
pub(crate) mod practice;
mod query_log;
mod sentinel;
mod stage;
pub(crate) mod submission;
pub(crate) mod templates;
pub(crate) mod watched;
