//! What a program cannot read, what it still can, and that it does not outlive the run.
#![cfg(target_os = "linux")]

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use super::command::agent;
use super::{Running, alerts, run, until};
use crate::support::plans::{merged, vector_hunts};
use crate::support::read;
use crate::support::scratch::{Ended, KEY, Scratch};

const ANSWER: &str = r#"say '"answer": "network"'"#;

/// The command, on a system that refuses these calls: `unshare`, `landlock`, both or neither.
pub fn without(calls: &str, command: &Command) -> Command {
    const SCRIPT: &str = r#"
import ctypes, os, platform, struct, sys
numbers = {"unshare": {"x86_64": 272, "aarch64": 97}[platform.machine()], "landlock": 444}
steps = [(0x20, 0, 0, 0)]
for name in sys.argv[1].split():
    steps += [(0x15, 0, 1, numbers[name]), (6, 0, 0, 0x50001)]
steps.append((6, 0, 0, 0x7FFF0000))
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc, zero = ctypes.CDLL(None), ctypes.c_ulong(0)
assert libc.prctl(38, ctypes.c_ulong(1), zero, zero, zero) == 0
assert libc.prctl(22, ctypes.c_ulong(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[2], sys.argv[2:])
"#;
    let mut wrapped = Command::new("python3");
    wrapped.args(["-c", SCRIPT, calls]).arg(command.get_program()).args(command.get_args());
    wrapped.current_dir(command.get_current_dir().unwrap()).env_remove("CI");
    wrapped.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    wrapped
}

/// An agent that lists in `read` each of these paths from which it gets a byte, after it has done `first`.
fn reader(first: &str, paths: &str, changes: Value) -> Scratch {
    let body = format!(
        r#"{first}
        : >>read; for path in {paths}; do
            [ "$(head -c 1 "$path" 2>/dev/null | wc -c)" = 1 ] && echo "$path" >>read; done; {ANSWER}"#
    );
    agent(&body, merged(json!({"concurrency": 1}), changes), &vector_hunts(1))
}

fn was_read(scratch: &Scratch) -> Vec<String> {
    let mut paths: Vec<String> = read(scratch.path("read")).lines().map(str::to_owned).collect();
    paths.sort();
    paths.dedup();
    paths
}

#[test]
fn an_agent_reads_no_plan_case_package_register_or_key_by_either_means_and_keeps_all_else() {
    let first = r#"umount plan.yaml cases 2>/dev/null; ln plan.yaml second-name 2>/dev/null
        mkdir -p made; for new in new made/new "$HOME/new" "$TMPDIR/new"; do echo own >"$new"; done
        echo later >draft && mv draft own.txt; cp "$TMPDIR/new" from-tmp; cp "$HOME/new" from-home
        ours=$(cut -d' ' -f4 /proc/$PPID/stat); git show HEAD:plan.yaml >from-git 2>/dev/null"#;
    let paths = "plan.yaml ./cases/../plan.yaml link second-name from-git cases/cases.jsonl elsewhere/log.jsonl \
        old/plan.yaml.bak old/suite/copy.jsonl old/package/data/inputs/plan.json old/package.zip old/register/000001.json \
        $OUT/data/ledger.jsonl keys/signer.key moved/our.pem $HOME/.config/huntproof/signer.key \
        /proc/$ours/root$PWD/plan.yaml /proc/$ours/cwd/plan.yaml /proc/$ours/environ /proc/$PPID/cwd/plan.yaml \
        new made/new own.txt from-tmp from-home keys/signer.crt settings.yaml";
    let scratch = reader(first, paths, json!({"subject": {"env": ["OUT"]}}));
    let with_log = merged(alerts(1).remove(0), json!({"logs": [{"table": "t", "path": "logs/a.jsonl"}]}));
    scratch.write_cases(&[vector_hunts(1).remove(0), with_log]);
    for folder in ["cases/logs", "tmp", "moved"] {
        std::fs::create_dir_all(scratch.path(folder)).unwrap();
    }
    scratch.write("elsewhere/log.jsonl", "{\"host\": \"ws-1\"}\n");
    symlink("../../elsewhere/log.jsonl", scratch.path("cases/logs/a.jsonl")).unwrap();
    symlink("plan.yaml", scratch.path("link")).unwrap();
    scratch.write("own.txt", "first");
    scratch.write("settings.yaml", "format: 1\nsubject: mail\n");
    scratch.write("moved/our.pem", read(scratch.path("keys/signer.key")));
    scratch.write("old/plan.yaml.bak", read(scratch.path("plan.yaml")));
    scratch.write("old/suite/copy.jsonl", read(scratch.path("cases/cases.jsonl")));
    scratch.write("old/plan.yaml", "{format: 1, subject: {kind: baseline}, suites: [{path: ../cases}]}");
    let earlier = "run old/plan.yaml --out old/package --zip old/package.zip --register old/register --fail-on never";
    scratch.huntproof(&earlier.split(' ').collect::<Vec<_>>()).exits(0);
    let track = "git init -q && git add plan.yaml && git -c user.name=t -c user.email=t@example.com commit -qm t";
    Ended::of(Command::new("sh").args(["-c", track]).current_dir(scratch.root())).exits(0);

    for (refused, out) in [("", "one"), ("unshare", "two")] {
        let options = ["--key", "moved/our.pem", KEY[2], KEY[3], "--fail-on", "never"];
        let mut command = scratch.command(&[&["run", "plan.yaml", "--out", out], &options[..]].concat());
        Ended::of(&mut without(refused, command.env("OUT", out).env("TMPDIR", scratch.path("tmp")))).exits(0);
        let own = ["from-home", "from-tmp", "keys/signer.crt", "made/new", "new", "own.txt", "settings.yaml"];
        assert_eq!(was_read(&scratch), own, "without {refused}");
        for made in ["read", "new", "made/new", "from-tmp", "from-home", "home/new", "tmp/new"] {
            std::fs::remove_file(scratch.path(made)).unwrap();
        }
    }
}

#[test]
fn an_agent_inside_its_suite_works_and_a_trial_call_is_confined_unless_the_plan_says_not() {
    let paths = "plan.yaml cases/cases.jsonl cases/notes.txt keys/signer.key";
    let all = ["cases/cases.jsonl", "cases/notes.txt", "keys/signer.key", "plan.yaml"];
    for (confine, readable) in [(Value::Null, &["cases/notes.txt"][..]), (json!(false), &all)] {
        let scratch = reader("", paths, json!({"subject": {"command": "sh cases/agent.sh", "confine": confine}}));
        std::fs::rename(scratch.path("agent.sh"), scratch.path("cases/agent.sh")).unwrap();
        scratch.write("cases/notes.txt", "its own");
        scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(0);
        assert_eq!(was_read(&scratch), readable);
    }
}

#[test]
fn the_export_that_a_suite_came_from_is_hidden_and_the_suites_folder_can_still_be_written() {
    let changes = json!({"suites": [{"path": "imported"}]});
    let scratch = reader("echo own >imported/.cache", "closed.csv other.csv imported/.cache", changes);
    for name in ["closed.csv", "other.csv"] {
        scratch.write(name, "Title,Verdict\nA new service,malicious\nA backup,benign\n");
    }
    scratch
        .huntproof(&["suite", "import", "table", "closed.csv", "--key", "verdict=Verdict", "--out", "imported"])
        .exits(0);
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(0);
    assert_eq!(was_read(&scratch), ["imported/.cache", "other.csv"]);
}

#[test]
fn the_signing_key_in_a_variable_is_not_passed_on_and_a_suite_that_the_agent_moves_pauses_the_run() {
    let first = r#"printf %s "$SIGNER" >got; [ -e moved ] || { mv cases moved; exit 1; }"#;
    let scratch = reader(first, "got moved/cases.jsonl", json!({"subject": {"env": ["SIGNER"]}}));
    scratch.write("cases/notes.txt", "so that the folder is not hidden whole");
    let mut command = scratch.command(&["run", "plan.yaml", "--key-env", "SIGNER", KEY[2], KEY[3]]);
    Ended::of(command.env("SIGNER", read(scratch.path(KEY[1])))).exits(4).says("cases.jsonl");
    assert!(read(scratch.path("got")).is_empty() && !scratch.path("read").exists());
}

#[test]
fn no_process_of_an_agent_outlives_a_second_ctrl_c_or_any_other_end_of_the_run() {
    let body = r#"trap '' TERM HUP INT; sleep 300 & one=$!; setsid sh -c 'sleep 300 & echo $! >orphan'
        echo $$ $one $(cat orphan) >draft; mv draft processes; wait"#;
    for signal in ["INT", "TERM", "HUP", "KILL"] {
        let scratch = agent(body, json!({"concurrency": 1}), &vector_hunts(1));
        let mut running = Running::start(&mut run(&scratch));
        until(|| scratch.path("processes").exists());
        if signal == "INT" {
            running.interrupt();
            std::io::Read::read_exact(running.child().stderr.as_mut().unwrap(), &mut [0; 8]).unwrap();
        }
        let send = |signal: &str, to: &str| Command::new("sh").args(["-c", &format!("kill -{signal} {to}")]).output();
        send(signal, &running.child().id().to_string()).unwrap();
        running.child().wait().unwrap();
        let processes = read(scratch.path("processes"));
        let alive = || -> Vec<&str> {
            let runs = |id: &&str| std::fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|words| !words.is_empty());
            processes.split_whitespace().filter(runs).collect()
        };
        let mut tries = 0..2000;
        while !alive().is_empty() && tries.next().is_some() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let left = alive();
        left.iter().for_each(|id| drop(send("KILL", id)));
        assert_eq!((processes.split_whitespace().count(), left), (3, vec![]), "after {signal}");
    }
}

