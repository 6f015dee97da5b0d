//! `huntproof report`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Exit;
use super::styling::Styling;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::base::output::{already_there, require_outside, write_new};
use crate::report::{self, Edition};

#[derive(Args)]
pub(super) struct Arguments {
    /// A package's folder, or its ZIP
    package: PathBuf,
    /// The PDF to write or, if it ends in .html, the evidence viewer
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    styling: Styling,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        if self.out.exists() {
            return Err(already_there(&self.out));
        }
        require_outside(&self.out, &self.package)?;
        let mut evidence = super::package::open(&self.package, None, terminal)?;
        evidence.plan.style = self.styling.over(evidence.plan.style.clone())?;
        if self.out.extension().is_some_and(|ending| ["html", "htm"].iter().any(|it| ending.eq_ignore_ascii_case(it))) {
            return super::viewer::write(&evidence, &self.out, terminal);
        }
        let evidence = evidence.with_quoted_logs()?;
        write_new(
            &self.out,
            &report::report(&evidence.scores()?, &evidence.results, &evidence.signer, Edition::Copy)?,
        )?;
        let out = self.out.display().to_string();
        terminal.result(&json!({"report": out}), || vec![format!("Wrote an unsigned copy of the report to {out}")])?;
        Ok(Exit::Done)
    }
}
