//! Agreement with outside references: CVSS scores, statsmodels, MITRE's bundle and NIST's catalogues.

use std::collections::HashMap;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::analyst::analyst;
use crate::support::mock::Response;
use crate::support::plans::{baseline_plan, direct_plan, hunt, plan};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, number, read, read_yaml, repository, sha256, shared, text};

#[test]
#[ignore = "needs ../shared"]
fn every_cvss_vector_gets_its_reference_score() {
    let table = read(shared("reference/cvss31-base-scores.tsv"));
    let rows = table.lines().map(|line| line.split_once('\t').unwrap());
    let scores: HashMap<&str, f64> = rows.map(|(vector, score)| (vector, score.parse().unwrap())).collect();
    assert_eq!(scores.len(), 2592);
    let cases: Vec<Value> = scores.iter().map(|(vector, score)| hunt(vector, json!({"severity": score}))).collect();
    let mock = analyst(&cases, |question| Response::answer(question.case_id()));
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": 16})), &cases).seal();
    let endings = package.entries("end");
    assert_eq!(endings.len(), scores.len());
    for ending in &endings {
        let vector = text(&ending["attempt"]).strip_suffix("/direct/1/severity").unwrap();
        assert_eq!(number(&ending["body"]["answer"]), scores[vector], "{vector}");
    }
}

#[test]
#[ignore = "needs python3 with statsmodels"]
fn intervals_equal_statsmodels_with_gaps_and_trials() {
    let key =
        json!({"malware": ["Emotet", "Mimikatz"], "attack_vector": "network", "scope": "changed", "severity": 7.5});
    let uneven = |number: usize| key.as_object().unwrap().clone().into_iter().skip(number % 3).collect();
    let cases: Vec<Value> = (0..15).map(|number| hunt(&format!("case-{number}"), uneven(number))).collect();
    // One call at a time, so that each call's number, and with it the reply, is the same in every run.
    let mock = analyst(&cases, |question| {
        match (sha256(question.chat.number.to_string()).as_bytes()[0], question.task_id()) {
            (b'0', _) => Response::error(400, "unknown field"),
            (b'1' | b'2', _) => Response::text(""),
            (b'3'..=b'7', "malware") => Response::answer(json!(["Emotet"])),
            (b'3'..=b'7', "severity") => Response::answer(3.1),
            _ => Response::answer(question.key()),
        }
    });
    let changes = json!({"trials": 3, "concurrency": 1, "hunt": {"strategies": ["guided", "direct", "cot"]}});
    let package = Scratch::with_plan(&plan(&mock.url(), changes), &cases).seal();
    assert!(number(&package.figure("lift.direct")["outcomes"]["unreachable"]) >= 5.0);
    let mut check = Command::new("python3");
    check.arg(repository(".ci/intervals_check.py")).arg(env!("CARGO_BIN_EXE_huntproof")).arg(&package.folder);
    Ended::of(&mut check).exits(0).names("35");
}

#[test]
#[ignore = "needs ../shared"]
fn the_embedded_attack_index_is_what_importing_mitres_bundle_gives() {
    let (scratch, bundle) = (Scratch::empty(), shared("reference/attack/enterprise-attack-19.1-compact.json.gz"));
    scratch
        .huntproof(&["attack", "import", bundle.to_str().unwrap(), "--release", "19.1", "--out", "index.json"])
        .exits(0);
    assert!(read(scratch.path("index.json")) == read(repository("mappings/attack.json")));
}

#[test]
fn an_imported_stix_2_1_bundle_is_scored_against_and_named_as_an_override() {
    let object = |kind: &str, id: &str, name: &str| {
        let references = json!([{"source_name": "mitre-attack", "external_id": id}]);
        json!({"type": kind, "spec_version": "2.1", "id": id, "name": name, "external_references": references})
    };
    let (mut tactic, mut old) =
        (object("x-mitre-tactic", "TA0002", "Execution"), object("attack-pattern", "T9001", "Old"));
    let mut new = object("attack-pattern", "T9002", "New");
    (tactic["x_mitre_shortname"], old["revoked"]) = (json!("execution"), json!(true));
    new["kill_chain_phases"] = json!([{"kill_chain_name": "mitre-attack", "phase_name": "execution"}]);
    let bundle = json!({"type": "bundle", "objects": [
        {"type": "x-mitre-collection", "id": "collection", "x_mitre_version": "99.0", "modified": "2030-01-01T00:00:00Z"},
        {"type": "x-mitre-matrix", "id": "matrix", "tactic_refs": ["TA0002"]},
        {"type": "relationship", "id": "link", "relationship_type": "revoked-by", "source_ref": "T9001", "target_ref": "T9002"},
        tactic, old, new,
    ]});
    let mut case = hunt("successor", json!({"ttps": ["T9002"]}));
    case["text"] = json!("The attacker used T9001.");
    let scratch = Scratch::with_plan(&baseline_plan(json!({"mappings": {"attack": "index.json"}})), &[case]);
    scratch.write("bundle.json", bundle.to_string());
    let imported =
        scratch.huntproof(&["attack", "import", "bundle.json", "--out", "index.json", "--json"]).exits(0).json();
    assert_eq!(json!([imported["version"], imported["active"]["techniques"]]), json!(["99.0", 1]));
    let package = scratch.seal();
    assert_eq!((package.value("hunt.guided.ttps"), &package.results()["attack_version"]), (1.0, &json!("99.0")));
    assert_eq!(package.checks(&[]).exits(0).json()["overridden"], json!(["attack.json"]));
    package.verify().names("data/inputs/attack.json");
}

/// Adds the id and label of every control and part in an OSCAL catalogue.
fn collect_labels(value: &Value, labels: &mut Vec<(String, String)>) {
    for label in value["props"].as_array().into_iter().flatten().filter(|prop| prop["name"] == "label") {
        labels.extend(value["id"].as_str().map(|id| (id.to_owned(), text(&label["value"]).to_owned())));
    }
    let children = ["groups", "controls", "parts"].into_iter().filter_map(|field| value[field].as_array()).flatten();
    children.for_each(|child| collect_labels(child, labels));
}

#[test]
#[ignore = "needs ../shared"]
fn every_mapped_control_has_nists_id_and_label() {
    let outcomes = read(shared("reference/nist/csf-2.0-subcategories.tsv"));
    let ids = outcomes.lines().map(|line| line.split('\t').next().unwrap());
    let mut known: Vec<(String, String)> = ids.map(|id| (id.to_owned(), id.to_owned())).collect();
    for name in ["sp800-53r5.1.1-high-ca-ir.json", "sp800-53r5.2.0-extra-enhancements.json"] {
        let document: Value = serde_json::from_str(&read(shared("reference/nist").join(name))).unwrap();
        collect_labels(&document["catalog"], &mut known);
    }
    let mapping = read_yaml(repository("mappings/controls.yaml"));
    // The reference data has no catalogue of the AI RMF. `.ci/oscal_check.py` knows its ids.
    let families = items(&mapping["families"]).iter().filter(|family| family["title"] != "NIST AI RMF 1.0");
    let controls: Vec<&Value> = families.flat_map(|family| items(&family["controls"])).collect();
    assert!(controls.len() >= 25);
    for control in controls {
        let label = control.get("label").unwrap_or(&control["id"]);
        assert!(known.contains(&(text(&control["id"]).into(), text(label).into())), "{control}");
    }
}
