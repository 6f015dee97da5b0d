//! Scores a package's ledger again, and compares the result with everything that the package claims.

use std::io::{BufRead, Read};
use std::thread;

use serde_json::Value;

use super::layer::Layer;
use super::{arithmetic, inputs, presentation};
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::json_limits::require_plain;
use crate::evidence::inputs::stored_plan;
use crate::evidence::ledger::observe;
use crate::evidence::ledger::{stopped, walk};
use crate::evidence::package::Package;
use crate::evidence::signing::pades::SignedPdf;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::LedgerSummary;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::rules::Rules;
use crate::rules::assess::assess;
use crate::rules::figures::Scores;
use crate::rules::play::schedule::Schedule;
use crate::rules::revision::revise;
use crate::rules::stopping::StopRule;
use serde::Deserialize;

const LONGEST_OPENING: u64 = 64 * MIB;

pub(super) struct Recomputed {
    pub(super) ledger_summary: LedgerSummary,
    /// The last layer that was checked.
    pub(super) reached: Layer,
    pub(super) faults: Vec<(Layer, Error)>,
    pub(super) scored: Option<Scored>,
}

pub(in crate::job) struct Scored {
    pub(super) plan: Plan,
    pub(super) results: Results,
}

/// Fails if the chain is not whole. Of a package that is not sound, only the chain is read.
pub(super) fn recompute(package: &Package, reports: &[Result<SignedPdf>], is_sound: bool) -> Result<Recomputed> {
    let only_chain = |fault: Option<Error>| {
        let ledger_summary = package.with_reader(LEDGER_FILE, |ledger| walk(ledger, |_, _| Ok(())))?;
        let reached = if fault.is_some() { Layer::Grading } else { Layer::Seal };
        Ok(Recomputed {
            ledger_summary,
            reached,
            faults: fault.map(|fault| (reached, fault)).into_iter().collect(),
            scored: None,
        })
    };
    let Some(rules) = is_sound.then(|| stated_rules(package)).transpose()?.flatten() else { return only_chain(None) };
    thread::scope(|scope| {
        let page = scope.spawn(move || presentation::page_faults(package, rules));
        let plan = match stored_plan(rules, |name, limit| package.read(name, limit)) {
            Ok(plan) => plan,
            Err(fault) => return only_chain(Some(fault)),
        };
        let scores = match grade(package, &plan) {
            Ok(scores) => scores,
            Err(fault) => return only_chain(Some(fault)),
        };
        let (ledger_summary, mut results) = (scores.observed.ledger_summary.clone(), assess(&scores));
        let page_faults = page.join().expect("reading the page does not panic");
        let by_layer = [
            (
                Layer::Seal,
                [inputs::log_faults(package, &plan), inputs::input_faults(package, &ledger_summary)].concat(),
            ),
            (Layer::Arithmetic, arithmetic::faults(package, &results)),
            (Layer::Presentation, presentation::faults(package, reports, &scores, &results, page_faults)),
        ];
        let faults: Vec<_> =
            by_layer.into_iter().flat_map(|(layer, faults)| faults.into_iter().map(move |it| (layer, it))).collect();
        results.revision = revise(scores, &results, |case| inputs::logs_of(package, case));
        Ok(Recomputed { ledger_summary, reached: Layer::Presentation, faults, scored: Some(Scored { plan, results }) })
    })
}

/// Takes the recorded replies through the plan's rules again.
pub(super) fn grade<'a>(package: &Package, plan: &'a Plan) -> Result<Scores<'a>> {
    let cut = StopRule::of(plan).map(|rule| {
        inputs::require_room(package, rule.batches()[0].len())?;
        package.with_reader(LEDGER_FILE, |ledger| stopped(&rule, ledger))
    });
    let schedule = cut.transpose()?.flatten().unwrap_or_else(|| Schedule::of(plan));
    inputs::require_room(package, schedule.attempts())?;
    Ok(Scores::new(plan, package.with_reader(LEDGER_FILE, |ledger| observe(schedule, ledger))?))
}

/// None if the first entry is damaged. Rules from a later release are no sign of forgery, so they are a failure to do the job.
fn stated_rules(package: &Package) -> Result<Option<Rules>> {
    let mut first = Vec::new();
    let read = package.with_reader(LEDGER_FILE, |ledger| {
        ledger.take(LONGEST_OPENING).read_until(b'\n', &mut first).map_err(Error::unverified)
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
