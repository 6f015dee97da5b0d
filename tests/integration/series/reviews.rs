//! A decision on a comparison or a trend.

use serde_json::json;

use super::Bench;
use crate::support::{read, repository};

const REVIEW: &str = "--role CISO --strategy-change Pilot --decision";

#[test]
fn a_review_of_a_comparison_records_the_choice_and_needs_a_reason_to_depart_from_it() {
    let bench = Bench::new();
    bench.seal("misses-0", json!({}), "--out runs/good");
    bench.seal("misses-16", json!({}), "--out runs/poor");
    bench.signing("compare runs/poor runs/good --out report").exits(0);
    let review = |rest: &str| bench.signing(&format!("review report --packages runs {REVIEW} {rest}"));

    bench.signing(&format!("review report {REVIEW} accept --out no.json")).exits(3).names("--packages");
    review("accept --choose misses-16 --out no.json").exits(2).names("misses-0 --reason");
    review("accept --choose Acme --out no.json").exits(2).names("Acme misses-16 misses-0");
    review("reject --choose a --out no.json").exits(2).names("--choose");
    bench.signing(&format!("review runs/good {REVIEW} accept --choose a --out no.json")).exits(2).names("--choose");
    assert!(!bench.scratch.path("no.json").exists());

    let signed = review("accept --trust keys/signer.crt --out usual.json").exits(0);
    let (_, to_check) = signed.stdout.split_once("huntproof ").unwrap();
    assert!(["--trust keys/signer.crt", "--trust-reviewer keys/signer.crt"].iter().all(|it| to_check.contains(it)));
    bench.ask(to_check.trim_end()).exits(0);
    review("accept --choose a --reason Price --out other.json").exits(0);
    review("reject --out none.json").exits(0);
    let reviews = "--review usual.json --review other.json --review none.json";
    let verified = bench.ask(&format!("--json verify report --packages runs {reviews}")).exits(0).json();
    assert_eq!(json!([0, 1, 2].map(|at| &verified["reviews"][at]["choice"])), json!(["misses-0", "misses-16", null]));

    bench.ask("--json verify runs/good --review usual.json").fails("review", "usual.json", "");
    bench.scratch.write("usual.json", read(bench.scratch.path("usual.json")).replace("misses-0", "misses-16"));
    bench.ask("--json verify report --packages runs --review usual.json").fails("review", "usual.json", "");
}

#[test]
fn a_trend_is_accepted_without_a_reason_only_while_all_is_well() {
    let bench = Bench::new();
    let accept = |model: &str, rest: &str| {
        bench.seal(model, json!({"subject": {"name": "Acme"}}), &format!("--register register --out runs/{model}"));
        bench.signing(&format!("register report register --out {model}")).exits(0);
        bench.signing(&format!("review {model} {REVIEW} accept {rest}"))
    };
    accept("misses-0", "--out well.json").exits(0);
    bench.ask("verify misses-0 --review well.json").exits(0).says("GV.OV-01");
    accept("misses-12", "--out no.json").exits(2).names("--reason");
    bench.ask("--json verify misses-12 --review well.json").fails("review", "well.json", "");
}

#[test]
fn a_comparison_of_the_first_release_can_be_reviewed() {
    let (bench, corpus) = (Bench::new(), repository("tests/corpus/rules-1"));
    let [report, packages] = ["reports/comparison.zip", "packages"].map(|name| corpus.join(name));
    let command = ["--json", "review", report.to_str().unwrap(), "--packages", packages.to_str().unwrap()];
    let rest = format!("{REVIEW} accept --reason Price --out review.json");
    let command = [&command[..], &Vec::from_iter(rest.split(' '))].concat();
    bench.scratch.huntproof(&command[1..]).exits(2).names("--choose");
    let signed = bench.scratch.huntproof(&[&command[..], &["--choose", "A"]].concat()).exits(0).json();
    assert!(signed["choice"].is_string());
}
