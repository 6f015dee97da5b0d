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
mod prose;
mod sentence;
#[cfg(test)]
mod tests;
mod viewer;

use std::thread;

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::evidence::package::Package;
use crate::evidence::signing::certificate::Identity;
use crate::evidence::signing::pades::SignedPdf;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::report::summary::{SUMMARY_FILE, SUMMARY_REPORT_FILE};
use crate::report::viewer::{VIEWER_FILE, Viewer};
use crate::report::{Edition, REPORT_FILE, RESULTS_FILE};
use crate::rules::figures::Scores;
use facts::Run;

pub(super) const LARGEST_EXPORT: u64 = 64 * MIB;
pub(super) const LARGEST_REPORT: u64 = 128 * MIB;
/// Each PDF, and the file that it carries. A package need not have the second.
pub(super) const REPORTS: [(&str, &str); 2] = [(REPORT_FILE, RESULTS_FILE), (SUMMARY_REPORT_FILE, SUMMARY_FILE)];

/// `reports` are in the order of [`REPORTS`].
pub(super) fn faults(
    package: &Package,
    reports: &[Result<SignedPdf>],
    scores: &Scores<'_>,
    results: &Results,
) -> Vec<Error> {
    let signer = match package.check_signature() {
        Ok(signatory) => signatory.identity(),
        Err(fault) => return vec![fault],
    };
    let (run, rules, has_viewer) = (Run::of(scores.plan, results), results.rules, package.holds(VIEWER_FILE));
    thread::scope(|scope| {
        let page = has_viewer.then(|| scope.spawn(|| viewer::ledger_and_shell_faults(package, rules)));
        let mut faults = exports::faults(package, &run);
        faults.extend(report_faults(package, reports, scores.plan, results, &signer));
        if let Some(page) = page {
            let expected = Viewer { scores, results, signer: &signer, edition: Edition::Original };
            faults.extend(viewer::list_faults(package, &run, &expected));
            faults.extend(page.join().expect("reading the page does not panic"));
            // Both readers stop at the same damage.
            faults.dedup_by_key(|fault| fault.one_line());
        }
        faults
    })
}

fn report_faults(
    package: &Package,
    reports: &[Result<SignedPdf>],
    plan: &Plan,
    results: &Results,
    signer: &Identity,
) -> Vec<Error> {
    let mut faults = Vec::new();
    for (report, (file, attached)) in reports.iter().zip(REPORTS) {
        let (Ok(report), Ok(stated)) = (report, package.read(attached, LARGEST_EXPORT)) else { continue };
        if !report.attachment(attached.trim_start_matches("data/")).is_ok_and(|bytes| bytes == stated) {
            faults.push(Error::unverified(format!("its attachment is not {attached}")).in_file(file));
        }
        match package.read(file, LARGEST_REPORT) {
            Ok(pdf) => faults.extend(in_file(file, pages::faults(&pdf, plan, results, &signer.name))),
            Err(fault) => faults.push(fault),
        }
    }
    faults
}

fn in_file(name: &str, causes: Vec<String>) -> Vec<Error> {
    causes.into_iter().map(|cause| Error::unverified(cause).in_file(name)).collect()
}
