//! From a closed ledger to a signed package. Each step can be repeated after a crash.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use chrono::Utc;

use crate::base::error::{Error, Result};
use crate::base::output::{stream_over, write_over};
use crate::evidence::bag::{self, Measured};
use crate::evidence::inputs::{INPUTS_FOLDER, Inputs};
use crate::evidence::ledger::{observe, stopped};
use crate::evidence::signing::pades;
use crate::evidence::signing::signer::Signer;
use crate::model::ledger::LEDGER_FILE;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::report::summary::{self, SUMMARY_REPORT_FILE};
use crate::report::viewer::{VIEWER_FILE, Viewer};
use crate::report::{self, Edition};
use crate::rules::assess::assess;
use crate::rules::figures::Scores;
use crate::rules::play::schedule::Schedule;
use crate::rules::stopping::StopRule;

pub(super) fn read_ledger(folder: &Path) -> Result<BufReader<File>> {
    let path = folder.join(LEDGER_FILE);
    File::open(&path).map(BufReader::new).map_err(Error::reading(&path))
}

/// Scores the ledger as it is on disk, exactly as `verify` will.
pub(super) fn seal(plan: &Plan, inputs: &Inputs, folder: &Path, signer: &Signer) -> Result<Results> {
    let ledger = folder.join(LEDGER_FILE);
    let cut = StopRule::of(plan).map(|rule| stopped(&rule, read_ledger(folder)?)).transpose()?.flatten();
    let observed = observe(cut.unwrap_or_else(|| Schedule::of(plan)), read_ledger(folder)?)?;
    super::answers::attachments::settle(folder, &observed.ledger_summary.batches)?;
    let scores = Scores::new(plan, observed);
    let results = assess(&scores);
    let now = Utc::now();
    signer.require_valid_at(now)?;
    for (name, bytes) in &inputs.files {
        write_over(&folder.join(INPUTS_FOLDER).join(name), bytes)?;
    }
    for (name, text) in report::exports(plan, &results) {
        write_over(&folder.join(name), text.as_bytes())?;
    }
    if plan.rules.lists_attempts() {
        stream_over(&folder.join(report::CASES_FILE), |table| report::attempts::write(&scores, table))?;
    }
    write_over(&folder.join(report::GUIDE_FILE), report::guide(&results).as_bytes())?;
    let viewer = Viewer { scores: &scores, results: &results, signer: &signer.identity(), edition: Edition::Original };
    let mut lines = Measured::open(folder, LEDGER_FILE)?;
    stream_over(&folder.join(VIEWER_FILE), |page| {
        let lines = &mut BufReader::with_capacity(1 << 16, &mut lines);
        viewer.write(&|case| Some(case.logs.clone()), ledger.metadata()?.len(), lines, page)
    })?;
    let for_sharing = summary::report_is_private(&scores, &results).then_some((SUMMARY_REPORT_FILE, Edition::Summary));
    for (name, edition) in [(report::REPORT_FILE, Edition::Original)].into_iter().chain(for_sharing) {
        let report = report::report(&scores, &results, &signer.identity(), edition)?;
        write_over(&folder.join(name), &pades::sign(&report, signer, now)?)?;
    }
    bag::seal_with(folder, signer, now, &[("External-Identifier", results.plan_digest.clone())], Some(lines))?;
    Ok(results)
}
