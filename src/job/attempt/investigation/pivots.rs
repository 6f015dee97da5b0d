//! The same pivots asked one by one, with the needed rows at hand: what a short benchmark would have measured.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::value::Serde;

use super::PROMPTS;
use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, ask_with_repair};
use crate::model::case::investigation::Lines;
use crate::model::ledger::entry::{Ending, Record};
use crate::protocol::ask::{Ask, Message, Role};
use crate::protocol::investigation::{EventText, PivotAsk};
use crate::protocol::tools::read_finding;
use crate::rules::play::scenario::Scenario;
use crate::sandbox::database::rows::as_text;

const MOST_ROWS_OF_A_STEP: usize = 6;
/// How far before and after a step's own line the ordinary rows beside it are taken.
const NEIGHBOURS: [i64; 4] = [-5, -2, 3, 6];

type Place = (String, u64);

fn places(lines: &Lines) -> impl Iterator<Item = Place> {
    lines.iter().flat_map(|(table, lines)| lines.iter().map(|line| (table.clone(), *line)))
}

pub(crate) fn play(scenario: Scenario<'_>, exchange: &mut dyn Exchange) -> Result<()> {
    let (case, steps) = (scenario.case, scenario.case.steps());
    let hostile: BTreeSet<Place> = steps.iter().flat_map(places).collect();
    let rows_of = |position: usize| places(&steps[position]).take(MOST_ROWS_OF_A_STEP).collect::<BTreeSet<Place>>();
    let mut questions = Vec::new();
    for (position, step) in case.pivots() {
        let beside = NEIGHBOURS
            .iter()
            .filter_map(|offset| Some((step.table.clone(), step.lines.first()?.checked_add_signed(*offset)?)));
        let candidates: BTreeSet<Place> =
            beside.filter(|place| !hostile.contains(place)).chain(rows_of(position)).collect();
        questions.push((position, step.from.map(rows_of).unwrap_or_default(), candidates));
    }
    let texts =
        read(&scenario, &questions.iter().flat_map(|(_, known, candidates)| known.iter().chain(candidates)).collect())?;
    for (position, known, candidates) in &questions {
        let events = |places: &BTreeSet<Place>| places.iter().filter_map(|place| texts.get(place).cloned()).collect();
        let ask = PivotAsk { known: events(known), candidates: events(candidates) };
        exchange.begin(&scenario.pivot_attempt(*position));
        let messages = vec![Message::new(Role::User, PROMPTS.render("pivot.txt", Serde(&ask)))];
        let (seq, finding) = ask_with_repair(exchange, Ask::Pivot(&ask), messages, &[], read_finding)?;
        exchange.record(Record::End(Ending::of(&finding)), &[seq])?;
    }
    Ok(())
}

fn read(scenario: &Scenario<'_>, wanted: &BTreeSet<&Place>) -> Result<BTreeMap<Place, EventText>> {
    let mut texts = BTreeMap::new();
    for (named, log) in scenario.case.file.logs.iter().zip(&scenario.case.logs) {
        let lines: BTreeSet<u64> =
            wanted.iter().filter(|(table, _)| *table == named.table).map(|(_, line)| *line).collect();
        let last = lines.last().copied().unwrap_or(0);
        log.each_through(last, |line, event| {
            if lines.contains(&line) {
                let (event_id, source) = (scenario.event_id(&named.table, line), named.table.clone());
                texts.insert((source.clone(), line), EventText { event_id, source, text: as_text(event) });
            }
        })?;
    }
    Ok(texts)
}
