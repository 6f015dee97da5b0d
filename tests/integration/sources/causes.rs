//! Whatever is logged has its cause in the logs, whether the company or a case brought it.

use std::collections::HashMap;

use serde_json::Value;

use super::{Row, Suite};
use crate::support::text;

const NO_PARENT: &str = "{00000000-0000-0000-0000-000000000000}";
const NO_SESSION: u64 = 4_294_967_295;
/// Two clocks may be half a second apart, and Sysmon logs the network two seconds late.
const SLACK: i64 = 3000;

fn time(row: &Value) -> i64 {
    chrono::DateTime::parse_from_rfc3339(text(&row["timestamp"])).unwrap().timestamp_millis()
}

fn key(kind: &str, row: &Value, fields: &[&str]) -> String {
    fields.iter().fold(kind.to_owned(), |key, field| format!("{key} {}", row[field]))
}

/// What a row brings about, for other rows to rest on.
fn gives((table, row): &Row) -> Vec<String> {
    match (table.as_str(), row["EventID"].as_u64()) {
        ("sysmon", Some(1)) => vec![key("process", row, &["Computer", "ProcessGuid", "ProcessId", "Image"])],
        ("sysmon", Some(5)) => vec![key("end", row, &["Computer", "ProcessGuid"])],
        ("security", Some(4624)) => vec![key("logon", row, &["Computer", "TargetLogonId"])],
        ("auditd", _) if row["syscall"] == "execve" => vec![key("process", row, &["node", "pid", "exe"])],
        ("auditd", _) if row["res"] == "success" => vec![key("logon", row, &["node", "ses"])],
        ("dns", _) => vec![key("look-up", row, &["id_orig_h", "query", "answers"])],
        ("conn", _) => vec![
            key("connection", row, &["id_orig_h", "id_orig_p", "id_resp_h", "id_resp_p"]),
            key("bytes", row, &["id_orig_h", "id_orig_p", "id_resp_h", "id_resp_p", "orig_bytes", "resp_bytes"]),
        ],
        ("signin", _) => vec![key("session", row, &["UserPrincipalName", "SessionId"])],
        ("okta", _) => vec![key("session", row, &["actor_alternateId", "authenticationContext_externalSessionId"])],
        _ => Vec::new(),
    }
}

/// What must have come before a row, each with how much later another clock may put it.
fn needs((table, row): &Row) -> Vec<(String, i64)> {
    let has = |field: &str| ![Value::Null, "-".into(), "0x0".into(), NO_PARENT.into()].contains(&row[field]);
    let mut needs = Vec::new();
    let mut need = |when: bool, kind: &str, fields: &[&str], slack: i64| {
        needs.extend(when.then(|| (key(kind, row, fields), slack)))
    };
    match table.as_str() {
        "sysmon" => {
            need(has("ProcessGuid"), "process", &["Computer", "ProcessGuid", "ProcessId", "Image"], 0);
            need(
                has("ParentProcessGuid"),
                "process",
                &["Computer", "ParentProcessGuid", "ParentProcessId", "ParentImage"],
                -1,
            );
            need(
                has("SourceProcessGuid"),
                "process",
                &["Computer", "SourceProcessGuid", "SourceProcessId", "SourceImage"],
                0,
            );
            need(
                has("TargetProcessGuid"),
                "process",
                &["Computer", "TargetProcessGuid", "TargetProcessId", "TargetImage"],
                0,
            );
            need(has("LogonId"), "logon", &["Computer", "LogonId"], 0);
            need(has("SourcePort"), "connection", &["SourceIp", "SourcePort", "DestinationIp", "DestinationPort"], 0);
            need(has("DestinationHostname"), "look-up", &["SourceIp", "DestinationHostname", "DestinationIp"], 0);
        }
        "security" => {
            need(has("SubjectLogonId"), "logon", &["Computer", "SubjectLogonId"], 0);
            need(row["EventID"] == 4634, "logon", &["Computer", "TargetLogonId"], 0);
        }
        "auditd" if has("syscall") => {
            need(true, "process", &["node", "pid", "exe"], 0);
            need(row["ppid"] != 0, "process", &["node", "ppid", "parent_exe"], -1);
            need(row["ses"] != NO_SESSION, "logon", &["node", "ses"], 0);
        }
        "proxy" => need(true, "bytes", &["c_ip", "c_port", "r_ip", "cs_uri_port", "cs_bytes", "sc_bytes"], SLACK),
        "web" => need(true, "bytes", &["c_ip", "c_port", "s_ip", "s_port", "cs_bytes", "sc_bytes"], SLACK),
        "tls" => need(true, "connection", &["id_orig_h", "id_orig_p", "id_resp_h", "id_resp_p"], 0),
        "cloud_audit" => need(true, "session", &["UserId", "SessionId"], 0),
        _ => {}
    }
    needs
}

