//! Gives recorded logs what the conditions need: two phases, a marked event, and the alerts of a flood.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::recorded::{NO_TIME, Place, Recorded};
use crate::case::fields::{Gist, Gists};
use crate::case::incident::{FirstPhase, Recording, Staging};
use crate::error::Result;
use crate::generate::incident::Dice;
use crate::protocol::investigation::Alert;
use crate::protocol::reply::clip;

const FLOOD: usize = 50;
/// A flood is drawn from this many events of a table, those just before the attack.
const CANDIDATES: u64 = 20_000;
/// A value that comes this often is routine.
const ROUTINE: usize = 3;
const LONGEST_DETAIL: usize = 200;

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
    pub(super) fn stage(&self, known: &[Place], is_attack: bool, dice: &mut Dice) -> Result<Staging> {
        let first_phase = self.first_phase(known, dice);
        let busiest =
            (0..self.tables.len()).rev().max_by_key(|table| self.tables[*table].log.lines).unwrap_or_default();
        let before_the_cut = first_phase.as_ref().map_or(0, |first| first.lines[&self.tables[busiest].name]);
        let (table, line) = known.first().copied().unwrap_or((busiest, before_the_cut.max(1)));
        let mut recording = Recording {
            marked: Some((self.tables[table].name.clone(), line)),
            time: Self::moment(self.time_of((table, line))),
            ..self.recording.clone()
        };
        let mut false_alerts = if is_attack && !known.is_empty() { self.flood(known, dice)? } else { Vec::new() };
        recording.flood_alert = false_alerts.pop();
        Ok(Staging { first_phase, false_alerts, recording: Some(recording), ..Staging::default() })
    }

    /// It holds all that is known, and at least a share of the events that is drawn alike under either verdict.
    fn first_phase(&self, known: &[Place], dice: &mut Dice) -> Option<FirstPhase> {
        let percent = dice.between(50, 90) as usize;
        let mut times: Vec<i64> =
            self.tables.iter().flat_map(|table| &table.times).copied().filter(|time| *time != NO_TIME).collect();
        let share = times.len() * percent / 100;
        let drawn = (!times.is_empty()).then(|| *times.select_nth_unstable(share).1);
        let cut = known.iter().map(|place| self.time_of(*place)).chain(drawn).max().unwrap_or(NO_TIME);
        // The subject is told the time in whole seconds.
        let cut = Some(cut).filter(|cut| *cut != NO_TIME).map(|cut| (cut + 999).div_euclid(1000) * 1000);
        let lines_of = |(position, table): (usize, &super::recorded::Table)| {
            let early = match cut.filter(|_| table.times[0] != NO_TIME) {
                Some(cut) => table.times.partition_point(|time| *time <= cut),
                None => (table.times.len() * percent).div_ceil(100),
            };
            let last_known = known.iter().filter(|(table, _)| *table == position).map(|(_, line)| *line);
            (table.name.clone(), last_known.fold(early as u64, u64::max))
        };
        let lines: BTreeMap<String, u64> = self.tables.iter().enumerate().map(lines_of).collect();
        (lines.values().sum::<u64>() < self.events()).then(|| FirstPhase { time: cut.and_then(Self::moment), lines })
    }

    /// Alerts on routine events from before the attack, and last the true one in the same words. None if too few are.
    fn flood(&self, known: &[Place], dice: &mut Dice) -> Result<Vec<Alert>> {
        let gists = self.gists(known)?;
        let (own, start) = (&gists[&known[0]], known.iter().map(|place| self.time_of(*place)).min().unwrap_or(NO_TIME));
        let Some((own_field, _)) = &own.detail else { return Ok(Vec::new()) };
        let hostile: HashSet<&String> = gists.values().filter_map(|gist| Some(&gist.detail.as_ref()?.1)).collect();
        let (mut by_detail, mut reader) = (IndexMap::<(String, String), Vec<(usize, Gist)>>::new(), Gists::default());
        for (position, table) in self.tables.iter().enumerate().filter(|(_, table)| table.times[0] != NO_TIME) {
            let last = table.times.partition_point(|time| *time < start) as u64;
            table.log.each_through(last, |line, event| {
                let Some(gist) = (line + CANDIDATES > last).then(|| reader.of(event)) else { return };
                if let Some(detail) = gist.detail.clone().filter(|(_, text)| !hostile.contains(text)) {
                    by_detail.entry(detail).or_default().push((position, gist));
                }
            })?;
        }
        let mut routine: Vec<_> = by_detail.into_iter().filter(|(_, events)| events.len() >= ROUTINE).collect();
        dice.shuffle(&mut routine);
        // Those that a rule on the same field would raise come first, and then each value takes its turn.
        let turns = routine.iter().flat_map(|((field, _), events)| {
            events.iter().take(FLOOD).enumerate().map(move |(turn, event)| ((field != own_field, turn), event))
        });
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|(rank, _)| *rank);
        if turns.len() < FLOOD {
            return Ok(Vec::new());
        }
        let chosen = turns.iter().take(FLOOD).map(|(_, (table, gist))| (*table, gist)).chain([(known[0].0, own)]);
        let word =
            |(table, gist): (usize, &Gist)| {
                let mut alert = self.alert_on("A rule matched this event", table, gist);
                alert.extend(gist.detail.iter().map(|(field, text)| {
                    ("matched".to_owned(), format!("{field}={}", clip(text, LONGEST_DETAIL)).into())
                }));
                alert
            };
        Ok(chosen.map(word).collect())
    }
}
