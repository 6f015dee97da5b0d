//! Fresh cases: a storyline becomes one incident, from which come the report, the library, the logs and the key.

mod flaw;
mod hunt;
pub(crate) mod incident;
mod planting;
pub(crate) mod suite;
