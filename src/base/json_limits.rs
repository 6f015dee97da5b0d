//! Refuses JSON that two readers could take differently, or that would swell in memory when parsed.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// In one document or reply.
const MOST_VALUES: usize = 1_000_000;
/// A list or an object takes the room of so many plain values.
const CONTAINER: usize = 4;

/// Whether any JSON in the text could hold too many values. It counts marks within strings too.
pub(crate) fn is_crowded(text: &str) -> bool {
    let weight = |mark: usize| if text.as_bytes()[mark] == b',' { 1 } else { CONTAINER };
    text.len() > MOST_VALUES / CONTAINER
        && memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).map(weight).sum::<usize>() > MOST_VALUES
}

/// For JSON within a string, whose marks an escape may have hidden from the check of the whole.
pub(crate) fn inner_value(text: &str) -> Option<serde_json::Value> {
    if is_crowded(text) { None } else { serde_json::from_str(text).ok() }
}

/// For a whole document. Bad syntax is left to whatever then parses it.
pub(crate) fn require_plain(bytes: &[u8]) -> serde_json::Result<()> {
    let text = str::from_utf8(bytes).map_err(<serde_json::Error as Error>::custom)?;
    // A parser that skips a field passes over some faults in it, such as a number out of range.
    let no_parser_takes_it = || serde_json::from_str::<IgnoredAny>(text).is_err();
    require_unique_keys_within(text, MOST_VALUES)
        .or_else(|error| if !error.is_data() && no_parser_takes_it() { Ok(()) } else { Err(error) })
}

/// Checks that no object names a key twice, and that there are at most `most_values` values in all.
pub(crate) fn require_unique_keys_within(text: &str, most_values: usize) -> serde_json::Result<()> {
    let mut census = ValueCounter { keys: Vec::new(), room: most_values };
    census.deserialize(&mut serde_json::Deserializer::from_str(text))
}

struct ValueCounter<'de> {
    /// Those of every object that is still open.
    keys: Vec<Cow<'de, str>>,
    room: usize,
}

impl ValueCounter<'_> {
    fn spend<E: Error>(&mut self, values: usize) -> Result<(), E> {
        self.room = self.room.checked_sub(values).ok_or_else(|| E::custom("it holds too many values"))?;
        Ok(())
    }
}

#[derive(serde::Deserialize)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for &mut ValueCounter<'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.spend::<D::Error>(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for &mut ValueCounter<'de> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.spend::<A::Error>(CONTAINER - 1)?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        self.spend::<A::Error>(CONTAINER - 1)?;
        let start = self.keys.len();
        while let Some(FieldName(key)) = fields.next_key()? {
            self.keys.push(key);
            fields.next_value_seed(&mut *self)?;
        }
        let own = &mut self.keys[start..];
        own.sort_unstable_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        if let Some([key, _]) = own.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::custom(format!("duplicate field `{key:.100}`")));
        }
        self.keys.truncate(start);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_return_in_another_object_but_not_in_its_own() {
        assert!(require_unique_keys_within(r#"{"a": {"a": [{"a": 1}, {"a": null}]}, "b": -0.5}"#, 23).is_ok());
        for text in [r#"{"a": 1, "b": {}, "a": 1}"#, r#"[{"b": {"a": 1, "\u0061": 2}}]"#] {
            assert!(
                require_unique_keys_within(text, 100).unwrap_err().to_string().contains("duplicate field `a`"),
                "{text}"
            );
        }
        assert!(require_unique_keys_within("[1, 2]", 5).unwrap_err().to_string().contains("too many"));
        assert!(require_plain(br#"{"x": 1e999, "a": 1, "a": 2}"#).is_err() && require_plain(b"{").is_ok());
        assert!(inner_value("[0]").is_some() && inner_value(&format!("[{}0]", "0,".repeat(MOST_VALUES))).is_none());
    }
}
