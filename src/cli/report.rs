//! `huntproof report`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Exit;
use super::terminal::Terminal;
use crate::error::{Error, Result};
use crate::output::{already_there, parent_of, write_new};
use crate::render::{self, Edition};
use crate::verify::Evidence;

#[derive(Args)]
pub(super) struct Arguments {
    /// A package's folder, or its ZIP
    package: PathBuf,
    /// The PDF to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        if self.out.exists() {
            return Err(already_there(&self.out));
        }
        let nearest = parent_of(&self.out).ancestors().find_map(|folder| folder.canonicalize().ok());
        if nearest.zip(self.package.canonicalize().ok()).is_some_and(|(folder, package)| folder.starts_with(package)) {
            return Err(Error::input("a file added to the package would break its seal")
                .in_file(&self.out)
                .remedy("write the copy outside it"));
        }
        let evidence = Evidence::open(&self.package)?;
        write_new(
            &self.out,
            &render::report(&evidence.scores()?, &evidence.results, &evidence.signer, Edition::Copy)?,
        )?;
        let out = self.out.display().to_string();
        terminal.result(&json!({"report": out}), || vec![format!("Wrote an unsigned copy of the report to {out}")])?;
        Ok(Exit::Done)
    }
}
