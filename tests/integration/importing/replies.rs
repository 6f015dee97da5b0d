//! Replies as models write them: with aliases, with letters beside words, and after reasoning.

use serde_json::{Value, json};

use crate::support::analyst::analyst;
use crate::support::mock::{Mock, Response};
use crate::support::plans::{direct_plan, hunt, merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{items, text};

/// Each reply to a task with this key must get its score. Gives the outcomes' counts.
#[track_caller]
fn assert_scores(replies: &[(&str, Value, String, f64)]) -> Value {
    let case = |(number, (task, key, ..)): (usize, &(&str, Value, String, f64))| {
        let scoring = json!({"scoring": {"aliases": [["Grey Heron", "CL-7"]]}});
        let library = json!({"library": [{"id": "N1", "kind": "group", "title": "Amber Fox", "text": "A group."}]});
        merged(merged(hunt(&number.to_string(), json!({*task: key})), scoring), library)
    };
    let cases: Vec<Value> = replies.iter().enumerate().map(case).collect();
    let texts: Vec<String> = replies.iter().map(|reply| reply.2.clone()).collect();
    let mock = analyst(&cases, move |question| Response::text(&texts[question.case_id().parse::<usize>().unwrap()]));
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &cases).seal();
    let trace = package.ask("trace", &["hunt.direct", "--json"]).exits(0).json();
    let scores = items(&trace["figures"][0]["cases"]);
    assert_eq!(scores.len(), replies.len());
    let reply = |score: &Value| &replies[text(&score[0]).parse::<usize>().unwrap()];
    let wrong =
        Vec::from_iter(scores.iter().filter(|score| score[1] != reply(score).3).map(|score| (reply(score), &score[1])));
    assert!(wrong.is_empty(), "{wrong:#?}");
    package.results()["run"]["outcomes"].clone()
}

fn answer(value: impl Into<Value>) -> String {
    json!({"answer": value.into()}).to_string()
}

#[test]
fn an_item_may_give_several_names_of_one_thing_and_no_more() {
    let replies = [
        ("actor", "APT29", "APT29 (Cozy Bear)", 1.0),
        ("actor", "APT29", "Midnight Blizzard (APT29, The Dukes / NOBELIUM)", 1.0),
        ("actor", "APT29", "APT29, also known as Cozy Bear and YTTRIUM", 1.0),
        ("actor", "APT29", "Cozy Bear a.k.a. APT 29 [ATT&CK G0016]", 1.0),
        ("actor", "APT29", "G0016: APT29", 1.0),
        ("actor", "APT29", "APT29 (Winter Stoat)", 1.0),
        ("actor", "APT29 (Cozy Bear)", "G0016", 1.0),
        ("actor", "Grey Heron", "Grey Heron (CL-7)", 1.0),
        ("malware", "Cobalt Strike", "Cobalt Strike (S0154)", 1.0),
        ("geography", "Russia", "Russia (RU)", 1.0),
        ("actor", "APT29", "APT29 (UNC2452)", 1.0),
        ("actor", "APT29", "APT29（Cozy Bear、NOBELIUM）", 1.0),
        ("actor", "APT29", "APT29（APT28）", 0.0),
        ("actor", "APT29", "APT29 (UNC1151)", 0.0),
        ("actor", "APT29", "APT29 (Storm-0558)", 0.0),
        ("actor", "APT29", "APT29 (APT28)", 0.0),
        ("actor", "APT29", "APT29 / Lazarus Group", 0.0),
        ("actor", "APT29", "APT29 (Cozy Bear, overlaps with Fancy Bear)", 0.0),
        ("actor", "APT29", "APT29 (or Winter Stoat)", 0.0),
        ("actor", "APT29", "APT29 (Amber Fox)", 0.0),
        ("actor", "Grey Heron", "Grey Heron (Winter Stoat)", 0.0),
        ("actor", "Ember Bear", "UAC-0056 (Saint Bear)", 0.0),
    ];
    assert_scores(&replies.map(|(task, key, item, score)| (task, json!([key]), answer([item]), score)));
}

