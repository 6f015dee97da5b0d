//! Logs that are a table, or any other text with one event a line.

use std::io::Read;
use std::path::Path;

use chrono::{Datelike, NaiveDateTime};
use csv::StringRecord;

use super::audit;
use super::collect::Collector;
use super::event::Event;
use super::lines::each_line;
use crate::base::dates::{Dates, Order, Written};
use crate::base::error::{Error, Result};
use crate::base::input::table::delimited::Delimited;
use crate::base::text::pattern;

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
        if is_footer(record) {
            collector.notes.push(format!("{}: line {line} was taken for a footer and passed over.", path.display()));
            continue;
        }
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

/// A spreadsheet's row of sums, or the end of a Markdown code block.
fn is_footer(row: &StringRecord) -> bool {
    let mut cells = row.iter().map(str::trim);
    cells.next().is_some_and(|first| pattern!("(?i-u)^(?:```|(?:grand )?totals?:?|summe|gesamt)$").is_match(first))
        && cells.all(|cell| !cell.contains(|letter: char| letter.is_alphabetic() || letter == ':'))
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

pub(super) fn read_lines(path: &Path, source: &mut dyn Read, collector: &mut Collector) -> Result<()> {
    let mut is_plain = false;
    each_line(path, source, |line, text| {
        collector.event.clear();
        if audit::read_record(text, &mut collector.event) {
            return collector.take(line, Some("auditd"));
        }
        add_time(text, &mut collector.event);
        collector.event.text("message", text);
        is_plain = true;
        collector.take(line, None)
    })?;
    if is_plain {
        let path = path.display();
        collector.notes.push(format!("{path} is in no known format, so each line is an event with one `message`."));
    }
    Ok(())
}

/// A firewall's own `date=` and `time=`, or else the first date with a time of day in the line.
fn add_time(line: &str, event: &mut Event) {
    if pattern!(r#"(?:^|[ >])(?:date="?[0-9/-]{8,10}"? time=|eventtime=[0-9]{10})"#).is_match(line) {
        let pair = pattern!(r#"(?:^|[ >])(date|time|tz|timezone|eventtime)="?([^\s"]+)"#);
        return pair.captures_iter(line).for_each(|found| event.text(&found[1], &found[2]));
    }
    let time = pattern!(&{
        let month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
        let date = format!(
            r"\d{{4}}[-/.]\d\d[-/.]\d\d|\b\d\d?[ /-]{month}[ /-]\d{{4}}|{month} +\d\d?,? \d{{4}}|\b\d\d?[/.]\d\d?[/.]\d{{4}}"
        );
        // Not any word in capitals, or GET and POST would be zones.
        let names = "(?:[ECMPA]|AK|A[ECW]|NZ)[SD]T|[WCE]ES?T|[BIJKH]ST|SGT|HKT|MSK";
        let zone = format!(r"Z\b| ?\(?(?:UTC|GMT)(?: ?[+-]\d\d?(?::?\d\d)?)?\)?| ?[+-]\d\d:?\d\d\b| (?:{names})\b");
        let clock = format!(r"\d\d?:\d\d(?::\d\d(?:\.\d+|,\d{{3}}\b)?)?(?: ?[AaPp][Mm]\b)?(?:{zone})?");
        format!(
            r"(?-u)(?:{date})(?:T|:|,? (?:at )?){clock}|{month} +\d\d? {clock} (?:19|20)\d\d\b|{clock} on (?:{date})"
        )
    });
    // Syslog's stamp has no year, and a later date is part of the message unless it says the same.
    let stamp = pattern!(r"(?-u)^(?:<\d+>)?(?:\d+: )?\*?([A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d)").captures(line);
    let stamp = stamp.and_then(|found| found.get(1));
    let own = time
        .find_iter(line)
        .find(|time| stamp.is_none_or(|stamp| time.start() <= stamp.start() || agrees(stamp.as_str(), time.as_str())));
    own.into_iter().for_each(|time| event.text("time", time.as_str()));
}

/// Whether a time is within a minute of syslog's stamp, in some zone.
fn agrees(stamp: &str, time: &str) -> bool {
    let seconds_apart = |order: Order| {
        let time = match Dates::in_order(order).written(time).ok()? {
            Written::Exact(moment) => moment.naive_utc(),
            Written::Local(local) | Written::Named(local, _) => local,
            Written::Day(_) => return None,
        };
        let stamp = NaiveDateTime::parse_from_str(&format!("{} {stamp}", time.year()), "%Y %b %e %H:%M:%S").ok()?;
        Some((stamp - time).num_seconds().abs())
    };
    let mut apart = [Order::DayFirst, Order::MonthFirst].into_iter().filter_map(seconds_apart);
    apart.any(|seconds| seconds <= 14 * 3600 && (seconds + 60) % 1800 <= 120)
}
