//! Statuses, attestations, added frameworks, official text and the exports.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::analyst::analyst;
use crate::support::forge::Forgery;
use crate::support::mock::Response;
use crate::support::package::Package;
use crate::support::plans::{baseline_plan, direct_plan, hunt, merged, vector, vector_hunts};
use crate::support::scratch::Scratch;
use crate::support::{files_holding, holds, items, read, text};

const HOSTILE: &str = "=1+1;@a [b](https://example.com) <i>\n*c*";
const FINDINGS: &str = "data/oscal/assessment-results.json";
const POAM: &str = "data/oscal/poam.json";

fn tested(id: &str, task: &str, at_least: f64) -> Value {
    let checks = json!([{"figure": format!("hunt.FIRST.{task}"), "at_least": at_least}]);
    json!({"id": id, "summary": "It holds.", "basis": "test", "rationale": "It shows.", "checks": checks})
}

fn framework(controls: Value) -> String {
    json!({"format": 1, "families": [{"title": "House rules", "controls": controls}]}).to_string()
}

fn attestation(controls: Value, date: &str, until: &str) -> Value {
    json!({"controls": controls, "by": HOSTILE, "date": date, "until": until})
}

fn catalogue() -> Value {
    let objective = |id: &str, prose: &str| json!({"id": id, "name": "assessment-objective", "prose": prose});
    let monitoring = json!({
        "id": "ca-7",
        "params": [{"id": "ca-07_odp.02", "label": "how often"}],
        "parts": [{"id": "ca-7_obj", "name": "assessment-objective", "parts": [
            objective("ca-7_obj.b-1", "watch {{ insert: param, ca-07_odp.02 }};"),
            objective("ca-7_obj.b-2", "assess {{ insert: param, ca-07_odp.03 }};"),
        ]}],
    });
    let outcome = json!({"id": "GV.OV-01", "parts": [
        {"id": "GV.OV-01_statement", "name": "statement", "prose": "Look back"},
        {"name": "guidance", "prose": "Unneeded prose"},
    ]});
    let of_ai = json!({"id": "MEASURE_2.5", "parts": [
        {"id": "MEASURE_2.5_ovw", "name": "overview", "prose": "Show it works"},
        {"id": "SA-MEASURE_2.5", "name": "statement", "parts": [{"name": "item", "prose": "Unneeded prose"}]},
    ]});
    let groups = json!([{"controls": [monitoring, of_ai, {"id": "GV.OV", "controls": [outcome]}]}]);
    json!({"catalog": {"metadata": {"title": "Test catalogue", "version": "9"}, "groups": groups}})
}

/// Eight hunts: every vector is right, one technique of two is named, and every severity is cut off.
static SEALED: LazyLock<Package> = LazyLock::new(|| {
    let key = |number| json!({"attack_vector": vector(number), "ttps": ["T1059.001", "T1190"], "severity": 9.8});
    let cases: Vec<Value> = (0..8).map(|number| hunt(&format!("case-{number}"), key(number))).collect();
    let mock = analyst(&cases, |question| match question.task_id() {
        "ttps" => Response::answer(json!(["T1059.001"])),
        "severity" => Response::completion(json!({"content": "9."}), "length"),
        _ => Response::answer(question.key()),
    });
    let in_force = json!(["both", "failed", "unsure", "untested", "gv.ov-01", "CA-07b.[02]", "ca-7_obj.c", "map 3.3"]);
    let changes = json!({
        "mappings": {"frameworks": ["house.yaml"], "catalogs": ["catalogue.json"]},
        "parameters": {"ca-07_odp.03": "every quarter"},
        "remediation": {"owner": HOSTILE, "days": 30},
        "attestations": [
            attestation(in_force, "2020-01-01", "2099-12-31"),
            attestation(json!(["ir-4_obj.a-2", "shown"]), "2020-01-01", "2020-12-31"),
            attestation(json!(["ir-4_obj.b"]), "2099-01-01", "2099-12-31"),
        ],
        "gates": [
            {"figure": "hunt.direct.attack_vector", "at_least": 0.5},
            {"figure": "hunt.direct.severity", "at_least": 0.5},
            {"figure": "hunt.direct.ttps", "at_least": 0.1},
            {"figure": "hunt.direct.ttps", "at_least": 0.6},
            {"figure": "hunt.direct.ttps", "at_least": 0.7},
        ],
    });
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), changes), &cases);
    let controls = json!([
        tested("shown", "attack_vector", 0.5),
        tested("both", "attack_vector", 0.5),
        tested("failed", "severity", 0.5),
        tested("unsure", "ttps", 0.05),
        tested("untested", "patch", 0.5),
    ]);
    scratch.write("house.yaml", framework(controls));
    scratch.write("catalogue.json", catalogue().to_string());
    scratch.seal()
});

