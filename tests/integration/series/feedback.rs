//! The pack for a vendor.

use serde_json::{Value, json};

use super::{Bench, alerts};
use crate::support::{files, items, pdf, read};

const SEED: &str = "a-seed-of-some-length";

#[test]
fn a_pack_says_what_failed_and_gives_no_seed_case_or_rival_away() {
    let bench = Bench::new();
    let mut cases = alerts();
    for (number, case) in cases.iter_mut().enumerate() {
        // The attacks are 2 of mail, 6 of identity and 12 of cloud.
        case["family"] = ["mail", "identity", "cloud"][usize::from(number >= 2) + usize::from(number >= 8)].into();
        case["storyline"] = format!("secret-story-{number}").into();
    }
    bench.scratch.write_cases(&cases);
    let plan =
        json!({"seed": SEED, "nonce": "the-nonce", "title": "Against Borealis", "organization": "Borealis or us"});
    bench.seal("misses-12", plan, "--out run");
    let pack = bench.ask("--json feedback run --out pack").exits(0).json();
    let results = bench.scratch.package_in("run").results();

    let names = Vec::from_iter(files(&bench.scratch.path("pack")).into_iter().map(|(name, _)| name));
    assert_eq!(names.len(), 2, "{names:?}");
    let stored = read(bench.scratch.path("pack/feedback.json"));
    assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), pack);
    let path = bench.scratch.path("pack/feedback.pdf");
    let (pages, streams) = (pdf::unspaced_text(&path), pdf::streams(&path));
    assert!(pages.contains("misses-12") && streams.contains("wrong_verdicts"), "{pages}");
    for secret in
        [SEED, "the-nonce", "Borealis", "case-", "secret-story", "Alert #", results["plan_digest"].as_str().unwrap()]
    {
        assert!(!stored.contains(secret) && !streams.contains(secret), "{secret}");
        assert!(!pages.contains(&secret.replace(' ', "")), "{secret} is in {pages}");
    }
    let gate = &pack["gates"][0];
    assert_eq!(
        json!([pack["verdict"], gate["figure"], gate["status"], gate["measured"]["value"]]),
        json!(["not-ready", "investigation.miss_rate", "not-met", 0.6])
    );
    assert_eq!(items(&pack["causes"]).iter().map(|it| it["wrong_verdicts"].as_u64().unwrap()).sum::<u64>(), 12);
    assert_eq!(Vec::from_iter(items(&pack["causes"]).iter().map(|it| &it["cause"])), ["misjudged_alert"]);
    // With identity's figure, the total would give that of the two mail cases.
    let groups = Vec::from_iter(items(&pack["groups"]).iter().map(|it| [&it["family"], &it["miss_rate"]["cases"]]));
    assert_eq!(json!(groups), json!([["cloud", 12]]));

    bench.ask(&format!("feedback run --out no --marking {SEED}")).exits(2).names("seed");
    bench.ask("feedback run --out run/pack").exits(2);
    bench.seal("misses-0", json!({"seed": SEED, "nonce": "the-nonce"}), "--out again --only-failed run");
    bench.ask("feedback again --out no").exits(2).names("rerun");
    assert!(!bench.scratch.path("no").exists());
}

#[test]
fn the_causes_do_not_add_up_to_a_rate_that_is_withheld() {
    let bench = Bench::new();
    bench.scratch.write_cases(&alerts()[17..]);
    bench.seal("misses-19", json!({}), "--out run");
    let pack = bench.ask("--json feedback run --out pack").exits(0).json();
    assert_eq!(Vec::from_iter(items(&pack["causes"]).iter().map(|it| &it["wrong_verdicts"])), [&Value::Null]);
}
