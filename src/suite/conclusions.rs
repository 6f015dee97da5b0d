//! Fields in which a person or a product recorded a verdict after the event. Imports leave them out, and lint looks
//! for them.

use serde_json::value::RawValue;

use crate::base::text::{pattern, squash};
use crate::model::case::fields::{each_field, event_of, quoted, unquoted};

/// Such a field goes whatever it holds, or its absence would be the verdict. `_` stands for any mark between words.
const NAMES: &str = "risk_state|risk_detail|risk_level_aggregated|risk_last_updated(?:_date_time)?|determination\
    |classification_(?:reason|comment)|analyst_(?:verdict|comments?|notes?)(?:_description)?|user_feedback\
    |workflow_(?:reason|tags)|alert_workflow_(?:status|user)|disposition_(?:label|description)\
    |(?:is_)?(?:true|false)_positive";
/// These are a verdict in a field of any name.
const VALUES: &str = "(?:true|false|benign)_positive|confirmed_(?:compromised|safe)|informational_expected_activity\
    |admin_(?:confirmed|dismissed)[a-z]*";
/// Beside an analyst's verdict, these are the rest of the triage. Elsewhere a `status` is evidence.
const TRIAGE: &str = "comments?|notes?|(?:incident_)?status(?:_description)?|assigned_to|assignee|owner|(?:custom_)?tags|labels\
    |(?:resolved|closed|last_(?:updated?|modified))(?:_(?:date_time|time|date|at|by))?(?:_utc)?|modified_by\
    |resolving_comment|investigation_state|feedback";
const DEEPEST: usize = 100;

fn spelled(words: &str) -> String {
    format!("(?i-u:{})", words.replace('_', "[ _.-]?"))
}

/// Rules out nearly all events without parsing them.
pub(crate) fn may_conclude(json: &str) -> bool {
    pattern!(r"(?i-u)risk|determin|classif|analyst|feedback|workflow|disposit|positive|confirmed|expected|dismissed")
        .is_match(json)
        && pattern!(&format!("{}|{}", spelled(NAMES), spelled(VALUES))).is_match(json)
}

/// The first verdict in any text, such as a message.
pub(crate) fn stated_verdict(text: &str) -> Option<&str> {
    pattern!(&format!(r"(?-u:\b){}(?-u:\b)", spelled(VALUES))).find(text).map(|found| found.as_str())
}

/// The JSON without the conclusions, at any depth, that `goes` is true of. None if nothing went.
pub(crate) fn without_conclusions(json: &str, goes: &mut dyn FnMut(&str) -> bool) -> Option<String> {
    without(json, goes, 0)
}

fn without(json: &str, goes: &mut dyn FnMut(&str) -> bool, depth: usize) -> Option<String> {
    if depth == DEEPEST || !may_conclude(json) {
        return None;
    }
    let mut is_changed = false;
    let rest = if json.starts_with('{') {
        let (mut kept, mut triaged) = (Vec::new(), Vec::new());
        let _ = each_field(json, |name, value| {
            triaged.extend(is_an_analysts_verdict(name, value).then(|| parts(name).0.to_owned()));
        });
        let is_triage = |name: &str| {
            let (parent, last) = parts(name);
            triaged.iter().any(|triaged| triaged == parent)
                && pattern!(&format!("^{}$", spelled(TRIAGE))).is_match(last)
        };
        let read = each_field(json, |name, value| {
            if (is_conclusion(name, value) || is_triage(name)) && goes(name) {
                is_changed = true;
                return;
            }
            let changed = without(value, goes, depth + 1);
            is_changed |= changed.is_some();
            kept.push((name.to_owned(), changed.unwrap_or_else(|| value.to_owned())));
        });
        read.ok().filter(|length| json[*length..].trim().is_empty()).map(|_| event_of(&kept))?
    } else if json.starts_with('[') {
        let item = |item: &RawValue| {
            let changed = without(item.get(), goes, depth + 1);
            is_changed |= changed.is_some();
            changed.unwrap_or_else(|| item.get().to_owned())
        };
        let items: Vec<String> = serde_json::from_str::<Vec<&RawValue>>(json).ok()?.into_iter().map(item).collect();
        format!("[{}]", items.join(","))
    } else {
        // Splunk's `_raw` and Sentinel's dynamic columns hold JSON as text.
        let holds_json = json.starts_with("\"{") || json.starts_with("\"[");
        return holds_json.then(|| without(&unquoted(json), goes, depth + 1))?.map(|rest| quoted(&rest));
    };
    is_changed.then_some(rest)
}

/// Sentinel ends a custom log's names with their type, and its portal adds the zone.
fn bare(name: &str) -> &str {
    pattern!(r"_[sbt]$| \[.*\]$").find(name).map_or(name, |ending| &name[..ending.start()])
}

/// A flattened name's parent and its last part.
fn parts(name: &str) -> (&str, &str) {
    bare(name).rsplit_once('.').unwrap_or(("", bare(name)))
}

/// Not Entra's `riskState`, which stands beside the `status` of the sign-in itself.
fn is_an_analysts_verdict(name: &str, value: &str) -> bool {
    ["determination", "classification", "analystverdict"].contains(&squash(parts(name).1).as_str())
        && is_conclusion(name, value)
}

fn is_conclusion(name: &str, value: &str) -> bool {
    pattern!(&format!(r"(?:^|[._]){}$", spelled(NAMES))).is_match(bare(name))
        || pattern!(&format!(r#"^(?:\[(?:"[^"]*",)*)?"{}""#, spelled(VALUES))).is_match(value)
        // Snort's `classification` is its rule's, and Defender's is the analyst's even while it is unset.
        || squash(name) == "classification" && pattern!(r#"(?i)^(?:null|"(?:unknown|undetermined|not set)?")$"#).is_match(value)
}
