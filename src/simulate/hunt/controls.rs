//! The activity that a subject's rules are applied to, and a set of rules that stops exactly its hostile part.

use std::net::Ipv4Addr;

use serde_json::json;

use super::behaviour::is_outside;
use super::draft::Draft;
use super::observation::{Actor, Observation, Observations};
use super::report;
use crate::model::case::hunt::Activity;
use crate::protocol::answer::{Action, Rule};
use crate::protocol::indicators::indicators;
use crate::rules::grading::blocking::Traffic;
use crate::simulate::incident::truth::Incident;

/// The report says that staff depend on these.
const SHELLS: [&str; 5] = ["cmd.exe", "powershell.exe", "bash", "sh", "explorer.exe"];

/// To stop a second actor neither earns nor costs, so its steps are left out.
pub(super) fn key(incident: &Incident, observations: &Observations<'_>, more: Option<Activity>, draft: &mut Draft) {
    let mut activity: Vec<Activity> = observations.harmless().map(shown).chain(more).collect();
    activity.extend(implied(incident, observations));
    let ordinary = Traffic::new(&activity, &draft.scoring.aliases);
    let (mut rules, mut hostile) = (Vec::new(), Vec::new());
    for seen in observations.hostile() {
        let event = shown(seen);
        // What no rule can stop without harm is left out, so that full marks are within reach.
        let Some(rule) = candidates(&event, seen).into_iter().find(|rule| !ordinary.is_hit_by(rule)) else { continue };
        let attack = Traffic::new(std::slice::from_ref(&event), &draft.scoring.aliases);
        if !rules.iter().any(|earlier| attack.is_hit_by(earlier)) {
            rules.push(rule);
        }
        hostile.push(event);
    }
    draft.scoring.activity = [hostile, activity].concat();
    draft.answer("controls", json!(rules), draft.support("timeline"));
}

/// One step, by what its entry in the report shows.
fn shown(seen: &Observation<'_>) -> Activity {
    let (step, hostile) = (seen.step, seen.actor == Actor::Attacker);
    let names: Vec<String> =
        if hostile { step.indicators.clone() } else { indicators(&seen.text).into_iter().collect() };
    let outside =
        |address: bool| names.iter().find(|name| is_outside(name) && name.parse::<Ipv4Addr>().is_ok() == address);
    let last_program = step.facts.execution.last().map(|[.., process]| process);
    let is_shown = |value: &String| seen.shows(value);
    Activity {
        hostile,
        host: step.host.clone().filter(is_shown),
        account: step.account.clone().filter(is_shown),
        program: step.tool.as_ref().map(|tool| &tool.program).or(last_program).cloned(),
        command: (!step.facts.commands.is_empty()).then(|| step.facts.commands.join(" ; ")),
        address: outside(true).cloned(),
        domain: outside(false).cloned(),
    }
}

/// The daily work that the report's background speaks of, on every host that it names.
///
/// An account that the attacker holds is left out: disabling it is a fair price, and often the only way to stop them.
fn implied(incident: &Incident, observations: &Observations<'_>) -> Vec<Activity> {
    let organisation = &incident.organisation;
    let started = || observations.all.iter().flat_map(|seen| &seen.step.facts.execution);
    let shells: Vec<&str> =
        SHELLS.into_iter().filter(|shell| started().any(|fact| fact.iter().any(|it| it == shell))).collect();
    let is_stolen = |name: &&String| {
        observations.hostile().chain(observations.second()).any(|seen| seen.step.account.as_ref() == Some(name))
    };
    let names = organisation.accounts.iter().map(|account| &account.name);
    let accounts: Vec<&String> = names.filter(|name| !is_stolen(name) && observations.mention(name)).collect();
    // A host counts once for each step of the attacker's on it, so that cutting it off costs about what it gains.
    let attacked = incident.steps.iter().filter_map(|step| step.host.as_ref());
    let named = report::hosts(incident, observations).into_iter().map(|host| &host.name);
    let spared = named.filter(|name| !attacked.clone().any(|host| host == *name)).take(2);
    let work = attacked.clone().chain(spared).enumerate().map(|(turn, host)| Activity {
        hostile: false,
        host: Some(host.clone()),
        account: accounts.get(turn % accounts.len().max(1)).map(ToString::to_string),
        program: shells.get(turn % shells.len().max(1)).map(ToString::to_string),
        command: shells.get(turn % shells.len().max(1)).map(ToString::to_string),
        address: Some(organisation.public_address.clone()),
        domain: Some(organisation.domain.clone()),
    });
    work.collect()
}

/// The rules that would stop an event, in the order in which a responder would reach for them.
fn candidates(event: &Activity, seen: &Observation<'_>) -> Vec<Rule> {
    let own_tool = seen.step.tool.as_ref().map(|tool| &tool.program);
    let direct = [
        (Action::BlockDomain, event.domain.as_ref()),
        (Action::BlockAddress, event.address.as_ref()),
        (Action::BlockProgram, own_tool),
        (Action::DisableAccount, event.account.as_ref()),
    ];
    let direct = direct.into_iter().filter_map(|(action, target)| Some((action, target?)));
    let commands = seen.step.facts.commands.iter().rev().map(|command| (Action::BlockCommand, command));
    direct.chain(commands).map(|(action, target)| Rule { action, target: target.clone() }).collect()
}
