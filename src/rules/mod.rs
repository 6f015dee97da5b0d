//! From recorded replies to a verdict. All of it is pure, so `verify` gets the same numbers.
#![warn(clippy::wildcard_enum_match_arm)]

pub(crate) mod assess;
mod beta;
mod clustered;
pub(crate) mod diagnosis;
pub(crate) mod figures;
pub(crate) mod forecast;
pub(crate) mod grading;
pub(crate) mod obstacles;
pub(crate) mod play;
pub(crate) mod replay;
pub(crate) mod revision;
pub(crate) mod series;
pub(crate) mod sizing;
pub(crate) mod statistics;
pub(crate) mod stopping;
