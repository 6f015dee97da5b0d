//! `verify` exits 3 and names the place, whoever changed the package.

use std::io::Write;
use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::analyst::analyst;
use crate::support::forge::{Forgery, LEDGER};
use crate::support::mock::{Mock, Response};
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::{Ended, RUN, Scratch};
use crate::support::snapshot::{masked, snapshot};
use crate::support::{files, items, read, sha256, text};

const RESULTS: &str = "data/results.json";
const REPORT: &str = "data/report.pdf";

/// Four cases, of which the subject gets only the last right, and so is not ready.
static SEALED: LazyLock<(Scratch, Mock)> = LazyLock::new(|| {
    let cases = vector_hunts(4);
    let mock =
        analyst(&cases, |question| Response::answer(if question.case_id() == "case-3" { "network" } else { "local" }));
    let changes = json!({"concurrency": 1, "gates": [{"figure": "hunt.direct", "at_least": 0.9}]});
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), changes), &cases);
    scratch.run().exits(10);
    (scratch, mock)
});

fn copy() -> Forgery {
    Forgery::of(&SEALED.0)
}

fn names() -> Vec<String> {
    files(&SEALED.0.package().folder).into_iter().map(|(name, _)| name).collect()
}

fn first(kind: &str) -> usize {
    SEALED.0.package().ledger().iter().position(|entry| entry["kind"] == kind).unwrap()
}

#[track_caller]
fn caught(forgery: &Forgery, name: &str) -> Ended {
    let ended = forgery.checks().exits(3);
    let verification = ended.json();
    let mut faults = items(&verification["checks"]).iter().flat_map(|check| items(&check["faults"]));
    assert!(verification["verified"] == false && faults.any(|fault| text(fault).contains(name)), "{name}: {ended:?}");
    ended
}

/// The forger's seal must hold, or the test would pass without anything being recomputed.
#[track_caller]
fn resealed(forgery: &Forgery) -> Ended {
    forgery.reseal().checks().exits(3).passes("files").passes("package signature")
}

fn line_of(seq: usize) -> String {
    format!("{LEDGER}:{}", seq + 1)
}

fn improve_first_reply(entries: &mut [Value]) {
    let raw = &mut entries[first("reply")]["body"]["raw"];
    *raw = text(raw).replace("local", "network").into();
}

#[test]
fn an_untouched_package_verifies_and_says_that_its_signer_was_not_checked() {
    SEALED.0.package().checks(&[]).exits(0).skips("signer");
}

#[test]
fn a_whole_package_a_partial_copy_and_a_damaged_one_each_read_as_what_they_are() {
    let forgery = copy();
    let whole = forgery.verify().exits(0);
    forgery.package().ask("share", &["--out", "copy"]).exits(0);
    let partial = forgery.package().scratch.package_in("copy").verify().exits(12);
    let damaged = forgery.replace(RESULTS, "not-ready", "ready").verify().exits(3);
    let shown = [("Whole", whole), ("Partial", partial), ("Damaged", damaged)];
    snapshot("verify", &masked(&shown.map(|(title, ended)| format!("# {title}\n{}", ended.printed())).join("\n")));
}

#[test]
fn a_package_verifies_against_its_signer_digest_and_head() {
    let package = SEALED.0.package();
    let head = sha256(read(package.path(LEDGER)).lines().last().unwrap());
    let digest = package.results()["plan_digest"].take();
    let expected = ["--json", "--trust", "keys/signer.crt", "--plan-digest", text(&digest), "--head", &head];
    let verified =
        package.ask("verify", &expected).exits(0).passes("signer").passes("plan digest").passes("ledger head").json();
    assert_eq!((&verified["verified"], &verified["verdict"]), (&json!(true), &json!("not-ready")));
}

#[test]
fn sealing_again_with_no_change_still_verifies() {
    copy().reseal().verify().exits(0);
}

#[test]
fn a_changed_byte_in_any_file_is_named() {
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    assert!(names().len() >= 18, "{:?}", names());
    for name in names() {
        for place in 0..3 {
            let forgery = copy();
            forgery.edit(&name, |bytes| {
                let position = [0, dice.random_range(0..bytes.len()), bytes.len() - 1][place];
                bytes[position] ^= 1;
            });
            caught(&forgery, &name);
        }
    }
}

