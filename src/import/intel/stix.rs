//! STIX 2.0 and 2.1 bundles: one case for each campaign, or else for each report, or else for the bundle.

use std::collections::HashMap;
use std::path::PathBuf;

use chrono::DateTime;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Intel, Kind, Observation, add_names, marking, published};
use crate::base::error::Result;
use crate::base::text::pattern;
use crate::import::draft::Draft;
use crate::import::files::{self, text, texts};
use crate::model::case::Source;
use crate::model::case::tlp::Tlp;
use crate::protocol::attack::technique_ids;

const ACTORS: [&str; 2] = ["intrusion-set", "threat-actor"];
/// The ids that OASIS gives the markings of TLP 1.0 and 2.0, and last that of OpenCTI. Bundles often refer to them without
/// holding them.
const TLP: [(&str, &str); 10] = [
    ("613f2e26-407d-48c7-9eca-b8e91df99dc9", "WHITE"),
    ("34098fce-860f-48ae-8e50-ebd3cc5e41da", "GREEN"),
    ("f88d31f6-486f-44da-b317-01333bde0b82", "AMBER"),
    ("5e57c739-391a-4eb3-b6be-7d15ca92d5ed", "RED"),
    ("94868c89-83c2-464b-929b-a1a8aa3c8487", "CLEAR"),
    ("bab4a63c-aed9-4cf5-a766-dfca5abac2bb", "GREEN"),
    ("55d920b0-5e8b-4f79-9ee9-91f868d9b421", "AMBER"),
    ("939a9414-2ddd-4d32-a0cd-375ea402b003", "AMBER+STRICT"),
    ("e828b379-4e03-4974-9ac4-e53a884c97c1", "RED"),
    ("826578e1-40ad-459f-bc73-ede076f81f37", "AMBER+STRICT"),
];

/// ATT&CK's copyright line, to which objects that were copied from it refer.
const ATTACK_NOTICE: &str = "marking-definition--fa42a846-8d90-4e51-bc29-71d5b4802168";

struct ObjectGraph<'a> {
    /// The latest version of each that is not revoked, by id.
    objects: IndexMap<&'a str, &'a Value>,
    /// The relationships at either end of which an object stands.
    relationships: HashMap<&'a str, Vec<&'a Value>>,
}

pub(crate) fn import(paths: &[PathBuf], suite: &mut Draft) -> Result<()> {
    files::each_json(paths, &["json", "json.gz", "stix", "stix2"], suite, |path, json, suite| {
        let Some(objects) = json["objects"].as_array() else {
            suite.skip(path, None, "not a STIX 2 bundle: it has no `objects`");
            return Ok(());
        };
        let bundle = ObjectGraph::new(objects);
        let units = bundle.units();
        for (number, (head, members)) in (1..).zip(&units) {
            let intel = Intel { number: (units.len() > 1).then_some(number), ..bundle.intel(head, members) };
            intel.add_to(suite, path, bundle.source(&json, head, members))?;
        }
        Ok(())
    })
}

impl<'a> ObjectGraph<'a> {
    fn new(all: &'a [Value]) -> Self {
        let mut objects: IndexMap<&str, &Value> = IndexMap::new();
        let modified = |object: &Value| DateTime::parse_from_rfc3339(text(&object["modified"])).ok();
        for object in all {
            let known = objects.entry(text(&object["id"])).or_insert(object);
            if modified(object) > modified(known) {
                *known = object;
            }
        }
        objects.retain(|_, object| object["revoked"] != true);
        let mut relationships: HashMap<&str, Vec<&Value>> = HashMap::new();
        for link in objects.values().filter(|object| object["type"] == "relationship") {
            for end in ["source_ref", "target_ref"] {
                relationships.entry(text(&link[end])).or_default().push(link);
            }
        }
        Self { objects, relationships }
    }

    fn of_type(&self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.objects.values().copied().filter(move |object| object["type"] == kind)
    }

    /// The relationships of an object, each with the object at its other end.
    fn neighbours(&self, object: &'a Value) -> impl Iterator<Item = (&'a Value, &'a Value)> {
        self.relationships.get(text(&object["id"])).into_iter().flatten().filter_map(move |&link| {
            let other = if link["source_ref"] == object["id"] { &link["target_ref"] } else { &link["source_ref"] };
            Some((link, *self.objects.get(text(other))?))
        })
    }

