//! The cases that flipped between two runs.

use serde_json::{Value, json};

use super::{Bench, alerts};
use crate::support::items;

/// The ids in each of its lists.
pub(super) fn lists(diff: &Value) -> Value {
    let ids = |list: &str| Vec::from_iter(items(&diff[list]).iter().map(|each| &each["case"]));
    json!(["broken", "fixed", "still_failing", "not_observed"].map(ids))
}

#[test]
fn a_flip_is_of_the_same_case_under_any_id_and_a_gap_is_none() {
    let bench = Bench::new();
    bench.seal("misses-1", json!({}), "--out one");
    bench.seal("drops-2", json!({}), "--out gaps");
    let mut cases = alerts();
    cases[2]["id"] = "renamed".into();
    cases[3]["alert"]["host"] = "ws-1".into();
    bench.scratch.write_cases(&cases);
    bench.seal("misses-4", json!({}), "--out four");

    let worse = bench.ask("--json diff one four").exits(0).json();
    assert_eq!(lists(&worse), json!([["case-1", "renamed"], [], ["case-0"], []]));
    let figures = json!([{"figure": "investigation.miss_rate", "before": 0.0, "after": 1.0}]);
    assert_eq!(worse["broken"][1], json!({"case": "renamed", "was": "case-2", "storyline": null, "figures": figures}));
    assert_eq!(worse["shared_cases"], 29);
    assert_eq!(
        lists(&bench.ask("--json diff four one").exits(0).json()),
        json!([[], ["case-1", "case-2"], ["case-0"], []])
    );
    assert_eq!(lists(&bench.ask("--json diff one gaps").exits(0).json()), json!([[], [], [], ["case-0", "case-1"]]));
    bench.ask("diff one four").exits(0).tells("renamed case-2 right missed");
    bench.ask("diff one one").exits(2);

    cases.iter_mut().for_each(|case| case["alert"]["host"] = "ws-2".into());
    bench.scratch.write_cases(&cases[..2]);
    bench.seal("misses-1", json!({}), "--out others");
    bench.ask("diff one others").exits(2).names("seed");
}
