//! Holds a stored plan against the files around it.

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::evidence::inputs::INPUTS_FOLDER;
use crate::evidence::inputs::plan_digest;
use crate::evidence::package::Package;
use crate::model::case::checked::Investigation;
use crate::model::case::investigation::Log;
use crate::model::case::logs::Packed;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::LedgerSummary;
use crate::model::plan::Plan;
use crate::report::summary::SUMMARY_REPORT_FILE;
use crate::report::viewer::VIEWER_FILE;
use crate::report::{CASES_FILE, GROUPS_FILE, RENDERED_FILES};
use flate2::bufread::MultiGzDecoder;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

/// An attempt has a request, a reply and an ending, and no entry is shorter than 140 bytes.
const SHORTEST_ATTEMPT: u64 = 3 * 140;
const LARGEST_PACKED_LOG: u64 = 256 * MIB;
const MOST_EXPANSION: u64 = 100;

/// A few lines of a plan can call for millions of attempts. This refuses them before any takes up memory.
pub(super) fn require_room(package: &Package, attempts: usize) -> Result<()> {
    match package.size(LEDGER_FILE).is_some_and(|size| size / SHORTEST_ATTEMPT < attempts as u64) {
        true => Err(Error::unverified(format!("it is too short for the {attempts} attempts that the plan calls for"))
            .in_file(LEDGER_FILE)),
        false => Ok(()),
    }
}

/// Each log must be the one from which its case's event ids were derived.
pub(super) fn log_faults(package: &Package, plan: &Plan) -> Vec<Error> {
    let logs = plan.investigations.iter().flat_map(|case| case.file.logs.iter().chain(&case.file.company));
    let named = logs.map(|log| (format!("{INPUTS_FOLDER}/{}", log.path), log.sha256.as_deref()));
    named
        .filter(|(name, stated)| stated.is_none() || package.listed_digest(name) != *stated)
        .map(|(name, _)| Error::unverified("it is not the log that its case names").in_file(name))
        .collect()
}

/// The inputs must be those that the first entry bound before any call, and nothing else may ride along.
pub(super) fn input_faults(package: &Package, ledger_summary: &LedgerSummary) -> Vec<Error> {
    let opening = &ledger_summary.opening;
    let attachments = ledger_summary
        .batches
        .iter()
        .flat_map(|batch| &batch.attachments)
        .map(|each| (each.path(), each.sha256.as_str()));
    let bound: BTreeMap<String, &str> = opening
        .inputs
        .iter()
        .map(|(name, digest)| (format!("{INPUTS_FOLDER}/{name}"), digest.as_str()))
        .chain(attachments)
        .collect();
    let expected: BTreeSet<&str> =
        bound.keys().map(String::as_str).chain(RENDERED_FILES).chain([LEDGER_FILE]).collect();
    let optional = [SUMMARY_REPORT_FILE, VIEWER_FILE, GROUPS_FILE, CASES_FILE];
    let listed: BTreeSet<&str> = package.names().filter(|name| !optional.contains(name)).collect();
    let fault = |name: &str, cause: &str| Error::unverified(cause).in_file(name);
    let mut faults: Vec<Error> = expected.difference(&listed).map(|name| fault(name, "it is missing")).collect();
    faults.extend(listed.difference(&expected).map(|name| fault(name, "it is no part of this run")));
    let changed =
        bound.iter().filter(|(name, digest)| package.listed_digest(name).is_some_and(|listed| listed != **digest));
    faults.extend(changed.map(|(name, _)| fault(name, "it is not the input that the ledger binds")));
    if plan_digest(&opening.inputs) != opening.plan_digest {
        faults.push(fault(LEDGER_FILE, "the plan digest in entry 0 is not that of its inputs"));
    }
    faults
}

/// A case's logs, unless one unpacks to far more than logs do.
pub(crate) fn logs_of(package: &Package, case: &Investigation) -> Result<Vec<Packed>> {
    let read = |log: &Log| {
        let gzip = package.read(&format!("{INPUTS_FOLDER}/{}", log.path), LARGEST_PACKED_LOG)?;
        let most = MOST_EXPANSION * gzip.len() as u64;
        let unpacked = std::io::copy(&mut MultiGzDecoder::new(&gzip[..]).take(most), &mut std::io::sink());
        let unpacked_bytes =
            unpacked.ok().filter(|bytes| *bytes < most).ok_or_else(|| Error::unverified("a log cannot be unpacked"))?;
        let (sha256, lines) = (log.sha256.clone().unwrap_or_default(), log.lines.unwrap_or_default());
        Ok(Packed { gzip: gzip.into(), sha256, lines, unpacked_bytes })
    };
    case.file.logs.iter().map(read).collect()
}
