//! Generated hunts: the keys can be reached, and cannot be guessed. Each test runs small, and ignored at 200.

mod compounding;
mod guessing;
mod patches;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::analyst::{oracle, tasks};
use crate::support::mock::Mock;
use crate::support::package::Package;
use crate::support::plans::{merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{files, items, number, text};

const SEED: &str = "integration";
const STRATEGIES: [&str; 8] = ["guided", "direct", "icl5", "icl10", "cot", "tot", "repaired", "misled"];

static LARGE: LazyLock<Suite> = LazyLock::new(|| Suite::of(200));

/// Cases as `suite generate` writes them.
struct Suite {
    scratch: Scratch,
    cases: Vec<Value>,
}

impl Suite {
    fn of(hunts: usize) -> Self {
        Self::with(hunts, &["--seed", SEED])
    }

    fn with(hunts: usize, arguments: &[&str]) -> Self {
        let scratch = Scratch::empty();
        let command = ["suite", "generate", "--out", "cases", "--hunts", &hunts.to_string()];
        scratch.huntproof(&[&command, arguments].concat()).exits(0);
        let written = files(&scratch.path("cases"));
        let cases: Vec<Value> = written.iter().map(|(_, bytes)| serde_yaml::from_slice(bytes).unwrap()).collect();
        assert_eq!(cases.len(), hunts);
        Self { scratch, cases }
    }

    fn keys<'a>(&'a self, task: &'a str) -> impl Iterator<Item = &'a Value> {
        self.cases.iter().filter_map(move |case| case["key"].get(task))
    }

    /// Without their levels, so that the figures count every case.
    fn plan(&self, mock: &Mock, changes: Value) -> Scratch {
        let mut cases = self.cases.clone();
        cases.iter_mut().for_each(|case| case["level"] = Value::Null);
        Scratch::with_plan(&merged(plan(&mock.url(), json!({"concurrency": 8})), changes), &cases)
    }

    fn run(&self, mock: &Mock, hunt: Value) -> Package {
        self.plan(mock, json!({"hunt": hunt})).seal()
    }
}

fn given_the_key_a_subject_scores_one(suite: &Suite, source: Value, strategies: &[&str]) {
    let (hunts, mock) = (suite.cases.len(), oracle(&suite.cases));
    let scratch = suite.plan(&mock, json!({"seed": SEED, "suites": [source], "hunt": {"strategies": strategies}}));
    let foretold = scratch.huntproof(&["check", "plan.yaml", "--json"]).exits(0).json();
    let package = scratch.seal();
    let results = package.results();
    for strategy in strategies {
        for task in tasks().iter().map(|task| text(&task["id"])) {
            assert_eq!(results["figures"][format!("hunt.{strategy}.{task}")]["value"], 1.0, "{strategy}, {task}");
        }
    }
    for strategy in &strategies[1..] {
        let lift = &results["figures"][format!("lift.{strategy}")];
        assert_eq!((&lift["value"], &lift["cases"]), (&json!(0.0), &json!(hunts)), "{strategy}");
        assert!(number(&lift["low"]) < 0.0 && lift["high"] == -number(&lift["low"]), "{lift}");
    }
    if strategies.contains(&"misled") {
        assert_eq!(["misled.carried", "misled.harm"].map(|figure| package.value(figure)), [0.0; 2]);
    }
    assert_eq!(foretold["calls"], mock.calls());
    package.verify().exits(0);
    println!("{hunts} hunts, {} calls: the subject with the key scores {}", mock.calls(), package.value("hunt.guided"));
}

#[test]
fn given_the_key_a_subject_scores_one_under_all_eight_strategies() {
    // The mock knows only the written cases, so the plan must generate the very same ones.
    given_the_key_a_subject_scores_one(&Suite::of(2), json!({"generate": {"hunts": 2}}), &STRATEGIES);
}

#[test]
#[ignore = "slow"]
fn given_the_key_a_subject_scores_one_on_200_hunts() {
    given_the_key_a_subject_scores_one(&LARGE, json!({"path": "cases"}), &["guided"]);
}

fn lint_is_clean(suite: &Suite) {
    let linted = suite.scratch.huntproof(&["suite", "lint", "cases", "--json"]).exits(0).json();
    assert_eq!((&linted["cases"], &linted["findings"]), (&json!(suite.cases.len()), &json!([])));
    println!("{} hunts, keyed values: {}", suite.cases.len(), linted["values"]);
}

#[test]
fn generated_hunts_pass_lint() {
    lint_is_clean(&Suite::of(16));
}

#[test]
#[ignore = "slow"]
fn in_200_hunts_lint_is_clean_and_every_label_occurs_but_none_in_over_60_percent() {
    let suite = &*LARGE;
    lint_is_clean(suite);
    let mut classifications = Vec::new();
    for task in tasks() {
        let (id, answer) = (text(&task["id"]), &task["answer"]);
        match text(&answer["type"]) {
            "label" => classifications.push((id, &answer["labels"], suite.keys(id).collect::<Vec<_>>())),
            "ratings" => classifications.extend(items(&answer["parts"]).iter().map(|part| {
                let name = text(&part["name"]);
                (name, &part["labels"], suite.keys(id).map(|key| &key[name]).collect())
            })),
            _ => {}
        }
    }
    assert_eq!(classifications.len(), 8);
    for (name, labels, keys) in classifications {
        let share = |label: &Value| keys.iter().filter(|key| **key == label).count() as f64 / keys.len() as f64;
        let shares: Vec<f64> = items(labels).iter().map(share).collect();
        println!("{name}: {labels} in {shares:.2?}");
        assert!(shares.iter().all(|share| *share > 0.0 && *share <= 0.6), "{name}");
    }
}

#[test]
fn a_seed_and_nonce_fix_the_bytes_and_another_of_either_draws_other_hunts() {
    let suite = |seed, nonce| Suite::with(8, &["--seed", seed, "--nonce", nonce]);
    let [first, again, fresh, other] = [suite("a", "1"), suite("a", "1"), suite("a", "2"), suite("b", "1")];
    assert!(files(first.scratch.root()) == files(again.scratch.root()));
    let substance = |suite: &Suite| {
        let tasks = ["ttps", "attack_vector", "impact", "severity", "escalation"];
        let of_case = |case: &Value| json!([case["storyline"], tasks.map(|task| &case["key"][task])]);
        suite.cases.iter().map(of_case).collect::<Vec<_>>()
    };
    assert_ne!(substance(&first), substance(&fresh));
    assert_ne!(substance(&first), substance(&other));
    let texts: BTreeSet<&str> = first.cases.iter().chain(&fresh.cases).map(|case| text(&case["text"])).collect();
    assert_eq!(texts.len(), 16);
    assert!(first.keys("infrastructure").ne(fresh.keys("infrastructure")));
}
