//! A table in a sheet of an xlsx workbook.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use chrono::NaiveTime;
use zip::ZipArchive;

use super::{LARGEST_TABLE, MOST_COLUMNS, Row, Table, Wanted, header, no_table, too_large};
use crate::base::error::{Error, Result};
use crate::base::text::squash;

/// The named sheet, or else the one visible sheet that has the most of the wanted columns.
pub(super) fn read(path: &Path, wanted: &Wanted<'_>) -> Result<Table> {
    check_unpacked_size(path)?;
    let mut workbook: Xlsx<_> = calamine::open_workbook(path).map_err(|error| damaged(path, error))?;
    let sheets: Vec<_> =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let mut tables = Vec::new();
    for sheet in &sheets {
        if wanted.sheet.map_or(sheet.visible == SheetVisible::Visible, |name| squash(name) == squash(&sheet.name)) {
            let found = with_header(rows(path, &mut workbook, &sheet.name)?, wanted);
            tables.extend(found.map(|(fit, table)| (fit, &sheet.name, table)));
        }
    }
    let best = tables.iter().map(|(fit, ..)| *fit).max();
    tables.retain(|(fit, ..)| Some(*fit) == best);
    if let [(1.., first, _), (_, second, _), ..] = &tables[..] {
        return Err(Error::input(format!("the table could be the sheet `{first}` or the sheet `{second}`"))
            .in_file(path)
            .remedy("name the sheet, or save it as a file of its own"));
    }
    let largest = tables.into_iter().map(|(.., table)| table).max_by_key(|table| table.cells);
    largest.ok_or_else(|| match wanted.sheet {
        Some(name) => {
            let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
            Error::input(format!("the workbook has no table in a sheet `{name}`"))
                .in_file(path)
                .remedy(format!("its sheets are {}", names.join(", ")))
        }
        None => no_table(path),
    })
}

fn damaged(path: &Path, error: impl Display) -> Error {
    Error::input(format!("this is not a readable xlsx workbook: {error}"))
        .in_file(path)
        .remedy("save it as xlsx or CSV")
}

/// Counts what comes out, since an archive can understate its sizes.
fn check_unpacked_size(path: &Path) -> Result<()> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|error| damaged(path, error))?;
    let mut left = LARGEST_TABLE;
    for position in 0..archive.len() {
        let part = archive.by_index(position).map_err(|error| damaged(path, error))?;
        let size = match part.size() {
            stated if stated > left => stated,
            _ => io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(|error| damaged(path, error))?,
        };
        left = left.checked_sub(size).ok_or_else(|| too_large(path))?;
    }
    Ok(())
}

/// Cell by cell, because one stray cell far away would make a grid of the whole sheet huge.
fn rows(path: &Path, workbook: &mut Xlsx<BufReader<File>>, sheet: &str) -> Result<Table> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(path, error))?;
    let (mut table, mut row, mut bytes) = (Table::new(path, 1, Vec::new()), None::<Row>, 0);
    while let Some(cell) = cells.next_cell().map_err(|error| damaged(path, error))? {
        let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        let text = text_of(cell.get_value().clone().into());
        if text.trim().is_empty() {
            continue;
        }
        bytes += text.len() as u64;
        if column >= MOST_COLUMNS || bytes > LARGEST_TABLE {
            return Err(too_large(path).on_line(line));
        }
        row.take_if(|row| row.line != line).map_or(Ok(()), |done| table.push(done))?;
        let cells = &mut row.get_or_insert_with(|| Row { line, cells: Vec::new() }).cells;
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }
    row.map_or(Ok(()), |last| table.push(last))?;
    Ok(table)
}

fn text_of(value: Data) -> String {
    match value {
        Data::DateTime(serial) => match serial.as_datetime().filter(|_| serial.is_datetime()) {
            Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
            Some(moment) if serial.as_f64() < 1.0 => moment.time().to_string(),
            Some(moment) => moment.to_string(),
            None => serial.as_f64().to_string(),
        },
        other => other.to_string().replace("\r\n", "\n"),
    }
}

/// Takes the header out of the rows, and says how many wanted columns it has.
fn with_header(mut table: Table, wanted: &Wanted<'_>) -> Option<(usize, Table)> {
    let sample: Vec<&[String]> = table.rows.iter().take(header::SAMPLE).map(|row| &row.cells[..]).collect();
    let header = header::find(&sample, wanted.columns)?;
    let mut names = table.rows.drain(..=header.position).next_back()?;
    let widest = table.rows.iter().map(|row| row.cells.len()).fold(names.cells.len(), usize::max);
    names.cells.resize(widest, String::new());
    (table.header_line, table.headers) = (names.line, header::names(&names.cells));
    Some((header.wanted, table))
}