    /// What each case is about, with the ids of the objects that belong to it.
    fn units(&self) -> Vec<(&'a Value, IndexSet<&'a str>)> {
        let of_campaign = |campaign: &'a Value| {
            let near =
                self.neighbours(campaign).flat_map(|(link, other)| [link, other]).filter(|it| it["type"] != "campaign");
            let own_reports = self.of_type("report").filter(|report| {
                texts(&report["object_refs"]).filter(|id| id.starts_with("campaign--")).eq([text(&campaign["id"])])
            });
            let listed = own_reports.flat_map(|report| texts(&report["object_refs"]).chain([text(&report["id"])]));
            (campaign, near.map(|object| text(&object["id"])).chain(listed).collect())
        };
        let campaigns: Vec<_> = self.of_type("campaign").map(of_campaign).collect();
        let reports: Vec<_> =
            self.of_type("report").map(|report| (report, texts(&report["object_refs"]).collect())).collect();
        let whole = || vec![(&Value::Null, self.objects.keys().copied().collect())];
        [campaigns, reports].into_iter().find(|units| !units.is_empty()).unwrap_or_else(whole)
    }

    fn intel(&self, head: &'a Value, members: &IndexSet<&'a str>) -> Intel {
        let mut intel = Intel::default();
        intel.prose.extend([text(&head["name"]), text(&head["description"])].map(str::to_owned));
        for object in members.iter().filter_map(|id| self.objects.get(id).copied()) {
            let description = text(&object["description"]).to_owned();
            match text(&object["type"]) {
                "report" | "infrastructure" => drop(intel.prose.insert(description)),
                "malware" | "tool" => add_names(&mut intel.malware, names(object)),
                "attack-pattern" => intel.techniques.extend(technique(object).map(|id| (id, String::new()))),
                "indicator" => self.indicator(object, &mut intel),
                "relationship" => self.relationship(object, &mut intel),
                kind if ACTORS.contains(&kind) => {
                    add_names(&mut intel.actors, names(object));
                    intel.prose.extend(head.is_null().then_some(description));
                }
                _ => {}
            }
        }
        intel
    }

    fn relationship(&self, link: &Value, intel: &mut Intel) {
        let Some(target) = self.objects.get(text(&link["target_ref"])) else { return };
        match (text(&link["relationship_type"]), technique(target)) {
            // The attack pattern's own description is ATT&CK's definition. This one says what was done.
            ("uses", Some(id)) if is_a_sentence(text(&link["description"])) => {
                intel.prose.insert(text(&link["description"]).to_owned());
                intel.techniques.push((id, text(&link["description"]).to_owned()));
            }
            ("targets", _) if target["type"] == "identity" || target["type"] == "location" => {
                intel.prose.insert(text(&target["description"]).to_owned());
                intel.sectors.extend(texts(&target["sectors"]).map(str::to_owned));
                intel
                    .places
                    .extend(texts(&target["country"]).chain(texts(&target["x_cta_country"])).map(str::to_owned));
            }
            _ => {}
        }
    }

    fn indicator(&self, indicator: &'a Value, intel: &mut Intel) {
        let mut observation = read_pattern(text(&indicator["pattern"]));
        observation.comment = text(&indicator["description"]).to_owned();
        let mut classes = texts(&indicator["indicator_types"]).chain(texts(&indicator["labels"]));
        if classes.any(|class| class == "benign") {
            observation.hosts.clear();
        }
        for (_, other) in self.neighbours(indicator) {
            observation.techniques.extend(technique(other));
            if other["type"] == "malware" || other["type"] == "tool" {
                add_names(&mut intel.malware, names(other));
            }
        }
        // A rule in YARA, Sigma or the like is no observation.
        if ["", "stix"].contains(&text(&indicator["pattern_type"])) && !observation.seen.is_empty() {
            intel.observations.push(observation);
        }
    }

    fn source(&self, bundle: &Value, head: &Value, members: &IndexSet<&str>) -> Source {
        // An author may share a report more widely than its own name.
        let is_open =
            |identity: &&Value| Tlp::all_in(&self.markings(identity).join("; ")).all(|level| level <= Tlp::Green);
        let author = self.objects.get(text(&head["created_by_ref"])).copied().filter(is_open);
        let author = author.and_then(|identity| identity["name"].as_str());
        let name = author.map_or("STIX bundles".to_owned(), |author| format!("STIX from {author}"));
        let own = || members.iter().filter_map(|id| self.objects.get(id).copied());
        let lists_it = |report: &&Value| texts(&report["object_refs"]).any(|id| head["id"] == id);
        let beside = own().flat_map(|object| self.drawn_on_by(object)).chain(self.of_type("report").filter(lists_it));
        let objects = [head].into_iter().chain(own()).chain(beside).chain([bundle]);
        published(&name, objects.flat_map(|object| self.markings(object)))
    }

    /// The objects whose words a case takes along with this one's, whether or not its report lists them.
    fn drawn_on_by(&self, object: &'a Value) -> Vec<&'a Value> {
        let is_named = |other: &Value| ["malware", "tool", "attack-pattern"].contains(&text(&other["type"]));
        match text(&object["type"]) {
            "relationship" => self.objects.get(text(&object["target_ref"])).copied().into_iter().collect(),
            "indicator" => {
                self.neighbours(object).filter(|(_, other)| is_named(other)).flat_map(<[_; 2]>::from).collect()
            }
            _ => Vec::new(),
        }
    }

    /// On the object or on any of its fields. MISP exports some as labels.
    fn markings(&self, object: &Value) -> Vec<String> {
        let granular = object["granular_markings"].as_array().into_iter().flatten();
        let ids = texts(&object["object_marking_refs"]).chain(granular.flat_map(|each| texts(&each["marking_ref"])));
        ids.filter_map(|id| self.marking(id)).chain(texts(&object["labels"]).filter_map(marking)).collect()
    }

    fn marking(&self, id: &str) -> Option<String> {
        let defined = self.objects.get(id).copied().unwrap_or(&Value::Null);
        let standard = TLP.iter().find(|(uuid, _)| id.to_lowercase().ends_with(uuid)).map(|(_, level)| *level);
        let extensions = defined["extensions"].as_object().into_iter().flat_map(|all| all.values());
        let stated = extensions.map(|extension| &extension["tlp_2_0"]).chain([&defined["definition"]["tlp"]]);
        if let Some(level) = standard.or(stated.filter_map(Value::as_str).next()) {
            return marking(&format!("TLP:{}", level.to_uppercase().trim_start_matches("TLP:")));
        }
        if defined.is_null() && id != ATTACK_NOTICE {
            return Some(format!("TLP:RED, assumed since the bundle does not define {id}"));
        }
        let words = [&defined["x_opencti_definition"], &defined["name"], &defined["definition"]].map(text);
        let terms = defined["definition"]["statement"].as_str().or(defined["name"].as_str());
        words.into_iter().find_map(marking).or(terms.map(str::to_owned))
    }
}

