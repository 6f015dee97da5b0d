//! Checks a package as a stranger would. Nothing in it is run, and each claim is reported apart.

mod arithmetic;
pub(crate) mod check;
mod claims;
pub(crate) mod derived;
pub(crate) mod differences;
pub(crate) mod inputs;
pub(crate) mod layer;
mod presentation;
mod recompute;
pub(crate) mod review;
pub(crate) mod share;
mod signing;
pub(crate) mod trace;
pub(crate) mod verified;

use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::base::error::{Error, ErrorKind, Result};
use crate::evidence::ledger::walk;
use crate::evidence::package::Package;
use crate::evidence::signing::certificate::Identity;
use crate::evidence::signing::pades::SignedPdf;
use crate::evidence::signing::signatory::Signatory;
use crate::evidence::signing::trust::Trust;
use crate::model::gate::Use;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::Entry;
use crate::model::results::Revision;
use crate::model::results::gates::Verdict;
use crate::model::results::reading::Amendment;
use crate::model::results::summary::Supplied;
use crate::model::route::Route;
use crate::model::rules::Rules;
use crate::report::REPORT_FILE;
use crate::report::derived::Kind;
use check::{Check, CheckStatus, unexpected};
use claims::Claims;
use derived::{Basis, Recompute, RestsOn};
use layer::{Layer, LayerResult};
use recompute::Scored;
use review::{Reviewed, Reviewing};
use signing::Signing;

/// What was learned of a package by another route. Without them, only its own consistency is checked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Expectations {
    /// The certificate of the signer, or of the root that it was issued under.
    pub trust: Option<PathBuf>,
    /// Likewise of the timestamp authority. With it, a package without a timestamp fails.
    pub trust_tsa: Option<PathBuf>,
    /// Signed reviews, which must be of this package.
    pub reviews: Vec<PathBuf>,
    /// The certificate of the reviewer, or of the root that it was issued under.
    pub trust_reviewer: Option<PathBuf>,
    /// The plan's digest, as it was handed over before the run.
    pub plan_digest: Option<String>,
    /// Any number of those, such as one for each run of a comparison. Each must be found, as must `plan_digest`.
    pub plan_digests: Vec<String>,
    /// The ledger's head, as it was handed over after the run or at a pause. For a trend report, the register's.
    pub head: Option<String>,
    /// Any number of those, such as one for each run of a comparison. Each must be found, as must `head`.
    pub heads: Vec<String>,
    /// For a comparison or a trend report: the packages behind it, or folders that hold them.
    pub packages: Vec<PathBuf>,
}

/// The outcome of each check of a package. It serialises as `huntproof verify --json` prints it.
#[derive(Serialize)]
pub struct Verification {
    /// Set if newer rules would change a result.
    pub(crate) newer_rules: Option<Revision>,
    pub(crate) verified: bool,
    /// A partial copy, or a report that could not be recomputed, that passed every check that it allows. It is never `verified`.
    pub(crate) partial: bool,
    /// What it is, if it is a signed report and no run's package.
    pub(crate) report: Option<Kind>,
    /// What such a report's results were worked out from. None unless it is verified.
    pub(crate) recomputed_from: Option<Basis>,
    pub(crate) checks: Vec<Check>,
    /// The same checks, summed up.
    pub(crate) layers: Vec<LayerResult>,
    /// The version of the rules that it was judged by.
    pub(crate) rules: Option<Rules>,
    /// As recomputed. None unless every check passed.
    pub(crate) verdict: Option<Verdict>,
    pub(crate) intended_use: Option<Use>,
    pub(crate) custom_gates: bool,
    /// Whether those ask for less than the use's, so that `ready` does not clear the subject for it.
    pub(crate) weaker_gates: bool,
    /// Set if the answers are an operator's word, and not our observation.
    pub(crate) supplied: Option<Supplied>,
    /// For a product: what it was given, and what was observed. Older rules' reports may overstate both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) route: Option<Route>,
    /// In place of the six above, for a partial copy.
    pub(crate) claimed: Option<Claims>,
    pub(crate) signer: Option<Identity>,
    /// The time that an authority put on the package's signature.
    pub(crate) timestamp: Option<DateTime<Utc>>,
    pub(crate) package_digest: Option<String>,
    pub(crate) plan_digest: Option<String>,
    pub(crate) head: Option<String>,
    /// Empty unless every check passed.
    pub(crate) reviews: Vec<Reviewed>,
    /// The mappings that differ from this release's.
    pub(crate) overridden: Vec<&'static str>,
    /// The frameworks and catalogues that the plan added.
    pub(crate) added: Vec<String>,
    /// How the reading of a product's results was mended after the run had begun.
    pub(crate) amendments: Vec<Amendment>,
    pub(crate) only_hash_checked: &'static [&'static str],
}

