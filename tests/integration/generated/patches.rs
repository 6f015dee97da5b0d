//! Patches are tested by running them, and no patch can stop a run.

use serde_json::{Value, json};

use super::{LARGE, Suite};
use crate::support::analyst::analyst;
use crate::support::mock::Response;
use crate::support::text;

const BAD_BODIES: [&str; 6] = [
    "for (;;) {}",
    "const all = []; for (;;) all.push(new ArrayBuffer(1 << 20));",
    "return null;",
    "throw new Error('no');",
    "const down = () => down() + 1; return down();",
    "this is not JavaScript",
];

/// Each bad body in turn, and then the key's own patch.
fn bad_patches_fail_and_the_run_goes_on(suite: &Suite) {
    let ids: Vec<Value> = suite.cases.iter().map(|case| case["id"].clone()).collect();
    let body = |position: usize| BAD_BODIES.get(position % (BAD_BODIES.len() + 1));
    let mock = analyst(&suite.cases, move |question| {
        let function = text(&question.case["scoring"]["tests"]["function"]);
        let body = body(ids.iter().position(|id| id == question.case_id()).unwrap());
        Response::answer(
            body.map_or_else(|| question.key(), |body| format!("function {function}() {{ {body} }}").into()),
        )
    });
    let package = suite.run(&mock, json!({"strategies": ["direct"], "tasks": ["patch"]}));
    let trace = package.ask("trace", &["hunt.direct.patch", "--json"]).exits(0).json();
    for position in 0..suite.cases.len() {
        let attempt = &trace["attempts"][position];
        assert_eq!(attempt["outcome"], "answered");
        assert_eq!(attempt["score"], f64::from(body(position).is_none()), "{attempt}");
    }
}

#[test]
fn a_patch_that_loops_allocates_or_rejects_everything_fails_and_the_run_goes_on() {
    bad_patches_fail_and_the_run_goes_on(&Suite::of(7));
}

#[test]
#[ignore = "slow"]
fn bad_patches_fail_on_200_hunts() {
    bad_patches_fail_and_the_run_goes_on(&LARGE);
}
