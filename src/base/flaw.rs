//! A fault in a value that parsed, before it is given its file and line.

use std::fmt;

/// Of one file. Looking for more takes time, and tells its author nothing new.
pub(crate) const MOST_FLAWS: usize = 20;

/// A fault in a value that parsed, with the keys and list positions that lead to it.
#[derive(Debug, PartialEq)]
pub(crate) struct Flaw {
    pub(crate) at: Vec<String>,
    pub(crate) cause: String,
    pub(crate) remedy: String,
}

impl Flaw {
    pub(crate) fn new(at: &[&str], cause: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        let at = at.iter().map(ToString::to_string).collect();
        Self { at, cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// Refuses a `format` other than the one that this release reads.
    pub(crate) fn unless_format_1(format: u32) -> Option<Self> {
        let remedy = "write `format: 1`, or use the newer huntproof that wrote this file";
        (format != 1).then(|| Self::new(&["format"], format!("format {format} is not known"), remedy))
    }
}
