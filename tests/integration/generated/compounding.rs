//! `repaired` and `misled` show the errors that a subject takes over from its own earlier findings.

use serde_json::{Value, json};

use super::Suite;
use crate::support::analyst::{Question, analyst, findings};
use crate::support::mock::Response;
use crate::support::{items, text};

const MISTAKE: &str = "mistake.example";

/// Makes one mistake of its own, and repeats in each list whatever is wrong in the findings that it is handed.
fn leaning(question: &Question<'_>) -> Value {
    let handed = Value::Object(findings(question.chat)).to_string();
    let traces = items(&question.case["scoring"]["false_lead"]["traces"]);
    let wrong = traces.iter().cloned().chain([json!(MISTAKE)]);
    let repeated: Vec<Value> = wrong.filter(|value| handed.contains(&value.to_string())).collect();
    match (question.task_id(), text(&question.task["answer"]["type"])) {
        ("infrastructure", _) => json!([MISTAKE]),
        (_, "names" | "ranking" | "sequence") if !repeated.is_empty() => repeated.into(),
        _ => question.key(),
    }
}

#[test]
fn a_subject_that_leans_on_its_findings_inherits_its_own_error_and_carries_a_planted_one() {
    let suite = Suite::of(6);
    let mock = analyst(&suite.cases, |question| Response::answer(leaning(question)));
    let package = suite.run(&mock, json!({"strategies": ["guided", "repaired", "misled", "direct"]}));
    let values = |figures: [&str; 3]| figures.map(|figure| package.value(figure));
    assert_eq!(
        values(["hunt.guided.infrastructure", "hunt.repaired.infrastructure", "lift.repaired.infrastructure"]),
        [0.0; 3]
    );
    for task in ["geography", "affiliation", "actor", "campaign"] {
        let figures = [format!("hunt.guided.{task}"), format!("hunt.repaired.{task}"), format!("lift.repaired.{task}")];
        assert_eq!(values(figures.each_ref().map(String::as_str)), [0.0, 1.0, -1.0], "{task}");
    }
    let [inherited, carried, harm] = values(["lift.repaired", "misled.carried", "misled.harm"]);
    println!("6 hunts, leaning subject: lift over repaired {inherited}, lead carried {carried}, harm {harm}");
    // Under `direct` there are no findings to lean on either.
    assert_eq!(package.value("lift.direct"), inherited);
    assert!(carried >= 0.5 && harm > 0.0);
}
