//! Streams JSON objects: one a line, back to back, in an array, or in a wrapper such as CloudTrail's `Records`.

use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::collect::Collector;
use super::errors::unreadable;
use super::event::Event;
use crate::base::error::{Error, Result};
use crate::base::text::pattern;
use crate::model::case::fields::{each_field, quoted, unquoted};
use crate::model::case::logs::{LONGEST_EVENT, long_event};

/// An event may be this long with its indentation, so this much is always at hand.
const AHEAD: usize = 2 * LONGEST_EVENT as usize;
/// Below this, a value stays as its JSON.
const DEEPEST_ELEMENT: usize = 4;

pub(super) fn is_json(path: &Path, start: &str) -> bool {
    pattern!(r#"^\s*(?:\[\s*)?\{\s*["}]|^\s*\[\s*\]\s*$"#).is_match(start)
        || pattern!(r"(?i)\.(?:jsonl?|ndjson)(?:\.gz)?$").is_match(&path.to_string_lossy())
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    File,
    Array,
    Wrapper,
}

pub(super) fn read(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let opening = pattern!(
        r#"(?-u)^\{\s*(?:"@odata\.\w+"\s*:\s*(?:"(?u:[^"]*)"|\d+)\s*,\s*)*"(?:[Rr]ecords|Events|value)"\s*:\s*\[\s*[{\]]"#
    );
    let closing = pattern!(r#"^\]\s*(?:,\s*"(?:@odata\.[A-Za-z]+|NextToken)"\s*:\s*(?:"[^"]*"|[0-9]+)\s*)*\}"#);
    let mut window =
        Window { path, source, text: String::new(), at: 0, unfinished: Vec::new(), is_last: false, line: 1 };
    let mut within = Within::File;
    // Holds only while the file has one event, which may be a wrapper that we do not know.
    let (before, mut unknown_wrapper) = (collector.read, None);
    loop {
        window.fill()?;
        let rest = &window.text[window.at..];
        let length = match (rest.as_bytes().first(), within) {
            (None, Within::File) => return unknown_wrapper.map_or(Ok(()), Err),
            (None, Within::Array | Within::Wrapper) => {
                return Err(window.fault(0, "the file ends inside a list of events", "check that it is whole"));
            }
            (Some(b' ' | b'\t' | b'\r' | b'\n' | b','), _) => {
                rest.len() - rest.trim_start_matches([' ', '\t', '\r', '\n', ',']).len()
            }
            // Files that were joined end to end each bring their byte-order mark.
            _ if rest.starts_with('\u{feff}') => '\u{feff}'.len_utf8(),
            (Some(b'['), Within::File) => {
                within = Within::Array;
                1
            }
            (Some(b']'), Within::Array) => {
                within = Within::File;
                1
            }
            (Some(b']'), Within::Wrapper) => {
                within = Within::File;
                let remedy = "save the list alone, as with `jq .Records` or `jq .Events`";
                closing
                    .find(rest)
                    .ok_or_else(|| window.fault(0, "the list of events has other fields beside it", remedy))?
                    .end()
            }
            (Some(b'{'), Within::File) if opening.is_match(rest) => {
                within = Within::Wrapper;
                opening.find(rest).map_or(1, |found| found.end() - 1)
            }
            (Some(b'{'), _) => {
                let length = read_event(rest, &mut collector.event).map_err(|error| window.bad_json(&error))?;
                collector.take(window.line, None)?;
                let is_suspect = within == Within::File && collector.read == before + 1 && collector.is_last_untimed;
                unknown_wrapper = if is_suspect { window.unknown_wrapper(&rest[..length]) } else { None };
                length
            }
            _ => {
                return Err(window.fault(
                    0,
                    "this is not a JSON object",
                    "write each event as {\"field\": value, ...}",
                ));
            }
        };
        window.pass(length);
    }
}

/// Windows, Splunk and Elasticsearch put an event's fields in an envelope, which is opened.
pub(super) fn read_event(json: &str, event: &mut Event) -> serde_json::Result<usize> {
    event.clear();
    each_field(json, |name, value| match name {
        "Event" if value.starts_with('{') => flatten(event, value),
        "result" if value.starts_with('{') && event.has("preview") => {
            _ = each_field(value, |name, value| event.raw(name, value))
        }
        "_source" if value.starts_with('{') => _ = each_field(value, |name, value| event.raw(name, value)),
        _ => event.raw(name, value),
    })
}

/// The `jq` path and the length of the longest list of several objects, in this value or in the objects within it.
fn longest_list(value: &Value) -> Option<(String, usize)> {
    match value {
        Value::Array(items) => {
            let objects = items.iter().filter(|item| item.is_object()).count();
            (objects > 1).then(|| (String::new(), objects))
        }
        Value::Object(fields) => {
            let lists = fields.iter().filter_map(|(name, value)| Some((name, longest_list(value)?)));
            let (name, (rest, objects)) = lists.max_by_key(|(_, (_, objects))| *objects)?;
            let is_plain = pattern!("^[A-Za-z_][A-Za-z0-9_]*$").is_match(name);
            Some((format!(".{}{rest}", if is_plain { name.clone() } else { quoted(name) }), objects))
        }
        _ => None,
    }
}

/// The part of the file that is being read.
struct Window<'a> {
    path: &'a Path,
    source: &'a mut dyn Read,
    text: String,
    at: usize,
    /// The start of a character whose end is yet to be read.
    unfinished: Vec<u8>,
    is_last: bool,
    line: u64,
}

impl Window<'_> {
    fn fill(&mut self) -> Result<()> {
        if self.is_last || self.text.len() - self.at >= AHEAD {
            return Ok(());
        }
        self.text.drain(..std::mem::take(&mut self.at));
        let wanted = 4 * AHEAD as u64;
        let read = self.source.take(wanted).read_to_end(&mut self.unfinished).map_err(unreadable(self.path))?;
        self.is_last = (read as u64) < wanted;
        let (text, is_broken) = match std::str::from_utf8(&self.unfinished) {
            Ok(text) => (text, false),
            Err(error) => {
                let valid = self.unfinished.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                (valid, self.is_last || error.error_len().is_some())
            }
        };
        self.text.push_str(text);
        self.unfinished.drain(..text.len());
        if is_broken {
            return Err(self.fault(breaks(&self.text), "the text is not UTF-8", "save the file as UTF-8"));
        }
        Ok(())
    }

    fn pass(&mut self, length: usize) {
        self.line += breaks(&self.text[self.at..self.at + length]);
        self.at += length;
    }

    fn unknown_wrapper(&self, object: &str) -> Option<Error> {
        let (field, objects) = longest_list(&serde_json::from_str::<Value>(object).ok()?)?;
        let cause = format!("the file is one object with no time, and `{field:.200}` in it lists {objects} objects");
        let remedy = format!(
            "if those are the events, save the list alone, as with `jq '{field:.200}'`; \
             if the object is one event, put it between [ and ]"
        );
        Some(self.fault(0, &cause, &remedy))
    }

    fn bad_json(&self, error: &serde_json::Error) -> Error {
        if error.is_eof() && !self.is_last {
            let remedy = "if it wraps a list of events, save the list alone, as with `jq .NAME`";
            return long_event().in_file(self.path).on_line(self.line).also(remedy);
        }
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let seen = self.line + error.line() as u64 - 1;
        let cause = format!("the event that starts on this line is not JSON: {cause}, on line {seen}");
        self.fault(0, &cause, "mend or remove it; the file may also be cut short")
    }

    fn fault(&self, lines_on: u64, cause: &str, remedy: &str) -> Error {
        Error::input(cause).in_file(self.path).on_line(self.line + lines_on).remedy(remedy)
    }
}

