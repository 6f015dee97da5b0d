//! `huntproof verify`

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::terminal::Terminal;
use crate::error::Result;
use crate::render::wording;
use crate::verify::{CheckStatus, Expectations, Verification, verify};

const MOST_FAULTS: usize = 25;

#[derive(Args)]
pub(super) struct Arguments {
    /// A package's folder, or its ZIP
    package: PathBuf,
    /// The certificate that must have signed it
    #[arg(long, value_name = "CERT")]
    trust: Option<PathBuf>,
    /// The digest that `check` printed before the run
    #[arg(long, value_name = "HEX", value_parser = digest)]
    plan_digest: Option<String>,
    /// The ledger head that `run` printed
    #[arg(long, value_name = "HEX", value_parser = digest)]
    head: Option<String>,
}

fn digest(text: &str) -> std::result::Result<String, &'static str> {
    hex::decode(text.trim())
        .ok()
        .filter(|bytes| bytes.len() == 32)
        .map(hex::encode)
        .ok_or("give all 64 hexadecimal digits")
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let verification =
            verify(&self.package, &Expectations { trust: self.trust, plan_digest: self.plan_digest, head: self.head })?;
        terminal.result(&verification, || in_words(&verification))?;
        Ok(if verification.is_verified() { Exit::Done } else { Exit::Unverified })
    }
}

fn in_words(verification: &Verification) -> Vec<String> {
    let mut lines = Vec::new();
    for check in &verification.checks {
        let mark = match check.status {
            CheckStatus::Passed => "ok",
            CheckStatus::Failed => "FAILED",
            CheckStatus::NotChecked => "not checked",
        };
        lines.push(format!("{mark:<13}{:<19}{}", check.name, check.detail).trim_end().to_owned());
        lines.extend(check.faults.iter().take(MOST_FAULTS).map(|fault| format!("             {fault}")));
        lines.extend(
            (check.faults.len() > MOST_FAULTS)
                .then(|| format!("             and {} more", check.faults.len() - MOST_FAULTS)),
        );
    }
    lines.push(String::new());
    let Some((verdict, intended)) = verification.verdict.zip(verification.intended_use) else {
        lines.push("NOT VERIFIED. Do not rely on this package.".to_owned());
        return lines;
    };
    lines.push(format!("Verified. The subject is {}", wording::verdict(verdict, intended)));
    lines.extend(
        verification.custom_gates.then(|| "The plan's own gates replaced the default ones for this use.".to_owned()),
    );
    lines.extend(
        verification.overridden.iter().map(|name| format!("Overridden   data/inputs/{name} is not this release's own")),
    );
    lines.extend(
        verification.signer.iter().map(|signer| format!("Signer       {} ({})", signer.fingerprint, signer.name)),
    );
    lines.extend(verification.plan_digest.iter().map(|digest| format!("Plan digest  {digest}")));
    lines.extend(verification.head.iter().map(|head| format!("Ledger head  {head}")));
    lines.push("Only hash-checked:".to_owned());
    lines.extend(verification.only_hash_checked.iter().map(|what| format!("  - {what}")));
    lines
}
