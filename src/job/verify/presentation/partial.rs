//! Holds what people read in a partial copy to the signer's own summary.json, since nothing there can be recomputed.

use serde::Deserialize;
use serde_json::Value;

use super::pages::{self, Facts, Gate};
use super::{REPORTS, attachment_fault, in_file};
use crate::base::error::{Error, Result};
use crate::evidence::package::Package;
use crate::evidence::signing::pades::SignedPdf;
use crate::job::verify::claims::Claims;
use crate::job::verify::differences::{Against, json_in};
use crate::model::estimate::Interval;
use crate::model::figure::Figure;
use crate::model::gate::{Limit, Use};
use crate::model::results::gates::GateStatus;
use crate::model::rules::Rules;
use crate::report::summary::{SUMMARY_FILE, without_private_fields};
use crate::report::viewer::VIEWER_FILE;
use crate::report::{RESULTS_FILE, contract};

const AGAINST: Against = Against { gives: "summary.json gives", is_wording: |_, _| false };

/// `reports` are the PDFs that it holds, in the order of [`REPORTS`].
pub(in crate::job::verify) fn faults(package: &Package, reports: &[Result<SignedPdf>], claims: &Claims) -> Vec<Error> {
    let summary = match json_in(package, SUMMARY_FILE) {
        Ok(summary) => summary,
        Err(fault) => return vec![fault],
    };
    let mut faults = Vec::new();
    if package.holds(VIEWER_FILE) {
        faults.push(
            Error::unverified("no partial copy holds a viewer, which only the ledger can bear out")
                .in_file(VIEWER_FILE),
        );
    }
    if package.holds(RESULTS_FILE) {
        faults.extend(differences(json_in(package, RESULTS_FILE), RESULTS_FILE, &summary));
    }
    let gates = summary["gates"].as_array().into_iter().flatten().filter_map(|each| gate(each, &summary));
    let facts = Facts {
        verdict: claims.verdict,
        is_weaker: claims.standard().is_weaker && summary["rules"] != u32::from(Rules::One),
        reach: (summary["uses"].as_array().filter(|uses| !uses.is_empty()))
            .map(|_| contract::reach(Use::deserialize(&summary["highest_use"]).ok())),
        head: &claims.ledger.head,
        plan_digest: &claims.plan_digest,
        gates: gates.collect(),
        in_names: None,
        has_logo: true,
    };
    for ((file, attached), report) in REPORTS.into_iter().filter(|(file, _)| package.holds(file)).zip(reports) {
        let Ok(report) = report else { continue };
        faults.extend(attachment_fault(package, report, file, attached));
        faults.extend(in_file(package, file, |pdf| pages::faults(pdf, &facts)));
    }
    faults
}

fn differences(results: Result<Value>, file: &str, summary: &Value) -> Vec<Error> {
    match results {
        Ok(results) => AGAINST.faults(file, &without_private_fields(results), summary),
        Err(fault) => vec![fault],
    }
}

/// None for a gate on a figure that this release does not know.
fn gate(gate: &Value, summary: &Value) -> Option<Gate> {
    let in_list = |(list, kind): (&str, &str)| summary[list].as_array()?.iter().find(|part| part[kind] == gate[kind]);
    let apart = [("origins", "origin"), ("libraries", "library"), ("families", "family")].into_iter().find_map(in_list);
    let estimate = &apart.unwrap_or(summary)["figures"][gate["figure"].as_str()?];
    let measured = || {
        let interval = Interval { low: estimate["low"].as_f64()?, high: estimate["high"].as_f64()? };
        Some((estimate["value"].as_f64()?, interval))
    };
    Some(Gate {
        figure: Figure::deserialize(&gate["figure"]).ok()?,
        limit: gate["at_most"].as_f64().map(Limit::AtMost).or(gate["at_least"].as_f64().map(Limit::AtLeast))?,
        status: GateStatus::deserialize(&gate["status"]).ok()?,
        measured: measured(),
    })
}
