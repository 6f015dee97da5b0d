//! The steps of the workflow that we ship, run by a shell as GitHub Actions would.

use std::process::Command;

use serde_json::json;

use super::Bench;
use crate::support::scratch::Ended;
use crate::support::{items, read, read_yaml, repository, text};

/// Whether the job passed. A step with a status function in its `if` also runs after a failure.
fn job(bench: &Bench, number: usize, is_run: bool) -> bool {
    let (scratch, workflow) = (&bench.scratch, read_yaml(repository("examples/periodic/workflow.yml")));
    let binary = std::path::PathBuf::from(scratch.command(&[]).get_program());
    let program = format!("huntproof() {{ '{}' \"$@\"; }}\n", binary.display());
    let mut has_passed = true;
    for step in items(&workflow["jobs"]["validate"]["steps"]).iter().filter(|step| step["run"].is_string()) {
        let condition = step["if"].as_str().unwrap_or_default();
        if (has_passed || condition.contains("always()")) && (is_run || !condition.contains("IS_RUN")) {
            let mut shell = Command::new("bash");
            shell.args(["-e", "-c", &(program.clone() + text(&step["run"]))]).current_dir(scratch.root());
            shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", scratch.path("home"));
            shell.env("CI", "true").env("GITHUB_RUN_ID", number.to_string()).env("GITHUB_RUN_ATTEMPT", "1");
            let ended = Ended::of(shell.env("SIGNING_KEY", read(scratch.path("keys/signer.key"))));
            println!("{}: {}", step["name"], ended.printed());
            has_passed &= ended.code == Some(0);
        }
    }
    has_passed
}

#[test]
fn it_passes_only_while_the_latest_run_is_ready_and_keeps_the_evidence_either_way() {
    let bench = Bench::new();
    let scratch = &bench.scratch;
    let git = |script: &str| {
        Ended::of(
            Command::new("sh")
                .args(["-ec", script])
                .current_dir(scratch.root())
                .env_clear()
                .env("PATH", std::env::var_os("PATH").unwrap()),
        )
        .exits(0)
        .stdout
    };
    git(
        "git init -q -b main; git init -q --bare origin.git; git remote add origin origin.git; git config push.default current",
    );
    scratch.write("signer.crt", read(scratch.path("keys/signer.crt")));
    let mut seeds = std::collections::HashSet::new();
    // Neither of the first two has regressed, so only its verdict can fail the job.
    for (number, model, verdict) in
        [(1, "misses-16", "not-ready"), (2, "misses-4", "inconclusive"), (3, "misses-0", "ready")]
    {
        bench.write_plan(model, json!({"seed": "first", "nonce": "first"}));
        assert_eq!(job(&bench, number, true), verdict == "ready", "{verdict}");
        assert!(seeds.insert(read_yaml(scratch.path("plan.yaml"))["seed"].to_string()));
        assert_eq!(scratch.package_in("out/package").results()["verdict"], verdict);
        assert!(
            ["run.xml", "status.xml", "trend/data/report.pdf"]
                .iter()
                .all(|name| scratch.path("out").join(name).exists())
        );
        assert_eq!(git("git -C origin.git ls-tree -r main").lines().count(), 2 * number);
        // The weekly check, in a folder that still holds the last job's files.
        assert_eq!(job(&bench, number, false), verdict == "ready", "{verdict}, a week later");
        assert!(!scratch.path("out/package").exists());
    }
}
