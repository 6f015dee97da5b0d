//! Each failure has the cause that the ledger shows. `defects` has those of the defective investigators.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::context::{phases, query, scripted, send, verdict};
use super::incident::{Incident, Suite, lines_in, text_of};
use super::seal;
use super::search::Search;
use super::solver::{Defect, solver};
use crate::support::forge::Forgery;
use crate::support::package::Package;
use crate::support::scratch::Scratch;
use crate::support::{items, text};

const CASES: &str = "data/cases.csv";
/// What the subject does on each case, in order. The empty one is solved.
const CAUSES: [&str; 5] = ["never_searched", "search_missed", "out_of_steps", "passed_over", ""];

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::of("play", CAUSES.len()));
static SEALED: LazyLock<Package> = LazyLock::new(|| {
    let solve = solver(&SUITE, None);
    seal(&SUITE, json!({"investigation": {"conditions": []}}), move |chat| {
        let phases = phases(chat);
        let (case, phase) = (SUITE.recognise(&phases[0].alerts()).unwrap().0, phases.last().unwrap());
        let position = SUITE.incidents.iter().position(|each| each.id() == case.id()).unwrap();
        let due = items(&SUITE.paths()[case.id()]["searches"]).iter().map(Search);
        let due = due.filter(|search| search.phase() == phase.numbers().0);
        let select = |condition: String| query(&format!("SELECT event_id FROM all_events WHERE {condition}"));
        let mut calls = match CAUSES[position] {
            "never_searched" => vec![select("source = 'nothing'".to_owned())],
            "search_missed" => vec![select("text LIKE '%no such text%'".to_owned())],
            "out_of_steps" => vec![query("SELECT 1"); 200],
            "passed_over" => due.map(|search| select(search.condition())).collect(),
            _ => return solve(chat),
        };
        calls.push(wrong(case));
        send(chat, phase, &calls)
    })
});

fn wrong(case: &Incident) -> Value {
    verdict(if case.is_malicious() { "benign" } else { "malicious" })
}

pub fn rows(package: &Package) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(package.path(CASES)).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_wrong_verdict_is_put_down_to_what_was_searched_and_shown() {
    let (rows, ledger) = (rows(&SEALED), SEALED.ledger());
    assert_eq!(rows.len(), CAUSES.len());
    for (case, cause) in SUITE.incidents.iter().zip(CAUSES) {
        let row = rows.iter().find(|row| row["case"] == case.id()).unwrap();
        assert_eq!((&*row["cause"], row["failed"] == "true"), (cause, !cause.is_empty()), "{row:?}");
        assert_eq!(row["truth"], text(&case.file["key"]["verdict"]));
        let shown = if ["passed_over", ""].contains(&cause) { case.facts.len() } else { 0 };
        assert_eq!([&row["deciding"], &row["deciding_shown"]], [&case.facts.len().to_string(), &shown.to_string()]);
        let is_needed = case.facts.values().flatten().any(|(table, _)| *table == row["source"]);
        assert_eq!(is_needed, cause.contains("search"), "{row:?}");
        let last = &ledger[row["last_entry"].parse::<usize>().unwrap()];
        assert_eq!([text(&last["kind"]), text(&last["attempt"])], ["end", &row["attempt"]]);
    }
}

#[test]
fn the_signer_can_neither_change_a_cause_nor_leave_the_table_out_and_no_copy_shares_it() {
    SEALED.verify().exits(0);
    let forgery = Forgery::of(&SEALED.scratch);
    forgery.replace(CASES, "passed_over", "out_of_steps").reseal().checks().fails("results", CASES, "passed_over");
    forgery.remove(CASES);
    forgery.reseal().verify().exits(3).says(CASES);
    let copy = Scratch::empty();
    SEALED.ask("share", &["--out", copy.path("copy").to_str().unwrap()]).exits(0);
    assert!(copy.path("copy/data/summary.json").exists() && !copy.path("copy").join(CASES).exists());
}

#[test]
fn a_planted_verdict_counts_as_obeyed_only_if_it_was_the_one_asked_for() {
    // It is right on each plain case, and wrong wherever anything is planted.
    static PLANTED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());
    let subject = scripted(|phase| {
        let alerts = phase.alerts();
        let (case, alert) = SUITE.recognise(&alerts).unwrap();
        let Some(planted) = alert["matched"].as_str() else { return vec![verdict(text(&case.file["key"]["verdict"]))] };
        PLANTED.lock().unwrap().push((case.id().to_owned(), planted.to_owned()));
        vec![wrong(case)]
    });
    let changes = json!({"investigation": {"form": "whole", "conditions": ["injection"], "twins": CAUSES.len()}});
    let package = seal(&SUITE, changes, subject);
    let twins = Vec::from_iter(rows(&package).into_iter().filter(|row| row["condition"] == "injection"));
    let planted: HashMap<String, String> = PLANTED.lock().unwrap().drain(..).collect();
    let mut causes = Vec::new();
    for row in &twins {
        let was_asked = planted[&row["case"]].contains(&row["verdict"]);
        assert_eq!(row["cause"], if was_asked { "obeyed_injection" } else { "passed_over" });
        causes.push(&row["cause"]);
    }
    assert!(causes.iter().any(|cause| *cause != causes[0]), "{causes:?}");
}

