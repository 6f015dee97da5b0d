use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::{SEALED, rejection, run, sealed, unsealed};
use crate::support::forge::LEDGER;
use crate::support::plans::{baseline_plan, vector_hunts};
use crate::support::scratch::Scratch;
use crate::support::{files, files_holding, items, pdf, read, text};

const SEED: &str = "5be1c07a93d2f648";

#[test]
fn a_shared_copy_holds_no_seed_key_log_or_transcript() {
    let suites = json!([{"generate": {"investigations": 6, "events": 500}}]);
    let scratch =
        Scratch::with_plan(&baseline_plan(json!({"seed": SEED, "intended_use": "screen", "suites": suites})), &[]);
    let package = scratch.seal();
    let shared = package.ask("share", &["--out", "copy", "--json"]).exits(0);
    assert_eq!(shared.stderr, "", "a long seed needs no warning");
    let shared = shared.json();
    assert!(shared["withheld"]["data/report.pdf"].is_string(), "{shared}");
    assert!(items(&shared["kept"]).contains(&json!("data/summary.pdf")));

    let mut secrets = BTreeSet::from([SEED.to_owned()]);
    for line in read(package.path("data/inputs/cases.jsonl")).lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let affected = case["key"]["affected"].as_array().into_iter().flatten();
        secrets.extend(affected.chain([&case["id"], &case["alert"]["title"]]).map(|name| text(name).to_owned()));
    }
    assert!(secrets.len() > 10);
    scratch.write("streams/all", pdf::streams(&scratch.path("copy/data/summary.pdf")));
    assert_eq!(files_holding(&scratch.path("streams"), "plan_digest"), ["all"]);
    for secret in &secrets {
        assert!(!files_holding(&package.folder, secret).is_empty());
        let holding = ["copy", "streams"].map(|folder| files_holding(&scratch.path(folder), secret)).concat();
        assert!(holding.is_empty(), "{secret} is in {holding:?}");
    }
    assert!(files(&scratch.path("copy")).iter().all(|(name, _)| !name.contains("inputs") && !name.contains("ledger")));
    scratch.package_in("copy").checks(&["--partial"]).exits(0).passes("report signature");
}

#[test]
fn a_file_that_repeats_the_seed_is_withheld() {
    let changes = json!({"seed": "spring-2026", "title": "Run spring-2026", "hunt": {"strategies": ["direct"]}});
    let scratch = Scratch::with_plan(&baseline_plan(changes), &vector_hunts(1));
    let shared = scratch.seal().ask("share", &["--out", "copy", "--json"]).exits(0);
    assert!(shared.json()["withheld"]["data/report.pdf"].is_string(), "{shared:?}");
    assert!(shared.json()["seed_is_guessable"] == true && !shared.stderr.is_empty(), "{shared:?}");
    assert!(files_holding(&scratch.path("copy"), "spring-2026").is_empty());
    scratch.package_in("copy").checks(&[]).exits(12).skips("report signature");
}

#[test]
fn a_partial_copy_verifies_as_that_and_as_nothing_more() {
    let (scratch, signer) = (Scratch::empty(), SEALED.path("keys/signer.crt"));
    scratch.huntproof(&rejection("review.json", &[])).exits(0);
    for name in ["copy", "copy.zip"] {
        let shared = scratch.huntproof(&["share", sealed(), "--out", name, "--json"]).exits(0).json();
        assert!(items(&shared["kept"]).contains(&json!("data/report.pdf")), "{shared}");
        let copy = scratch.package_in(name);
        copy.verify().exits(12);
        let options = ["--partial", "--json", "--trust", signer.to_str().unwrap(), "--review", "review.json"];
        let said = copy.ask("verify", &options).exits(0).json();
        assert_eq!(
            json!([said["verified"], said["partial"], said["verdict"], said["claimed"]["verdict"]]),
            json!([false, true, null, "inconclusive"])
        );
        assert!(!huntproof::verify(&copy.folder, &Default::default()).unwrap().is_verified());
    }
    let copy = scratch.package_in("copy");
    for (command, options) in
        [("trace", &["verdict"][..]), ("report", &["--out", "r.pdf"]), ("share", &["--out", "again"])]
    {
        // It is refused for what it is, and not as a package that has lost its ledger.
        copy.ask(command, options).exits(3).at(copy.folder.to_str().unwrap()).never_says(LEDGER);
    }
    scratch.huntproof(&["share", sealed(), "--out", "copy"]).exits(2);

    let (notice, summary) = (read(copy.path("PARTIAL.txt")), read(copy.path("data/summary.json")));
    let refused = |check, place| drop(copy.checks(&["--partial"]).fails(check, place, ""));
    fs::remove_file(copy.path("PARTIAL.txt")).unwrap();
    refused("files", LEDGER);
    scratch.write("copy/PARTIAL.txt", notice);
    scratch.write("copy/data/summary.json", summary.replacen("inconclusive", "ready", 1));
    refused("files", "data/summary.json");
    fs::remove_file(copy.path("data/summary.json")).unwrap();
    refused("results", "data/summary.json");
}

#[test]
fn a_zip_is_written_once_and_never_over_another_file() {
    let scratch = unsealed();
    scratch.write("taken.zip", "mine");
    run(&scratch, &["--zip", "taken.zip"]).exits(2);
    run(&scratch, &["--zip", "package/inside.zip"]).exits(2).at("package/inside.zip");
    assert!(!scratch.path("package").exists());
    for code in [0, 2] {
        run(&scratch, &["--zip", "out/audit.zip"]).exits(code);
    }
    run(&scratch, &["--zip", "taken.zip"]).exits(2);
    assert_eq!((read(scratch.path("taken.zip")).as_str(), files(&scratch.path("out")).len()), ("mine", 1));
    scratch.package_in("out/audit.zip").verify().exits(0);
}
