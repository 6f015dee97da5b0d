//! The logs that the cases of a suite share. Each case lays its own events over them.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::index::Index;
use super::investigation::Log;
use super::logs::Packed;
use crate::base::error::Result;

pub(crate) struct Company {
    /// As a case's `company` lists them.
    pub(crate) named: Vec<Log>,
    pub(crate) logs: Vec<Packed>,
    index: OnceLock<Result<Arc<Index>>>,
}

impl Company {
    pub(crate) fn new(mut named: Vec<Log>, logs: Vec<Packed>) -> Arc<Self> {
        named.iter_mut().zip(&logs).for_each(|(named, packed)| packed.describe(named));
        Arc::new(Self { named, logs, index: OnceLock::new() })
    }

    /// It is made once, by whoever needs it first.
    pub(crate) fn index(&self) -> Result<Arc<Index>> {
        self.index.get_or_init(|| Index::new(&self.named, &self.logs).map(Arc::new)).clone()
    }

    /// The tables give hosts by their short names, and only addresses of mail say where those belong.
    pub(crate) fn domain(&self) -> Result<String> {
        for (table, field) in [("directory", "mail"), ("signin", "UserPrincipalName"), ("okta", "actor_alternateId")] {
            let Some((_, log)) = self.named.iter().zip(&self.logs).find(|(named, _)| named.table == table) else {
                continue;
            };
            let first: Option<Value> =
                log.events().next_through(1)?.and_then(|(_, line)| serde_json::from_str(line).ok());
            if let Some((_, domain)) = first.as_ref().and_then(|row| row[field].as_str()?.split_once('@')) {
                return Ok(domain.to_owned());
            }
        }
        Ok(String::new())
    }
}
