//! The commands around a run, used as the manual says.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::analyst::{analyst, oracle, tasks};
use crate::support::forge::LEDGER;
use crate::support::mock::{ClosedPort, Response};
use crate::support::plans::{baseline_plan, direct_plan, hunt, varied_hunts, vector_hunts};
use crate::support::scratch::{Ended, RUN, Scratch};
use crate::support::{files, items, read, read_yaml, repository, sha256, text};

/// Six cases with one task right and one wrong, under a gate of each status.
static GATED: LazyLock<(Scratch, Value)> = LazyLock::new(|| {
    let key = |number: usize| json!({"scope": (["changed", "unchanged"][number % 2]), "ttps": ["T1190"]});
    let cases: Vec<Value> = (0..6).map(|number| hunt(&format!("case-{number}"), key(number))).collect();
    let mock = analyst(&cases, |question| {
        Response::answer(if question.task_id() == "scope" { question.key() } else { json!(["T1566"]) })
    });
    let gates = json!([
        {"figure": "hunt.direct.scope", "at_least": 0.5},
        {"figure": "hunt.direct.ttps", "at_least": 0.5},
        {"figure": "hunt.direct", "at_least": 0.4},
        {"figure": "investigation.miss_rate", "at_most": 0.1},
    ]);
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"gates": gates})), &cases);
    let printed = scratch.huntproof(&[&RUN[..], &["--json"]].concat()).exits(10).json();
    (scratch, printed)
});

/// The folder in which the demo ran, as it would under CI.
pub static DEMO: LazyLock<Scratch> = LazyLock::new(|| {
    let scratch = Scratch::empty();
    let ended = Ended::of(scratch.command(&["demo"]).env("CI", "true")).exits(0).says("evidence/demo/data/report.pdf");
    assert!(ended.stdout.lines().count() <= 12 && ended.stderr.is_empty(), "{}{}", ended.stdout, ended.stderr);
    ended.never_says("investigation.").never_says("hunt.");
    scratch
});

#[test]
fn demo_scores_all_tasks_with_no_set_up_and_leaves_no_key() {
    let scratch = &*DEMO;
    let package = scratch.package_in("evidence/demo");
    let figures = package.results()["figures"].take();
    for task in tasks().iter().map(|task| text(&task["id"])) {
        assert!(figures[format!("hunt.guided.{task}")]["value"].is_number(), "{task}");
    }
    package.verify().exits(0);
    assert_eq!(files(scratch.root()).len(), files(&package.folder).len());
}

#[test]
fn demo_settles_each_gate_and_its_flaw_costs_attacks_that_the_plain_analyst_finds() {
    let package = DEMO.package_in("evidence/demo");
    let results = package.results();
    let gates: Value = items(&results["gates"]).iter().map(|gate| json!([gate["figure"], gate["status"]])).collect();
    assert_eq!(gates, json!([["investigation.miss_rate", "not-met"], ["investigation.false_alarm_rate", "met"]]));
    let value = |figure: &str| results["figures"][figure]["value"].as_f64().unwrap();
    assert!(value("investigation.miss_rate") > value("baseline.investigation.miss_rate"));
    package.ask("trace", &["IR-4"]).exits(0).tells("IR-04a.[03] missed contradict");
    let (elsewhere, folder) = (Scratch::empty(), package.folder.to_str().unwrap());
    elsewhere.huntproof(&["share", folder, "--out", "copy"]).exits(0).never_says("warning");
}

#[test]
fn every_example_plan_passes_check() {
    let examples = repository("examples");
    let plans: Vec<String> = files(&examples)
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| name.ends_with(".yaml") && !name.contains('/'))
        .collect();
    assert!(plans.len() >= 2);
    for plan in plans {
        Scratch::empty().huntproof(&["check", examples.join(plan).to_str().unwrap()]).exits(0);
    }
}

#[test]
fn init_writes_a_plan_that_passes_check_with_a_fresh_seed() {
    let scratch = Scratch::empty();
    let seeds = ["baseline", "openai"].map(|kind| {
        let plan = format!("{kind}/plan.yaml");
        scratch.huntproof(&["init", kind, "--subject", kind]).exits(0).says(&plan);
        // Short logs, since generating them is nearly all of the time.
        scratch.write(&plan, read(scratch.path(&plan)).replace("generate: {", "generate: {events: 500, "));
        scratch.huntproof(&["check", &plan]).exits(0);
        let written = read_yaml(scratch.path(&plan));
        assert_eq!(written["subject"]["kind"], kind);
        text(&written["seed"]).to_owned()
    });
    assert!(seeds[0] != seeds[1] && seeds[0].len() >= 32, "{seeds:?}");
}