/// When each thing was first brought about.
fn causes(rows: &[Row]) -> HashMap<String, i64> {
    let mut causes = HashMap::new();
    for (cause, time) in rows.iter().flat_map(|row| gives(row).into_iter().map(|cause| (cause, time(&row.1)))) {
        causes.entry(cause).and_modify(|first: &mut i64| *first = time.min(*first)).or_insert(time);
    }
    causes
}

/// Whether the row's session began while a storyline's hole hid the host's own Sysmon rows, and so its desktop's start.
fn began_in_a_hole(row: &Value, rows: &[Row], own: &HashMap<String, i64>) -> bool {
    let is_soon_after = |logon: i64, other: &Value| (logon - SLACK..logon + 60_000).contains(&time(other));
    own.get(&key("logon", row, &["Computer", "LogonId"])).is_some_and(|logon| {
        !rows
            .iter()
            .any(|(table, it)| table == "sysmon" && it["Computer"] == row["Computer"] && is_soon_after(*logon, it))
    })
}

/// Checks the company by itself, and each case over it. Gives the company's rows.
fn check(options: &str) -> Vec<Row> {
    let suite = Suite::generate(options);
    let (company, mut checked) = (suite.company(), HashMap::<String, u32>::new());
    let (shared, mut in_holes) = (causes(&company), 0);
    let mut check = |rows: &[Row], own: &HashMap<String, i64>| {
        let first = |cause: &str| own.get(cause).into_iter().chain(shared.get(cause)).min();
        for row @ (table, fields) in rows {
            for (cause, slack) in needs(row) {
                if first(&cause).is_none() && cause.ends_with(r#"explorer.exe""#) && began_in_a_hole(fields, rows, own)
                {
                    in_holes += 1;
                    continue;
                }
                assert!(
                    first(&cause).is_some_and(|first| *first <= time(fields) + slack),
                    "no {cause} before {fields}"
                );
                *checked.entry(format!("{table} {}", cause.split(' ').next().unwrap())).or_default() += 1;
            }
            let actor = if fields["EventID"] == 1 { "ParentProcessGuid" } else { "ProcessGuid" };
            if let Some(ended) = first(&key("end", fields, &["Computer", actor])) {
                let late = if [3, 22].iter().any(|id| fields["EventID"] == *id) { SLACK } else { 10 };
                assert!(time(fields) <= ended + late, "its process had ended: {fields}");
            }
        }
    };
    check(&company, &shared);
    for case in &suite.cases {
        let own = suite.rows(&case["logs"]);
        check(&own, &causes(&own));
    }
    assert!(in_holes <= suite.cases.len() / 10, "{in_holes} rows have lost their cause");
    for kind in ["sysmon process", "sysmon logon", "sysmon connection", "auditd process", "auditd logon", "proxy bytes"]
    {
        assert!(checked.get(kind).is_some_and(|count| *count >= 5), "{kind}: {checked:?}");
    }
    company
}

#[test]
fn causes_hold_in_small_companies() {
    check("--seed one --investigations 20 --events 500");
    check("--seed two --nonce later --investigations 8 --events 3000 --organisation cloud-first");
}

#[test]
fn causes_hold_where_services_run_from_boot_and_a_program_keeps_its_hash() {
    let company = check("--seed three --investigations 20 --events 50000");
    let (mut by_file, mut by_hash) = (HashMap::new(), HashMap::new());
    for (_, row) in company.iter().filter(|(table, row)| table == "sysmon" && row["EventID"] == 1) {
        let version = key("", row, &["FileVersion", "Description", "Product", "Company", "OriginalFileName"]);
        assert_eq!(by_hash.entry(text(&row["Hashes"])).or_insert(version.clone()), &version, "{row}");
        if text(&row["Image"]).starts_with(r"C:\Windows\System32") {
            assert_eq!(by_file.entry(text(&row["Image"])).or_insert(&row["Hashes"]), &&row["Hashes"], "{row}");
        }
    }
    assert!(by_file.len() >= 20, "{by_file:?}");
}

#[test]
#[ignore = "takes minutes"]
fn causes_hold_under_many_seeds() {
    for seed in 0..12 {
        check(&format!("--seed many-{seed} --investigations 60 --events {}", [2000, 60_000][seed % 2]));
    }
}
