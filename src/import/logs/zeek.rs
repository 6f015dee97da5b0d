//! Zeek's tab-separated logs.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::collect::Collector;
use super::event::Event;
use super::lines::{each_line, text_of, wrong_width};
use crate::base::error::Result;
use crate::base::text::pattern;

/// What the `#` lines of a Zeek log say. A file may hold several logs, one after another.
#[derive(Default)]
struct Header {
    separator: String,
    set_separator: String,
    empty: String,
    unset: String,
    stream: String,
    fields: Vec<String>,
    types: Vec<String>,
}

impl Header {
    fn learn(&mut self, line: &str) {
        if let Some(written) = line.strip_prefix("separator ") {
            let code = written.strip_prefix("\\x").and_then(|digits| u8::from_str_radix(digits.trim(), 16).ok());
            self.separator = code.map_or_else(|| written.to_owned(), |code| char::from(code).to_string());
        }
        let Some((name, value)) = line.split_once(&self.separator) else { return };
        let list = || value.split(&self.separator).map(str::to_owned).collect();
        match name {
            "set_separator" => self.set_separator = value.to_owned(),
            "empty_field" => self.empty = value.to_owned(),
            "unset_field" => self.unset = value.to_owned(),
            "path" => self.stream = value.to_owned(),
            "fields" => self.fields = list(),
            "types" => self.types = list(),
            _ => {}
        }
    }

    /// Gives a value the type that Zeek's own JSON has.
    fn add(&self, event: &mut Event, column: usize, value: &str) {
        let name = &self.fields[column];
        match self.types.get(column).map_or("string", String::as_str) {
            _ if value == self.unset => {}
            kind if kind.contains('[') => {
                let item = |item: &str| match item {
                    _ if item == self.unset => Value::Null,
                    _ if item == self.empty => "".into(),
                    _ => unescaped(item).into(),
                };
                let items = value.split(&self.set_separator).filter(|_| value != self.empty);
                event.raw(name, &items.map(item).collect::<Value>().to_string());
            }
            _ if value == self.empty => event.text(name, ""),
            "bool" if ["T", "F"].contains(&value) => event.raw(name, if value == "T" { "true" } else { "false" }),
            "count" | "int" | "port" => event.cell(name, value),
            "time" | "interval" | "double" if value.parse::<serde_json::Number>().is_ok() => event.raw(name, value),
            _ => event.text(name, &unescaped(value)),
        }
    }
}

/// Zeek doubles a backslash, and writes as `\xNN` a byte that is no printable ASCII or could pass for one of its marks.
fn unescaped(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let (mut bytes, mut at) = (Vec::new(), 0);
    for escape in pattern!(r"\\(?:\\|x[0-9A-Fa-f]{2})").find_iter(value) {
        bytes.extend_from_slice(&value.as_bytes()[at..escape.start()]);
        bytes.push(u8::from_str_radix(&escape.as_str()[2..], 16).unwrap_or(b'\\'));
        at = escape.end();
    }
    bytes.extend_from_slice(&value.as_bytes()[at..]);
    text_of(&bytes).into()
}

pub(super) fn read(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let mut header = Header::default();
    each_line(path, source, |line, text| {
        if let Some(directive) = text.strip_prefix('#') {
            header.learn(directive.trim_end_matches(' '));
            return Ok(());
        }
        let (values, fields) = (text.split(&header.separator).count(), header.fields.len());
        if values != fields {
            return Err(wrong_width(values, "#fields", fields).in_file(path).on_line(line));
        }
        collector.event.clear();
        text.split(&header.separator)
            .enumerate()
            .for_each(|(column, value)| header.add(&mut collector.event, column, value));
        collector.take(line, Some(&header.stream).filter(|stream| !stream.is_empty()).map(String::as_str))
    })
}
