//! How a plan wants its report to look.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::error::Result;
use crate::base::fonts::{Fallback, Fonts};
use crate::base::input::MIB;
use crate::base::legible;
use crate::base::words::words;

pub(crate) const LARGEST_LOGO: u64 = 2 * MIB;
pub(crate) const LARGEST_FONT: u64 = 32 * MIB;
pub(crate) const MOST_FONTS: usize = 4;
const LOGO_INPUT: &str = "report-logo";

words! {
    #[derive(Default)]
    Paper {
        #[default]
        A4 = "a4",
        Letter = "letter",
    }
}

/// `report` in a plan.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StyleFile {
    pub(crate) paper: Option<Paper>,
    /// Printed at the head and foot of every page, such as `TLP:AMBER`.
    pub(crate) marking: Option<String>,
    /// A PNG, JPEG or SVG file.
    pub(crate) logo: Option<PathBuf>,
    /// TrueType or OpenType files, for the characters that the built-in fonts lack.
    pub(crate) fonts: Vec<PathBuf>,
}

impl StyleFile {
    pub(crate) fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Style {
    pub(crate) paper: Paper,
    pub(crate) marking: Option<String>,
    pub(crate) logo: Option<Arc<[u8]>>,
    pub(crate) font_files: Vec<Arc<[u8]>>,
    /// None for a stored plan, so that verifying never depends on the machine's fonts.
    pub(crate) fallback: Option<Fallback>,
    /// Read on first use, which `verify` never comes to.
    pub(crate) fonts: OnceLock<Arc<Fonts>>,
}

impl Style {
    pub(crate) fn plain(paper: Option<Paper>, marking: Option<String>) -> Self {
        Self { paper: paper.unwrap_or_default(), marking, ..Self::default() }
    }

    /// The files that a package holds, by their names among its inputs.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (String, Arc<[u8]>)> {
        let fonts = self.font_files.iter().enumerate().map(|(position, file)| (font_input(position), file.clone()));
        self.logo.iter().map(|logo| (LOGO_INPUT.to_owned(), logo.clone())).chain(fonts)
    }

    /// Reads back the logo, and does not look inside it. Verifying needs no font.
    pub(crate) fn from_inputs(file: &StyleFile, read: impl Fn(&str, u64) -> Result<Vec<u8>>) -> Result<Self> {
        let logo = file.logo.as_ref().map(|_| read(LOGO_INPUT, LARGEST_LOGO).map(Arc::from)).transpose()?;
        Ok(Self { logo, ..Self::plain(file.paper, file.marking.clone()) })
    }

    /// The start of a text that takes at most `width` half-ems in print, with an ellipsis if that is not all of it.
    pub(crate) fn shorten(&self, text: &str, width: usize) -> String {
        legible::shortened(text, width, self.fonts())
    }

    /// Shortens every string in the data.
    pub(crate) fn shorten_all(&self, mut data: Value, width: usize) -> Value {
        match &mut data {
            Value::String(text) => *text = self.shorten(text, width),
            Value::Array(items) => items.iter_mut().for_each(|item| *item = self.shorten_all(item.take(), width)),
            Value::Object(fields) => fields.values_mut().for_each(|item| *item = self.shorten_all(item.take(), width)),
            _ => {}
        }
        data
    }

    /// Whether some of the text would be printed as `<U+XXXX>`.
    pub(crate) fn spells_out(&self, text: &str) -> bool {
        legible::spells_out(&legible::text(text, self.fonts()))
    }

    pub(crate) fn fonts(&self) -> &Fonts {
        self.fonts.get_or_init(|| Fonts::with(&self.font_files).or(self.fallback))
    }
}

pub(crate) fn font_input(position: usize) -> String {
    format!("report-font-{}", position + 1)
}
