//! Turns an official ATT&CK bundle, STIX 2.0 or 2.1, into our index of facts. No description is kept.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::files;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::protocol::attack::{Attack, Object, Table, Tactic};

const LARGEST_BUNDLE: u64 = 512 * MIB;
const LICENCE: &str = "The MITRE Corporation (MITRE) hereby grants you a non-exclusive, royalty-free license to use \
    ATT&CK® for research, development, and commercial purposes. Any copy you make for such purposes is authorized \
    provided that you reproduce MITRE's copyright designation and this license in any such copy.";

#[derive(Deserialize)]
struct Bundle {
    objects: Vec<Stix>,
}

/// The fields that we read, of any type of object.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stix {
    #[serde(rename = "type")]
    kind: String,
    id: String,
    name: String,
    modified: String,
    revoked: bool,
    aliases: Vec<String>,
    external_references: Vec<Reference>,
    kill_chain_phases: Vec<Phase>,
    tactic_refs: Vec<String>,
    relationship_type: String,
    source_ref: String,
    target_ref: String,
    x_mitre_aliases: Vec<String>,
    x_mitre_deprecated: bool,
    x_mitre_shortname: String,
    x_mitre_version: Option<String>,
}

#[derive(Deserialize)]
struct Reference {
    source_name: String,
    external_id: Option<String>,
}

#[derive(Deserialize)]
struct Phase {
    phase_name: String,
}

impl Stix {
    fn attack_id(&self) -> Option<&str> {
        let ours = |reference: &&Reference| {
            reference.source_name.starts_with("mitre-") && reference.source_name.ends_with("attack")
        };
        self.external_references.iter().find(ours)?.external_id.as_deref()
    }
}

/// Reads a bundle, plain or gzipped. `release` is needed for STIX 2.0, whose bundles do not state theirs.
pub(crate) fn import(path: &Path, release: Option<&str>) -> Result<Attack> {
    let document = files::open_up_to(path, LARGEST_BUNDLE)?;
    let official = "give enterprise-attack.json from MITRE's attack-stix-data or cti repository";
    let objects = document.json::<Bundle>().map_err(|error| error.remedy(official))?.objects;
    let mut attack = index(&objects);
    if attack.tactics.is_empty() || attack.techniques.objects.is_empty() {
        return Err(Error::input("the bundle holds no ATT&CK matrix with techniques").in_file(path).remedy(official));
    }
    attack.version = version(&objects, release).map_err(|error| error.in_file(path))?;
    Ok(attack)
}

fn version(objects: &[Stix], given: Option<&str>) -> Result<String> {
    let collection = objects.iter().find(|object| object.kind == "x-mitre-collection");
    match (collection.and_then(|collection| collection.x_mitre_version.as_deref()), given) {
        (Some(stated), Some(given)) if stated != given => {
            Err(Error::input(format!("the bundle is release {stated}, not {given}")).remedy("leave out --release"))
        }
        (Some(version), _) | (None, Some(version)) => Ok(version.to_owned()),
        (None, None) => {
            Err(Error::input("the bundle does not state its ATT&CK release").remedy("give it, as in --release 19.1"))
        }
    }
}

fn index(objects: &[Stix]) -> Attack {
    let by_stix_id: HashMap<&str, &Stix> = objects.iter().map(|object| (object.id.as_str(), object)).collect();
    let year = objects.iter().filter_map(|object| object.modified.get(..4)).max().unwrap_or_default();
    let notice = format!(
        "© {year} The MITRE Corporation. This work is reproduced and distributed with the permission of The MITRE Corporation. {LICENCE}"
    );
    let mut attack = Attack { format: 1, notice, tactics: tactics(objects, &by_stix_id), ..Attack::default() };
    for stix in objects {
        let object = object(stix, &attack.tactics);
        if let (Some(table), Some(id)) = (table(&mut attack, stix), stix.attack_id()) {
            // Where two objects share an id, the one in use wins.
            if object.is_active() || !table.objects.contains_key(id) {
                table.objects.insert(id.to_owned(), object);
            }
        }
    }
    for relation in
        objects.iter().filter(|stix| stix.kind == "relationship" && !stix.revoked && !stix.x_mitre_deprecated)
    {
        relate(&mut attack, relation, &by_stix_id);
    }
    attack
}

fn tactics(objects: &[Stix], by_stix_id: &HashMap<&str, &Stix>) -> Vec<Tactic> {
    let matrices = objects.iter().filter(|stix| stix.kind == "x-mitre-matrix" && !stix.x_mitre_deprecated);
    let tactic = |reference: &String| {
        let stix = by_stix_id.get(reference.as_str())?;
        Some(Tactic {
            id: stix.attack_id()?.to_owned(),
            name: stix.name.clone(),
            short_name: stix.x_mitre_shortname.clone(),
        })
    };
    matrices.flat_map(|matrix| &matrix.tactic_refs).filter_map(tactic).collect()
}

fn object(stix: &Stix, tactics: &[Tactic]) -> Object {
    let in_phase = |tactic: &&Tactic| stix.kill_chain_phases.iter().any(|phase| phase.phase_name == tactic.short_name);
    Object {
        name: stix.name.clone(),
        aliases: stix
            .aliases
            .iter()
            .chain(&stix.x_mitre_aliases)
            .filter(|alias| **alias != stix.name)
            .cloned()
            .collect(),
        tactics: tactics.iter().filter(in_phase).map(|tactic| tactic.id.clone()).collect(),
        // Until its successor is found, a revoked object is merely out of use.
        deprecated: stix.x_mitre_deprecated || stix.revoked,
        ..Object::default()
    }
}

fn table<'a>(attack: &'a mut Attack, stix: &Stix) -> Option<&'a mut Table> {
    match stix.kind.as_str() {
        "attack-pattern" => Some(&mut attack.techniques),
        "intrusion-set" => Some(&mut attack.groups),
        "malware" | "tool" => Some(&mut attack.software),
        "campaign" => Some(&mut attack.campaigns),
        "course-of-action" if !stix.x_mitre_deprecated => Some(&mut attack.mitigations),
        _ => None,
    }
}

fn relate(attack: &mut Attack, relation: &Stix, by_stix_id: &HashMap<&str, &Stix>) -> Option<()> {
    let source = by_stix_id.get(relation.source_ref.as_str())?;
    let target = by_stix_id.get(relation.target_ref.as_str())?.attack_id()?.to_owned();
    let object = table(attack, source)?.objects.get_mut(source.attack_id()?)?;
    let related = match relation.relationship_type.as_str() {
        "revoked-by" if source.revoked && source.attack_id() != Some(&target) => {
            (object.successor, object.deprecated) = (Some(target), false);
            return Some(());
        }
        "uses" => &mut object.uses,
        "mitigates" => &mut object.mitigates,
        "attributed-to" => &mut object.attributed_to,
        _ => return None,
    };
    let position = related.binary_search(&target).err()?;
    related.insert(position, target);
    Some(())
}
