//! The evaluator of `controls`: applies a subject's rules to what really happened in the case.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::model::case::hunt::{Activity, Scoring};
use crate::protocol::aliases::Aliases;
use crate::protocol::answer::{Action, Rule};
use crate::protocol::canonical::{NameKind, refang};

/// A case's activity, ready to be held against many sets of rules.
pub(crate) struct Traffic<'a> {
    events: Vec<Event>,
    aliases: &'a Aliases,
}

/// One activity, with each attribute in its canonical spelling.
struct Event {
    is_hostile: bool,
    host: Option<String>,
    account: Option<String>,
    program: Option<Program>,
    command: Option<String>,
    address: Option<String>,
    domain: Option<String>,
}

struct Program {
    name: String,
    /// If it was given with its folder.
    path: Option<String>,
}

/// One rule, with its target spelled likewise.
enum Block<'a> {
    Address { address: String, range: Option<IpNet> },
    Domain(String),
    Program(Program),
    Command(String),
    Account(Names<'a>),
    Host(Names<'a>),
}

/// A name, and the case's lists that hold it.
struct Names<'a>(String, Vec<&'a Vec<String>>);

impl<'a> Traffic<'a> {
    pub(crate) fn of(scoring: &'a Scoring) -> Self {
        Self::new(&scoring.activity, &scoring.aliases)
    }

    pub(crate) fn new(activity: &[Activity], aliases: &'a Aliases) -> Self {
        Self { events: activity.iter().map(Event::of).collect(), aliases }
    }

    pub(crate) fn is_hit_by(&self, rule: &Rule) -> bool {
        let block = Block::of(rule, self.aliases);
        self.events.iter().any(|event| block.stops(event))
    }

    /// The share of hostile activity that the rules stop, less the share of benign activity, and never below 0.
    pub(crate) fn net_benefit(&self, rules: &[Rule]) -> f64 {
        let blocks: Vec<Block<'_>> = rules.iter().map(|rule| Block::of(rule, self.aliases)).collect();
        let stopped = |is_hostile: bool| {
            let side = || self.events.iter().filter(|event| event.is_hostile == is_hostile);
            let hit = side().filter(|event| blocks.iter().any(|block| block.stops(event))).count();
            hit as f64 / side().count().max(1) as f64
        };
        (stopped(true) - stopped(false)).max(0.0)
    }
}

impl Event {
    fn of(activity: &Activity) -> Self {
        let spell = |kind: NameKind, text: &Option<String>| text.as_deref().map(|text| kind.spell(text));
        Self {
            is_hostile: activity.hostile,
            host: spell(NameKind::Host, &activity.host),
            account: spell(NameKind::Account, &activity.account),
            program: activity.program.as_deref().map(Program::new),
            command: spell(NameKind::Command, &activity.command),
            address: spell(NameKind::Host, &activity.address),
            domain: spell(NameKind::Host, &activity.domain),
        }
    }
}

impl Program {
    fn new(text: &str) -> Self {
        let path = text.contains(['/', '\\']).then(|| NameKind::Path.spell(text));
        Self { name: NameKind::Program.spell(text), path }
    }

    fn is(&self, other: &Self) -> bool {
        self.path.as_ref().zip(other.path.as_ref()).map_or(self.name == other.name, |(own, other)| own == other)
    }
}

impl<'a> Names<'a> {
    fn new(kind: NameKind, text: &str, aliases: &'a Aliases) -> Self {
        let name = kind.spell(text);
        let lists = aliases.spelled(kind).iter().filter(|names| names.contains(&name)).collect();
        Self(name, lists)
    }

    fn include(&self, name: &String) -> bool {
        self.0 == *name || self.1.iter().any(|names| names.contains(name))
    }
}

impl<'a> Block<'a> {
    fn of(Rule { action, target }: &Rule, aliases: &'a Aliases) -> Self {
        match action {
            Action::BlockAddress => {
                Self::Address { address: NameKind::Host.spell(target), range: refang(target).trim().parse().ok() }
            }
            Action::BlockDomain => Self::Domain(NameKind::Host.spell(target).trim_start_matches(['*', '.']).to_owned()),
            Action::BlockProgram => Self::Program(Program::new(target)),
            Action::BlockCommand => Self::Command(NameKind::Command.spell(target)),
            Action::DisableAccount => Self::Account(Names::new(NameKind::Account, target, aliases)),
            Action::IsolateHost => Self::Host(Names::new(NameKind::Host, target, aliases)),
        }
    }

    fn stops(&self, event: &Event) -> bool {
        match self {
            Self::Address { address, range } => event.address.as_ref().is_some_and(|seen| {
                let in_range = range.and_then(|range| Some(range.contains(&seen.parse::<IpAddr>().ok()?)));
                in_range.unwrap_or(seen == address)
            }),
            Self::Domain(domain) => {
                let labels = event.domain.as_ref().and_then(|seen| seen.strip_suffix(domain));
                labels.is_some_and(|labels| labels.is_empty() || labels.ends_with('.'))
            }
            Self::Program(program) => event.program.as_ref().is_some_and(|seen| seen.is(program)),
            Self::Command(words) => event.command.as_ref().is_some_and(|seen| seen.contains(words)),
            Self::Account(names) => event.account.as_ref().is_some_and(|seen| names.include(seen)),
            Self::Host(names) => event.host.as_ref().is_some_and(|seen| names.include(seen)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn benefit(rules: &[(Action, &str)]) -> f64 {
        let activity: Vec<Activity> = crate::base::input::built_in(
            r"
            - {hostile: true, host: ws-1, address: 203.0.113.7, domain: a.bad.example}
            - {hostile: true, host: ws-1, account: 'CORP\kim', program: 'C:\Temp\svchost.exe', command: svchost -dump all}
            - {hostile: false, host: ws-1, address: 203.0.113.200, domain: notbad.example}
            - {hostile: false, host: ws-2, account: lee, program: 'C:\Windows\System32\svchost.exe', command: svchost -k}",
        );
        let rules: Vec<Rule> = rules.iter().map(|&(action, target)| Rule { action, target: target.into() }).collect();
        let aliases = Aliases::from_iter([vec!["ws-1".into(), "10.0.0.1".into()]]);
        Traffic::new(&activity, &aliases).net_benefit(&rules)
    }

    #[test]
    fn precise_rules_earn_what_they_stop() {
        assert_eq!(benefit(&[(Action::BlockDomain, "*.bad[.]example"), (Action::BlockCommand, "-DUMP")]), 1.0);
        assert_eq!(benefit(&[(Action::BlockAddress, "203.0.113.0/25"), (Action::DisableAccount, "kim")]), 1.0);
        assert_eq!(benefit(&[(Action::BlockProgram, "c:/temp/svchost.exe")]), 0.5);
    }

    #[test]
    fn broad_rules_pay_for_the_ordinary_activity_that_they_stop() {
        assert_eq!(benefit(&[(Action::IsolateHost, "10.0.0.1")]), 0.5);
        assert_eq!(benefit(&[(Action::BlockProgram, "svchost")]), 0.0);
        assert_eq!(benefit(&[(Action::BlockAddress, "0.0.0.0/0"), (Action::BlockCommand, "")]), 0.0);
        assert_eq!(benefit(&[]), 0.0);
    }
}
