//! A table of labels, and the events that each points at, by their lines or by a SQL condition.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::recorded::{Place, Recorded};
use crate::base::error::{Error, Result};
use crate::base::input::table::{Table, Wanted};
use crate::base::text::{pattern, squash};
use crate::model::case::investigation::Log;
use crate::protocol::attack::{Attack, technique_ids};
use crate::sandbox::database::{Database, identifier};

const COLUMNS: [&str; 6] = ["technique", "entity", "file", "lines", "table", "where"];
/// Of one label. A finding cites a few, and a case must hold them all.
const MOST_EVENTS: usize = 10_000;
const MOST_LABELS: usize = 400;

pub(super) struct Label {
    pub(super) technique: String,
    pub(super) entity: String,
    file: String,
    lines: BTreeSet<u64>,
    table: String,
    condition: String,
    /// Where the label itself is written.
    origin: (PathBuf, u64),
}

/// The one id that the text holds.
pub(super) fn technique(text: &str) -> Result<String> {
    let (ids, attack): (Vec<String>, _) = (technique_ids(text).collect(), Attack::built_in());
    match &ids[..] {
        [id] if attack.techniques.objects.contains_key(id) => Ok(id.clone()),
        _ => Err(Error::input(format!("`{text:.80}` is not one ATT&CK technique id"))
            .remedy("write one id, such as T1003.001")),
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<Label>> {
    let table = Table::open(path, &Wanted { columns: &COLUMNS, sheet: None })?;
    table.column("technique")?;
    let columns = COLUMNS.iter().map(|name| table.find(name)).collect::<Result<Vec<_>>>()?;
    if columns[3].or(columns[5]).is_none()
        && table.headers.iter().any(|name| ["line", "sql", "condition"].contains(&squash(name).as_str()))
    {
        return Err(Error::input("the labels have no column `lines` or `where`")
            .in_file(path)
            .remedy("rename the column"));
    }
    if !(1..=MOST_LABELS).contains(&table.rows.len()) {
        return Err(Error::input(format!("a case takes 1 to {MOST_LABELS} labels"))
            .in_file(path)
            .remedy("give one row for each step"));
    }
    let (mut labels, mut faults) = (Vec::new(), Vec::new());
    for row in &table.rows {
        let cells = [0, 1, 2, 3, 4, 5].map(|column: usize| columns[column].map_or("", |column| row.get(column)));
        match Label::new(cells, (path.to_owned(), row.line)) {
            Ok(label) => labels.push(label),
            Err(fault) => faults.push(fault.in_file(path).on_line(row.line)),
        }
    }
    Error::gather(faults).map(|()| labels)
}

pub(super) fn wanted_lines(labels: &[Label]) -> HashSet<u64> {
    labels.iter().flat_map(|label| &label.lines).copied().collect()
}

fn line_numbers(text: &str) -> Result<BTreeSet<u64>> {
    let mut lines = BTreeSet::new();
    let tight = pattern!(r"\s*[-–]\s*").replace_all(text, "-");
    for part in tight.split([' ', ',', ';', '[', ']', '"']).filter(|part| !part.is_empty()) {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        match (first.parse::<u64>(), last.parse::<u64>()) {
            (Ok(first), Ok(last)) if first <= last && last - first < (MOST_EVENTS - lines.len()) as u64 => {
                lines.extend(first..=last)
            }
            _ => {
                let remedy = format!(
                    "write up to {MOST_EVENTS} lines like `12 15 20-24`, in a cell of text, which a spreadsheet cannot take for a date"
                );
                return Err(Error::input(format!("`{part:.40}` is not a line or a range of lines")).remedy(remedy));
            }
        }
    }
    Ok(lines)
}

impl Label {
    fn new([id, entity, file, lines, table, condition]: [&str; 6], origin: (PathBuf, u64)) -> Result<Self> {
        let [entity, file, table, condition] = [entity, file, table, condition].map(str::to_owned);
        let label =
            Self { technique: technique(id)?, entity, file, lines: line_numbers(lines)?, table, condition, origin };
        if !label.lines.is_empty() && !label.condition.is_empty() {
            Err(Error::input("the label has both `lines` and `where`").remedy("keep one of them"))
        } else if label.has_events() && label.entity.is_empty() {
            Err(Error::input("the label has no `entity`").remedy("name the host or account of the step"))
        } else {
            Ok(label)
        }
    }

    pub(super) fn has_events(&self) -> bool {
        !self.lines.is_empty() || !self.condition.is_empty()
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        error.in_file(&self.origin.0).on_line(self.origin.1)
    }

    pub(super) fn events(&self, finder: &mut Finder<'_>) -> Result<Vec<Place>> {
        let found = if self.lines.is_empty() {
            finder.matching(&self.table, &self.condition)
        } else {
            self.on_lines(finder.recorded)
        };
        found.map_err(|error| self.blame(error))
    }

    fn on_lines(&self, recorded: &Recorded) -> Result<Vec<Place>> {
        let wanted = self.file.replace('\\', "/");
        let is_meant = |file: &Path| file.ancestors().any(|path| path.ends_with(wanted.trim_start_matches("./")));
        let found: Vec<_> =
            recorded.pointed_at.iter().filter(|(file, line, _)| self.lines.contains(line) && is_meant(file)).collect();
        if let Some(other) = found.iter().find(|each| each.0 != found[0].0) {
            let cause = format!("the lines could be those of {} or of {}", found[0].0.display(), other.0.display());
            return Err(Error::input(cause).remedy("name the file in a column `file`"));
        }
        let starts: HashSet<u64> = found.iter().map(|(_, line, _)| *line).collect();
        // A range may run over the inner lines of an event, or over empty ones. Its first line must start one.
        let is_missing = |line: &&u64| !starts.contains(line) && !self.lines.contains(&line.wrapping_sub(1));
        match self.lines.iter().find(is_missing) {
            Some(line) => Err(Error::input(format!(
                "no imported event starts on line {line} of {}",
                if wanted.is_empty() { "the logs" } else { &wanted }
            ))
            .remedy("count from 1, with any header, as an editor does; in EVTX and XML, give the EventRecordID")),
            None if starts.len() < found.len() => {
                Err(Error::input("several events start on one of these lines").remedy("point at them with `where`"))
            }
            None => Ok(found.iter().map(|(.., place)| *place).collect()),
        }
    }
}

/// Runs conditions over the tables as a subject will see them. Each is loaded when it is first needed.
pub(super) struct Finder<'a> {
    recorded: &'a Recorded,
    database: Database,
    loaded: HashSet<usize>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(recorded: &'a Recorded) -> Result<Self> {
        let logs: Vec<Log> = recorded.tables.iter().map(|table| Log::new(&table.name, String::new())).collect();
        Ok(Self { recorded, database: Database::new(&logs)?, loaded: HashSet::new() })
    }

    /// With no table named, it tries each that has the condition's columns.
    pub(super) fn matching(&mut self, wanted: &str, condition: &str) -> Result<Vec<Place>> {
        let (tables, mut found, mut faults, mut tried) = (&self.recorded.tables, Vec::new(), Vec::new(), 0);
        for (position, table) in
            tables.iter().enumerate().filter(|(_, table)| wanted.is_empty() || table.name.eq_ignore_ascii_case(wanted))
        {
            if self.loaded.insert(position) {
                self.database.load(position, |rows| {
                    let mut events = table.log.events();
                    while let Some((_, event)) = events.next_through(u64::MAX)? {
                        rows.add("", event)?;
                    }
                    Ok(())
                })?;
            }
            let select = format!(
                "SELECT _rowid_ FROM {} WHERE ({condition}\n) LIMIT {}",
                identifier(&table.name),
                MOST_EVENTS + 1
            );
            let lines = self.database.connection.prepare(&select).and_then(|mut select| {
                select.query_map([], |row| row.get::<_, i64>(0))?.collect::<rusqlite::Result<Vec<_>>>()
            });
            match lines {
                Ok(lines) => found.extend(
                    lines
                        .into_iter()
                        .map(|line| (position, line as u64))
                        .filter(|(_, line)| (1..=table.log.lines).contains(line)),
                ),
                Err(rusqlite::Error::SqlInputError { msg, .. }) => faults.push(msg),
                Err(error) => faults.push(error.to_string()),
            }
            tried += 1;
        }
        let names = tables.iter().map(|table| table.name.as_str()).collect::<Vec<_>>().join(", ");
        let (cause, remedy) = match found.len() {
            _ if tried == 0 => (format!("there is no table `{wanted}`"), format!("the tables are {names}")),
            _ if faults.len() == tried => {
                (format!("the condition cannot be run: {}", faults[0]), "write it as after WHERE in SQLite".to_owned())
            }
            0 => (
                "the condition matches no event".to_owned(),
                "it sees the logs as masked; put text in single quotes, and numbers in none".to_owned(),
            ),
            1..=MOST_EVENTS => return Ok(found),
            _ => (format!("the condition matches over {MOST_EVENTS} events"), "narrow it".to_owned()),
        };
        Err(Error::input(cause).remedy(remedy))
    }
}
