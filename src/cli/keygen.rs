//! `huntproof keygen`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::evidence::signing::signer::Signer;

#[derive(Args)]
pub(super) struct Arguments {
    /// The signer's name, as the report will print it
    #[arg(long)]
    name: String,
    /// The folder for signer.key and signer.crt
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let signer = Signer::generate(&self.name)?;
        signer.save(&self.out)?;
        let [key, certificate] =
            [Signer::KEY_FILE, Signer::CERTIFICATE_FILE].map(|name| self.out.join(name).display().to_string());
        let fingerprint = signer.identity().fingerprint;
        terminal.result(&json!({"key": key, "certificate": certificate, "fingerprint": fingerprint}), || {
            vec![
                format!("Key          {key} (keep it secret)"),
                format!("Certificate  {certificate} (give it to whoever will verify)"),
                format!("Fingerprint  {fingerprint}"),
            ]
        })?;
        Ok(Exit::Done)
    }
}
