//! Closed alerts with their verdicts, as investigations.

use chrono::{DateTime, NaiveTime, SecondsFormat, Utc};
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::names::{Role, role};
use super::shown::{self, Shown};
use super::{Alerts, Ids, Options, PRIORITY, Sheet, VERDICT, all};
use crate::base::dates::{Dates, Written};
use crate::base::error::{Error, Result};
use crate::base::input::table::{Row, Table};
use crate::base::text::{pattern, squash};
use crate::base::zone::Zone;
use crate::import::draft::Draft;
use crate::model::case::Kind;
use crate::model::case::investigation::{InvestigationFile, Key, TrueVerdict};
use crate::protocol::tools::Priority;

/// A column that the subject sees.
struct ShownColumn {
    column: usize,
    /// For a column of times, which are all shown in one spelling.
    dates: Option<Dates>,
    /// Of its times that state none. Without one, they stay as they are written.
    zone: Option<Zone>,
}

/// Each word that was read as a verdict, with the number of its cases.
type Readings = IndexMap<String, (TrueVerdict, usize)>;

pub(super) fn add(sheets: &[Sheet<'_>], options: &Options, suite: &mut Draft) -> Result<()> {
    let (mut tables, mut ids, mut readings) = (Vec::new(), Ids::new(), Readings::new());
    for (sheet, verdicts) in sheets.iter().filter_map(|sheet| Some((sheet, sheet.key(VERDICT)?))) {
        let mut rows = Vec::new();
        for (row, verdict) in options.words.read(&sheet.table, verdicts)? {
            match (verdict, row.get(verdicts)) {
                (Some(verdict), _) => rows.push((row, verdict)),
                (None, "" | "-") => sheet.skip(row, "the row has no verdict", suite),
                (None, word) => sheet.skip(row, format!("`{word}` is neither malicious nor benign"), suite),
            }
        }
        tables.push(Alerts { sheet, rows: sheet.distinct(rows, &mut ids, suite)?, verdicts });
    }
    for (alerts, shown) in tables.iter().zip(shown::choose(&tables, options, suite)?) {
        alerts.write(&shown, options, &mut readings, suite)?;
    }
    for &verdict in TrueVerdict::ALL {
        let words: Vec<_> = readings.iter().filter(|(_, reading)| reading.0 == verdict).collect();
        suite.count(verdict.word(), words.iter().map(|(_, reading)| reading.1 as u64).sum());
        let listed: Vec<String> = words.iter().map(|(word, (_, rows))| format!("`{word}` ({rows})")).collect();
        suite.note(match &listed[..] {
            [] => format!("No alert is {verdict}. A subject can be ready only on a suite that has both verdicts."),
            _ => format!("Read as {verdict}: {}.", listed.join(", ")),
        });
    }
    Ok(())
}

impl Alerts<'_> {
    fn write(&self, shown: &Shown, options: &Options, readings: &mut Readings, suite: &mut Draft) -> Result<()> {
        let Self { sheet, rows, verdicts } = self;
        let fields = fields(&sheet.table, &shown.columns, options, suite);
        let cases = all(rows.iter().map(|&(row, verdict)| {
            Ok((
                alert(&sheet.table, row, &fields)?,
                Key { priority: priority(sheet, row, verdict)?, ..Key::of(verdict) },
            ))
        }))?;
        let ids = sheet.ids(rows.iter().map(|(row, _)| *row), &cases);
        for ((id, (alert, key)), (&(row, verdict), telling)) in
            ids.into_iter().zip(cases).zip(rows.iter().zip(&shown.telling))
        {
            if let Some(column) = telling {
                sheet.skip(row, format!("its `{}` states the verdict", sheet.table.headers[*column]), suite);
            } else if alert.is_empty() {
                sheet.skip(row, "nothing in the row can be shown to the subject", suite);
            } else {
                let case = InvestigationFile {
                    company: Vec::new(),
                    format: 1,
                    id,
                    kind: Kind::Investigation,
                    alert,
                    logs: Vec::new(),
                    source: Some(sheet.source(row)),
                    storyline: None,
                    family: None,
                    level: None,
                    private: false,
                    storyline_digest: None,
                    key,
                    staging: Default::default(),
                };
                if suite.investigation_on_line(sheet.table.path(), Some(row.line), case)? {
                    readings.entry(row.get(*verdicts).to_lowercase()).or_insert((verdict, 0)).1 += 1;
                }
            }
        }
        Ok(())
    }
}

