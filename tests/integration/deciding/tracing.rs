use serde_json::json;

use super::staged;
use crate::support::analyst::analyst;
use crate::support::mock::Response;
use crate::support::plans::{direct_plan, hunt};
use crate::support::scratch::Scratch;

fn cases_in(traced: &str) -> Vec<&str> {
    traced.lines().filter_map(|line| line.strip_prefix("attempt ")?.split('/').next()).collect()
}

#[test]
fn trace_lists_the_cases_that_failed_a_figure_first() {
    // By id and by the suite's order, right verdicts come before the wrong ones.
    let kinds = [
        ("benign", "benign", 2),
        ("benign", "malicious", 1),
        ("malicious", "benign", 1),
        ("malicious", "malicious", 2),
    ];
    let (_mock, scratch) = staged(json!({}), &kinds);
    let package = scratch.seal();
    for (figure, failed) in [
        ("investigation.false_alarm_rate", &["benign-malicious-0"][..]),
        ("verdict", &["benign-malicious-0", "malicious-benign-0"]),
    ] {
        let traced = package.ask("trace", &[figure]).exits(0).stdout;
        let cases = cases_in(&traced);
        assert!(cases.len() > failed.len() && cases.starts_with(failed), "{traced}");
    }
}

#[test]
fn trace_lists_the_lowest_scores_of_a_hunt_first() {
    let cases = ["all", "half", "none"].map(|id| hunt(id, json!({"malware": ["a", "b"]})));
    let mock = analyst(&cases, |question| {
        Response::answer(match question.case_id() {
            "all" => ["a", "b"],
            "half" => ["a", "x"],
            _ => ["x", "y"],
        })
    });
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &cases).seal();
    assert_eq!(cases_in(&package.ask("trace", &["hunt.direct"]).exits(0).stdout), ["none", "half", "all"]);
}
