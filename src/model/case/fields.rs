//! Reads an event's fields without copying them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The field in which generated and imported events hold their time, as RFC 3339 in UTC with milliseconds.
pub(crate) const TIMESTAMP: &str = "timestamp";

/// Visits each field of the object that `json` starts with, giving its value as JSON. Returns the object's length.
pub(crate) fn each_field<'a>(json: &'a str, visit: impl FnMut(&str, &'a str)) -> serde_json::Result<usize> {
    let mut source = serde_json::Deserializer::from_str(json);
    source.deserialize_map(Members(visit))?;
    Ok(source.into_iter::<IgnoredAny>().byte_offset())
}

/// The fields of a line that is known to be an event.
pub(crate) fn fields_of(json: &str) -> Vec<(String, &str)> {
    let mut fields = Vec::new();
    let _ = each_field(json, |name, value| fields.push((name.to_owned(), value)));
    fields
}

/// The inverse of [`fields_of`].
pub(crate) fn event_of(fields: &[(String, impl AsRef<str>)]) -> String {
    let member = |(name, value): &(String, _)| format!("{}:{}", quoted(name), AsRef::<str>::as_ref(value));
    format!("{{{}}}", fields.iter().map(member).collect::<Vec<_>>().join(","))
}

pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A JSON string's text, or any other value as it is written.
pub(crate) fn unquoted(json: &str) -> Cow<'_, str> {
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('\\') => serde_json::from_str(json).map_or(inner.into(), Cow::Owned),
        Some(inner) => inner.into(),
        None => json.into(),
    }
}

struct Members<F>(F);

impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an event, as a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some(name) = members.next_key_seed(Name)? {
            (self.0)(&name, members.next_value::<&RawValue>()?.get());
        }
        Ok(())
    }
}

/// serde's own `Cow` always copies.
struct Name;

impl<'a> DeserializeSeed<'a> for Name {
    type Value = Cow<'a, str>;

    fn deserialize<D: Deserializer<'a>>(self, source: D) -> Result<Self::Value, D::Error> {
        source.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for Name {
    type Value = Cow<'a, str>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a field's name")
    }

    fn visit_borrowed_str<E>(self, name: &'a str) -> Result<Self::Value, E> {
        Ok(name.into())
    }

    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(name.to_owned().into())
    }
}

/// Numbers field names as they first come. Events repeat their order, so the next name is guessed before it is hashed.
#[derive(Default)]
pub(crate) struct FieldIndex {
    /// Each name, with the one that last came after it.
    names: Vec<(String, usize)>,
    numbers: HashMap<String, usize>,
    last: usize,
}

impl FieldIndex {
    pub(crate) fn number(&mut self, name: &str) -> usize {
        let guess = self.names.get(self.last).map(|(_, next)| *next).filter(|next| self.names[*next].0 == name);
        let number = guess.or_else(|| self.numbers.get(name).copied()).unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.names.len());
            self.names.push((name.to_owned(), 0));
            self.names.len() - 1
        });
        self.names[self.last].1 = number;
        self.last = number;
        number
    }

    pub(crate) fn name(&self, number: usize) -> &str {
        &self.names[number].0
    }

    pub(crate) fn count(&self) -> usize {
        self.names.len()
    }
}
