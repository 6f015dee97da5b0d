//! Reads users' YAML and JSON into types, and points at the line of whatever is wrong.

pub(crate) mod archive;
pub(crate) mod files;
mod mistakes;
pub(crate) mod table;

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_saphyr::{Spanned, UserMessageFormatter};

use super::error::{Error, Result};
use super::flaw::{Flaw, MOST_FLAWS};
use super::json_limits;

pub(crate) const MIB: u64 = 1 << 20;

/// All that a source holds, if that is at most `limit` bytes. `path` names it in errors.
pub(crate) fn read_within(path: &Path, source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > limit {
        let cause = format!("the file is over the limit of {} MiB", limit / MIB);
        return Err(Error::input(cause).in_file(path).remedy("check that it is the right file, or make it smaller"));
    }
    Ok(bytes)
}

/// A document's text, and where it came from.
pub(crate) struct Document {
    path: PathBuf,
    pub(super) text: String,
    /// Lines of the file before this text, which is one line of it in JSON lines.
    lines_before: u64,
}

impl Document {
    pub(crate) fn new(path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Self { path: path.as_ref().to_owned(), text: text.into(), lines_before: 0 }
    }

    pub(crate) fn decode(path: &Path, source: impl Read, limit: u64) -> Result<Self> {
        let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let text = String::from_utf8(read_within(path, decoder, limit)?).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.iter().filter(|byte| **byte == b'\n').count() as u64 + 1;
            Error::input("the text is not UTF-8").in_file(path).on_line(line).remedy("save the file as UTF-8")
        })?;
        Ok(Self::new(path, if text.contains('\n') { text } else { text.replace('\r', "\n") }))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// Each line that is not blank, as a document of its own.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Self> {
        let filled = (0..).zip(self.text.lines()).filter(|(_, line)| !line.trim().is_empty());
        filled.map(|(lines_before, line)| Self { path: self.path.clone(), text: line.to_owned(), lines_before })
    }

    /// The items of a JSON array, each as a document of its own. None for any other text.
    pub(crate) fn items(&self) -> Option<Vec<Self>> {
        let (mut lines_before, mut counted) = (0, 0);
        let document = |item: &RawValue| {
            let offset = item.get().as_ptr().addr() - self.text.as_ptr().addr();
            lines_before += self.text[counted..offset].matches('\n').count() as u64;
            counted = offset;
            Self { path: self.path.clone(), text: item.get().to_owned(), lines_before }
        };
        Some(serde_json::from_str::<Vec<&RawValue>>(&self.text).ok()?.into_iter().map(document).collect())
    }

    pub(crate) fn yaml<T: DeserializeOwned>(&self) -> Result<T> {
        let options = serde_saphyr::options! {
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
            budget: serde_saphyr::budget! { max_nodes: 2_000_000, max_events: 8_000_000 },
        };
        serde_saphyr::from_str_with_options(&self.text, options).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line());
            self.unreadable(&error.render_with_formatter(&UserMessageFormatter), line)
        })
    }

    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|error| self.unreadable(&error.to_string(), error.line() as u64))
    }

    /// Refuses JSON that has a repeated key, or too many values to hold.
    pub(crate) fn require_plain(&self) -> Result<()> {
        json_limits::require_plain(self.text.as_bytes())
            .map_err(|error| self.unreadable(&error.to_string(), error.line() as u64))
    }

    pub(super) fn unreadable(&self, message: &str, line: u64) -> Error {
        let cause = message.rsplit_once(" at line ").map_or(message, |(cause, _)| cause);
        let (cause, remedy) = mistakes::explain(cause, &self.text, line);
        Error::input(cause).in_file(&self.path).on_line(self.lines_before + line.max(1)).remedy(remedy)
    }

    /// Turns a flaw into an error on the line of its value.
    pub(crate) fn blame(&self, flaw: Flaw) -> Error {
        let outline = if flaw.at.is_empty() { Outline::default() } else { self.yaml().unwrap_or_default() };
        self.locate(flaw, &outline)
    }

    pub(crate) fn refuse(&self, flaws: Vec<Flaw>) -> Result<()> {
        let outline = if flaws.is_empty() { Outline::default() } else { self.yaml().unwrap_or_default() };
        Error::gather(flaws.into_iter().take(MOST_FLAWS).map(|flaw| self.locate(flaw, &outline)))
    }

    /// For flaws of which there is at least one.
    pub(crate) fn refusal(&self, flaws: Vec<Flaw>) -> Error {
        self.refuse(flaws).expect_err("a check that fails has a flaw")
    }

    fn locate(&self, flaw: Flaw, outline: &Outline) -> Error {
        let line = self.lines_before + outline.line_of(&flaw.at).unwrap_or(1);
        Error::input(flaw.cause).in_file(&self.path).on_line(line).remedy(flaw.remedy)
    }
}

/// Reads YAML that is compiled into the program.
pub(crate) fn built_in<T: DeserializeOwned>(text: &str) -> T {
    Document::new("built-in", text).yaml().expect("tests read all embedded YAML")
}

/// The keys and list items of a document, with their lines.
#[derive(Default)]
struct Outline(Vec<(String, u64, Outline)>);

impl Outline {
    fn line_of(&self, path: &[String]) -> Option<u64> {
        let (first, rest) = path.split_first()?;
        let (_, line, inner) = self.0.iter().find(|(name, ..)| name == first)?;
        inner.line_of(rest).or(Some(*line))
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $value)?) -> std::result::Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    leaves!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), visit_unit());

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> std::result::Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.0.push((self.0.len().to_string(), item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> std::result::Result<Self, A::Error> {
        while let Some((key, inner)) = entries.next_entry::<Spanned<String>, Self>()? {
            self.0.push((key.value, key.referenced.line(), inner));
        }
        Ok(self)
    }
}
