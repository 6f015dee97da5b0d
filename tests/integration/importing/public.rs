//! The public formats, on small invented files. `.ci/imports` reads real ones.

use serde_json::{Value, json};

use super::{import, import_in};
use crate::support::plans::merged;
use crate::support::scratch::Scratch;
use crate::support::{read_yaml, text};

fn link(from: &str, kind: &str, to: &str) -> Value {
    json!({"type": "relationship", "id": format!("{from}{to}"), "source_ref": from, "relationship_type": kind, "target_ref": to})
}

#[test]
fn stix_keys_only_the_labels_that_its_text_supports() {
    let indicator = |id: &str, pattern: &str| json!({"type": "indicator", "id": id, "pattern": pattern});
    let technique =
        |id: &str| json!({"type": "attack-pattern", "id": id, "external_references": [{"external_id": id}]});
    let mut objects = vec![
        json!({"type": "campaign", "id": "c", "name": "Spring", "description": "Turla used ComRAT against banks in Norway. Tell us."}),
        json!({"type": "intrusion-set", "id": "g", "name": "Turla"}),
        json!({"type": "malware", "id": "m1", "name": "ComRAT"}),
        json!({"type": "malware", "id": "m2", "name": "Unnamed"}),
        json!({"type": "identity", "id": "v", "sectors": ["financial-services", "energy"], "x_cta_country": ["NO", "US"]}),
        indicator("i1", "[domain-name:value = 'a.example'] OR [ipv4-addr:value = '192.0.2.1/32']"),
        indicator("i2", r"[process:command_line = 'vssadmin delete shadows /for=C:\\']"),
        indicator("i3", "[file:hashes.'SHA-256' = 'abc']"),
        json!({"type": "indicator", "id": "i4", "pattern": "[domain-name:value = 'old.example']", "revoked": true}),
        technique("T1490"),
        technique("T1486"),
        link("i2", "indicates", "T1490"),
        link("i3", "indicates", "T1486"),
        merged(link("i3", "uses", "T1486"), json!({"id": "r", "description": "abc"})),
        link("c", "attributed-to", "g"),
        link("c", "targets", "v"),
    ];
    objects.extend(["m1", "m2", "T1490", "T1486"].map(|id| link("c", "uses", id)));
    objects.extend(["i1", "i2", "i3", "i4"].map(|id| link(id, "indicates", "c")));
    let case = &import("stix", "b.json", json!({"type": "bundle", "objects": objects}).to_string(), "").cases()[0];
    let key = json!({
        "actor": ["Turla"], "malware": ["ComRAT"], "infrastructure": ["a.example", "192.0.2.1"], "ttps": ["T1490"],
        "victims": {"sectors": ["finance"], "places": ["Norway"]},
    });
    assert_eq!(case["key"], key);
    assert_eq!(case["scoring"]["tolerated"]["ttps"], json!(["T1486"]));
    assert_eq!(case["scoring"]["recall_only"], json!(["malware", "victims", "ttps"]));
    let shown = text(&case["text"]);
    assert!(shown.contains("[masked] used ComRAT") && shown.contains("/for=C:\\\n"), "{shown}");
    assert!(shown.contains("a[.]example, ipv4-addr: 192[.]0[.]2[.]1"), "{shown}");
    assert!(!shown.contains("T14") && !shown.contains("old") && !shown.contains("Unnamed"), "{shown}");
}

#[test]
fn stix_reads_lists_of_values_the_latest_version_and_every_marking() {
    let indicator = |modified: &str, pattern: &str| json!({"type": "indicator", "id": "i", "modified": modified, "pattern": pattern});
    let red = json!({"object_marking_refs": ["marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed"]});
    let listed = "[domain-name:value IN ('a.example', 'b.example') AND domain-name:value NOT IN ('c.example')]";
    let objects = [
        json!({"type": "report", "id": "r", "name": "A loader", "object_refs": ["i"], "object_marking_refs": ["m"]}),
        json!({"type": "marking-definition", "id": "m", "definition": {"tlp": "green"}}),
        indicator("2026-01-05T10:00:00Z", "[domain-name:value = 'old.example']"),
        merged(indicator("2026-01-05T10:00:00.500Z", listed), red),
    ];
    let case = &import("stix", "b.json", json!({"objects": objects}).to_string(), "--allow-tlp red").cases()[0];
    assert_eq!(case["key"], json!({"infrastructure": ["a.example", "b.example"]}));
    assert_eq!(case["source"]["licence"], "TLP:GREEN; TLP:RED");
}

