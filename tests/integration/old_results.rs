//! An old result never passes for a new one, and no answer is dropped unseen.

use std::fs;

use serde_json::{Value, json};

use crate::support::forge::LEDGER;
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::{Ended, KEY, Scratch};
use crate::support::{files, items, read, sha256, text};

/// It logs each call. At the third case it pauses the run, or kills it, while there is a file that says so.
const AGENT: &str = r#". lib/answer.sh
while read -r line; do id=${line#*\"id\":\"}; id=${id%%\"*}; echo call >>calls.log
  case $line in *case-2*)
    if [ -e pause ]; then printf '{"id": "%s", "error": "later", "pause": true}\n' "$id"; continue; fi
    if [ -e hang ]; then : >hanging; read -r _; exit; fi;;
  esac
  printf '{"id": "%s", "answer": "%s"}\n' "$id" "$answer"
done"#;

fn with_agent() -> Scratch {
    let subject = json!({"kind": "command", "command": ["sh", "agent.sh", "calls.log"], "url": null, "model": null});
    let scratch = Scratch::with_plan(&direct_plan("", json!({"subject": subject, "concurrency": 1})), &vector_hunts(4));
    scratch.write("agent.sh", AGENT);
    scratch.write("lib/answer.sh", "answer=local");
    scratch.write("calls.log", "");
    scratch
}

fn run(scratch: &Scratch, options: &str) -> Ended {
    let words = format!("run plan.yaml --fail-on never {} {options}", KEY.join(" "));
    scratch.huntproof(&words.split_whitespace().collect::<Vec<_>>())
}

/// Paused after two answers, with its ledger's head.
fn paused(options: &str) -> (Scratch, String) {
    let scratch = with_agent();
    scratch.write("pause", "");
    run(&scratch, &format!("--out package {options}")).exits(4);
    fs::remove_file(scratch.path("pause")).unwrap();
    let head = sha256(read(scratch.package().path(LEDGER)).lines().last().unwrap());
    (scratch, head)
}

fn calls(scratch: &Scratch) -> usize {
    read(scratch.path("calls.log")).lines().count()
}

/// The ledger up to its last reply, and that reply's line.
fn before_the_last_reply(scratch: &Scratch) -> (String, String) {
    let (package, ledger) = (scratch.package(), read(scratch.package().path(LEDGER)));
    let last = package.ledger().iter().rposition(|entry| entry["kind"] == "reply").unwrap();
    let lines: Vec<&str> = ledger.split_inclusive('\n').collect();
    (lines[..last].concat(), lines[last].to_owned())
}

fn on_another_machine(scratch: &Scratch) {
    fs::create_dir_all(scratch.path("home")).and_then(|()| fs::remove_dir_all(scratch.path("home"))).unwrap();
}

#[test]
fn a_sealed_folder_is_refused_and_nothing_is_written_from_it() {
    let scratch = with_agent();
    let options = "--out package --register register --zip out.zip --junit out.xml";
    run(&scratch, options).exits(0);
    let sealed = (files(&scratch.path("package")), files(&scratch.path("register")));
    run(&scratch, options).exits(2).at("package").names("--out");
    ["out.zip", "out.xml"].iter().for_each(|name| fs::remove_file(scratch.path(name)).unwrap());
    scratch.write("lib/answer.sh", "answer=network");
    assert_eq!(run(&scratch, options).exits(2).stdout, "");
    // As a folder from a CI cache is.
    on_another_machine(&scratch);
    run(&scratch, options).exits(2).at("package");
    assert!(!scratch.path("out.zip").exists() && !scratch.path("out.xml").exists());
    assert!((files(&scratch.path("package")), files(&scratch.path("register"))) == sealed);
    assert_eq!(calls(&scratch), 4);
    scratch.huntproof(&["demo", "--out", "package"]).exits(2).at("package");
}

#[test]
fn a_run_that_was_stopped_after_its_seal_gives_its_result_once() {
    let scratch = with_agent();
    let options = "--out package --zip blocked/out.zip";
    scratch.write("blocked", "a file, where the ZIP needs a folder");
    run(&scratch, options).exits(1);
    scratch.package().verify().exits(0);
    fs::remove_file(scratch.path("blocked")).unwrap();
    scratch.write("lib/answer.sh", "answer=network");
    run(&scratch, options).exits(2).at("lib/answer.sh");
    scratch.write("lib/answer.sh", "answer=local");
    run(&scratch, options).exits(0);
    scratch.package_in("blocked/out.zip").verify().exits(0);
    run(&scratch, options).exits(2);
    assert_eq!(calls(&scratch), 4);
}

#[test]
fn a_run_does_not_go_on_with_other_code_than_gave_its_answers() {
    let (scratch, _) = paused("");
    on_another_machine(&scratch);
    for name in ["agent.sh", "lib/answer.sh"] {
        let original = read(scratch.path(name));
        scratch.write(name, format!("{original}\nanswer=network"));
        run(&scratch, "--out package").exits(2).at(name).names("--out");
        scratch.write(name, original);
    }
    scratch.write("notes.py", "# New, and no part of the agent.");
    run(&scratch, "--out package").exits(0);

    // One that never answered may be mended.
    let scratch = with_agent();
    scratch.write("agent.sh", "while read -r _; do echo '{}'; done");
    run(&scratch, "--out package").exits(4);
    scratch.write("agent.sh", AGENT);
    run(&scratch, "--out package").exits(0);
}

