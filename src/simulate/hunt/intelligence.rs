//! What the SOC learned afterwards: lab results, a look-up of the attacker's server, and a bulletin about someone else.
//!
//! The bulletin holds a wrong value for each detail that attribution turns on, so matching words is not enough. Where there
//! is a second actor, those values are its own.

use std::net::IpAddr;

use super::draft::distinct;
use super::observation::{Actor, Observations, defang};
use super::prose::{ProseWriter, alternatives, listed, with_article};
use crate::simulate::incident::truth::Incident;

const SERVER_TRAITS: [&str; 5] = ["serial", "hostkey", "favicon", "header", "desktop"];
const ACCOUNT_TRAITS: [&str; 3] = ["customer", "invoice", "handle"];

/// A detail by which intruders are told apart.
#[derive(Clone)]
pub(super) struct Trait {
    pub(super) kind: &'static str,
    /// The attacker's, and the bulletin's. Without a look-up the first is in no report.
    pub(super) values: [String; 2],
}

pub(super) struct Intelligence {
    /// Each family's name, with the lab's finding.
    pub(super) families: Vec<(String, String)>,
    /// There is none for an insider, or when no outside address was seen.
    pub(super) lookup: Option<String>,
    pub(super) looked_up: Option<Sighting>,
    /// The same kinds of finding, about the second actor.
    pub(super) on_second: Vec<String>,
    pub(super) server: Vec<Trait>,
    pub(super) account: Vec<Trait>,
    pub(super) bulletin: Bulletin,
}

/// A server's address, and the entry that shows it.
pub(super) struct Sighting {
    pub(super) reference: String,
    pub(super) address: String,
}

pub(super) struct Bulletin {
    pub(super) text: String,
    pub(super) family: String,
    pub(super) address: String,
    pub(super) domain: String,
    pub(super) sector: String,
    pub(super) country: String,
}

impl Trait {
    pub(super) fn phrase(&self, side: usize, writer: &mut ProseWriter<'_>) -> String {
        writer.say(&format!("trait.{}", self.kind), &[("value", &self.values[side])])
    }
}

impl Intelligence {
    pub(super) fn gather(incident: &Incident, observations: &Observations<'_>, writer: &mut ProseWriter<'_>) -> Self {
        writer.start_part("intelligence");
        let (server, account) = (traits(&SERVER_TRAITS, 3, writer), traits(&ACCOUNT_TRAITS, 2, writer));
        let [ours, theirs] = [0, 1].map(|side| [&server, &account].map(|traits| described(traits, side, writer)));
        let families = analyse(observations, Actor::Attacker, writer);
        let looked_up =
            Sighting::of(observations, Actor::Attacker, writer).filter(|_| !incident.class.contains("insider"));
        let lookup = looked_up.as_ref().map(|server| server.look_up(&ours, writer));

        let (tools, other) =
            (analyse(observations, Actor::Second, writer), Sighting::of(observations, Actor::Second, writer));
        let own_tool = tools.iter().map(|(name, _)| name).find(|name| families.iter().all(|(ours, _)| ours != *name));
        let bulletin = Bulletin::write(incident, observations, &theirs, (own_tool, other.as_ref()), writer);
        let on_second = tools.into_iter().map(|(_, finding)| finding);
        let on_second = on_second.chain(other.map(|server| server.look_up(&theirs, writer))).collect();
        Self { families, lookup, looked_up, on_second, server, account, bulletin }
    }

    /// A server and an account with the bulletin's values, or with ones that no note has.
    pub(super) fn wrong_traits(&self, is_known: bool, writer: &mut ProseWriter<'_>) -> [String; 2] {
        [&self.server, &self.account].map(|known| {
            let unknown = || Vec::from_iter(known.iter().map(|detail| detail.kind));
            let traits = if is_known { known.clone() } else { traits(&unknown(), usize::MAX, writer) };
            described(&traits, 1, writer)
        })
    }
}

