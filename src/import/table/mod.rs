//! A team's own table: closed alerts as investigations, or labelled texts as hunts.

mod alerts;
mod hunts;
mod names;
mod shown;
mod telling;
mod verdicts;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::draft::Draft;
use super::files;
use crate::base::dates::Order;
use crate::base::error::{Error, Result, did_you_mean};
use crate::base::input::table::{Row, Table, Wanted};
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::base::zone::Zone;
use crate::model::case::Source;
use crate::model::case::investigation::TrueVerdict;
use crate::model::case::tlp::Tlp;
use crate::protocol::workflow::Workflow;

const VERDICT: &str = "verdict";
const PRIORITY: &str = "priority";
/// Stands for the seven prioritization tasks.
const CVSS: &str = "cvss";

#[derive(Args)]
pub(crate) struct Options {
    /// A column of right answers. TASK is `verdict` or `priority` for alerts, and a hunt task or `cvss` for texts
    #[arg(long, value_name = "TASK=COLUMN", value_parser = task_and_column)]
    key: Vec<(String, String)>,
    /// A column that the subject sees. For alerts the default is those known to be filled when an alert fires
    #[arg(long, value_name = "COLUMN")]
    text: Vec<String>,
    /// The column of case ids, which the subject never sees [default: the file's name, a digest and a count]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The sheet of a workbook, if several fit
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// A task whose column lists only some of the right answers
    #[arg(long, value_name = "TASK")]
    recall_only: Vec<String>,
    #[command(flatten)]
    words: verdicts::Words,
    /// A further column to keep from the subject
    #[arg(long, value_name = "COLUMN")]
    hide: Vec<String>,
    /// A further column to show, which was filled when the alert fired and never changed
    #[arg(long, value_name = "COLUMN")]
    show: Vec<String>,
    /// How to read 03/04/2026, where no other date in its column settles it
    #[arg(long, value_name = "ORDER")]
    dates: Option<Order>,
    /// The zone of times that state none, such as Europe/Berlin or -05:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    zone: Option<Zone>,
}

fn task_and_column(written: &str) -> std::result::Result<(String, String), String> {
    let (task, column) = written.split_once('=').ok_or("write TASK=COLUMN, such as verdict=Classification")?;
    let (task, workflow) = (task.trim().to_lowercase(), Workflow::built_in());
    let known: Vec<&str> = [VERDICT, PRIORITY, CVSS].into_iter().chain(workflow.task_ids()).collect();
    if known.contains(&task.as_str()) {
        return Ok((task, column.trim().to_owned()));
    }
    let remedy = did_you_mean(&task, known.iter().copied()).unwrap_or(format!("use one of {}", known.join(", ")));
    Err(format!("unknown task `{task}`; {remedy}"))
}

pub(crate) fn import(paths: &[PathBuf], options: &Options, suite: &mut Draft) -> Result<()> {
    options.check()?;
    let named = options.key.iter().map(|(_, column)| column).chain(&options.text).chain(&options.id);
    let columns: Vec<&str> = named.map(String::as_str).collect();
    let mut sheets = Vec::new();
    for path in files::find(paths, &["csv", "tsv", "jsonl", "ndjson", "json", "xlsx"], suite)? {
        let table = Table::open(&path, &Wanted { columns: &columns, sheet: options.sheet.as_deref() })?;
        if options.key.is_empty() {
            return Err(no_key(&table));
        }
        let sheet = Sheet::new(table, options)?;
        if sheet.table.rows.is_empty() {
            suite.skip(&path, None, "the table has a header and no rows");
        } else {
            sheets.push(sheet);
        }
    }
    if options.key.iter().any(|(task, _)| task == VERDICT) {
        return alerts::add(&sheets, options, suite);
    }
    let mut ids = Ids::new();
    sheets.iter().try_for_each(|sheet| hunts::add(sheet, &mut ids, options, suite))
}

fn no_key(table: &Table) -> Error {
    let remedy = match verdicts::likeliest_column(table) {
        Some(name) => format!("for closed alerts, add --key 'verdict={name}'"),
        None => "add --key verdict=COLUMN for closed alerts, or --text COLUMN and --key TASK=COLUMN".to_owned(),
    };
    Error::input("no column is named as the key").in_file(table.path()).remedy(remedy)
}

impl Options {
    /// Refuses flags that would otherwise be ignored in silence.
    fn check(&self) -> Result<()> {
        let tasks: Vec<&str> = self.key.iter().map(|(task, _)| task.as_str()).collect();
        let refuse = |cause: String, remedy: &str| Err(Error::input(cause).remedy(remedy));
        let are_alerts = tasks.contains(&VERDICT);
        if let Some(task) = tasks.iter().find(|task| tasks.iter().filter(|other| other == task).count() > 1) {
            return refuse(format!("`{task}` has two columns"), "give each task one --key");
        }
        if let Some(task) = tasks.iter().find(|task| **task != VERDICT && (**task == PRIORITY) != are_alerts) {
            let cause = format!("`{task}` cannot be keyed {} `verdict`", if are_alerts { "with" } else { "without" });
            return refuse(cause, "import alerts with `verdict` and `priority`, and hunts in a command of their own");
        }
        if let Some(task) = self.recall_only.iter().find(|task| are_alerts || !tasks.contains(&task.as_str())) {
            return refuse(format!("`{task}` is not a keyed hunt task"), "give --recall-only a task that has a --key");
        }
        let has_alert_flags = !self.words.is_empty() || !self.hide.is_empty() || !self.show.is_empty();
        if !tasks.is_empty() && !are_alerts && (has_alert_flags || self.dates.is_some() || self.zone.is_some()) {
            return refuse("a flag for closed alerts is given, and no verdict".to_owned(), "add --key verdict=COLUMN");
        }
        self.words.check()
    }
}

