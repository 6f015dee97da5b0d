//! Cases that put the same question under other ids. Together they are one piece of evidence, however many they are.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::schedule::Schedule;
use crate::base::digest::sha256_hex;
use crate::base::json::{compact_json, plain_text};
use crate::base::text::pattern;
use crate::model::case::checked::Investigation;
use crate::model::condition::Condition;

/// A field's name, by its letters and digits.
const OWN_NUMBER: &str = concat!(
    "(?:^|alert|incident|case|ticket|notable|offense|finding|detection|record|row)(?:id|uuid|guid|number|nr|no)$",
    "|(?:alert|incident|case|ticket)(?:web)?(?:url|link)$"
);
const TIME: &str = concat!(
    r"(?i-u)\b(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]20\d\d)",
    r"(?:,?[t ]\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|[+-][\d:]+))?)?\b"
);

/// For each copy, by its id, the id of the first case that is like it.
#[derive(Default)]
pub(crate) struct Copies<'a>(HashMap<&'a str, &'a str>);

impl<'a> Copies<'a> {
    pub(crate) fn among(schedule: &Schedule<'a>) -> Self {
        let hunts: Vec<_> = schedule.hunts().map(|round| &round.case.file).collect();
        let mut questions: Vec<(&str, String)> =
            hunts.into_par_iter().map(|file| (file.id.as_str(), sha256_hex(folded(&file.text)))).collect();
        let investigations = schedule.under(Condition::Plain).map(|scenario| scenario.case);
        questions.extend(investigations.map(|case| (case.file.id.as_str(), sha256_hex(question(case)))));
        let mut firsts = HashMap::new();
        let with_first = questions.into_iter().map(|(id, question)| (id, *firsts.entry(question).or_insert(id)));
        Self(with_first.filter(|(id, first)| id != first).collect())
    }

    /// The case that this one counts as, which is itself unless it is a copy.
    pub(crate) fn first_of(&self, case: &'a str) -> &'a str {
        self.0.get(case).copied().unwrap_or(case)
    }

    /// How many these count as.
    pub(crate) fn distinct(&self, cases: impl Iterator<Item = &'a str>) -> usize {
        cases.map(|case| self.first_of(case)).collect::<HashSet<_>>().len()
    }

    pub(crate) fn holds(&self, case: &str) -> bool {
        self.0.contains_key(case)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }
}

/// One alert with two verdicts is two cases, since each counts in another error rate.
fn question(case: &Investigation) -> String {
    let file = &case.file;
    // A nonce renames each copy of a recording in its own way.
    if let Some(original) = file.staging.recording.as_ref().and_then(|recording| recording.original.as_ref()) {
        return original.clone();
    }
    let mut logs: Vec<_> = file.logs.iter().map(|log| &log.sha256).collect();
    logs.sort();
    let mut fields = BTreeMap::new();
    file.alert.iter().for_each(|(name, value)| gather(name, value, &mut fields));
    compact_json(&json!([file.key.verdict, logs, fields]))
}

/// What an alert says, less its own number and its times, which differ whenever one alert fires again.
fn gather(name: &str, value: &Value, fields: &mut BTreeMap<String, String>) {
    match value {
        Value::Null => {}
        Value::Object(inner) => inner.iter().for_each(|(part, it)| gather(&format!("{name}.{part}"), it, fields)),
        Value::Bool(_) | Value::Number(_) | Value::String(_) | Value::Array(_) => {
            let name: String = name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
            let text = folded(&pattern!(TIME).replace_all(&plain_text(value), ""));
            // Windows numbers the kinds of event, and other sources each one.
            let is_own_number = pattern!(OWN_NUMBER).is_match(&name) || name.ends_with("eventid") && text.len() > 8;
            if !(text.is_empty() || is_own_number) {
                fields.entry(name).or_default().push_str(&text);
            }
        }
    }
}

fn folded(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}