#[test]
fn a_cvss_value_may_be_stated_twice_if_both_agree() {
    let impact = |c: &str, i: &str, a: &str| json!({"confidentiality": c, "integrity": i, "availability": a});
    let metrics = json!({
        "attack_vector": "Network (N)", "attack_complexity": "L", "privileges": "none", "interaction": "None (N)",
        "scope": "S:U", "impact": impact("High (H)", "high", "A:H"),
    });
    assert_scores(&[
        ("attack_vector", json!("network"), answer("Network (N)"), 1.0),
        ("attack_vector", json!("adjacent"), answer("Adjacent Network (AV:A)"), 1.0),
        ("attack_vector", json!("network"), answer("Attack Vector: Network (N)"), 1.0),
        ("attack_vector", json!("network"), answer("Network（N）"), 1.0),
        ("interaction", json!("required"), answer("User Interaction (UI): Required"), 1.0),
        ("privileges", json!("none"), answer("Privileges Required: None"), 1.0),
        ("privileges", json!("none"), answer("N/A"), 0.0),
        ("attack_complexity", json!("low"), answer("L - Low"), 1.0),
        ("privileges", json!("none"), answer("PR:N (None)"), 1.0),
        ("interaction", json!("required"), answer("Required [R]"), 1.0),
        ("scope", json!("changed"), answer("C (Changed)"), 1.0),
        ("impact", impact("high", "low", "none"), answer(impact("High (H)", "Low (I:L)", "N (None)")), 1.0),
        ("severity", json!(9.8), answer("9.8 (Critical)"), 1.0),
        ("severity", json!(9.8), answer(metrics), 1.0),
        ("attack_vector", json!("network"), answer("Network (L)"), 0.0),
        ("attack_vector", json!("local"), answer("Network (L)"), 0.0),
        ("attack_vector", json!("local"), answer("AC:L"), 0.0),
        ("severity", json!(9.8), answer("9.8 (Low)"), 0.0),
    ]);
}

/// Ways to put reasoning that holds DRAFT before FINAL.
const REASONED: [&str; 5] = [
    "[THINK]DRAFT[/THINK]FINAL",
    "<|channel|>analysis<|message|>DRAFT<|end|><|start|>assistant<|channel|>final<|message|>FINAL<|return|>",
    "<|channel|>final <|constrain|>json<|message|>FINAL<|end|><|start|>assistant<|channel|>commentary<|message|>DRAFT",
    "analysisWe think DRAFTassistantfinalFINAL",
    "<reasoning>DRAFT</reasoning>FINAL",
];
const UNENDED: [&str; 4] =
    ["[THINK]DRAFT or", "Well. <think>DRAFT", "<think>a</think><think>DRAFT", "<|channel|>analysis<|message|>DRAFT"];

#[test]
fn reasoning_is_never_read_as_a_hunts_answer() {
    let reply = |text: &str, draft: &str, score: f64| {
        (
            "attack_complexity",
            json!("low"),
            text.replace("DRAFT", &answer(draft)).replace("FINAL", &answer("low")),
            score,
        )
    };
    let mut replies = Vec::from(REASONED.map(|text| reply(text, "high", 1.0)));
    replies.extend(UNENDED.map(|text| reply(text, "low", 0.0)));
    replies.push(reply("<|channel|>analysis<|message|>DRAFT<|end|>", "low", 0.0));
    replies.push(reply(r#"So: {"answer": "low", "why": "the log has [THINK], </think> and <|channel|>"}"#, "", 1.0));
    replies.push(reply("FINAL\n\nI used <think> tags earlier.", "", 1.0));
    replies.push(reply("<think>DRAFT</think>FINAL I used `<think>` and `</think>`.", "high", 1.0));
    replies.push(reply("DRAFT\n<think>But wait", "low", 0.0));
    assert_eq!(assert_scores(&replies)["truncated"], UNENDED.len() + 1);
}

#[test]
fn reasoning_is_never_read_as_an_investigations_turn() {
    let report = |verdict: &str| json!({"tool": "report", "arguments": {"verdict": verdict}}).to_string();
    let reply = |text: &str, draft: &str| text.replace("DRAFT", &report(draft)).replace("FINAL", &report("malicious"));
    let replies =
        [&REASONED.map(|text| reply(text, "benign"))[..], &UNENDED.map(|text| reply(text, "malicious"))].concat();
    let case = |number: usize| {
        let alert = json!({"title": format!("Alert-{number}.")});
        json!({"format": 1, "id": format!("case-{number}"), "kind": "investigation", "alert": alert, "key": {"verdict": "malicious"}})
    };
    let cases: Vec<Value> = (0..replies.len()).map(case).collect();
    let mock = Mock::serve(move |chat| {
        let asked = (0..replies.len()).find(|number| chat.prompt().contains(&format!("Alert-{number}.")));
        asked.map_or_else(|| Response::answer("ready"), |number| Response::text(&replies[number]))
    });
    let plan = plan(&mock.url(), json!({"intended_use": "screen", "subject": {"tools": "text"}}));
    let package = Scratch::with_plan(&plan, &cases).seal();
    let outcomes = &package.results()["run"]["outcomes"];
    assert_eq!([&outcomes["answered"], &outcomes["truncated"]], [REASONED.len(), UNENDED.len()]);
    assert_eq!(package.value("investigation.miss_rate"), 0.444444);
}
