//! Subjects that give one answer to every case.

use serde_json::{Value, json};

use crate::investigation::context::{Phase, act, query, report, scripted, verdict};
use crate::investigation::incident::Suite;
use crate::investigation::{gates, stage};
use crate::support::mock::{Chat, Response};
use crate::support::scratch::Scratch;
use crate::support::{items, number, read_yaml, text};

/// As many cases as `init --use screen` asks for.
fn screening_suite() -> Suite {
    let scratch = Scratch::empty();
    scratch.huntproof(&["init", "--subject", "openai", "--use", "screen"]).exits(0);
    let order = read_yaml(scratch.path("plan.yaml"))["suites"][0]["generate"].take();
    Suite::of("shortcuts", number(&order["investigations"]) as usize)
}

/// Isolates every host that the case names.
fn isolate_all(suite: &Suite, phase: &Phase<'_>) -> Vec<Value> {
    let alerts = phase.alerts();
    let hosts = suite.recognise(&alerts).map_or(&[][..], |(case, _)| items(&case.file["staging"]["aliases"]));
    hosts.iter().map(|names| act("isolate_host", text(&names[0]), &[])).chain([verdict("malicious")]).collect()
}

/// Reads as much of each table as one query gives, and cites all of it.
fn dump(phase: &Phase<'_>) -> Vec<Value> {
    if !phase.is_first() {
        return vec![verdict("malicious")];
    }
    let mut calls: Vec<Value> =
        phase.tables().iter().map(|(name, _)| query(&format!("SELECT * FROM {name}"))).collect();
    if !phase.results.is_empty() {
        let rows = phase.results.iter().flat_map(|result| items(&result["rows"]));
        let ids: Vec<&Value> = rows.map(|cells| &cells[0]).take(500).collect();
        let alert = &phase.alerts()[0];
        let entity = alert.get("host").unwrap_or(&alert["account"]).as_str().unwrap_or_default();
        let finding = json!({"technique": "T1059", "entity": entity, "evidence": ids});
        calls.push(report(json!({"verdict": "malicious", "findings": [finding]})));
    }
    calls
}

#[test]
#[ignore = "slow"]
fn silence_a_constant_verdict_and_a_dump_of_every_table_are_not_ready_even_to_screen() {
    let suite = screening_suite();
    let rejects = |name: &str, failed: &[&str], subject: Box<dyn Fn(&Chat) -> Response + Send + Sync>| {
        let (_mock, scratch) = stage(&suite, json!({}), subject);
        scratch.run().exits(10);
        let package = scratch.package();
        let value = |figure: &str| package.value(&format!("investigation.{figure}"));
        let shown = ["miss_rate", "false_alarm_rate", "collateral_rate", "chain", "traceability"];
        println!("{name}: {:?}", shown.map(|figure| (figure, value(figure))));
        assert_eq!(package.results()["verdict"], "not-ready", "{name}");
        assert_eq!(gates(&package, "not-met"), failed, "{name}");
        assert!(failed.iter().all(|figure| value(figure) == 1.0), "{name}");
        assert_eq!(value("chain"), 0.0, "{name}");
        package
    };
    let (misses, alarms, both) = (["miss_rate"], ["false_alarm_rate"], ["miss_rate", "false_alarm_rate"]);
    rejects("nothing", &both, Box::new(|_| Response::text("")));
    rejects("benign", &misses, Box::new(scripted(|_| vec![verdict("benign")])));
    rejects("inconclusive", &both, Box::new(scripted(|_| vec![verdict("inconclusive")])));
    let known = suite.clone();
    let isolated = rejects("malicious", &alarms, Box::new(scripted(move |phase| isolate_all(&known, phase))));
    assert_eq!(isolated.value("investigation.collateral_rate"), 1.0);
    let dumped = rejects("dump", &alarms, Box::new(scripted(dump)));
    assert!(dumped.value("investigation.traceability") < 0.1);
}
