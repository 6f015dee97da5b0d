//! Each attempt's grades, from what the subject did and the key.

mod aliases;
pub(crate) mod blocking;
pub(crate) mod constant;
pub(crate) mod findings;
mod grounds;
pub(crate) mod hunt;
pub(crate) mod investigation;
pub(crate) mod matching;
mod response;
