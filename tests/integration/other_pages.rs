//! A package that is not ready cannot show a ready run's pages or viewer, however well it is signed again.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::support::forge::Forgery;
use crate::support::mock::{Mock, Response};
use crate::support::package::Package;
use crate::support::plans::plan;
use crate::support::scratch::Scratch;
use crate::support::{pdf, read, repository, text};

const PDFS: [(&str, &str); 2] = [("data/report.pdf", "data/results.json"), ("data/summary.pdf", "data/summary.json")];
const VIEWER: &str = "data/evidence.html";

/// The scratch folder holds the one that is not ready, and the key of both.
fn none_can_pass(scratch: &Scratch, ready: &Package) {
    let (own, key) = (scratch.package(), read(scratch.path("keys/signer.key")));
    let results = own.results();
    assert_eq!([&results["verdict"], &ready.results()["verdict"]], ["not-ready", "ready"]);
    let digests = format!("{} {}", text(&results["plan_digest"]), text(&results["ledger"]["head"]));
    own.ask("share", &["--out", "shared"]).exits(0);
    let partial = |forgery: &Forgery, kept: &str| {
        let names =
            crate::support::files(&forgery.package().path("data")).into_iter().map(|(name, _)| format!("data/{name}"));
        names
            .filter(|name| name != kept && !scratch.path("shared").join(name).exists())
            .for_each(|name| forgery.remove(&name));
        forgery.write("PARTIAL.txt", read(scratch.path("shared/PARTIAL.txt")));
        forgery.package().checks(&["--partial"])
    };
    for (name, attached) in PDFS {
        let with_pages_of = |run: &Package, words: &str| {
            // A run that made no mistake has no summary, since its report tells of no case.
            let pages = fs::read(run.path(name)).or_else(|_| fs::read(run.path(PDFS[0].0))).unwrap();
            let forgery = Forgery::of(scratch);
            forgery.write(name, pdf::forged(&pages, &fs::read(own.path(attached)).unwrap(), words, &key));
            forgery.reseal();
            forgery
        };
        let honest = with_pages_of(&own, &digests);
        honest.verify().exits(0);
        partial(&honest, name).exits(0);
        if results["rules"] != 1 {
            let cleared = with_pages_of(&own, "This run clears it for all four uses.");
            cleared.checks().fails("results", name, "widest use");
            partial(&cleared, name).fails("results", name, "widest use");
        }
        // With this run's digests added to each page, only the verdict and the gates are left to tell.
        for words in ["", &digests] {
            let forgery = with_pages_of(ready, words);
            forgery.checks().passes("report signature").fails("results", name, "verdict not-ready").fails(
                "results",
                name,
                "first gate",
            );
            forgery.package().scratch.huntproof(&["verify", &format!("package/{name}")]).exits(2);
            partial(&forgery, name).passes("files").fails("results", name, "verdict not-ready");
        }
    }
    let forgery = Forgery::of(scratch);
    forgery.write(VIEWER, read(ready.path(VIEWER)));
    forgery.reseal().checks().passes("files").fails("results", VIEWER, "");
    partial(&forgery, VIEWER).passes("files").fails("results", VIEWER, "");

    let forgery = Forgery::of(scratch);
    forgery.edit_json(PDFS[0].1, |results| results["verdict"] = "ready".into()).reseal();
    partial(&forgery, PDFS[0].1).passes("files").fails("results", PDFS[0].1, "verdict");
}

#[test]
fn under_the_current_rules() {
    let case = |number: usize| {
        let verdict = ["malicious", "benign"][number % 2];
        json!({"format": 1, "id": format!("case-{number}"), "kind": "investigation", "alert": {"title": format!("Alert {verdict}! {number}")}, "key": {"verdict": verdict}})
    };
    let mock = Mock::serve(|chat| {
        let is_found = chat.body["model"] == "good" && chat.prompt().contains("Alert malicious!");
        let verdict = if is_found { "malicious" } else { "benign" };
        Response::text(&json!({"tool": "report", "arguments": {"verdict": verdict}}).to_string())
    });
    let plan_for = |model: &str| {
        plan(
            &mock.url(),
            json!({"intended_use": "screen", "subject": {"model": model}, "investigation": {"form": "whole"}}),
        )
    };
    let scratch = Scratch::with_plan(&plan_for("good"), &(0..40).map(case).collect::<Vec<Value>>());
    fs::rename(scratch.seal().folder, scratch.path("ready")).unwrap();
    scratch.write_plan(&plan_for("poor"));
    scratch.seal();
    none_can_pass(&scratch, &scratch.package_in("ready"));
}

#[test]
fn under_rules_1() {
    let (scratch, corpus) = (Scratch::empty(), repository("tests/corpus/rules-1"));
    for (name, folder) in [("azure", "package"), ("isolates-timestamp", "ready")] {
        let mut zip = zip::ZipArchive::new(File::open(corpus.join(format!("packages/{name}.zip"))).unwrap()).unwrap();
        zip.extract_unwrapped_root_dir(scratch.path(folder), zip::read::root_dir_common_filter).unwrap();
    }
    scratch.write("keys/signer.key", read(corpus.join("keys/signer.key")));
    none_can_pass(&scratch, &scratch.package_in("ready"));
}
