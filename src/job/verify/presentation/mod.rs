//! Holds what people and programs read against the results that were recomputed.

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::evidence::package::Package;
use crate::evidence::signing::pades::SignedPdf;
use crate::model::results::Results;
use crate::report::summary::{SUMMARY_FILE, SUMMARY_REPORT_FILE};
use crate::report::{self, REPORT_FILE, RESULTS_FILE};
use crate::rules::figures::Scores;

const LARGEST_EXPORT: u64 = 64 * MIB;
/// Each PDF, and the file that it carries. A package need not have the second.
pub(super) const REPORTS: [(&str, &str); 2] = [(REPORT_FILE, RESULTS_FILE), (SUMMARY_REPORT_FILE, SUMMARY_FILE)];

/// `reports` are in the order of [`REPORTS`].
pub(super) fn faults(
    package: &Package,
    reports: &[Result<SignedPdf>],
    scores: &Scores<'_>,
    results: &Results,
) -> Vec<Error> {
    let mut faults = Vec::new();
    for (name, expected) in report::exports(scores.plan, results) {
        let is_same = || package.read(name, LARGEST_EXPORT).is_ok_and(|claimed| claimed == expected.as_bytes());
        if ![RESULTS_FILE, SUMMARY_FILE].contains(&name) && !is_same() {
            faults.push(Error::unverified("it is not what the ledger gives").in_file(name));
        }
    }
    for (report, (file, attached)) in reports.iter().zip(REPORTS) {
        let (Ok(report), Ok(stated)) = (report, package.read(attached, LARGEST_EXPORT)) else { continue };
        if !report.attachment(attached.trim_start_matches("data/")).is_ok_and(|bytes| bytes == stated) {
            faults.push(Error::unverified(format!("its attachment is not {attached}")).in_file(file));
        }
    }
    faults
}
