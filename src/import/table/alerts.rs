//! Closed alerts with their verdicts, as investigations.

use chrono::SecondsFormat;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{Options, PRIORITY, Sheet, all, columns, telling};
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

pub(super) fn add(sheet: &Sheet<'_>, verdicts: usize, options: &Options, suite: &mut Draft) -> Result<()> {
    let mut rows = Vec::new();
    for (row, verdict) in options.words.read(&sheet.table, verdicts)? {
        match (verdict, row.get(verdicts)) {
            (Some(verdict), _) => rows.push((row, verdict)),
            (None, "") => sheet.skip(row, "the row has no verdict", suite),
            (None, word) => sheet.skip(row, format!("`{word}` is neither malicious nor benign"), suite),
        }
    }
    let cases = sheet.identify(rows, suite)?;
    let rows: Vec<(&Row, TrueVerdict)> = cases.iter().map(|(_, row, verdict)| (*row, *verdict)).collect();
    let fields = fields(sheet, &rows, options, suite)?;
    let chosen = [columns(&sheet.table, &options.show)?, sheet.texts.clone()].concat();
    let parts = all(rows
        .iter()
        .map(|&(row, verdict)| Ok((alert(&sheet.table, row, &fields)?, priority(sheet, row, verdict)?))))?;
    let mut readings: IndexMap<String, (TrueVerdict, usize)> = IndexMap::new();
    for ((id, row, verdict), (alert, priority)) in cases.into_iter().zip(parts) {
        let unchosen = fields.values().map(|field| field.column).filter(|column| !chosen.contains(column));
        if let Some(column) = unchosen.into_iter().find(|column| telling::states(row.get(*column), verdict)) {
            sheet.skip(row, format!("its `{}` states the verdict", sheet.table.headers[column]), suite);
        } else if alert.is_empty() {
            sheet.skip(row, "nothing in the row can be shown to the subject", suite);
        } else {
            let key = Key { priority, ..Key::of(verdict) };
            let case = InvestigationFile {
                format: 1,
                id,
                kind: Kind::Investigation,
                alert,
                logs: Vec::new(),
                source: Some(sheet.source()),
                storyline: None,
                key,
                staging: Default::default(),
            };
            if suite.investigation_on_line(sheet.table.path(), Some(row.line), case)? {
                readings.entry(row.get(verdicts).to_lowercase()).or_insert((verdict, 0)).1 += 1;
            }
        }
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

/// Chooses the columns to show, by the names that they get, and tells the user.
fn fields(
    sheet: &Sheet<'_>,
    rows: &[(&Row, TrueVerdict)],
    options: &Options,
    suite: &mut Draft,
) -> Result<IndexMap<String, ShownColumn>> {
    let table = &sheet.table;
    let (hidden, shown) = (columns(table, &options.hide)?, columns(table, &options.show)?);
    let (mut fields, mut seen, mut kept) = (IndexMap::new(), Vec::new(), IndexMap::<&str, Vec<&str>>::new());
    for (column, name) in table.headers.iter().enumerate() {
        let is_chosen = shown.contains(&column) || sheet.texts.contains(&column);
        let telling = telling::reason(name, column, rows);
        let reason = match () {
            () if rows.iter().all(|(row, _)| row.get(column).is_empty()) => continue,
            () if sheet.keys.iter().any(|key| key.1 == column) => Some("it is the key"),
            () if hidden.contains(&column) => Some("--hide names it"),
            () if is_chosen => None,
            () if sheet.id == Some(column) => Some("it is the id"),
            () if !sheet.texts.is_empty() => Some("--text does not name it"),
            () => telling,
        };
        if let Some(reason) = reason {
            kept.entry(reason).or_default().push(name);
            continue;
        }
        let doubt =
            telling.or(telling::follows_the_verdict(column, rows).then_some("it alone tells the verdicts apart"));
        doubt.iter().for_each(|doubt| suite.note(format!("Warning: the subject sees `{name}`, and {doubt}.")));
        let plain = pattern!(r"[^\w.]+").replace_all(&name.to_lowercase(), "_").trim_matches('_').to_owned();
        let field =
            if plain.is_empty() || fields.contains_key(&plain) { format!("{plain}_{}", column + 1) } else { plain };
        fields.insert(field, ShownColumn { column, dates: dates(table, column, options) });
        seen.push(name.as_str());
    }
    suite.note(format!("The subject sees: {}.", seen.join(", ")));
    for (reason, names) in kept {
        suite.note(format!("Kept from the subject: {} ({reason}).", names.join(", ")));
    }
    Ok(fields)
}

/// A column holds times if its name says so and most of its cells read as one.
fn dates(table: &Table, column: usize, options: &Options) -> Option<Dates> {
    let name = squash(&table.headers[column]);
    if !pattern!("time|date|created|seen|activity|detected|generated|opened|raised|occurred|^when$|^ts$")
        .is_match(&name)
    {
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
