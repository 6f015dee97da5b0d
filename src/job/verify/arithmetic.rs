//! Holds the figures, gates, controls and verdict that a package states against those that its grades give.

use serde_json::Value;

use super::differences::differences;
use super::presentation::LARGEST_EXPORT;
use crate::base::error::{Error, Result};
use crate::base::json::json_value;
use crate::base::json_limits::require_plain;
use crate::evidence::package::Package;
use crate::model::results::Results;
use crate::report::RESULTS_FILE;
use crate::report::summary::{self, SUMMARY_FILE};

pub(super) fn faults(package: &Package, results: &Results) -> Vec<Error> {
    let faults_in = |(name, expected): (&str, Value)| match stated(package, name) {
        Ok(claimed) => {
            differences(&claimed, &expected).into_iter().map(|it| Error::unverified(it).in_file(name)).collect()
        }
        Err(fault) => vec![fault],
    };
    [(RESULTS_FILE, json_value(results)), (SUMMARY_FILE, summary::of(results))]
        .into_iter()
        .flat_map(faults_in)
        .collect()
}

fn stated(package: &Package, name: &str) -> Result<Value> {
    let bytes = package.read(name, LARGEST_EXPORT)?;
    require_plain(&bytes).and_then(|()| serde_json::from_slice(&bytes)).map_err(|error| {
        Error::unverified(format!("it cannot be read: {error}")).in_file(name).on_line(error.line().max(1) as u64)
    })
}
