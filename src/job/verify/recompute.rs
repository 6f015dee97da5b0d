//! Scores a package's ledger again, and compares the result with everything that the package claims.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read};

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::json_limits::{is_crowded, require_plain};
use crate::base::text::clip;
use crate::evidence::inputs::stored_plan;
use crate::evidence::inputs::{INPUTS_FOLDER, plan_digest};
use crate::evidence::ledger::observe;
use crate::evidence::ledger::walk;
use crate::evidence::package::Package;
use crate::evidence::signing::pades::SignedPdf;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::LedgerSummary;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::rules::Rules;
use crate::report::summary::{SUMMARY_FILE, SUMMARY_REPORT_FILE};
use crate::report::viewer::VIEWER_FILE;
use crate::report::{self, RENDERED_FILES, REPORT_FILE, RESULTS_FILE};
use crate::rules::assess::assess;
use crate::rules::figures::Scores;
use crate::rules::play::schedule::Schedule;
use serde::Deserialize;

const LARGEST_RESULTS: u64 = 64 * MIB;
const MOST_DIFFERENCES: usize = 20;
/// Each PDF, and the file that it carries. A package need not have the second.
pub(super) const REPORTS: [(&str, &str); 2] = [(REPORT_FILE, RESULTS_FILE), (SUMMARY_REPORT_FILE, SUMMARY_FILE)];

pub(super) struct Recomputed {
    pub(super) frame: LedgerSummary,
    pub(super) faults: Vec<Error>,
    pub(super) scored: Option<(Plan, Results)>,
}

/// `reports` are in the order of [`REPORTS`]. Fails if the chain is not whole. Of a package that is not sound, only the chain is read.
pub(super) fn recompute(package: &Package, reports: &[Result<SignedPdf>], is_sound: bool) -> Result<Recomputed> {
    let only_chain = |faults: Vec<Error>| {
        let frame = package.with_reader(LEDGER_FILE, |ledger| walk(ledger, |_, _| Ok(())))?;
        Ok(Recomputed { frame, faults, scored: None })
    };
    if !is_sound {
        return only_chain(Vec::new());
    }
    let Some(rules) = stated_rules(package)? else { return only_chain(Vec::new()) };
    let scored = stored_plan(rules, |name, limit| package.read(name, limit)).and_then(|plan| {
        let schedule = Schedule::of(&plan);
        super::inputs::require_room(package, &schedule)?;
        let scores = Scores::new(&plan, package.with_reader(LEDGER_FILE, |ledger| observe(schedule, ledger))?);
        let (frame, results) = (scores.observed.frame.clone(), assess(&scores));
        drop(scores);
        Ok((frame, plan, results))
    });
    let (frame, plan, results) = match scored {
        Ok(scored) => scored,
        Err(fault) => return only_chain(vec![fault]),
    };
    let mut faults = input_faults(package, &frame);
    for (name, expected) in report::exports(&plan, &results) {
        faults.extend(export_faults(package, name, &expected));
        for (report, (file, _)) in reports.iter().zip(REPORTS).filter(|(_, (_, attached))| *attached == name) {
            let attached = name.trim_start_matches("data/");
            let differs =
                |report: &SignedPdf| !report.attachment(attached).is_ok_and(|bytes| bytes == expected.as_bytes());
            faults.extend(report.as_ref().is_ok_and(differs).then(|| {
                Error::unverified(format!("its attached {attached} is not what the ledger gives")).in_file(file)
            }));
        }
    }
    Ok(Recomputed { frame, faults, scored: Some((plan, results)) })
}

