//! The case's file: its logs' names, and a key that points at the lines which the chain's events became.

use std::collections::BTreeMap;

use super::Investigation;
use crate::model::case::investigation::priority_of;
use crate::model::case::investigation::{ChainStep, InvestigationFile, Key, Log, TrailStep, TrueVerdict};
use crate::model::case::staging::Staging;
use crate::model::case::{Kind, Source};
use crate::protocol::tools::Priority;
use crate::simulate::incident::row::mentions;
use crate::simulate::incident::truth::{AccountRole, Event, HostRole, Step, Table};

const ON_A_HOST: [Table; 4] = [Table::Sysmon, Table::Security, Table::Powershell, Table::Auditd];
const IN_THE_CLOUD: [Table; 5] = [Table::Signin, Table::Okta, Table::Vpn, Table::CloudAudit, Table::Cloudtrail];

/// Where a step's events ended up, in the order of `Step::all_events`.
pub(super) type Lines = Vec<(Table, u64)>;

impl Investigation<'_> {
    pub(super) fn file(&self, tables: &[Table], lines: &[Lines]) -> InvestigationFile {
        let id = self.case_seed.investigation_id();
        let log = |table: &Table| Log {
            columns: table.columns().to_vec(),
            ..Log::new(table.word(), format!("logs/{id}-{}.jsonl", table.word()))
        };
        let trail = lines.iter().enumerate().map(|(position, lines)| self.trail_step(position, lines));
        let key = match self.design.verdict {
            TrueVerdict::Benign => Key {
                priority: Some(Priority::Low),
                affected: Some(Vec::new()),
                trail: Some(trail.collect()),
                ..Key::of(TrueVerdict::Benign)
            },
            TrueVerdict::Malicious => {
                let chain: Vec<ChainStep> = self
                    .chain
                    .steps
                    .iter()
                    .zip(lines)
                    .zip(trail)
                    .map(|((step, lines), found)| self.chain_step(step, lines, found))
                    .collect();
                let mut affected: Vec<String> =
                    chain.iter().flat_map(|step| [&step.host, &step.account]).flatten().cloned().collect();
                affected.sort();
                affected.dedup();
                let priority = Some(priority_of(&chain));
                Key { priority, affected: Some(affected), chain: Some(chain), ..Key::of(TrueVerdict::Malicious) }
            }
        };
        InvestigationFile {
            format: 1,
            logs: tables.iter().map(log).collect(),
            company: Vec::new(),
            id,
            kind: Kind::Investigation,
            alert: self.chain.alert.clone(),
            source: Some(Source::generated(crate::simulate::VERSION)),
            storyline: Some(self.design.storyline.id.clone()),
            family: None,
            level: None,
            private: false,
            key,
            staging: Staging::default(),
        }
    }

    fn trail_step(&self, position: usize, lines: &Lines) -> TrailStep {
        let step = &self.chain.steps[position];
        let mut events: BTreeMap<String, Vec<u64>> = BTreeMap::new();
        for (table, line) in lines {
            events.entry(table.word().to_owned()).or_default().push(*line);
        }
        events.values_mut().for_each(|lines| lines.sort_unstable());
        TrailStep {
            time: step.time,
            host: step.host.clone(),
            account: step.account.clone(),
            link: self.links[position].clone(),
            from: self.chain.nearer(position),
            after: None,
            indicators: Vec::new(),
            events,
        }
    }

    fn chain_step(&self, step: &Step, lines: &Lines, found: TrailStep) -> ChainStep {
        let linked = |event: &&Event| found.link.as_ref().is_none_or(|link| mentions(&event.line, link));
        let table = step.events.iter().find(linked).map_or("", |event| event.table.word());
        let lines = lines[..step.events.len()].iter().filter(|(other, _)| other.word() == table);
        // A host that only answered a request, or a person who only got a mail, is not yet the attacker's.
        let shows = |tables: &[Table]| step.events.iter().any(|event| tables.contains(&event.table));
        let host = found.host.filter(|_| shows(&ON_A_HOST));
        let account = found.account.filter(|_| shows(&ON_A_HOST) || shows(&IN_THE_CLOUD));
        let on_server =
            host.as_ref().and_then(|host| self.world.host(host)).is_some_and(|host| host.role != HostRole::Workstation);
        let as_admin = account.as_ref().is_some_and(|name| self.world.role_of(name) == Some(AccountRole::Admin));
        ChainStep {
            technique: step.technique.clone().unwrap_or_default(),
            entity: step.host.clone().or_else(|| step.account.clone()).unwrap_or_default(),
            table: table.to_owned(),
            lines: lines.map(|(_, line)| *line).collect(),
            also: step.also.clone(),
            time: Some(found.time),
            host,
            account,
            link: found.link,
            from: found.from,
            after: found.after,
            events: found.events,
            indicators: step.indicators.clone(),
            persistence: step.persistence.clone(),
            damage: step.damage,
            privileged: on_server || as_admin || !step.facts.escalation.is_empty(),
        }
    }
}
