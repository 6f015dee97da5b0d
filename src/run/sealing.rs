//! From a closed ledger to a signed package. Each step can be repeated after a crash.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use chrono::Utc;

use crate::assess::{Results, assess};
use crate::catalog::attack::BUILT_IN_JSON;
use crate::error::{Error, Result};
use crate::input::json::require_plain;
use crate::ledger::LEDGER_FILE;
use crate::output::{stream_over, write_over};
use crate::plan::Plan;
use crate::plan::stored::{CASES_INPUT, INPUTS_FOLDER, Inputs};
use crate::render::summary::{self, SUMMARY_REPORT_FILE};
use crate::render::viewer::{VIEWER_FILE, Viewer};
use crate::render::{self, Edition};
use crate::score::figures::Scores;
use crate::score::observe::observe;
use crate::seal::{LARGEST_PACKAGE, MOST_ENTRIES, Signer, bag, pades};

/// The plan's inputs, unless `verify` would refuse them. To learn that at the end would waste the run.
pub(crate) fn sealable_inputs(plan: &Plan) -> Result<Inputs> {
    const OTHER_ENTRIES: usize = 100;
    let inputs = plan.inputs();
    let bytes: u64 = inputs.files.values().map(|file| file.len() as u64).sum();
    if inputs.files.len() + OTHER_ENTRIES > MOST_ENTRIES || bytes > LARGEST_PACKAGE / 2 {
        return Err(Error::input("the cases and their logs would not leave room for the ledger in one package")
            .remedy("split the suite between several plans"));
    }
    for (name, bytes) in &inputs.files {
        let checked = match name.as_str() {
            CASES_INPUT => bytes.split(|byte| *byte == b'\n').try_for_each(require_plain),
            "attack.json" if bytes[..] == *BUILT_IN_JSON.as_bytes() => Ok(()),
            name if name.ends_with(".json") => require_plain(bytes),
            _ => Ok(()),
        };
        let refuse = |cause| Error::input(format!("a package's {name} could not be verified: {cause}"));
        checked.map_err(|cause| refuse(cause).remedy("shorten the largest case or mapping"))?;
    }
    Ok(inputs)
}

/// Scores the ledger as it is on disk, exactly as `verify` will.
pub(super) fn seal(plan: &Plan, inputs: &Inputs, folder: &Path, signer: &Signer) -> Result<Results> {
    let ledger = folder.join(LEDGER_FILE);
    let observed = observe(plan.schedule(), BufReader::new(File::open(&ledger).map_err(Error::reading(&ledger))?))?;
    super::answers::attachments::settle(folder, &observed.frame.batches)?;
    let scores = Scores::new(plan, observed);
    let results = assess(&scores);
    let now = Utc::now();
    signer.require_valid_at(now)?;
    for (name, bytes) in &inputs.files {
        write_over(&folder.join(INPUTS_FOLDER).join(name), bytes)?;
    }
    for (name, text) in render::exports(plan, &results) {
        write_over(&folder.join(name), text.as_bytes())?;
    }
    write_over(&folder.join(render::GUIDE_FILE), render::guide(&results).as_bytes())?;
    let viewer = Viewer { scores: &scores, results: &results, signer: &signer.identity(), edition: Edition::Original };
    stream_over(&folder.join(VIEWER_FILE), |page| {
        let lines = File::open(&ledger)?;
        viewer.write(lines.metadata()?.len(), &mut BufReader::with_capacity(1 << 16, lines), page)
    })?;
    let for_sharing =
        summary::report_tells_of_cases(&scores, &results).then_some((SUMMARY_REPORT_FILE, Edition::Summary));
    for (name, edition) in [(render::REPORT_FILE, Edition::Original)].into_iter().chain(for_sharing) {
        let report = render::report(&scores, &results, &signer.identity(), edition)?;
        write_over(&folder.join(name), &pades::sign(&report, signer, now)?)?;
    }
    bag::seal(folder, signer, now, &[("External-Identifier", results.plan_digest.clone())])?;
    Ok(results)
}
