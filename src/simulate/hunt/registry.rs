//! The network shelf: which country each block of addresses lies in.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::Value;

use super::draft::{Draft, distinct};
use super::intelligence::{Intelligence, unseen};
use super::observation::Observations;
use super::prose::{ProseWriter, alternatives, with_article};
use super::record::Record;
use crate::protocol::canonical::NameKind;
use crate::protocol::indicators::indicators;

const HARMLESS_BLOCKS: usize = 4;

/// Keys `geography`, and gives the country of the bulletin's address. A wrong reading would add the `disputed` ones.
pub(super) fn shelve(
    observations: &Observations<'_>,
    intelligence: &Intelligence,
    disputed: &[String],
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
) -> String {
    writer.start_part("registry");
    let outside = |name: &String| name.parse::<Ipv4Addr>().ok().filter(Ipv4Addr::is_documentation);
    let hostile = distinct(observations.hostile().flat_map(|seen| &seen.step.indicators).filter_map(outside));
    let mut harmless = vec![intelligence.bulletin.address.clone()];
    harmless.extend(observations.second().flat_map(|seen| &seen.step.indicators).chain(disputed).cloned());
    let misleading = distinct(harmless.iter().filter_map(outside)).len() - 1;
    let borrowed = draft.scoring.tolerated.get("infrastructure").and_then(Value::as_array).cloned().unwrap_or_default();
    harmless.extend(observations.all.iter().flat_map(|seen| indicators(&seen.text)));
    harmless.extend([(); HARMLESS_BLOCKS].map(|()| unseen("name.address", observations, writer)));
    let all = distinct(hostile.iter().copied().chain(harmless.iter().filter_map(outside)));

    let (mut key, mut support, mut decoy) = (Vec::new(), draft.support("infrastructure"), String::new());
    let mut defensible = Vec::new();
    for (position, address) in all.iter().enumerate().take(hostile.len() + misleading + HARMLESS_BLOCKS) {
        let drawn = writer.surface.pick(alternatives("country")).clone();
        let country = logged_country(*address, observations).unwrap_or(drawn);
        let text = entry("network.block", block_of(*address, &all), &country, writer, draft);
        if position < hostile.len() {
            key.push(country);
            support.push(text);
        } else if position == hostile.len() {
            decoy = country;
        } else if borrowed.contains(&address.to_string().into()) {
            defensible.push(country);
        }
    }
    if let Some(address) = writer.structure.sample(all.iter().take(hostile.len() + 1), 1).pop() {
        let country = writer.surface.pick(alternatives("country")).clone();
        entry("network.parent", Ipv4Net::new_assert(*address, 24).trunc(), &country, writer, draft);
    }
    draft.answer("geography", distinct(key), support);
    draft.tolerate("geography", defensible);
    decoy
}

fn entry(wording: &str, block: Ipv4Net, country: &str, writer: &mut ProseWriter<'_>, draft: &mut Draft) -> String {
    // The numbers that RFC 5398 reserves for documentation.
    let number = writer.surface.between(64_496, 64_511).to_string();
    let text =
        writer.say(wording, &[("range", &block.to_string()), ("number", &number), ("country", &with_article(country))]);
    draft.shelve("network", writer.invent("name.network"), text, writer).text
}

/// The widest block, of at most 32 addresses, that holds none of the others.
fn block_of(address: Ipv4Addr, all: &[Ipv4Addr]) -> Ipv4Net {
    let mut blocks = (27..32).map(|length| Ipv4Net::new_assert(address, length).trunc());
    blocks.find(|block| all.iter().all(|other| *other == address || !block.contains(other))).unwrap_or(address.into())
}

/// The country that a sign-in record gives, with which the registry must agree.
fn logged_country(address: Ipv4Addr, observations: &Observations<'_>) -> Option<String> {
    let address = address.to_string();
    let from_there = |record: &&Record| record.get("IPAddress") == Some(&address);
    let code = observations.all.iter().flat_map(|seen| &seen.records).find(from_there)?.get("Location")?;
    let name = alternatives("country").iter().find(|name| NameKind::Place.spell(name) == code);
    Some(name.map_or(code, String::as_str).to_owned())
}
