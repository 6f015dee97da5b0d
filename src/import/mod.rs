//! Other people's formats, turned into our cases and indexes.

pub(crate) mod annoctr;
pub(crate) mod attack;
pub(crate) mod csaf;
pub(crate) mod cve;
pub(crate) mod draft;
mod files;
pub(crate) mod intel;
mod labelled;
pub(crate) mod logs;
mod mask;
pub(crate) mod otrf;
mod products;
pub(crate) mod table;
pub(crate) mod tram;
mod vectors;
