//! Holds what people and programs read against the results that were recomputed.
//!
//! Facts must be the same, and wording is free. An export or the viewer's data is laid beside the one that this
//! release would write, field by field. Where `prose` says that a field is our wording, this release's text is never
//! looked at: `sentence` holds the package's own to the `facts` of the item that it is about.

mod compare;
mod exports;
mod facts;
mod html;
mod list;
mod pages;
pub(super) mod partial;
mod phrases;
mod prose;
mod sentence;
#[cfg(test)]
mod tests;
mod viewer;

use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::evidence::package::Package;
use crate::evidence::signing::certificate::Identity;
use crate::evidence::signing::pades::SignedPdf;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::rules::Rules;
use crate::report::derived::{Kind, Stated};
use crate::report::summary::{SUMMARY_FILE, SUMMARY_REPORT_FILE};
use crate::report::viewer::{VIEWER_FILE, Viewer};
use crate::report::{Edition, REPORT_FILE, RESULTS_FILE};
use crate::rules::figures::Scores;
use facts::Run;

pub(super) const LARGEST_REPORT: u64 = 128 * MIB;
/// Each PDF, and the file that it carries. A package need not have the second.
pub(super) const REPORTS: [(&str, &str); 2] = [(REPORT_FILE, RESULTS_FILE), (SUMMARY_REPORT_FILE, SUMMARY_FILE)];

/// Those that need no results, and so can be sought while the ledger is graded.
pub(super) fn page_faults(package: &Package, rules: Rules) -> Vec<Error> {
    if package.holds(VIEWER_FILE) { viewer::ledger_and_shell_faults(package, rules) } else { Vec::new() }
}

/// `reports` are in the order of [`REPORTS`].
pub(super) fn faults(
    package: &Package,
    reports: &[Result<SignedPdf>],
    scores: &Scores<'_>,
    results: &Results,
    page_faults: Vec<Error>,
) -> Vec<Error> {
    let signer = match package.check_signature() {
        Ok(signatory) => signatory.identity(),
        Err(fault) => return vec![fault],
    };
    let run = Run::of(scores.plan, results);
    let expected = Viewer { scores, results, signer: &signer, edition: Edition::Original };
    let (of_files, of_lists) = rayon::join(
        || [exports::faults(package, &run, scores), report_faults(package, reports, scores.plan, results, &signer)],
        || if package.holds(VIEWER_FILE) { viewer::list_faults(package, &run, &expected) } else { Vec::new() },
    );
    let mut faults = [of_files.concat(), of_lists, page_faults].concat();
    // Both readers of the page stop at the same damage.
    faults.dedup_by_key(|fault| fault.one_line());
    faults
}

fn report_faults(
    package: &Package,
    reports: &[Result<SignedPdf>],
    plan: &Plan,
    results: &Results,
    signer: &Identity,
) -> Vec<Error> {
    let (mut faults, facts) = (Vec::new(), pages::Facts::of(plan, results, &signer.name));
    for (report, (file, attached)) in reports.iter().zip(REPORTS) {
        let Ok(report) = report else { continue };
        faults.extend(attachment_fault(package, report, file, attached));
        faults.extend(in_file(package, file, |pdf| pages::faults(pdf, &facts)));
    }
    faults
}

/// Of a comparison or a trend. With nothing `stated`, its pages need only be those of its own data.
pub(super) fn derived_faults(package: &Package, kind: Kind, report: &SignedPdf, stated: &Stated) -> Vec<Error> {
    let data = kind.data_file();
    let Some(digest) = package.listed_digest(&data) else { return Vec::new() };
    let mut faults = Vec::from_iter(attachment_fault(package, report, REPORT_FILE, &data));
    faults.extend(in_file(package, REPORT_FILE, |pdf| phrases::faults(pdf, kind, digest, stated)));
    faults
}

/// It goes by the manifest, since a partial copy may lack the file itself.
fn attachment_fault(package: &Package, report: &SignedPdf, file: &str, attached: &str) -> Option<Error> {
    let digest = report.attachment(attached.trim_start_matches("data/")).ok().map(sha256_hex);
    (digest.is_none() || digest.as_deref() != package.listed_digest(attached))
        .then(|| Error::unverified(format!("its attachment is not {attached}")).in_file(file))
}

fn in_file(package: &Package, name: &str, causes: impl FnOnce(&[u8]) -> Vec<String>) -> Vec<Error> {
    match package.read(name, LARGEST_REPORT) {
        Ok(pdf) => causes(&pdf).into_iter().map(|cause| Error::unverified(cause).in_file(name)).collect(),
        Err(fault) => vec![fault],
    }
}
