//! The company that the investigations of one order share: its world, and its logs, which are generated once.

use std::sync::Arc;

use super::background::{Background, slots};
use super::chain::{Alert, stated_alert};
use super::library::Storylines;
use super::truth::{Organisation, Table};
use super::world::World;
use crate::base::error::{Error, Result};
use crate::model::case::company::Company;
use crate::model::case::investigation::Log;
use crate::model::case::logs::Packer;
use crate::model::case::seed::CaseSeed;

pub(crate) struct SharedCompany {
    /// What this company can play.
    pub(super) library: Storylines,
    pub(super) world: World,
    /// Those that it collects, in the order of `logs`.
    pub(super) tables: Vec<Table>,
    pub(crate) logs: Arc<Company>,
    /// The time of each line, by `Table`.
    times: Vec<Vec<i64>>,
    /// Those of the last two days, earliest first, and their times.
    alerts: (Vec<Alert>, Vec<i64>),
}

impl SharedCompany {
    pub(crate) fn generate(library: &Storylines, world: World) -> Result<Self> {
        let library = library.within(&world)?;
        let mut packers: Vec<Option<Packer>> =
            Table::ALL.iter().map(|it| world.collects(*it).then(Packer::tight)).collect();
        let (mut times, mut alerts) = (vec![Vec::new(); Table::ALL.len()], Vec::new());
        let mut background = Background::new(&library, &world, &CaseSeed { seed: "company", nonce: "", index: 0 });
        let mut events = Vec::new();
        for slot in slots(&world, world.calendar.dense.clone(), world.events) {
            while (events.len() as u64) < slot.quota {
                for (script, output) in background.next(&slot).map_err(|it| Error::input(it.cause).remedy(it.remedy))? {
                    alerts.extend(
                        stated_alert(script, &output.events, &output)
                            .map(|it| (it, output.events[0].time.timestamp_millis())),
                    );
                    alerts.extend(
                        library
                            .detections
                            .alerts(&world, output.events.iter().chain(&output.incidental))
                            .into_iter()
                            .map(|(t, a)| (a, t)),
                    );
                    events.extend(output.into_events());
                }
            }
        }
        events.sort_by_key(|event| event.time);
        alerts.sort_by_key(|(_, time)| *time);
        for event in events {
            packers[event.table as usize].iter_mut().for_each(|packer| _ = packer.add(&event.line));
            times[event.table as usize].push(event.time.timestamp_millis());
        }
        let tables: Vec<Table> = Table::ALL.iter().copied().filter(|table| world.collects(*table)).collect();
        let named =
            tables.iter().map(|table| Log::new(table.word(), format!("logs/company-{}.jsonl.gz", table.word())));
        let logs = Company::new(named.collect(), packers.into_iter().flatten().map(Packer::finish).collect());
        Ok(Self { library, world, tables, logs, times, alerts: alerts.into_iter().unzip() })
    }

    pub(crate) fn organisation(&self) -> &Organisation {
        &self.world.organisation
    }

    /// How many lines a table has by a time.
    pub(super) fn lines_by(&self, table: Table, time: i64) -> u64 {
        self.times[table as usize].partition_point(|line| *line <= time) as u64
    }

    /// An alert on a later event would give a later phase away.
    pub(super) fn alerts_by(&self, time: i64) -> &[Alert] {
        let (alerts, times) = &self.alerts;
        &alerts[..times.partition_point(|raised| *raised <= time)]
    }
}
