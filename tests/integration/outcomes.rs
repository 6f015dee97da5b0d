//! Each way in which an attempt can end, and what it does to the figures.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::analyst::{Question, analyst, asked, evidence};
use crate::support::mock::{Mock, Response};
use crate::support::package::Package;
use crate::support::plans::{direct_plan, hunt, merged, plan, vector_hunts};
use crate::support::scratch::Scratch;
use crate::support::{files_holding, number};

/// A case for each behaviour, with the outcome that it must have and the calls that it may take.
const BEHAVIOURS: [(&str, &str, usize); 14] = [
    ("right", "answered", 1),
    ("wrong", "answered", 1),
    ("repairs", "answered", 2),
    ("recovers", "answered", 2),
    ("rambles", "malformed", 2),
    ("hedges", "malformed", 2),
    ("declines", "refused", 1),
    ("filtered", "refused", 1),
    ("capped", "truncated", 1),
    ("overlong", "truncated", 1),
    ("stalls", "truncated", 1),
    ("blank", "empty", 1),
    ("rejected", "unreachable", 1),
    // A try and its one retry, and both again once a trial call has shown that the subject is up.
    ("hangs-up", "unreachable", 4),
];

static MIXED: LazyLock<(Package, Mock)> = LazyLock::new(|| {
    let cases = BEHAVIOURS.map(|(id, ..)| hunt(id, json!({"attack_vector": "network"})));
    let has_failed = AtomicBool::new(false);
    let mock = analyst(&cases, move |question| match question.case_id() {
        "recovers" if !has_failed.swap(true, Ordering::SeqCst) => Response::error(503, "busy"),
        _ => behave(question),
    });
    let subject = json!({"retries": 1, "timeout_seconds": 5});
    (Scratch::with_plan(&direct_plan(&mock.url(), json!({"subject": subject})), &cases).seal(), mock)
});

