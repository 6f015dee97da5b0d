//! Closed alerts.

use serde_json::{Value, json};

use super::{import, shell};
use crate::support::scratch::Scratch;
use crate::support::{assert_distinct, files_holding, read, repository};

fn closed_as(words: &[&str], flags: &str) -> super::Import {
    let rows: String = words.iter().map(|word| format!("Odd logon,\"{word}\"\n")).collect();
    import("table", "a.csv", format!("Title,Result\n{rows}"), &format!("--key verdict=Result {flags}"))
}

fn verdicts(cases: &[Value]) -> Vec<&str> {
    cases.iter().map(|case| case["key"]["verdict"].as_str().unwrap()).collect()
}

#[test]
fn the_manual_page_leads_from_closed_alerts_to_a_signed_report() {
    let (page, scratch) = (read(repository("docs/own-alerts.md")), Scratch::empty());
    scratch.write("closed-alerts.csv", read(repository("examples/closed-alerts.csv")));
    let mut printed = String::new();
    for (language, body) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "yaml" => scratch.write("plan.yaml", body),
            "text" => body.lines().for_each(|line| assert!(printed.contains(line), "`{line}` is not in:\n{printed}")),
            _ => {
                let run = |line: &str| shell(&scratch, line.strip_prefix("huntproof ").unwrap()).exits(0).printed();
                printed.extend(body.lines().map(run));
            }
        }
    }
    let package = scratch.package();
    assert_eq!(package.figure("investigation.miss_rate")["cases"], 18);
    assert_eq!(package.figure("investigation.false_alarm_rate")["cases"], 18);
    assert_eq!(package.results()["origins"][0]["origin"], "own");
    assert_eq!(package.results()["suite"]["without_logs"], 36);
    let is_of_all = |line: &str| line.split(' ').filter(|word| *word == "36").count() == 2;
    assert!(printed.lines().any(is_of_all), "no caution that all lack logs is in {printed}");
    assert!(package.path("data/report.pdf").exists());
    assert!(!files_holding(&package.folder, "A rule named").is_empty());
    for withheld in ["Payment fraud attempt", "Tier 2", "Suspicious But Expected"] {
        assert_eq!(files_holding(&package.folder, withheld), [""; 0]);
    }
}

#[test]
fn the_usual_products_words_are_known_and_no_verdict_is_no_case() {
    let malicious = ["TruePositive", "True Positive - Suspicious Activity", "true alert", "disposition:1"];
    let benign = ["BenignPositive", "False positive - incorrect logic", "Informational, expected activity", "FP"];
    let imported = closed_as(&[&malicious[..], &benign, &["Undetermined", ""]].concat(), "");
    assert_eq!(verdicts(&imported.cases), [["malicious"; 4], ["benign"; 4]].concat());
    imported.ended.tells("a.csv:10 Undetermined").tells("a.csv:11");
}

#[test]
fn a_word_that_could_mean_either_is_refused_until_it_is_mapped() {
    for word in ["Resolved", "1", "True Positive - Authorized Test", "False positive?", "Not a false positive"] {
        closed_as(&["TP", word], "").refused("--malicious --benign --skip").at("a.csv:3").names(word);
    }
    let mapped =
        closed_as(&["1", "-1", "1.0", "Benign Positive"], "--malicious 1 --benign=-1 --skip 'benign positive'");
    assert_eq!(verdicts(&mapped.cases()), ["malicious", "benign", "malicious"]);
    closed_as(&["x"], "--malicious x --benign X").refused("X");
    closed_as(&["x"], "--malicious x").cases();
    import("table", "a.csv", "Title,Result\nx,TP\n", "").refused("--key verdict=Result");
}

#[test]
fn columns_that_give_the_verdict_away_are_kept_back_and_named() {
    let row = |n: usize| {
        let (verdict, queue, bridge) =
            if n < 6 { ("TruePositive", "red", "room") } else { ("FalsePositive", "blue", "") };
        let title = if n == 11 { "[FP] Odd logon" } else { "Odd logon" };
        let bridge = bridge.repeat(n + 1);
        format!("{title},ws-{n},May raise false positives,{verdict},ok {n},{queue},{bridge},It was a {verdict} {n}\n")
    };
    let header = "Title,Host,Description,Classification,ClassificationComment,Queue,Bridge,Summary\n";
    let table = header.to_owned() + &(0..12).map(row).collect::<String>();
    let imported = import("table", "a.csv", &table, "--key verdict=classification");
    assert_eq!(imported.cases.len(), 11);
    let alert = json!({"title": "Odd logon", "host": "ws-0", "description": "May raise false positives"});
    assert_eq!(imported.cases[0]["alert"], alert);
    // Each reason has its line: a column's name, that it parts the verdicts, and what its cells say.
    let said = imported.ended.tells("a.csv:13 Title");
    let lines = ["ClassificationComment", "Queue Bridge", "Summary"].map(|columns| said.lines_with(columns));
    assert!(lines.iter().all(|lines| lines.len() == 1), "{said:?}");
    assert_distinct(&lines.concat());

    let changed =
        import("table", "a.csv", &table, "--key verdict=classification --show queue --hide host --hide description");
    assert_eq!(changed.cases[0]["alert"], json!({"title": "Odd logon", "queue": "red"}));
    assert_eq!(changed.ended.lines_with("Queue").len(), 2, "it is listed as seen, and warned of");
    import("table", "a.csv", &table, "--key verdict=classification --text Classification").refused("verdict --text");
}

#[test]
fn nested_json_is_searched_for_the_verdict_too() {
    let fields = json!({"title": "Odd logon", "severity": "High", "classification": "TruePositive", "owner": {"name": "Tier 2"}});
    let page = json!({"value": [{"name": "7", "properties": fields}]}).to_string();
    let flags = "--id name --key verdict=properties.classification --key priority=properties.severity";
    let case = &import("table", "a.json", page, flags).cases()[0];
    assert_eq!(case["alert"], json!({"properties.title": "Odd logon"}));
    assert_eq!(case["key"], json!({"verdict": "malicious", "priority": "high"}));
}

#[test]
fn a_repeated_id_is_skipped_unless_its_verdict_differs() {
    let with = |last: &str| {
        import("table", "a.csv", format!("id,title,v\n../7,x,TP\n../7,x,{last}\n"), "--id id --key verdict=v")
    };
    assert_eq!(with("TP").cases().len(), 1);
    with("FP").refused("../7 2").at("a.csv:3");
}

#[test]
fn a_cell_that_looks_like_yaml_stays_the_text_that_it_was() {
    let long = format!("{}  end", "word ".repeat(40));
    let cells = ["1e400", "1_000", "0X1F", "no", "~", "<<", "a: b #c", "a\n  b\n\nc", "a\u{85}b\u{1b}", long.as_str()];
    let rows = cells.map(|cell| json!({"title": cell, "result": "benign"}).to_string());
    let cases = import("table", "a.jsonl", rows.join("\n"), "--key verdict=result").cases();
    assert_eq!(Vec::from_iter(cases.iter().map(|case| &case["alert"]["title"])), cells);
}
