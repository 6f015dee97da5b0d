//! Fresh cases: a storyline becomes one incident, from which come the report, the library, the logs and the key.

pub(crate) mod detect;
mod flaw;
mod hunt;
pub(crate) mod incident;
mod planting;
pub(crate) mod suite;

/// Each generated case names this, and cases pair only within one. Raise it when a seed gives other evidence or keys.
const VERSION: u32 = 2;
