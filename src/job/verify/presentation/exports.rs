//! Reads the CSV files, the ATT&CK layer and the OSCAL files as trees of values, so that one comparison serves all.

use std::collections::HashSet;

use serde_json::Value;

use super::compare::{compare, parse};
use super::facts::Run;
use super::prose::Form;
use crate::base::digest::sha256_of_written;
use crate::base::error::Error;
use crate::base::input::MIB;
use crate::base::text::clip;
use crate::evidence::package::Package;
use crate::job::verify::differences::LARGEST_EXPORT;
use crate::report::summary::SUMMARY_FILE;
use crate::report::{self, CASES_FILE, GROUPS_FILE, LAYER_FILE, RESULTS_FILE, attempts};
use crate::rules::figures::Scores;

const MOST_COLUMNS: usize = 100;

pub(super) fn faults(package: &Package, run: &Run<'_>, scores: &Scores<'_>) -> Vec<Error> {
    let faults_in = |(name, ours): (&str, String)| {
        // Room for any wording, and none for a bomb.
        let limit = (4 * ours.len() as u64 + MIB).min(LARGEST_EXPORT);
        match package.read(name, limit) {
            Ok(theirs) => {
                let causes = differences(run, name, &theirs, &ours).unwrap_or_else(|cause| vec![cause]);
                causes.into_iter().map(|cause| Error::unverified(cause).in_file(name)).collect()
            }
            Err(fault) => vec![fault],
        }
    };
    let mut exports = report::exports(run.plan, run.results);
    let lists_attempts = run.plan.rules.lists_attempts();
    let expected = [(GROUPS_FILE, exports.iter().any(|(name, _)| *name == GROUPS_FILE)), (CASES_FILE, lists_attempts)];
    let stray = expected.into_iter().filter(|(name, is_expected)| package.holds(name) && !is_expected);
    let stray = stray.map(|(name, _)| Error::unverified("it is no part of this run").in_file(name));
    // It has no prose, and may have a million rows, which are kept and read only to say where they differ.
    let is_listed = |digest: String| package.listed_digest(CASES_FILE) == Some(&*digest);
    if lists_attempts && !sha256_of_written(|out| attempts::write(scores, out)).is_ok_and(is_listed) {
        let mut ours = Vec::new();
        attempts::write(scores, &mut ours).expect("memory takes every write");
        exports.push((CASES_FILE, String::from_utf8(ours).expect("text went in")));
    }
    // Those two hold no prose, and are the layer before this one.
    let worded = exports.into_iter().filter(|(name, _)| ![RESULTS_FILE, SUMMARY_FILE].contains(name));
    worded.flat_map(faults_in).chain(stray).collect()
}

fn differences(run: &Run<'_>, name: &str, theirs: &[u8], ours: &str) -> Result<Vec<String>, String> {
    let theirs = str::from_utf8(theirs).map_err(unreadable)?;
    if name.ends_with(".csv") {
        let expected = table(ours, usize::MAX)?;
        let claimed = table(theirs, expected.len() + 1)?;
        return Ok(compare(run, Form::Table, &claimed.into(), &expected.into()));
    }
    let form = if name == LAYER_FILE { Form::Layer } else { Form::Oscal };
    let [claimed, expected] = [theirs, ours].map(|text| parse(text, ours.len()).map_err(unreadable));
    Ok(compare(run, form, &claimed?, &expected?))
}

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("it cannot be read: {error}")
}

/// Each row as an object, by the names of the columns.
fn table(text: &str, most_rows: usize) -> Result<Vec<Value>, String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().map_err(unreadable)?.clone();
    let with_header = |cause: &str| format!("{cause}, under the header `{}`", clip(header.as_slice(), 200));
    let is_plain = (1..=MOST_COLUMNS).contains(&header.len())
        && header.iter().all(|name| name.len() <= 100 && !is_formula(name))
        && header.iter().collect::<HashSet<_>>().len() == header.len();
    if !is_plain {
        return Err(with_header("its columns do not each have a plain name of their own"));
    }
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.map_err(|error| with_header(&unreadable(error)))?;
        match record.iter().find(|cell| is_formula(cell)) {
            Some(cell) => Err(format!("a spreadsheet would run its cell `{}`", clip(cell, 100))),
            None => Ok(header.iter().zip(&record).collect()),
        }
    };
    reader.records().take(most_rows).map(row).collect()
}

fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err()
}
