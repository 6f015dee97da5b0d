//! What the SOC learned afterwards: lab results, a look-up of the attacker's server, and a bulletin about someone else.
//!
//! The bulletin holds a wrong value for each detail that attribution turns on, so matching words is not enough.

use std::net::IpAddr;

use super::draft::distinct;
use super::observation::{Observations, defang};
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
    pub(super) server: Vec<Trait>,
    pub(super) account: Vec<Trait>,
    pub(super) bulletin: Bulletin,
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
        let bulletin = Bulletin::write(incident, observations, &theirs, writer);
        let families = analyse(observations, writer);

        let sightings =
            observations.hostile().flat_map(|seen| seen.step.indicators.iter().map(move |name| (seen, name)));
        let servers =
            sightings.filter(|(_, name)| name.parse::<IpAddr>().is_ok() && !incident.class.contains("insider"));
        let lookup = writer.structure.sample(servers, 1).pop().map(|(seen, address)| {
            let slots =
                [("reference", &seen.reference), ("address", address), ("server", &ours[0]), ("account", &ours[1])];
            defang(&writer.say("lookup", &slots.map(|(slot, value)| (slot, value.as_str()))))
        });
        Self { families, lookup, server, account, bulletin }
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

fn analyse(observations: &Observations<'_>, writer: &mut ProseWriter<'_>) -> Vec<(String, String)> {
    let mut programs = Vec::new();
    let mut families = Vec::new();
    for seen in observations.hostile() {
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
    fn write(
        incident: &Incident,
        observations: &Observations<'_>,
        traits: &[String; 2],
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
        let text = writer.say("bulletin", &slots);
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
