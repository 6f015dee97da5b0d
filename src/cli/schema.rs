//! `huntproof schema`

use clap::Args;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::job::schema::Format;

#[derive(Args)]
pub(super) struct Arguments {
    /// plan, case, ledger-entry, results or register-entry
    format: Format,
}

impl Arguments {
    pub(super) fn execute(self, mut terminal: Terminal) -> Result<Exit> {
        terminal.json = true;
        terminal.result(&self.format.schema(), Vec::new).map(|()| Exit::Done)
    }
}
