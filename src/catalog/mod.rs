//! Outside vocabularies: ATT&CK, CVSS, and the canonical forms of indicators and names.

pub(crate) mod attack;
pub(crate) mod canonical;
pub(crate) mod cvss;
pub(crate) mod patterns;
pub(crate) mod time;
