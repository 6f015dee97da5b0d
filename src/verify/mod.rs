//! Checks a package as a stranger would. Nothing in it is run, and each claim is reported apart.

mod recompute;
pub(crate) mod trace;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::assess::Results;
use crate::error::{Error, ErrorKind, Result};
use crate::input::MIB;
use crate::ledger::LEDGER_FILE;
use crate::plan::Plan;
use crate::protocol::words;
use crate::render::REPORT_FILE;
use crate::score::figures::Scores;
use crate::score::observe::observe;
use crate::seal::pades::{self, SignedPdf};
use crate::seal::{Certificate, Identity, Package};

const LARGEST_REPORT: u64 = 256 * MIB;

/// What was learned of a package by another route. Without them, only its own consistency is checked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Expectations {
    /// The PEM certificate of the signer.
    pub trust: Option<PathBuf>,
    /// The plan's digest, as it was handed over before the run.
    pub plan_digest: Option<String>,
    /// The ledger's head, as it was handed over after the run.
    pub head: Option<String>,
}

/// The outcome of each check of a package. It serialises as `huntproof verify --json` prints it.
#[derive(Serialize)]
pub struct Verification {
    pub(crate) verified: bool,
    pub(crate) checks: Vec<Check>,
    /// As recomputed. None unless every check passed.
    pub(crate) verdict: Option<crate::assess::gates::Verdict>,
    pub(crate) intended_use: Option<crate::protocol::gate::Use>,
    pub(crate) custom_gates: bool,
    pub(crate) signer: Option<Identity>,
    pub(crate) plan_digest: Option<String>,
    pub(crate) head: Option<String>,
    /// The mappings that differ from this release's.
    pub(crate) overridden: Vec<&'static str>,
    pub(crate) only_hash_checked: &'static [&'static str],
}

#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) name: &'static str,
    pub(crate) status: CheckStatus,
    pub(crate) detail: String,
    pub(crate) faults: Vec<String>,
}

words! {
    CheckStatus {
        Passed = "passed",
        Failed = "failed",
        NotChecked = "not-checked",
    }
}

const ONLY_HASH_CHECKED: &[&str] = &[
    "the PDF's visible text (`huntproof report` renders it again)",
    "VERIFY.md",
    "the recorded prompts and module outputs",
    "the built-in analyst's recorded answers, which are scored again but not made again",
    "the logs, and the recorded results of queries and patch tests, since no SQL or script in a package is run",
];

impl Verification {
    /// Whether every check that could be made passed.
    pub fn is_verified(&self) -> bool {
        self.verified
    }

    /// `ready`, `not-ready` or `inconclusive`, as recomputed. None unless the package verified.
    pub fn verdict(&self) -> Option<&str> {
        self.verdict.map(|verdict| verdict.word())
    }

    /// Each fault, with its place.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.checks.iter().flat_map(|check| &check.faults).map(String::as_str)
    }
}

impl Check {
    fn made(name: &'static str, passed: impl Into<String>, faults: impl IntoIterator<Item = Error>) -> Self {
        let faults: Vec<String> = faults.into_iter().map(|fault| fault.one_line()).collect();
        let (status, detail) =
            if faults.is_empty() { (CheckStatus::Passed, passed.into()) } else { (CheckStatus::Failed, String::new()) };
        Self { name, status, detail, faults }
    }

    fn skipped(name: &'static str, why: &str) -> Self {
        Self { name, status: CheckStatus::NotChecked, detail: why.to_owned(), faults: Vec::new() }
    }

    fn against(name: &'static str, expected: Option<&str>, found: Option<&str>, unchecked: &str) -> Self {
        let Some(expected) = expected else { return Self::skipped(name, unchecked) };
        let differs = found.is_none_or(|found| !found.eq_ignore_ascii_case(expected));
        let fault = || {
            Error::unverified(format!("the {name} is {}, and not the expected {expected}", found.unwrap_or("unknown")))
        };
        Self::made(name, "is the one expected", differs.then(fault))
    }
}

/// Verifies a package's folder or ZIP. A package that fails is `Ok`, with its faults.
///
/// # Errors
/// If the path or the certificate is bad input, or if the package's scoring rules are newer than this release.
pub fn verify(package: &Path, expected: &Expectations) -> Result<Verification> {
    Ok(examine(&Package::open(package)?, expected)?.0)
}