/// Some publishers describe a relationship by repeating the indicator's hash or name.
fn is_a_sentence(description: &str) -> bool {
    description.split_whitespace().count() > 2
}

fn names(object: &Value) -> impl Iterator<Item = &str> {
    ["name", "aliases", "x_mitre_aliases"].into_iter().flat_map(|field| texts(&object[field]))
}

fn technique(object: &Value) -> Option<String> {
    let references = object["external_references"].as_array().into_iter().flatten();
    let ids = references.map(|reference| &reference["external_id"]).chain([&object["x_mitre_id"], &object["name"]]);
    ids.filter(|_| object["type"] == "attack-pattern").find_map(|id| technique_ids(text(id)).next())
}

/// Each comparison's object, path, operator and value. `IN` gives one for each value of its list.
fn comparisons(written: &str) -> impl Iterator<Item = [&str; 4]> {
    let comparison =
        pattern!(r"([a-z0-9-]+):([\w.'*\[\]-]+)\s*(=|LIKE|MATCHES|ISSUBSET|\sIN\s*\()((?:[\s,]*'(?:[^'\\]|\\.)*')+)");
    comparison.captures_iter(written).flat_map(|found| {
        let (_, [object, path, operator, values]) = found.extract();
        let operator = if operator.ends_with('(') { "=" } else { operator };
        let values = pattern!(r"'((?:[^'\\]|\\.)*)'").captures_iter(values).map(|value| value.extract());
        values.map(move |(_, [value])| [object, path, operator, value])
    })
}

/// A pattern's comparisons, in words.
fn read_pattern(written: &str) -> Observation {
    let (mut kind, mut seen, mut hosts) = (Kind::Other, Vec::new(), Vec::new());
    for [object, path, operator, value] in comparisons(written) {
        let value = pattern!(r"\\([\\'])").replace_all(value, "$1");
        let is_host = ["domain-name", "ipv4-addr", "ipv6-addr"].contains(&object) && path == "value"
            || object == "network-traffic" && path == "dst_ref.value";
        let host = value.trim_end_matches("/32");
        hosts.extend((is_host && operator == "=" && !host.contains('/')).then(|| host.to_owned()));
        kind = match object {
            "process" | "windows-registry-key" => Kind::Behaviour,
            "domain-name" | "ipv4-addr" | "ipv6-addr" | "url" | "network-traffic" if kind == Kind::Other => {
                Kind::Network
            }
            _ => kind,
        };
        let what =
            format!("{object} {}", if path == "value" { "" } else { path }).replace(['_', '.'], " ").replace('\'', "");
        seen.push(format!("{}{} {value}", what.trim(), if operator == "=" { ":" } else { " matching" }));
    }
    Observation { kind, seen: seen.join(", "), comment: String::new(), hosts, techniques: Vec::new() }
}
