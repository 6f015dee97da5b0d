//! Bad input gives exit 2 with the file, line, cause and remedy, before any call is made or file is written.

use serde_json::json;

use crate::support::mock::{Mock, Response};
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::{Ended, RUN, Scratch};
use crate::support::{files, read};

const CASE: &str = "format: 1\nid: one\nkind: hunt\ntext: A flaw.\nkey:\n  scope: changed\n";

struct Bench {
    scratch: Scratch,
    mock: Mock,
}

impl Bench {
    fn new() -> Self {
        let mock = Mock::serve(|_| Response::answer("network"));
        Self { scratch: Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &vector_hunts(1)), mock }
    }

    /// Seven lines, so that whatever is added starts on line 8.
    fn plan(&self) -> String {
        let url = self.mock.url();
        format!("format: 1\nsuites:\n  - path: cases\nsubject:\n  kind: openai\n  url: {url}\n  model: mock-1\n")
    }

    #[track_caller]
    fn refuses(&self, arguments: &[&str], place: &str, facts: &str) -> Ended {
        let before = files(self.scratch.root());
        let ended = self.scratch.huntproof(arguments).exits(2).at(place).names(facts).says("help: ");
        assert_eq!((self.mock.calls(), ended.stdout.as_str()), (0, ""));
        assert!(files(self.scratch.root()) == before, "a file was written");
        ended
    }
}

#[test]
fn a_bad_plan_is_refused_at_its_line() {
    let bench = Bench::new();
    let added = |lines: &str| bench.plan() + lines + "\n";
    let changed = |old: &str, new: &str| bench.plan().replace(old, new);
    bench.scratch.write("plan.yaml", added("trials: 2\nhunt:\n  tasks: [attack_vector]"));
    bench.scratch.huntproof(&["check", "plan.yaml"]).exits(0);
    for (plan, line, facts) in [
        (added("trails: 2"), 8, "trails"),
        (added("  max_token: 5"), 8, "max_token"),
        (added("trials: many"), 8, ""),
        (added("trials: 0"), 8, "trials 1 100"),
        (added("format: 1"), 8, "format"),
        (added("intended_use: everything"), 8, "triage"),
        (added("gates: []"), 8, "gates intended_use"),
        (added("gates:"), 8, "gates intended_use"),
        (
            added("gates:\n  - {figure: investigation.mis_rate, at_most: 0.1}"),
            9,
            "investigation.mis_rate investigation.miss_rate",
        ),
        (added("gates:\n  - {figure: hunt.guided, at_least: 70}"), 9, "hunt.guided 0 1"),
        (added("gates:\n  - {figure: hunt.guided}"), 9, "at_least"),
        (added("gates:\n  - {figure: baseline.hunt, at_least: 0.1}"), 9, "baseline.hunt"),
        (added("hunt:\n  tasks: [tpts]"), 9, "tpts ttps"),
        (added("hunt:\n  tasks: [ttps]"), 9, ""),
        (added("hunt:\n  strategies: [repaired]"), 9, "repaired guided"),
        (added("budget: {cost: 5}"), 8, "prices"),
        (changed("format: 1", "format: 2"), 1, "format"),
        (changed("path: cases", "path: nowhere"), 3, "nowhere"),
        (changed("path: cases", "generate: {hunts: 1}"), 3, "`seed`"),
        (changed("kind: openai", "kind: opnai"), 5, "openai"),
        (changed("http://", "ftp://"), 6, "http"),
    ] {
        bench.scratch.write("plan.yaml", plan);
        bench.refuses(&RUN, &format!("plan.yaml:{line}"), facts);
    }
    bench.refuses(&["check", "plan.yaml", "--probe"], "plan.yaml:6", "http");
    bench.refuses(&["check", "missing.yaml"], "missing.yaml", "");
}

#[test]
fn a_credential_in_a_plan_is_refused_without_being_shown() {
    let bench = Bench::new();
    for (plan, line) in [
        (bench.plan() + "  api_key_env: sk-0123456789\n", 8),
        (bench.plan() + "  api_key: sk-0123456789\n", 8),
        (bench.plan() + "  extra: {api_key: sk-0123456789}\n", 8),
    ] {
        bench.scratch.write("plan.yaml", plan);
        bench.refuses(&RUN, &format!("plan.yaml:{line}"), "api_key_env").never_says("0123456789");
    }
    bench.scratch.write("plan.yaml", bench.plan() + "  api_key_env: MOCK_KEY_THAT_IS_UNSET\n");
    bench.scratch.run().exits(2).names("api_key_env");
    assert_eq!(bench.mock.calls(), 0);
    let mut probe = bench.scratch.command(&["check", "plan.yaml", "--probe"]);
    Ended::of(probe.env("MOCK_KEY_THAT_IS_UNSET", "sk-0123456789")).exits(0);
}

