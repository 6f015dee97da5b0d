//! A program as the subject.

use serde_json::{Value, json};

use super::{Running, example, plan_for, run, until};
use crate::support::plans::{hunt, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files_holding, read, repository, text};

/// A shell loop around `body`, which has the request in `$line`, and `say FIELDS` to reply with.
pub fn agent(body: &str, changes: Value, cases: &[Value]) -> Scratch {
    let script = format!(
        r#"say() {{ printf '{{"id": "%s", %s}}\n' "$id" "$1"; }}
        while read -r line; do id=${{line#*\"id\":\"}}; id=${{id%%\"*}}; {body}
        done"#
    );
    let scratch = Scratch::with_plan(&plan_for(json!({"kind": "command", "command": "sh agent.sh"}), changes), cases);
    scratch.write("agent.sh", script);
    scratch
}

#[test]
fn a_child_that_crashes_hangs_chatters_or_floods_has_its_outcome_and_the_run_goes_on() {
    let body = r#"case $line in
        *case-0*) echo "no memory" >&2; exit 3;;
        *case-1*) (trap ': >ended; exit' TERM; sleep 600 & wait) & read -r _;;
        *case-2*) head -c 5000000 /dev/zero;;
        *case-3*) say '"outcome": "refused"';;
        *case-4*) [ -e tried ] && say '"answer": "network"' || { : >tried; say '"error": "busy", "retry_after": 0.1'; };;
        *) echo "thinking..."; say '"text": "So: {\"answer\": \"network\"}"';;
    esac"#;
    let package =
        agent(body, json!({"concurrency": 1, "subject": {"retries": 1, "timeout_seconds": 5}}), &vector_hunts(6))
            .seal();
    let outcomes = json!({"answered": 2, "refused": 1, "truncated": 2, "unreachable": 1});
    assert_eq!((&package.figure("hunt.direct")["outcomes"], package.value("hunt.direct")), (&outcomes, 0.333333));
    assert!(text(&package.entries("gap")[0]["body"]["cause"]).contains("no memory"));
    assert!(package.scratch.path("ended").exists(), "a timeout must also end what the child started");
    package.verify().exits(0);
}

#[test]
fn a_program_that_cannot_be_tested_pauses_the_run_and_says_why() {
    for (body, cause) in [
        (r#"echo '{"answer": "network"}'"#, "`id`"),
        (r#"say '"error": "the licence has run out", "pause": true'"#, "the licence has run out"),
        ("echo 'ImportError: no module' >&2; exit 1", "ImportError: no module"),
    ] {
        let scratch = agent(body, json!({"subject": {"retries": 0}}), &vector_hunts(2));
        scratch.run().exits(4).says(cause);
        assert!(scratch.package().entries("end").is_empty());
    }
    agent("", json!({"subject": {"command": ["./absent"]}}), &vector_hunts(1)).run().exits(4).names("./absent");
}

#[test]
fn a_child_gets_only_the_named_variables_and_what_it_echoes_of_them_reaches_no_file() {
    let body = r#"[ -e tried ] || { : >tried; echo "bad key $AGENT_TOKEN" >&2; exit 1; }; say "\"answer\": [\"$AGENT_TOKEN $REGION [$OURS]\"]""#;
    let scratch = agent(
        body,
        json!({"subject": {"env": ["AGENT_TOKEN", "REGION"]}}),
        &[hunt("echo", json!({"malware": ["Emotet"]}))],
    );
    let variables = [("AGENT_TOKEN", "tok-0123456789"), ("REGION", "north-central"), ("OURS", "signing-key")];
    Ended::of(run(&scratch).envs(variables)).exits(0).never_says("0123456789");
    assert!(text(&scratch.package().entries("reply")[0]["body"]["raw"]).contains("[secret] north-central []"));
    assert!(text(&scratch.package().entries("retry")[0]["body"]["cause"]).contains("bad key [secret]"));
    assert_eq!(files_holding(scratch.root(), "0123456789"), [""; 0]);
}

#[test]
fn ctrl_c_keeps_the_call_in_flight_and_prints_the_command_that_resumes() {
    let body = r#"echo >>calls; until [ -e go ]; do sleep 0.05; done; say '"answer": "network"'"#;
    let scratch = agent(body, json!({"concurrency": 1}), &vector_hunts(3));
    let mut running = Running::start(&mut run(&scratch));
    until(|| scratch.path("calls").exists());
    running.interrupt();
    std::io::Read::read_exact(running.child().stderr.as_mut().unwrap(), &mut [0; 8]).unwrap();
    scratch.write("go", "");
    running.end().pauses();
    assert_eq!(scratch.package().ledger().pop().unwrap()["kind"], "pause");
    assert_eq!(scratch.package().entries("reply").len(), 1);
    assert_eq!((scratch.seal().value("hunt.direct"), read(scratch.path("calls")).len()), (1.0, 3));
}

#[test]
#[ignore = "needs Python"]
fn the_example_agent_in_python_runs_from_the_example_and_from_init() {
    let scratch = example("command", "");
    scratch.write("agents/command_agent.py", read(repository("examples/agents/command_agent.py")));
    let package = scratch.seal();
    assert_eq!((&package.results()["run"]["outcomes"], package.entries("query").len()), (&json!({"answered": 3}), 3));
    scratch.huntproof(&["init", "new", "--subject", "command", "--use", "screen"]).exits(0);
    scratch
        .write("new/plan.yaml", read(scratch.path("new/plan.yaml")).replace("generate: {", "generate: {events: 500, "));
    scratch.huntproof(&["check", "new/plan.yaml", "--probe"]).exits(0).names("answered");
}
