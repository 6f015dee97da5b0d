use std::fs;
use std::sync::Arc;

use chrono::{Days, Utc};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Bench, alerts, judge};
use crate::support::mock::{Mock, Response};
use crate::support::plans::merged;
use crate::support::{files, holds, items, read, text};

fn in_days(days: u64) -> String {
    (Utc::now().date_naive() + Days::new(days)).to_string()
}

impl Bench {
    #[track_caller]
    fn enrol(&self, model: &str, changes: Value) {
        let usual = json!({
            "subject": {"name": "Acme & <Co>", "version": model},
            "cadence": {"days": 90, "grace_days": 10},
            "remediation": {"owner": "SOC manager", "days": 30},
        });
        self.seal(model, merged(usual, changes), "--register register");
    }

    #[track_caller]
    fn status(&self, options: &str, code: i32) -> Value {
        self.ask(format!("--json register status register {options}").trim()).exits(code).json()
    }
}

fn each(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}

/// Whether one of the changes that came with the run holds the facts.
fn changed(run: &Value, facts: &str) -> bool {
    items(&run["changes"]).iter().any(|change| holds(text(change), facts))
}

fn concerns(status: &Value) -> Vec<&str> {
    let current = items(&status["notices"]).iter().filter(|notice| notice["current"] == true);
    current.map(|notice| text(&notice["concern"])).filter(|concern| *concern != "changed").collect()
}

