//! `huntproof report --out FILE.html`

use std::io;
use std::path::Path;

use serde_json::json;

use super::Exit;
use super::terminal::Terminal;
use crate::error::{Error, Result};
use crate::ledger::LEDGER_FILE;
use crate::output::stream_new;
use crate::render::Edition;
use crate::render::viewer::Viewer;
use crate::verify::Evidence;

pub(super) fn write(evidence: &Evidence, out: &Path, terminal: Terminal) -> Result<Exit> {
    let Evidence { package, results, signer, .. } = evidence;
    let viewer = Viewer { scores: &evidence.scores()?, results, signer, edition: Edition::Copy };
    let length =
        package.with_reader(LEDGER_FILE, |ledger| io::copy(ledger, &mut io::sink()).map_err(Error::unverified))?;
    package.with_reader(LEDGER_FILE, |ledger| stream_new(out, |page| viewer.write(length, ledger, page)))?;
    let out = out.display().to_string();
    terminal.result(&json!({"viewer": out}), || vec![format!("Wrote a viewer of the verified evidence to {out}")])?;
    Ok(Exit::Done)
}
