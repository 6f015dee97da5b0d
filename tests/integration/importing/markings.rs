//! TLP markings, from the import to the run.

use serde_json::{Value, json};

use super::{import, import_in};
use crate::support::analyst::oracle;
use crate::support::plans::{baseline_plan, direct_plan, merged, vector_hunts};
use crate::support::scratch::Scratch;

const GREEN: &str = "marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da";
const RED: &str = "marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed";
const STRICT: &str = "marking-definition--939a9414-2ddd-4d32-a0cd-375ea402b003";

fn event(info: &str, more: Value) -> Value {
    merged(json!({"info": info, "Attribute": [{"type": "domain", "value": "a.example"}]}), more)
}

fn tagged(tag: &str) -> Value {
    json!({"Tag": [{"name": tag}]})
}

#[test]
fn a_misp_event_with_a_marked_part_is_left_out_until_it_is_allowed() {
    let attribute = merged(json!({"type": "domain", "value": "b.example"}), tagged("tlp:amber"));
    let events = json!([
        event("Open", tagged("tlp:green")),
        event("Event", tagged("tlp:red")),
        event("Attribute", json!({"Attribute": [attribute]})),
        event("In an object", json!({"Object": [{"Attribute": [attribute]}]})),
        event("Object", json!({"Object": [tagged("TLP: AMBER")]})),
        event("Report", json!({"EventReport": [merged(json!({"content": "Secret."}), tagged("tlp:amber+strict"))]})),
        event("Taxonomy", tagged("iep:traffic-light-protocol=\"RED\"")),
        event("[TLP:RED] Title", json!({})),
        event("TLP – RED Dash", json!({})),
        event("TLP\u{a0}AMBER\u{a0}+\u{a0}STRICT Space", json!({})),
        event("Unknown", tagged("tlp:ex:chr")),
    ]);
    let with = |flags: &str| import("misp", "e.json", events.to_string(), flags);
    let imported = with("--licence CC0");
    let [open] = &imported.cases[..] else { panic!("{:?}", imported.cases) };
    assert_eq!(open["source"]["licence"], "CC0; TLP:GREEN");
    imported.ended.tells("--allow-tlp red");
    let counts = ["amber", "amber+strict", "RED"].map(|level| with(&format!("--allow-tlp {level}")).cases().len());
    assert_eq!(counts, [4, 6, 11]);
}

#[test]
fn a_stix_marking_counts_on_any_object_or_field_that_a_case_draws_on() {
    let granular = |id: &str| json!({"granular_markings": [{"marking_ref": id, "selectors": ["description"]}]});
    let whole = |id: &str| json!({"object_marking_refs": [id]});
    for (marked, marking, level) in [
        ("r", granular(RED), "TLP:RED"),
        ("i", granular(STRICT), "TLP:AMBER+STRICT"),
        ("victim", whole(RED), "TLP:RED"),
        ("i", whole("own"), "TLP:AMBER"),
        ("i", json!({"labels": ["tlp:amber+strict"]}), "TLP:AMBER+STRICT"),
        ("i", whole("undefined"), "TLP:RED undefined"),
    ] {
        let objects = [
            json!({"type": "report", "id": "r", "name": "A loader", "object_refs": ["i", "aim"], "object_marking_refs": [GREEN]}),
            json!({"type": "indicator", "id": "i", "pattern": "[domain-name:value = 'a.example']"}),
            json!({"type": "relationship", "id": "aim", "relationship_type": "targets", "target_ref": "victim"}),
            json!({"type": "identity", "id": "victim", "description": "It has told nobody."}),
            json!({"type": "marking-definition", "id": "own", "extensions": {"e": {"tlp_2_0": "amber"}}}),
        ];
        let objects = objects.map(|each| if each["id"] == marked { merged(each, marking.clone()) } else { each });
        import("stix", "b.json", json!({"objects": objects}).to_string(), "--licence CC0")
            .refused(level)
            .names("--allow-tlp");
    }
}

#[test]
fn a_marked_author_is_not_named() {
    for (marking, is_named) in [(GREEN, true), (RED, false)] {
        let objects = json!([
            {"type": "report", "id": "r", "name": "A loader", "object_refs": ["i"], "created_by_ref": "author"},
            {"type": "indicator", "id": "i", "pattern": "[domain-name:value = 'a.example']"},
            {"type": "identity", "id": "author", "name": "Example Bank", "object_marking_refs": [marking]},
        ]);
        let cases = import("stix", "b.json", json!({"objects": objects}).to_string(), "").cases();
        assert_eq!(cases[0].to_string().contains("Example Bank"), is_named);
    }
}

#[test]
fn a_marked_case_reaches_a_subject_only_if_the_plan_allows_it() {
    let mut cases = vector_hunts(2);
    cases[1]["source"] = json!({"licence": "TLP:GREEN; TLP:AMBER+STRICT"});
    let mock = oracle(&cases);
    let allowing = |level: Value| {
        let suites = json!([merged(json!({"path": "cases"}), json!({"allow_tlp": level}))]);
        direct_plan(&mock.url(), json!({"intended_use": "screen", "suites": suites}))
    };
    let scratch = Scratch::with_plan(&allowing(Value::Null), &cases);
    let offline = baseline_plan(json!({"subject": {"name": "Product", "kind": "offline"}}));
    for plan in [allowing(Value::Null), allowing(json!("amber")), offline] {
        scratch.write_plan(&plan);
        scratch.run().exits(2).names("case-1 TLP:AMBER+STRICT allow_tlp");
    }
    assert!(mock.chats().is_empty() && !scratch.path("package").exists());
    scratch.write_plan(&baseline_plan(json!({})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0);
    scratch.write_plan(&allowing(json!("amber+strict")));
    let package = scratch.seal();
    assert_eq!(package.figure("hunt.direct")["cases"], 2);
    package.verify().exits(0);
}

#[test]
fn a_teams_own_row_keeps_its_marking_for_the_plan_to_allow() {
    let scratch = Scratch::empty();
    scratch.write("a.csv", "title,tlp,tags,status\nScan,1,,FP\nLogon,2,,TP\nUpload,,tlp:red,TP\n");
    let cases = import_in(&scratch, "table a.csv --key verdict=status").cases();
    let licences = Vec::from_iter(cases.iter().map(|case| case["source"]["licence"].as_str()));
    assert_eq!(licences, [None, Some("TLP:AMBER"), Some("TLP:RED")]);
}
