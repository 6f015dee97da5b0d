//! Cases: the evidence that a subject sees, and the key that it never does.

pub(crate) mod checked;
pub(crate) mod company;
pub(crate) mod fields;
pub(crate) mod graph;
pub(crate) mod hunt;
pub(crate) mod index;
pub(crate) mod investigation;
pub(crate) mod logs;
pub(crate) mod read;
pub(crate) mod roles;
pub(crate) mod seed;
pub(crate) mod staging;
pub(crate) mod tlp;

use serde::{Deserialize, Serialize};

use crate::base::digest::short_digest;
use crate::base::words::words;

/// Where a case came from, which the report prints.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) labelled_by: Option<Labeller>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) licence: Option<String>,
    /// Where it is not what the labeller implies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<Origin>,
    /// Of a generated case, the generator's version. Without one, that is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) generator: Option<u32>,
}

impl Source {
    /// `licence` is empty where the data states none.
    pub(crate) fn published(name: &str, licence: &str) -> Self {
        let licence = Some(licence.to_owned()).filter(|licence| !licence.is_empty());
        Self { labelled_by: Some(Labeller::Publisher), licence, ..Self::own(name) }
    }

    pub(crate) fn generated(version: u32) -> Self {
        Self { labelled_by: Some(Labeller::Generator), generator: Some(version), ..Self::own("huntproof") }
    }

    pub(crate) fn own(name: &str) -> Self {
        Self { name: Some(name.to_owned()), labelled_by: Some(Labeller::User), ..Self::default() }
    }

    pub(crate) fn origin(&self) -> Origin {
        self.origin.unwrap_or(match self.labelled_by {
            Some(Labeller::Generator) => Origin::Generated,
            Some(Labeller::Publisher) => Origin::Public,
            Some(Labeller::User | Labeller::Model) | None => Origin::Own,
        })
    }

    /// Takes from `other` what this one does not state. Public data stays public under another labeller.
    pub(crate) fn or(self, other: Self) -> Self {
        let stays_public = self.labelled_by.and(Some(other.origin())).filter(|origin| *origin == Origin::Public);
        Self {
            name: self.name.or(other.name),
            labelled_by: self.labelled_by.or(other.labelled_by),
            licence: self.licence.or(other.licence),
            origin: self.origin.or(other.origin).or(stays_public),
            generator: self.generator.or(other.generator),
        }
    }
}

words! {
    /// How much reasoning a case takes. Gates judge all but `expert`.
    Level {
        Routine = "routine",
        Hard = "hard",
        Expert = "expert",
    }
}

words! {
    /// Reports give figures for each apart.
    Origin {
        Generated = "generated",
        Public = "public",
        Own = "own",
    }
}

words! {
    Labeller {
        Publisher = "publisher",
        User = "user",
        Model = "model",
        Generator = "generator",
    }
}

words! {
    Kind {
        Hunt = "hunt",
        Investigation = "investigation",
    }
}

/// Of a case's file without its labels, in any order of its keys.
pub(crate) fn content_digest(mut content: serde_json::Value) -> String {
    for label in ["id", "source", "storyline"] {
        content[label] = serde_json::Value::Null;
    }
    content.sort_all_objects();
    short_digest(&content)
}
