//! From the ledger and the keys to figures. Everything here is a pure function, so `verify` gets the same numbers.

mod constant;
pub(crate) mod figures;
pub(crate) mod investigation;
mod marker;
mod matching;
pub(crate) mod observe;
pub(crate) mod recall;
pub(crate) mod statistics;
pub(crate) mod techniques;

/// The version of the scoring rules. Any change that could move a figure of an old package needs a new one.
pub(crate) const RULES: u32 = 1;
