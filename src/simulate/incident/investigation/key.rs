//! The case's file: its logs' names, and a key that points at the lines which the chain's events became.

use std::collections::HashMap;

use super::Investigation;
use crate::model::case::investigation::priority_of;
use crate::model::case::investigation::{ChainStep, InvestigationFile, Key, Lines, Log, TrailStep, TrueVerdict};
use crate::model::case::staging::Staging;
use crate::model::case::{Kind, Source};
use crate::protocol::tools::Priority;
use crate::simulate::incident::library::script::Held;
use crate::simulate::incident::row::mentions;
use crate::simulate::incident::truth::{AccountRole, Event, HostRole, Table};

const ON_A_HOST: [Table; 4] = [Table::Sysmon, Table::Security, Table::Powershell, Table::Auditd];
const IN_THE_CLOUD: [Table; 5] = [Table::Signin, Table::Okta, Table::Vpn, Table::CloudAudit, Table::Cloudtrail];

/// The number of each line in its table.
type Numbers<'e> = HashMap<&'e str, u64>;

fn lines_of<'e>(events: impl IntoIterator<Item = &'e Event>, numbers: &Numbers<'_>) -> Lines {
    let mut lines = Lines::new();
    for event in events {
        lines.entry(event.table.word().to_owned()).or_default().push(numbers[event.line.as_str()]);
    }
    lines.values_mut().for_each(|lines| {
        lines.sort_unstable();
        lines.dedup();
    });
    lines
}

impl Investigation<'_> {
    pub(super) fn file(&self, tables: &[Table], numbers: &Numbers<'_>) -> InvestigationFile {
        let (id, storyline) = (self.case_seed.investigation_id(), self.design.storyline);
        let log = |table: &Table| Log {
            columns: table.columns().to_vec(),
            ..Log::new(table.word(), format!("logs/{id}-{}.jsonl", table.word()))
        };
        InvestigationFile {
            format: 1,
            logs: tables.iter().map(log).collect(),
            company: Vec::new(),
            id,
            kind: Kind::Investigation,
            alert: self.chain.alert.clone(),
            source: Some(Source::generated(crate::simulate::VERSION)),
            storyline: Some(storyline.label()),
            family: storyline.family,
            level: Some(self.design.explanation.level()),
            private: self.design.explanation.is_private(),
            storyline_digest: storyline.private.then(|| self.library.own_digest.clone()),
            key: self.key(numbers),
            staging: Staging::default(),
        }
    }

    fn key(&self, numbers: &Numbers<'_>) -> Key {
        let deciding = self.chain.deciding.iter().map(|(fact, events)| (fact.clone(), lines_of(events, numbers)));
        let key = Key {
            explanation: self.chain.explanation.clone(),
            deciding: deciding.collect(),
            context: lines_of(&self.chain.context, numbers),
            ..Key::of(self.design.verdict)
        };
        let positions = 0..self.chain.steps.len();
        if self.design.verdict == TrueVerdict::Benign {
            let trail = Some(positions.map(|position| self.trail_step(position, numbers)).collect());
            return Key { priority: Some(Priority::Low), affected: Some(Vec::new()), trail, ..key };
        }
        let chain = Vec::from_iter(positions.map(|position| self.chain_step(position, numbers)));
        let mut affected = Vec::from_iter(chain.iter().flat_map(|step| [&step.host, &step.account]).flatten().cloned());
        affected.sort();
        affected.dedup();
        Key { priority: Some(priority_of(&chain)), affected: Some(affected), chain: Some(chain), ..key }
    }

    fn trail_step(&self, position: usize, numbers: &Numbers<'_>) -> TrailStep {
        let (step, node, link) =
            (&self.chain.steps[position], self.chain.outline.nodes[position], &self.links[position]);
        // A host that only answered a request, or a person who only got a mail, is not yet the actor's.
        let shows = |tables: &[Table]| step.events.iter().any(|event| tables.contains(&event.table));
        let holds = |held: Held, usually: bool| node.script.holds.as_ref().map_or(usually, |it| it.contains(&held));
        TrailStep {
            time: step.time,
            entity: step.host.clone().or_else(|| step.account.clone()),
            host: step.host.clone().filter(|_| holds(Held::Host, shows(&ON_A_HOST))),
            account: step.account.clone().filter(|_| holds(Held::Account, shows(&ON_A_HOST) || shows(&IN_THE_CLOUD))),
            link: link.as_ref().map(|link| link.value.clone()),
            from: link.as_ref().map(|link| link.from),
            after: node.after.filter(|after| after + 1 != position),
            events: lines_of(step.all_events(), numbers),
            indicators: step.indicators.clone(),
        }
    }

    fn chain_step(&self, position: usize, numbers: &Numbers<'_>) -> ChainStep {
        let TrailStep { time, entity, host, account, link, from, after, events, indicators } =
            self.trail_step(position, numbers);
        let step = &self.chain.steps[position];
        let raised = self.chain.alert.get("timestamp").and_then(|time| time.as_str());
        let first =
            step.events.iter().position(|event| link.as_deref().or(raised).is_some_and(|it| mentions(&event.line, it)));
        let shown = &step.events[first.unwrap_or(0)..];
        let table = shown.first().map(|event| event.table);
        let lines = shown.iter().filter(|event| Some(event.table) == table).map(|event| numbers[event.line.as_str()]);
        let on_server =
            host.as_ref().and_then(|host| self.world.host(host)).is_some_and(|host| host.role != HostRole::Workstation);
        let as_admin = account.as_ref().is_some_and(|name| self.world.role_of(name) == Some(AccountRole::Admin));
        ChainStep {
            technique: step.technique.clone().unwrap_or_default(),
            entity: entity.unwrap_or_default(),
            table: table.map_or("", Table::word).to_owned(),
            lines: lines.collect(),
            also: step.also.clone(),
            time: Some(time),
            host,
            account,
            link,
            from,
            after,
            events,
            indicators,
            persistence: step.persistence.clone(),
            damage: step.damage,
            privileged: on_server || as_admin || !step.facts.escalation.is_empty(),
        }
    }
}
