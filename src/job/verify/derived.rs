//! A comparison or a trend report holds no ledger, so its seal can be checked and its figures cannot.

use super::Contents;
use super::check::Check;
use super::layer::Layer;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::evidence::package::Package;
use crate::evidence::signing::pades::SignedPdf;
use crate::report::REPORT_FILE;
use crate::report::derived::Kind;

const LARGEST_DATA: u64 = 64 * MIB;

impl Contents {
    pub(super) fn derived(package: &Package, kind: Kind, reports: &[Result<SignedPdf>]) -> Self {
        let strays = package.names().filter(|name| !kind.holds(name));
        let mut faults: Vec<Error> =
            strays.map(|name| Error::unverified(format!("it is no part of a {kind} report")).in_file(name)).collect();
        if let (Some(Ok(report)), Ok(data)) = (reports.first(), package.read(&kind.data_file(), LARGEST_DATA)) {
            let differs = !report.attachment(&kind.attachment()).is_ok_and(|attached| attached == data);
            let cause = format!("its attached {} is not {}", kind.attachment(), kind.data_file());
            faults.extend(differs.then(|| Error::unverified(cause).in_file(REPORT_FILE)));
        }
        let failed = Vec::from_iter((!faults.is_empty()).then_some(Layer::Presentation));
        let results = match faults.is_empty() {
            true => Check::skipped("results", "not recomputed, since the packages behind them are not here"),
            false => Check::made("results", "", faults),
        };
        let chain = Check::skipped("chain", &format!("a {kind} report has no ledger"));
        Self {
            chain,
            results,
            reached: Layer::Seal,
            failed,
            plan_digest: None,
            head: None,
            scored: None,
            claimed: None,
        }
    }
}