const HEAD_CHECK: &str = "ledger head";

const ONLY_HASH_CHECKED: &[&str] = &[
    "how a PDF looks, and its text beyond the verdict, the widest use cleared, the digests and the table of gates (`huntproof report` renders it again)",
    "the wording of the exports and the viewer, beyond its numbers, limits, statuses and quotations",
    "VERIFY.md",
    "the recorded prompts and module outputs",
    "the built-in analyst's recorded answers, which are scored again but not made again",
    "the logs, the viewer's excerpts of them, and the recorded results of queries and patch tests, since no SQL or script in a package is run",
];

fn only_hash_checked(report: Option<Kind>, basis: Option<Basis>) -> &'static [&'static str] {
    const PAGES: &str = "how the PDF looks, its charts, and its text beyond the headline and the tables of results";
    const WORDING: &str = "the wording of the JSON files, beyond its numbers, statuses and findings";
    const SIGNERS: &str = "who signed the packages or entries, and what the report says was checked when it was made";
    const SCORES: &str = "the scores and verdicts in the entries, for each run whose package was not given";
    match (report, basis) {
        (None, _) => ONLY_HASH_CHECKED,
        (Some(_), None) => &["every figure and every word of the report"],
        (Some(_), Some(Basis::Entries)) => &[SCORES, SIGNERS, PAGES, WORDING],
        (Some(_), Some(Basis::Packages)) => &[SIGNERS, PAGES, WORDING],
    }
}

impl Verification {
    /// Whether the package is whole, and every check that could be made passed. Never true of a partial copy.
    pub fn is_verified(&self) -> bool {
        self.verified
    }

    /// `ready`, `not-ready` or `inconclusive`, as recomputed. None unless it is a run's package, and verified.
    pub fn verdict(&self) -> Option<&str> {
        self.verdict.map(|verdict| verdict.word())
    }

    /// False if the package was made under older rules, and this release's would not bear its verdict out.
    pub fn verdict_stands(&self) -> bool {
        self.newer_rules.as_ref().is_none_or(|revision| revision.stands)
    }

    /// The first faults of each check, with their places.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.checks.iter().flat_map(|check| &check.faults).map(String::as_str)
    }
}

/// What a package's payload gives.
struct Contents {
    chain: Check,
    results: Check,
    /// The last layer that was checked, and those in which `results` failed.
    reached: Layer,
    failed: Vec<Layer>,
    plan_digest: Option<String>,
    head: Option<String>,
    scored: Option<Scored>,
    claimed: Option<Claims>,
    /// This and the rest are for a report that was recomputed.
    basis: Option<Basis>,
    rests_on: Option<RestsOn>,
}

impl Contents {
    fn new(chain: Check, results: Check) -> Self {
        let (failed, plan_digest, head, scored, claimed, basis, rests_on) = Default::default();
        Self { chain, results, reached: Layer::Seal, failed, plan_digest, head, scored, claimed, basis, rests_on }
    }

    fn plan_check(&self, expected: &BTreeSet<String>) -> Check {
        const NAME: &str = "plan digest";
        if expected.is_empty() {
            return Check::skipped(NAME, "give --plan-digest to show that this is the plan agreed");
        }
        match &self.rests_on {
            Some(RestsOn::Runs(runs)) => {
                Check::among_runs(NAME, expected, &Vec::from_iter(runs.iter().map(|run| &run.plan_digest)))
            }
            Some(RestsOn::Register { .. }) | None => {
                let found = self.plan_digest.as_deref();
                let others = expected.iter().filter(|digest| found != Some(digest.as_str()));
                Check::made(NAME, "is the one expected", others.map(|digest| unexpected(NAME, found, digest)))
            }
        }
    }

