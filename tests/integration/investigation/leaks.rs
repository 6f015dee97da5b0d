//! Nothing but the evidence predicts the verdict: cross-validated naive Bayes on all the rest finds nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use chrono::{DateTime, Datelike, Timelike};
use regex::Regex;
use serde::de::IgnoredAny;

use super::incident::{Incident, Suite};
use crate::support::{items, text};

const CASES: usize = 300;
const FOLDS: usize = 10;
/// Only the most telling tokens of the training folds count, or the noise of the others would bury one that leaks.
const TOKENS_KEPT: usize = 5;
/// With no signal, the area under the ROC curve of 300 cases is 0.5 with a standard error of 0.035. This is three more.
const CHANCE: f64 = 0.606;

static OUTSIDE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[a-z-]+\.(?:example|test)|192\.0\.2\.|198\.51\.100\.|203\.0\.113\.").unwrap());

/// What one case shows of one kind.
#[derive(Clone, Default)]
struct Features {
    words: BTreeSet<String>,
    amounts: BTreeMap<String, i64>,
}

fn words(words: impl IntoIterator<Item = String>) -> Features {
    Features { words: words.into_iter().collect(), ..Features::default() }
}

fn amounts(amounts: impl IntoIterator<Item = (String, i64)>) -> Features {
    Features { amounts: amounts.into_iter().collect(), ..Features::default() }
}

fn parts(field: &str, name: &str) -> Vec<String> {
    let parts = name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|part| !part.is_empty());
    parts.map(|part| format!("{field} {part}")).collect()
}

fn early(case: &Incident) -> impl Iterator<Item = (&String, &String)> {
    case.logs.iter().flat_map(|(table, lines)| lines[..case.early_lines(table)].iter().map(move |line| (table, line)))
}

fn alert(case: &Incident) -> Features {
    let fields = case.file["alert"].as_object().unwrap();
    words(fields.iter().flat_map(|(name, value)| [name.clone(), format!("{name} {value}")]))
}

fn id(case: &Incident) -> Features {
    words(case.id().char_indices().map(|(at, digit)| format!("id {at} {digit}")))
}

