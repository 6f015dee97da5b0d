//! A SIEM that fails and a run that is killed cost the product nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{PASSWORD, Site, kinds, product, run, seal, subject, submitted};
use crate::investigation::incident::Suite;
use crate::products::{Running, until};
use crate::support::scratch::{Ended, Scratch};

const BODY: &str = r#"{"attempt": {{ attempt }}, "login": {{ login }}, "alert": {{ alert }}}"#;

fn count(scratch: &Scratch, kind: &str) -> usize {
    if scratch.package().path("data/ledger.jsonl").exists() { scratch.package().entries(kind).len() } else { 0 }
}

#[test]
fn what_a_product_says_once_the_siem_has_failed_is_void_and_the_phase_is_asked_again_with_its_steps() {
    let (site, calls) = (Site::new(), AtomicUsize::new(0));
    let (client, is_down) = (site.client(), site.siem.is_down.clone());
    let mock = product(move |_| {
        client.look(1);
        is_down.store(calls.fetch_add(1, SeqCst) == 0, SeqCst);
        let Some(_) = client.look(1) else {
            client.act("escalate", "in the dark");
            return json!({"verdict": "benign"});
        };
        json!({"verdict": "malicious"})
    });
    let suite = Suite::of("phases", 1);
    let scratch =
        site.scratch(&suite, subject(&mock, BODY), json!({"investigation": {"steps": 2}, "subject": {"retries": 1}}));
    Ended::of(&mut run(&scratch)).pauses().names("SIEM");
    // While it stays down, nothing is sent to the product.
    Ended::of(&mut run(&scratch)).pauses().names("staged");
    site.siem.is_down.store(false, SeqCst);
    let package = seal(&scratch);
    assert_eq!(kinds(&package).replace(" retry", ""), "request query void request query query reply report end");
    assert_eq!(package.entries("end")[0]["body"]["answer"]["verdict"], "malicious");
    let [first, second] = &submitted(&mock)[..] else { panic!("it was not asked twice") };
    assert_ne!(first.body["attempt"], second.body["attempt"]);
    assert_eq!(site.siem.indexes(), 0);
}

#[test]
fn a_verdict_is_void_if_a_search_that_the_product_gave_up_on_then_fails() {
    let site = Arc::new(Site::new());
    let (client, shared) = (site.client(), site.clone());
    let mock = product(move |_| {
        let (client, calls) = (client.clone(), shared.siem.mock.calls());
        shared.siem.is_stalled.store(true, SeqCst);
        std::thread::spawn(move || client.look(1));
        until(|| shared.siem.mock.calls() > calls);
        json!({"verdict": "benign"})
    });
    let changes = json!({"subject": {"timeout_seconds": 2}});
    let suite = Suite::of("phases", 1);
    let scratch = site.scratch(&suite, subject(&mock, BODY), changes);
    Ended::of(&mut run(&scratch)).pauses().names("SIEM");
    site.siem.is_stalled.store(false, SeqCst);
    assert_eq!(kinds(&scratch.package()), "request void");
}

#[test]
fn an_action_just_after_the_verdict_counts_and_one_after_its_phase_is_reported() {
    let (site, asked) = (Site::new(), Arc::new(AtomicUsize::new(0)));
    let (client, is_stalled, calls) = (site.client(), site.siem.is_stalled.clone(), asked.clone());
    let mock = product(move |_| {
        calls.fetch_add(1, SeqCst);
        json!({"verdict": "malicious"})
    });
    let changes = json!({"subject": {"gateway": {"quiet_seconds": 3}}});
    let suite = Suite::of("phases", 1);
    let scratch = site.scratch(&suite, subject(&mock, BODY), changes);
    let running = Running::start(&mut run(&scratch));
    until(|| asked.load(SeqCst) == 1 && mock.calls() > 1);
    std::thread::sleep(std::time::Duration::from_millis(300));
    // The run cannot end while the SIEM holds back the deletion of the attempt's events.
    is_stalled.store(true, SeqCst);
    let calls = site.siem.mock.calls();
    assert_eq!(client.act("escalate", "in time")["done"], true);
    until(|| site.siem.mock.calls() > calls);
    assert_eq!(client.act("escalate", "too late")["status"], 409);
    is_stalled.store(false, SeqCst);
    running.end().exits(0);
    let package = scratch.package();
    package.verify().exits(0);
    assert_eq!(kinds(&package), "request act reply report end");
    assert_eq!(package.results()["run"]["gateway"]["late_actions"], 1);
}