/// The columns by the names that the subject sees.
fn fields(table: &Table, columns: &[usize], options: &Options, suite: &mut Draft) -> IndexMap<String, ShownColumn> {
    let mut fields = IndexMap::new();
    for &column in columns {
        let name = table.headers[column].to_lowercase();
        let name = name.strip_suffix("[utc]").unwrap_or(&name);
        let plain = pattern!(r"[^\w.]+").replace_all(name, "_").trim_matches('_').to_owned();
        let field =
            if plain.is_empty() || fields.contains_key(&plain) { format!("{plain}_{}", column + 1) } else { plain };
        let dates = dates(table, column, options);
        let zone = dates.and_then(|dates| zone(table, column, dates, options, suite));
        fields.insert(field, ShownColumn { column, dates, zone });
    }
    fields
}

/// A column holds times if its name says so and most of its cells read as one.
fn dates(table: &Table, column: usize, options: &Options) -> Option<Dates> {
    let name = squash(&table.headers[column]);
    let is_a_time = [Role::Time, Role::SomeTime].contains(&role(&table.headers[column]))
        || pattern!("time|date|created|seen|activity|detected|generated|opened|raised|occurred").is_match(&name);
    if !is_a_time {
        return None;
    }
    let cells = || table.rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty());
    let is_date = |cell: &&str| Dates::default().date(cell).map_or_else(|bad| bad.ambiguous, |_| true);
    // A count of milliseconds may look like a spreadsheet's count of days.
    let is_amount = pattern!("elapsed|duration|response|taken|seconds|ms$|count").is_match(&name);
    (!is_amount && 2 * cells().filter(is_date).count() > cells().count())
        .then(|| options.dates.map_or_else(|| Dates::settled_by(cells()), Dates::in_order))
}

fn zone(table: &Table, column: usize, dates: Dates, options: &Options, suite: &mut Draft) -> Option<Zone> {
    let name = &table.headers[column];
    if pattern!(r"(?i)utc\W*$").is_match(name) {
        return Some(Zone::UTC);
    }
    if options.zone.is_some() {
        return options.zone.clone();
    }
    let is_local = squash(name).contains("local");
    if table.rows.iter().any(|row| matches!(dates.written(row.get(column)), Ok(Written::Local(_)))) {
        let shown = if is_local { "as they are written" } else { "as UTC" };
        suite.note(format!("The times of `{name}` state no zone, and are shown {shown}. Give theirs with --zone."));
    }
    (!is_local).then_some(Zone::UTC)
}

fn alert(table: &Table, row: &Row, fields: &IndexMap<String, ShownColumn>) -> Result<Map<String, Value>> {
    let mut alert = Map::new();
    for (name, field) in fields.iter().filter(|(_, field)| !row.get(field.column).is_empty()) {
        let cell = row.get(field.column);
        let value = match (field.dates.map(|dates| dates.written(cell)), &field.zone) {
            (Some(Ok(Written::Day(day))), _) => day.to_string(),
            (Some(Ok(Written::Exact(moment))), _) => in_utc(moment),
            (Some(Ok(Written::Local(local))), Some(zone)) => in_utc(zone.moment(local).0),
            (Some(Err(bad)), _) if bad.ambiguous => {
                let remedy = "add --dates day-first or --dates month-first";
                return Err(Error::from(bad).in_file(table.path()).on_line(row.line).remedy(remedy));
            }
            _ => cell.to_owned(),
        };
        alert.insert(name.clone(), value.into());
    }
    Ok(alert)
}

/// A spreadsheet saves a day as its midnight.
fn in_utc(moment: DateTime<Utc>) -> String {
    if moment.time() == NaiveTime::MIN {
        moment.date_naive().to_string()
    } else {
        moment.to_rfc3339_opts(SecondsFormat::AutoSi, true)
    }
}

/// Subjects are told that harmless work is low, so the team's priority is keyed for attacks alone.
fn priority(sheet: &Sheet<'_>, row: &Row, verdict: TrueVerdict) -> Result<Option<Priority>> {
    let cell = sheet.key(PRIORITY).map(|column| row.get(column));
    let Some(cell) = cell.filter(|cell| verdict == TrueVerdict::Malicious && !cell.is_empty()) else { return Ok(None) };
    let word = match squash(cell).trim_start_matches(|letter: char| letter.is_ascii_digit()) {
        "informational" | "info" => "low".to_owned(),
        "moderate" => "medium".to_owned(),
        word => word.to_owned(),
    };
    word.parse()
        .map(Some)
        .map_err(|remedy| sheet.table.fault(row.line, format!("`{cell:.60}` is no priority")).remedy(remedy))
}
