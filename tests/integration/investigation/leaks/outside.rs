//! What a case shows apart from its evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use chrono::{DateTime, Datelike, Timelike};
use regex::Regex;
use serde::de::IgnoredAny;

use crate::investigation::incident::Incident;
use crate::support::{items, text};

static OUTSIDE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[a-z-]+\.(?:example|test)|192\.0\.2\.|198\.51\.100\.|203\.0\.113\.").unwrap());

/// What one case shows of one kind.
#[derive(Clone, Default)]
pub struct Features {
    pub words: BTreeSet<String>,
    pub amounts: BTreeMap<String, i64>,
}

pub fn words(words: impl IntoIterator<Item = String>) -> Features {
    Features { words: words.into_iter().collect(), ..Features::default() }
}

pub fn amounts(amounts: impl IntoIterator<Item = (String, i64)>) -> Features {
    Features { amounts: amounts.into_iter().collect(), ..Features::default() }
}

fn parts(field: &str, name: &str) -> Vec<String> {
    let parts = name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|part| !part.is_empty());
    parts.map(|part| format!("{field} {part}")).collect()
}

fn early(case: &Incident) -> impl Iterator<Item = (&String, &String)> {
    case.logs.iter().flat_map(|(table, lines)| lines[..case.early_lines(table)].iter().map(move |line| (table, line)))
}

pub fn alert(case: &Incident) -> Features {
    let fields = case.file["alert"].as_object().unwrap();
    words(fields.iter().flat_map(|(name, value)| [name.clone(), format!("{name} {value}")]))
}

pub fn id(case: &Incident) -> Features {
    words(case.id().char_indices().map(|(at, digit)| format!("id {at} {digit}")))
}

pub fn times(case: &Incident) -> Features {
    let time = |text: &str| DateTime::parse_from_rfc3339(text).unwrap();
    let (now, raised) =
        (time(text(&case.file["staging"]["first_phase"]["time"])), time(case.alert("timestamp").unwrap()));
    let all = [
        ("hour", now.hour().into()),
        ("weekday", now.weekday().number_from_monday().into()),
        ("month", now.month().into()),
        ("alert hour", raised.hour().into()),
        ("since the alert", (now - raised).num_seconds()),
    ];
    amounts(all.map(|(name, amount)| (name.to_owned(), amount)))
}

/// The rows of each table in the first briefing, those that the second adds, and the totals.
pub fn sizes(case: &Incident) -> Features {
    let mut sizes = Features::default();
    for table in case.logs.keys() {
        let (early, all) = case.rows(table);
        for (phase, rows) in [("early", early), ("late", all - early)] {
            for name in [table, "all"] {
                *sizes.amounts.entry(format!("{phase} {name}")).or_default() += rows as i64;
            }
        }
    }
    sizes
}

/// Those that the case declares, and any more that the first phase's events bring.
pub fn columns(case: &Incident) -> Features {
    let fields = |line| serde_json::from_str::<BTreeMap<&str, IgnoredAny>>(line).unwrap().into_keys();
    let mut columns: BTreeSet<_> =
        early(case).flat_map(|(table, line)| fields(line).map(move |name| (table.as_str(), name))).collect();
    for log in items(&case.file["logs"]) {
        columns.extend(items(&log["columns"]).iter().map(|name| (text(&log["table"]), text(name))));
    }
    words(columns.iter().map(|(table, name)| format!("{table} {name}")))
}

/// The names in the briefing, and the pools that outside domains and addresses come from.
pub fn names(case: &Incident) -> Features {
    let named = [("host", case.alert("host")), ("account", case.alert("account")), ("frozen", case.frozen())];
    let outside: BTreeSet<&str> =
        early(case).flat_map(|(_, line)| OUTSIDE.find_iter(line)).map(|found| found.as_str()).collect();
    let pools = outside.iter().flat_map(|name| [parts("site", name), vec![name.to_string()]].concat());
    words(named.iter().flat_map(|(field, name)| parts(field, name.unwrap_or_default())).chain(pools))
}

/// Turns each amount into a word for each quartile that it has reached, so that a shift counts on both sides.
pub fn tokens(cases: &[Features]) -> Vec<BTreeSet<String>> {
    let reached = |(name, amount): (&String, &i64)| {
        let below = cases.iter().filter(|other| other.amounts[name] < *amount).count();
        (1..=4 * below / cases.len()).map(|quartile| format!("{name} {quartile}")).collect::<Vec<_>>()
    };
    cases.iter().map(|case| case.words.iter().cloned().chain(case.amounts.iter().flat_map(reached)).collect()).collect()
}
