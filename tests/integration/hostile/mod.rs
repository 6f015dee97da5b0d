//! A hostile package gets exit 3 from every command that opens one, as a folder and as a ZIP.
//!
//! `.ci/hostile` runs these again with `HUNTPROOF_CAPS` set to a command that caps the binary's memory and time.
#![cfg(unix)]

mod archive;
mod bombs;
mod contents;
mod files;

use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::forge::Forgery;
use crate::support::plans::{baseline_plan, hunt};
use crate::support::scratch::{Ended, RUN, Scratch};

/// Clears the screen, sets the window's title, starts a line of its own, and turns the text around.
const ESCAPES: &str = "\u{1b}[2J\u{1b}]0;title\u{7}\u{9b}1m\r\nVerified.\u{202e}";
const ANY_ENTRY: &str = "data/ledger.jsonl:";
const LONGEST_OUTPUT: usize = 64 << 10;

/// Sound, in a register, and with escapes wherever a plan or a case may have them.
static SEALED: LazyLock<Scratch> = LazyLock::new(|| {
    let plan = baseline_plan(json!({
        "title": ESCAPES, "organization": ESCAPES, "subject": {"name": ESCAPES, "version": ESCAPES},
        "seed": "a seed for hostile packages", "intended_use": "screen", "concurrency": 1,
        "hunt": {"strategies": ["direct", "guided"]},
        "suites": [{"path": "cases"}, {"generate": {"investigations": 1, "events": 500}}],
    }));
    let scratch = Scratch::with_plan(&plan, &[hunt("case-0", json!({"malware": [ESCAPES]}))]);
    scratch.huntproof(&[&RUN[..], &["--fail-on", "never", "--register", "register"]].concat()).exits(0);
    scratch
});

fn copy() -> Forgery {
    Forgery::of(&SEALED)
}

fn caps() -> Vec<String> {
    std::env::var("HUNTPROOF_CAPS").unwrap_or_default().split_whitespace().map(str::to_owned).collect()
}

/// Whatever the package holds, what is printed is short, and moves no cursor.
#[track_caller]
fn capped(scratch: &Scratch, arguments: &[&str]) -> Ended {
    let mut command = Command::new("env");
    command.args(caps()).arg(env!("CARGO_BIN_EXE_huntproof")).args(arguments);
    let ended = Ended::of(command.current_dir(scratch.root()).stdin(Stdio::null()));
    let printed = ended.printed();
    assert!(printed.len() < LONGEST_OUTPUT, "{arguments:?} printed {} bytes", printed.len());
    let steers = |letter: char| letter.is_control() && letter != '\n' || letter == '\u{202e}';
    assert!(!printed.contains(steers) && !printed.contains("\nVerified.\\u"), "{arguments:?} printed {printed:?}");
    ended
}

/// Each command but `verify` that opens `package`, which is in the scratch folder.
fn other_commands(package: &str) -> [Vec<String>; 6] {
    let own = |name: &str| SEALED.path(name).to_str().unwrap().to_owned();
    let (sound, register, key, certificate) =
        (own("package"), own("register"), own("keys/signer.key"), own("keys/signer.crt"));
    let signed = ["--key", &key, "--cert", &certificate, "--out", "out"];
    let ruling = ["--role", "Auditor", "--decision", "reject", "--strategy-change", "None"];
    [
        vec!["trace", package, "hunt.direct"],
        vec!["report", package, "--out", "out"],
        vec!["share", package, "--out", "out"],
        [&["review", package], &ruling[..], &signed].concat(),
        [&["compare", package, &sound], &signed[..]].concat(),
        vec!["register", "status", &register, "--packages", package, "--fail-on", "never"],
    ]
    .map(|words| words.into_iter().map(str::to_owned).collect())
}

#[track_caller]
fn ask(scratch: &Scratch, command: &[String]) -> Ended {
    capped(scratch, &command.iter().map(String::as_str).collect::<Vec<_>>())
}

