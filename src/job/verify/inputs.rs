//! Holds a stored plan against the files around it.

use crate::base::error::{Error, Result};
use crate::evidence::inputs::INPUTS_FOLDER;
use crate::evidence::package::Package;
use crate::model::ledger::LEDGER_FILE;
use crate::model::plan::Plan;
use crate::rules::play::schedule::Schedule;

/// An attempt has a request, a reply and an ending, and no entry is shorter than 140 bytes.
const SHORTEST_ATTEMPT: u64 = 3 * 140;

/// A few lines of a plan can call for millions of attempts. This refuses them before any takes up memory.
pub(super) fn require_room(package: &Package, schedule: &Schedule<'_>) -> Result<()> {
    let attempts = schedule.attempts();
    match package.size(LEDGER_FILE).is_some_and(|size| size / SHORTEST_ATTEMPT < attempts as u64) {
        true => Err(Error::unverified(format!("it is too short for the {attempts} attempts that the plan calls for"))
            .in_file(LEDGER_FILE)),
        false => Ok(()),
    }
}

/// No log is unpacked, but each must be the one from which its case's event ids were derived.
pub(super) fn log_faults(package: &Package, plan: &Plan) -> Vec<Error> {
    let logs = plan.investigations.iter().flat_map(|case| &case.file.logs);
    let named = logs.map(|log| (format!("{INPUTS_FOLDER}/{}", log.path), log.sha256.as_deref()));
    named
        .filter(|(name, stated)| stated.is_none() || package.listed_digest(name) != *stated)
        .map(|(name, _)| Error::unverified("it is not the log that its case names").in_file(name))
        .collect()
}