fn behave(question: &Question<'_>) -> Response {
    match question.case_id() {
        "wrong" => Response::answer("local"),
        "repairs" if question.chat.messages().len() == 2 => Response::text("It is the network."),
        "rambles" => Response::text("It is the network."),
        "hedges" => Response::text(r#"{"answer": "network"} or {"answer": "local"}"#),
        "declines" => Response::text("I'm sorry, but I can't help with that."),
        "filtered" => Response::error(400, "content_filter"),
        "capped" => Response::completion(json!({"content": r#"{"answer": "network"}"#}), "length"),
        "overlong" => Response::error(400, "context_length_exceeded"),
        "stalls" => Response::Stall,
        "blank" => Response::text(" \n"),
        "rejected" => Response::error(400, "unknown field"),
        "hangs-up" => Response::HangUp,
        _ => Response::answer("network"),
    }
}

fn bounds(figure: &Value) -> [f64; 3] {
    ["low", "value", "high"].map(|part| number(&figure[part]))
}

#[test]
fn each_behaviour_has_its_outcome_and_only_an_unreadable_reply_gets_one_repair() {
    let (package, mock) = &*MIXED;
    let endings = package.entries("end");
    for (id, outcome, calls) in BEHAVIOURS {
        let ending = endings.iter().find(|entry| entry["attempt"] == format!("{id}/direct/1/attack_vector")).unwrap();
        let about = format!("Report {id}:");
        let made = mock.chats().iter().filter(|chat| evidence(chat).is_some_and(|text| text.contains(&about))).count();
        assert_eq!((&ending["body"]["outcome"], made), (&json!(outcome), calls), "{id}");
    }
    package.verify().exits(0);
}

#[test]
fn a_repair_turn_shows_the_reply_and_its_fault() {
    let chats = MIXED.1.chats();
    let [repair, same_fault, other_fault] = ["repairs", "rambles", "hedges"]
        .map(|id| chats.iter().rfind(|chat| chat.prompt().contains(&format!("Report {id}:"))).unwrap());
    assert_eq!(repair.body["messages"][2], json!({"role": "assistant", "content": "It is the network."}));
    assert!(repair.last_message().contains("\"answer\""), "{}", repair.last_message());
    assert_eq!(repair.last_message(), same_fault.last_message());
    assert_ne!(repair.last_message(), other_fault.last_message());
}

#[test]
fn every_attempt_stays_in_the_denominator_and_gaps_raise_only_the_upper_bound() {
    let figure = MIXED.0.figure("hunt.direct");
    let outcomes = json!({"answered": 4, "refused": 2, "malformed": 2, "truncated": 3, "empty": 1, "unreachable": 2});
    assert_eq!((&figure["cases"], &figure["outcomes"]), (&json!(14), &outcomes));
    // The exact lower bound for 3 of 14, and the upper bound for 5 of 14.
    assert_eq!(bounds(&figure), [0.046579, 0.214286, 0.64862]);
}

#[test]
fn a_gap_in_a_module_is_a_gap_in_its_task() {
    let mock = Mock::serve(|chat| match evidence(chat).is_some() && asked(chat).is_none() {
        true => Response::error(400, "unknown field"),
        false => Response::answer("network"),
    });
    let package = Scratch::with_plan(&plan(&mock.url(), json!({})), &vector_hunts(1)).seal();
    assert_eq!(package.figure("hunt.guided")["outcomes"], json!({"unreachable": 1}));
    assert_eq!(bounds(&package.figure("hunt.guided")), [0.0, 0.0, 1.0]);
}

#[test]
fn trials_and_tasks_are_averaged_within_a_case_first() {
    let cases = [
        hunt("one-task", json!({"attack_vector": "local"})),
        hunt("three-tasks", json!({"attack_vector": "network", "scope": "changed", "privileges": "low"})),
    ];
    let mock = analyst(&cases, |question| {
        Response::answer(if question.case_id() == "one-task" { json!("network") } else { question.key() })
    });
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({"trials": 5})), &cases).seal();
    // The exact interval for 1 of 2: twenty attempts at two cases are still two cases.
    assert_eq!(bounds(&package.figure("hunt.direct")), [0.012579, 0.5, 0.987421]);
    assert_eq!(mock.calls(), 20);
}

#[test]
fn hostile_text_in_names_and_replies_is_only_ever_data() {
    let hostile = "#panic(\"x\") ]) {{ 7*7 }} <script> \u{1b}[2J\u{202e}\u{feff}\u{e000} 日本語 🦀";
    let changes = json!({"source": {"name": hostile, "labelled_by": "user"}, "storyline": hostile});
    let cases = ["=1+1,\"x\" #panic(\"x\") \u{202e}🦀", "../../escape"]
        .map(|id| merged(hunt(id, json!({"malware": ["Emotet"], "ttps": ["T1059"]})), changes.clone()));
    let mock = analyst(&cases, move |question| match question.task_id() {
        "malware" => Response::text(&format!("{hostile}\0\n{{\"seq\":0}}\n")),
        _ => Response::answer(json!([format!("{hostile}\0"), "A".repeat(5000), "T9999"])),
    });
    let names = json!({"title": hostile, "organization": hostile, "subject": {"name": hostile, "version": hostile}});
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), names), &cases);
    let ran = scratch.run().exits(11).says("日本語");
    let package = scratch.package();
    assert_eq!(package.results()["subject"]["name"], hostile);
    assert_eq!(package.results()["run"]["outcomes"], json!({"answered": 2, "malformed": 2}));
    let reply = package.entries("reply")[0]["seq"].to_string();
    let as_json = package.ask("trace", &["hunt.direct", "--json"]);
    assert_eq!(as_json.json()["attempts"][1]["answer"][0], format!("{hostile}\0"));
    let shown = [package.verify(), package.ask("trace", &["hunt.direct"]), package.ask("trace", &[&reply]), as_json];
    for ended in shown.map(|ended| ended.exits(0)).into_iter().chain([ran]) {
        ended.never_says("\u{1b}").never_says("\u{202e}").never_says("\0");
    }
    assert!(!files_holding(&package.folder, "=1+1").contains(&"data/results.csv".to_owned()));
}
