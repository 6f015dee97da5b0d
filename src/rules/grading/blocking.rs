//! The evaluator of `controls`: applies a subject's rules to what really happened in the case.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::model::case::hunt::Activity;
use crate::protocol::answer::{Action, Rule};
use crate::protocol::canonical::{NameKind, refang};

/// The share of hostile activity that the rules stop, less the share of benign activity, and never below 0.
pub(crate) fn net_benefit(rules: &[Rule], activity: &[Activity], aliases: &[Vec<String>]) -> f64 {
    let stopped = |hostile: bool| {
        let side: Vec<&Activity> = activity.iter().filter(|event| event.hostile == hostile).collect();
        let hit = side.iter().filter(|event| rules.iter().any(|rule| stops(rule, event, aliases))).count();
        hit as f64 / side.len().max(1) as f64
    };
    (stopped(true) - stopped(false)).max(0.0)
}

pub(crate) fn stops(rule: &Rule, event: &Activity, aliases: &[Vec<String>]) -> bool {
    let target = rule.target.as_str();
    let (seen, test): (_, &dyn Fn(&str) -> bool) = match rule.action {
        Action::BlockAddress => (&event.address, &|address| in_range(address, target)),
        Action::BlockDomain => (&event.domain, &|domain| in_domain(domain, target)),
        Action::BlockProgram => (&event.program, &|program| is_program(program, target)),
        Action::BlockCommand => (&event.command, &|command| holds(command, target)),
        Action::DisableAccount => (&event.account, &|account| names_same(NameKind::Account, account, target, aliases)),
        Action::IsolateHost => (&event.host, &|host| names_same(NameKind::Host, host, target, aliases)),
    };
    seen.as_deref().is_some_and(test)
}

fn in_range(address: &str, range: &str) -> bool {
    match (NameKind::Host.spell(address).parse::<IpAddr>(), refang(range).trim().parse::<IpNet>()) {
        (Ok(address), Ok(range)) => range.contains(&address),
        _ => NameKind::Host.spell(address) == NameKind::Host.spell(range),
    }
}

fn in_domain(domain: &str, blocked: &str) -> bool {
    let (domain, blocked) = (NameKind::Host.spell(domain), NameKind::Host.spell(blocked));
    let blocked = blocked.trim_start_matches(['*', '.']);
    domain == blocked || domain.ends_with(&format!(".{blocked}"))
}

fn is_program(program: &str, blocked: &str) -> bool {
    let both_are_paths = [program, blocked].iter().all(|text| text.contains(['/', '\\']));
    let form = if both_are_paths { NameKind::Path } else { NameKind::Program };
    form.spell(program) == form.spell(blocked)
}

fn holds(command: &str, blocked: &str) -> bool {
    NameKind::Command.spell(command).contains(&NameKind::Command.spell(blocked))
}

fn names_same(form: NameKind, one: &str, other: &str, aliases: &[Vec<String>]) -> bool {
    let (one, other) = (form.spell(one), form.spell(other));
    let lists = |names: &Vec<String>, wanted: &str| names.iter().any(|name| form.spell(name) == wanted);
    one == other || aliases.iter().any(|names| lists(names, &one) && lists(names, &other))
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
        net_benefit(&rules, &activity, &[vec!["ws-1".into(), "10.0.0.1".into()]])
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