#[test]
fn misp_keys_hostile_hosts_and_techniques_only_with_a_report() {
    let attribute = |kind: &str, value: &str, to_ids: bool, comment: &str| json!({"type": kind, "category": "Network activity", "value": value, "to_ids": to_ids, "comment": comment});
    let mut event = json!({
        "info": "A loader", "uuid": "1", "Orgc": {"name": "Example Corp"},
        "Tag": [{"name": "misp-galaxy:mitre-attack-pattern=\"Keylogging - T1056.001\""}, {"name": "misp-galaxy:threat-actor=\"Turla\""}],
        "Attribute": [attribute("ip-dst|port", "192.0.2.1|443", true, ""), attribute("domain", "cdn.example", false, "Legitimate site")],
        "Object": [{"Attribute": [attribute("domain|ip", "a.example|192.0.2.2", true, ""), attribute("domain", "b.example", false, "")]}],
    });
    let case =
        &import("misp", "e.json", json!({"response": [{"Event": event}]}).to_string(), "--origin own").cases()[0];
    assert_eq!(case["key"], json!({"infrastructure": ["192.0.2.1", "a.example", "192.0.2.2"]}));
    assert_eq!(case["scoring"]["tolerated"], json!({"infrastructure": ["cdn.example", "b.example"]}));
    assert!(text(&case["source"]["name"]).contains("Example Corp"), "{case}");
    assert_eq!(
        merged(case["source"].clone(), json!({"name": null})),
        json!({"labelled_by": "publisher", "origin": "own"})
    );
    event["EventReport"] = json!([{"content": "It records each key that is pressed (T1056.001)."}]);
    let case = &import("misp", "e.json", json!({"Event": event}).to_string(), "").cases()[0];
    assert_eq!(case["key"]["ttps"], json!(["T1056.001"]));
    assert!(text(&case["text"]).contains("pressed ([masked])"));
}

#[test]
fn csaf_gives_a_case_for_each_flaw_with_one_vector() {
    let score = |access: &str| json!({"cvss_v3": {"vectorString": format!("CVSS:3.1/AV:{access}/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H")}});
    let flaw = |cve: &str, scores: Value| {
        let notes = json!([{"category": "summary", "text": "A crafted packet runs code. CVSS v3 base score 9.8."}]);
        json!({"cve": cve, "notes": notes, "scores": scores, "product_status": {"known_affected": ["p"], "last_affected": ["p", "q"]}})
    };
    let advisory = json!({
        "document": {"title": "Gate", "publisher": {"name": "Example Corp"}, "tracking": {"id": "EX-1"}},
        "product_tree": {"branches": [{"product": {"product_id": "p", "name": "Gate 2"}}, {"product": {"product_id": "q", "name": "Gate 3"}}]},
        "vulnerabilities": [flaw("CVE-2099-1", json!([score("N")])), flaw("CVE-2099-2", json!([score("N"), score("L")]))],
    });
    let imported = import("csaf", "a.json", advisory.to_string(), "");
    let [case] = &imported.cases[..] else { panic!("{:?}", imported.ended) };
    assert_eq!(case["text"], "Advisory: Gate\nAffected: Gate 2; Gate 3\n\nA crafted packet runs code. [masked].");
    assert_eq!(case["key"]["severity"], 9.8);
    imported.ended.tells("EX-1-CVE-2099-2 AV:N AV:L");
}

#[test]
fn csaf_2_1_gives_its_weaknesses() {
    let metrics = json!([{"content": {"cvss_v3": {"vectorString": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}}}]);
    let cwes = json!([{"id": "CWE-20", "name": "Improper Input Validation"}, {"id": "CWE-787", "name": "Out-of-bounds Write"}]);
    let advisory = json!({
        "document": {"title": "Gate", "publisher": {"name": "Example Corp"}, "tracking": {"id": "EX-1"}},
        "vulnerabilities": [{"cwes": cwes, "metrics": metrics, "notes": [{"category": "summary", "text": "A flaw."}]}],
    });
    let case = &import("csaf", "a.json", advisory.to_string(), "").cases()[0];
    assert_eq!(case["text"], "Advisory: Gate\nWeakness: Improper Input Validation; Out-of-bounds Write\n\nA flaw.");
}