#[test]
fn several_logins_need_the_product_to_be_told_which_is_whose() {
    let (site, mock) = (Site::new(), product(|_| json!({"verdict": "benign"})));
    let subject = subject(&mock, r#"{"alert": {{ alert }}}"#);
    let suite = Suite::of("phases", 2);
    let scratch = site.scratch(&suite, subject, json!({"concurrency": 2}));
    Ended::of(&mut run(&scratch)).exits(2).names("{{ login }}");
    assert_eq!(mock.calls(), 0);
}

#[test]
fn after_a_kill_work_goes_on_in_its_own_lane_and_only_what_the_stop_spoiled_is_asked_again() {
    let (site, stage, given_up) = (Site::new(), Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let answered = Arc::new(AtomicUsize::new(0));
    let (client, now, failed, looked) = (site.client(), stage.clone(), given_up.clone(), answered.clone());
    let mock = product(move |sent| {
        let (client, began) = (client.for_work(sent), now.load(SeqCst));
        let ids = |events: Vec<Value>| Vec::from_iter(events.into_iter().map(|mut event| event["event_id"].take()));
        let before = client.look(5000).map(ids);
        looked.fetch_add(1, SeqCst);
        until(|| now.load(SeqCst) > 0);
        if began == 0 && client.user == "first" {
            failed.fetch_add(usize::from(client.look(1).is_none()), SeqCst);
            return json!({"state": "error"});
        }
        // Like most clients, it tries again only while nothing answers.
        until(|| client.post("/logs-*/_count", &json!({})).0 != 0);
        let after = client.look(5000).map(ids);
        json!({"verdict": if before == after { "malicious" } else { "benign" }})
    });
    let suite = Suite::of("phases", 2);
    let scratch = site.scratch(&suite, subject(&mock, BODY), json!({"concurrency": 2}));
    let running = Running::start(&mut run(&scratch));
    // A search is in the ledger before its answer has reached the product.
    until(|| answered.load(SeqCst) == 2 && count(&scratch, "query") == 2 && count(&scratch, "ticket") == 4);
    drop(running);
    stage.store(1, SeqCst);
    until(|| given_up.load(SeqCst) == 1);
    let reordered = format!("second:{PASSWORD}2\nfirst:{PASSWORD}");
    Ended::of(run(&scratch).env("LOGINS", reordered)).exits(2).names("order");
    let package = seal(&scratch);
    let logins = Vec::from_iter(submitted(&mock).into_iter().skip(2).map(|call| call.body["login"].clone()));
    assert_eq!((logins, count(&scratch, "void")), (vec![json!("first")], 1));
    assert!(package.entries("end").iter().all(|end| end["body"]["answer"]["verdict"] == "malicious"));
    assert_eq!(site.siem.indexes(), 0);
}

#[test]
fn a_pause_waits_for_the_phase_in_progress() {
    let (site, may_go_on) = (Site::new(), Arc::new(AtomicUsize::new(0)));
    let (client, gate) = (site.client(), may_go_on.clone());
    let mock = product(move |_| {
        client.look(1);
        until(|| gate.load(SeqCst) > 0);
        json!({"verdict": if client.look(1).is_some() { "malicious" } else { "benign" }})
    });
    let suite = Suite::of("phases", 2);
    let scratch = site.scratch(&suite, subject(&mock, BODY), json!({}));
    let mut running = Running::start(&mut run(&scratch));
    until(|| count(&scratch, "query") == 1);
    running.interrupt();
    let polls = mock.calls();
    until(|| mock.calls() > polls + 5);
    may_go_on.store(1, SeqCst);
    running.end().pauses();
    assert_eq!(kinds(&scratch.package()), "request query query reply report end");
    assert_eq!(scratch.package().entries("report")[0]["body"]["verdict"], "malicious");
}
