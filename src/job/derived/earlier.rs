//! What sets a report that the first release made apart from a forged one.

use serde_json::Value;

use crate::job::verify::derived::Outcome;
use crate::model::rules::Rules;

/// Gives the items of a list the mark that the first release did not set, where their run is one that it could read.
pub(super) fn mark_weaker_gates(
    claimed: &mut Value,
    expected: &Value,
    list: &str,
    rules: impl Iterator<Item = Option<Rules>>,
) {
    const MARK: &str = "weaker_gates";
    let claimed = claimed.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
    for ((claimed, expected), rules) in claimed.zip(expected[list].as_array().into_iter().flatten()).zip(rules) {
        if let (Some(fields), Some(mark), Some(Rules::One)) = (claimed.as_object_mut(), expected.get(MARK), rules) {
            fields.entry(MARK).or_insert_with(|| mark.clone());
        }
    }
}

/// For a report that differs from this release's where the rules have been corrected since. It may be honest, and does not hold.
pub(super) fn outdated(command: &str) -> Outcome {
    let rules = Rules::CURRENT;
    Outcome::Lacking(format!(
        "rules {rules} count its runs otherwise, and give other results; make it again with `huntproof {command}`"
    ))
}
