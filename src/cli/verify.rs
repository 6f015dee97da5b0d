//! `huntproof verify`

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::job::derived::verify;
use crate::job::verify::check::CheckStatus;
use crate::job::verify::derived::Basis;
use crate::job::verify::review::Reviewed;
use crate::job::verify::{Expectations, Verification};
use crate::model::gate::Standard;
use crate::report::{reading, wording};

#[derive(Args)]
pub(super) struct Arguments {
    /// A package's folder, or its ZIP
    package: PathBuf,
    /// The certificate that must have signed it, or the root that it must be issued under
    #[arg(long, value_name = "CERT")]
    trust: Option<PathBuf>,
    /// Likewise for the timestamp authority; a package without a timestamp then fails
    #[arg(long, value_name = "CERT")]
    trust_tsa: Option<PathBuf>,
    /// The digest that `check` printed before the run; for a comparison, give it once for each run
    #[arg(long = "plan-digest", value_name = "HEX", value_parser = digest)]
    plan_digests: Vec<String>,
    /// A ledger head that `run` printed, at its end or at a pause; for a trend report, the register's; may be repeated
    #[arg(long = "head", value_name = "HEX", value_parser = digest)]
    heads: Vec<String>,
    /// A signed review of this package; give it once for each
    #[arg(long = "review", value_name = "FILE")]
    reviews: Vec<PathBuf>,
    /// The certificate that must have signed the reviews, or its root
    #[arg(long, value_name = "CERT", requires = "reviews")]
    trust_reviewer: Option<PathBuf>,
    /// For a comparison or a trend report: a package behind it, or a folder of them; may be repeated
    #[arg(long, value_name = "PATH")]
    packages: Vec<PathBuf>,
    /// Exit 0, and not 12, for an intact copy that `share` made, or a comparison without its packages
    #[arg(long)]
    partial: bool,
}

pub(super) fn digest(text: &str) -> std::result::Result<String, &'static str> {
    hex::decode(text.trim())
        .ok()
        .filter(|bytes| bytes.len() == 32)
        .map(hex::encode)
        .ok_or("give all 64 hexadecimal digits")
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let Self { package, trust, trust_tsa, plan_digests, heads, reviews, trust_reviewer, packages, partial } = self;
        let expected = Expectations {
            trust,
            trust_tsa,
            reviews,
            trust_reviewer,
            plan_digests,
            heads,
            packages,
            ..Expectations::default()
        };
        let verification = verify(&package, &expected)?;
        terminal.result(&verification, || in_words(&verification))?;
        Ok(match (verification.is_verified(), verification.partial) {
            (true, _) => Exit::Done,
            (false, true) if partial => Exit::Done,
            (false, true) => Exit::Partial,
            (false, false) => Exit::Unverified,
        })
    }
}