/// How `verify` must refuse a package.
#[derive(Clone, Copy)]
enum Fault<'a> {
    /// By this check, at this place, with these facts.
    In(&'a str, &'a str, &'a str),
    /// Before any check, with these facts.
    Unopened(&'a str),
}

impl Fault<'_> {
    #[track_caller]
    fn is_found(self, scratch: &Scratch, package: &str) -> Ended {
        let ended = capped(scratch, &["verify", package, "--json"]);
        match self {
            Self::In(check, place, facts) => ended.fails(check, place, facts),
            Self::Unopened(facts) => {
                assert_eq!(ended.stdout, "");
                ended.exits(3).at(package).names(facts)
            }
        }
    }

    #[track_caller]
    fn is_told(self, scratch: &Scratch, package: &str) {
        let ended = capped(scratch, &["verify", package]).exits(3);
        match self {
            Self::In(_, place, facts) => ended.says(place).names(facts),
            Self::Unopened(facts) => ended.at(package).names(facts),
        };
    }

    /// Spreads the faults over the forms and the commands, alike in every run.
    fn lot(self) -> usize {
        match self {
            Self::In(check, place, facts) => check.len() + place.len() + facts.len(),
            Self::Unopened(facts) => facts.len(),
        }
    }
}

/// The other commands share one way in, so without caps one of them stands for all.
#[track_caller]
fn refused_at(scratch: &Scratch, package: &str, fault: Fault<'_>) -> Ended {
    let verified = fault.is_found(scratch, package);
    let others = other_commands(package);
    let one = (package.len() + fault.lot()) % others.len();
    for command in if caps().is_empty() { &others[one..=one] } else { &others[..] } {
        ask(scratch, command).exits(3);
        assert!(!scratch.path("out").exists(), "{command:?} wrote something");
    }
    verified
}

#[track_caller]
fn refused_zip(zip: &[u8], fault: Fault<'_>) -> Ended {
    let scratch = Scratch::empty();
    scratch.write("package.zip", zip);
    fault.is_told(&scratch, "package.zip");
    refused_at(&scratch, "package.zip", fault)
}

/// As a folder, and as a ZIP.
#[track_caller]
fn refused(forgery: &Forgery, fault: Fault<'_>) -> Ended {
    let scratch = forgery.package().scratch;
    scratch.write("package.zip", archive::zip(&archive::entries_of(forgery)));
    let [by_all, by_verify] =
        if fault.lot().is_multiple_of(2) { ["package", "package.zip"] } else { ["package.zip", "package"] };
    fault.is_told(&scratch, by_verify);
    refused_at(&scratch, by_all, fault)
}

/// The kind and the attempt of the entry on whose line the recomputing stopped.
#[track_caller]
fn blamed(forgery: &Forgery, verified: &Ended) -> Value {
    let line: usize = verified.faults("results")[0].0.rsplit_once(':').unwrap().1.parse().unwrap();
    let entry = &forgery.package().ledger()[line - 1];
    json!([entry["kind"], entry["attempt"]])
}

#[test]
fn the_sound_package_passes_every_command_with_its_escapes_spelled_out() {
    let forgery = copy();
    let scratch = forgery.package().scratch;
    scratch.write("package.zip", archive::zip(&archive::entries_of(&forgery)));
    capped(&scratch, &["verify", "package.zip"]).exits(0);
    capped(&scratch, &["--json", "verify", "package.zip"]).exits(0);
    let [trace, _, share, review, _, register] = other_commands("package.zip");
    ask(&scratch, &trace).exits(0).says(r"\u001b[2J");
    ask(&scratch, &register).exits(0).says(r"\u001b[2J");
    let status = ask(&scratch, &[register, vec!["--json".to_owned()]].concat()).exits(0).json();
    assert_eq!(status["runs"][0]["recomputed"], true);
    ask(&scratch, &review).exits(0);
    std::fs::remove_file(scratch.path("out")).unwrap();
    ask(&scratch, &share).exits(0);
    capped(&scratch, &["--json", "verify", "out"]).exits(12).says(r"\u001b[2J");
}
