//! Logs that are rows or lines of text: CSV, Zeek's TSV, the Linux audit log, and any other with one event a line.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::collect::Collector;
use super::errors::unreadable;
use super::event::Event;
use crate::base::error::{Error, Result};
use crate::base::input::table::delimited::Delimited;
use crate::base::text::pattern;
use crate::model::case::logs::{LONGEST_EVENT, long_event};
use crate::protocol::indicators::times;

/// By its name, or by a first line that is nothing but several names.
pub(super) fn is_table(path: &Path, start: &str) -> bool {
    pattern!(r"(?i)\.(?:csv|tsv|tab)(?:\.gz)?$").is_match(&path.to_string_lossy())
        || pattern!(r#"^\s*(?:"?[A-Za-z_@#][A-Za-z0-9_.()\[\]/ -]{0,60}"?[,;\t|]){2,}[^\n:=]*[\r\n]"#).is_match(start)
}

pub(super) fn read_table(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let mut table = Delimited::new(path, source, &[])?;
    collector.notes.extend(titles_note(path, &table.above, table.header_line)?);
    let headers = table.headers.clone();
    if let Some(value) =
        headers.iter().find(|header| pattern!(r"\d:\d\d|^\d+(?:[./-]\d+){2,}$|^\d{9,}").is_match(header))
    {
        return Err(Error::input(format!(
            "`{value:.60}` would be a column's name, so the file seems to have no header"
        ))
        .in_file(path)
        .remedy("add a first row that names the columns"));
    }
    while let Some((line, record)) = table.next_record()? {
        collector.event.clear();
        for (name, cell) in headers.iter().zip(record) {
            let cell = cell.trim_ascii();
            if !cell.is_empty() {
                collector.event.cell(name, cell);
            }
        }
        collector.take(line, None)?;
    }
    Ok(())
}

/// Says which rows above the header are passed over. Several with more than one cell are likelier events than titles.
fn titles_note(path: &Path, above: &[(u64, usize)], header_line: u64) -> Result<Option<String>> {
    let wide: Vec<u64> = above.iter().filter(|(_, cells)| *cells > 1).map(|(line, _)| *line).collect();
    if let [first, _, ..] = wide[..] {
        let cause = format!("{} rows of several cells are above the header on line {header_line}", wide.len());
        return Err(Error::input(cause)
            .in_file(path)
            .on_line(first)
            .remedy("if they are events, save each export in a file of its own; if they are titles, remove them"));
    }
    let rows = match above {
        [] => return Ok(None),
        [(only, _)] => format!("line {only} was taken for a title"),
        [(first, _), .., (last, _)] => format!("lines {first} to {last} were taken for titles"),
    };
    Ok(Some(format!("{}: {rows} and passed over. The header is on line {header_line}.", path.display())))
}

fn each_line(path: &Path, source: &mut dyn Read, mut visit: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    let (mut source, mut bytes) = (BufReader::with_capacity(1 << 16, source), Vec::new());
    for line in 1.. {
        bytes.clear();
        match source.by_ref().take(LONGEST_EVENT).read_until(b'\n', &mut bytes).map_err(unreadable(path))? as u64 {
            0 => break,
            LONGEST_EVENT => return Err(long_event().in_file(path).on_line(line)),
            _ => {}
        }
        let text = std::str::from_utf8(&bytes).map_err(|_| {
            Error::input("the text is not UTF-8").in_file(path).on_line(line).remedy("save the file as UTF-8")
        })?;
        // An old Mac ends its lines with a return alone.
        for text in text.trim_end_matches('\n').split('\r').filter(|text| !text.trim().is_empty()) {
            visit(line, text)?;
        }
    }
    Ok(())
}

/// What the `#` lines of a Zeek log say. A file may hold several logs, one after another.
#[derive(Default)]
struct ZeekHeader {
    separator: String,
    set_separator: String,
    empty: String,
    unset: String,
    stream: String,
    fields: Vec<String>,
    types: Vec<String>,
}

impl ZeekHeader {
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
                let items: Vec<&str> = value.split(&self.set_separator).filter(|_| value != self.empty).collect();
                event.raw(name, &serde_json::Value::from(items).to_string());
            }
            _ if value == self.empty => event.text(name, ""),
            "bool" if ["T", "F"].contains(&value) => event.raw(name, if value == "T" { "true" } else { "false" }),
            "count" | "int" | "port" => event.cell(name, value),
            "time" | "interval" | "double" if value.parse::<serde_json::Number>().is_ok() => event.raw(name, value),
            _ => event.text(name, value),
        }
    }
}

pub(super) fn read_zeek(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let mut header = ZeekHeader::default();
    each_line(path, source, |line, text| {
        if let Some(directive) = text.strip_prefix('#') {
            header.learn(directive);
            return Ok(());
        }
        let (values, fields) = (text.split(&header.separator).count(), header.fields.len());
        if values != fields {
            return Err(Error::input(format!("the row has {values} values, and `#fields` names {fields}"))
                .in_file(path)
                .on_line(line)
                .remedy("mend or remove the row; the file may also be cut short"));
        }
        collector.event.clear();
        text.split(&header.separator)
            .enumerate()
            .for_each(|(column, value)| header.add(&mut collector.event, column, value));
        collector.take(line, Some(&header.stream).filter(|stream| !stream.is_empty()).map(String::as_str))
    })
}

pub(super) fn read_lines(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let audit = pattern!(r"(?-u)^(?:node=[!-~]+ )?type=[!-~]+ msg=audit\((\d+\.\d+):(\d+)\):");
    let pair = pattern!(r#"([A-Za-z0-9_\[\]-]+)=(?:"([^"]*)"|'([^']*)'|([^\s\x1d]*))"#);
    let mut is_plain = false;
    each_line(path, source, |line, text| {
        let event = &mut collector.event;
        event.clear();
        let Some(record) = audit.captures(text) else {
            times(text).iter().take(1).for_each(|time| event.text("time", time));
            event.text("message", text);
            is_plain = true;
            return collector.take(line, None);
        };
        event.text("time", &record[1]);
        event.cell("serial", &record[2]);
        // The stamp is the first `msg`. Words that belong to no pair, as in an AVC record, are kept with the whole line.
        let rest = text.replacen(&format!("msg=audit({}:{}):", &record[1], &record[2]), "", 1);
        for found in pair.captures_iter(&rest) {
            event.cell(&found[1], found.iter().skip(2).flatten().next().map_or("", |value| value.as_str()));
        }
        if pair.replace_all(&rest, "").contains(char::is_alphanumeric) {
            event.text("message", text);
        }
        collector.take(line, Some("auditd"))
    })?;
    if is_plain {
        let path = path.display();
        collector.notes.push(format!("{path} is in no known format, so each line is an event with one `message`."));
    }
    Ok(())
}
