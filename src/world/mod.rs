//! The simulated incident. It is pure, so running an investigation and scoring it take the same steps.

pub(crate) mod exercise;
pub(crate) mod names;
pub(crate) mod scenario;
pub(crate) mod truth;
