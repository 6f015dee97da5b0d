//! Subjects that do not reason must score badly, and the rule-based analyst only middling.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Suite;
use crate::support::analyst::{Question, analyst, tasks};
use crate::support::mock::Response;
use crate::support::package::Package;
use crate::support::{items, text};

const CEILING: f64 = 0.35;
/// Listing more wrong items would only lower the score.
const MOST_LISTED: usize = 60;

fn run(suite: &Suite, answer: impl Fn(&Question<'_>) -> Value + Send + Sync + 'static) -> Package {
    let mock = analyst(&suite.cases, move |question| Response::answer(answer(question)));
    suite.run(&mock, json!({"strategies": ["direct"]}))
}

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

fn lister(suite: &Suite) -> Package {
    let constants = constants(suite);
    let package = run(suite, move |question| everything(question, &constants[question.task_id()]));
    assert_eq!(package.results()["run"]["outcomes"], json!({"answered": package.results()["run"]["attempts"]}));
    package
}

#[test]
fn listing_everything_scores_far_below_the_key() {
    let package = lister(&Suite::of(16));
    let [listing, baseline] = ["hunt.direct", "baseline.hunt"].map(|figure| package.value(figure));
    println!("16 hunts: list-everything {listing}, baseline {baseline}");
    assert!(listing < CEILING && listing < baseline && baseline < 0.75);
}

#[test]
#[ignore = "slow"]
fn on_200_hunts_guessing_scores_under_35_and_the_baseline_between_that_and_75() {
    let suite = Suite::of(200);
    let constants = constants(&suite);
    let packages = [
        run(&suite, |_| json!([])),
        run(&suite, move |question| constants[question.task_id()].clone()),
        lister(&suite),
    ];
    let [empty, commonest, listing] = packages.each_ref().map(|package| package.value("hunt.direct"));
    let [constant, baseline] = ["baseline.constant", "baseline.hunt"].map(|figure| packages[0].value(figure));
    println!("200 hunts: empty {empty}, commonest key {commonest}, best constant {constant}");
    println!("200 hunts: list-everything {listing}, baseline {baseline}");
    assert!(commonest <= constant, "the report's best constant is not the best");
    assert!([empty, constant, listing].iter().all(|score| *score < CEILING && *score < baseline));
    assert!(baseline < 0.75);
}
