//! The settings by which a product's results are read. They alone may be mended once a run has begun.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::SubjectFile;
use super::{Settings, SubjectKind};
use crate::base::json::json_value;
use crate::base::text::clip;

const MAPS: [&str; 3] = ["verdict_map", "priority_map", "action_map"];
const ALLOWANCE: &str = "max_unreadable";
/// Each may be mended. To add or remove one would change what is assessed.
const POINTERS: &str = "result.verdict result.priority result.evidence result.findings result.affected \
    result.unknown result.answers result.actions result.notes result.text submit.id poll.state poll.done poll.failed";

/// Each of those settings that a plan has, by its name there.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub(crate) struct ResultFormat(IndexMap<String, Value>);

/// A word that was added to a map, or a setting that was changed.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Change {
    pub(crate) setting: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) word: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) from: Option<Value>,
    pub(crate) to: Value,
}

fn settings() -> impl Iterator<Item = &'static str> {
    POINTERS.split_whitespace().chain(MAPS).chain([ALLOWANCE])
}

impl ResultFormat {
    /// None for a subject that is no product.
    pub(crate) fn of(file: &SubjectFile) -> Option<Self> {
        let subject = (!file.kind.takes_turns()).then(|| json_value(file))?;
        let value = |name: &str| name.split('.').fold(&subject, |within, key| &within[key]).clone();
        Some(Self(settings().map(|name| (name.to_owned(), value(name))).filter(|(_, it)| !it.is_null()).collect()))
    }

    /// The same subject, with its results read in this way.
    pub(crate) fn put_in(&self, file: &SubjectFile) -> Result<SubjectFile, String> {
        let mut subject = json_value(file);
        for name in settings() {
            let (within, key) = match name.split_once('.') {
                Some((outer, key)) => (subject.get_mut(outer), key),
                None => (Some(&mut subject), name),
            };
            let Some(fields) = within.and_then(Value::as_object_mut) else { continue };
            match self.0.get(name) {
                Some(value) => fields.insert(key.to_owned(), value.clone()),
                None => fields.shift_remove(key),
            };
        }
        serde_json::from_value(subject).map_err(|error| error.to_string())
    }

    /// An `offline` subject that has these settings, and no others.
    pub(crate) fn of_offline(&self) -> Result<SubjectFile, String> {
        let result = self.0.keys().any(|name| name.starts_with("result.")).then(|| json!({}));
        let bare = serde_json::from_value(json!({"kind": SubjectKind::Offline, "result": result}));
        self.put_in(&bare.map_err(|error| error.to_string())?)
    }

    pub(crate) fn settings(&self, file: &SubjectFile) -> Result<Settings, String> {
        self.put_in(file)?.parse().map_err(|_| "a setting is missing".to_owned())
    }

    /// How this differs from the format before it, unless it differs in a way that a run does not allow.
    pub(crate) fn changes_since(&self, earlier: &Self, file: &SubjectFile) -> Result<Vec<Change>, String> {
        let (now, then) = (self.put_in(file)?.vocabulary(), earlier.put_in(file)?.vocabulary());
        if let Some((map, word)) = now.departure_from(&then) {
            return Err(format!("`{map}` no longer reads `{}` as it did", clip(word, 60)));
        }
        let mut changes = Vec::new();
        for name in settings() {
            let (from, to) = (earlier.0.get(name), self.0.get(name));
            let change = |word: Option<&String>, from: Option<&Value>, to: &Value| Change {
                setting: name.to_owned(),
                word: word.cloned(),
                from: from.cloned(),
                to: to.clone(),
            };
            match (from, to) {
                _ if from == to => {}
                _ if MAPS.contains(&name) => {
                    let words = to.and_then(Value::as_object).into_iter().flatten();
                    let added = words.filter(|(word, _)| from.and_then(|map| map.get(word)).is_none());
                    changes.extend(added.map(|(word, meaning)| change(Some(word), None, meaning)));
                }
                _ if name == ALLOWANCE => changes.push(change(None, from, to.unwrap_or(&0.into()))),
                (Some(_), Some(to)) => changes.push(change(None, from, to)),
                _ => return Err(format!("`{name}` was added or removed, which changes what is assessed")),
            }
        }
        Ok(changes)
    }
}
