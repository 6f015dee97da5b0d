//! Closed alerts with their verdicts, as investigations.

use chrono::SecondsFormat;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::names::{Role, role};
use super::shown::{self, Shown};
use super::{Ids, Options, PRIORITY, Sheet, VERDICT, all};
use crate::base::dates::Dates;
use crate::base::error::{Error, Result};
use crate::base::input::table::{Row, Table};
use crate::base::text::{pattern, squash};
use crate::import::draft::Draft;
use crate::model::case::Kind;
use crate::model::case::investigation::{InvestigationFile, Key, TrueVerdict};
use crate::protocol::tools::Priority;

/// A column that the subject sees.
struct ShownColumn {
    column: usize,
    /// For a column of times, which are all shown in one spelling.
    dates: Option<Dates>,
}

/// A table's rows that have a verdict.
pub(super) struct Alerts<'a> {
    pub(super) sheet: &'a Sheet<'a>,
    pub(super) rows: Vec<(&'a Row, TrueVerdict)>,
    verdicts: usize,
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
        let fields = fields(&sheet.table, &shown.columns, options);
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
fn fields(table: &Table, columns: &[usize], options: &Options) -> IndexMap<String, ShownColumn> {
    let mut fields = IndexMap::new();
    for &column in columns {
        let name = table.headers[column].to_lowercase();
        let name = name.strip_suffix("[utc]").unwrap_or(&name);
        let plain = pattern!(r"[^\w.]+").replace_all(name, "_").trim_matches('_').to_owned();
        let field =
            if plain.is_empty() || fields.contains_key(&plain) { format!("{plain}_{}", column + 1) } else { plain };
        fields.insert(field, ShownColumn { column, dates: dates(table, column, options) });
    }
    fields
}

/// A column holds times if its name says so and most of its cells read as one. Local times stay as they are written,
/// since their zone is not known.
fn dates(table: &Table, column: usize, options: &Options) -> Option<Dates> {
    let name = squash(&table.headers[column]);
    let is_a_time = [Role::Time, Role::SomeTime].contains(&role(&table.headers[column]))
        || pattern!("time|date|created|seen|activity|detected|generated|opened|raised|occurred").is_match(&name);
    if !is_a_time || name.contains("local") {
        return None;
    }
    let cells = || table.rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty());
    let is_date = |cell: &&str| Dates::default().date(cell).map_or_else(|bad| bad.ambiguous, |_| true);
    // A count of milliseconds may look like a spreadsheet's count of days.
    let is_amount = pattern!("elapsed|duration|response|taken|seconds|ms$|count").is_match(&name);
    (!is_amount && 2 * cells().filter(is_date).count() > cells().count())
        .then(|| options.dates.map_or_else(|| Dates::settled_by(cells()), Dates::in_order))
}

fn alert(table: &Table, row: &Row, fields: &IndexMap<String, ShownColumn>) -> Result<Map<String, Value>> {
    let mut alert = Map::new();
    for (name, field) in fields.iter().filter(|(_, field)| !row.get(field.column).is_empty()) {
        let cell = row.get(field.column);
        let value = match field.dates.map(|dates| (dates.date(cell), dates.moment(cell))) {
            Some((Ok(day), Ok(moment))) if moment.naive_utc() == day.into() => day.to_string(),
            Some((_, Ok(moment))) => moment.to_rfc3339_opts(SecondsFormat::AutoSi, true),
            Some((_, Err(bad))) if bad.ambiguous => {
                let remedy = "add --dates day-first or --dates month-first";
                return Err(Error::from(bad).in_file(table.path()).on_line(row.line).remedy(remedy));
            }
            _ => cell.to_owned(),
        };
        alert.insert(name.clone(), value.into());
    }
    Ok(alert)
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