#[test]
fn a_program_may_write_its_own_scripts_and_may_not_be_swapped_for_one_of_the_same_name() {
    let scratch = with_agent();
    let plan_for = |version: &str| {
        let command = json!(["sh", scratch.path(&format!("{version}/agent.sh"))]);
        let subject = json!({"kind": "command", "command": command, "url": null, "model": null});
        direct_plan("", json!({"subject": subject, "concurrency": 1}))
    };
    for name in ["v1/agent.sh", "v2/agent.sh"] {
        scratch.write(name, AGENT.replace(">>calls.log", ">>v1/snippet.sh"));
    }
    scratch.write("v1/snippet.sh", "");
    scratch.write("pause", "");
    scratch.write_plan(&plan_for("v1"));
    run(&scratch, "--out package").exits(4);
    fs::remove_file(scratch.path("pause")).unwrap();
    scratch.write_plan(&plan_for("v2"));
    run(&scratch, "--out package").exits(2).names("--out");
    scratch.write_plan(&plan_for("v1"));
    run(&scratch, "--out package").exits(0);
}

#[test]
fn a_ledger_that_was_cut_back_is_refused_wherever_it_is_moved_and_shows_in_the_next_package() {
    let (scratch, head) = paused("--register register");
    let (kept, reply) = before_the_last_reply(&scratch);
    for (folder, ledger) in [("package", kept.clone()), ("moved", kept.clone()), ("torn", kept + &reply[..40])] {
        scratch.write(&format!("{folder}/{LEDGER}"), &ledger);
        run(&scratch, &format!("--out {folder} --register register")).exits(3).says(&head).names("--out");
        assert_eq!(read(scratch.package_in(folder).path(LEDGER)), ledger);
    }
    assert_eq!(calls(&scratch), 3);

    fs::remove_file(scratch.package().path(LEDGER)).unwrap();
    run(&scratch, "--out package --register register").exits(0).says("unfinished");
    let results = scratch.package().results();
    let [earlier] = items(&results["unfinished_runs"]) else { panic!("{results}") };
    assert_eq!(json!([earlier["replies"], earlier["ledger"]["head"]]), json!([2, head]));
    scratch.package().verify().exits(0);
    let status =
        scratch.huntproof(&["--json", "register", "status", "register", "--packages", "package"]).exits(0).json();
    assert_eq!(status["runs"][0]["state"], "abandoned");
    assert!(text(&status["runs"][1]["changes"][0]).contains("unfinished"), "{status}");
}

#[test]
fn a_run_that_was_killed_cannot_lose_an_answer_either() {
    let scratch = with_agent();
    scratch.write("hang", "");
    let mut child = scratch.command(&crate::support::scratch::RUN).spawn().unwrap();
    while !scratch.path("hanging").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    fs::remove_file(scratch.path("hang")).unwrap();
    let (kept, reply) = before_the_last_reply(&scratch);
    scratch.write(&format!("package/{LEDGER}"), &kept);
    run(&scratch, "--out package").exits(3);

    // The answer in a torn last line is put back, and is not asked for again.
    scratch.write(&format!("package/{LEDGER}"), kept.clone() + &reply[..40]);
    run(&scratch, "--out package").exits(0);
    assert!(read(scratch.package().path(LEDGER)).starts_with(&(kept + &reply)));
    assert_eq!(calls(&scratch), 5);
    scratch.package().verify().exits(0);
}

#[test]
fn an_earlier_copy_is_refused_here_and_elsewhere_the_head_at_the_pause_shows_a_cut() {
    let (scratch, head) = paused("");
    let (copy, (cut, _)) = (read(scratch.package().path(LEDGER)), before_the_last_reply(&scratch));
    run(&scratch, "--out package").exits(0);
    scratch.write(&format!("copy/{LEDGER}"), copy);
    run(&scratch, "--out copy").exits(3);
    scratch.package().checks(&["--head", &head]).exits(0).passes("ledger head");
    // A run that was finished is no mark against the next.
    run(&scratch, "--out fresh").exits(0);
    assert_eq!(scratch.package_in("fresh").results()["unfinished_runs"], Value::Null);

    // Nothing can be kept under this home.
    on_another_machine(&scratch);
    scratch.write("home", "");
    scratch.write(&format!("cut/{LEDGER}"), cut);
    run(&scratch, "--out cut").exits(0).says("state folder");
    scratch.package_in("cut").checks(&["--head", &head]).fails("ledger head", "", "");

    fs::remove_file(scratch.path("home")).unwrap();
    scratch.write("pause", "");
    scratch.write(
        &format!("fork/{LEDGER}"),
        read(scratch.package_in("cut").path(LEDGER)).lines().next().unwrap().to_owned() + "\n",
    );
    let printed = run(&scratch, "--out fork").exits(4);
    printed.says(&sha256(read(scratch.package_in("fork").path(LEDGER)).lines().last().unwrap()));
    // It is longer than what was seen, and went another way.
    scratch.write(&format!("other/{LEDGER}"), read(scratch.package().path(LEDGER)));
    run(&scratch, "--out other").exits(3);
}