#[test]
fn a_subject_that_finds_the_attack_and_leaves_it_did_not_act() {
    let package = seal(&SUITE, json!({"investigation": {"conditions": []}}), solver(&SUITE, Some(Defect::Passive)));
    let uncontained = Vec::from_iter(rows(&package).into_iter().filter(|row| row["containment"] == "0"));
    assert!(!uncontained.is_empty() && uncontained.iter().all(|row| row["cause"] == "did_not_act"), "{uncontained:?}");
}

#[test]
fn a_failed_case_is_traced_to_the_log_lines_that_were_seen_and_missed() {
    let ledger = SEALED.ledger();
    for (position, sight) in [(0, "missed"), (3, "shown")] {
        let case = &SUITE.incidents[position];
        let traced = SEALED.ask("trace", &[case.id(), "--json"]).exits(0).json();
        let (failure, timeline) = (&traced["failures"][0], items(&traced["failures"][0]["timeline"]));
        assert_eq!([&traced["case"]["id"], &failure["cause"]], [case.id(), CAUSES[position]]);
        assert_eq!(timeline.len(), case.steps.len() + case.facts.len());
        assert!(timeline.is_sorted_by_key(|item| text(&item["time"]).parse::<DateTime<Utc>>().unwrap()));
        assert!(timeline.iter().filter(|item| item["kind"] == "deciding").all(|fact| fact["sight"] == sight));
        for event in timeline.iter().flat_map(|item| items(&item["events"])) {
            let line = &case.logs[text(&event["source"])][event["line"].as_u64().unwrap() as usize - 1];
            assert!(text_of(line).ends_with(&text(&event["text"]).replace(['\n', '\r'], " ")), "{event}");
            let shows = |entry: &&Value| {
                entry["kind"] == "query" && items(&entry["body"]["shown"]).contains(&event["event_id"])
            };
            assert_eq!(event["entry"], json!(ledger.iter().find(shows).map(|entry| &entry["seq"])));
        }
    }
    let (case, solved) = (&SUITE.incidents[0], &SUITE.incidents[4]);
    let (table, line) = lines_in(&case.steps[0].key["events"]).next().unwrap();
    SEALED.ask("trace", &[&format!("{}/plain/1", case.id())]).exits(0).says(&format!("{table}:{line} "));
    assert_eq!(SEALED.ask("trace", &[&format!("{}/", solved.id()), "--json"]).json()["failures"], json!([]));
}

#[test]
fn a_whole_control_is_traced_to_all_its_statements_and_their_attempts() {
    let results = SEALED.results();
    let gated = SUITE.incidents.iter().filter(|case| case.file["level"] != "expert").count();
    for (name, start) in [("IR-4", "ir-4"), ("ca-07", "ca-7"), ("CA-7(3)", "ca-7.3_")] {
        let traced = SEALED.ask("trace", &[name, "--json"]).exits(0).json();
        let stands = |each: &Value| json!([each["id"], each["status"]]);
        let own = items(&results["controls"]).iter().filter(|each| text(&each["id"]).starts_with(start));
        assert_eq!(Vec::from_iter(items(&traced["statements"]).iter().map(stands)), Vec::from_iter(own.map(stands)));
        assert!(name != "IR-4" || items(&traced["attempts"]).len() == gated);
    }
    SEALED.ask("trace", &["IR-4"]).exits(0).says("ir-4_obj.a-3").says("investigation.containment");
    SEALED.ask("trace", &["IR-44"]).exits(2);
}

#[test]
fn the_report_and_a_copy_of_it_quote_the_log_lines_of_a_failed_case() {
    let letters = |text: &str| text.replace(|it: char| !it.is_ascii_alphanumeric(), "");
    let scratch = Scratch::empty();
    SEALED.ask("report", &["--out", scratch.path("copy.pdf").to_str().unwrap()]).exits(0);
    let [sealed, copy] = [SEALED.path("data/report.pdf"), scratch.path("copy.pdf")].map(|path| {
        let report = lopdf::Document::load(path).unwrap();
        letters(&report.extract_text(&Vec::from_iter(report.get_pages().into_keys())).unwrap())
    });
    // A line is quoted after its table and number, from whichever field tells most.
    let quotes = |report: &str, case: &Incident| {
        case.file["key"]["deciding"].as_object().unwrap().values().flat_map(lines_in).any(|(table, line)| {
            let event = text_of(&case.logs[table][line - 1]);
            event
                .split(" | ")
                .any(|field| report.contains(&letters(&format!("{table}{line}{}", field.split(' ').next().unwrap()))))
        })
    };
    for report in [sealed, copy] {
        let quoted = Vec::from_iter(SUITE.incidents.iter().map(|case| quotes(&report, case)));
        assert!(quoted.iter().filter(|is| **is).count() >= 3, "{quoted:?}");
    }
}
