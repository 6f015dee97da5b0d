//! Puts a watched product through an investigation. It is asked once in each phase, and moves at the gateway until it answers.

use super::conversation::Conversation;
use super::referee::Referee;
use super::staged::Stage;
use super::store::LogStore;
use super::{briefing, handed_over};
use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::protocol::ask::Request;
use crate::protocol::investigation::Briefing;
use crate::protocol::staging::Staged;
use crate::protocol::tools::Act;
use crate::rules::play::exercise::{Exercise, NextTurn, ending};
use crate::rules::play::scenario::Scenario;
use crate::subject::handover::fresh::{shift_event, shift_text};

pub(crate) trait Watch: Exchange {
    /// Asks, and shows the referee all that the product does until it answers. Gives the reply, and the product's id
    /// for the work. None if the request is void.
    fn watch(
        &mut self,
        request: &Request<'_>,
        parents: &[Seq],
        referee: &mut Referee<'_, '_>,
    ) -> Result<Option<(Received, Option<String>)>>;
}

pub(crate) fn play(scenario: Scenario<'_>, stage: &Stage<'_>, exchange: &mut dyn Watch) -> Result<()> {
    exchange.begin(&scenario.attempt());
    let (mut exercise, mut store) = (Exercise::of_subject(scenario), LogStore::new(scenario)?);
    let (mut conversation, days) = (Conversation::default(), stage.days(scenario.case)?);
    let (mut last, mut earlier): (Vec<Seq>, _) = Default::default();
    while exercise.ending.is_none() {
        let (phase, steps_left) = (exercise.phase, exercise.steps_left());
        store.load(phase, &exercise.log.acts)?;
        let (logs, notes) = (stage.logs(&scenario, &store)?, handed_over(&exercise));
        if notes.is_some() {
            (conversation, earlier) = Default::default();
        }
        let staged = Some(Staged { logs: logs.clone(), days, earlier: Option::clone(&earlier) });
        let briefing = Briefing { notes, staged, ..shifted(briefing::for_phase(&scenario, phase, &store)?, days) };
        conversation.brief(briefing, scenario.steps, steps_left);
        let (received, ticket) = loop {
            let referee = &mut Referee::new(&mut exercise, &logs);
            if let Some(heard) =
                conversation.ask_whole(steps_left, |request| exchange.watch(request, &last, referee))?
            {
                break heard;
            }
        };
        (last, earlier) = (vec![received.seq], earlier.or(ticket));
        let NextTurn::Moves(moves) = exercise.hear(&received.said) else { break };
        let mut referee = Referee::new(&mut exercise, &logs);
        let mut append = |record, sources: &[Seq]| exchange.record(record, &[sources, &[received.seq]].concat());
        for each in moves {
            last.push(referee.conclude(each, &mut append)?);
        }
        let actions: Vec<&Act> = exercise.log.acts.iter().filter(|it| it.phase == phase).map(|it| &it.act).collect();
        exercise.log.report.iter().for_each(|(report, _)| conversation.recount(phase, &actions, report));
    }
    exchange.record(Record::End(ending(&exercise)), &last).map(drop)
}

/// With its dates moved as those of the logs are.
pub(super) fn shifted(mut briefing: Briefing, days: i64) -> Briefing {
    briefing.alerts.iter_mut().for_each(|alert| shift_event(alert, days));
    // A product that gets one phase has all the logs, and not those up to the end of the first.
    briefing.now = briefing.now.filter(|_| briefing.phases > 1).map(|now| shift_text(&now, days));
    briefing
}
