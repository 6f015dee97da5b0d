//! The first phase of an incident, for practice. Moves are ruled on as in a test, but nothing is kept and steps never run out.

use super::briefing;
use super::referee::Referee;
use super::staged::Stage;
use super::store::LogStore;
use super::watched::shifted;
use crate::base::error::Result;
use crate::model::ledger::entry::Record;
use crate::protocol::investigation::Briefing;
use crate::protocol::staging::PhaseLogs;
use crate::rules::play::exercise::Exercise;
use crate::rules::play::scenario::Scenario;
use crate::subject::gateway::Seen;

pub(crate) struct Incident<'a> {
    scenario: Scenario<'a>,
    pub(crate) logs: PhaseLogs,
    pub(crate) days: i64,
    pub(crate) briefing: Briefing,
}

impl<'a> Incident<'a> {
    pub(crate) fn new(scenario: Scenario<'a>, stage: &Stage<'_>) -> Result<Self> {
        let (mut store, days) = (LogStore::new(scenario)?, stage.days(scenario.case)?);
        store.load(1, &[])?;
        let briefing = shifted(briefing::for_phase(&scenario, 1, &store)?, days);
        Ok(Self { scenario, logs: stage.logs(&scenario, &store)?, days, briefing })
    }

    /// Answers the product, once `show` has had what a ledger would hold.
    pub(crate) fn see(&self, seen: Seen, show: impl Fn(&Record) -> Result<()>) -> Result<()> {
        let mut exercise = Exercise::of_subject(self.scenario);
        Referee::new(&mut exercise, &self.logs).see(seen, &mut |record, _| show(&record).map(|()| 0))
    }
}
