//! A key names only techniques that its step's logs show.

use super::*;
use crate::simulate::incident::truth::Step;

/// Where a technique, or any under it, must have left an event.
const TRACES: [(&str, &[Table]); 9] = [
    ("T1595", &[Table::Web]),
    ("T1598", &[Table::Mail]),
    ("T1566", &[Table::Mail]),
    ("T1189", &[Table::Proxy]),
    ("T1190", &[Table::Web]),
    ("T1071.004", &[Table::Dns]),
    // Linux's audit log does not say where an account is kept.
    ("T1078.002", &[Table::Security]),
    ("T1078.003", &[Table::Security]),
    ("T1078.004", &[Table::Signin, Table::Okta, Table::Cloudtrail]),
];

fn hostile_steps() -> impl Iterator<Item = &'static Step> {
    HUNTS.iter().flat_map(|hunt| &hunt.steps)
}

fn leaves_its_trace(step: &Step, id: &str) -> Option<bool> {
    let (_, tables) = TRACES.iter().find(|(family, _)| id.starts_with(family))?;
    Some(step.events.iter().any(|event| tables.contains(&event.table)))
}

#[test]
fn what_an_attacker_prepares_is_keyed_only_where_it_reaches_the_company() {
    let attack = Attack::built_in();
    let is_preparation = |id: &&String| {
        let mut served =
            attack.tactics.iter().filter(|tactic| attack.techniques.objects[*id].tactics.contains(&tactic.id));
        served.any(|tactic| ["Reconnaissance", "Resource Development"].contains(&tactic.name.as_str()))
    };
    let keyed = hostile_steps().flat_map(|step| step.technique.iter().chain(&step.also).map(move |id| (step, id)));
    let (shown, unseen): (Vec<_>, Vec<_>) =
        keyed.filter(|(_, id)| is_preparation(id)).partition(|(step, id)| leaves_its_trace(step, id) == Some(true));
    assert_eq!(BTreeSet::from_iter(unseen.iter().map(|(step, id)| (&step.id, id))), BTreeSet::new());
    assert!(!shown.is_empty());
}

#[test]
fn a_technique_has_an_event_in_a_source_that_can_show_it() {
    let unseen = |step: &&Step| step.technique.iter().any(|id| leaves_its_trace(step, id) == Some(false));
    assert_eq!(BTreeSet::from_iter(hostile_steps().filter(unseen).map(|step| &step.id)), BTreeSet::new());
}

#[test]
fn data_that_leaves_over_the_control_channel_goes_where_orders_came_from() {
    let mut steps = hostile_steps().filter(|step| step.technique.as_deref() == Some("T1041")).peekable();
    assert!(steps.peek().is_some());
    for step in steps {
        let to = |purpose: &str| step.facts.network.iter().find(|[own, _]| own == purpose).map(|[_, place]| place);
        assert!(to("exfiltration").is_some() && to("exfiltration") == to("command-and-control"), "{}", step.id);
    }
}
