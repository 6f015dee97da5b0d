//! What each verb and option of a user's step makes the sensors log.

use serde_json::{Value, json};

use super::{Row, Suite};
use crate::support::scratch::Scratch;
use crate::support::text;

const STEPS: &str = r#"format: 1
programs:
  probe: {command: '"C:\Program Files\Probe\probe.exe" /svc', description: Probe Agent, version: 1.2.3, account: system}
routines: [{steps: on-the-host > in-the-cloud, host: workstation, account: staff, weight: 60000}]
steps:
  on-the-host:
    events:
      - {logon: network, result: failure, reason: disabled, package: NTLM}
      - {logon: console, result: failure}
      - logon: cached
      - {start: 'powershell.exe -c Get-Probe', folder: 'C:\Probe\'}
      - {script: Set-Probe, path: 'C:\Probe\set.ps1'}
      - load: C:\Probe\probe.dll
      - {pipe: \probe, end: client}
      - {registry: HKLM\Probe, change: delete}
      - {resolve: probe.nowhere.test, result: NXDOMAIN}
      - {http: 'https://<anywhere>/probe', result: blocked, category: Probes}
      - {security: 4698, TaskName: \Probe, TaskContent: a & b}
      - {create: 'C:\Probe\by-agent', by: probe}
      - {run: probe /one}
      - {run: probe /two, build: tampered}
      - {detect: Probe found, severity: high, threat: Probe, action: quarantined}
      - stop: shell
      - logoff: session
  in-the-cloud:
    events:
      - {vpn: connect, device: probe}
      - {mail: Probe, sender: 'a@<anywhere>', delivery: quarantined, threat: Phish}
      - {signin: Microsoft Teams, result: '50053', risk: high}
      - {audit: 'AzureActiveDirectory:Add member to role.', object: probe, detail: Role=Probe}
"#;

fn played(options: &str) -> Vec<Row> {
    let scratch = Scratch::empty();
    scratch.write("own/steps.yaml", STEPS);
    Suite::generate_in(scratch, &format!("--seed one --investigations 1 --events 3000 --storylines own {options}"))
        .company()
}

fn find<'r>(rows: &'r [Row], table: &str, fields: Value) -> &'r Value {
    let fits = |row: &Value| fields.as_object().unwrap().iter().all(|(name, value)| row[name] == *value);
    let found = rows.iter().find(|(own, row)| own == table && fits(row));
    &found.unwrap_or_else(|| panic!("no row of {table} has {fields}")).1
}

#[test]
fn each_verb_is_logged_as_its_source_would() {
    let rows = played("--organisation default");
    for (table, fields) in [
        ("security", json!({"EventID": 4625, "LogonType": 3, "Status": "0xc000006e", "SubStatus": "0xc0000072"})),
        ("security", json!({"EventID": 4776, "Status": "0xc0000072", "Keywords": "0x8010000000000000"})),
        ("security", json!({"EventID": 4771, "Status": "0x18"})),
        ("security", json!({"EventID": 4634, "LogonType": 11})),
        ("sysmon", json!({"EventID": 1, "OriginalFileName": "PowerShell.EXE", "CurrentDirectory": r"C:\Probe\"})),
        ("powershell", json!({"EventID": 4104, "ScriptBlockText": "Get-Probe", "Path": ""})),
        ("powershell", json!({"ScriptBlockText": "Set-Probe", "Path": r"C:\Probe\set.ps1"})),
        ("sysmon", json!({"EventID": 7, "ImageLoaded": r"C:\Probe\probe.dll", "Signed": false})),
        ("sysmon", json!({"EventID": 18, "PipeName": r"\probe"})),
        ("sysmon", json!({"EventID": 12, "EventType": "DeleteValue", "TargetObject": r"HKLM\Probe"})),
        ("sysmon", json!({"EventID": 22, "QueryName": "probe.nowhere.test", "QueryStatus": "9003"})),
        ("sysmon", json!({"EventID": 11, "TargetFilename": r"C:\Probe\by-agent", "User": r"NT AUTHORITY\SYSTEM"})),
        ("dns", json!({"query": "probe.nowhere.test", "rcode": 3, "answers": null})),
        (
            "proxy",
            json!({"cs_uri_path": "/probe", "sc_status": 403, "s_action": "TCP_DENIED", "cs_categories": "Probes"}),
        ),
        ("vpn", json!({"eventid": "gateway-connected", "machinename": "probe"})),
        ("mail", json!({"Subject": "Probe", "DeliveryLocation": "Quarantine", "ThreatTypes": "Phish"})),
        ("mail", json!({"Subject": "Probe", "EmailActionPolicy": "Antispam phishing"})),
        ("signin", json!({"ResultType": "50053", "ResultSignature": "FAILURE", "ConditionalAccessPolicies": "[]"})),
        (
            "signin",
            json!({"ResultType": "50053", "AppId": "1fec8e78-bce4-4aaf-ab1b-5451cc387264", "RiskState": "atRisk"}),
        ),
        ("entra_audit", json!({"OperationName": "Add member to role", "Category": "RoleManagement"})),
    ] {
        find(&rows, table, fields);
    }
    let task = find(&rows, "security", json!({"TaskName": r"\Probe"}));
    assert!(text(&task["TaskContent"]).contains("<Command>a &amp; b</Command>"));
    let [usual, tampered] = ["probe /one", "probe /two"]
        .map(|command| &find(&rows, "sysmon", json!({"CommandLine": command, "Description": "Probe Agent"}))["Hashes"]);
    let alerted =
        text(&find(&rows, "edr_alerts", json!({"Title": "Probe found", "Severity": "High"}))["SHA256"]).to_uppercase();
    assert!(text(tampered).contains(&alerted) && !text(usual).contains(&alerted));
}

#[test]
fn a_company_on_okta_signs_in_there_and_has_no_kerberos() {
    let rows = played("--organisation cloud-first");
    find(&rows, "okta", json!({"eventType": "user.session.start", "outcome_reason": "LOCKED_OUT"}));
    assert!(
        !rows.iter().any(|(table, row)| table == "signin" || [4768, 4769, 4771].iter().any(|id| row["EventID"] == *id))
    );
}

#[test]
fn a_wrong_word_is_refused_at_its_line() {
    for (right, wrong) in
        [("end: client", "end: cleint"), ("version: 1.2.3", "verison: 1.2.3"), ("stop: shell", "stop: all")]
    {
        let (scratch, steps) = (Scratch::empty(), STEPS.replace(right, wrong));
        scratch.write("own/steps.yaml", &steps);
        let line = 1 + steps.lines().position(|line| line.contains(wrong)).unwrap();
        let order = "suite generate --seed one --hunts 1 --storylines own --out cases";
        scratch.huntproof(&Vec::from_iter(order.split(' '))).exits(2).at(&format!("own/steps.yaml:{line}"));
    }
}
