//! Tells the row of column names from the titles and notes above it.

use std::cmp::Reverse;

use crate::base::text::{pattern, squash};

/// How many rows are looked at.
pub(super) const SAMPLE: usize = 50;

pub(super) struct Header {
    pub(super) position: usize,
    /// How many of the wanted columns it has.
    pub(super) wanted: usize,
}

/// The row with the most wanted names. Failing that, the first that is as wide as the table and mostly filled.
pub(super) fn find(rows: &[&[String]], wanted: &[&str]) -> Option<Header> {
    let widths: Vec<usize> = rows.iter().map(|row| width(row.iter().map(String::as_str))).collect();
    let rows_as_wide = |width: usize| widths.iter().filter(|other| **other == width).count();
    let usual = widths.iter().copied().max_by_key(|width| (*width > 1, rows_as_wide(*width), *width))?;
    let rank = |position: usize| {
        let names: Vec<String> = rows[position].iter().map(|cell| squash(cell)).collect();
        let filled = names.iter().filter(|name| !name.is_empty()).count();
        let found = wanted.iter().filter(|name| names.contains(&squash(name))).count();
        (found, widths[position] >= usual && 2 * filled >= widths[position], Reverse(position))
    };
    let (wanted, _, Reverse(position)) = (0..rows.len()).filter(|position| widths[*position] > 0).map(rank).max()?;
    Some(Header { position, wanted })
}

/// How many cells there are up to the last filled one.
pub(super) fn width<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    (1..).zip(cells).filter(|(_, cell)| !cell.trim().is_empty()).last().map_or(0, |(count, _)| count)
}

/// The names in a header. A column with none is called by its number.
pub(super) fn names(cells: &[String]) -> Vec<String> {
    let name = |(number, cell): (usize, String)| match cell.trim() {
        "" => format!("column {number}"),
        name => name.to_owned(),
    };
    (1..).zip(completed(cells.iter().map(String::as_str))).map(name).collect()
}

/// A row's cells. Event Viewer's header, in any language, names five columns and never the sixth.
pub(super) fn completed<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut cells: Vec<String> = cells.map(str::to_owned).collect();
    if width(cells.iter().map(String::as_str)) == 5
        && pattern!(
            r"(?i)^\s*(?:(?:dat[a-z]+|fecha|дата)[ _]\S{1,3}[ _]\S+|日付と時刻|日期和[时時][间間]|날짜 및 시간)\s*$"
        )
        .is_match(&cells[1])
        && pattern!("(?i)event|ereignis|événement|gebeurtenis|händelse|zdarzeni|событи|イベント|事件|이벤트")
            .is_match(&cells[3])
    {
        cells.resize(cells.len().max(6), String::new());
        "Message".clone_into(&mut cells[5]);
    }
    cells
}
