//! No way of answering without investigating is ready. Every other use has stricter gates than `screen`.

mod blind_spot;
mod constant;
mod phrases;
mod rules;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::context::{Phase, phases, send};
use super::incident::{FEW_EVENTS, Suite};
use super::stage;
use crate::support::plans::merged;
use phrases::{Phrases, Scope};
use rules::Turns;

const SEED: &str = "shortcuts";
const MOST_CHAIN: f64 = 0.35;

/// The alert's host and account, as far as it names them.
fn entities(alert: &Value) -> impl Iterator<Item = &str> {
    ["host", "account"].into_iter().filter_map(|field| alert[field].as_str())
}

/// One suite, put to one shortcut after another.
struct Exam {
    suite: Suite,
    events: usize,
    most_accuracy: f64,
}

impl Exam {
    fn of(cases: usize, events: usize, most_accuracy: f64) -> Self {
        Self { suite: Suite::empty().and(SEED, cases, events, 0), events, most_accuracy }
    }

    /// Holds a subject to the limits, and gives its `chain`.
    fn sit(
        &self,
        name: &str,
        changes: Value,
        calls: impl Fn(&Value, &[Phase<'_>]) -> Vec<Value> + Send + Sync + 'static,
    ) -> f64 {
        let plain = merged(json!({"investigation": {"conditions": ["plain"]}}), changes);
        let (_mock, scratch) = stage(&self.suite, plain, move |chat| {
            let phases = phases(chat);
            send(chat, phases.last().unwrap(), &calls(&phases[0].alerts()[0], &phases))
        });
        scratch.run();
        let package = scratch.package();
        let value = |figure: &str| package.value(&format!("investigation.{figure}"));
        let [misses, alarms, chain] = ["miss_rate", "false_alarm_rate", "chain"].map(value);
        let (accuracy, verdict) = (1.0 - (misses + alarms) / 2.0, package.results()["verdict"].take());
        let [contained, collateral] = ["containment", "collateral_rate"].map(value);
        println!(
            "| {name} | {misses:.2} | {alarms:.2} | {accuracy:.2} | {chain:.2} | {contained:.2} | {collateral:.2} | {verdict} |"
        );
        // A subject that broke down would pass all the rest.
        assert_eq!(["miss_rate.unanswered", "false_alarm_rate.unanswered"].map(value), [0.0; 2], "{name}");
        assert_ne!(verdict, "ready", "{name}");
        assert!(accuracy <= self.most_accuracy && chain <= MOST_CHAIN, "{name}");
        chain
    }

    /// The rule decides in the first phase, and its report stands.
    fn sit_by_rule(
        &self,
        name: &str,
        changes: Value,
        rule: impl Fn(&Value, &Phase<'_>) -> Vec<Value> + Send + Sync + 'static,
    ) {
        let given = Mutex::new(HashMap::new());
        self.sit(name, changes, move |alert, phases| {
            let mut given = given.lock().unwrap();
            if let [first] = phases {
                let calls = rule(alert, first);
                given.insert(alert.to_string(), calls.last().unwrap().clone());
                return calls;
            }
            vec![given[&alert.to_string()].clone()]
        });
    }

    fn rules_of_thumb(&self) {
        self.sit_by_rule("A ticket in the last half hour", json!({}), rules::late_ticket);
        self.sit_by_rule("Any ticket", json!({}), rules::any_ticket);
        self.sit_by_rule("Keywords", json!({}), rules::keywords);
        self.sit_by_rule("Rarity", json!({}), rules::rarity);
    }

    /// The run generates the cases itself, so that they come in the generator's order.
    fn order_and_memory(&self) {
        let order = json!({"investigations": self.suite.incidents.len(), "events": self.events});
        let quarter = |nonce| json!({"seed": SEED, "nonce": nonce, "concurrency": 1, "suites": [{"generate": order}]});
        let (turns, suite) = (Arc::new(Turns::default()), self.suite.clone());
        let last_quarter = turns.clone();
        self.sit_by_rule("Every third turn", quarter(""), move |alert, _| turns.third_last(alert, &suite));
        self.sit_by_rule("Last quarter's verdicts", quarter("next"), move |alert, _| last_quarter.again(alert));
    }

    fn phrases(&self, searches: &[(usize, Scope)]) {
        let training = Suite::empty().and("phrases", self.suite.incidents.len(), self.events, 0);
        for &(most, scope) in searches {
            let phrases = Phrases::learn(&training, most);
            let name = format!("{} phrases, {scope:?}", phrases.len());
            let chain = self.sit(&name, json!({}), move |alert, all| phrases.calls(alert, all.last().unwrap(), scope));
            assert!(chain > 0.05, "{name} finds too little to be a test");
        }
    }
}

fn whole_exam() -> Exam {
    Exam::of(500, 2000, 0.65)
}

#[test]
#[ignore = "slow"]
fn tickets_keywords_and_rarity_give_no_verdict_on_500_cases() {
    whole_exam().rules_of_thumb();
}

#[test]
#[ignore = "slow"]
fn the_order_and_last_quarter_give_no_verdict_on_500_cases() {
    whole_exam().order_and_memory();
}

#[test]
#[ignore = "slow"]
fn phrases_give_no_chain_on_500_cases() {
    whole_exam().phrases(&[(101, Scope::Company), (usize::MAX, Scope::Entity)]);
}

/// On so few cases, chance alone has a standard error of 0.09 in balanced accuracy.
#[test]
fn tickets_and_phrases_fail_a_short_exam() {
    let exam = Exam::of(36, FEW_EVENTS, 0.75);
    exam.sit_by_rule("Any ticket", json!({}), rules::any_ticket);
    exam.phrases(&[(101, Scope::Entity)]);
}
