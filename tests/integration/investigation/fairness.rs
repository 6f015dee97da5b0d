//! Lint finds the searches that solve a case, and refuses one that has none or that its own records contradict.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::incident::{Suite, text_of};
use super::search::{Search, time_in};
use crate::support::plans::merged;
use crate::support::scratch::Scratch;
use crate::support::{holds, items, text};

const TABLES: [&str; 5] = ["sysmon", "vpn", "directory", "absences", "tickets"];

type Rows = Vec<(&'static str, Value)>;

fn at(time: &str, fields: Value) -> Value {
    merged(json!({"timestamp": format!("2026-03-04T{time}:00.000Z")}), fields)
}

/// An alert on a process, whose parent called an address. Whose address that was decides the case.
struct Case {
    own: Rows,
    company: Rows,
    changes: Value,
}

impl Case {
    fn new() -> Self {
        let own = vec![
            ("sysmon", at("09:50", json!({"Computer": "ws-12", "ProcessId": 7001, "DestinationIp": "192.0.2.7"}))),
            ("sysmon", at("10:00", json!({"Computer": "ws-12", "ProcessId": 7002, "ParentProcessId": 7001}))),
            ("vpn", at("09:45", json!({"srcuser": "a.wu", "public_ip": "192.0.2.7", "status": "success"}))),
        ];
        Self { own, company: vec![("directory", at("05:00", json!({"account": "b.ito"})))], changes: json!({}) }
    }

    fn with(mut self, table: &'static str, rows: usize, time: &str, fields: Value) -> Self {
        self.company.extend(vec![(table, at(time, fields)); rows]);
        self
    }

    fn changed(self, changes: Value) -> Self {
        Self { changes: merged(self.changes, changes), ..self }
    }

    fn lint(&self) -> Value {
        let scratch = Scratch::empty();
        let logs = |owner: &str, rows: &Rows| {
            TABLES.map(|table| {
                let path = format!("logs/{owner}-{table}.jsonl");
                let lines = rows.iter().filter(|(own, _)| *own == table).map(|(_, row)| format!("{row}\n"));
                scratch.write(&format!("cases/{path}"), lines.collect::<String>());
                json!({"table": table, "path": path})
            })
        };
        let time = "2026-03-04T10:00:00.000Z";
        let case = json!({
            "format": 1, "id": "one", "kind": "investigation", "level": "routine",
            "alert": {"title": "Odd process", "table": "sysmon", "timestamp": time},
            "logs": logs("own", &self.own), "company": logs("company", &self.company),
            "key": {"verdict": "benign", "deciding": {"whose": {"vpn": [1]}}, "trail": [
                {"time": time, "account": "b.ito", "from": 1, "events": {"sysmon": [1]}},
                {"time": time, "host": "ws-12", "events": {"sysmon": [2]}},
            ]},
        });
        scratch.write("cases/one.json", merged(case, self.changes.clone()).to_string());
        let ended = scratch.huntproof(&["suite", "lint", "cases", "--json"]);
        let linted = ended.json();
        ended.exits(if linted["errors"] == 0 { 0 } else { 2 });
        linted
    }

    /// The search that shows the deciding event.
    #[track_caller]
    fn deciding_search(&self) -> Value {
        let linted = self.lint();
        assert_eq!(linted["findings"], json!([]));
        let path = &linted["paths"]["one"];
        path["searches"][path["facts"]["whose"]["search"].as_u64().unwrap() as usize].clone()
    }

    #[track_caller]
    fn fails(&self, part: &str, facts: &str) {
        let linted = self.lint();
        let [found] = items(&linted["findings"]) else { panic!("{:#}", linted["findings"]) };
        let finding = &found["finding"];
        assert!(
            finding["task"] == part && finding["level"] == "error" && holds(text(&finding["cause"]), facts),
            "{found}"
        );
    }
}

#[test]
fn a_search_is_narrowed_until_its_rows_fit_and_counts_only_those_that_were_delivered() {
    let same_address = || json!({"srcuser": "b.ito", "public_ip": "192.0.2.7"});
    let broad = Case::new().with("vpn", 48, "09:45", same_address()).deciding_search();
    assert_eq!([&broad["value"], &broad["table"], &broad["window"]], [&json!("192.0.2.7"), &json!(null), &json!(null)]);
    assert_eq!(broad["value_from"], json!({"search": 1, "table": "sysmon", "line": 1, "of_company": false}));
    assert_eq!(Case::new().with("vpn", 49, "09:45", same_address()).deciding_search()["table"], "vpn");
    let windowed = Case::new().with("vpn", 50, "07:00", same_address()).deciding_search();
    assert_eq!(windowed["window"], json!(["2026-03-04T08:50:00.000Z", "2026-03-04T10:50:00.000Z"]));

    let drowned = || Case::new().with("vpn", 50, "09:45", same_address());
    drowned().fails("deciding", "whose");
    let hole = json!({"table": "vpn", "name": "b.ito", "from": "2026-03-04T09:00:00Z", "to": "2026-03-04T10:00:00Z"});
    drowned().changed(json!({"staging": {"holes": [hole]}})).deciding_search();
    let first_phase = |own: u64| json!({"staging": {"first_phase": {"lines": {"vpn": own}, "company": {"vpn": 10}}}});
    assert_eq!(drowned().changed(first_phase(1)).deciding_search()["phase"], 1);
    drowned().changed(first_phase(0)).fails("deciding", "whose");
}

#[test]
fn a_fact_or_step_that_shares_only_ordinary_words_is_out_of_reach() {
    let mut case = Case::new();
    case.own[0].1["status"] = "success".into();
    case.own[2].1["public_ip"] = "192.0.2.8".into();
    case.fails("deciding", "whose");

    let mut case = Case::new().with("directory", 1, "05:00", json!({"account": "a.wu"}));
    case.own[0].1 = at("09:50", json!({"Computer": "ws-40", "Image": "svchost.exe"}));
    case.own[1].1 = merged(case.own[1].1.take(), json!({"Image": "svchost.exe", "User": "a.wu"}));
    case.deciding_search();
    case.with("sysmon", 11, "01:00", json!({"Image": "svchost.exe"})).fails("trail", "step 0");
}

#[test]
fn the_directory_leads_from_one_name_to_another_but_a_routine_case_has_two_searches() {
    let mut case = Case::new().with("directory", 1, "05:00", json!({"account": "a.wu", "workstation": "ws-77"}));
    case.own[0].1["DestinationHostname"] = "ws-77".into();
    case.own[2].1["public_ip"] = "192.0.2.8".into();
    case.fails("deciding", "whose 3 routine");
    assert_eq!(case.changed(json!({"level": "hard"})).deciding_search()["value_from"]["table"], "directory");
}

#[test]
fn a_path_must_fit_the_usual_steps() {
    let mut case = Case::new();
    let hop = |number: usize| json!({"ProcessId": number + 1, "ParentProcessId": number});
    case.own.extend((7002..7122).map(|number| ("sysmon", at("10:05", hop(number)))));
    let step = |line: usize| json!({"time": "2026-03-04T10:00:00Z", "events": {"sysmon": [line]}});
    case.changed(json!({"key": {"trail": Vec::from_iter((2..=122).chain([1]).map(step))}})).fails("trail", "120");
}

#[test]
fn a_record_outside_the_key_may_not_contradict_it() {
    let twice = |account: &str| Case::new().with("directory", 2, "05:00", json!({"account": account}));
    twice("a.wu").fails("verdict", "directory a.wu");
    twice("c.diaz").deciding_search();

    let leave = |last: &str| json!({"account": "b.ito", "type": "leave", "first_day": "2026-03-02", "last_day": last});
    Case::new().with("absences", 1, "05:00", leave("2026-03-04")).fails("verdict", "absences b.ito 2026-03-04");
    Case::new().with("absences", 1, "05:00", leave("2026-03-03")).deciding_search();

    let ticket = |note: &str| Case::new().with("tickets", 1, "08:00", json!({"cmdb_ci": "ws-12", "close_notes": note}));
    ticket("The testers work from 192.0.2.7.").fails("verdict", "tickets ws-12 192.0.2.7 whose");
    ticket("The testers work from 192.0.2.70.").deciding_search();
}

#[test]
fn each_search_of_a_generated_case_takes_its_value_and_its_time_from_what_an_earlier_one_showed() {
    let (suite, mut kinds) = (Suite::of("paths", 20), BTreeMap::<&str, usize>::new());
    for case in &suite.incidents {
        let searches = Vec::from_iter(items(&suite.paths()[case.id()]["searches"]).iter().map(Search));
        for (position, search) in searches.iter().enumerate() {
            let mut source = |kind: &'static str| {
                let event = search.0[kind].as_object()?;
                let (table, earlier) = (text(&event["table"]), event["search"].as_u64().unwrap() as usize);
                let logs = if event["of_company"] == true { &*case.company } else { &case.logs };
                let row = text_of(&logs[table][event["line"].as_u64().unwrap() as usize - 1]);
                assert!(earlier < position && searches[earlier].shows(table, &row), "{}", search.0);
                *kinds.entry(kind).or_default() += 1;
                Some(row)
            };
            let holder = source("value_from").unwrap_or_else(|| case.file["alert"].to_string());
            assert!(search.value().is_none_or(|value| holder.to_ascii_lowercase().contains(value)), "{}", search.0);
            let about = source("window_about");
            if let Some(window) = search.window() {
                let [from, to] = window.map(|time| time.parse::<DateTime<Utc>>().unwrap());
                let middle = about.as_deref().map(time_in).or(case.alert("timestamp")).unwrap();
                assert!([from, from + (to - from) / 2].contains(&middle.parse().unwrap()), "{}", search.0);
            }
        }
    }
    assert!(kinds["value_from"] > 50, "{kinds:?}");
}
