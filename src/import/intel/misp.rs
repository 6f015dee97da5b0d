//! MISP events: alone, in a list, or in a search's `response`.

use std::path::PathBuf;

use serde_json::Value;

use super::{Intel, Kind, Observation, add_names, marking, published};
use crate::base::error::Result;
use crate::base::text::pattern;
use crate::import::draft::Draft;
use crate::import::files::{self, text, texts};
use crate::model::case::Source;
use crate::protocol::attack::technique_ids;

pub(crate) fn import(paths: &[PathBuf], suite: &mut Draft) -> Result<()> {
    files::each_json(paths, &["json", "json.gz"], suite, |path, json, suite| {
        let listed = json.get("response").unwrap_or(&json);
        let listed = listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice);
        let events: Vec<&Value> = listed.iter().map(|item| item.get("Event").unwrap_or(item)).collect();
        if events.is_empty() || events.iter().any(|event| !event["info"].is_string()) {
            suite.skip(path, None, "not MISP events: each needs an `info`");
            return Ok(());
        }
        for (number, event) in (1..).zip(events) {
            let id = event["uuid"].as_str().map(|uuid| format!("misp-{uuid}"));
            Intel { id, number: Some(number), ..intel(event) }.add_to(suite, path, source(event))?;
        }
        Ok(())
    })
}

/// The members of a list that are not deleted.
fn live<'a>(holder: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    holder[list].as_array().into_iter().flatten().filter(|item| !is_set(&item["deleted"]))
}

fn attributes(event: &Value) -> impl Iterator<Item = &Value> {
    live(event, "Attribute").chain(live(event, "Object").flat_map(|object| live(object, "Attribute")))
}

/// Older releases write flags as digits.
fn is_set(flag: &Value) -> bool {
    *flag == true || *flag == "1" || *flag == 1
}

/// The galaxy and the name of each cluster that an event or attribute has, as a cluster or as a tag.
fn clusters(holder: &Value) -> Vec<(&str, Vec<&str>)> {
    let mut all = Vec::new();
    for galaxy in live(holder, "Galaxy") {
        for cluster in live(galaxy, "GalaxyCluster") {
            // Synonyms are left out: galaxies give some to several groups.
            all.push((text(&galaxy["type"]), texts(&cluster["value"]).collect()));
        }
    }
    let tags =
        live(holder, "Tag").filter_map(|tag| pattern!(r#"^misp-galaxy:([^=]+)="(.+)"$"#).captures(text(&tag["name"])));
    all.extend(tags.map(|tag| tag.extract()).map(|(_, [galaxy, name])| (galaxy, vec![name])));
    all
}

fn techniques(holder: &Value) -> Vec<String> {
    let patterns = clusters(holder).into_iter().filter(|(galaxy, _)| galaxy.ends_with("attack-pattern"));
    patterns.flat_map(|(_, names)| names).flat_map(technique_ids).collect()
}

fn intel(event: &Value) -> Intel {
    let mut intel = Intel::default();
    intel.prose.insert(text(&event["info"]).to_owned());
    let reports: Vec<&str> = live(event, "EventReport").map(|report| text(&report["content"])).collect();
    intel.prose.extend(reports.iter().map(|report| (*report).to_owned()));
    intel.techniques.extend(techniques(event).into_iter().map(|id| (id, String::new())));
    if reports.iter().any(|report| !report.trim().is_empty()) {
        intel.reported = techniques(event);
    }

    let attributes: Vec<&Value> = attributes(event).collect();
    for (galaxy, names) in attributes.iter().copied().chain([event]).flat_map(clusters) {
        // MITRE's galaxies put the id after the name.
        let names = names.into_iter().map(|name| pattern!(r" - [GS]\d{4}$").split(name).next().unwrap_or(name));
        match galaxy {
            "sector" => intel.sectors.extend(names.map(str::to_owned)),
            "target-information" => intel.places.extend(names.map(str::to_owned)),
            _ if pattern!("(?:threat-actor|intrusion-set|activity-group)$").is_match(galaxy) => {
                add_names(&mut intel.actors, names)
            }
            _ if pattern!("(?:malware|tool|^malpedia|^ransomware|^rat|^backdoor|^banker|^stealer|^botnet)$")
                .is_match(galaxy) =>
            {
                add_names(&mut intel.malware, names);
            }
            _ => {}
        }
    }
    // Some publishers never set the flag. Where one does, a host without it is only context.
    let uses_flag = attributes.iter().any(|attribute| is_set(&attribute["to_ids"]) && !hosts(attribute).is_empty());
    for attribute in attributes {
        let (kind, value) = (text(&attribute["type"]), text(&attribute["value"]));
        match (kind, text(&attribute["category"])) {
            ("comment" | "text", "External analysis" | "Internal reference" | "Other") if value.contains(' ') => {
                intel.prose.insert(value.to_owned());
                intel.techniques.extend(techniques(attribute).into_iter().map(|id| (id, value.to_owned())));
            }
            ("threat-actor", _) => add_names(&mut intel.actors, [value]),
            ("campaign-name" | "link" | "attachment", _) | (_, "External analysis" | "Attribution") => {}
            _ => intel.observations.push(observation(attribute, uses_flag)),
        }
    }
    intel
}

fn observation(attribute: &Value, uses_flag: bool) -> Observation {
    let (kind, category) = (text(&attribute["type"]), text(&attribute["category"]));
    let relation = text(&attribute["object_relation"]);
    let what = match (relation, category) {
        (_, "Antivirus detection") => "antivirus detection",
        ("", _) => kind,
        _ => relation,
    };
    let is_behaviour = pattern!("^(?:regkey|windows-s|command)").is_match(what) || category == "Persistence mechanism";
    let (hosts, is_hostile) = (hosts(attribute), is_set(&attribute["to_ids"]) || !uses_flag);
    Observation {
        kind: match () {
            () if is_behaviour => Kind::Behaviour,
            () if category == "Network activity" || !hosts.is_empty() => Kind::Network,
            () => Kind::Other,
        },
        seen: format!("{what}: {}", text(&attribute["value"])),
        comment: text(&attribute["comment"]).to_owned(),
        hosts: if is_hostile { hosts } else { Vec::new() },
        techniques: techniques(attribute),
    }
}

/// A type such as `domain|ip` has one value for each of its parts.
fn hosts(attribute: &Value) -> Vec<String> {
    let parts = text(&attribute["type"]).split('|').zip(text(&attribute["value"]).split('|'));
    let is_host = |(kind, value): &(&str, &str)| {
        ["domain", "hostname", "ip", "ip-src", "ip-dst"].contains(kind) && !value.contains('/')
    };
    parts.filter(is_host).map(|(_, value)| value.to_owned()).collect()
}

fn source(event: &Value) -> Source {
    let name =
        event["Orgc"]["name"].as_str().map_or("MISP events".to_owned(), |author| format!("MISP events from {author}"));
    published(&name, tags(event).into_iter().filter_map(marking))
}

/// Those of the event and of all its parts, which may be marked more strictly: attributes, objects, reports and notes.
fn tags(holder: &Value) -> Vec<&str> {
    let own = texts(&holder["Tag"]["name"]).chain(live(holder, "Tag").map(|tag| text(&tag["name"])));
    let lists = holder.as_object().into_iter().flatten().filter(|(name, _)| *name != "RelatedEvent");
    own.chain(lists.flat_map(|(list, _)| live(holder, list)).flat_map(tags)).collect()
}