fn json_in(package: &Package, name: &str) -> Value {
    serde_json::from_str(&read(package.path(name))).unwrap()
}

fn poam_items(package: &Package) -> Vec<Value> {
    items(&json_in(package, POAM)["plan-of-action-and-milestones"]["poam-items"]).to_vec()
}

fn prop<'a>(owner: &'a Value, name: &str) -> &'a str {
    text(&items(&owner["props"]).iter().find(|prop| prop["name"] == name).unwrap()["value"])
}

/// The first row that starts with `first`.
fn row(name: &str, first: &str) -> HashMap<String, String> {
    let mut reader = csv::Reader::from_path(SEALED.path(name)).unwrap();
    let record = reader.records().map(Result::unwrap).find(|record| &record[0] == first).unwrap();
    record.deserialize(Some(reader.headers().unwrap())).unwrap()
}

#[test]
fn an_attestation_counts_only_in_force_and_never_stands_in_for_evidence() {
    let results = SEALED.results();
    for (id, status) in [
        ("shown", "supported"),
        ("both", "attested"),
        ("failed", "contradicted"),
        ("unsure", "inconclusive"),
        ("untested", "not-assessed"),
        ("GV.OV-01", "attested"),
        ("MAP_3.3", "attested"),
        ("MEASURE_2.5", "not-assessed"),
        ("ca-7_obj.b-2", "attested"),
        ("ca-7_obj.c", "not-assessed"),
        ("ir-4_obj.a-2", "needs-attestation"),
        ("ir-4_obj.b", "needs-attestation"),
    ] {
        let control = items(&results["controls"]).iter().find(|control| control["id"] == id).unwrap();
        assert_eq!(control["status"], status, "{control}");
    }
    let document = json_in(&SEALED, FINDINGS);
    let targets = items(&document["assessment-results"]["results"][0]["findings"]).iter().map(|each| &each["target"]);
    let satisfied = targets.clone().filter(|target| target["status"]["state"] == "satisfied");
    let satisfied: BTreeSet<&str> = satisfied.map(|target| text(&target["target-id"])).collect();
    assert_eq!(satisfied, BTreeSet::from(["GV.OV-01_statement", "MAP_3.3_ovw", "both", "ca-7_obj.b-2"]));
    assert!(targets.clone().any(|target| target["target-id"] == "failed"));
    assert!(targets.clone().all(|target| target["target-id"] != "shown" && target["target-id"] != "unsure"));
}

#[test]
fn a_check_takes_the_strictest_gate_and_shows_what_went_unanswered() {
    let [unsure, failed] = ["unsure", "failed"].map(|id| row("data/controls.csv", id)["checks"].clone());
    assert!(holds(&unsure, "0.7") && !holds(&unsure, "0.05"), "{unsure}");
    assert!(failed.contains("8 truncated"), "{failed}");
}

#[test]
fn trace_leads_from_any_status_to_entries() {
    SEALED.ask("trace", &["ir-4_obj.a-2"]).exits(0).tells("2020-12-31 expired").names("0");
    let trace = SEALED.ask("trace", &["CA-07b.[02]", "--json"]).exits(0).json();
    assert_eq!(json!([trace["entries"]["0"]["kind"], trace["control"]["status"]]), json!(["open", "attested"]));
    SEALED.ask("trace", &["failed"]).exits(0).tells("case-7/direct/1/severity truncated");
}

#[test]
fn each_of_the_three_controls_has_a_conclusion_that_attestations_alone_cannot_raise() {
    let concluded = |name| SEALED.ask("trace", &[name, "--json"]).exits(0).json()["conclusion"]["status"].take();
    let statuses = ["gv.ov-01", "CA-7", "IR-4", "IR-4(1)", "ca-7_obj.b-2"].map(concluded);
    assert_eq!(json!(statuses), json!(["attested", "not-assessed", "inconclusive", null, null]));
}

