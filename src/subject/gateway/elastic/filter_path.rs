//! `filter_path`, which is applied here so that a hit is known for its event even when its id is left out.

use serde_json::Value;

use crate::subject::gateway::wildcard::matches;

/// The rest of each path that has matched so far.
type Paths<'p> = Vec<&'p [&'p str]>;

/// Also gives the id of each hit of which something is left.
pub(super) fn apply(filter: &str, response: Value) -> (Value, Vec<String>) {
    let (unwanted, wanted): (Vec<&str>, Vec<&str>) =
        filter.split(',').map(str::trim).partition(|it| it.starts_with('-'));
    let [wanted, unwanted] = [wanted, unwanted].map(|paths| {
        Vec::from_iter(
            paths.iter().filter(|it| !it.is_empty()).map(|it| Vec::from_iter(it.trim_start_matches('-').split('.'))),
        )
    });
    let [mut wanted, unwanted]: [Paths<'_>; 2] = [&wanted, &unwanted].map(|it| it.iter().map(Vec::as_slice).collect());
    if wanted.is_empty() {
        wanted.push(&[]);
    }
    let mut ids = Vec::new();
    (keep(response, &wanted, &unwanted, &mut ids).unwrap_or_else(|| serde_json::json!({})), ids)
}

fn keep(value: Value, wanted: &Paths<'_>, unwanted: &Paths<'_>, ids: &mut Vec<String>) -> Option<Value> {
    let is_matched = |paths: &Paths<'_>| paths.iter().any(|rest| rest.iter().all(|part| *part == "**"));
    if wanted.is_empty() || is_matched(unwanted) {
        return None;
    }
    match value {
        Value::Object(fields) => {
            let id = fields.get("_id").and_then(Value::as_str).map(str::to_owned);
            let kept = serde_json::Map::from_iter(fields.into_iter().filter_map(|(name, value)| {
                let value = keep(value, &after(wanted, &name), &after(unwanted, &name), ids)?;
                Some((name, value))
            }));
            ids.extend(id.filter(|_| ["_source", "fields", "highlight"].iter().any(|part| kept.contains_key(*part))));
            (is_matched(wanted) || !kept.is_empty()).then(|| kept.into())
        }
        Value::Array(items) => {
            let kept = Vec::from_iter(items.into_iter().filter_map(|item| keep(item, wanted, unwanted, ids)));
            (is_matched(wanted) || !kept.is_empty()).then(|| kept.into())
        }
        other => is_matched(wanted).then_some(other),
    }
}

fn after<'p>(paths: &Paths<'p>, name: &str) -> Paths<'p> {
    let mut next = Paths::new();
    for mut path in paths.iter().copied() {
        while let ["**", rest @ ..] = path {
            next.push(path);
            path = rest;
        }
        next.extend(path.split_first().map_or(Some(path), |(first, rest)| matches(first, name).then_some(rest)));
    }
    next.sort_unstable();
    next.dedup();
    next
}
