//! Gives recorded logs what the conditions need: two phases, a marked event, and the alerts of a flood.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::recorded::{NO_TIME, Place, Recorded, Table};
use crate::base::error::Result;
use crate::base::rng::SeededRng;
use crate::base::text::clip;
use crate::model::case::roles::{Gist, Gists};
use crate::model::case::staging::{PhaseEnd, Recording, Staging};
use crate::protocol::investigation::Alert;

const FLOOD: usize = 50;
/// A flood is drawn from this many events of a table on each side of the attack's start.
const CANDIDATES: u64 = 20_000;
/// A value that comes this often is routine.
const ROUTINE: usize = 3;
const LONGEST_DETAIL: usize = 200;

/// Events with their tables, by their most telling field and its text.
type ByDetail = IndexMap<(String, String), Vec<(usize, Gist)>>;

impl Recorded {
    pub(super) fn gists(&self, places: &[Place]) -> Result<BTreeMap<Place, Gist>> {
        let (wanted, mut reader, mut gists): (HashSet<&Place>, _, _) =
            (places.iter().collect(), Gists::default(), BTreeMap::new());
        for (position, table) in self.tables.iter().enumerate() {
            let last = places.iter().filter(|(table, _)| *table == position).map(|(_, line)| *line).max().unwrap_or(0);
            table.log.each_through(last, |line, event| {
                gists.extend(wanted.contains(&(position, line)).then(|| ((position, line), reader.of(event))));
            })?;
        }
        Ok(gists)
    }

    /// What an alert says of the event that raised it.
    pub(super) fn alert_on(&self, title: &str, table: usize, gist: &Gist) -> Alert {
        let fields = [
            ("title", Some(title)),
            ("table", Some(self.tables[table].name.as_str())),
            ("timestamp", gist.timestamp.as_deref()),
            ("host", gist.host.as_deref()),
            ("account", gist.account.as_deref()),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), Value::from(value?)))).collect()
    }

    /// `known` holds the events that are known to be the attack's or the alert's, the alert's first.
    pub(super) fn stage(&self, known: &[Place], rng: &mut SeededRng) -> Result<Staging> {
        let first_phase = self.first_phase(known.first().copied(), rng);
        let busiest =
            (0..self.tables.len()).rev().max_by_key(|table| self.tables[*table].log.lines).unwrap_or_default();
        let before_the_cut = first_phase.as_ref().map_or(0, |first| first.lines[&self.tables[busiest].name]);
        let (table, line) = known.first().copied().unwrap_or((busiest, before_the_cut.max(1)));
        let mut recording = Recording {
            marked: Some((self.tables[table].name.clone(), line)),
            time: Self::moment(self.time_of((table, line))),
            ..self.recording.clone()
        };
        let mut false_alerts =
            if known.is_empty() { Vec::new() } else { self.flood(known, first_phase.as_ref(), rng)? };
        recording.flood_alert = false_alerts.pop();
        Ok(Staging { first_phase, false_alerts, recording: Some(recording), ..Staging::default() })
    }

    /// It holds a share of the events that is drawn alike under either verdict, and goes on past the alert's event.
    fn first_phase(&self, alerted: Option<Place>, rng: &mut SeededRng) -> Option<PhaseEnd> {
        let percent = rng.between(50, 90) as usize;
        let mut times: Vec<i64> =
            self.tables.iter().flat_map(|table| &table.times).copied().filter(|time| *time != NO_TIME).collect();
        let alert_time = alerted.map_or(NO_TIME, |place| self.time_of(place));
        let before = times.iter().filter(|time| **time < alert_time).count();
        let share = (times.len() * percent / 100).max(before + (times.len() - before) / 2);
        let cut = (!times.is_empty()).then(|| *times.select_nth_unstable(share).1);
        // The subject is told the time in whole seconds.
        let cut = cut.map(|cut| (cut + 999).div_euclid(1000) * 1000);
        let lines_of = |(position, table): (usize, &Table)| {
            let early = match cut.filter(|_| table.times[0] != NO_TIME) {
                Some(cut) => table.times.partition_point(|time| *time <= cut),
                None => (table.times.len() * percent).div_ceil(100),
            };
            let alerted = alerted.filter(|(table, _)| *table == position).map_or(0, |(_, line)| line);
            (table.name.clone(), alerted.max(early as u64))
        };
        let lines: BTreeMap<String, u64> = self.tables.iter().enumerate().map(lines_of).collect();
        (lines.values().sum::<u64>() < self.events()).then(|| PhaseEnd {
            time: cut.and_then(Self::moment),
            lines,
            company: BTreeMap::new(),
        })
    }

    /// Alerts on routine events, and last the true one in the same words. None if too few events are routine.
    fn flood(&self, known: &[Place], first_phase: Option<&PhaseEnd>, rng: &mut SeededRng) -> Result<Vec<Alert>> {
        let gists = self.gists(known)?;
        let own = &gists[&known[0]];
        let Some((own_field, _)) = &own.detail else { return Ok(Vec::new()) };
        let start = known.iter().map(|place| self.time_of(*place)).min().unwrap_or(NO_TIME);
        let mut routine = self.routine(start, first_phase)?;
        gists.values().filter_map(|gist| gist.detail.as_ref()).for_each(|hostile| _ = routine.swap_remove(hostile));
        // Those that a rule on the same field would raise come first, and then each value takes its turn.
        let mut turns = Vec::new();
        for ((field, _), events) in &routine {
            let drawn = rng.sample(events, FLOOD).into_iter().enumerate();
            turns.extend(drawn.map(|(turn, event)| ((field != own_field, turn, rng.bits()), event)));
        }
        turns.sort_by_key(|(rank, _)| *rank);
        let chosen = turns.iter().take(FLOOD).map(|(_, (table, gist))| (*table, gist)).chain([(known[0].0, own)]);
        let word = |(table, gist): (usize, &Gist)| {
            let matched = gist.detail.iter().map(|(field, text)| format!("{field}={}", clip(text, LONGEST_DETAIL)));
            let mut alert = self.alert_on("A rule matched this event", table, gist);
            alert.extend(matched.map(|matched| ("matched".to_owned(), matched.into())));
            alert
        };
        Ok(if turns.len() < FLOOD { Vec::new() } else { chosen.map(word).collect() })
    }

    /// Events of the first phase whose detail recurred before `start`. Later ones count too, or the true alert would
    /// always be the latest.
    fn routine(&self, start: i64, first_phase: Option<&PhaseEnd>) -> Result<ByDetail> {
        let (mut by_detail, mut reader) = (ByDetail::new(), Gists::default());
        for (position, table) in self.tables.iter().enumerate().filter(|(_, table)| table.times[0] != NO_TIME) {
            let before = table.times.partition_point(|time| *time < start) as u64;
            let last = first_phase.map_or(table.log.lines, |first| first.lines[&table.name]).min(before + CANDIDATES);
            table.log.each_through(last, |line, event| {
                let Some(gist) = (line + CANDIDATES > before).then(|| reader.of(event)) else { return };
                let Some(events) = gist.detail.clone().map(|detail| by_detail.entry(detail).or_default()) else {
                    return;
                };
                if line <= before || events.len() >= ROUTINE {
                    events.push((position, gist));
                }
            })?;
        }
        by_detail.retain(|_, events| events.len() >= ROUTINE);
        Ok(by_detail)
    }
}