#[test]
fn a_regression_opens_an_item_that_only_the_same_gate_or_an_acceptance_settles() {
    let bench = Bench::new();
    bench.enrol("misses-0", json!({}));
    assert_eq!(bench.status("", 0)["items"], json!([]));
    bench.status(&format!("--as-of {}", in_days(99)), 0);
    let late = bench.status(&format!("--as-of {}", in_days(192)), 11);
    assert_eq!((concerns(&late), items(&late["missed"]).len()), (vec!["overdue"], 2));

    bench.enrol("misses-10", json!({}));
    let status = bench.status("--junit status.xml", 10);
    assert_eq!(each(&status["latest"]["figures"], "movement"), json!(["regressed", "none-shown"]));
    assert!(changed(&status["runs"][1], "version misses-0 misses-10"));
    let item = status["items"][0].clone();
    assert_eq!(
        json!([item["figure"], item["status"], item["owner"]]),
        json!(["investigation.miss_rate", "open", "SOC manager"])
    );
    assert!(read(bench.scratch.path("status.xml")).contains(r#"tests="6" failures="2" errors="0""#));
    bench.status("--fail-on never", 0);

    // A looser gate is met, and a longer term is given. Neither moves the item.
    let looser =
        json!({"gates": [{"figure": "investigation.miss_rate", "at_most": 0.5}], "remediation": {"days": 300}});
    bench.enrol("misses-0", looser);
    let status = bench.status("", 0);
    assert_eq!((&status["items"][0]["status"], &status["items"][0]["due"]), (&json!("open"), &item["due"]));
    assert!(changed(&status["runs"][2], "investigation.miss_rate investigation.false_alarm_rate"));
    assert_eq!(concerns(&bench.status(&format!("--as-of {}", in_days(32)), 11)), ["late-item"]);

    bench.ask("keygen --name Officer --out officer").exits(0);
    let accept = |item: &str| {
        let key = "--key officer/signer.key --cert officer/signer.crt";
        bench.ask(&format!(
            "register accept register {item} --role CISO --reason Reviewed --until {} {key}",
            in_days(40)
        ))
    };
    accept("investigation.chain").exits(2).names("investigation.chain investigation.miss_rate");
    accept(text(&item["id"])).exits(0);
    assert_eq!(bench.status(&format!("--as-of {}", in_days(40)), 0)["items"][0]["status"], "risk-accepted");
    assert_eq!(bench.status(&format!("--as-of {}", in_days(41)), 11)["items"][0]["overdue"], true);
    bench.ask("register status register --trust keys/signer.crt").exits(3).says("000007.json");

    bench.enrol("misses-0", json!({"cadence": {"days": 60, "grace_days": 10}}));
    let status = bench.status("--trust keys/signer.crt --trust officer/signer.crt --packages evidence", 0);
    assert_eq!(status["items"][0]["id"], item["id"]);
    assert_eq!(each(&status["items"][0]["changes"], "status"), json!(["open", "risk-accepted", "closed"]));
    assert_eq!(each(&status["runs"], "recomputed"), json!([true, true, true, true]));
    // Four runs in one minute are no evidence of ongoing assessment.
    let ongoing = items(&status["controls"]).iter().find(|control| control["id"] == "ca-7_obj.c").unwrap();
    assert_eq!(ongoing["status"], "inconclusive");
    assert!(holds(text(&ongoing["finding"]), "1") && !holds(text(&ongoing["finding"]), "4"), "{ongoing}");

    // A pin moves the baseline, and leaves the regression in the history.
    bench.signing("register pin register --run 9 --reason None").exits(2);
    bench.signing("register pin register --run 2 --reason Lower").exits(0);
    let status = bench.signing("--json register report register --out report").exits(0).json();
    assert_eq!(status["latest"]["figures"][0]["movement"], "improved");
    assert_eq!(status["runs"][1]["against"]["figures"][0]["movement"], "regressed");
    assert_eq!(bench.ask("--json verify report").exits(0).json()["report"], "trend");
    assert_eq!(bench.ask("--json register status report/data/register").exits(0).json(), status);
    let poam = read(bench.scratch.path("report/data/poam.json"));
    assert!(poam.contains(text(&item["id"])) && poam.contains(r#""status": "closed""#), "{poam}");
    bench.signing(&format!("register report register --out no --as-of {}", in_days(2))).exits(2);
}

#[test]
fn neither_dropping_the_failed_cases_nor_damaging_a_package_goes_unseen() {
    let bench = Bench::new();
    let plan = json!({"gates": [{"figure": "investigation.miss_rate", "at_most": 0.3}]});
    bench.seal("misses-6", plan.clone(), "--register register --out packages/one");
    bench.scratch.write_cases(&alerts()[6..]);
    bench.seal("misses-6", plan, "--register register --out packages/two");
    let status = bench.status("--fail-on never", 0);
    let item = &status["items"][0];
    assert_eq!(item["status"], "open");
    assert!(holds(text(&item["finding"]), "6 1"), "{item}");
    assert!(items(&status["runs"][1]["changes"]).len() == 1 && changed(&status["runs"][1], "6 1"), "{status}");

    let entry: Value = serde_json::from_str(&read(bench.scratch.path("register/000002.json"))).unwrap();
    let cases = items(&entry["statement"]["body"]["event"]["seal"]["scorecard"]["cases"]);
    assert!(cases.len() == 30 && cases.iter().map(|case| text(&case["content"])).is_sorted());

    let damage = |name: &str| {
        let path = bench.scratch.path(&format!("packages/one/{name}"));
        fs::write(&path, format!("X{}", &read(&path)[1..])).unwrap();
        bench.ask("register status register --fail-on never --packages packages").exits(3)
    };
    damage("data/ledger.jsonl").at("packages/one").names("data/ledger.jsonl");
    // Its digest is now none that the register has.
    damage("tagmanifest-sha256.txt").at("packages/one");
}

#[test]
fn a_run_is_recorded_before_any_call_and_cannot_be_made_to_vanish_unseen() {
    let mut bench = Bench::new();
    let (first_entry, is_up, seen) =
        (bench.scratch.path("register/000001.json"), Arc::new(Mutex::new(false)), Arc::new(Mutex::new(Vec::new())));
    let (up, saw) = (is_up.clone(), seen.clone());
    bench.mock = Mock::serve(move |chat| {
        saw.lock().push(first_entry.exists());
        if *up.lock() { judge(chat) } else { Response::error(401, "no key") }
    });
    let run = |options: &str| bench.signing(&format!("run plan.yaml {options}"));
    bench.write_plan("misses-1", json!({"cadence": "Quarterly"}));
    run("--register register --out lost").exits(4);
    assert!(seen.lock()[0]);
    run("--register register --junit run.xml").exits(4);
    assert_eq!(each(&bench.status("", 11)["runs"], "state"), json!(["abandoned", "unfinished"]));
    assert!(!bench.scratch.path("run.xml").exists());

    *is_up.lock() = true;
    run("--out lost").exits(2).says("--register");
    run("--register other --out lost").exits(2).at("lost");
    assert!(!bench.scratch.path("other/000001.json").exists());
    let second = run("--register register --junit run.xml --json").exits(11).json();
    assert_eq!((&second["register"]["run"], &second["register"]["previous"]), (&json!(2), &Value::Null));
    let junit = read(bench.scratch.path("run.xml"));
    assert!(
        junit.contains(r#"tests="3" failures="0" errors="2""#) && junit.contains(r#"<error type="inconclusive""#),
        "{junit}"
    );
    run(&format!("--register register --out {}", text(&second["package"]))).exits(2).names("--out");

    // Gaps and another signer: neither passes for "no regression".
    bench.write_plan("drops-15", json!({}));
    bench.ask("keygen --name Other --out other").exits(0);
    let third = bench
        .ask("--json run plan.yaml --register register --key other/signer.key --cert other/signer.crt")
        .exits(11)
        .json();
    let status = bench.status("", 11);
    assert_eq!(third["register"]["previous"]["package"], status["runs"][1]["package"]);
    assert_eq!(third["register"]["previous"]["head"], second["ledger"]["head"]);
    assert_eq!((concerns(&status), &status["entries"]), (vec!["unchecked"], &json!(5)));
    // The last plan has no cadence, and the earlier one's still holds.
    assert_eq!(status["cadence"], json!({"months": 3, "grace_days": 0}));
    assert!(changed(&status["runs"][2], "Test Signer Other"));

    let (entries, head) = (files(&bench.scratch.path("register")), text(&status["head"]));
    let with = |change: &dyn Fn(&str, String) -> Option<String>, options: &str| {
        fs::remove_dir_all(bench.scratch.path("register")).unwrap();
        for (name, bytes) in &entries {
            let changed = change(name, String::from_utf8(bytes.clone()).unwrap());
            changed.into_iter().for_each(|text| bench.scratch.write(&format!("register/{name}"), text));
        }
        bench.ask(&format!("register status register --fail-on never{options}"))
    };
    with(&|_, text| Some(format!("\u{feff}{}", text.replace('\n', "\r\n"))), &format!(" --head {head}")).exits(0);
    with(&|_, text| Some(text.replace("drops-15", "drops-0")), "").exits(3).says("000004.json");
    with(&|name, text| (name != "000001.json").then_some(text), "").exits(3).at("register/000001.json");
    with(
        &|name, text| Some(if name == "000002.json" { String::from_utf8(entries[0].1.clone()).unwrap() } else { text }),
        "",
    )
    .exits(3);
    let cut = |name: &str, text| (name < "000004").then_some(text);
    with(&cut, "").exits(3).at("register/000004.json");
    // On a machine that never saw the rest, it takes a head or a package.
    fs::remove_dir_all(bench.scratch.path("home")).unwrap();
    with(&cut, "").exits(0);
    with(&cut, &format!(" --head {head}")).exits(3).names(head);
    with(&cut, " --packages evidence").exits(3).at("evidence/");
}

#[test]
fn a_regressed_run_cannot_be_deleted_on_a_machine_that_saw_it() {
    let bench = Bench::new();
    let scratch = &bench.scratch;
    bench.enrol("misses-0", json!({}));
    bench.enrol("misses-10", json!({}));
    // As an auditor's machine would, this one only reads it.
    fs::create_dir_all(scratch.path("home")).and_then(|()| fs::remove_dir_all(scratch.path("home"))).unwrap();
    let head = bench.status("", 10)["head"].take();
    let entries = files(&scratch.path("register"));
    entries[..2].iter().for_each(|(name, bytes)| scratch.write(&format!("moved/{name}"), bytes));
    entries[2..].iter().for_each(|(name, _)| fs::remove_file(scratch.path("register").join(name)).unwrap());
    for folder in ["register", "moved"] {
        let lost = format!("{folder}/000003.json");
        bench.ask(&format!("register status {folder} --fail-on never")).exits(3).at(&lost).says(text(&head));
        for command in ["register report * --out trend", "register pin * --reason Again", "run plan.yaml --register *"]
        {
            bench.signing(&command.replace('*', folder)).exits(3).at(&lost);
        }
    }
    entries.iter().for_each(|(name, bytes)| scratch.write(&format!("register/{name}"), bytes));
    bench.status("", 10);

    // One that is begun anew says what it took the place of.
    let head = bench.signing("--json register pin register --reason Kept").exits(0).json()["head"].take();
    ["register", "evidence"].iter().for_each(|name| fs::remove_dir_all(scratch.path(name)).unwrap());
    bench.enrol("misses-10", json!({}));
    assert!(changed(&bench.status("--packages evidence", 0)["runs"][0], text(&head)));
}

#[test]
fn another_model_behind_the_same_name_is_a_change() {
    let mut bench = Bench::new();
    bench.mock = Mock::serve(|chat| {
        let model = if chat.number < 30 { "spring-release" } else { "autumn-release" };
        Response::json(
            200,
            json!({"model": model, "choices": [{"message": judge(chat).message(), "finish_reason": "stop"}]}),
        )
    });
    for out in ["one", "two"] {
        bench.seal("misses-0", json!({}), &format!("--register register --out runs/{out}"));
    }
    let status = bench.status("--packages runs --fail-on changed", 11);
    assert!(changed(&status["runs"][1], "spring-release autumn-release"), "{status}");
    bench.signing("compare runs/one runs/two --out both").exits(0).tells("(A) (B) served");
    bench.ask("verify both --packages runs").exits(0);
}

#[test]
fn a_bad_cadence_or_register_is_refused_before_any_call() {
    let bench = Bench::new();
    for (cadence, facts) in [
        (json!("often"), "quarterly months"),
        (json!({"months": 3, "days": 90}), "`months` `days`"),
        (json!({"days": 0}), "1 1830"),
        (json!({"days": 7, "grace_days": 7}), "`grace_days`"),
    ] {
        bench.write_plan("misses-0", json!({"cadence": cadence}));
        bench.signing("run plan.yaml --register register").exits(2).at_key(&bench.scratch, "cadence").names(facts);
    }
    bench.write_plan("misses-0", json!({}));
    bench.signing("run plan.yaml --register plan.yaml").exits(2);
    bench.signing("run plan.yaml --register out/register --out out").exits(2).at("out/register");
    bench.signing("run plan.yaml --register register --junit plan.yaml").exits(2).at("plan.yaml");
    bench.ask("register status register").exits(2).at("register");
    bench.ask("register status register --as-of 01/02/2027").exits(2).names("--as-of 01/02/2027");
    assert_eq!(bench.mock.calls(), 0);
}
