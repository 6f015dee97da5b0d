//! Says where a file's JSON differs from what the ledger gives.

use serde_json::Value;

use crate::base::text::clip;

pub(super) const MOST_DIFFERENCES: usize = 20;

/// Empty only if the two are equal.
pub(super) fn differences(claimed: &Value, expected: &Value) -> Vec<String> {
    let mut found = Vec::new();
    gather("", claimed, expected, &mut found);
    found
}

/// Names each value that differs. An item of a list goes by its figure or id.
fn gather(path: &str, claimed: &Value, expected: &Value, found: &mut Vec<String>) {
    if found.len() >= MOST_DIFFERENCES {
        return;
    }
    let inside =
        |step: &str| if path.is_empty() { clip(step, 100).to_owned() } else { format!("{path} > {}", clip(step, 100)) };
    match (claimed, expected) {
        (Value::Object(ours), Value::Object(theirs)) => {
            for name in theirs.keys().chain(ours.keys().filter(|name| !theirs.contains_key(*name))) {
                match (ours.get(name), theirs.get(name)) {
                    (Some(ours), Some(theirs)) => gather(&inside(name), ours, theirs, found),
                    _ if found.len() >= MOST_DIFFERENCES => return,
                    (Some(_), _) => {
                        found.push(format!("{} is given, and the ledger gives no such thing", inside(name)))
                    }
                    (None, _) => found.push(format!("{} is missing", inside(name))),
                }
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            for (position, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                let name = theirs["figure"]
                    .as_str()
                    .or(theirs["id"].as_str())
                    .map_or_else(|| position.to_string(), str::to_owned);
                gather(&inside(&name), ours, theirs, found);
            }
        }
        _ if claimed == expected => {}
        _ => found.push(format!(
            "{path} is given as {}, and the ledger gives {}",
            clip(&claimed.to_string(), 100),
            clip(&expected.to_string(), 100)
        )),
    }
}
