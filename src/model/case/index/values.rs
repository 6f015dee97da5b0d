//! The distinct values of one field. Logs repeat themselves, so a search reads these and not the events.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use hashbrown::{DefaultHashBuilder, HashTable};
use memchr::memmem::Finder;

use crate::model::case::fields::{quoted, unquoted};

/// Stands before each value in the text that is searched.
const START: u8 = 0;

/// A value as SQL has it. Nested values stay as their JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Integer(i64),
    Real(f64),
    Text(&'a str),
}

impl<'a> Value<'a> {
    fn of_unquoted(json: &'a str) -> Self {
        let number = match json.as_bytes()[0] {
            b'-' | b'0'..=b'9' if json.contains(['.', 'e', 'E']) => json.parse().ok().map(Self::Real),
            _ => json.parse().ok().map(Self::Integer),
        };
        number.unwrap_or(Self::Text(json))
    }

    /// The same for values that SQL can take as equal: in any case, and beside a cast as the number that a text spells.
    fn digest(self) -> u64 {
        let number = match self {
            Self::Integer(number) => number as f64,
            Self::Real(number) => number,
            Self::Text(text) => match text.trim().parse() {
                Ok(number) => number,
                Err(_) => return BuildHasherDefault::<DefaultHasher>::new().hash_one(text.to_ascii_lowercase()),
            },
        };
        // Adding zero takes the sign off a zero.
        (number + 0.0_f64).to_bits()
    }
}

/// Texts that share one allocation, each after a [`START`].
#[derive(Default)]
struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.text.push(char::from(START));
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    fn get(&self, code: u32) -> &str {
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start + 1..self.ends[code as usize]]
    }
}

/// Numbers values as they first come.
#[derive(Default)]
pub(super) struct Coder {
    json: Texts,
    /// Each code with its value's hash, so that growing reads no value again.
    codes: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    last: Option<u32>,
}

impl Coder {
    pub(super) fn code(&mut self, json: &str) -> u32 {
        if let Some(last) = self.last.filter(|last| self.json.get(*last) == json) {
            return last;
        }
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(json) as u32;
        let known = self.codes.find(widened(hash), |(code, other)| *other == hash && self.json.get(*code) == json);
        let code = known.map(|(code, _)| *code).unwrap_or_else(|| {
            let code = self.codes.len() as u32;
            self.json.push(json);
            self.codes.insert_unique(widened(hash), (code, hash), |(_, hash)| widened(*hash));
            code
        });
        *self.last.insert(code)
    }

    pub(super) fn finish(self) -> Values {
        let mut values = Values::default();
        values.texts.text.reserve_exact(self.json.text.len());
        for code in 0..self.codes.len() as u32 {
            let json = self.json.get(code);
            values.texts.push(&unquoted(json));
            values.is_quoted.push(json.starts_with('"'));
            values.reals.extend(matches!(values.value(code), Value::Real(_)).then_some(code));
        }
        values.has_breaks = memchr::memchr2(b'\n', b'\r', values.texts.text.as_bytes()).is_some();
        values.folded = folded(&values.texts.text);
        values.has_byte = vec![false; 256];
        values.folded.iter().for_each(|byte| values.has_byte[usize::from(*byte)] = true);
        values
    }
}

/// In lower case, and on one line.
pub(super) fn folded(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == b'\n' || byte == b'\r' { b' ' } else { byte.to_ascii_lowercase() }).collect()
}

#[derive(Default)]
pub(super) struct Values {
    texts: Texts,
    folded: Vec<u8>,
    /// Which bytes `folded` has. Most of the text is times and ids, in which few searches need look.
    has_byte: Vec<bool>,
    is_quoted: Vec<bool>,
    /// SQL may spell these otherwise than the log does.
    pub(super) reals: Vec<u32>,
    has_breaks: bool,
    by_digest: OnceLock<Vec<(u64, u32)>>,
}

impl Values {
    pub(super) fn count(&self) -> u32 {
        self.is_quoted.len() as u32
    }

    pub(super) fn text(&self, code: u32) -> &str {
        self.texts.get(code)
    }

    pub(super) fn value(&self, code: u32) -> Value<'_> {
        if self.is_quoted[code as usize] { Value::Text(self.text(code)) } else { Value::of_unquoted(self.text(code)) }
    }

    pub(super) fn push_json(&self, code: u32, json: &mut String) {
        if self.is_quoted[code as usize] { *json += &quoted(self.text(code)) } else { *json += self.text(code) }
    }

    pub(super) fn push_on_one_line(&self, code: u32, line: &mut String) {
        if self.has_breaks { *line += &self.text(code).replace(['\n', '\r'], " ") } else { *line += self.text(code) }
    }

    /// Those that SQL can take as equal to `value`, and very rarely another.
    pub(super) fn equal_to(&self, value: Value<'_>) -> impl Iterator<Item = u32> {
        let by_digest = self.by_digest.get_or_init(|| {
            let mut all: Vec<_> = (0..self.count()).map(|code| (self.value(code).digest(), code)).collect();
            all.sort_unstable();
            all
        });
        let digest = value.digest();
        let from = by_digest.partition_point(|(other, _)| *other < digest);
        by_digest[from..].iter().take_while(move |(other, _)| *other == digest).map(|(_, code)| *code)
    }

    /// Those that hold a [`folded`] text, which is not empty.
    pub(super) fn holding(&self, part: &Finder<'_>) -> Vec<u32> {
        if !part.needle().iter().all(|byte| self.has_byte[usize::from(*byte)]) {
            return Vec::new();
        }
        let (mut codes, mut at) = (Vec::new(), 0);
        while let Some(found) = part.find(&self.folded[at..]) {
            let code = self.texts.ends.partition_point(|end| *end <= at + found);
            codes.push(code as u32);
            at = self.texts.ends[code];
        }
        codes
    }

    pub(super) fn starting_with(&self, start: &[u8]) -> Vec<u32> {
        self.holding(&Finder::new(&[&[START], start].concat()))
    }
}
