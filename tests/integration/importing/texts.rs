//! Tables of labelled texts.

use serde_json::json;

use super::import;

#[test]
fn cells_become_typed_keys_and_the_text_is_masked() {
    let table = "Ticket;Summary;Techniques;Hosts;Vector;Score;Tools\n\
        INC-1;It ran PowerShell (T1059.001) from a[.]example and 192.0.2.1. CVSS score 9.8.;\"T1059.001 - PowerShell; Phishing\";\
        a.example 192.0.2.1;AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H;;none\n\
        INC-2;A flaw.;;n/a;;7,5;\n\
        INC-3;Nobody labelled this.;;;;;\n";
    let keys =
        "--key ttps=techniques --key infrastructure=hosts --key cvss=vector --key severity=score --key malware=tools";
    let imported = import(
        "table",
        "a.csv",
        table,
        &format!("--text summary --id ticket {keys} --recall-only ttps --licence Internal"),
    );
    imported.ended.tells("a.csv:4");
    let [first, second] = &imported.cases[..] else { panic!("{:?}", imported.cases) };
    assert_eq!(first["text"], "It ran PowerShell ([masked]) from a[.]example and 192.0.2.1. [masked].");
    let key = json!({
        "ttps": ["T1059.001", "T1566"], "infrastructure": ["a.example", "192.0.2.1"], "malware": [], "severity": 9.8,
        "attack_vector": "network", "attack_complexity": "low", "privileges": "none", "interaction": "none",
        "scope": "unchanged", "impact": {"confidentiality": "high", "integrity": "high", "availability": "high"},
    });
    assert_eq!(first["key"], key);
    assert_eq!(first["scoring"], json!({"recall_only": ["ttps"]}));
    assert_eq!(first["source"], json!({"name": "a", "labelled_by": "user", "licence": "Internal"}));
    assert_eq!(second["key"], json!({"severity": 7.5}));
}

#[test]
fn every_bad_cell_is_named_and_nothing_is_written() {
    let table = "text,ttps,cvss\nok,T1059,\nbad,T9999,\nworse,,AV:N\n";
    let refused = import("table", "a.csv", table, "--text text --key ttps=ttps --key cvss=cvss").refused("T9999");
    refused.at("a.csv:3").at("a.csv:4");
    import("table", "a.csv", table, "--text text --key ttp=ttps").refused("`ttp` `ttps`");
    import("table", "a.csv", table, "--key ttps=ttps").refused("--text");
    import("table", "a.csv", table, "--key ttps=ttps --key verdict=cvss").refused("ttps verdict");
}

#[test]
fn a_key_that_the_text_does_not_hold_is_left_out_and_named() {
    let table = "text,hosts,av\nIt called a.example.,b.example,N\n";
    let imported = import("table", "a.csv", table, "--text text --key infrastructure=hosts --key attack_vector=av");
    assert_eq!(imported.cases[0]["key"], json!({"attack_vector": "network"}));
    imported.ended.tells("a.csv:2 infrastructure b.example");
}
