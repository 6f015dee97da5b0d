//! `huntproof completions`

use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;

use super::terminal::Terminal;
use super::{Cli, Exit};
use crate::base::error::Result;

#[derive(Args)]
pub(super) struct Arguments {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        // The generators would offer hidden commands too.
        let (all, name) = (Cli::command(), env!("CARGO_PKG_NAME"));
        let mut offered = Command::new(name)
            .version(env!("CARGO_PKG_VERSION"))
            .args(all.get_arguments())
            .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()));
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut offered, name, &mut script);
        terminal.file("script", &String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}