/// For each id that the user's column has given, where it first stood and with which key.
type Ids<'s, K> = HashMap<&'s str, (&'s Path, u64, K)>;

/// A table with the columns that the user named.
struct Sheet<'a> {
    table: Table,
    keys: Vec<(&'a str, usize)>,
    texts: Vec<usize>,
    id: Option<usize>,
    tlp: Vec<usize>,
}

/// A table's rows that have a verdict.
struct Alerts<'a> {
    sheet: &'a Sheet<'a>,
    rows: Vec<(&'a Row, TrueVerdict)>,
    /// The column that holds it.
    verdicts: usize,
}

impl<'a> Sheet<'a> {
    fn new(mut table: Table, options: &'a Options) -> Result<Self> {
        let keys: Vec<(&str, usize)> =
            options.key.iter().map(|(task, name)| Ok((task.as_str(), table.column(name)?))).collect::<Result<_>>()?;
        let texts = columns(&table, &options.text)?;
        if let Some((task, _)) = keys.iter().find(|(_, column)| texts.contains(column)) {
            return Err(Error::input(format!("the column of `{task}` is also given as --text"))
                .remedy("leave it out of --text: a subject must never see the key"));
        }
        let id = options.id.as_deref().map(|name| table.column(name)).transpose()?;
        // A verdict's cell stays, since the user may give its mark a meaning. In a hunt's key, `[]` means "none".
        let verdicts = keys.iter().find(|(task, _)| *task == VERDICT).map(|(_, column)| *column);
        let blank = if verdicts.is_some() {
            pattern!(r"(?i)^\s*(?:[-–—]|\[\s*\]|\{\s*\}|null|n/a|\(empty\))\s*$")
        } else {
            pattern!(r"^\s*-\s*$")
        };
        for (column, cell) in table.rows.iter_mut().flat_map(|row| row.cells.iter_mut().enumerate()) {
            if Some(column) != verdicts && blank.is_match(cell) {
                cell.clear();
            }
        }
        let is_tlp = |column: &usize| {
            pattern!(r"(?i)(?:^|[\W_])tlp[ _]?(?:label|level|marking)?$").is_match(&table.headers[*column])
        };
        let tlp = (0..table.headers.len()).filter(is_tlp).collect();
        Ok(Self { table, keys, texts, id, tlp })
    }

    fn key(&self, task: &str) -> Option<usize> {
        self.keys.iter().find(|(keyed, _)| *keyed == task).map(|(_, column)| *column)
    }

    /// With the row's TLP marking, from a column of that name or from any cell's text.
    fn source(&self, row: &Row) -> Source {
        let of_column = |column: &usize| match row.get(*column) {
            // TheHive's numbers. Its version 5 has 3 for AMBER+STRICT.
            "2" => Some(Tlp::Amber),
            "3" | "4" => Some(Tlp::Red),
            word => Tlp::all_in(&format!("TLP:{word}")).max(),
        };
        let markings = self.tlp.iter().filter_map(of_column).chain(row.cells.iter().flat_map(|cell| Tlp::all_in(cell)));
        Source::own(&files::stem(self.table.path())).marked(markings.max().filter(|marking| *marking > Tlp::Green))
    }

    fn skip(&self, row: &Row, reason: impl std::fmt::Display, suite: &mut Draft) {
        let id = self.id.map(|column| row.get(column));
        suite.skip_line(self.table.path(), Some(row.line), id, reason);
    }

    /// The rows that have an id of their own. Exports repeat a row for each change, and overlap, so a repeat with the same
    /// key is only skipped.
    fn distinct<'s, K: Clone + PartialEq>(
        &'s self,
        rows: Vec<(&'s Row, K)>,
        ids: &mut Ids<'s, K>,
        suite: &mut Draft,
    ) -> Result<Vec<(&'s Row, K)>> {
        let Some(column) = self.id else { return Ok(rows) };
        let (mut distinct, mut faults) = (Vec::new(), Vec::new());
        let place = |path: &Path, line: &u64| match path == self.table.path() {
            true => format!("line {line}"),
            false => format!("{}:{line}", path.display()),
        };
        for (row, key) in rows {
            let id = row.get(column);
            let fault =
                |cause: String| self.table.fault(row.line, cause).remedy("give each row its own id, or leave out --id");
            match ids.get(id) {
                _ if id.is_empty() => faults.push(fault("the row has no id".to_owned())),
                Some((path, line, same)) if *same == key => {
                    self.skip(row, format!("the id of {} again", place(path, line)), suite)
                }
                Some((path, line, _)) => {
                    faults.push(fault(format!("{} has the id `{id}` too, with another key", place(path, line))))
                }
                None => {
                    ids.insert(id, (self.table.path(), row.line, key.clone()));
                    distinct.push((row, key));
                }
            }
        }
        Error::gather(faults).map(|()| distinct)
    }

    /// The ids of the cases that these rows give. `content` is all that those cases hold.
    fn ids<'r>(&self, rows: impl Iterator<Item = &'r Row>, content: &impl Serialize) -> Vec<String> {
        if let Some(column) = self.id {
            return rows.map(|row| row.get(column).to_owned()).collect();
        }
        let name = files::case_name(&files::stem(self.table.path()), &compact_json(content));
        (1..).zip(rows).map(|(number, _)| format!("{name}-{number:04}")).collect()
    }
}

fn columns(table: &Table, names: &[String]) -> Result<Vec<usize>> {
    names.iter().map(|name| table.column(name)).collect()
}

/// The values, or every fault at once.
fn all<T>(results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut faults = Vec::new();
    let values = results.filter_map(|result| result.map_err(|fault| faults.push(fault)).ok()).collect();
    Error::gather(faults).map(|()| values)
}
