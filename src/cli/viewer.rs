//! `huntproof report --out FILE.html`

use std::io;
use std::path::Path;

use serde_json::json;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::{Error, Result};
use crate::base::output::stream_new;
use crate::job::verify::inputs::logs_of;
use crate::job::verify::verified::VerifiedPackage;
use crate::model::ledger::LEDGER_FILE;
use crate::report::Edition;
use crate::report::viewer::Viewer;

pub(super) fn write(evidence: &VerifiedPackage, out: &Path, terminal: Terminal) -> Result<Exit> {
    let VerifiedPackage { package, results, signer, .. } = evidence;
    let viewer = Viewer { scores: &evidence.scores()?, results, signer, edition: Edition::Copy };
    let length =
        package.with_reader(LEDGER_FILE, |ledger| io::copy(ledger, &mut io::sink()).map_err(Error::unverified))?;
    package.with_reader(LEDGER_FILE, |ledger| {
        stream_new(out, |page| viewer.write(&|case| logs_of(package, case).ok(), length, ledger, page))
    })?;
    let out = out.display().to_string();
    terminal.result(&json!({"viewer": out}), || vec![format!("Wrote a viewer of the verified evidence to {out}")])?;
    Ok(Exit::Done)
}
