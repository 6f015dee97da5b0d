//! `huntproof attack`

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::base::output::write_new;
use crate::import::attack;
use crate::protocol::attack::to_json;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Turn an official STIX 2.0 or 2.1 bundle into an index, for a plan's `mappings.attack`
    Import {
        /// enterprise-attack.json, plain or gzipped
        bundle: PathBuf,
        /// The index to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// The ATT&CK release, such as 19.1, for a bundle that does not state its own
        #[arg(long, value_name = "VERSION")]
        release: Option<String>,
    },
}

impl Command {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let Self::Import { bundle, out, release } = self;
        let attack = attack::import(&bundle, release.as_deref())?;
        write_new(&out, to_json(&attack).as_bytes())?;
        let tables = [
            ("techniques", &attack.techniques),
            ("groups", &attack.groups),
            ("software", &attack.software),
            ("campaigns", &attack.campaigns),
            ("mitigations", &attack.mitigations),
        ];
        let active = tables.map(|(name, table)| (name, table.active().count()));
        let counts: indexmap::IndexMap<&str, usize> =
            [("tactics", attack.tactics.len())].into_iter().chain(active).collect();
        terminal.result(&json!({"version": attack.version, "active": counts}), || {
            let listed: Vec<String> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
            vec![format!("Wrote ATT&CK {} to {}: {}.", attack.version, out.display(), listed.join(", "))]
        })?;
        Ok(Exit::Done)
    }
}
