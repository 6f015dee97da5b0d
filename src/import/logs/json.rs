//! Streams JSON objects: one a line, back to back, in an array, or in an API's wrapper.

use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::collect::Collector;
use super::errors::unreadable;
use super::event::Event;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::table::wrappers::Wrappers;
use crate::base::text::pattern;
use crate::model::case::fields::{each_field, quoted, unquoted};
use crate::model::case::logs::{LONGEST_EVENT, long_event};

/// An event may be this long with its indentation, so this much is always at hand.
const AHEAD: usize = 2 * LONGEST_EVENT as usize;
/// A wrapper is read whole, unless it is a bare list such as CloudTrail's `Records`.
const LARGEST_WRAPPER: usize = 256 * MIB as usize;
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
    let (mut wrappers, before, mut suspect) = (Wrappers::default(), collector.read, None::<Suspect>);
    loop {
        window.fill()?;
        let rest = &window.text[window.at..];
        let length = match (rest.as_bytes().first(), within) {
            (None, Within::File) => break,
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
            (Some(b'{'), _) => match read_event(rest, &mut collector.event) {
                Ok(length) => {
                    let object = &rest[..length];
                    let opened = wrappers.open(object, window.line, &mut |line, json| take(line, json, collector));
                    if !opened.map_err(|error| error.in_file(path))? {
                        let may_wrap = within == Within::File && collector.read == before;
                        collector.take(window.line, None).map_err(|error| window.too_long(object).unwrap_or(error))?;
                        suspect = match suspect {
                            _ if !collector.is_last_untimed => None,
                            _ if may_wrap => window.suspect(object),
                            // Pages that follow each other are told from events by the times in their lists.
                            first => first.filter(|first| first.lists_times),
                        };
                    }
                    length
                }
                Err(error) if !error.is_eof() || window.is_last => return Err(window.bad_json(&error)),
                Err(_) if within == Within::File && opening.is_match(rest) => {
                    within = Within::Wrapper;
                    opening.find(rest).map_or(1, |found| found.end() - 1)
                }
                Err(_) => {
                    window.widen()?;
                    0
                }
            },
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
    let is_unfinished = wrappers.finish(&mut |line, json| take(line, json, collector))?;
    let (path, superseded) = (path.display(), wrappers.superseded);
    let notes = [
        (superseded > 0)
            .then(|| format!("{path}: rows of previews gave way to later ones, and {superseded} were left out.")),
        is_unfinished.then(|| format!("{path} ends in a preview with no final rows, so it may lack events.")),
    ];
    collector.notes.extend(notes.into_iter().flatten());
    suspect.map_or(Ok(()), |suspect| Err(suspect.refusal))
}

fn take(line: u64, json: &str, collector: &mut Collector) -> Result<()> {
    read_event(json, &mut collector.event).map_err(|error| Error::input(error).on_line(line).remedy("mend it"))?;
    collector.take(line, None)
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

/// A file's first object, which has no time and may be a wrapper that is not known.
struct Suspect {
    refusal: Error,
    lists_times: bool,
}

/// A list that may hold events.
struct List {
    has_times: bool,
    length: usize,
    /// As `jq` takes it.
    path: String,
}

/// The likeliest list of objects or rows, in this value or in the objects within it.
fn likeliest_list(value: &Value) -> Option<List> {
    match value {
        Value::Array(items) => {
            let length = items.iter().filter(|item| item.is_object() || item.is_array()).count();
            let time = pattern!(r"(?-u)\d{4}-\d\d-\d\d[T ]\d\d:|/Date\(|\b1\d{9}(?:\d{3})*\b");
            let has_times = length > 0 && time.is_match(&items[0].to_string());
            (length > 1 || has_times).then(|| List { has_times, length, path: String::new() })
        }
        Value::Object(fields) => {
            let lists = fields.iter().filter_map(|(name, value)| Some((name, likeliest_list(value)?)));
            let (name, list) = lists.max_by_key(|(_, list)| (list.has_times, list.length))?;
            let is_plain = pattern!("^[A-Za-z_][A-Za-z0-9_]*$").is_match(name);
            Some(List { path: format!(".{}{}", if is_plain { name.clone() } else { quoted(name) }, list.path), ..list })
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
        self.read(4 * AHEAD as u64)
    }

    /// For an object that goes on past what is at hand.
    fn widen(&mut self) -> Result<()> {
        let at_hand = self.text.len() - self.at;
        if at_hand >= LARGEST_WRAPPER {
            let cause =
                format!("the object that starts on this line is over the limit of {} MiB", LARGEST_WRAPPER >> 20);
            return Err(self.fault(0, &cause, "if it wraps a list of events, save the list alone, as with `jq .NAME`"));
        }
        self.read(at_hand.min(LARGEST_WRAPPER - at_hand) as u64)
    }

    fn read(&mut self, wanted: u64) -> Result<()> {
        self.text.drain(..std::mem::take(&mut self.at));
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

    fn suspect(&self, object: &str) -> Option<Suspect> {
        let List { has_times, length, path } = likeliest_list(&serde_json::from_str::<Value>(object).ok()?)?;
        let cause = format!("the object on this line has no time of its own, and `{path:.200}` in it lists {length}");
        let remedy = format!(
            "if those are the events, save the list alone, as with `jq '{path:.200}'`; \
             if each object is one event, put them between [ and ]"
        );
        Some(Suspect { refusal: self.fault(0, &cause, &remedy), lists_times: has_times })
    }

    /// What is too long for an event may be a wrapper that is not known.
    fn too_long(&self, object: &str) -> Option<Error> {
        let remedy = "if it wraps a list of events, save the list alone, as with `jq .NAME`";
        (object.len() > AHEAD).then(|| long_event().in_file(self.path).on_line(self.line).also(remedy))
    }

    fn bad_json(&self, error: &serde_json::Error) -> Error {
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
