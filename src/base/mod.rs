//! Errors, digests, text, and reading and writing files. It knows nothing of security.

pub(crate) mod confinement;
pub(crate) mod dates;
pub(crate) mod digest;
pub(crate) mod error;
pub(crate) mod flaw;
pub(crate) mod fonts;
pub(crate) mod input;
pub(crate) mod json;
pub(crate) mod json_limits;
pub(crate) mod legible;
pub(crate) mod notices;
pub(crate) mod output;
pub(crate) mod private;
pub(crate) mod rng;
pub(crate) mod text;
pub(crate) mod words;
pub(crate) mod zone;
