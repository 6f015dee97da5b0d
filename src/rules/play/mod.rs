//! The attempts that a plan calls for, and how each may go. Running and verifying take the same steps.

pub(crate) mod copies;
pub(crate) mod delivery;
pub(crate) mod exercise;
pub(crate) mod flood;
pub(crate) mod lead;
pub(crate) mod names;
pub(crate) mod round;
pub(crate) mod scenario;
pub(crate) mod schedule;
pub(crate) mod searched;
pub(crate) mod target;
pub(crate) mod truth;
