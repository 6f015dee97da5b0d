//! Narrows a plan to the cases that failed in an earlier run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::verify::verified::VerifiedPackage;
use crate::base::error::{Error, Result};
use crate::base::json::json_value;
use crate::base::private;
use crate::model::case::content_digest;
use crate::model::case::hunt::Hunt;
use crate::model::case::read::Case;
use crate::model::condition::Condition;
use crate::model::plan::Plan;
use crate::model::plan::rerun::Rerun;
use crate::report::wording::count;
use crate::rules::figures::Scores;
use crate::rules::play::schedule::Schedule;
use crate::rules::series::failures::{limits, passes};

/// By a case's content, the conditions under which it failed. A hunt has none.
type Failed = HashMap<String, BTreeSet<Condition>>;

/// Gives the number of cases that are left. It fails unless the plan would put every failure again.
pub(crate) fn narrow(plan: &mut Plan, earlier: &Path) -> Result<usize> {
    // It holds the keys to these very cases.
    private::note(earlier);
    private::note_place_of(earlier);
    let package = VerifiedPackage::open(earlier)?;
    let failed = failures(&package.revised_scores()?);
    if failed.is_empty() {
        return Err(Error::input("no case failed in this run").in_file(earlier).remedy("leave out --only-failed"));
    }
    let (hunts, investigations) = (std::mem::take(&mut plan.hunts), std::mem::take(&mut plan.investigations));
    let hunts = hunts.into_iter().map(|case| (digest_of(&case), Case::Hunt(case.into())));
    let investigations = investigations.into_iter().map(|it| (it.content_digest(), Case::Investigation(it.into())));
    let (mut found, mut twins) = (HashSet::new(), BTreeMap::new());
    for (content, case) in hunts.chain(investigations) {
        let Some(conditions) = failed.get(&content) else { continue };
        let of_twins = BTreeSet::from_iter(conditions.iter().copied().filter(|it| *it != Condition::Plain));
        twins.extend((!of_twins.is_empty()).then(|| (case.id().to_owned(), of_twins)));
        found.insert(content);
        plan.add(case);
    }
    if found.len() < failed.len() {
        let (lacking, all) = (failed.len() - found.len(), count(failed.len(), "case"));
        return Err(Error::input(format!("the plan lacks {lacking} of the {all} that failed in this run"))
            .in_file(earlier)
            .remedy("give a plan with that run's `seed`, `nonce` and `suites`, and use the release that made it"));
    }
    let wanted: usize = twins.values().map(BTreeSet::len).sum();
    // Nothing can be projected from failures alone.
    plan.file.workload = None;
    plan.file.rerun = Some(Rerun { of: package.package.digest(), twins });
    let (schedule, cases) = (Schedule::of(plan), plan.hunts.len() + plan.investigations.len());
    if schedule.investigations.iter().filter(|it| it.trial == 1).count() + schedule.hunts().count() < cases + wanted {
        return Err(Error::input("the plan would not put all that failed in this run again").in_file(earlier).remedy(
            "give it that run's `intended_use`, `gates`, `investigation` and `hunt`, and a `budget` that covers them",
        ));
    }
    Ok(cases)
}

fn digest_of(hunt: &Hunt) -> String {
    content_digest(json_value(&hunt.file))
}

/// A gap counts, since it has yet to show a pass.
fn failures(scores: &Scores<'_>) -> Failed {
    let (mut hunts, mut investigations) = (HashMap::new(), HashMap::new());
    for (metric, limit) in limits(&scores.plan.gates) {
        for row in metric.rows(scores).iter().filter(|row| passes(limit, row.sample) != Some(true)) {
            let attempts = row.attempts.iter().map(|at| scores.observed.attempts[*at].case);
            hunts.extend(attempts.map(|case| (&case.file.id, case)));
            for scenario in row.investigations.iter().map(|at| scores.observed.investigations[*at].scenario()) {
                let (_, conditions) =
                    investigations.entry(&scenario.case.file.id).or_insert((scenario.case, BTreeSet::new()));
                conditions.insert(scenario.condition);
            }
        }
    }
    let mut failed = Failed::from_iter(hunts.into_values().map(|case| (digest_of(case), BTreeSet::new())));
    for (case, conditions) in investigations.into_values() {
        failed.entry(case.content_digest()).or_default().extend(conditions);
    }
    failed
}