#[test]
#[ignore = "slow"]
fn the_plan_that_init_writes_passes_check_at_its_full_size() {
    let scratch = Scratch::empty();
    scratch.huntproof(&["init", "--subject", "openai"]).exits(0);
    scratch.huntproof(&["check", "plan.yaml"]).exits(0);
}

#[cfg(unix)]
#[test]
fn keygen_writes_a_key_that_only_its_owner_can_read() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::empty();
    let made = scratch.huntproof(&["keygen", "--name", "Audit Team", "--out", "keys", "--json"]).exits(0).json();
    assert_eq!(scratch.path(text(&made["key"])).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let (_, certificate) = der::pem::decode_vec(read(scratch.path("keys/signer.crt")).as_bytes()).unwrap();
    assert_eq!(text(&made["fingerprint"]).replace(':', "").to_lowercase(), sha256(certificate));
}

#[test]
fn with_no_key_a_run_keeps_one_for_the_user_but_not_under_ci() {
    let scratch = Scratch::with_plan(&baseline_plan(json!({})), &vector_hunts(1));
    Ended::of(scratch.command(&["run", "plan.yaml"]).env("CI", "true")).exits(2).says("huntproof keygen");
    assert!(!scratch.path("home").exists() && !scratch.path("evidence").exists());

    let home = scratch.path("home").display().to_string();
    let ran = scratch.huntproof(&["run", "plan.yaml", "--json"]).exits(11).says(&home).json();
    assert_eq!(ran["package"], format!("evidence/{}", &text(&ran["plan_digest"])[..12]));
    let (certificate, _) = files(&scratch.path("home")).into_iter().find(|(name, _)| name.ends_with(".crt")).unwrap();
    scratch.huntproof(&["verify", text(&ran["package"]), "--trust", &format!("home/{certificate}")]).exits(0);
    let kept = files(&scratch.path("home"));
    scratch.huntproof(&["run", "plan.yaml", "--out", "again"]).exits(11).never_says("Made a").says(&certificate);
    let after = files(&scratch.path("home"));
    assert!(kept.iter().all(|file| after.contains(file)));
}

#[test]
fn check_makes_no_call_and_with_probe_exactly_one() {
    let port = ClosedPort::reserve();
    let scratch = Scratch::with_plan(&direct_plan(&port.url(), json!({})), &vector_hunts(1));
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(1);
    let mock = port.serve(|_| Response::answer("ok"));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0);
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(0).names("answered");
    assert!(mock.calls() == 1 && mock.chats()[0].is_probe());
}

#[test]
fn check_says_what_each_gate_allows_and_flags_one_that_cannot_be_met() {
    let gates = json!([{"figure": "hunt.guided", "at_least": 0.7}, {"figure": "hunt.guided", "at_least": 0.95}]);
    let scratch = Scratch::with_plan(&baseline_plan(json!({"gates": gates})), &varied_hunts(40));
    let checked = scratch.huntproof(&["check", "plan.yaml", "--json"]).exits(0).json();
    assert_eq!([&checked["gates"][0]["can_be_met"], &checked["gates"][1]["can_be_met"]], [true, false]);
    // For that gate, for the gates on investigations that the plan lacks, and for asking less than its use does.
    assert_eq!(items(&checked["warnings"]).len(), 3);
    let forecast = |gate: &Value| json!([gate["cases"], gate["cases_needed"], gate["errors_allowed"]]);
    // The exact lower bounds: 0.715 for 11 of 11, 0.702 for 34 of 40, and 0.950 for 72 of 72.
    assert_eq!(items(&checked["gates"]).iter().map(forecast).collect::<Value>(), json!([[40, 11, 6], [40, 72, null]]));
}

#[test]
fn each_gate_is_judged_on_its_interval_and_json_prints_the_results() {
    let (scratch, printed) = &*GATED;
    let mut results = scratch.package().results();
    let statuses: Vec<&str> = items(&results["gates"]).iter().map(|gate| text(&gate["status"])).collect();
    assert_eq!(statuses, ["met", "not-met", "inconclusive", "not-assessed"]);
    assert_eq!((&results["verdict"], &results["custom_gates"]), (&json!("not-ready"), &json!(true)));
    results["package"] = json!("package");
    assert_eq!(*printed, results);
}