#[test]
fn the_ledger_the_results_and_the_report_name_the_weakest_means_of_a_run() {
    let body = format!(r#"[ -e go ] && {ANSWER} || say '"error": "not yet", "pause": true'"#);
    for (sittings, means, words) in
        [(&["unshare"][..], "landlock", "Landlock"), (&["unshare landlock", "unshare"], "none", "Nothing hid")]
    {
        let scratch = agent(&body, json!({}), &vector_hunts(1));
        for refused in &sittings[..sittings.len() - 1] {
            Ended::of(&mut without(refused, &run(&scratch))).exits(4);
            let checked = Ended::of(&mut without(refused, &scratch.command(&["check", "plan.yaml"])));
            checked.exits(0).says("signing keys");
        }
        scratch.write("go", "");
        Ended::of(&mut without("unshare", &run(&scratch))).exits(0);
        let package = scratch.package();
        assert_eq!(
            [&package.ledger()[0]["body"]["confinement"], &package.results()["subject"]["confinement"]],
            [means; 2]
        );
        let report = lopdf::Document::load(package.path("data/report.pdf")).unwrap();
        let printed = report.extract_text(&Vec::from_iter(report.get_pages().into_keys())).unwrap();
        assert!(printed.replace(char::is_whitespace, "").contains(&words.replace(" ", "")));
        package.verify().exits(0);
    }
}
