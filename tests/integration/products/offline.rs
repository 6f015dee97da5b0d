//! A product that only a person can reach.

use serde_json::{Value, json};

use super::{alerts, example, plan_for};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files, files_holding, read, sha256, text};

/// Starts the run, exports its questions, and gives their ids.
fn ask(scratch: &Scratch) -> Vec<String> {
    scratch.run().exits(4).says("huntproof answers export package");
    scratch.huntproof(&["answers", "export", "package", "--out", "questions"]).exits(0);
    read(scratch.path("questions/worksheet.csv"))
        .lines()
        .skip(1)
        .map(|row| row.split(',').next().unwrap().to_owned())
        .collect()
}

fn import(scratch: &Scratch, bytes: impl AsRef<[u8]>, options: &[&str]) -> Ended {
    scratch.write("questions/filled.csv", bytes);
    scratch.huntproof(&[&["answers", "import", "package", "questions/filled.csv"], options].concat())
}

fn alert(scratch: &Scratch, id: &str) -> Value {
    serde_json::from_str(&read(scratch.path(&format!("questions/{id}/alert.json")))).unwrap()
}

#[test]
fn the_example_goes_from_export_through_two_batches_to_a_package_that_says_whose_word_it_is() {
    let scratch = example("offline", "");
    let ids = ask(&scratch);
    let header = "id,question,verdict,priority,affected,seconds,outcome,transcribed_by,attachments,notes";
    assert_eq!((ids.len(), read(scratch.path("questions/worksheet.csv")).lines().next()), (3, Some(header)));
    for secret in ["an-example-seed", "incident-", "\"chain\"", "storyline"] {
        assert_eq!(files_holding(&scratch.path("questions"), secret), [""; 0], "{secret}");
    }
    let package = scratch.package();
    assert_eq!(package.entries("export")[0]["body"]["listing"], sha256(read(scratch.path("questions/SHA256SUMS"))));

    let row = |id: &String, rest: &str| {
        let alert = alert(&scratch, id);
        format!("{id},,True Positive,High,{},{rest}\n", text(alert.get("host").unwrap_or(&alert["account"])))
    };
    scratch.write("questions/shots/1.png", "a screenshot");
    scratch.write("session.har", "an export");
    let first = format!("{header}\n{}{},,,,,,,,,\n", row(&ids[0], "90,,First analyst,shots/1.png,"), ids[1]);
    assert_eq!(import(&scratch, &first, &["--json"]).exits(0).json()["waiting"], 2);
    scratch.run().pauses().names("2");
    let second = first + &row(&ids[1], ",,,,") + &row(&ids[2], "30,,,,");
    let batch =
        import(&scratch, second, &["--by", "Second analyst", "--attach", "session.har", "--json"]).exits(0).json();
    assert_eq!([&batch["imported"], &batch["repeated"], &batch["waiting"]], [2, 1, 0]);
    scratch.write(&format!("package/data/attachments/{}", "0".repeat(64)), "left by an import that was killed");

    Ended::of(&mut super::run(&scratch)).exits(0).tells("First Second analyst");
    let supplied = json!({"transcribers": ["First analyst", "Second analyst"], "batches": 2, "attachments": 2});
    assert_eq!(package.results()["subject"]["supplied"], supplied);
    assert_eq!(
        (package.value("investigation.miss_rate"), &package.figure("investigation.time")["cases"]),
        (0.0, &json!(2))
    );
    assert!(package.value("investigation.scope") > 0.0, "the fresh names were not taken back");
    assert!(package.results()["figures"]["investigation.chain"].is_null());
    assert_eq!(read(package.path(&format!("data/attachments/{}", sha256("a screenshot")))), "a screenshot");
    package.verify().exits(0).tells("First Second analyst");
    import(&scratch, "id\n", &[]).exits(2).at("package");
}

fn four_alerts() -> (Scratch, Vec<String>) {
    let subject =
        json!({"kind": "offline", "verdict_map": {"TP": "malicious", "FP": "benign"}, "reports": ["findings"]});
    let scratch = Scratch::with_plan(&plan_for(subject, json!({})), &alerts(4));
    let mut ids = ask(&scratch);
    ids.sort_by_key(|id| alert(&scratch, id)["number"].as_u64());
    (scratch, ids)
}

#[test]
fn a_bad_batch_is_refused_whole_at_its_line_and_an_imported_answer_is_final() {
    let (scratch, ids) = four_alerts();
    let by = ["--by", "An analyst"];
    import(&scratch, format!("id,verdict\n{},TP\n", ids[0]), &[]).exits(2).names("transcribed_by --by");
    import(&scratch, format!("id,verdict\n{},TP\n", ids[0]), &by).exits(0);
    let before = files(&scratch.package().folder);
    for (column, id, cells, facts) in [
        ("notes", &ids[0][..], "FP,", &ids[0][..]),
        ("notes", &ids[1], "TP,", &ids[1]),
        ("notes", "case-0000000000", "TP,", "case-0000000000"),
        ("notes", &ids[2], "not TP,", "verdict_map `not TP`"),
        ("verdcit", &ids[2], ",TP", "verdcit `verdict`"),
        ("priority", &ids[2], "TP,high", "priority reports"),
        ("findings", &ids[2], "TP,T1059", "T1059"),
        ("outcome", &ids[2], "FP,unreachable", "unreachable"),
        ("seconds", &ids[2], "TP,\"1,200\"", "seconds 1,200"),
        ("seconds", &ids[2], "TP,1.200", "seconds 1.200"),
        ("attachments", &ids[2], "TP,../plan.yaml", "../plan.yaml"),
        ("attachments", &ids[2], "TP,absent.png", "absent.png"),
    ] {
        import(&scratch, format!("id,verdict,{column}\n{},FP,\n{id},{cells}\n", ids[1]), &by)
            .exits(2)
            .at("questions/filled.csv:3")
            .names(facts);
    }
    assert!(files(&scratch.package().folder) == before);
    let rest = format!(
        "id,verdict,outcome,Ticket\n{},FP,,INC-7\n{},no idea,malformed,\n{},,unreachable,\n",
        ids[1], ids[2], ids[3]
    );
    import(&scratch, rest, &by).exits(0);
    let package = scratch.seal();
    assert_eq!(package.results()["run"]["outcomes"], json!({"answered": 2, "malformed": 1, "unreachable": 1}));
    assert_eq!(files_holding(&package.folder, "INC-7"), ["data/ledger.jsonl"]);
    assert!(package.figure("investigation.time")["value"].is_null(), "no time was supplied, and none is zero");
}

#[test]
fn a_worksheet_as_people_save_it_gives_the_same_answers() {
    let (scratch, ids) = four_alerts();
    let clean = format!("id,verdict,seconds,findings\n{},TP,1.5,T1059 ws-1 ev-1\n{},FP,20,\n", ids[0], ids[1]);
    assert_eq!(import(&scratch, &clean, &["--by", "An analyst", "--json"]).exits(0).json()["imported"], 2);
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace(',', ";").replace("1.5", "1,5").into_bytes(),
        format!(
            "Answers of the pilot,,,\n,,,\n{}\n,,,\n",
            clean.replace("id,verdict", "ID, Verdict").replace("case-", "CASE-")
        )
        .into_bytes(),
        utf16,
    ] {
        assert_eq!(import(&scratch, saved, &["--json"]).exits(0).json()["repeated"], 2);
    }
}
