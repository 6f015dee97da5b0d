//! The jobs that the commands ask for.

pub(crate) mod attempt;
pub(crate) mod compare;
pub(crate) mod derived;
pub(crate) mod diff;
pub(crate) mod estimate;
pub(crate) mod feedback;
pub(crate) mod plan;
pub(crate) mod practice;
pub(crate) mod probe;
pub(crate) mod register;
pub(crate) mod rerun;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod schema;
pub(crate) mod verify;
