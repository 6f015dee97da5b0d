//! Scores investigations from what the subject did and what was true.

mod figures;
mod findings;
pub(crate) mod grade;
pub(crate) mod observe;
mod response;

pub(crate) use figures::{Amount, ChainBreak, Work};
