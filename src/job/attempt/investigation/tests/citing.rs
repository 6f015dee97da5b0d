//! What a report's citations earn.

use serde_json::{Value, json};

use super::pair::{STEPS, both, case, played, right_with, under};
use crate::model::condition::Condition::Plain;
use crate::model::measure::Measure;
use crate::protocol::investigation::Abilities;
use crate::rules::grading::investigation::measures;
use crate::rules::play::scenario::Scenario;

/// Both facts, and so many ordinary events.
fn padded(others: usize) -> Vec<String> {
    let ordinary = (0..others).map(|turn| format!("#at {:02}:{}0", 8 + turn / 6, turn % 6));
    ["#runs", "#deployed"].map(str::to_owned).into_iter().chain(ordinary).collect()
}

#[test]
fn a_verdict_is_grounded_by_an_event_of_every_fact_among_few() {
    let in_findings = |ids: Vec<String>| {
        let evidence: Vec<String> = STEPS.iter().map(|step| format!("#{}", step.1)).chain(ids).collect();
        json!([{"technique": "T1072", "entity": "ws-1", "evidence": evidence}])
    };
    for case in both(|_| ()) {
        let score = |report: Value| played(under(&case, Plain), &[], report).score(Measure::Grounded).unwrap();
        for (parts, expected) in [
            (json!({"evidence": ["#runs", "#mirrored"]}), 1.0),
            (json!({"evidence": padded(10)}), 1.0),
            (json!({"evidence": padded(11)}), 0.0),
            (json!({"evidence": ["#deployed", "#mirrored", "#ticket"]}), 0.0),
            (json!({}), 0.0),
            (json!({"findings": in_findings(padded(11))}), 1.0),
            (json!({"findings": in_findings(padded(12))}), 0.0),
            (json!({"findings": in_findings(padded(0)), "evidence": ["#runs"]}), 0.0),
        ] {
            assert_eq!(score(right_with(&case, parts.clone())), expected, "{parts}");
        }
        assert_eq!(score(json!({"verdict": "inconclusive", "evidence": padded(0)})), 0.0);
    }
}

#[test]
fn an_event_that_was_never_shown_grounds_nothing() {
    let case = case("malicious", |file| file["key"]["deciding"] = json!({"late": {"events": [4]}}));
    let scenario = under(&case, Plain);
    let report = right_with(&case, json!({"evidence": [scenario.event_id("events", 4)]}));
    let cut = [(1, json!({"action": "isolate_host", "target": "srv-1"}))];
    let scores = [&[][..], &cut].map(|acts| played(scenario, acts, report.clone()).score(Measure::Grounded));
    assert_eq!(scores, [Some(1.0), Some(0.0)]);
}

#[test]
fn it_is_not_assessed_without_deciding_evidence_or_a_way_to_cite() {
    let (keyed, bare) = (case("benign", |_| ()), case("benign", |file| file["key"]["deciding"] = json!({})));
    let unable = Scenario { abilities: Abilities { cites: false, ..Abilities::ALL }, ..under(&keyed, Plain) };
    let scenarios = [under(&keyed, Plain), under(&bare, Plain), unable];
    assert_eq!(scenarios.map(|it| measures(&it).contains(&Measure::Grounded)), [true, false, false]);
}

#[test]
fn deciding_events_and_context_neither_earn_nor_cost_in_a_finding_or_an_action() {
    let case = case("malicious", |_| ());
    let scores = |extra: &[&str], alone: bool| {
        let finding = |technique: &str, entity: &str, own: &[&str]| json!({"technique": technique, "entity": entity, "evidence": ([own, extra].concat())});
        let of_steps = STEPS[..3].iter().map(|step| finding(step.4, step.2, &[&format!("#{}", step.1)]));
        let findings: Value = of_steps.chain(alone.then(|| finding("T1072", "ws-1", &[]))).collect();
        let cited = [if alone { &[][..] } else { &["#runs"] }, extra].concat();
        let acts = [(4, json!({"action": "isolate_host", "target": "ws-1", "evidence": cited}))];
        let played = played(under(&case, Plain), &acts, right_with(&case, json!({"findings": findings})));
        [Measure::Chain, Measure::Traceability].map(|measure| (played.score(measure).unwrap() * 100.0).round())
    };
    let context = ["#deployed", "#mirrored", "#ticket"];
    assert_eq!([scores(&[], false), scores(&context, false), scores(&context, true)], [[60.0, 100.0]; 3]);
    assert_eq!(scores(&["#at 08:00", "#at 08:10", "#at 08:20"], false), [0.0, 25.0]);
}
