//! Fits logs to one index of Elasticsearch or OpenSearch, where a field has one type and a dot in a name makes an object.
//!
//! Events are flat here: a nested value is its JSON text.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::submission::Event;

/// Each can hold the values of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Type {
    Whole,
    Fraction,
    Text,
}

pub(crate) struct Layout {
    /// By the name that is staged.
    types: BTreeMap<String, Type>,
    objects: usize,
    /// The new name of each field that the server would refuse under its own.
    pub(crate) renamed: BTreeMap<String, String>,
}

impl Layout {
    pub(crate) fn of(documents: impl Iterator<Item = Event>) -> Self {
        let mut types = BTreeMap::new();
        for (name, value) in documents.flatten() {
            let of_value = match value {
                _ if value.is_i64() => Type::Whole,
                _ if value.is_number() => Type::Fraction,
                _ => Type::Text,
            };
            types.entry(name).and_modify(|known: &mut Type| *known = of_value.max(*known)).or_insert(of_value);
        }
        let parents = |name: &str| name.match_indices('.').map(|(dot, _)| name[..dot].to_owned()).collect::<Vec<_>>();
        let objects: BTreeSet<String> = types.keys().flat_map(|name| parents(&without_blanks(name))).collect();
        let mut renamed = BTreeMap::new();
        for (name, of_values) in types.clone() {
            let mut new = without_blanks(&name);
            while objects.contains(&new) || new != name && types.contains_key(&new) {
                new += "_value";
            }
            if new != name {
                types.remove(&name);
                types.insert(new.clone(), of_values);
                renamed.insert(name, new);
            }
        }
        Self { types, objects: objects.len(), renamed }
    }

    /// Left to itself, the server takes each field's type from its first value, and indexes none that does not fit.
    pub(in crate::subject) fn mappings(&self) -> Event {
        let mapping = |of_values: &Type| match of_values {
            Type::Whole => json!({"type": "long"}),
            Type::Fraction => json!({"type": "double"}),
            Type::Text => json!({"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}),
        };
        self.types.iter().map(|(name, of_values)| (name.clone(), mapping(of_values))).collect()
    }

    /// At most, as the server counts them: a text has a second field for its keyword.
    pub(in crate::subject) fn fields(&self) -> usize {
        2 * self.types.len() + self.objects
    }

    pub(crate) fn fit(&self, document: Event) -> Event {
        document.into_iter().map(|(name, value)| (self.renamed.get(&name).cloned().unwrap_or(name), value)).collect()
    }
}

fn without_blanks(name: &str) -> String {
    name.split('.').map(|part| if part.trim().is_empty() { "blank" } else { part }).collect::<Vec<_>>().join(".")
}