fn times(case: &Incident) -> Features {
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
fn sizes(case: &Incident) -> Features {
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
fn columns(case: &Incident) -> Features {
    let fields = |line| serde_json::from_str::<BTreeMap<&str, IgnoredAny>>(line).unwrap().into_keys();
    let mut columns: BTreeSet<_> =
        early(case).flat_map(|(table, line)| fields(line).map(move |name| (table.as_str(), name))).collect();
    for log in items(&case.file["logs"]) {
        columns.extend(items(&log["columns"]).iter().map(|name| (text(&log["table"]), text(name))));
    }
    words(columns.iter().map(|(table, name)| format!("{table} {name}")))
}

/// The names in the briefing, and the pools that outside domains and addresses come from.
fn names(case: &Incident) -> Features {
    let named = [("host", case.alert("host")), ("account", case.alert("account")), ("frozen", case.frozen())];
    let outside: BTreeSet<&str> =
        early(case).flat_map(|(_, line)| OUTSIDE.find_iter(line)).map(|found| found.as_str()).collect();
    let pools = outside.iter().flat_map(|name| [parts("site", name), vec![name.to_string()]].concat());
    words(named.iter().flat_map(|(field, name)| parts(field, name.unwrap_or_default())).chain(pools))
}

/// Turns each amount into a word for each quartile that it has reached, so that a shift counts on both sides.
fn tokens(cases: &[Features]) -> Vec<BTreeSet<String>> {
    let reached = |(name, amount): (&String, &i64)| {
        let below = cases.iter().filter(|other| other.amounts[name] < *amount).count();
        (1..=4 * below / cases.len()).map(|quartile| format!("{name} {quartile}")).collect::<Vec<_>>()
    };
    cases.iter().map(|case| case.words.iter().cloned().chain(case.amounts.iter().flat_map(reached)).collect()).collect()
}

/// Each case's log odds of being an attack, by Bernoulli naive Bayes on the other folds.
fn log_odds(cases: &[BTreeSet<String>], labels: &[bool]) -> Vec<f64> {
    let mut odds = vec![0.0; cases.len()];
    for fold in 0..FOLDS {
        let (mut totals, mut counts) = ([0.0_f64; 2], BTreeMap::<&str, [f64; 2]>::new());
        for at in (0..cases.len()).filter(|at| at % FOLDS != fold) {
            totals[usize::from(labels[at])] += 1.0;
            cases[at].iter().for_each(|token| counts.entry(token).or_default()[usize::from(labels[at])] += 1.0);
        }
        // How many standard errors lie between a token's shares of the two classes, but for a constant.
        let contrast = |count: &[f64; 2]| {
            let share = (count[0] + count[1] + 1.0) / (totals[0] + totals[1] + 2.0);
            (count[1] / totals[1] - count[0] / totals[0]).abs() / (share * (1.0 - share)).sqrt()
        };
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by(|one, other| contrast(&other.1).total_cmp(&contrast(&one.1)));
        counts.truncate(TOKENS_KEPT);
        for at in (fold..cases.len()).step_by(FOLDS) {
            let weight = |(token, count): &(&str, [f64; 2])| {
                let [benign, attack] = [0, 1].map(|class| (count[class] + 1.0) / (totals[class] + 2.0));
                if cases[at].contains(*token) { attack / benign } else { (1.0 - attack) / (1.0 - benign) }.ln()
            };
            odds[at] = (totals[1] / totals[0]).ln() + counts.iter().map(weight).sum::<f64>();
        }
    }
    odds
}

/// The area under the ROC curve. It shows a signal too weak to lift accuracy over the base rate.
fn area(kind: &str, cases: &[BTreeSet<String>], labels: &[bool]) -> f64 {
    let odds = log_odds(cases, labels);
    let of = |class: bool| odds.iter().zip(labels).filter(move |(_, label)| **label == class).map(|(odds, _)| *odds);
    let wins = of(true)
        .flat_map(|attack| of(false).map(move |benign| f64::from(attack > benign) + f64::from(attack >= benign)));
    let area = wins.sum::<f64>() / (2 * of(true).count() * of(false).count()) as f64;
    let right = odds.iter().zip(labels).filter(|(odds, label)| (**odds > 0.0) == **label).count();
    println!("| {kind} | {:.2} | {area:.2} |", right as f64 / labels.len() as f64);
    area
}

#[test]
#[ignore = "slow"]
fn a_classifier_finds_no_verdict_outside_the_evidence_and_finds_a_planted_leak() {
    type Kind = (&'static str, fn(&Incident) -> Features);
    let kinds: [Kind; 6] = [
        ("alert", alert),
        ("id", id),
        ("times", times),
        ("table sizes", sizes),
        ("columns", columns),
        ("names", names),
    ];
    let mut suite = Suite::of("leak", CASES);
    // Every fold then has the same base rate. Unequal ones would pull the area down, and hide a weak leak.
    suite.incidents.sort_by_key(|case| case.is_malicious());
    let labels: Vec<bool> = suite.incidents.iter().map(|case| case.is_malicious()).collect();
    println!("base rate {:.2}", labels.iter().filter(|label| **label).count() as f64 / CASES as f64);
    let features = |of: fn(&Incident) -> Features| suite.incidents.iter().map(|case| of(case)).collect::<Vec<_>>();
    let mut by_kind = kinds.map(|(kind, of)| (kind, tokens(&features(of)))).to_vec();
    let together = (0..CASES).map(|at| by_kind.iter().flat_map(|(_, cases)| cases[at].clone()).collect()).collect();
    by_kind.push(("all together", together));
    let areas = by_kind.iter().map(|(kind, cases)| (kind, area(kind, cases, &labels)));
    let leaks: Vec<_> = areas.filter(|(_, area)| *area > CHANCE).collect();

    let mut planted = features(sizes);
    for (case, _) in planted.iter_mut().zip(&labels).filter(|(_, is_attack)| **is_attack) {
        *case.amounts.get_mut("early dns").unwrap() += 10;
    }
    assert!(area("control", &tokens(&planted), &labels) > CHANCE);
    assert!(leaks.is_empty(), "{leaks:?}");
}