#[test]
fn only_the_needed_official_text_is_kept_and_no_parameter_is_invented() {
    let official = |id| row("data/controls.csv", id)["official_text"].clone();
    assert_eq!(["ca-7_obj.b-2", "GV.OV-01", "ca-7_obj.c"].map(official), ["assess [every quarter];", "Look back", ""]);
    assert_eq!(official("MEASURE_2.5"), "Show it works");
    // A parameter with no value shows its label, marked so that it cannot be read as a value.
    let unset = official("ca-7_obj.b-1");
    assert!(unset.starts_with("watch [") && unset.contains("how often") && unset != "watch [how often];", "{unset}");
    assert_eq!(files_holding(&SEALED.folder, "Unneeded prose"), [""; 0]);
    SEALED.verify().exits(0).says("House rules").tells("Test catalogue 9");
}

#[test]
fn an_item_keeps_its_id_across_runs_and_has_only_the_owner_and_date_given() {
    let listed = poam_items(&SEALED);
    assert_eq!(
        listed.iter().map(|item| prop(item, "figure")).collect::<Vec<_>>(),
        ["hunt.direct.severity", "hunt.direct.ttps"]
    );
    let ended: chrono::DateTime<chrono::Utc> = text(&SEALED.results()["ended"]).parse().unwrap();
    assert_eq!(prop(&listed[0], "due"), (ended.date_naive() + chrono::Days::new(30)).to_string());
    assert_eq!(row("data/gates.csv", "hunt.direct.severity")["item"], text(&listed[0]["uuid"]));

    let gates = json!([{"figure": "hunt.direct.severity", "at_least": 0.9}]);
    let other = Scratch::with_plan(&baseline_plan(json!({"gates": gates})), &vector_hunts(1)).seal();
    let item = &poam_items(&other)[0];
    assert_eq!(
        [text(&item["uuid"]), prop(item, "owner"), prop(item, "due")],
        [text(&listed[0]["uuid"]), "not assigned", "not assigned"]
    );
}

#[test]
fn a_users_own_mapping_of_the_ai_rmf_takes_the_place_of_ours() {
    let plan = baseline_plan(json!({"mappings": {"frameworks": ["own.yaml"]}}));
    let scratch = Scratch::with_plan(&plan, &vector_hunts(1));
    let own = merged(tested("valid", "attack_vector", 0.5), json!({"label": "Measure 2.5"}));
    scratch.write("own.yaml", framework(json!([own])));
    let package = scratch.seal();
    let results = package.results();
    let has = |id: &str| items(&results["controls"]).iter().any(|control| control["id"] == id);
    assert_eq!(["valid", "GV.OV-01", "MEASURE_2.5", "MAP_3.3"].map(has), [true, true, false, false]);
    package.verify().exits(0).never_says("controls.json");
}

#[test]
fn the_layer_scores_only_what_was_tested() {
    let layer = json_in(&SEALED, "data/attack-layer.json");
    let scores: Value =
        items(&layer["techniques"]).iter().map(|each| json!([each["techniqueID"], each["score"]])).collect();
    assert_eq!(scores, json!([["T1059", null], ["T1059.001", 100], ["T1190", 0]]));
    assert_eq!(row("data/techniques.csv", "T1059.001")["found"], "8");
}

#[test]
fn a_users_text_is_no_formula_and_no_markup() {
    assert_eq!(row("data/gates.csv", "hunt.direct.severity")["owner"], "'=1+1;'@a [b](https://example.com) <i>\n*c*");
    assert_eq!(prop(&poam_items(&SEALED)[0], "owner"), HOSTILE.replace('\n', " "));
    let plan = baseline_plan(json!({"title": HOSTILE}));
    let package = Scratch::with_plan(&plan, &vector_hunts(1)).seal();
    let title = &json_in(&package, FINDINGS)["assessment-results"]["metadata"]["title"];
    assert!(text(title).ends_with(r" =1+1;@a [b\](https://example.com) \<i> \*c\*"), "{title}");
}

