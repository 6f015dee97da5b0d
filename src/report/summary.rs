//! The results and the report without the buyer's workload, or what tells of single cases. They are sealed too, so
//! that a copy can be shared under the original signature.

use super::findings::Findings;
use crate::base::json::{json_value, pretty_json};
use crate::model::results::Results;
use crate::rules::diagnosis::diagnose;
use crate::rules::figures::Scores;

pub(crate) const SUMMARY_FILE: &str = "data/summary.json";
/// Only in a package whose report cannot be shared.
pub(crate) const SUMMARY_REPORT_FILE: &str = "data/summary.pdf";
/// The fields of results.json that summary.json lacks. A storyline's few cases are as good as single ones.
const PRIVATE: [&str; 3] = ["chain_breaks", "storylines", "workload"];

pub(super) fn results(results: &Results) -> String {
    pretty_json(&of(results))
}

pub(crate) fn of(results: &Results) -> serde_json::Value {
    without_private_fields(json_value(results))
}

pub(crate) fn without_private_fields(mut results: serde_json::Value) -> serde_json::Value {
    if let Some(fields) = results.as_object_mut() {
        fields.retain(|name, _| !PRIVATE.contains(&name.as_str()));
    }
    results
}

/// Whether the report states the workload, or tells of single cases.
pub(crate) fn report_is_private(scores: &Scores<'_>, results: &Results) -> bool {
    results.workload.is_some()
        || !results.chain_breaks.is_empty()
        || results.storylines.iter().any(|storyline| storyline.attempt.is_some())
        || diagnose(scores).iter().any(Option::is_some)
        || Findings::of(scores, results).told.iter().any(|finding| !finding.cited.is_empty())
}
