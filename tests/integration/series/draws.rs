//! Runs of generated cases, of which each seed and nonce draws others.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Bench, judge};
use crate::support::mock::{Mock, Response};
use crate::support::{files, items, read, text};

fn hunts(seed: &str, nonce: &str, more: &[Value]) -> Value {
    let suites = [&[json!({"generate": {"hunts": 2}})], more].concat();
    json!({"seed": seed, "nonce": nonce, "suites": suites, "hunt": {"strategies": ["direct"], "tasks": ["scope"]}})
}

#[test]
fn generated_cases_of_other_seeds_or_nonces_are_not_compared_whatever_their_ids() {
    let bench = Bench::new();
    for (out, seed, nonce) in [("a", "one", "1"), ("b", "one", "1"), ("c", "one", "2"), ("d", "two", "1")] {
        bench.seal("misses-0", hunts(seed, nonce, &[json!({"path": "cases"})]), &format!("--out {out}"));
    }
    let same = bench.signing("--json compare a b --by hunt.direct --out same").exits(0).json();
    assert_eq!([&same["shared_cases"], &same["ranking"]["cases"]], [32, 2]);
    for other in ["c", "d"] {
        bench.signing(&format!("compare a {other} --by hunt.direct --out no")).exits(2).names("`seed` `nonce`");
    }
    let rest = bench.signing("--json compare a c --out rest").exits(0).json();
    assert_eq!([&rest["shared_cases"], &rest["renewed_cases"], &rest["same_id_only"]], [30, 0, 2]);
}

#[test]
fn a_register_takes_each_seed_once_and_says_so_before_any_call() {
    let mut bench = Bench::new();
    let is_up = Arc::new(Mutex::new(false));
    let up = is_up.clone();
    bench.mock = Mock::serve(move |chat| if *up.lock() { judge(chat) } else { Response::error(401, "no key") });
    let run = |out: &str| bench.signing(&format!("run plan.yaml --register register --fail-on never --out runs/{out}"));
    let is_refused = |facts: &str| {
        let before = (bench.mock.calls(), files(&bench.scratch.path("register")));
        run("no").exits(2).at("register").names(facts);
        bench.ask("check plan.yaml --register register").exits(2).at("register").names(facts);
        assert!(before == (bench.mock.calls(), files(&bench.scratch.path("register"))));
    };
    bench.write_plan("misses-0", hunts("first-secret", "1", &[]));
    run("one").exits(4);
    is_refused("`seed` --out");
    *is_up.lock() = true;
    run("one").exits(0);
    bench.write_plan("misses-0", hunts("first-secret", "2", &[]));
    is_refused("1 `seed` `nonce`");
    assert!(!read(bench.scratch.path("register/000001.json")).contains("first-secret"));

    bench.ask("suite generate --seed first-secret --nonce 1 --hunts 1 --out again").exits(0);
    bench.write_plan("misses-0", json!({"suites": [{"path": "again"}]}));
    is_refused("1 --seed");

    bench.write_plan("misses-0", hunts("second-secret", "1", &[]));
    bench.ask("check plan.yaml --register register").exits(0);
    run("two").exits(0);
    let status =
        bench.ask("--json register status register --packages runs --fail-on unchecked,changed").exits(0).json();
    assert_eq!(status["latest"]["figures"][0]["difference"]["cases"], 2);
}

#[test]
fn last_quarters_verdicts_are_no_improvement_and_a_decline_shows_across_seeds() {
    let mut bench = Bench::new();
    // The nth alert gets the nth verdict.
    let script = Arc::new(Mutex::new(Vec::<String>::new()));
    let verdicts = script.clone();
    bench.mock = Mock::serve(move |chat| {
        if chat.is_probe() {
            return Response::answer("ready");
        }
        Response::text(&json!({"tool": "report", "arguments": {"verdict": verdicts.lock().remove(0)}}).to_string())
    });
    let seal = |seed: &str, verdicts: Vec<String>| {
        *script.lock() = verdicts;
        let order = json!({"generate": {"investigations": 45, "events": 500}});
        bench.seal(
            "any",
            json!({"seed": seed, "concurrency": 1, "suites": [order]}),
            &format!("--register register --out {seed}"),
        );
        let status = bench.ask("--json register status register --fail-on never").exits(0).json();
        let shifts = status["latest"]["figures"].as_array().into_iter().flatten();
        HashMap::<String, String>::from_iter(
            shifts.map(|it| (text(&it["figure"]).into(), text(&it["movement"]).into())),
        )
    };
    let in_turn = |verdicts: &[&str]| Vec::from_iter(verdicts.iter().cycle().take(45).map(ToString::to_string));
    seal("spring", in_turn(&["malicious", "malicious", "benign"]));
    let cases = read(bench.scratch.path("spring/data/inputs/cases.jsonl"));
    let keys =
        cases.lines().map(|line| text(&serde_json::from_str::<Value>(line).unwrap()["key"]["verdict"]).to_owned());
    let replayed = seal("summer", keys.collect());
    assert_eq!(Vec::from_iter(replayed.values()), ["none-shown"; 2]);
    assert_eq!(seal("autumn", in_turn(&["benign"]))["investigation.miss_rate"], "regressed");

    // Its figures are those of each run's own report.
    bench.signing("register report register --out trend").exits(0);
    let trend: Value = serde_json::from_str(&read(bench.scratch.path("trend/data/trend.json"))).unwrap();
    let (point, own) = (&items(&trend["figures"][0]["points"])[1], bench.scratch.package_in("summer").results());
    for part in ["value", "low", "high", "cases"] {
        assert_eq!(point[part], own["figures"]["investigation.miss_rate"][part], "{part}");
    }
}
