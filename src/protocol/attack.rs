//! Our index of ATT&CK facts: ids, names, aliases, tactics, successors and relations.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

use crate::base::json::compact_json;
use crate::base::text::{pattern, squash};

pub(crate) const BUILT_IN_JSON: &str = include_str!("../../mappings/attack.json");
static BUILT_IN: LazyLock<Arc<Attack>> =
    LazyLock::new(|| serde_json::from_str(BUILT_IN_JSON).expect("a test reads the embedded index"));

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attack {
    pub(crate) format: u32,
    pub(crate) version: String,
    /// MITRE's copyright line and licence, which must travel with every copy.
    pub(crate) notice: String,
    /// In the order of the matrix.
    pub(crate) tactics: Vec<Tactic>,
    pub(crate) techniques: Table,
    pub(crate) groups: Table,
    pub(crate) software: Table,
    pub(crate) campaigns: Table,
    pub(crate) mitigations: Table,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tactic {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) short_name: String,
}

/// The objects of one type, by id. Types are kept apart because old mitigations reuse technique ids.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct Table {
    pub(crate) objects: BTreeMap<String, Object>,
    #[serde(skip)]
    by_name: OnceLock<HashMap<String, Vec<String>>>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Object {
    pub(crate) name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) aliases: Vec<String>,
    /// Tactic ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tactics: Vec<String>,
    /// The id that replaced this revoked one. It may be revoked in turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) successor: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) deprecated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) uses: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) mitigates: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) attributed_to: Vec<String>,
}

impl Attack {
    pub(crate) fn built_in() -> Arc<Self> {
        Arc::clone(&BUILT_IN)
    }

    /// A technique's name, after its parent's if it is a sub-technique.
    pub(crate) fn technique_name(&self, id: &str) -> Option<String> {
        let name = &self.techniques.objects.get(id)?.name;
        let parent = parent_technique(id).and_then(|parent| self.techniques.objects.get(parent));
        Some(parent.map_or_else(|| name.clone(), |parent| format!("{}: {name}", parent.name)))
    }
}

pub(crate) fn parent_technique(id: &str) -> Option<&str> {
    id.split_once('.').map(|(parent, _)| parent)
}

impl Object {
    pub(crate) fn is_active(&self) -> bool {
        self.successor.is_none() && !self.deprecated
    }
}

impl Table {
    pub(crate) fn active(&self) -> impl Iterator<Item = (&str, &Object)> {
        self.objects.iter().filter(|(_, object)| object.is_active()).map(|(id, object)| (id.as_str(), object))
    }

    /// Follows revocations to the id in use today. An id that this version lacks stays as it is.
    pub(crate) fn current<'a>(&'a self, id: &'a str) -> &'a str {
        // Bounded, since an index that a stranger made may hold a cycle.
        const LONGEST_CHAIN: usize = 16;
        let chain = std::iter::successors(Some(id), |id| self.objects.get(*id)?.successor.as_deref());
        chain.take(LONGEST_CHAIN).last().unwrap_or(id)
    }

    /// The current ids that a name, alias or id stands for. A shared alias stands for several.
    pub(crate) fn resolve(&self, name: &str) -> &[String] {
        self.by_name.get_or_init(|| self.index_names()).get(&squash(name)).map_or(&[], Vec::as_slice)
    }

    fn index_names(&self) -> HashMap<String, Vec<String>> {
        let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
        for (id, object) in &self.objects {
            let current = self.current(id);
            for name in [id, &object.name].into_iter().chain(&object.aliases) {
                let ids = by_name.entry(squash(name)).or_default();
                if !ids.iter().any(|known| known == current) {
                    ids.push(current.to_owned());
                }
            }
        }
        by_name
    }
}

/// Every well-formed technique id in the text, in upper case.
pub(crate) fn technique_ids(text: &str) -> impl Iterator<Item = String> {
    pattern!(r"(?i-u)\bT\d{4}(?:[./]\d{3})?\b").find_iter(text).map(|id| id.as_str().to_uppercase().replace('/', "."))
}

/// The index as JSON with one object a line, so that a new release reads as a diff.
pub(crate) fn to_json(attack: &Attack) -> String {
    // No string in the index can hold these sequences, since their quotes would be escaped.
    let json = compact_json(attack).replace("},\"", "},\n\"").replace("},{\"", "},\n{\"");
    json + "\n"
}