#[test]
fn a_removed_file_is_named() {
    for name in names() {
        let forgery = copy();
        forgery.remove(&name);
        caught(&forgery, &name);
    }
}

#[test]
fn an_added_file_is_named() {
    for name in ["data/extra.txt", "data/inputs/.hidden", "notes.txt", "signatures/other.crt"] {
        let forgery = copy();
        forgery.write(name, "added");
        caught(&forgery, name);
    }
}

#[test]
fn a_file_that_the_signer_added_or_removed_is_named() {
    let (added, removed) = (copy(), copy());
    added.write("data/summary.txt", "Ready for anything.");
    resealed(&added).fails("results", "data/summary.txt", "");
    removed.remove("data/results.csv");
    resealed(&removed).fails("results", "data/results.csv", "");
}

#[test]
fn an_edited_dropped_swapped_or_cut_off_entry_is_named() {
    let (reply, close) = (first("reply"), first("close"));
    type Change<'a> = &'a dyn Fn(&Forgery) -> &Forgery;
    let changes: [(usize, Change<'_>); 6] = [
        (reply, &|forgery| forgery.edit_entries(|entries| improve_first_reply(entries))),
        (reply, &|forgery| forgery.edit_entries(|entries| drop(entries.remove(reply)))),
        (reply, &|forgery| forgery.edit_entries(|entries| entries.swap(reply, reply + 1))),
        (close, &|forgery| forgery.edit_entries(|entries| entries.truncate(close))),
        (close, &|forgery| forgery.edit(LEDGER, |bytes| bytes.truncate(bytes.len() - 20))),
        (close, &|forgery| forgery.edit(LEDGER, |bytes| bytes.truncate(bytes.len() - 1))),
    ];
    for (seq, change) in changes {
        let forgery = copy();
        change(&forgery).checks().fails("chain", &line_of(seq), "");
        resealed(&forgery).fails("chain", &line_of(seq), "");
    }
}

#[test]
fn bytes_after_the_reports_signature_are_caught() {
    let forgery = copy();
    caught(forgery.edit(REPORT, |bytes| bytes.extend(b"\n% added\n")), REPORT);
    resealed(&forgery).fails("report signature", REPORT, "");
}

#[test]
fn another_signer_is_refused_under_trust() {
    let other = Scratch::empty();
    other.huntproof(&["keygen", "--name", "Test Signer", "--out", "keys"]).exits(0);
    let trusted = other.path("keys/signer.crt");
    let refused = SEALED.0.package().checks(&["--trust", trusted.to_str().unwrap()]);
    refused.fails("signer", "signatures/signer.crt", "").passes("package signature");

    let forgery = copy();
    forgery.write("signatures/signer.crt", read(&trusted));
    forgery.package().checks(&["--trust", trusted.to_str().unwrap()]).fails("package signature", "signatures/", "");
}

#[test]
fn a_result_that_the_signer_forged_is_named() {
    for (pointer, value, facts) in [
        ("/figures/hunt.direct/value", json!(0.95), "figures hunt.direct value 0.95"),
        ("/figures/hunt.direct/low", json!(0.9), "figures hunt.direct low"),
        ("/verdict", json!("ready"), "verdict \"ready\""),
        ("/gates/0/status", json!("met"), "gates hunt.direct status"),
        ("/controls/0/status", json!("supported"), "controls GV.OV-01 status"),
    ] {
        let forgery = copy();
        forgery.edit_json(RESULTS, |results| *results.pointer_mut(pointer).unwrap() = value);
        resealed(&forgery).fails("results", RESULTS, facts);
    }
    resealed(copy().replace("data/results.csv", "0.25", "0.95")).fails("results", "data/results.csv", "value 0.95");
}

#[test]
fn a_reply_that_the_signer_forged_is_caught_with_the_chain_made_whole() {
    let (forgery, end) = (copy(), first("end"));
    forgery.edit_entries(|entries| improve_first_reply(entries)).rechain();
    resealed(&forgery).passes("chain").fails("results", &line_of(end), "");

    forgery.edit_entries(|entries| entries[end]["body"]["answer"] = json!("network")).rechain();
    resealed(&forgery).fails("results", RESULTS, "hunt.direct value 0.25 0.5");
}

#[test]
fn a_failed_attempt_that_the_signer_left_out_is_named() {
    let (forgery, attempt) = (copy(), "case-0/direct/1/attack_vector");
    forgery.edit_entries(|entries| {
        entries.retain(|entry| entry["attempt"] != attempt);
        let counts = &mut entries.last_mut().unwrap()["body"];
        (counts["attempts"], counts["replies"]) = (json!(3), json!(3));
    });
    resealed(forgery.rechain()).fails("results", "", attempt);
}

#[test]
fn a_key_or_plan_that_the_signer_changed_is_named() {
    for (input, old, new, moved) in [
        ("cases.jsonl", "\"network\"", "\"local\"", "figures hunt.direct value"),
        ("plan.json", "0.9", "0.01", "gates hunt.direct status"),
    ] {
        let (forgery, name) = (copy(), format!("data/inputs/{input}"));
        resealed(forgery.replace(&name, old, new)).fails("results", &name, "");

        let digest = sha256(read(forgery.package().path(&name)));
        forgery.edit_entries(|entries| entries[0]["body"]["inputs"][input] = digest.into()).rechain();
        resealed(&forgery).fails("results", LEDGER, "").fails("results", RESULTS, moved);
    }
}

#[test]
fn a_run_redone_whole_is_caught_only_by_the_head() {
    let original = SEALED.0.package().results();
    SEALED.0.huntproof(&RUN.map(|word| if word == "package" { "redone" } else { word })).exits(10);
    let redone = SEALED.0.package_in("redone");
    redone.ask("verify", &["--trust", "keys/signer.crt", "--plan-digest", text(&original["plan_digest"])]).exits(0);
    redone.checks(&["--head", text(&original["ledger"]["head"])]).fails("ledger head", "", "");

    let forgery = copy();
    forgery.write(REPORT, std::fs::read(redone.path(REPORT)).unwrap());
    resealed(&forgery).passes("report signature").fails("results", REPORT, "");
}

#[test]
fn another_plan_is_caught_by_its_digest() {
    let package = SEALED.0.package();
    package.checks(&["--plan-digest", &sha256("another plan")]).fails("plan digest", "", "");
    package.ask("verify", &["--plan-digest", &text(&package.results()["plan_digest"])[..12]]).exits(2);
}

#[test]
fn unknown_rules_are_a_failure_to_verify_and_not_a_forgery() {
    let forgery = copy();
    forgery.edit_entries(|entries| entries[0]["body"]["rules"] = json!(999)).rechain();
    caught(&forgery, LEDGER);
    forgery.reseal().verify().exits(1).names("rules 999");
}

#[test]
fn a_zip_verifies_as_its_folder_does() {
    let changed = copy();
    changed.replace(RESULTS, "not-ready", "ready");
    for (forgery, prefix, code) in [(copy(), "", 0), (copy(), "evidence/", 0), (changed, "", 3)] {
        let package = forgery.package();
        let mut zip = zip::ZipWriter::new(std::fs::File::create(package.scratch.path("package.zip")).unwrap());
        for (name, bytes) in files(&package.folder) {
            zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap();
        assert_eq!(package.scratch.huntproof(&["verify", "package.zip"]).exits(code).stdout, package.verify().stdout);
    }
}

#[test]
fn trace_report_and_run_refuse_a_package_that_does_not_verify() {
    let forgery = copy();
    let package = forgery.replace(RESULTS, "not-ready", "ready").reseal().package();
    package.ask("trace", &["verdict"]).exits(3);
    package.ask("report", &["--out", "copy.pdf"]).exits(3);
    assert!(!package.scratch.path("copy.pdf").exists());
    SEALED
        .0
        .huntproof(&RUN.map(|word| if word == "package" { package.folder.to_str().unwrap() } else { word }))
        .exits(3);
}
