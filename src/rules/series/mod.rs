//! What several runs show together.

pub(crate) mod contrast;
mod draws;
pub(crate) mod failures;
pub(crate) mod pairing;
pub(crate) mod recommendation;
pub(crate) mod scorecard;
pub(crate) mod statements;
