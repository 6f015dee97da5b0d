//! `huntproof review`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Exit;
use super::signing::{Signing, to_check};
use super::terminal::{Terminal, quoted};
use crate::base::error::{Error, Result};
use crate::base::output::{already_there, require_outside, write_new};
use crate::evidence::package::Package;
use crate::job::review::Reviewable;
use crate::job::verify::review::{Decision, ReviewDecision};
use crate::report::derived::Kind;

const LONGEST_TEXT: usize = 4000;

#[derive(Args)]
pub(super) struct Arguments {
    /// A whole package, a comparison or a trend report: its folder, or its ZIP
    package: PathBuf,
    /// The role that decides, such as "Chief information security officer"
    #[arg(long, value_parser = sentence)]
    role: String,
    /// accept, accept-with-conditions or reject
    #[arg(long)]
    decision: Decision,
    /// For a comparison: the subject that is accepted, by its name or letter [default: the one that it recommends]
    #[arg(long, value_name = "SUBJECT")]
    choose: Option<String>,
    /// A condition of accepting; give it once for each
    #[arg(long = "condition", value_name = "TEXT", value_parser = sentence)]
    conditions: Vec<String>,
    /// Why; required to accept a subject that is not shown to be ready, or is not the one recommended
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
    /// For a comparison or a trend report: a package behind it, or a folder of them; may be repeated
    #[arg(long, value_name = "PATH")]
    packages: Vec<PathBuf>,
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
        let Self {
            package,
            role,
            decision,
            choose,
            conditions,
            reason,
            strategy_change,
            out,
            trust,
            packages,
            signing,
        } = self;
        if conditions.is_empty() == (decision == Decision::AcceptWithConditions) {
            return Err(Error::input("--condition and `--decision accept-with-conditions` go together")
                .remedy("give both, or neither"));
        }
        if choose.is_some() && decision == Decision::Reject {
            return Err(Error::input("to reject a comparison is to choose none of its subjects")
                .remedy("leave out --choose, or give `--decision accept`"));
        }
        if out.exists() {
            return Err(already_there(&out));
        }
        require_outside(&out, &package)?;
        let given = signing.given()?;
        let kind = Kind::of(&Package::open(&package)?);
        if kind.is_none() && !packages.is_empty() || kind != Some(Kind::Comparison) && choose.is_some() {
            return Err(Error::input(
                "--choose is for a comparison, and --packages for a comparison or a trend report",
            )
            .in_file(&package)
            .remedy("leave the option out"));
        }
        let Reviewable { digest, about, choice, doubt } = match kind {
            Some(kind) => Reviewable::report(&package, kind, trust.clone(), &packages, decision, choose.as_deref())?,
            None => Reviewable::run(&super::package::open(&package, trust.as_deref(), terminal)?),
        };
        if let Some(doubt) = doubt.filter(|_| decision != Decision::Reject && reason.is_none()) {
            return Err(Error::input(doubt).remedy("say with --reason why it is accepted all the same"));
        }
        let signer = given.map_or_else(|| signing.signer(terminal), Ok)?;
        let ruling = ReviewDecision { role, decision, choice: choice.clone(), conditions, reason, strategy_change };
        write_new(&out, ruling.sign(digest.clone(), about, &signer)?.as_bytes())?;
        let reviewer = signer.identity();
        let result = json!({"review": out.to_string_lossy(), "decision": decision, "choice": choice, "package_digest": digest, "reviewer": reviewer});
        terminal.result(&result, || {
            let chosen = choice.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
            let packages: String = packages.iter().map(|path| format!(" --packages {}", quoted(path))).collect();
            let certificate = signing.certificate().map_or_else(|| "REVIEWER.crt".to_owned(), quoted);
            let review = format!("--review {} --trust-reviewer {certificate}", quoted(&out));
            vec![
                format!("Review       {} ({decision}{chosen})", out.display()),
                format!("Package      {digest}"),
                format!("Reviewer     {} ({})", reviewer.fingerprint, reviewer.name),
                format!("{} {review}{packages}", to_check(&package, trust.as_deref())),
            ]
        })?;
        Ok(Exit::Done)
    }
}