    fn head_check(&self, package: &Package, expected: &BTreeSet<String>) -> Check {
        if expected.is_empty() {
            return Check::skipped(HEAD_CHECK, "give --head to show that the run was not redone");
        }
        match &self.rests_on {
            Some(RestsOn::Runs(runs)) => {
                Check::among_runs(HEAD_CHECK, expected, &Vec::from_iter(runs.iter().map(|run| &run.head)))
            }
            Some(RestsOn::Register { heads }) => {
                let others = expected.iter().filter(|head| !heads.contains(head));
                let faults = others.map(|head| unexpected(HEAD_CHECK, heads.last().map(String::as_str), head));
                Check::made(HEAD_CHECK, "is among those that the report rests on", faults)
            }
            None => self.own_head_check(package, expected.clone()),
        }
    }

    /// An earlier head shows that nothing before it was dropped or changed, so the latest that is given shows the most.
    fn own_head_check(&self, package: &Package, mut sought: BTreeSet<String>) -> Check {
        let has_last = self.head.as_ref().is_some_and(|head| sought.remove(head));
        let mut latest = None;
        if self.head.is_some() && !sought.is_empty() {
            let seek = |entry: Entry, hash: &str| {
                latest = sought.remove(hash).then_some(entry.seq).or(latest);
                Ok(())
            };
            // The check of the chain names any damage.
            let _ = package.with_reader(LEDGER_FILE, |ledger| walk(ledger, seek));
        }
        let detail = match latest.filter(|_| !has_last) {
            Some(seq) => format!("was the head at entry {seq}; it fixes nothing after that"),
            None => "is the one expected".to_owned(),
        };
        Check::made(HEAD_CHECK, detail, sought.iter().map(|head| unexpected(HEAD_CHECK, self.head.as_deref(), head)))
    }

    fn recomputed(package: &Package, reports: &[Result<SignedPdf>], is_sound: bool) -> Result<Self> {
        let recomputed = match recompute::recompute(package, reports, is_sound) {
            Err(error) if error.kind() == ErrorKind::Failed => return Err(error),
            recomputed => recomputed,
        };
        let ledger_summary = recomputed.as_ref().ok().map(|recomputed| &recomputed.ledger_summary);
        let (plan_digest, head) = ledger_summary
            .map(|ledger_summary| (ledger_summary.opening.plan_digest.clone(), ledger_summary.tip.head.clone()))
            .unzip();
        let whole =
            format!("whole, with {} entries", ledger_summary.map_or(0, |ledger_summary| ledger_summary.tip.entries));
        let chain = Check::made("chain", whole, recomputed.as_ref().err().cloned());
        let (reached, faults, scored) =
            recomputed.map_or((Layer::Seal, Vec::new(), None), |each| (each.reached, each.faults, each.scored));
        let (failed, faults): (Vec<Layer>, Vec<Error>) = faults.into_iter().unzip();
        let results = match reached == Layer::Seal {
            true => Check::skipped("results", "not recomputed, since the evidence is damaged"),
            false => Check::made("results", "recomputed from the recorded replies, and equal", faults),
        };
        Ok(Self { reached, failed, plan_digest, head, scored, ..Self::new(chain, results) })
    }

    fn claimed(package: &Package, reports: &[Result<SignedPdf>]) -> Self {
        let chain = Check::skipped("chain", "the ledger was withheld");
        let claims = match Claims::of(package) {
            Ok(claims) => claims,
            Err(fault) => {
                return Self { failed: vec![Layer::Arithmetic], ..Self::new(chain, Check::of("results", Err(fault))) };
            }
        };
        let faults = presentation::partial::faults(package, reports, &claims);
        let (results, failed) = match faults.is_empty() {
            true => (Check::skipped("results", "not recomputed, since the evidence was withheld"), Vec::new()),
            false => (Check::made("results", "", faults), vec![Layer::Presentation]),
        };
        let (plan_digest, head) = (Some(claims.plan_digest.clone()), Some(claims.ledger.head.clone()));
        Self { failed, plan_digest, head, claimed: Some(claims), ..Self::new(chain, results) }
    }
}

/// Each once, and as a package writes it.
fn digests<'a>(given: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    given.map(|digest| digest.to_ascii_lowercase()).collect()
}

