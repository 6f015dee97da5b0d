//! A case in the form in which a product or its SIEM is given it.

pub(super) mod collector;
pub(crate) mod fresh;
pub(super) mod layout;
pub(crate) mod submission;
