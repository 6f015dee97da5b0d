//! Subjects that do not reason must score badly, and the rule-based analyst only middling.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{LARGE, Suite};
use crate::support::analyst::{Question, analyst, tasks};
use crate::support::mock::Response;
use crate::support::{items, text};

const CEILING: f64 = 0.35;
/// Listing more wrong items would only lower the score.
const MOST_LISTED: usize = 60;

/// The commonest key of each task.
fn constants(suite: &Suite) -> Value {
    let commonest = |task: &str| {
        let mut counts = BTreeMap::new();
        suite.keys(task).for_each(|key| counts.entry(key.to_string()).or_insert((0, key)).0 += 1);
        counts.into_values().max_by_key(|(count, _)| *count).unwrap().1.clone()
    };
    tasks().iter().map(|task| text(&task["id"])).map(|task| (task, commonest(task))).collect()
}

/// All that a list could hold, and the constant where the answer is no list.
/// The key's items are put in, so that no subject which lists everything could have better recall.
fn everything(question: &Question<'_>, constant: &Value) -> Value {
    let (report, shape) = (text(&question.case["text"]), &question.task["answer"]);
    let words = || report.split_whitespace().map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let literals: BTreeSet<&str> = words().filter(|word| word.contains(['.', '/', '\\'])).collect();
    let shelved = |field: &str| -> Vec<Value> {
        let is_shelved = |note: &&Value| items(&question.task["shelves"]).contains(&note["kind"]);
        items(&question.case["library"]).iter().filter(is_shelved).map(|note| note[field].clone()).collect()
    };
    let candidates = |part: &Value| match part["labels"].as_array() {
        Some(labels) => labels.clone(),
        None => literals.iter().map(|literal| json!(literal)).collect(),
    };
    let with_key =
        |others: Vec<Value>| [items(&question.key()), &others[..others.len().min(MOST_LISTED)]].concat().into();
    match (text(&shape["type"]), shape["form"].as_str()) {
        ("names", Some("note")) => with_key(shelved("id")),
        ("names", Some("name" | "group" | "campaign")) => with_key(shelved("title")),
        ("names", Some("technique")) => with_key((1001..1100).map(|id| json!(format!("T{id}"))).collect()),
        ("names", _) => with_key(candidates(shape)),
        ("ranking", _) => shelved("id").into(),
        ("sequence", _) => words().filter(|word| word.contains('-') && word.starts_with(char::is_uppercase)).collect(),
        ("schedule", _) => {
            json!({"hours": Vec::from_iter(0..24), "weekdays": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]})
        }
        ("profile", _) => items(&shape["parts"]).iter().map(|part| (text(&part["name"]), candidates(part))).collect(),
        ("facts", _) => with_key(items(&shape["parts"]).iter().fold(vec![json!({})], |facts, part| {
            let with_part = |fact: Value| {
                candidates(part).into_iter().map(move |value| {
                    let mut fact = fact.clone();
                    fact[text(&part["name"])] = value;
                    fact
                })
            };
            facts.into_iter().flat_map(with_part).take(MOST_LISTED).collect()
        })),
        ("rules", _) => json!([
            {"action": "block_address", "target": "0.0.0.0/0"},
            {"action": "block_domain", "target": "example"},
            {"action": "block_command", "target": "e"},
        ]),
        _ => constant.clone(),
    }
}

/// One run serves three guessers, each under its own strategy, so that the baseline is worked out once.
/// Gives the report's best constant, which only a large suite keeps from fitting the keys.
fn guessers_score_low_and_the_baseline_middling(suite: &Suite) -> f64 {
    let constants = constants(suite);
    let mock = analyst(&suite.cases, move |question| {
        let (prompt, constant) = (question.chat.prompt(), &constants[question.task_id()]);
        // Only its instruction tells `cot` from `direct`.
        Response::answer(match (prompt.contains("Think it through"), prompt.contains("<example>")) {
            (true, _) => json!([]),
            (_, true) => constant.clone(),
            _ => everything(question, constant),
        })
    });
    let package = suite.run(&mock, json!({"strategies": ["direct", "cot", "icl5"]}));
    let attempts: usize = tasks().iter().map(|task| suite.keys(text(&task["id"])).count()).sum();
    assert_eq!(package.figure("hunt.direct")["outcomes"], json!({"answered": attempts}));
    let [listing, empty, commonest, constant, baseline] =
        ["hunt.direct", "hunt.cot", "hunt.icl5", "baseline.constant", "baseline.hunt"].map(|name| package.value(name));
    println!("{} hunts: empty {empty}, commonest key {commonest}, list-everything {listing}", suite.cases.len());
    println!("best constant {constant}, baseline {baseline}");
    assert!([empty, commonest, listing].iter().all(|score| *score < CEILING && *score < baseline));
    assert!(baseline < 0.75);
    assert_ne!(empty, listing, "the mock no longer tells `cot` from `direct`");
    constant
}

#[test]
fn empty_constant_and_list_everything_subjects_score_below_the_baseline() {
    guessers_score_low_and_the_baseline_middling(&Suite::of(16));
}

#[test]
#[ignore = "slow"]
fn on_200_hunts_no_way_of_guessing_reaches_35_percent() {
    assert!(guessers_score_low_and_the_baseline_middling(&LARGE) < CEILING);
}