/// None if the first entry is damaged. Rules from a later release are no sign of forgery, so they are a failure to do the job.
fn stated_rules(package: &Package) -> Result<Option<Rules>> {
    let mut first = Vec::new();
    let read = package.with_reader(LEDGER_FILE, |ledger| {
        ledger.take(LARGEST_RESULTS).read_until(b'\n', &mut first).map_err(Error::unverified)
    });
    let opening: Value = read
        .ok()
        .filter(|_| require_plain(&first).is_ok())
        .and_then(|_| serde_json::from_slice(&first).ok())
        .unwrap_or_default();
    let unknown = |field: &str, stated: u64| {
        Error::failed(format!("the package has {field} {stated}, which this release does not know"))
            .remedy("verify it with the release that made it, or a later one")
    };
    if let Some(format) = opening["body"]["format"].as_u64().filter(|format| *format != 1) {
        return Err(unknown("format", format));
    }
    let rules = &opening["body"]["rules"];
    rules.as_u64().map(|stated| Rules::deserialize(rules).map_err(|_| unknown("rules", stated))).transpose()
}

/// The inputs must be those that the first entry bound before any call, and nothing else may ride along.
fn input_faults(package: &Package, frame: &LedgerSummary) -> Vec<Error> {
    let opening = &frame.opening;
    let attachments =
        frame.batches.iter().flat_map(|batch| &batch.attachments).map(|each| (each.path(), each.sha256.as_str()));
    let bound: BTreeMap<String, &str> = opening
        .inputs
        .iter()
        .map(|(name, digest)| (format!("{INPUTS_FOLDER}/{name}"), digest.as_str()))
        .chain(attachments)
        .collect();
    let expected: BTreeSet<&str> =
        bound.keys().map(String::as_str).chain(RENDERED_FILES).chain([LEDGER_FILE]).collect();
    let listed: BTreeSet<&str> =
        package.names().filter(|name| ![SUMMARY_REPORT_FILE, VIEWER_FILE].contains(name)).collect();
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

fn export_faults(package: &Package, name: &str, expected: &str) -> Vec<Error> {
    let claimed = match package.read(name, LARGEST_RESULTS) {
        Ok(claimed) if claimed == expected.as_bytes() => return Vec::new(),
        Ok(claimed) => String::from_utf8_lossy(&claimed).into_owned(),
        Err(fault) => return vec![fault],
    };
    let mut found = Vec::new();
    if !is_crowded(&claimed)
        && let (Ok(claimed), Ok(expected)) = (serde_json::from_str(&claimed), serde_json::from_str(expected))
    {
        differences("", &claimed, &expected, &mut found);
    }
    if !found.is_empty() {
        return found.into_iter().map(|difference| Error::unverified(difference).in_file(name)).collect();
    }
    let same = claimed.lines().zip(expected.lines()).take_while(|(claimed, expected)| claimed == expected).count();
    let line = |text: &str| clip(text.lines().nth(same).unwrap_or_default(), 200).to_owned();
    let cause = format!("it says `{}`, and the ledger gives `{}`", line(&claimed), line(expected));
    vec![Error::unverified(cause).in_file(name).on_line(same as u64 + 1)]
}

/// Names each value that differs. An item of a list goes by its figure or id.
fn differences(path: &str, claimed: &Value, expected: &Value, found: &mut Vec<String>) {
    if found.len() >= MOST_DIFFERENCES {
        return;
    }
    let inside = |step: &str| if path.is_empty() { step.to_owned() } else { format!("{path} > {}", clip(step, 100)) };
    match (claimed, expected) {
        (Value::Object(ours), Value::Object(theirs)) => {
            for name in theirs.keys().chain(ours.keys().filter(|name| !theirs.contains_key(*name))) {
                differences(&inside(name), &claimed[name], &expected[name], found);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            for (position, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                let name = theirs["figure"]
                    .as_str()
                    .or(theirs["id"].as_str())
                    .map_or_else(|| position.to_string(), str::to_owned);
                differences(&inside(&name), ours, theirs, found);
            }
        }
        _ if claimed == expected => {}
        _ => found.push(format!(
            "{path} is given as {}, and the ledger gives {}",
            clip(&claimed.to_string(), 100),
            clip(&expected.to_string(), 100)
        )),
    }
}
