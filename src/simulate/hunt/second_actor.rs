//! A second intruder in the same report. Its entries are worded as the attacker's are, and only their links tell.

use std::collections::HashSet;

use super::behaviour::is_outside;
use super::observation::{Actor, Observation, Observations};
use super::prose::{ProseWriter, alternatives};
use crate::protocol::indicators::indicators;
use crate::simulate::incident::truth::{Incident, Organisation};

const FEWEST_ENTRIES: usize = 3;
const MOST_ENTRIES: usize = 8;

/// Adds the entries of one other intrusion that share no name with the attacker's, and are linked to each other.
pub(super) fn add<'a>(incident: &'a Incident, observations: &mut Observations<'a>, writer: &mut ProseWriter<'_>) {
    writer.start_part("second actor");
    let names_in = |seen: &Observation<'_>| names(seen, &incident.organisation);
    let ours: HashSet<String> =
        observations.hostile().filter(|_| !incident.others.is_empty()).flat_map(names_in).collect();
    let candidates = incident.others.iter().map(|other| {
        let entries = other.steps.iter().map(|step| observations.entry(step, Actor::Second, writer));
        let apart = entries.map(|seen| (names_in(&seen), seen)).filter(|(names, _)| names.is_disjoint(&ours));
        (other, largest_linked(apart.collect()))
    });
    let best = candidates.filter(|(_, entries)| entries.len() >= FEWEST_ENTRIES).max_by_key(|(_, entries)| {
        let has_server = entries.iter().any(|seen| !seen.step.indicators.is_empty());
        (has_server, entries.iter().any(|seen| seen.step.tool.is_some()), entries.len())
    });
    if let Some((other, entries)) = best {
        observations.all.extend(entries);
        observations.second_motive = Some(&other.motive);
    }
}

/// The hosts, accounts and outside names that an entry shows.
pub(super) fn names(seen: &Observation<'_>, organisation: &Organisation) -> HashSet<String> {
    let hosts = organisation.hosts.iter().filter(|host| seen.shows(&host.name) || seen.shows(&host.address));
    let accounts = organisation.accounts.iter().filter(|account| seen.shows(&account.name));
    let is_ours = |name: &str| name.ends_with(&organisation.domain) || name == organisation.public_address;
    let outside = indicators(&seen.text).into_iter().filter(|name| is_outside(name) && !is_ours(name));
    hosts.map(|host| host.name.clone()).chain(accounts.map(|account| account.name.clone())).chain(outside).collect()
}

fn largest_linked(entries: Vec<(HashSet<String>, Observation<'_>)>) -> Vec<Observation<'_>> {
    let linked_to = |first: usize| {
        let mut found = vec![first];
        while found.len() < MOST_ENTRIES {
            let is_linked = |next: &usize| found.iter().any(|known| !entries[*known].0.is_disjoint(&entries[*next].0));
            let Some(next) = (0..entries.len()).filter(|next| !found.contains(next)).find(is_linked) else { break };
            found.push(next);
        }
        found
    };
    let kept = (0..entries.len()).map(linked_to).max_by_key(Vec::len).unwrap_or_default();
    entries.into_iter().enumerate().filter(|(place, _)| kept.contains(place)).map(|(_, (_, seen))| seen).collect()
}

/// The paragraph that says whom the tasks ask about, if that needs saying, and what is known of each intruder's motive.
pub(super) fn set_apart(
    incident: &Incident,
    observations: &Observations<'_>,
    motive: &str,
    writer: &mut ProseWriter<'_>,
) -> (Option<String>, Vec<String>) {
    let Some(theirs) = observations.second_motive else { return (None, vec![motive.to_owned()]) };
    let mut reference = |actor: Actor| {
        writer.structure.sample(observations.of(actor), 1).pop().map_or("", |seen| seen.reference.as_str())
    };
    let [first, second, ours, others] =
        [Actor::Attacker, Actor::Second, Actor::Attacker, Actor::Second].map(&mut reference);
    let scope = writer.say("scope", &[("first", first), ("second", second)]);
    let mut motives = vec![writer.say("motive.whose", &[("reference", ours), ("motive", motive)])];
    let entry = format!("motive.{theirs}");
    if theirs != incident.adversary.motive && !alternatives(&entry).is_empty() {
        let motive = writer.say(&entry, &[]);
        motives.push(writer.say("motive.whose", &[("reference", others), ("motive", &motive)]));
    }
    (Some(scope), motives)
}
