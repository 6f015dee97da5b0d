//! `huntproof review`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Exit;
use super::signing::Signing;
use super::terminal::{Terminal, quoted};
use crate::base::error::{Error, Result};
use crate::base::output::{already_there, require_outside, write_new};
use crate::job::verify::review::{Decision, ReviewDecision};
use crate::model::results::gates::Verdict;

const LONGEST_TEXT: usize = 4000;

#[derive(Args)]
pub(super) struct Arguments {
    /// A whole package's folder, or its ZIP
    package: PathBuf,
    /// The role that decides, such as "Chief information security officer"
    #[arg(long, value_parser = sentence)]
    role: String,
    /// accept, accept-with-conditions or reject
    #[arg(long)]
    decision: Decision,
    /// A condition of accepting; give it once for each
    #[arg(long = "condition", value_name = "TEXT", value_parser = sentence)]
    conditions: Vec<String>,
    /// Why; required to accept a subject that is not shown to be ready
    #[arg(long, value_name = "TEXT", value_parser = sentence)]
    reason: Option<String>,
    /// What changes in the risk strategy because of this result, or why nothing does
    #[arg(long, value_name = "TEXT", value_parser = sentence)]
    strategy_change: String,
    /// The file to write, outside the package
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The certificate that must have signed the package, or its root
    #[arg(long, value_name = "CERT")]
    trust: Option<PathBuf>,
    #[command(flatten)]
    signing: Signing,
}

/// On one line, so that no part of it can pass for a line of `verify`'s own.
fn sentence(text: &str) -> std::result::Result<String, String> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_sound = (1..=LONGEST_TEXT).contains(&text.chars().count()) && !text.contains(char::is_control);
    is_sound.then_some(text).ok_or_else(|| format!("give 1 to {LONGEST_TEXT} characters, with no control character"))
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let Self { package, role, decision, conditions, reason, strategy_change, out, trust, signing } = self;
        if conditions.is_empty() == (decision == Decision::AcceptWithConditions) {
            return Err(Error::input("--condition and `--decision accept-with-conditions` go together")
                .remedy("give both, or neither"));
        }
        if out.exists() {
            return Err(already_there(&out));
        }
        require_outside(&out, &package)?;
        let given = signing.given()?;
        let evidence = super::package::open(&package, trust.as_deref(), terminal)?;
        let verdict = evidence.results.verdict;
        if verdict != Verdict::Ready && decision != Decision::Reject && reason.is_none() {
            return Err(Error::input(format!("the package's verdict is {}", verdict.word()))
                .remedy("say with --reason why the subject is accepted all the same"));
        }
        let signer = given.map_or_else(|| signing.signer(terminal), Ok)?;
        let review = ReviewDecision { role, decision, conditions, reason, strategy_change }.sign(&evidence, &signer)?;
        write_new(&out, review.as_bytes())?;
        let (digest, reviewer) = (evidence.package.digest(), signer.identity());
        let result = json!({"review": out.to_string_lossy(), "decision": decision, "package_digest": digest, "reviewer": reviewer});
        terminal.result(&result, || {
            vec![
                format!("Review       {} ({})", out.display(), decision.word()),
                format!("Package      {digest}"),
                format!("Reviewer     {} ({})", reviewer.fingerprint, reviewer.name),
                format!("To check it  huntproof verify {} --review {}", quoted(&package), quoted(&out)),
            ]
        })?;
        Ok(Exit::Done)
    }
}