#[test]
fn a_bad_case_is_refused_at_its_line() {
    let bench = Bench::new();
    for (old, new, line, facts) in [
        ("scope: changed", "scop: changed", 6, "scop scope"),
        ("scope: changed", "scope: wide", 6, "unchanged"),
        ("scope: changed", "severity: 11", 6, "severity 0 10"),
        ("scope: changed", "malware:", 6, "malware []"),
        ("scope: changed", "patch: function f() {}", 6, "scoring.tests"),
        ("scope: changed", "scope: changed\n  scope: unchanged", 7, "scope"),
        ("text: A flaw.", "text: ' '", 4, "`text`"),
        ("text: A flaw.", "txt: A flaw.", 4, "txt"),
        ("kind: hunt", "kind: quiz", 3, "hunt"),
        ("id: one", "id: case-0", 2, "case-0"),
    ] {
        bench.scratch.write("cases/one.yaml", CASE.replace(old, new));
        bench.refuses(&RUN, &format!("cases/one.yaml:{line}"), facts);
    }
}

#[test]
fn all_bad_cases_are_reported_in_one_pass() {
    let bench = Bench::new();
    bench.scratch.write("cases/cases.jsonl", format!("{}\n\n{{\"format\": 1,\n", vector_hunts(1)[0]));
    bench.scratch.write("cases/one.yaml", CASE.replace("changed", "wide"));
    for command in [&RUN[..], &["suite", "lint", "cases"]] {
        bench.refuses(command, "cases/cases.jsonl:3", "").at("cases/one.yaml:6");
    }
}

#[test]
fn a_bad_key_or_certificate_is_refused() {
    let bench = Bench::new();
    bench.scratch.huntproof(&["keygen", "--name", "Other", "--out", "other"]).exits(0);
    bench.scratch.write("notes.txt", "No PEM here.\n");
    let key = read(bench.scratch.path("keys/signer.key"));
    let secret = key.lines().nth(2).unwrap();
    bench.scratch.write("cut.key", key.replace(key.lines().nth(1).unwrap(), "AAAA"));
    for (key, certificate, place, facts) in [
        ("missing.key", "keys/signer.crt", "missing.key", ""),
        ("notes.txt", "keys/signer.crt", "notes.txt:1", "PEM"),
        ("cut.key", "keys/signer.crt", "cut.key:1", ""),
        ("keys/signer.crt", "keys/signer.key", "keys/signer.crt:1", "signer.key"),
        ("keys/signer.key", "notes.txt", "notes.txt:1", "PEM"),
        ("keys/signer.key", "other/signer.crt", "other/signer.crt:1", "keys/signer.key"),
    ] {
        bench.refuses(&["run", "plan.yaml", "--key", key, "--cert", certificate], place, facts).never_says(secret);
    }
}

#[test]
fn nothing_is_ever_overwritten() {
    let bench = Bench::new();
    bench.scratch.write("package/data/ledger.jsonl", "Somebody's notes.\n");
    bench.scratch.write("file", "Kept.");
    for out in ["package", "cases", "file"] {
        bench.refuses(&["run", "plan.yaml", "--out", out], out, "");
    }
    bench.refuses(&["suite", "generate", "--seed", "s", "--hunts", "1", "--out", "cases"], "cases", "");
    bench.refuses(&["keygen", "--name", "Again", "--out", "keys"], "keys/signer.key", "");
    bench.refuses(&["init", "--subject", "baseline"], "./plan.yaml", "");
    bench.refuses(&["report", "package", "--out", "file"], "file", "");
    bench.refuses(&["demo", "--out", "cases"], "cases", "");
}

#[test]
fn a_path_that_is_no_package_is_bad_input_and_not_a_forgery() {
    let bench = Bench::new();
    for path in ["missing", "plan.yaml"] {
        bench.refuses(&["verify", path], path, "");
    }
}