fn examine(package: &Package, expected: &Expectations) -> Result<(Verification, Option<(Plan, Results)>)> {
    let trusted = expected.trust.as_deref().map(Certificate::open).transpose()?;
    let files = Check::made("files", "intact, and none unlisted", package.check_files());
    let certificate = package.check_signature();
    let report = signed_report(package, certificate.as_ref().ok());
    let is_sound = files.faults.is_empty() && certificate.is_ok();
    let recomputed = match recompute::recompute(package, report.as_ref().ok(), is_sound) {
        Err(error) if error.kind() == ErrorKind::Failed => return Err(error),
        recomputed => recomputed,
    };
    let frame = recomputed.as_ref().ok().map(|recomputed| &recomputed.frame);
    let (plan_digest, head) = frame.map(|frame| (frame.opening.plan_digest.clone(), frame.tip.head.clone())).unzip();
    let signer = certificate.as_ref().ok().map(Certificate::identity);
    let mut checks = vec![
        files,
        Check::made(
            "chain",
            format!("whole, with {} entries", frame.map_or(0, |frame| frame.tip.entries)),
            recomputed.as_ref().err().cloned(),
        ),
        Check::made("package signature", "valid", certificate.as_ref().err().cloned()),
        Check::made("report signature", "valid, over the whole PDF", report.as_ref().err().cloned()),
        signer_check(trusted.as_ref(), certificate.as_ref().ok()),
        Check::skipped("timestamp", "there is none, so the times are the signer's claim"),
        Check::against(
            "plan digest",
            expected.plan_digest.as_deref(),
            plan_digest.as_deref(),
            "give --plan-digest to show that this is the plan agreed",
        ),
        Check::against(
            "ledger head",
            expected.head.as_deref(),
            head.as_deref(),
            "give --head to show that the run was not redone",
        ),
    ];
    let (results_check, scored) = match recomputed.map(|recomputed| (recomputed.faults, recomputed.scored)) {
        Ok((faults, scored)) if scored.is_some() || !faults.is_empty() => {
            (Check::made("results", "recomputed from the recorded replies, and equal", faults), scored)
        }
        _ => (Check::skipped("results", "not recomputed, since the evidence is damaged"), None),
    };
    checks.push(results_check);
    let verified = scored.is_some() && checks.iter().all(|check| check.status != CheckStatus::Failed);
    let overridden = scored.as_ref().map(|(plan, _)| plan.mappings.overridden()).unwrap_or_default();
    let scored = scored.filter(|_| verified);
    let (verdict, intended_use) = scored.as_ref().map(|(_, results)| (results.verdict, results.intended_use)).unzip();
    let custom_gates = scored.as_ref().is_some_and(|(_, results)| results.custom_gates);
    let only_hash_checked = ONLY_HASH_CHECKED;
    Ok((
        Verification {
            verified,
            checks,
            verdict,
            intended_use,
            custom_gates,
            signer,
            plan_digest,
            head,
            overridden,
            only_hash_checked,
        },
        scored,
    ))
}

fn signed_report(package: &Package, package_signer: Option<&Certificate>) -> Result<SignedPdf> {
    let report =
        pades::check(&package.read(REPORT_FILE, LARGEST_REPORT)?).map_err(|error| error.in_file(REPORT_FILE))?;
    if package_signer.is_some_and(|signer| *signer != report.certificate) {
        return Err(
            Error::unverified("it was signed with another certificate than signatures/signer.crt").in_file(REPORT_FILE)
        );
    }
    Ok(report)
}

fn signer_check(trusted: Option<&Certificate>, signer: Option<&Certificate>) -> Check {
    let Some(trusted) = trusted else {
        return Check::skipped(
            "signer",
            "the signer was not checked: anyone can make a key, so give --trust with a certificate that you got another way",
        );
    };
    let found = signer.map_or_else(
        || "no valid signer".to_owned(),
        |signer| format!("another signer, {}", signer.identity().fingerprint),
    );
    let fault =
        Error::unverified(format!("the package has {found}; the trusted one is {}", trusted.identity().fingerprint));
    Check::made(
        "signer",
        "is the one trusted",
        (signer != Some(trusted)).then(|| fault.in_file("signatures/signer.crt")),
    )
}

/// A package that verified, for the commands that read from one.
pub(crate) struct Evidence {
    pub(crate) package: Package,
    pub(crate) plan: Plan,
    pub(crate) results: Results,
    pub(crate) signer: Identity,
}

impl Evidence {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let package = Package::open(path)?;
        let (verification, scored) = examine(&package, &Expectations::default())?;
        let fault = verification.faults().next().unwrap_or_default().to_owned();
        match scored.zip(verification.signer) {
            Some(((plan, results), signer)) => Ok(Self { package, plan, results, signer }),
            None => Err(Error::unverified(format!("the package does not verify: {fault}"))
                .in_file(path)
                .remedy("`huntproof verify` lists every fault")),
        }
    }

    pub(crate) fn scores(&self) -> Result<Scores<'_>> {
        let observed = self.package.with_reader(LEDGER_FILE, |ledger| observe(&self.plan.schedule(), ledger))?;
        Ok(Scores::new(&self.plan, observed))
    }
}