impl Sighting {
    pub(super) fn of(observations: &Observations<'_>, actor: Actor, writer: &mut ProseWriter<'_>) -> Option<Self> {
        let names = observations.of(actor).flat_map(|seen| seen.step.indicators.iter().map(move |name| (seen, name)));
        let (seen, address) =
            writer.structure.sample(names.filter(|(_, name)| name.parse::<IpAddr>().is_ok()), 1).pop()?;
        Some(Self { reference: seen.reference.clone(), address: address.clone() })
    }

    pub(super) fn look_up(&self, [server, account]: &[String; 2], writer: &mut ProseWriter<'_>) -> String {
        let slots =
            [("reference", &self.reference), ("address", &self.address), ("server", server), ("account", account)];
        defang(&writer.say("lookup", &slots.map(|(slot, value)| (slot, value.as_str()))))
    }
}

fn traits(kinds: &[&'static str], count: usize, writer: &mut ProseWriter<'_>) -> Vec<Trait> {
    let kinds = writer.structure.sample(kinds.iter().copied(), count);
    kinds
        .into_iter()
        .map(|kind| Trait { kind, values: [(); 2].map(|()| writer.invent(&format!("value.{kind}"))) })
        .collect()
}

fn described(traits: &[Trait], side: usize, writer: &mut ProseWriter<'_>) -> String {
    let mut phrases: Vec<String> = traits.iter().map(|detail| detail.phrase(side, writer).replace('`', "")).collect();
    writer.structure.shuffle(&mut phrases);
    listed(&phrases, "and")
}

fn analyse(observations: &Observations<'_>, actor: Actor, writer: &mut ProseWriter<'_>) -> Vec<(String, String)> {
    let mut programs = Vec::new();
    let mut families = Vec::new();
    for seen in observations.of(actor) {
        let Some(tool) = seen.step.tool.as_ref().filter(|tool| !programs.contains(&&tool.program)) else { continue };
        programs.push(&tool.program);
        let (family, mistaken) =
            (tool.name.clone().unwrap_or_else(|| writer.invent("name.family")), writer.invent("name.family"));
        let slots = [
            ("program", tool.program.as_str()),
            ("reference", &seen.reference),
            ("family", &family),
            ("mistaken", &mistaken),
        ];
        let finding = writer.say(if tool.name.is_some() { "lab.public" } else { "lab.own" }, &slots);
        families.push((family, finding));
    }
    distinct(families)
}

impl Bulletin {
    /// With the second actor's server, it is a bulletin about that actor.
    fn write(
        incident: &Incident,
        observations: &Observations<'_>,
        traits: &[String; 2],
        (tool, server): (Option<&String>, Option<&Sighting>),
        writer: &mut ProseWriter<'_>,
    ) -> Self {
        let organisation = &incident.organisation;
        let others = alternatives("sector").iter().filter(|sector| *sector != organisation.sector);
        let sector = writer.structure.sample(others, 1).pop().cloned().unwrap_or_default();
        writer.reserve(organisation.country);
        writer.reserve(&organisation.public_address);
        let (address, domain) =
            (unseen("name.address", observations, writer), unseen("name.domain", observations, writer));
        let (family, country, number) =
            (writer.invent("name.family"), writer.invent("country"), writer.invent("name.bulletin"));
        let (family, address) = match server {
            Some(server) => (tool.cloned().unwrap_or(family), server.address.clone()),
            None => (family, address),
        };
        let (reference, time) = observations.stamp_later(40, writer);
        let business = writer.say(&format!("sector.{sector}"), &[]);
        let slots = [
            ("reference", reference.as_str()),
            ("time", &time),
            ("number", &number),
            ("country", &with_article(&country)),
            ("business", &business),
            ("family", &family),
            ("domain", &domain),
            ("address", &address),
            ("server", &traits[0]),
            ("account", &traits[1]),
        ];
        let text = writer.say(if server.is_some() { "bulletin.hit" } else { "bulletin" }, &slots);
        let text = if writer.structure.chance(60) { defang(&text) } else { text };
        Self { text, family, address, domain, sector, country }
    }
}

/// An invented address or domain that no observation holds.
pub(super) fn unseen(entry: &str, observations: &Observations<'_>, writer: &mut ProseWriter<'_>) -> String {
    loop {
        let name = writer.invent(entry);
        if !observations.mention(&name) {
            return name;
        }
    }
}