/// Without `recompute`, no comparison or trend report is verified.
pub(super) fn examine(
    package: &Package,
    expected: &Expectations,
    recompute: Option<Recompute<'_>>,
) -> Result<(Verification, Option<Scored>)> {
    let open = |path: &Option<PathBuf>| path.as_deref().map(Trust::open).transpose();
    let (signers, authorities, reviewers) =
        (open(&expected.trust)?, open(&expected.trust_tsa)?, open(&expected.trust_reviewer)?);
    let (is_partial, signing) = (package.is_partial(), Signing::of(package));
    let (signatory, package_digest) = (signing.signatory.as_ref().ok(), package.digest());
    let signer = signatory.map(Signatory::identity);
    let reviewing = Reviewing {
        package_digest: &package_digest,
        package_signer: signer.as_ref(),
        reviewers: reviewers.as_ref(),
        authorities: authorities.as_ref(),
    };
    let (review_checks, reviews) = reviewing.check(&expected.reviews)?;

    let files = match is_partial {
        true => {
            let (listed, kept) = (package.names().count(), package.names().filter(|name| package.holds(name)).count());
            Check::made(
                "files",
                format!("{kept} of {listed} are here, intact; none unlisted"),
                package.check_kept_files(),
            )
        }
        false => Check::made("files", "intact, and none unlisted", package.check_files()),
    };
    let reports =
        presentation::REPORTS.iter().filter(|(name, _)| package.holds(name) || !is_partial && *name == REPORT_FILE);
    let reports: Vec<_> = reports.map(|(name, _)| signing.report(package, name)).collect();
    let report = Kind::of(package).filter(|_| !is_partial);
    let signed_at = signatory.filter(|_| files.faults.is_empty()).map(|signatory| signatory.signed_at);
    let contents = match (is_partial, report) {
        (true, _) => Contents::claimed(package, &reports),
        (false, Some(kind)) => Contents::derived(package, kind, reports.iter().flatten().next(), signed_at, recompute)?,
        (false, None) => Contents::recomputed(package, &reports, signed_at.is_some())?,
    };
    let plan_check = contents.plan_check(&digests(expected.plan_digest.iter().chain(&expected.plan_digests)));
    let head_check = contents.head_check(package, &digests(expected.head.iter().chain(&expected.heads)));
    let Contents { chain, results, reached, mut failed, plan_digest, head, scored, claimed, basis, .. } = contents;
    let mut checks = vec![files, chain];
    checks.extend(signing.checks(&reports, signers.as_ref(), authorities.as_ref()));
    checks.extend([plan_check, head_check]);
    failed.extend(checks.iter().any(|check| check.status == CheckStatus::Failed).then_some(Layer::Seal));
    checks.push(results);
    checks.extend(review_checks);

    let passed = checks.iter().all(|check| check.status != CheckStatus::Failed);
    let overridden = scored.as_ref().map(|scored| scored.plan.mappings.overridden.clone()).unwrap_or_default();
    let added = scored.as_ref().map(|scored| scored.plan.mappings.added()).unwrap_or_default();
    let (scored, claimed) = (scored.filter(|_| passed), claimed.filter(|_| passed));
    let mut layers = LayerResult::all(reached, &failed);
    // Entries hold scores, and no replies to grade.
    let ungraded = layers.iter_mut().filter(|layer| basis == Some(Basis::Entries) && layer.name == Layer::Grading);
    ungraded.for_each(|layer| layer.status = CheckStatus::NotChecked);
    let results = scored.as_ref().map(|scored| &scored.results);
    let verification = Verification {
        newer_rules: results.and_then(|results| results.revision.clone()),
        verified: scored.is_some() || passed && basis.is_some(),
        report,
        recomputed_from: basis.filter(|_| passed),
        partial: claimed.is_some() || passed && report.is_some() && basis.is_none(),
        checks,
        layers,
        rules: results.map(|results| results.rules),
        verdict: results.map(|results| results.verdict),
        intended_use: results.map(|results| results.intended_use),
        custom_gates: results.is_some_and(|results| results.custom_gates),
        weaker_gates: results.is_some_and(|results| results.standard().is_weaker),
        supplied: results.and_then(|results| results.subject.supplied.clone()),
        route: scored.as_ref().and_then(|scored| scored.plan.route()),
        claimed,
        signer,
        timestamp: signatory.and_then(|signatory| Some(signatory.timestamp.as_ref()?.time)),
        package_digest: passed.then_some(package_digest),
        plan_digest,
        head,
        reviews: if passed { reviews } else { Vec::new() },
        overridden,
        added,
        amendments: results.iter().flat_map(|it| &it.reading).flat_map(|it| it.amendments.clone()).collect(),
        only_hash_checked: only_hash_checked(report, basis),
    };
    Ok((verification, scored))
}
