//! Other people's formats, turned into our cases and indexes.

pub(crate) mod attack;
pub(crate) mod cve;
pub(crate) mod draft;
mod files;
pub(crate) mod logs;
pub(crate) mod otrf;
