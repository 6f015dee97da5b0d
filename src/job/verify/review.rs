//! A signed decision on a package, a comparison or a trend. It is kept outside that, and names it by its digest.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::check::Check;
use crate::base::error::ErrorKind;
use crate::base::error::{Error, Result};
use crate::base::words::words;
use crate::evidence::signing::certificate::Identity;
use crate::evidence::signing::signer::Signer;
use crate::evidence::signing::statement::Statement;
use crate::evidence::signing::trust::Trust;
use crate::report::derived::Kind;

const KIND: &str = "review";
/// The outcome of NIST's CSF 2.0 that asks for results to be reviewed, and strategy adjusted.
const OUTCOME: &str = "GV.OV-01";

words! {
    Decision {
        Accept = "accept",
        AcceptWithConditions = "accept-with-conditions",
        Reject = "reject",
    }
}

/// What the reviewer says.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct ReviewDecision {
    pub(crate) role: String,
    pub(crate) decision: Decision,
    /// Of a comparison, the subject that is accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) choice: Option<String>,
    pub(crate) conditions: Vec<String>,
    pub(crate) reason: Option<String>,
    pub(crate) strategy_change: String,
}

/// What was reviewed, for whoever reads the file alone. The digest binds it.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub(crate) enum About {
    Run { subject: String, verdict: String, intended_use: String },
    Report { report: Kind },
}

#[derive(Deserialize, Serialize)]
struct Review {
    package_digest: String,
    #[serde(flatten)]
    about: About,
    #[serde(flatten)]
    ruling: ReviewDecision,
}

/// A review whose signature holds, and that is of this package.
#[derive(Serialize)]
pub(crate) struct Reviewed {
    pub(crate) evidence_for: &'static str,
    #[serde(flatten)]
    pub(crate) ruling: ReviewDecision,
    pub(crate) reviewer: Identity,
    pub(crate) reviewer_checked: bool,
    /// The package's own signer reviewed it.
    pub(crate) same_signer: bool,
    pub(crate) signed_at: DateTime<Utc>,
    pub(crate) timestamp: Option<DateTime<Utc>>,
}

impl ReviewDecision {
    /// Gives the text of the review's file.
    pub(crate) fn sign(self, package_digest: String, about: About, signer: &Signer) -> Result<String> {
        Statement::sign(KIND, &Review { package_digest, about, ruling: self }, signer, Utc::now())
    }
}

/// What reviews are held against.
pub(super) struct Reviewing<'a> {
    pub(super) package_digest: &'a str,
    pub(super) package_signer: Option<&'a Identity>,
    pub(super) reviewers: Option<&'a Trust>,
    pub(super) authorities: Option<&'a Trust>,
}

impl Reviewing<'_> {
    /// Fails only on a file that cannot be opened.
    pub(super) fn check(&self, paths: &[PathBuf]) -> Result<(Vec<Check>, Vec<Reviewed>)> {
        let (mut checks, mut reviews) = (Vec::new(), Vec::new());
        for path in paths {
            match self.open(path) {
                Err(error) if error.kind() != ErrorKind::Unverified => return Err(error),
                Err(fault) => checks.push(Check::of("review", Err(fault.in_file(path)))),
                Ok(statement) => {
                    checks.push(Check::of("review", Ok(format!("{} is signed, and of this package", path.display()))));
                    checks.push(self.reviewer(&statement, path));
                    reviews.push(self.shown(statement));
                }
            }
        }
        Ok((checks, reviews))
    }

    fn open(&self, path: &Path) -> Result<Statement<Review>> {
        let statement = Statement::<Review>::open(KIND, path)?;
        if statement.body.package_digest != self.package_digest {
            return Err(Error::unverified(format!("it is of another package, {}", statement.body.package_digest)));
        }
        statement.signatory.require_valid_when_signed()?;
        if let Some((trusted, timestamp)) = self.authorities.zip(statement.signatory.timestamp.as_ref()) {
            trusted.admits_authority(timestamp)?;
        }
        Ok(statement)
    }

    fn reviewer(&self, statement: &Statement<Review>, path: &Path) -> Check {
        match self.reviewers {
            Some(trusted) => Check::of("reviewer", trusted.admits(&statement.signatory).map_err(|it| it.in_file(path))),
            None => Check::skipped("reviewer", "anyone can sign a review, so give --trust-reviewer"),
        }
    }

    fn shown(&self, Statement { body, signatory, .. }: Statement<Review>) -> Reviewed {
        let reviewer = signatory.identity();
        Reviewed {
            evidence_for: OUTCOME,
            ruling: body.ruling,
            reviewer_checked: self.reviewers.is_some(),
            same_signer: self.package_signer == Some(&reviewer),
            reviewer,
            signed_at: signatory.signed_at,
            timestamp: signatory.timestamp.map(|timestamp| timestamp.time),
        }
    }
}
