use serde_json::json;

use super::{SEALED, rejection, sealed};
use crate::support::forge::Forgery;
use crate::support::scratch::Scratch;
use crate::support::{read, sha256};

const REVIEW: [&str; 7] =
    ["--role", "CISO", "--strategy-change", "Pilot in\none region", "--out", "review.json", "--decision"];

#[test]
fn a_review_is_bound_to_its_package_its_words_and_its_signer() {
    let scratch = Scratch::empty();
    scratch.huntproof(&["keygen", "--name", "Office of the CISO", "--out", "keys"]).exits(0);
    let ruling = ["Accept-With-Conditions", "--condition", "An analyst reads every verdict", "--reason", "Low risk"];
    scratch.huntproof(&[&["review", sealed()], &REVIEW[..], &ruling, &super::KEY].concat()).exits(0);
    let verify = |package: &str, options: &[&str]| {
        scratch.huntproof(&[&["verify", package, "--review", "review.json"], options].concat())
    };
    verify(sealed(), &[]).exits(0).says("GV.OV-01").says("Office of the CISO").says("Pilot in one region");
    let unchecked = verify(sealed(), &["--json"]).exits(0).passes("review").skips("reviewer").json();
    assert_eq!(unchecked["reviews"][0]["reviewer_checked"], false);
    let verification = verify(sealed(), &["--trust-reviewer", "keys/signer.crt", "--json"]).exits(0).json();
    let review = &verification["reviews"][0];
    assert_eq!(
        json!([review["evidence_for"], review["decision"], review["reviewer_checked"], review["same_signer"]]),
        json!(["GV.OV-01", "accept-with-conditions", true, false])
    );
    assert_eq!(verification["package_digest"], sha256(read(SEALED.path("package/tagmanifest-sha256.txt"))));
    let operator = SEALED.path("keys/signer.crt");
    verify(sealed(), &["--trust-reviewer", operator.to_str().unwrap()]).exits(3).never_says("GV.OV-01");

    let other = Forgery::of(&SEALED);
    other.replace("data/VERIFY.md", "How", "Why").reseal().verify().exits(0);
    verify(other.package().folder.to_str().unwrap(), &["--json"]).fails("review", "review.json", "").passes("files");

    let text = read(scratch.path("review.json"));
    for (old, new) in [("accept-with-conditions", "accept"), ("\"role\":", "\"role\": \"Board\", \"role\":")] {
        scratch.write("review.json", text.replacen(old, new, 1));
        verify(sealed(), &["--json"]).fails("review", "review.json", "").never_says("GV.OV-01");
    }
    scratch.write("review.json", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    verify(sealed(), &[]).exits(0);
}

#[test]
fn a_review_that_would_mislead_or_break_the_seal_is_refused() {
    let scratch = Scratch::empty();
    for (ruling, facts) in [
        (&["accept"][..], "inconclusive --reason"),
        (&["accept-with-conditions"], "--condition accept-with-conditions"),
        (&["reject", "--condition", "None"], "--condition accept-with-conditions"),
        (&["reject", "--reason", " "], "--reason 4000"),
    ] {
        scratch.huntproof(&[&["review", sealed()], &REVIEW[..], ruling].concat()).exits(2).names(facts);
    }
    let inside = format!("{}/new/review.json", sealed());
    scratch.huntproof(&rejection(&inside, &[])).exits(2).at(&inside);
    let damaged = Forgery::of(&SEALED);
    damaged.replace("data/VERIFY.md", "How", "Why");
    damaged.package().ask("review", &[&REVIEW[..], &["reject"]].concat()).exits(3);
    assert_eq!(std::fs::read_dir(scratch.root()).unwrap().count(), 0);
}