#[test]
fn the_signer_cannot_forge_an_export_or_an_attestation() {
    let exports = [
        (FINDINGS, "not-satisfied", "satisfied"),
        (POAM, "\"open\"", "\"closed\""),
        ("data/oscal/assessment-plan.json", " 0.5", " 0.9"),
        ("data/attack-layer.json", "\"score\": 0", "\"score\": 100"),
        ("data/controls.csv", "contradicted", "supported"),
        ("data/gates.csv", "not-met", "met"),
        ("data/techniques.csv", "8,0", "8,8"),
    ];
    // Forged apart, since together they cause more faults than `verify` lists.
    let inputs = [
        ("data/inputs/plan.json", "2020-12-31", "2099-12-31"),
        ("data/inputs/frameworks.json", "It holds", "All is well"),
        ("data/inputs/catalogs.json", "Look back", "Relax"),
    ];
    for edits in [&exports[..], &inputs] {
        let forgery = Forgery::of(&SEALED.scratch);
        for (name, old, new) in edits {
            forgery.replace(name, old, new);
        }
        let faults = forgery.reseal().package().ask("verify", &["--json"]).exits(3).stdout;
        for (name, ..) in edits {
            assert!(faults.contains(name), "{name} is not in {faults}");
        }
    }
}

#[test]
fn bad_attestations_parameters_frameworks_and_catalogues_are_refused_with_their_place() {
    let scratch = Scratch::with_plan(&json!({}), &vector_hunts(1));
    let attest = |id: &str, date, until| json!({"attestations": [attestation(json!([id]), date, until)]});
    for (changes, key, facts) in [
        (attest("ir-4_obj.a-9", "2026-01-01", "2026-12-31"), "controls", "ir-4_obj.a-9"),
        (attest("IR-4", "2026-01-01", "2026-12-31"), "controls", "IR-4 ir-4_obj.a-1 ir-4_obj.d-4"),
        (attest("GV.OV-01", "2026-01-01", "2025-12-31"), "until", ""),
        (attest("GV.OV-01", "01/02/2026", "2026-12-31"), "date", "01/02/2026"),
        (
            json!({"attestations": [{"controls": ["GV.OV-01"], "by": "CISO", "date": "2026-01-01"}]}),
            "controls",
            "`until`",
        ),
        (json!({"parameters": {"ca-7_odp.03": "weekly"}}), "ca-7_odp.03", "ca-07_odp.03"),
        (json!({"parameters": {"ca-07_odp.03": " "}}), "ca-07_odp.03", ""),
        (json!({"ssp": "https://me:word@example.com/ssp.json"}), "ssp", ""),
        (json!({"remediation": {"days": 0}}), "days", "1 3650"),
    ] {
        scratch.write_plan(&baseline_plan(changes));
        scratch.huntproof(&["check", "plan.yaml"]).exits(2).at_key(&scratch, key).names(facts);
    }
    let unchecked = json!({"id": "a", "summary": "It holds.", "basis": "test", "rationale": "It shows."});
    for (key, file, facts) in [
        ("frameworks", framework(json!([tested("gv.ov-01", "ttps", 0.5)])), "gv.ov-01 mappings.controls"),
        ("frameworks", framework(json!([tested("5.25", "ttps", 0.5)])), "5.25 OSCAL"),
        ("frameworks", framework(json!([tested("a", "tpts", 0.5)])), "hunt.guided.tpts"),
        ("frameworks", framework(json!([unchecked])), "`checks`"),
        ("catalogs", json!({"profile": {}}).to_string(), "catalog profile"),
        ("catalogs", json!({"catalog": {"controls": [{"id": "ac-1"}]}}).to_string(), "CA-7 IR-4"),
    ] {
        scratch.write("added.json", file);
        scratch.write_plan(&baseline_plan(json!({"mappings": {key: ["added.json"]}})));
        scratch.huntproof(&["check", "plan.yaml"]).exits(2).names(facts).says("added.json");
    }
    // These are as above without their faults, and only the one that has expired is warned of.
    let [in_force, expired] = ["2099-12-31", "2020-12-31"].map(|until| {
        let sound = json!({"ssp": "https://example.com/ssp.json", "parameters": {"ca-07_odp.03": "weekly"}});
        scratch.write_plan(&merged(baseline_plan(sound), attest("GV.OV-01", "2020-01-01", until)));
        items(&scratch.huntproof(&["check", "plan.yaml", "--json"]).exits(0).json()["warnings"]).to_vec()
    });
    let more: Vec<&Value> = expired.iter().filter(|warning| !in_force.contains(warning)).collect();
    assert!(more.len() == 1 && holds(text(more[0]), "1 expired"), "{more:?}");
}
