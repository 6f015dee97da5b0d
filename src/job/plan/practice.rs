//! A plan with one practice incident in place of its own cases, which are never read.

use std::path::Path;

use super::{LARGEST_PLAN, read_with};
use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::input::files::open_document;
use crate::model::plan::Plan;
use crate::model::plan::file::{Budget, PlanFile, SuiteEntry};
use crate::model::plan::generate::GenerateOptions;

/// So that it is staged in seconds.
const MOST_EVENTS: u64 = 20_000;

pub(crate) fn open(path: &Path) -> Result<Plan> {
    let document = open_document(path, LARGEST_PLAN)?;
    if document.yaml::<PlanFile>()?.subject.gateway.is_none() {
        let remedy = "add `stage` and `gateway` to a subject of kind `http` or `offline`";
        return Err(document.blame(Flaw::new(&["subject"], "the subject has no gateway", remedy)));
    }
    // Drawn, and not derived, so that it tells nothing of the plan's seed.
    let mut seed = [0; 16];
    getrandom::fill(&mut seed).map_err(Error::failed)?;
    read_with(&document, |file| {
        // The organisation decides which tables there are. The user's own storylines, rules and logs are the test's.
        let own = file.suites.iter().filter_map(|suite| suite.generate.as_ref()).find(|it| it.investigations > 0);
        let order = GenerateOptions {
            investigations: 1,
            events: Some(own.and_then(|own| own.events).map_or(MOST_EVENTS, |events| events.min(MOST_EVENTS))),
            organisation: own.and_then(|own| own.organisation.clone()),
            ..GenerateOptions::default()
        };
        file.suites = vec![SuiteEntry { generate: Some(order), path: None, allow_tlp: None }];
        (file.seed, file.nonce, file.budget) = (Some(hex::encode(seed)), None, Budget::default());
    })
}
