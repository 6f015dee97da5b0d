//! The versions of the rules, and each thing in which they differ.

use serde::{Deserialize, Serialize};

/// How attempts are played, graded and summed up. A package is always judged by the version that it states.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(try_from = "u32", into = "u32")]
#[schemars(with = "u32", inline)]
pub(crate) enum Rules {
    One = 1,
}

impl Rules {
    pub(crate) const ALL: [Self; 1] = [Self::One];
    /// The version that every new run has.
    pub(crate) const CURRENT: Self = Self::One;
}

impl TryFrom<u32> for Rules {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|rules| u32::from(*rules) == number);
        known.ok_or_else(|| format!("rules {number} are not known to this release"))
    }
}

impl From<Rules> for u32 {
    fn from(rules: Rules) -> Self {
        rules as Self
    }
}

impl std::fmt::Display for Rules {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        u32::from(*self).fmt(out)
    }
}
