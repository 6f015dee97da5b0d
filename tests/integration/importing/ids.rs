//! Ids that are made from a file's name.

use serde_json::json;

use super::{import_in, shell};
use crate::support::plans::baseline_plan;
use crate::support::scratch::Scratch;

/// The files of one case that mentions `host`.
fn files(format: &str, host: &str) -> Vec<(&'static str, String)> {
    let pattern = format!("[domain-name:value = '{host}']");
    let link = "https://attack.mitre.org/techniques/T1566";
    let json = match format.split(' ').next().unwrap() {
        "table" => json!({"title": host, "verdict": "TP", "av": "N"}),
        "stix" => json!({"objects": [{"type": "indicator", "id": "i", "pattern": pattern}]}),
        "misp" => json!({"info": "A loader", "Attribute": [{"type": "domain", "value": host}]}),
        "tram" => json!({"signal": format!("By mail from {host}"), "asets": [{"type": "T1566", "annots": [[0, 7]]}]}),
        _ => {
            let row = json!({"mention": "By mail", "entity_type": "TECHNIQUE", "label_title": "", "label_link": link});
            return vec![("r/text.txt", format!("By mail from {host}")), ("r/linking.jsonl", row.to_string())];
        }
    };
    vec![("export.json", json.to_string())]
}

#[test]
fn files_of_one_name_lose_no_case_in_one_import_or_in_two() {
    for format in
        ["table --key verdict=verdict", "table --text title --key attack_vector=av", "stix", "misp", "tram", "annoctr"]
    {
        let scratch = Scratch::empty();
        for month in ["feb", "mar"] {
            for (name, text) in files(format, &format!("{month}.example")) {
                scratch.write(&format!("in/{month}/{name}"), text);
            }
            shell(&scratch, &format!("suite import {format} in/{month} --out {month}")).exits(0);
        }
        assert_eq!(import_in(&scratch, &format!("{format} in")).cases().len(), 2, "{format}");
        let suites = json!([{"path": "feb"}, {"path": "mar"}]);
        scratch.write_plan(&baseline_plan(json!({"intended_use": "screen", "suites": suites})));
        scratch.huntproof(&["check", "plan.yaml"]).exits(0);
    }
}

#[test]
fn tables_that_differ_in_their_ending_or_begin_alike_lose_no_case() {
    let scratch = Scratch::empty();
    scratch.write("in/a.csv", "title,v\nScan,FP\nLogon,TP\n");
    scratch.write("in/a.tsv", "title\tv\nScan\tFP\nUpload\tTP\n");
    assert_eq!(import_in(&scratch, "table in --key verdict=v").cases().len(), 4);
}

#[test]
fn an_id_that_two_files_close_differently_is_refused() {
    let scratch = Scratch::empty();
    scratch.write("in/a.csv", "id,title,v\n7,Scan,FP\n");
    scratch.write("in/b.csv", "id,title,v\n7,Scan,TP\n");
    import_in(&scratch, "table in --id id --key verdict=v").refused("in/a.csv:2 7").at("in/b.csv:2");
}
