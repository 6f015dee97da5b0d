//! `huntproof share`

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::signing::to_check;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::base::json::json_value;
use crate::base::output::require_outside;
use crate::job::verify::share::select;

#[derive(Args)]
pub(super) struct Arguments {
    /// A whole package's folder, or its ZIP
    package: PathBuf,
    /// The copy: a new folder, or a file that ends in .zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        require_outside(&self.out, &self.package)?;
        let evidence = super::package::open(&self.package, None, terminal)?.with_fonts()?;
        let selection = select(&evidence)?;
        evidence.package.write_partial(&selection.kept, &self.out)?;
        if selection.seed_is_guessable {
            terminal.tell("warning: the seed is short, so it may be guessed from the hashes in the manifest. `huntproof init` makes a long one.");
        }
        let mut result = json_value(&selection);
        result["copy"] = self.out.to_string_lossy().into();
        terminal.result(&result, || {
            let mut lines = vec![format!("Wrote a partial copy to {}", self.out.display())];
            lines.extend(selection.kept.iter().map(|name| format!("Kept         {name}")));
            lines.extend(selection.withheld.iter().map(|(name, why)| format!("Withheld     {name}: {why}")));
            lines.push(
                "Withheld     the ledger and its viewer, and the plan with its seed, cases, keys and logs".to_owned(),
            );
            lines.push(format!("{} --partial", to_check(&self.out, None)));
            lines
        })?;
        Ok(Exit::Done)
    }
}
