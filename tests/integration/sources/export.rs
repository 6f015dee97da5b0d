//! `suite export`

use serde_json::Value;

use super::Suite;
use crate::support::logs::{incident, lines_of};
use crate::support::scratch::Scratch;
use crate::support::{files, files_holding, read, read_yaml, text};

fn export(suite: &Suite, options: &str) -> crate::support::scratch::Ended {
    suite.scratch.huntproof(&Vec::from_iter(format!("suite export cases {options}").split(' ')))
}

fn documents(scratch: &Scratch, path: &str) -> Vec<Value> {
    lines_of(&scratch.path(path)).iter().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_suite_is_written_natively_and_in_ecs_without_its_keys() {
    let suite = Suite::generate("--seed one --investigations 2 --events 4000");
    let (scratch, company) = (&suite.scratch, suite.company());
    let of = |table: &'static str| company.iter().filter(move |(own, _)| own == table).map(|(_, row)| row);
    export(&suite, "--as native --out native").exits(0);
    export(&suite, "--as ecs --out ecs").exits(0);
    for folder in ["native", "ecs"] {
        // A rating and an earlier alert's closure have these words under either verdict.
        let is_a_record = |name: &String| name.contains("reputation") || name.contains("past_alerts");
        for verdict in [r#""malicious""#, r#""benign""#] {
            let holding = files_holding(&scratch.path(folder).join("cases"), verdict);
            assert!(holding.iter().all(is_a_record), "{holding:?}");
        }
    }

    // The reader of users' own logs gets back what the table holds.
    scratch.import_logs("native/company/sysmon.xml", "again", &["--verdict", "benign"]).exits(0);
    let commands = |rows: Vec<&Value>| {
        let mut commands =
            Vec::from_iter(rows.iter().filter_map(|row| Some(row["CommandLine"].as_str()?.trim().to_owned())));
        commands.sort();
        commands
    };
    let again = scratch.imported("again");
    assert_eq!(commands(again["sysmon"].as_array().unwrap().iter().collect()), commands(of("sysmon").collect()));

    let (zeek, connection) = (documents(scratch, "native/company/conn.log"), of("conn").next().unwrap());
    assert!(
        zeek.len() == of("conn").count() && zeek[0]["id.orig_p"] == connection["id_orig_p"] && zeek[0]["ts"].is_f64()
    );
    let trail: Value = serde_json::from_str(&read(scratch.path("native/company/cloudtrail.json"))).unwrap();
    assert_eq!(trail["Records"][0]["userIdentity"]["arn"], of("cloudtrail").next().unwrap()["userIdentity_arn"]);
    let proxy = lines_of(&scratch.path("native/company/proxy.log"));
    assert!(proxy[2].contains(text(&of("proxy").next().unwrap()["cs_uri"])));
    assert!(proxy[2..].iter().all(|line| line.split(' ').count() == proxy[1].split(' ').count() - 1));
    let audit = read(scratch.path("native/company/audit.log"));
    assert_eq!(audit.matches("type=EXECVE").count(), of("auditd").filter(|row| row["syscall"] == "execve").count());

    for (document, row) in documents(scratch, "ecs/company/sysmon.jsonl").iter().zip(of("sysmon")) {
        assert_eq!(
            [&document["@timestamp"], &document["process"]["command_line"]],
            [&row["timestamp"], &row["CommandLine"]]
        );
        assert!(text(&document["winlog"]["computer_name"]).starts_with(&format!("{}.", text(&row["Computer"]))));
    }

    let (id, own) = (text(&suite.cases[1]["id"]), suite.rows(&suite.cases[1]["logs"]));
    export(&suite, &format!("--as ecs --out one --case {id}")).exits(0);
    let logs = files(&scratch.path("one")).into_iter().filter(|(name, _)| name.ends_with(".jsonl"));
    assert_eq!(
        logs.map(|(_, bytes)| bytes.split(|byte| *byte == b'\n').count() - 1).sum::<usize>(),
        company.len() + own.len()
    );
    export(&suite, "--as ecs --out none --case missing").exits(2).names("missing");
    export(&suite, "--as ecs --out one").exits(2).at("one");
    assert!(!scratch.path("none").exists());
}

#[test]
fn imported_logs_keep_their_own_fields_and_no_id_leads_out_of_the_folder() {
    let scratch = Scratch::empty();
    scratch.write("logs.jsonl", incident());
    scratch.import_logs("logs.jsonl", "cases", &[]).exits(0);
    let imported = scratch.imported("cases");
    let mut case = read_yaml(scratch.path("cases/own.yaml"));
    case["id"] = "../../own".into();
    scratch.write("cases/own.yaml", case.to_string());
    scratch.huntproof(&["suite", "export", "cases", "--as", "native", "--out", "native"]).exits(0);
    assert_eq!(Value::from(documents(&scratch, "native/cases/%2E%2E%2F%2E%2E%2Fown/sysmon.jsonl")), imported["sysmon"]);
}