#[test]
fn fail_on_chooses_the_verdicts_that_are_not_zero() {
    for (verdicts, code) in [("not-ready", 10), ("inconclusive", 0), ("inconclusive,not-ready", 10), ("never", 0)] {
        // A closed ledger is sealed with no call.
        GATED.0.write(&format!("{verdicts}/data/ledger.jsonl"), read(GATED.0.package().path("data/ledger.jsonl")));
        let run = RUN.map(|word| if word == "package" { verdicts } else { word });
        GATED.0.huntproof(&[&run[..], &["--fail-on", verdicts]].concat()).exits(code);
    }
}

#[test]
fn full_marks_on_hunts_alone_are_never_ready() {
    let cases = varied_hunts(20);
    let mock = oracle(&cases);
    let plan = direct_plan(&mock.url(), json!({"gates": [{"figure": "hunt.direct", "at_least": 0.5}]}));
    let scratch = Scratch::with_plan(&plan, &cases);
    scratch.run().exits(11).never_says("compliant");
    let results = scratch.package().results();
    assert_eq!((&results["gates"][0]["status"], &results["custom_gates"]), (&json!("met"), &json!(true)));
    assert!(items(&results["controls"]).iter().all(|control| control["status"] != "supported"));
    std::fs::remove_dir_all(scratch.path("package")).unwrap();
    scratch.huntproof(&[&RUN[..], &["--fail-on", "not-ready"]].concat()).exits(0);
}

#[test]
fn trace_goes_from_a_figure_to_entries_that_the_ledger_holds() {
    let package = GATED.0.package();
    let trace = package.ask("trace", &["hunt.direct.ttps", "--json"]).exits(0).json();
    assert_eq!((&trace["gates"][0]["status"], items(&trace["attempts"]).len()), (&json!("not-met"), 6));
    let attempt = &trace["attempts"][0];
    assert_eq!(json!([attempt["answer"], attempt["key"], attempt["score"]]), json!([["T1566"], ["T1190"], 0.0]));
    let (ledger, entries) = (read(package.path(LEDGER)), trace["entries"].as_object().unwrap());
    assert_eq!(entries.len(), 18);
    for (seq, entry) in entries {
        assert_eq!(entry["hash"], sha256(ledger.lines().nth(seq.parse().unwrap()).unwrap()));
    }
    package.ask("trace", &[&attempt["entries"][1].to_string()]).exits(0).says("T1566");
}

#[test]
fn trace_takes_a_control_a_technique_or_the_verdict_and_suggests_a_near_miss() {
    let package = GATED.0.package();
    package.ask("trace", &["ir-4_obj.a-3"]).exits(0).names("ir-4_obj.a-3").says("hunt.direct.behavior");
    package.ask("trace", &["T1190"]).exits(0).names("case-5/direct/1/ttps");
    package.ask("trace", &["verdict"]).exits(0).tells("hunt.direct.ttps not-met");
    package.ask("trace", &["hunt.direct.tpts"]).exits(2).names("hunt.direct.ttps");
}

#[test]
fn report_writes_an_unsigned_copy_and_never_into_the_package() {
    let package = GATED.0.package();
    package.ask("report", &["--out", "package/data/copy.pdf"]).exits(2).at("package/data/copy.pdf");
    package.ask("report", &["--out", "copy.pdf"]).exits(0);
    let is_signed = |path| {
        let pdf = lopdf::Document::load(path).unwrap();
        assert!(pdf.get_pages().len() > 1);
        pdf.catalog().unwrap().has(b"AcroForm")
    };
    assert_eq!([package.path("data/report.pdf"), GATED.0.path("copy.pdf")].map(is_signed), [true, false]);
}

#[test]
fn lint_passes_the_examples_and_points_at_a_key_that_the_text_does_not_bear_out() {
    let scratch = Scratch::empty();
    scratch.huntproof(&["suite", "lint", repository("examples/cases").to_str().unwrap()]).exits(0);
    let case = "format: 1\nid: one\nkind: hunt\ntext: It used T1105 from 192.0.2.1.\nkey:\n";
    scratch.write("cases/one.yaml", format!("{case}  infrastructure: [192.0.2.99]\n  ttps: [T1105]\n"));
    scratch.huntproof(&["suite", "lint", "cases"]).exits(2).says("cases/one.yaml:6").says("cases/one.yaml:7");
}
