//! The keys that a publisher's CVSS vector gives. The tasks ask for the metrics of CVSS 3.1.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::protocol::cvss::BaseVector;

/// By task id.
pub(super) type Key = IndexMap<String, Value>;

/// The one key that all of a publisher's vectors give.
pub(super) fn agreed(texts: Vec<&str>, who: &str) -> Result<Key, String> {
    let keys: Result<Vec<Key>, _> = texts.iter().map(|text| key(text)).collect();
    let mut keys = keys.map_err(|cause| format!("the vector from {who} cannot be read: {cause}"))?;
    keys.dedup();
    if keys.len() > 1 {
        let listed = Vec::from_iter(IndexSet::<&str>::from_iter(texts)).join(" and ");
        return Err(format!("the vectors from {who} disagree: {listed}"));
    }
    keys.pop().ok_or_else(|| "no CVSS 3.0, 3.1 or 4.0 vector".to_owned())
}

pub(super) fn key(text: &str) -> Result<Key, String> {
    let upper = text.trim().trim_matches(['(', ')']).to_uppercase();
    if upper.starts_with("CVSS:4.0") || upper.contains("/VC:") {
        return of_version_4(&upper);
    }
    Ok(text.parse::<BaseVector>()?.task_keys().collect())
}

/// Only what 4.0 says of 3.1's metrics beyond doubt. It has no scope, and scores by another formula.
fn of_version_4(text: &str) -> Result<Key, String> {
    let mut metrics = HashMap::new();
    for (metric, value) in text.split('/').filter_map(|part| part.split_once(':')) {
        if metrics.insert(metric.trim(), value.trim()).is_some() {
            return Err(format!("{metric} is given twice"));
        }
    }
    let value = |metric: &str, letters: &str| {
        let given = metrics.get(metric).copied().filter(|value| value.len() == 1 && letters.contains(value));
        given.ok_or_else(|| format!("{metric} must be one of the letters {letters}"))
    };
    let [av, ac, at, pr, ui] = [("AV", "NALP"), ("AC", "LH"), ("AT", "NP"), ("PR", "NLH"), ("UI", "NPA")]
        .map(|(metric, letters)| value(metric, letters));
    let impacts = |names: [&str; 3]| names.iter().map(|metric| value(metric, "NLH")).collect::<Result<Vec<_>, _>>();
    let (own, subsequent) = (impacts(["VC", "VI", "VA"])?, impacts(["SC", "SI", "SA"])?);
    let (av, ac, pr, ui) = (av?, ac?, pr?, if ui? == "N" { "N" } else { "R" });
    let mut key = key(&format!("AV:{av}/AC:{ac}/PR:{pr}/UI:{ui}/S:U/C:{}/I:{}/A:{}", own[0], own[1], own[2]))?;
    // 3.1 counts some attack requirements as complexity, and some effects on other systems as impact.
    let (has_requirements, spreads) = (at? == "P" && ac == "L", subsequent != ["N"; 3]);
    key.retain(|task, _| match task.as_str() {
        "attack_complexity" => !has_requirements,
        "impact" => !spreads,
        task => !["scope", "severity"].contains(&task),
    });
    Ok(key)
}
