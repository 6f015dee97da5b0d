//! Reads the plain investigations alone, from a ledger that need not be closed.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::amendments::Amendments;
use super::investigation::{AttemptKind, InvestigationAttempt};
use crate::base::error::Result;
use crate::model::condition::Condition;
use crate::model::ledger::entry::Entry;
use crate::model::ledger::fault;
use crate::protocol::settings::Settings;
use crate::rules::play::schedule::Schedule;

/// The subject's that have ended. `walk` shows its argument each entry in turn.
pub(crate) fn ended_so_far<'a>(
    schedule: &Schedule<'a>,
    walk: impl FnOnce(&mut dyn FnMut(Entry) -> Result<()>) -> Result<()>,
) -> Result<Vec<InvestigationAttempt<'a>>> {
    let plain = schedule.investigations.iter().filter(|scenario| scenario.condition == Condition::Plain);
    let planned: HashMap<String, _> = plain.map(|scenario| (scenario.attempt(), *scenario)).collect();
    let mut begun: IndexMap<&str, InvestigationAttempt<'a>> = IndexMap::new();
    let mut take = |Entry { seq, attempt, record, .. }, subject: &Settings| {
        let Some((id, scenario)) = attempt.and_then(|id| planned.get_key_value(&id)) else { return Ok(()) };
        let attempt =
            begun.entry(id.as_str()).or_insert_with(|| InvestigationAttempt::new(*scenario, AttemptKind::Subject));
        attempt.take(seq, record, subject).map_err(|what| fault(seq, what))
    };
    let mut amendments = Amendments::new(schedule);
    walk(&mut |entry| amendments.pass(entry, &mut take))?;
    Ok(begun.into_values().filter(|attempt| attempt.ending.is_some()).collect())
}
