//! A register takes each seed once, since a package discloses its seed and the seed gives the keys.

use std::collections::HashSet;
use std::path::Path;

use serde_json::json;

use super::{Recorded, Register};
use crate::base::digest::short_digest;
use crate::base::error::{Error, Result};
use crate::base::json::json_value;
use crate::model::case::content_digest;
use crate::model::plan::Plan;
use crate::rules::series::scorecard::is_drawn_afresh;

/// With a run's plan digest as the salt, no two entries show the same one.
pub(super) fn digest(plan: &Plan, salt: &str) -> Option<String> {
    let seed = plan.file.seed.as_ref().filter(|_| plan.rules.takes_each_seed_once())?;
    Some(short_digest(&json!(["seed", salt, seed])))
}

/// Fails if the register in this folder would refuse a new run of the plan. Gives a warning if it cannot tell.
pub(crate) fn check(folder: &Path, plan: &Plan) -> Result<Option<String>> {
    Register::open_or_new(folder)?.require_new_seed(plan)
}

impl Register {
    pub(super) fn require_new_seed(&self, plan: &Plan) -> Result<Option<String>> {
        let (runs, generates) = (self.runs(), plan.file.suites.iter().any(|suite| suite.generate.is_some()));
        let has_seed =
            |run: &&Recorded<'_>| run.start.seed.is_some() && run.start.seed == digest(plan, &run.start.plan_digest);
        if let Some(run) = runs.iter().find(has_seed).filter(|_| generates) {
            let number = run.start.run;
            let error = Error::input(format!("run {number} had this plan's seed, and a register takes each seed once"))
                .in_file(&self.folder)
                .remedy("give the plan a new random `seed`; a new `nonce` is not enough, since a package discloses its seed");
            return Err(match run.seal {
                Some(_) => error,
                None => error.also(format!("To resume run {number}, give its plan unchanged and its folder as --out.")),
            });
        }
        let generated = generated_cases(plan);
        let has_case = |run: &&Recorded<'_>| {
            let mut cases = run.sealed().into_iter().flat_map(|sealed| &sealed.scorecard.cases);
            cases.any(|case| generated.contains(case.lineage.as_ref().unwrap_or(&case.content)))
        };
        if let Some(run) = runs.iter().find(has_case) {
            let cause =
                format!("run {} had generated cases of this plan, and its package holds their keys", run.start.run);
            return Err(Error::input(cause).in_file(&self.folder).remedy("generate the suite again with a new --seed"));
        }
        let is_unknown = generates
            && runs.iter().all(|run| run.start.seed.is_none())
            && runs.iter().filter_map(Recorded::sealed).any(|run| !run.scorecard.terms.rules.takes_each_seed_once());
        Ok(is_unknown.then(|| {
            "The register's earlier runs did not record their seeds. If this plan's was among them, their packages disclose it: give a new `seed`.".to_owned()
        }))
    }
}

/// A folder that `suite generate` wrote does not record its seed, so its cases stand for it.
fn generated_cases(plan: &Plan) -> HashSet<String> {
    let hunts = plan.hunts.iter().filter(|case| is_drawn_afresh(case.file.source.as_ref()));
    let investigations = plan.investigations.iter().filter(|case| is_drawn_afresh(case.file.source.as_ref()));
    let investigations = investigations.map(|case| {
        let original = case.file.staging.recording.as_ref().and_then(|recording| recording.original.clone());
        original.unwrap_or_else(|| case.content_digest())
    });
    hunts.map(|case| content_digest(json_value(&case.file))).chain(investigations).collect()
}
