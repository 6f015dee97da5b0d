//! Why each failed investigation failed, its timeline, and the text of the log lines on it.

use std::collections::{BTreeMap, HashSet};

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::base::text::clip;
use crate::model::case::checked::Investigation;
use crate::model::case::logs::Packed;
use crate::report::causes;
use crate::rules::diagnosis::cause::Cause;
use crate::rules::diagnosis::fault::Fault;
use crate::rules::diagnosis::timeline::{Item, Sight, Timeline};
use crate::rules::diagnosis::{Diagnosis, diagnose};
use crate::rules::figures::Scores;

/// Of one step's events with the same sight. A recorded attack may have thousands.
const MOST_EVENTS: usize = 20;
const LONGEST_LINE: usize = 2000;

/// A case's own logs, unless they cannot be read.
pub(crate) type LogsOf<'r> = &'r dyn Fn(&Investigation) -> Option<Vec<Packed>>;

#[derive(Serialize)]
pub(super) struct Failure<'a> {
    #[serde(flatten)]
    diagnosis: Diagnosis<'a>,
    timeline: Vec<ListedItem<'a>>,
}

#[derive(Serialize)]
struct ListedItem<'a> {
    #[serde(flatten)]
    item: Item<'a>,
    technique_name: Option<String>,
    /// Of all its events, also those that are left out, how many have each sight.
    sights: BTreeMap<Sight, usize>,
}

#[derive(Serialize)]
pub(super) struct CaseLines<'a> {
    case: &'a str,
    /// By `source:line`.
    lines: BTreeMap<String, (Option<DateTime<Utc>>, String)>,
}

impl<'a> Failure<'a> {
    pub(super) fn of(scores: &Scores<'a>, position: usize, diagnosis: Diagnosis<'a>) -> Self {
        let attack = &scores.plan.mappings.attack;
        let listed = |mut item: Item<'a>| {
            let mut sights = BTreeMap::new();
            item.events
                .retain(|event| *sights.entry(event.sight).and_modify(|it| *it += 1).or_insert(1) <= MOST_EVENTS);
            let technique_name = item.name.and_then(|name| attack.technique_name(attack.techniques.current(name)));
            ListedItem { item, technique_name, sights }
        };
        Self { diagnosis, timeline: Timeline::of(scores, position).items.into_iter().map(listed).collect() }
    }
}

/// Our words for each fault, from the most harmful down.
pub(super) fn faults() -> Value {
    Fault::ALL.iter().map(|fault| json!({"fault": fault, "in_words": causes::headline(*fault)})).collect()
}

/// Our words for each cause, and what to do about it.
pub(super) fn causes() -> Value {
    let worded = |it: &Cause| json!({"cause": it, "in_words": causes::name(*it), "meaning": causes::remedy(*it)});
    Cause::ALL.iter().map(worded).collect()
}

/// For each case with a failure, the lines that its timelines list. It holds one case's logs at a time.
pub(super) fn lines<'a>(scores: &Scores<'a>, logs_of: LogsOf<'_>) -> impl Iterator<Item = CaseLines<'a>> {
    let case_at = |position: usize| scores.observed.investigations[position].scenario().case;
    let mut failed: IndexMap<&str, Vec<(usize, Diagnosis<'a>)>> = IndexMap::new();
    for (position, diagnosis) in diagnose(scores).into_iter().enumerate() {
        if let Some(diagnosis) = diagnosis {
            failed.entry(&case_at(position).file.id).or_default().push((position, diagnosis));
        }
    }
    failed.into_iter().filter_map(move |(case, failures)| {
        let items = failures.iter().flat_map(|(position, it)| Failure::of(scores, *position, *it).timeline);
        let listed: HashSet<(&str, u64)> =
            items.flat_map(|listed| listed.item.events).map(|event| (event.source, event.line)).collect();
        let first = failures[0].0;
        let timeline = Timeline::of(scores, first).with_text(&logs_of(case_at(first))?).ok()?;
        let events = timeline.items.into_iter().flat_map(|item| item.events);
        let lines = events.filter(|event| listed.contains(&(event.source, event.line))).filter_map(|event| {
            let text = event.text?;
            let start = clip(&text, LONGEST_LINE);
            let text = format!("{start}{}", if start.len() < text.len() { "…" } else { "" });
            Some((format!("{}:{}", event.source, event.line), (event.time, text)))
        });
        Some(CaseLines { case, lines: lines.collect() })
    })
}
