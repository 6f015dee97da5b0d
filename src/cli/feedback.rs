//! `huntproof feedback`

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::styling::Styling;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::base::output::{require_outside, require_vacant};
use crate::job::feedback;
use crate::report::feedback::{DATA_FILE, PAGES_FILE};

#[derive(Args)]
pub(super) struct Arguments {
    /// The package of the vendor's own run: its folder, or its ZIP
    package: PathBuf,
    /// A new or empty folder for the pack
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    styling: Styling,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        require_vacant(&self.out)?;
        require_outside(&self.out, &self.package)?;
        let evidence = super::package::open(&self.package, None, terminal)?;
        let style = self.styling.over(evidence.plan.style.clone())?;
        let pack = feedback::write(&evidence, &style, &self.out)?;
        terminal.result(&pack, || {
            vec![
                format!("Wrote the feedback on {}, for its vendor.", evidence.results.subject.full_name()),
                format!("To read      {}", self.out.join(PAGES_FILE).display()),
                format!("As data      {}", self.out.join(DATA_FILE).display()),
                "It holds totals only: no seed, case, storyline or other vendor.".to_owned(),
                "Totals still say something of the cases, so test a fix with a new seed, or on alerts that it has not seen.".to_owned(),
            ]
        })?;
        Ok(Exit::Done)
    }
}
