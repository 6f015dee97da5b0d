//! Parses one line into an entry in a single pass. Serde's `flatten` would first copy every body into a tree.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, IntoDeserializer, MapAccess, Visitor};

use super::Seq;
use super::entry::{Entry, Record};
use crate::base::json_limits::require_unique_keys_within;

/// Above what the longest replies of one attempt could hold.
const MOST_VALUES: usize = 3_000_000;

pub(crate) fn parse(line: &[u8]) -> serde_json::Result<Entry> {
    let line = str::from_utf8(line).map_err(Error::custom)?;
    require_unique_keys_within(line, MOST_VALUES)?;
    serde_json::from_str(line)
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    Seq,
    Prev,
    At,
    Attempt,
    Parents,
    Kind,
    Body,
    #[serde(other)]
    Other,
}

/// The fields that every entry has, as far as they have been read.
#[derive(Default)]
struct Header {
    seq: Option<Seq>,
    prev: Option<String>,
    at: Option<DateTime<Utc>>,
    attempt: Option<String>,
    parents: Option<Vec<Seq>>,
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Header::default())
    }
}

impl<'de> Visitor<'de> for Header {
    type Value = Entry;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, fields: A) -> Result<Entry, A::Error> {
        let record = Record::deserialize(MapAccessDeserializer::new(KindAndBody { fields, header: &mut self }))?;
        Ok(Entry {
            seq: self.seq.ok_or_else(|| Error::missing_field("seq"))?,
            prev: self.prev.ok_or_else(|| Error::missing_field("prev"))?,
            at: self.at.ok_or_else(|| Error::missing_field("at"))?,
            attempt: self.attempt,
            parents: self.parents.ok_or_else(|| Error::missing_field("parents"))?,
            record,
        })
    }
}

/// Shows a record its two fields, and fills the header from the others on the way.
struct KindAndBody<'a, A> {
    fields: A,
    header: &'a mut Header,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for KindAndBody<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let Self { fields, header } = self;
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Kind => return seed.deserialize("kind".into_deserializer()).map(Some),
                Field::Body => return seed.deserialize("body".into_deserializer()).map(Some),
                Field::Seq => header.seq = fields.next_value()?,
                Field::Prev => header.prev = fields.next_value()?,
                Field::At => header.at = fields.next_value()?,
                Field::Attempt => header.attempt = fields.next_value()?,
                Field::Parents => header.parents = fields.next_value()?,
                Field::Other => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.fields.next_value_seed(seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_may_come_in_any_order_but_each_only_once() {
        let fields = [
            r#""seq":7"#,
            r#""prev":"p""#,
            r#""at":"2026-01-05T10:00:00.123Z""#,
            r#""parents":[5]"#,
            r#""kind":"gap""#,
        ];
        let mut fields = [&fields[..], &[r#""body":{"cause":"c"}"#]].concat();
        let read = |fields: &[&str]| parse(format!("{{{}}}", fields.join(",")).as_bytes());
        for _ in 0..fields.len() {
            fields.rotate_left(1);
            let entry = read(&fields).unwrap();
            assert_eq!((entry.seq, entry.parents, entry.record), (7, vec![5], Record::Gap { cause: "c".into() }));
            assert!(read(&fields[1..]).unwrap_err().to_string().contains("missing field"));
            assert!(read(&[&fields[..], &fields[..1]].concat()).unwrap_err().to_string().contains("duplicate field"));
        }
    }
}
