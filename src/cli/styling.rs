//! The options of every command that sets a report from packages or a register.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::base::error::Result;
use crate::model::plan::style::{Paper, Style, StyleFile};
use crate::report::pdf::style::restyle;

#[derive(Args)]
#[command(next_help_heading = "Page, where it should differ from the plan's `report`")]
pub(super) struct Styling {
    /// a4 or letter
    #[arg(long, value_name = "SIZE")]
    paper: Option<Paper>,
    /// The handling marking on every page, such as TLP:AMBER
    #[arg(long, value_name = "TEXT")]
    pub(super) marking: Option<String>,
    /// A PNG, JPEG or SVG file
    #[arg(long, value_name = "FILE")]
    logo: Option<PathBuf>,
    /// A TrueType or OpenType file, for characters that the built-in fonts lack; may be repeated
    #[arg(long = "font", value_name = "FILE")]
    fonts: Vec<PathBuf>,
}

impl Styling {
    pub(super) fn over(self, inherited: Style) -> Result<Style> {
        let Self { paper, marking, logo, fonts } = self;
        restyle(inherited, &StyleFile { paper, marking, logo, fonts }, Path::new(""))
    }
}
