//! Reads a table as people save it: CSV with any usual separator, JSON lines, or a workbook.

pub(crate) mod delimited;
mod header;
mod json;
mod workbook;
pub(crate) mod wrappers;

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Document;
use crate::base::error::{Error, Result, did_you_mean};
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::text::{pattern, squash};
use delimited::Delimited;

const LARGEST_TABLE: u64 = 256 * MIB;
const MOST_COLUMNS: usize = 2000;
const MOST_CELLS: usize = 10_000_000;

/// What the caller expects, which tells the header from a title and the right sheet from the others.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    pub(crate) columns: &'a [&'a str],
    pub(crate) sheet: Option<&'a str>,
}

pub(crate) struct Table {
    path: PathBuf,
    header_line: u64,
    pub(crate) headers: Vec<String>,
    /// Without the empty ones.
    pub(crate) rows: Vec<Row>,
    cells: usize,
}

pub(crate) struct Row {
    /// The line of the file where it starts, or its number in the sheet.
    pub(crate) line: u64,
    pub(crate) cells: Vec<String>,
}

impl Row {
    pub(crate) fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim_end_matches('\0').trim())
    }
}

impl Table {
    pub(crate) fn open(path: &Path, wanted: &Wanted<'_>) -> Result<Self> {
        let refuse = |cause: &str, remedy: &str| Err(Error::input(cause).in_file(path).remedy(remedy));
        let metadata = path.metadata().map_err(Error::reading(path))?;
        if !metadata.is_file() {
            return refuse("this is not a file", "name a CSV, TSV, JSON lines or xlsx file");
        }
        if metadata.len() > LARGEST_TABLE {
            return Err(too_large(path));
        }
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(4).read_to_end(&mut start)).map_err(Error::reading(path))?;
        match &start[..] {
            b"PK\x03\x04" => workbook::read(path, wanted),
            b"\xd0\xcf\x11\xe0" => refuse("the workbook is encrypted, or in the old xls format", "save it as xlsx"),
            _ => {
                let document = open_document(path, LARGEST_TABLE)?;
                let is_named_json = pattern!(r"(?i)\.(?:nd)?jsonl?$").is_match(&path.to_string_lossy());
                if is_named_json || pattern!(r#"^\s*(?:\[\s*)?\{\s*["}]"#).is_match(document.text()) {
                    json::read(&document, wanted)
                } else {
                    Self::of_delimited(&document, wanted)
                }
            }
        }
    }

    fn of_delimited(document: &Document, wanted: &Wanted<'_>) -> Result<Self> {
        let mut records = Delimited::new(document.path(), document.text().as_bytes(), wanted.columns)?;
        let mut table = Self::new(document.path(), records.header_line, records.headers.clone());
        while let Some((line, record)) = records.next_record()? {
            table.push(Row { line, cells: record.iter().map(str::to_owned).collect() })?;
        }
        Ok(table)
    }

    fn new(path: &Path, header_line: u64, headers: Vec<String>) -> Self {
        Self { path: path.to_owned(), header_line, headers, rows: Vec::new(), cells: 0 }
    }

    fn push(&mut self, row: Row) -> Result<()> {
        self.cells += row.cells.len();
        if self.cells > MOST_CELLS || row.cells.len() > MOST_COLUMNS {
            return Err(too_large(&self.path).on_line(row.line));
        }
        self.rows.push(row);
        Ok(())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The column of this name, or else of this name in another letter case or spacing, or else with a portal's zone.
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>> {
        let all = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.headers.len()).filter(|column| fits(&self.headers[*column])).collect()
        };
        let fitting = [
            all(&|header| header == name),
            all(&|header| squash(header) == squash(name)),
            all(&|header| squash(without_zone(header)) == squash(name)),
        ];
        match fitting.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [first, second, ..] => Err(self
                .fault(self.header_line, format!("`{name}` could be column {} or column {}", first + 1, second + 1))
                .remedy("give each column a name of its own")),
        }
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| {
            let lower: Vec<String> = self.headers.iter().map(|header| header.to_lowercase()).collect();
            let all = || {
                let shown = self.headers.iter().take(40).map(|header| format!("`{header:.60}`"));
                format!("the columns are {}", shown.collect::<Vec<_>>().join(", "))
            };
            self.fault(self.header_line, format!("the table has no column `{name}`"))
                .remedy(did_you_mean(name, lower.iter().map(String::as_str)).unwrap_or_else(all))
        })
    }

    pub(crate) fn fault(&self, line: u64, cause: impl Display) -> Error {
        Error::input(cause).in_file(&self.path).on_line(line)
    }
}

/// Portals add the zone to the names of times.
pub(crate) fn without_zone(header: &str) -> &str {
    pattern!(r"(?i)\s*[\[(](?:utc|local time)[\])]$").find(header).map_or(header, |zone| &header[..zone.start()])
}

fn too_large(path: &Path) -> Error {
    let limits = format!("{} MiB, {MOST_COLUMNS} columns or {MOST_CELLS} cells", LARGEST_TABLE / MIB);
    Error::input(format!("the table is over the limit of {limits}")).in_file(path).remedy("split it")
}

fn no_table(path: &Path) -> Error {
    Error::input("the file holds no table").in_file(path).remedy("give it a row of column names, and rows below that")
}
