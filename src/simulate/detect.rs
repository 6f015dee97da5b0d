//! Runs the detections over a suite's logs, so that a rule can be tried before alerts come from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::model::case::investigation::Log;
use crate::model::case::logs::Packed;
use crate::model::case::read::Case;
use crate::protocol::workflow::Workflow;
use crate::simulate::incident::detection::Detections;
use crate::simulate::incident::truth::Table;
use crate::suite::load::load;

#[derive(Default, Serialize)]
pub(crate) struct Matches {
    pub(crate) events: usize,
    /// By log file.
    lines: BTreeMap<String, Vec<u64>>,
}

/// What each rule matches, by its name. A company's logs are read once, however many cases share them.
pub(crate) fn detect(suite: &Path, folders: &[PathBuf]) -> Result<BTreeMap<String, Matches>> {
    let detections = Detections::load(folders)?;
    let cases = load(suite, &Workflow::built_in())?;
    let mut logs: BTreeMap<&str, (Table, &Packed)> = BTreeMap::new();
    for located in &cases {
        let Case::Investigation(case) = &located.case else { continue };
        // Only generated cases have a company, and only their rows are known to have our columns.
        for (Log { table, path, .. }, packed) in case.all_logs().filter(|_| case.company.is_some()) {
            logs.extend(Table::ALL.iter().find(|known| known.word() == table).map(|table| (&**path, (*table, packed))));
        }
    }
    if logs.is_empty() {
        let error = Error::input("this suite has no generated logs").in_file(suite);
        return Err(error.remedy("make one with `suite generate --investigations N`"));
    }
    let found = logs.par_iter().map(|(path, (table, packed))| {
        let mut found = Vec::new();
        packed.each(|number, line| {
            found.extend(detections.matching(*table, line).into_iter().map(|rule| (&rule.name, *path, number)));
        })?;
        Ok(found)
    });
    let mut matches = BTreeMap::from_iter(detections.names().map(|name| (name.to_owned(), Matches::default())));
    for (rule, path, number) in found.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        let of_rule = matches.entry(rule.clone()).or_default();
        of_rule.events += 1;
        // A company's logs are named with the suite's folder, and a case's own without it.
        let path = Path::new(path).strip_prefix(suite).unwrap_or(Path::new(path));
        of_rule.lines.entry(path.display().to_string()).or_default().push(number);
    }
    Ok(matches)
}