fn in_words(verification: &Verification) -> Vec<String> {
    let mut lines: Vec<String> = verification.newer_rules.iter().flat_map(wording::revision).collect();
    lines.extend((!lines.is_empty()).then(String::new));
    let mark = |status: CheckStatus| match status {
        CheckStatus::Passed => "ok",
        CheckStatus::Failed => "FAILED",
        CheckStatus::NotChecked => "not checked",
    };
    for check in &verification.checks {
        let mark = mark(check.status);
        lines.push(format!("{mark:<13}{:<19}{}", check.name, check.detail).trim_end().to_owned());
        lines.extend(check.faults.iter().map(|fault| format!("             {fault}")));
    }
    let layers: Vec<String> = verification.layers.iter().map(|it| format!("{} {}", it.name, mark(it.status))).collect();
    lines.extend([format!("By layer:    {}", layers.join(", ")), String::new()]);
    match (verification.verdict.zip(verification.intended_use), &verification.claimed) {
        (Some((verdict, intended)), _) if !verification.verdict_stands() => {
            lines.push(format!("Verified under its own rules, which found the subject {verdict} for `{intended}`. That would not stand today."))
        }
        (Some((verdict, intended)), _) => {
            let standard = Standard { intended, is_weaker: verification.weaker_gates };
            lines.push(format!("Verified. The subject is {}", wording::verdict(verdict, standard)))
        }
        (None, Some(claimed)) => lines.extend([
            "PARTIAL. This partial copy is intact and signed, but its figures cannot be recomputed.".to_owned(),
            format!(
                "The signer claims that the subject is {}",
                wording::verdict(claimed.verdict, claimed.standard())
            ),
        ]),
        (None, None) => match (verification.report, verification.recomputed_from) {
            (Some(kind), Some(Basis::Packages)) => {
                lines.push(format!("Verified. This {kind} report follows from the recorded replies in its packages."))
            }
            (Some(kind), Some(Basis::Entries)) => lines.extend([
                format!("Verified. This {kind} report follows from the signed entries that it holds."),
                "Their scores are their signers' word. To score each run again, give --packages.".to_owned(),
            ]),
            (Some(kind), None) if verification.partial => lines.extend([
                format!("PARTIAL. This {kind} report is intact and signed, but its results are the signer's claim."),
                "The line on `results`, above, says what it takes to check them.".to_owned(),
            ]),
            (_, _) => {
                lines.push("NOT VERIFIED. Do not rely on this package.".to_owned());
                return lines;
            }
        },
    }
    let claimed_route = verification.claimed.as_ref().and_then(|claimed| claimed.subject.route);
    lines.extend(verification.route.or(claimed_route).map(crate::report::route::in_words));
    let claimed_supplied = verification.claimed.as_ref().and_then(|claimed| claimed.subject.supplied.as_ref());
    lines.extend(verification.supplied.as_ref().or(claimed_supplied).map(wording::supplied));
    let custom_gates = verification.custom_gates || verification.claimed.as_ref().is_some_and(|it| it.custom_gates);
    lines.extend(custom_gates.then(|| "The plan's own gates replaced the default ones for this use.".to_owned()));
    lines.extend(
        verification.overridden.iter().map(|name| format!("Overridden   data/inputs/{name} is not this release's own")),
    );
    lines.extend(verification.added.iter().map(|what| format!("Added        {what}")));
    lines.extend(verification.amendments.iter().map(|each| format!("Mended       {}", reading::amendment(each))));
    lines.extend(
        verification.signer.iter().map(|signer| format!("Signer       {} ({})", signer.fingerprint, signer.name)),
    );
    lines.extend(verification.rules.iter().map(|rules| format!("Rules        {rules}")));
    lines.extend(verification.package_digest.iter().map(|digest| format!("Package      {digest}")));
    lines.extend(verification.plan_digest.iter().map(|digest| format!("Plan digest  {digest}")));
    lines.extend(verification.head.iter().map(|head| format!("Ledger head  {head}")));
    lines.extend(verification.reviews.iter().flat_map(review_in_words));
    if verification.is_verified() {
        lines.push("Only hash-checked:".to_owned());
        lines.extend(verification.only_hash_checked.iter().map(|what| format!("  - {what}")));
    }
    lines
}

fn review_in_words(review: &Reviewed) -> Vec<String> {
    let (ruling, reviewer) = (&review.ruling, &review.reviewer);
    let unchecked = if review.reviewer_checked { "" } else { ", not checked" };
    let same = if review.same_signer { ", who also signed the package" } else { "" };
    let mut lines = vec![
        format!("{:<13}Evidence: a signed review of {}", review.evidence_for, review.signed_at.date_naive()),
        format!("  Role       {}", ruling.role),
        format!("  Reviewer   {} ({}){unchecked}{same}", reviewer.fingerprint, reviewer.name),
        format!("  Decision   {}", ruling.decision.word().replace('-', " ")),
    ];
    lines.extend(ruling.choice.iter().map(|choice| format!("  Choice     {choice}")));
    lines.extend(ruling.conditions.iter().map(|condition| format!("  Condition  {condition}")));
    lines.extend(ruling.reason.iter().map(|reason| format!("  Reason     {reason}")));
    lines.push(format!("  Strategy   {}", ruling.strategy_change));
    lines
}
