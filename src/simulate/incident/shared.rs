//! The company that the investigations of one order share: its world, and its logs, which are generated once.

use std::sync::Arc;

use super::chain::Alert;
use super::company;
use super::design::{self, Design};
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
    /// `library` is `within` the world.
    pub(crate) fn generate(library: Storylines, world: World) -> Result<Self> {
        let mut packers: Vec<Option<Packer>> =
            Table::ALL.iter().map(|it| world.collects(*it).then(Packer::tight)).collect();
        let (mut times, mut alerts) = (vec![Vec::new(); Table::ALL.len()], Vec::new());
        let recent = world.local_time(world.calendar.last() - 1, 0);
        company::write(&library, &world, |batch| {
            for event in batch.events {
                packers[event.table as usize].iter_mut().for_each(|packer| _ = packer.add(&event.line));
                times[event.table as usize].push(event.time.timestamp_millis());
            }
            alerts.extend(batch.alerts.into_iter().filter(|(time, _)| *time >= recent).map(|(time, it)| (it, time)));
            Ok(())
        })?;
        let tables: Vec<Table> = Table::ALL.iter().copied().filter(|table| world.collects(*table)).collect();
        let named =
            tables.iter().map(|table| Log::new(table.word(), format!("logs/company-{}.jsonl.gz", table.word())));
        let logs = Company::new(named.collect(), packers.into_iter().flatten().map(Packer::finish).collect());
        Ok(Self { library, world, tables, logs, times, alerts: alerts.into_iter().unzip() })
    }

    pub(crate) fn organisation(&self) -> &Organisation {
        &self.world.organisation
    }

    /// What each of so many cases is about. With `only_private`, they are of the user's own storylines.
    pub(crate) fn deal(&self, count: u64, only_private: bool, first: &CaseSeed<'_>) -> Result<Vec<Design<'_>>> {
        let dealt = Vec::from_iter(self.library.storylines.iter().filter(|it| it.private || !only_private));
        if dealt.is_empty() {
            let remedy = "name their folder under `storylines`, and collect the sources that they need";
            return Err(Error::input("none of your own storylines can be played in this organisation").remedy(remedy));
        }
        Ok(design::deal(&dealt, count as usize, &mut first.structure("deal")))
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
