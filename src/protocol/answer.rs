//! A typed answer to a hunt task. Keys and replies both become one, and it serialises as they are written.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::words::words;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Answer {
    /// Names, a sequence or a ranking.
    List(Vec<String>),
    Schedule(Schedule),
    /// Values by part. A key may leave a part out, and then it is not scored.
    Profile(IndexMap<String, Vec<String>>),
    Facts(Vec<Fact>),
    Label(String),
    Ratings(Fact),
    Severity(f64),
    Rules(Vec<Rule>),
    Code(String),
}

/// One value for each part of the answer type, in its order.
pub(crate) type Fact = IndexMap<String, String>;

pub(crate) const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A key may leave a part out, and then it is not scored.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Schedule {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hours: Option<BTreeSet<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) weekdays: Option<Vec<&'static str>>,
}

/// A change to a security control.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Rule {
    pub(crate) action: Action,
    pub(crate) target: String,
}

words! {
    Action {
        /// An IP address or a CIDR range.
        BlockAddress = "block_address",
        /// A domain with all its subdomains.
        BlockDomain = "block_domain",
        /// A program, by name or by whole path.
        BlockProgram = "block_program",
        /// Any command line that holds the target.
        BlockCommand = "block_command",
        DisableAccount = "disable_account",
        IsolateHost = "isolate_host",
    }
}

impl Answer {
    pub(crate) fn label(&self) -> Option<&str> {
        if let Self::Label(label) = self { Some(label) } else { None }
    }

    /// The label of one part, in an answer that rates several.
    pub(crate) fn rating(&self, part: &str) -> Option<&str> {
        if let Self::Ratings(parts) = self { parts.get(part).map(String::as_str) } else { None }
    }

    /// The free text in it: names, and the values of facts and rules.
    pub(crate) fn texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().map(String::as_str).collect(),
            Self::Profile(parts) => parts.values().flatten().map(String::as_str).collect(),
            Self::Facts(facts) => facts.iter().flat_map(IndexMap::values).map(String::as_str).collect(),
            Self::Rules(rules) => rules.iter().map(|rule| rule.target.as_str()).collect(),
            Self::Schedule(_) | Self::Label(_) | Self::Ratings(_) | Self::Severity(_) | Self::Code(_) => Vec::new(),
        }
    }
}
