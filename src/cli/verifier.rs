//! `huntproof verifier`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Exit;
use super::terminal::Terminal;
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::output::write_new;

/// No package holds it: a forger could ship a page that accepts the forgery.
const PAGE: &str = include_str!("../../report_templates/verify.html");

#[derive(Args)]
pub(super) struct Arguments {
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "verify.html")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        write_new(&self.out, PAGE.as_bytes())?;
        let (page, digest) = (self.out.display().to_string(), sha256_hex(PAGE));
        terminal.result(&json!({"page": page, "sha256": digest}), || {
            vec![format!("Wrote {page}. Open it in a browser; it needs no network."), format!("SHA-256 {digest}")]
        })?;
        Ok(Exit::Done)
    }
}
