//! The official text of the mapped statements.

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::Plan;
use crate::base::text::pattern;
use crate::model::control::Control;

/// All of a catalogue that enters a package.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Excerpt {
    pub(crate) title: String,
    pub(crate) version: String,
    /// By the mapping's ids, with the catalogue's marks for parameters left in.
    pub(crate) statements: BTreeMap<String, String>,
    /// What the catalogue calls each of those parameters.
    pub(crate) parameters: BTreeMap<String, String>,
}

pub(crate) fn insertion() -> &'static Regex {
    pattern!(r"\{\{\s*insert:\s*param,\s*([^\s}]+)\s*\}\}")
}

impl Plan {
    /// The first catalogue's wording, with the plan's values in brackets where it has any.
    pub(crate) fn official_text(&self, control: &Control) -> Option<String> {
        let (excerpt, text) =
            self.mappings.catalogs.iter().find_map(|excerpt| Some((excerpt, excerpt.statements.get(&control.id)?)))?;
        let fill = |found: &Captures<'_>| match self.file.parameters.get(&found[1]) {
            Some(value) => format!("[{value}]"),
            None => format!("[not given: {}]", excerpt.parameters.get(&found[1]).map_or(&found[1], String::as_str)),
        };
        Some(insertion().replace_all(text, fill).into_owned())
    }
}

impl Excerpt {
    pub(crate) fn name(&self) -> String {
        format!("{}, version {}", self.title, self.version)
    }
}
