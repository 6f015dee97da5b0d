//! Runs what a subject wrote, its SQL and its patches, within limits.

pub(crate) mod database;
pub(crate) mod functions;
pub(crate) mod layers;
pub(crate) mod memory;
pub(crate) mod patch;
pub(crate) mod query;
