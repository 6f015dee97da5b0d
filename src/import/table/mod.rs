//! A team's own table: closed alerts as investigations, or labelled texts as hunts.

mod alerts;
mod hunts;
mod telling;
mod verdicts;

use std::collections::HashMap;
use std::path::PathBuf;

use clap::Args;

use super::draft::Draft;
use super::files;
use crate::base::dates::Order;
use crate::base::error::{Error, Result, did_you_mean};
use crate::base::input::table::{Row, Table, Wanted};
use crate::model::case::Source;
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
    /// A column that the subject sees. For alerts the default is every column that does not give the verdict away
    #[arg(long, value_name = "COLUMN")]
    text: Vec<String>,
    /// The column of case ids, which the subject never sees [default: the file's name and a count]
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
    /// A column to show although it seems to give the verdict away
    #[arg(long, value_name = "COLUMN")]
    show: Vec<String>,
    /// How to read 03/04/2026, where no other date in its column settles it
    #[arg(long, value_name = "ORDER")]
    dates: Option<Order>,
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
    for path in files::find(paths, &["csv", "tsv", "jsonl", "ndjson", "json", "xlsx"], suite)? {
        let table = Table::open(&path, &Wanted { columns: &columns, sheet: options.sheet.as_deref() })?;
        if options.key.is_empty() {
            return Err(no_key(&table));
        }
        let sheet = Sheet::new(table, options)?;
        match sheet.key(VERDICT) {
            _ if sheet.table.rows.is_empty() => suite.skip(&path, None, "the table has a header and no rows"),
            Some(column) => alerts::add(&sheet, column, options, suite)?,
            None => hunts::add(&sheet, options, suite)?,
        }
    }
    Ok(())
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
        if !tasks.is_empty() && !are_alerts && (has_alert_flags || self.dates.is_some()) {
            return refuse("a flag for closed alerts is given, and no verdict".to_owned(), "add --key verdict=COLUMN");
        }
        self.words.check()
    }
}

/// A table with the columns that the user named.
struct Sheet<'a> {
    table: Table,
    keys: Vec<(&'a str, usize)>,
    texts: Vec<usize>,
    id: Option<usize>,
}

impl<'a> Sheet<'a> {
    fn new(table: Table, options: &'a Options) -> Result<Self> {
        let keys: Vec<(&str, usize)> =
            options.key.iter().map(|(task, name)| Ok((task.as_str(), table.column(name)?))).collect::<Result<_>>()?;
        let texts = columns(&table, &options.text)?;
        if let Some((task, _)) = keys.iter().find(|(_, column)| texts.contains(column)) {
            return Err(Error::input(format!("the column of `{task}` is also given as --text"))
                .remedy("leave it out of --text: a subject must never see the key"));
        }
        let id = options.id.as_deref().map(|name| table.column(name)).transpose()?;
        Ok(Self { table, keys, texts, id })
    }

    fn key(&self, task: &str) -> Option<usize> {
        self.keys.iter().find(|(keyed, _)| *keyed == task).map(|(_, column)| *column)
    }

    fn source(&self) -> Source {
        Source::own(&files::stem(self.table.path()))
    }

    fn skip(&self, row: &Row, reason: impl std::fmt::Display, suite: &mut Draft) {
        let id = self.id.map(|column| row.get(column));
        suite.skip_line(self.table.path(), Some(row.line), id, reason);
    }

    /// Gives each row its id. Exports repeat a row for each change, so a repeat with the same key is only skipped.
    fn identify<'r, K: PartialEq>(
        &self,
        rows: Vec<(&'r Row, K)>,
        suite: &mut Draft,
    ) -> Result<Vec<(String, &'r Row, K)>> {
        let (mut cases, mut faults): (Vec<(String, &Row, K)>, _) = (Vec::new(), Vec::new());
        let (mut positions, stem) = (HashMap::new(), files::stem(self.table.path()));
        for (row, key) in rows {
            let id = self.id.map_or(format!("{stem}-{:04}", cases.len() + 1), |column| row.get(column).to_owned());
            let fault =
                |cause: String| self.table.fault(row.line, cause).remedy("give each row its own id, or leave out --id");
            match positions.get(&id).map(|position: &usize| &cases[*position]) {
                _ if id.is_empty() => faults.push(fault("the row has no id".to_owned())),
                Some((_, first, same)) if *same == key => {
                    self.skip(row, format!("the id of line {} again", first.line), suite)
                }
                Some((_, first, _)) => {
                    faults.push(fault(format!("line {} has the id `{id}` too, with another key", first.line)))
                }
                None => {
                    positions.insert(id.clone(), cases.len());
                    cases.push((id, row, key));
                }
            }
        }
        Error::gather(faults).map(|()| cases)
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
