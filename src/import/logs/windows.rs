//! Windows events, from EVTX or from JSON in the shape of their XML, with the flat field names that rules use.

use std::fs::File;
use std::path::Path;

use evtx::{EvtxParser, ParserSettings};

use super::collect::Collector;
use super::event::Event;
use super::json::read_event;
use crate::case::fields::{each_field, unquoted};
use crate::error::{Error, Result};

const HEADER: u64 = 4096;
const CHUNK: u64 = 65_536;
/// Below this, a value stays as its JSON.
const DEEPEST_ELEMENT: usize = 4;

/// An event's line is its `EventRecordID`.
pub(super) fn read_evtx(path: &Path, file: File, collector: &mut Collector) -> Result<()> {
    let broken = |cause: String| {
        Error::input(format!("the EVTX file is damaged: {cause}"))
            .in_file(path)
            .remedy("export it again, as with `wevtutil epl`")
    };
    let size = file.metadata().map_err(Error::reading(path))?.len();
    let parser = EvtxParser::from_read_seek(file).map_err(|error| broken(error.to_string()))?;
    // The parser would pass over what is missing.
    if size < HEADER + CHUNK * u64::from(parser.header().chunk_count) {
        return Err(broken("it is cut short".to_owned()));
    }
    collector.begin(path);
    let mut last = 0;
    for record in parser.with_configuration(ParserSettings::new().indent(false)).records_json() {
        let record = record.map_err(|error| broken(format!("after record {last}: {error}")))?;
        last = record.event_record_id;
        read_event(&record.data, &mut collector.event).map_err(|error| broken(format!("record {last}: {error}")))?;
        let event = &collector.event;
        let shown = event.fields.iter().find(|field| event.name(field) == "EventRecordID");
        collector.take(shown.and_then(|field| event.value(field).parse().ok()).unwrap_or(last), None)?;
    }
    collector.end()
}

/// Adds the fields of an `Event` element.
pub(super) fn flatten(event: &mut Event, element: &str) {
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