fn breaks(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// Adds the fields of an `Event` element.
fn flatten(event: &mut Event, element: &str) {
    let _ = each_field(element, |name, value| match name {
        "System" | "EventData" => add(event, "", name, value, 0),
        // Its one child is named for the kind of event, and holds the fields.
        "UserData" if value.starts_with('{') => _ = each_field(value, |kind, value| add(event, "", kind, value, 0)),
        "#attributes" => add(event, "", name, value, 0),
        _ => add(event, name, name, value, 0),
    });
}

/// `prefix` starts the names of its parts, and `name` is what it is called if it has none.
fn add(event: &mut Event, prefix: &str, name: &str, value: &str, depth: usize) {
    if !value.starts_with('{') || depth == DEEPEST_ELEMENT {
        match name {
            // An XML namespace is the same in every event.
            _ if value == "null" || name.contains("xmlns") => {}
            // A log that was forwarded has these as text.
            "EventID" | "EventRecordID" => event.cell(name, &unquoted(value)),
            _ => event.raw(name, value),
        }
        return;
    }
    let _ = each_field(value, |part, value| match part {
        "#attributes" => add(event, prefix, name, value, depth + 1),
        "#text" | "SystemTime" if !prefix.is_empty() => add(event, prefix, name, value, depth + 1),
        _ => {
            let whole = if prefix.is_empty() { part.to_owned() } else { format!("{prefix}_{part}") };
            add(event, &whole, &whole, value, depth + 1);
        }
    });
}