#[test]
fn a_vector_of_cvss_4_keys_what_it_shares_with_3_1() {
    let shared = json!({"attack_vector": "adjacent", "privileges": "low", "interaction": "required"});
    let impact = json!({"confidentiality": "high", "integrity": "low", "availability": "none"});
    let all = merged(shared.clone(), json!({"attack_complexity": "low", "impact": impact}));
    for (vector, key) in [
        ("CVSS:4.0/AV:A/AC:L/AT:N/PR:L/UI:P/VC:H/VI:L/VA:N/SC:N/SI:N/SA:N/E:P/U:Amber", all),
        ("CVSS:4.0/AV:A/AC:L/AT:P/PR:L/UI:A/VC:H/VI:L/VA:N/SC:N/SI:H/SA:N", shared),
    ] {
        let score = json!({"vectorString": vector});
        let cna = json!({"descriptions": [{"lang": "en", "value": "A flaw."}], "metrics": [{"cvssV4_0": score}]});
        let record = json!({"cveMetadata": {"cveId": "CVE-2099-0001"}, "containers": {"cna": cna}});
        let advisory = json!({
            "document": {"title": "Gate", "publisher": {"name": "Example Corp"}, "tracking": {"id": "EX-1"}},
            "vulnerabilities": [{"metrics": [{"content": {"cvss_v4": score}}], "notes": [{"category": "summary", "text": "A flaw."}]}],
        });
        assert_eq!(import("cve", "a.json", record.to_string(), "").cases()[0]["key"], key);
        assert_eq!(import("csaf", "a.json", advisory.to_string(), "").cases()[0]["key"], key);
        let table = format!("text,vector\nA flaw.,{vector}\n");
        assert_eq!(import("table", "a.csv", table, "--text text --key cvss=vector").cases()[0]["key"], key);
    }
    let partial = "text,vector\nA flaw.,CVSS:4.0/AV:N/AC:L/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N\n";
    import("table", "a.csv", partial, "--text text --key cvss=vector").refused("AT").at("a.csv:2");
}

#[test]
fn tram_counts_offsets_in_characters_and_drops_a_label_that_was_only_its_id() {
    let sets = json!([{"type": "Keylogging (T1056.001)", "annots": [[7, 19]]}, {"type": "Proxy (T1090)", "annots": [[21, 26]]}, {"type": "zone"  , "annots": []}]);
    let report = json!({"signal": "“Café” records keys. T1090", "asets": sets});
    let case = &import("tram", "r.mjson", report.to_string(), "").cases()[0];
    assert_eq!(case["key"], json!({"ttps": ["T1056.001"]}));
    assert_eq!(case["scoring"]["support"]["ttps"], json!(["records keys"]));
}

#[test]
fn annoctr_keys_what_a_report_dwells_on() {
    let mention = |name: &str, kind: &str, link: &str, before: &str| {
        let row = json!({"mention": name, "entity_type": kind, "label_title": name, "label_link": link, "context_left": before});
        format!("{row}\n")
    };
    let links = [
        mention("Lantern", "MALWARE", "", "").repeat(3),
        mention("Candle", "MALWARE", "", ""),
        mention("Grey Heron", "GROUP", "", "Criminals posing as").repeat(3),
        mention("by mail", "TECHNIQUE", "https://attack.mitre.org/techniques/T1566", ""),
    ];
    let scratch = Scratch::empty();
    scratch.write("corpus/r1/text.txt", "Criminals posing as Grey Heron sent Lantern, which is like Candle, by mail.");
    scratch.write("corpus/r1/linking.jsonl", links.concat());
    let case = &import_in(&scratch, "annoctr corpus").cases()[0];
    assert_eq!(case["key"], json!({"malware": ["Lantern"], "ttps": ["T1566"]}));
    assert!(text(&case["id"]).starts_with("r1-"));
    assert!(text(&case["source"]["licence"]).contains("CC BY-SA 4.0"));
}

#[test]
fn annoctr_keys_no_name_that_its_link_got_wrong_and_no_other_file_of_the_folder() {
    let row = json!({"mention": "TrickBot", "entity_type": "MALWARE", "label_title": "Tor", "label_link": ""});
    let scratch = Scratch::empty();
    scratch.write("corpus/r1/text.txt", "They sent TrickBot.");
    scratch.write("corpus/r1/notes.txt", "Label TrickBot next.");
    scratch.write("corpus/r1/linking.jsonl", format!("{row}\n").repeat(3));
    let case = &import_in(&scratch, "annoctr corpus").cases()[0];
    assert_eq!((&case["text"], &case["key"]), (&json!("They sent TrickBot."), &json!({"malware": ["TrickBot"]})));
    assert_eq!(case["scoring"]["aliases"], Value::Null);
}

#[test]
fn otrf_finds_metadata_in_any_letter_case() {
    let scratch = Scratch::empty();
    scratch.write("data/A.YAML", "id: A-1\nattack_mappings: [{technique: T1033}]\nfiles: [{link: host/a.json}]\n");
    scratch.write("data/host/a.json", r#"{"TimeCreated": "2026-01-05T10:00:00Z", "Hostname": "ws-1", "EventID": 1}"#);
    scratch.huntproof(&["suite", "import", "otrf", "data", "--out", "cases"]).exits(0);
    assert_eq!(read_yaml(scratch.path("cases/A-1.yaml"))["key"]["techniques"], json!(["T1033"]));
}

#[test]
fn a_file_of_another_kind_is_refused_by_every_format() {
    for (format, facts) in [("stix", "`objects`"), ("misp", "`info`"), ("csaf", "CSAF `title`"), ("tram", "TRAM")] {
        import(format, "a.json", "[{\"a\": 1}]", "").refused(facts).at("a.json");
        import(format, "a.json", "{\n\"objects\": [", "").refused("").at("a.json:2");
    }
}
