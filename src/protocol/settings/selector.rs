//! Where a part of a report stands in a product's result: at a pointer, or in a text, by a pattern.

use std::fmt;

use regex::Regex;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

const LONGEST_PATTERN: usize = 1000;
/// Over what any part may hold, so that a part which is cut here is refused as too long.
const MOST_MATCHES: usize = 1000;

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub(crate) enum Selector {
    /// A JSON pointer, in which `*` is each item of a list.
    Pointer(String),
    Detailed(Box<DetailedSelector>),
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DetailedSelector {
    /// One pointer or several. Without it, all of the result or of the item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<Places>,
    /// Each match in the texts there is a value: its first group that took part, or else all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pattern: Option<Pattern>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    technique: Option<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    entity: Option<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    action: Option<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    evidence: Option<Selector>,
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "a pointer, or a list of pointers")]
enum Places {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", inline)]
struct Pattern(Regex);

impl Selector {
    pub(crate) fn as_pointer(&self) -> Option<&str> {
        if let Self::Pointer(pointer) = self { Some(pointer) } else { None }
    }

    fn details(&self) -> Option<&DetailedSelector> {
        if let Self::Detailed(details) = self { Some(details) } else { None }
    }

    pub(crate) fn has_pattern(&self) -> bool {
        self.details().is_some_and(|details| details.pattern.is_some())
    }

    pub(crate) fn pointers(&self) -> Vec<&str> {
        match self {
            Self::Pointer(pointer) => vec![pointer],
            Self::Detailed(details) => match &details.at {
                None => vec![""],
                Some(Places::One(pointer)) => vec![pointer],
                Some(Places::Several(pointers)) => pointers.iter().map(String::as_str).collect(),
            },
        }
    }

    /// Those that the plan gives for the fields of each finding or action.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        let all = self.details().into_iter().flat_map(|it| {
            [
                ("technique", &it.technique),
                ("entity", &it.entity),
                ("action", &it.action),
                ("target", &it.target),
                ("evidence", &it.evidence),
            ]
        });
        all.filter_map(|(name, selector)| Some((name, selector.as_ref()?)))
    }

    /// Without one in the plan, a field has our own name.
    pub(crate) fn field(&self, name: &str) -> Self {
        let given = self.fields().find(|(field, _)| *field == name);
        given.map_or_else(|| Self::Pointer(format!("/{name}")), |(_, selector)| selector.clone())
    }

    /// What its pointers lead to. None if none of them leads anywhere.
    pub(crate) fn locate<'v>(&self, body: &'v Value) -> Option<Vec<&'v Value>> {
        gathered(self.pointers().into_iter().map(|pointer| follow(body, pointer)))
    }

    /// The one value at a plain pointer, or else a list of all that it finds.
    pub(crate) fn select(&self, body: &Value) -> Option<Value> {
        let located = self.locate(body)?;
        if let Some(pattern) = self.details().and_then(|details| details.pattern.as_ref()) {
            return Some(
                located.into_iter().flat_map(texts).flat_map(|it| pattern.matches(it)).take(MOST_MATCHES).collect(),
            );
        }
        Some(match located[..] {
            [only] => only.clone(),
            _ => located.into_iter().flat_map(items).cloned().collect(),
        })
    }
}

/// A bare value is a list of one, and null is no item.
pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}

/// Every string in a value, at any depth.
pub(crate) fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}

fn follow<'v>(value: &'v Value, pointer: &str) -> Option<Vec<&'v Value>> {
    let is_whole_step = |at: &usize| matches!(pointer.as_bytes().get(at + 2), None | Some(b'/'));
    let Some(star) = pointer.match_indices("/*").map(|(at, _)| at).find(is_whole_step) else {
        return value.pointer(pointer).map(|found| vec![found]);
    };
    match value.pointer(&pointer[..star])? {
        Value::Null => Some(Vec::new()),
        Value::Array(list) if list.is_empty() => Some(Vec::new()),
        Value::Array(list) => gathered(list.iter().map(|item| follow(item, &pointer[star + 2..]))),
        _ => None,
    }
}

fn gathered<'v>(each: impl Iterator<Item = Option<Vec<&'v Value>>>) -> Option<Vec<&'v Value>> {
    each.flatten().reduce(|mut all, more| {
        all.extend(more);
        all
    })
}

impl Pattern {
    fn matches<'t>(&'t self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let value = |found: regex::Captures<'t>| found.iter().skip(1).flatten().next().or(found.get(0));
        self.0.captures_iter(text).filter_map(value).map(|it| it.as_str().trim()).filter(|it| !it.is_empty())
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        if source.len() > LONGEST_PATTERN {
            return Err(format!("a pattern may have at most {LONGEST_PATTERN} bytes"));
        }
        let reason = |error: regex::Error| error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        Regex::new(&source)
            .map(Self)
            .map_err(|error| format!("the pattern is no regular expression: {}", reason(error)))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

/// With serde's `untagged`, a wrong key or pattern would lose its cause.
impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Selector;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON pointer, or a mapping with `at` and `pattern`")
    }

    fn visit_str<E: Error>(self, pointer: &str) -> Result<Selector, E> {
        Ok(Selector::Pointer(pointer.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Selector, A::Error> {
        DetailedSelector::deserialize(MapAccessDeserializer::new(fields)).map(|it| Selector::Detailed(it.into()))
    }
}
