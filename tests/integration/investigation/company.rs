//! One company serves a whole suite: on disk, in a run and in a package.

use std::fs;

use serde_json::{Value, json};

use crate::support::logs::lines_of;
use crate::support::plans::baseline_plan;
use crate::support::scratch::Scratch;
use crate::support::{files, items, read_yaml, text};

fn generated() -> (Scratch, Value) {
    let scratch = Scratch::with_plan(&baseline_plan(json!({"seed": "one", "suites": [{"path": "suite"}]})), &[]);
    let order = "suite generate --seed one --investigations 3 --events 500 --out suite";
    scratch.huntproof(&order.split(' ').collect::<Vec<_>>()).exits(0);
    let paths = fs::read_dir(scratch.path("suite")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<Value> = paths.filter(|path| path.is_file()).map(read_yaml).collect();
    assert!(cases.len() == 3 && cases.iter().all(|case| case["company"] == cases[0]["company"]));
    (scratch, cases[0]["company"].clone())
}

#[test]
fn a_package_holds_the_company_once_and_binds_it() {
    let (scratch, company) = generated();
    let package = scratch.seal();
    let stored: Vec<_> =
        files(&package.folder).into_iter().filter(|(name, _)| name.contains("logs/company-")).collect();
    assert_eq!(stored.len(), items(&company).len());
    package.verify().exits(0);
    let (name, _) = stored.iter().find(|(name, _)| name.contains("sysmon")).unwrap();
    fs::write(package.folder.join(name), "").unwrap();
    package.verify().exits(3).names(name);
}

#[test]
fn a_company_that_is_damaged_or_missing_is_refused_before_any_call() {
    let (scratch, company) = generated();
    let path = format!("suite/{}", text(&company[0]["path"]));
    let mut lines = lines_of(&scratch.path(&path));
    scratch.write(&path, lines.join("\r\n"));
    scratch.huntproof(&["suite", "lint", "suite"]).exits(0);
    lines[2] = json!({"timestamp": "yesterday"}).to_string();
    scratch.write(&path, lines.join("\n"));
    scratch.huntproof(&["check", "plan.yaml"]).exits(2).at(&format!("{path}:3"));
    fs::remove_file(scratch.path(&path)).unwrap();
    scratch.huntproof(&["check", "plan.yaml"]).exits(2).at(&path);
}
