//! Runs that are given a hard time: a server that often fails, kills at any moment, and a disk that fills.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::{Running, run, scores, until};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files, number, sha256};

/// Right on some cases and wrong on others, so that a reply that is lost or misplaced moves the figures.
fn steady(chat: &Chat) -> Response {
    Response::answer(if sha256(chat.prompt()).as_str() < "a" { "network" } else { "local" })
}

fn clean_run(cases: &[Value]) -> Value {
    let mock = Mock::serve(steady);
    json!(scores(&Scratch::with_plan(&direct_plan(&mock.url(), json!({})), cases).seal()))
}

#[test]
fn two_thousand_calls_of_which_three_in_ten_fail_give_the_figures_of_a_clean_run() {
    let cases = vector_hunts(2000);
    let (trouble, told) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (server_trouble, server_told) = (trouble.clone(), told.clone());
    let mock = Mock::serve(move |chat| {
        let briefly = |response: Response| response.with_header("retry-after-ms", "5");
        let blocked = match server_trouble.load(Ordering::SeqCst) {
            0 if chat.number >= 500 => Some(Response::error(401, "Incorrect API key")),
            1 if chat.number >= 1500 => Some(Response::json(429, json!({"error": {"code": "insufficient_quota"}}))),
            _ => None,
        };
        server_told.fetch_add(usize::from(blocked.is_some()), Ordering::SeqCst);
        blocked.unwrap_or_else(|| match ChaCha8Rng::seed_from_u64(chat.number as u64).random_range(0..20) {
            0 => briefly(Response::error(429, "slow down")),
            1 => Response::error([500, 502, 503, 529][chat.number % 4], "busy"),
            2 => Response::HangUp,
            3 => Response::CutOff,
            4 => Response::Http { status: 200, headers: Vec::new(), body: r#"{"choices": [{"mess"#.to_owned() },
            5 => briefly(Response::json(200, json!({"choices": null, "error": {"code": 429}}))),
            _ => steady(chat),
        })
    });
    const WORKERS: usize = 64;
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": WORKERS})), &cases);
    for facts in ["401 api_key_env", "429 insufficient_quota"] {
        scratch.run().pauses().names(facts);
        assert!(told.swap(0, Ordering::SeqCst) <= WORKERS, "it is never retried, so the pause comes at once");
        trouble.fetch_add(1, Ordering::SeqCst);
    }
    let package = scratch.seal();
    let counts = &package.results()["run"];
    println!("{} calls, {counts}", mock.calls());
    assert_eq!(json!(scores(&package)), clean_run(&cases));
    assert_eq!([&counts["replies"], &counts["gaps"], &counts["pauses"]], [2000, 0, 2]);
    assert!((0.27..0.33).contains(&(number(&counts["retries"]) / (number(&counts["retries"]) + 2000.0))));
    package.verify().exits(0);
}

/// Checks a folder after each blow: its ledger only grows, and it verifies only with the right figures.
struct Witness<'a> {
    scratch: &'a Scratch,
    expected: Value,
    ledger: Vec<Value>,
}

impl Witness<'_> {
    fn is_sealed(&mut self) -> bool {
        let package = self.scratch.package();
        let ledger = package.ledger();
        assert!(ledger.starts_with(&self.ledger), "a recorded entry was lost");
        self.ledger = ledger;
        let verified = package.verify();
        assert!([Some(0), Some(2), Some(3)].contains(&verified.code), "{verified:?}");
        assert!(verified.code != Some(0) || json!(scores(&package)) == self.expected);
        verified.code == Some(0)
    }
}

#[test]
#[ignore = "seals twenty times over"]
fn fifty_kills_lose_no_recorded_reply_and_leave_no_package_that_verifies_wrongly() {
    const WORKERS: usize = 3;
    let (cases, mock) = (vector_hunts(400), Mock::serve(steady));
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": WORKERS})), &cases);
    let mut witness = Witness { scratch: &scratch, expected: clean_run(&cases), ledger: Vec::new() };
    let mut dice = ChaCha8Rng::seed_from_u64(5);
    let kill_when = |is_time: &dyn Fn() -> bool| {
        let mut running = Running::start(&mut run(&scratch));
        until(|| is_time() || running.child().try_wait().unwrap().is_some());
        running.child().kill().unwrap();
        running.end().code.is_none()
    };
    for _ in 0..30 {
        let moment = mock.calls() + dice.random_range(1..12);
        assert!(kill_when(&|| mock.calls() >= moment) && !witness.is_sealed());
    }
    let package = scratch.seal();
    assert!(witness.is_sealed() && mock.calls() <= cases.len() + 30 * WORKERS);
    assert_eq!(package.entries("reply").len(), cases.len());

    // Sealing is killed as each of its files appears, from a closed ledger or from what the last kill left.
    let mut names: Vec<String> = files(&package.folder).into_iter().map(|(name, _)| name).collect();
    names.retain(|name| name != "data/ledger.jsonl");
    let (calls, mut kills) = (mock.calls(), 0);
    while kills < 20 {
        if witness.is_sealed() || dice.random_bool(0.5) {
            names.iter().for_each(|name| drop(fs::remove_file(package.path(name))));
        }
        let missing: Vec<PathBuf> = names.iter().map(|name| package.path(name)).filter(|path| !path.exists()).collect();
        let awaited = &missing[dice.random_range(0..missing.len())];
        kills += usize::from(kill_when(&|| awaited.exists()));
    }
    // The last kill may have come just after the seal.
    if !witness.is_sealed() {
        scratch.seal();
    }
    assert!(witness.is_sealed() && mock.calls() == calls);
}

/// A small file system of the test's own.
struct Disk(PathBuf);

impl Disk {
    fn mount(&self, options: &str) {
        Ended::of(Command::new("mount").args(["-t", "tmpfs", "-o", options, "tmpfs"]).arg(&self.0)).exits(0);
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg(&self.0).status();
    }
}

#[test]
#[ignore = "mounts a file system, as root"]
fn a_disk_that_fills_while_calling_and_while_sealing_loses_no_recorded_reply() {
    const ENOSPC: i32 = 28;
    let (cases, mock) = (vector_hunts(100), Mock::serve(steady));
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": 2})), &cases);
    let mut witness = Witness { scratch: &scratch, expected: clean_run(&cases), ledger: Vec::new() };
    let disk = Disk(scratch.path("package"));
    fs::create_dir(&disk.0).unwrap();
    disk.mount("size=16k");
    let (mut kibibytes, mut while_calling, mut while_sealing) = (16, 0, 0);
    loop {
        let ended = Ended::of(&mut run(&scratch));
        if witness.is_sealed() {
            break;
        }
        ended.exits(1).says(&std::io::Error::from_raw_os_error(ENOSPC).to_string()).says("help: ");
        *if witness.ledger.last().unwrap()["kind"] == "close" { &mut while_sealing } else { &mut while_calling } += 1;
        kibibytes += kibibytes / 2;
        disk.mount(&format!("remount,size={kibibytes}k"));
    }
    println!("the disk filled {while_calling} times while calling, and {while_sealing} while sealing");
    assert!(while_calling >= 3 && while_sealing >= 2 && mock.calls() <= cases.len() + 2 * while_calling);
}
