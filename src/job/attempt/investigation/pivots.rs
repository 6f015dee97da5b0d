//! The same pivots asked one by one, with the needed rows at hand: what a short benchmark would have measured.

use std::collections::{BTreeMap, BTreeSet};

use chrono::SecondsFormat;
use minijinja::value::Serde;

use super::PROMPTS;
use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, ask_with_repair};
use crate::model::case::index::Index;
use crate::model::case::investigation::{ChainStep, Lines};
use crate::model::ledger::entry::{Ending, Record};
use crate::protocol::ask::{Ask, Message, Role};
use crate::protocol::investigation::{EventText, PivotAsk};
use crate::protocol::tools::read_finding;
use crate::rules::play::delivery::rows_in_holes;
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
    let beside = |step: &ChainStep| -> Vec<Place> {
        let line = |offset: &i64| Some((step.table.clone(), step.lines.first()?.checked_add_signed(*offset)?));
        NEIGHBOURS.iter().filter_map(line).filter(|place| case.company.is_none() && !hostile.contains(place)).collect()
    };
    let ordinary: Vec<Place> = case.pivots().flat_map(|(_, step)| beside(step)).collect();
    let texts = read(&scenario, &hostile.iter().chain(&ordinary).collect())?;
    let events = |places: BTreeSet<Place>| places.iter().filter_map(|place| texts.get(place).cloned()).collect();
    for (position, step) in case.pivots() {
        // Of a long step, those that hold the link are shown first.
        let rows_of = |position: usize| {
            let mut rows: Vec<Place> = places(&steps[position]).collect();
            let holds_link = |place: &Place| {
                texts.get(place).zip(step.link.as_ref()).is_some_and(|(it, link)| it.text.contains(link))
            };
            rows.sort_by_key(|place| !holds_link(place));
            rows.into_iter().take(MOST_ROWS_OF_A_STEP)
        };
        let mut ask = PivotAsk {
            known: events(step.from.into_iter().flat_map(rows_of).collect()),
            candidates: events(rows_of(position).chain(beside(step)).collect()),
        };
        if let Some(company) = &case.company {
            ask.candidates.extend(beside_in_company(&scenario, &*company.index()?, step));
            // Each starts with its time.
            ask.candidates.sort_by(|one, other| one.text.cmp(&other.text));
        }
        exchange.begin(&scenario.pivot_attempt(position));
        let messages = vec![Message::new(Role::User, PROMPTS.render("pivot.txt", Serde(&ask)))];
        let (seq, finding) = ask_with_repair(exchange, Ask::Pivot(&ask), messages, &[], read_finding)?;
        exchange.record(Record::End(Ending::of(&finding)), &[seq])?;
    }
    Ok(())
}

/// The company's rows around a step, in the step's table.
fn beside_in_company(scenario: &Scenario<'_>, company: &Index, step: &ChainStep) -> Vec<EventText> {
    let position = scenario.case.file.logs.iter().position(|log| log.table == step.table);
    let (Some(table), Some(time)) = (position.map(|at| &company.tables[at]), step.time) else { return Vec::new() };
    let (middle, id_of) =
        (table.through(&time.to_rfc3339_opts(SecondsFormat::Millis, true)), scenario.company_ids_in(&step.table));
    let rows = NEIGHBOURS.iter().filter_map(|offset| u32::try_from(i64::from(middle) + offset).ok());
    let event = |row: u32| EventText {
        event_id: id_of(u64::from(row) + 1).spelled().as_str().to_owned(),
        source: step.table.clone(),
        text: table.text(row),
    };
    let hidden = rows_in_holes(&scenario.case.file, company);
    let is_hidden =
        |row: u32| hidden.iter().any(|place| Some(usize::from(place.table)) == position && place.row == row);
    rows.filter(|row| *row < table.count() && !is_hidden(*row)).map(event).collect()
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
