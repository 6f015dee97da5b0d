//! Reads a closed ledger against its plan: one ending for each planned attempt, worked out again from the replies.

mod amendments;
pub(crate) mod calls;
pub(crate) mod hunt;
pub(crate) mod investigation;
pub(crate) mod plain;
mod service;

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::play::schedule::Schedule;
use crate::base::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::ledger::entry::{Entry, LedgerSummary, Record};
use crate::model::ledger::{LEDGER_FILE, fault};
use crate::model::results::reading::Amendment;
use crate::model::results::summary::LoggedSearches;
use crate::protocol::settings::Settings;
use crate::protocol::strategy::Strategy;
use amendments::Amendments;
use hunt::{HuntAttempt, planned};
use investigation::{AttemptKind, InvestigationAttempt};
use service::Service;

/// All that scoring takes from a ledger.
pub(crate) struct Observed<'a> {
    pub(crate) schedule: Schedule<'a>,
    pub(crate) ledger_summary: LedgerSummary,
    /// In the schedule's order.
    pub(crate) attempts: Vec<HuntAttempt<'a>>,
    pub(crate) investigations: Vec<InvestigationAttempt<'a>>,
    /// Module calls whose replies were of no use, after which the task went on.
    pub(crate) idle_modules: u64,
    /// A watched product's, which came when their phase had ended.
    pub(crate) late_actions: usize,
    pub(crate) service: Service,
    pub(crate) amendments: Vec<Amendment>,
    /// Set if the ledger holds any of the SIEM's log of searches.
    pub(crate) query_log: Option<LoggedSearches>,
}

/// `walk` shows its argument each entry of the ledger in turn.
pub(crate) fn replay<'a>(
    schedule: Schedule<'a>,
    walk: impl FnOnce(&mut dyn FnMut(Entry) -> Result<()>) -> Result<LedgerSummary>,
) -> Result<Observed<'a>> {
    let of_subject = schedule.rounds.iter().map(|round| (round, Some(round.strategy)));
    let rounds = || of_subject.clone().chain(schedule.hunts().map(|round| (round, None)));
    let count = rounds().map(|(round, _)| round.tasks.len()).sum();
    let (mut ids, mut attempts) = (IndexSet::with_capacity(count), Vec::with_capacity(count));
    for mut attempt in rounds().flat_map(|(round, strategy)| planned(round, strategy)) {
        // The index holds each id until the end, without the spare room that formatting left.
        ids.insert(std::mem::take(&mut attempt.id).as_str().to_owned());
        attempts.push(attempt);
    }
    let mut investigations: IndexMap<String, InvestigationAttempt<'a>> =
        investigations(&schedule).map(|attempt| (attempt.id.clone(), attempt)).collect();
    let (mut idle_modules, mut late_actions) = (0, 0);
    let mut service = Service::default();
    let mut query_log: Option<LoggedSearches> = None;
    let mut take = |Entry { seq, attempt, record, .. }, subject: &Settings| {
        idle_modules += u64::from(matches!(&record, Record::Module { output, .. } if output.get("outcome").is_some()));
        if let Record::QueryLog(page) = &record {
            query_log.get_or_insert_default().add(page);
        }
        let is_late_action = attempt.is_none() && subject.is_watched() && matches!(record, Record::Misuse { .. });
        late_actions += usize::from(is_late_action);
        let stands_alone = is_late_action
            || matches!(
                record,
                Record::Open(_)
                    | Record::Text { .. }
                    | Record::Pause { .. }
                    | Record::Resume { .. }
                    | Record::Export { .. }
                    | Record::QueryLog(_)
                    | Record::Import(_)
                    | Record::Close(_)
            );
        let id = attempt.as_deref().unwrap_or_default();
        if schedule.subject.chat().is_some() {
            service.see(seq, id, &record);
        }
        let mut hear = |calls: &mut calls::Calls| service.hear(id, calls.stated.take());
        let taken = match (ids.get_index_of(id), investigations.get_mut(id)) {
            (Some(at), _) => {
                attempts[at].take(seq, record, subject, schedule.rules.parser()).map(|()| hear(&mut attempts[at].calls))
            }
            (_, Some(attempt)) => attempt.take(seq, record, subject).map(|()| hear(&mut attempt.calls)),
            _ if stands_alone && attempt.is_none() => Ok(()),
            _ => Err("belongs to no attempt that the plan calls for"),
        };
        taken.map_err(|what| fault(seq, what))
    };
    let mut amendments = Amendments::new(&schedule);
    let ledger_summary = walk(&mut |entry| amendments.pass(entry, &mut take))?;
    attempts.iter_mut().zip(ids).for_each(|(attempt, id)| attempt.id = id);
    let unended = attempts.iter().filter(|attempt| !attempt.has_ended).map(|attempt| &attempt.id);
    if let Some(id) = unended
        .chain(investigations.values().filter(|attempt| attempt.ending.is_none()).map(|attempt| &attempt.id))
        .next()
    {
        return Err(Error::unverified(format!("the planned attempt {id} has no ending")).in_file(LEDGER_FILE));
    }
    Ok(Observed {
        schedule,
        ledger_summary,
        attempts,
        investigations: investigations.into_values().collect(),
        idle_modules,
        late_actions,
        service,
        amendments: amendments.made,
        query_log,
    })
}

fn investigations<'a>(schedule: &Schedule<'a>) -> impl Iterator<Item = InvestigationAttempt<'a>> {
    let own = schedule.investigations.iter().map(|scenario| InvestigationAttempt::new(*scenario, AttemptKind::Subject));
    let beside =
        schedule.under(Condition::Plain).map(|scenario| InvestigationAttempt::new(*scenario, AttemptKind::Baseline));
    let pivots = schedule.pivots.iter().flat_map(|scenario| {
        scenario.case.pivots().map(|(position, _)| InvestigationAttempt::new(*scenario, AttemptKind::Pivot(position)))
    });
    own.chain(beside).chain(pivots)
}

impl<'a> Observed<'a> {
    /// The positions of each case's attempts under a strategy, or of the baseline's, in case order.
    pub(super) fn by_case(&self) -> HashMap<Option<Strategy>, IndexMap<&'a str, Vec<usize>>> {
        let mut grouped: HashMap<Option<Strategy>, IndexMap<&str, Vec<usize>>> = HashMap::new();
        for (position, attempt) in self.attempts.iter().enumerate() {
            grouped.entry(attempt.strategy).or_default().entry(&attempt.case.file.id).or_default().push(position);
        }
        grouped
    }
}
