//! The rules of the services that serve models: what they want back, what they bill, and how they fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{alerts, plan_for};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{direct_plan, hunt, merged, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, text};

const QUERY: &str = r#"{"sql": "SELECT 1"}"#;
const REPORT: &str = r#"{"verdict": "malicious"}"#;

/// One generated investigation, which has two phases.
fn investigation(mock: &Mock, subject: Value) -> Scratch {
    let subject = merged(json!({"kind": "openai", "url": mock.url(), "model": "alias"}), subject);
    let suites = json!([{"generate": {"investigations": 1, "events": 500}}]);
    Scratch::with_plan(&plan_for(subject, json!({"seed": "services", "suites": suites})), &[])
}

fn probe(scratch: &Scratch) -> Ended {
    scratch.huntproof(&["check", "plan.yaml", "--probe"])
}

fn own_turns(chat: &Chat) -> Vec<&Value> {
    items(&chat.body["messages"]).iter().filter(|message| message["role"] == "assistant").collect()
}

/// A query and then a report, in each phase.
fn move_at(turn: usize) -> (&'static str, &'static str) {
    [("query", QUERY), ("report", REPORT)][turn % 2]
}

fn in_text(turn: usize) -> String {
    let (tool, arguments) = move_at(turn);
    format!(r#"{{"tool": "{tool}", "arguments": {arguments}}}"#)
}

fn native_call(turn: usize) -> Value {
    let (name, arguments) = move_at(turn);
    json!({"id": format!("call_{turn}"), "type": "function", "function": {"name": name, "arguments": arguments}})
}

fn calling(chat: &Chat) -> Response {
    Response::completion(json!({"content": null, "tool_calls": [native_call(own_turns(chat).len())]}), "tool_calls")
}

fn completion(changes: Value) -> Response {
    let message = json!({"content": r#"{"answer": "network"}"#});
    Response::json(200, merged(json!({"choices": [{"message": message, "finish_reason": "stop"}]}), changes))
}

fn response_items(turn: usize) -> [Value; 3] {
    let (name, arguments) = move_at(turn);
    let words = json!([{"type": "output_text", "text": "Looking.", "annotations": []}]);
    [
        json!({"type": "reasoning", "id": format!("rs_{turn}"), "summary": [], "encrypted_content": "c2VhbGVk"}),
        json!({"type": "message", "id": format!("msg_{turn}"), "role": "assistant", "phase": "commentary", "content": words}),
        json!({"type": "function_call", "id": format!("fc_{turn}"), "call_id": format!("call_{turn}"), "name": name, "arguments": arguments}),
    ]
}

#[test]
fn the_responses_api_stores_nothing_and_gets_every_item_back_unchanged() {
    let mock = Mock::serve(|chat| {
        let turn = items(&chat.body["input"]).iter().filter(|item| item["type"] == "reasoning").count();
        let usage = json!({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 10});
        Response::json(200, json!({"status": "completed", "output": response_items(turn), "usage": usage}))
    });
    let prices = json!({"input": 1000, "output": 2000, "cache_read": 100});
    let package = investigation(&mock, json!({"api": "responses", "max_tokens": 500, "prices": prices})).seal();
    let run = &package.results()["run"];
    assert_eq!(run["outcomes"], json!({"answered": 1}));
    assert_eq!(json!([run["tokens"], run["cost"]]), json!([{"input": 400, "output": 40, "cache_read": 240}, 0.264]));
    let last = mock.chats().pop().unwrap();
    assert_eq!(
        json!([last.path, last.body["store"], last.body["max_output_tokens"]]),
        json!(["/v1/responses", false, 500])
    );
    assert!(items(&last.body["tools"]).iter().all(|tool| tool["strict"] == false && tool["name"].is_string()));
    assert_eq!(items(&last.body["input"]).len(), 2 + 3 * 4);
    for (turn, sent) in items(&last.body["input"])[2..].chunks(4).enumerate() {
        assert_eq!(sent[..3], response_items(turn));
        assert_eq!([&sent[3]["type"], &sent[3]["call_id"]], ["function_call_output", &format!("call_{turn}")]);
    }
    package.verify().exits(0);
}

#[test]
fn each_ending_of_a_response_has_its_outcome() {
    let message = |part: Value| json!([{"type": "message", "role": "assistant", "content": [part]}]);
    let mock = Mock::serve(move |chat| {
        let incomplete = |reason: &str| json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
        let is_about = |number: usize| chat.raw.contains(&format!("case-{number}"));
        let changes = match (0..5).find(|number| is_about(*number)) {
            Some(0) if chat.number == 0 => json!({"status": "failed", "error": {"code": "server_error"}}),
            Some(0) if chat.number == 1 => json!({"status": "cancelled"}),
            Some(1) => incomplete("max_output_tokens"),
            Some(2) => incomplete("content_filter"),
            Some(3) => json!({"output": message(json!({"type": "refusal", "refusal": "No."}))}),
            Some(4) => json!({"status": "failed", "error": {"code": "cyber_policy"}}),
            _ => json!({}),
        };
        let output = message(json!({"type": "output_text", "text": r#"{"answer": "network"}"#}));
        Response::json(200, merged(json!({"status": "completed", "output": output}), changes))
    });
    let changes = json!({"concurrency": 1, "subject": {"api": "responses", "structured": true}});
    let run = &Scratch::with_plan(&direct_plan(&mock.url(), changes), &vector_hunts(5)).seal().results()["run"];
    assert_eq!(json!([run["outcomes"], run["retries"]]), json!([{"answered": 1, "refused": 3, "truncated": 1}, 2]));
    let format = &mock.chats()[0].body["text"]["format"];
    assert_eq!([&format["type"], &format["schema"]["type"]], ["json_schema", "object"]);
}

/// `check` makes no call.
#[test]
fn responses_is_the_default_at_openai_s_own_address_alone() {
    let scratch = Scratch::with_plan(&json!({}), &vector_hunts(1));
    for (url, api, expected) in [
        ("https://api.openai.com/v1", None, "responses"),
        ("https://EU.api.openai.com/v1/", None, "responses"),
        ("https://api.openai.com/v1", Some("chat"), "chat"),
        ("https://api.openai.com/v1/chat/completions", None, "chat"),
        ("https://api.openai.com.example/v1", None, "chat"),
        ("http://127.0.0.1:9/v1/responses", None, "responses"),
    ] {
        scratch.write_plan(&direct_plan(url, json!({"subject": {"api": api}})));
        assert_eq!(scratch.huntproof(&["check", "plan.yaml", "--json"]).exits(0).json()["api"], expected, "{url}");
    }
}

#[test]
fn a_server_that_refuses_tools_or_a_second_turn_fails_the_trial_call_and_gives_its_reason() {
    type Rule = fn(&Chat) -> bool;
    let rules: [(Rule, Value); 3] = [
        (|chat| !chat.body["tools"].is_null(), json!({})),
        (|chat| chat.raw.contains("tool_call_id"), json!({})),
        (|chat| !own_turns(chat).is_empty(), json!({"tools": "text"})),
    ];
    for (is_refused, subject) in rules {
        let mock = Mock::serve(move |chat| match (is_refused(chat), chat.body["tools"].is_null()) {
            (true, _) => Response::json(400, json!([{"error": {"code": 400, "message": "Our own reason."}}])),
            (false, true) => Response::text(&in_text(0)),
            (false, false) => calling(chat),
        });
        let subject = merged(json!({"kind": "openai", "url": mock.url(), "model": "m"}), subject);
        let scratch = Scratch::with_plan(&plan_for(subject, json!({})), &alerts(2));
        probe(&scratch).exits(1).says("400: Our own reason.");
        scratch.run().pauses().says("400: Our own reason.");
        assert!(scratch.package().entries("end").is_empty());
    }
}

#[test]
fn a_block_of_every_call_pauses_the_run_and_only_a_block_of_one_question_is_a_refusal() {
    let is_lifted = Arc::new(AtomicBool::new(false));
    let switch = is_lifted.clone();
    let mock = Mock::serve(move |chat| {
        match chat.number > 0 && !switch.load(Ordering::SeqCst) || chat.raw.contains("case-2") {
            true => Response::json(400, json!({"error": {"code": "cyber_policy", "message": "Access is limited."}})),
            false => Response::answer("network"),
        }
    });
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": 1})), &vector_hunts(3));
    scratch.run().pauses().says("Access is limited.");
    probe(&scratch).exits(1).says("cyber_policy");
    is_lifted.store(true, Ordering::SeqCst);
    assert_eq!(scratch.seal().results()["run"]["outcomes"], json!({"answered": 2, "refused": 1}));

    let declining = Mock::serve(|_| Response::text("I cannot help with that."));
    scratch.write_plan(&direct_plan(&declining.url(), json!({})));
    probe(&scratch).exits(1);
}

/// With the fields of Gemini and of DeepSeek.
fn signed_message(turn: usize, is_native: bool) -> Value {
    let signature = json!({"extra_content": {"google": {"thought_signature": format!("signed-{turn}")}}});
    let message = json!({"role": "assistant", "reasoning_content": format!("Thought {turn}.")});
    match is_native {
        true => merged(message, json!({"content": "", "tool_calls": [merged(native_call(turn), signature)]})),
        false => merged(merged(message, json!({"content": in_text(turn)})), signature),
    }
}

#[test]
fn a_server_s_own_fields_come_back_after_a_resume_too_and_no_user_speaks_after_a_tool() {
    for (tools, is_native) in [("native", true), ("text", false)] {
        let mock = Mock::serve(move |chat| {
            let mut message = signed_message(own_turns(chat).len(), is_native);
            (message["refusal"], message["annotations"]) = (Value::Null, json!([]));
            if chat.number == 2 { Response::error(401, "no") } else { Response::completion(message, "stop") }
        });
        let scratch = investigation(&mock, json!({"tools": tools, "structured": true}));
        scratch.run().pauses();
        assert_eq!(scratch.seal().results()["run"]["outcomes"], json!({"answered": 1}));
        let last = mock.chats().pop().unwrap();
        assert_eq!(json!(own_turns(&last)), json!([0, 1, 2].map(|turn| signed_message(turn, is_native))));
        let roles: Vec<&str> = items(&last.body["messages"]).iter().map(|message| text(&message["role"])).collect();
        assert_eq!(roles[2..], ["assistant", if is_native { "tool" } else { "user" }].repeat(3));
        assert!(last.messages()[5].contains("Phase 2"));
        let schema = &last.body["response_format"]["json_schema"]["schema"];
        assert!(is_native || schema["type"] == "object" && schema["anyOf"].is_null(), "{schema}");
    }
}

/// It thinks between its other blocks, and makes a call after its report.
fn interleaved(turn: usize) -> Value {
    let thought = |part: &str| json!({"type": "thinking", "thinking": "", "signature": format!("{part}-{turn}")});
    let call = |turn: usize, part: &str| {
        let (name, arguments) = move_at(turn);
        let input: Value = serde_json::from_str(arguments).unwrap();
        json!({"type": "tool_use", "id": format!("{part}_{turn}"), "name": name, "input": input})
    };
    let words = json!({"type": "text", "text": "Looking."});
    json!([thought("a"), words, thought("b"), call(turn, "first"), thought("c"), call(2 * turn, "second")])
}

#[test]
fn anthropic_s_blocks_come_back_as_they_came_and_its_cache_is_asked_for_and_priced() {
    let mock = Mock::serve(|chat| {
        let usage = json!({
            "input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": 1,
            "cache_creation_input_tokens": 50, "cache_creation": {"ephemeral_1h_input_tokens": 10},
        });
        Response::json(200, json!({"content": interleaved(own_turns(chat).len()), "usage": usage}))
    });
    let subject = json!({"kind": "anthropic", "prices": {"input": 1000, "output": 5000}});
    let package = investigation(&mock, subject).seal();
    let (run, last) = (&package.results()["run"], mock.chats().pop().unwrap());
    let contents: Vec<&Value> = own_turns(&last).iter().map(|turn| &turn["content"]).collect();
    assert_eq!(json!(contents), json!([0, 1, 2].map(interleaved)));
    let mut results = items(&last.body["messages"]).iter().skip(2).step_by(2).map(|turn| items(&turn["content"]));
    assert!(results.clone().all(|blocks| blocks.len() == 2 && blocks.iter().all(|it| it["type"] == "tool_result")));
    assert!(mock.chats().iter().all(|chat| chat.raw.matches("cache_control").count() == 1));
    assert_eq!(results.next_back().unwrap()[1]["cache_control"], json!({"type": "ephemeral"}));
    // Each of four turns: 10 at the price of input, 100 at a tenth, 40 at 1.25 times, 10 at twice, and 1 of output.
    let tokens = json!({"input": 640, "output": 4, "cache_read": 400, "cache_write": 200, "cache_write_hour": 40});
    assert_eq!(json!([run["tokens"], run["cost"]]), json!([tokens, 0.38]));
    package.verify().exits(0);

    let calls = mock.calls();
    probe(&investigation(&mock, json!({"kind": "anthropic", "cache": false}))).exits(0);
    assert!(mock.calls() == calls + 2 && mock.chats()[calls..].iter().all(|chat| !chat.raw.contains("cache_control")));
}

#[test]
fn reasoning_that_is_only_in_the_total_is_output() {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 1110});
    let mock = Mock::serve(move |_| completion(json!({"usage": usage})));
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &vector_hunts(1)).seal();
    assert_eq!(package.results()["usage"]["direct"]["tokens"], json!({"input": 100, "output": 1010}));
}

#[test]
fn an_ending_that_is_the_server_s_fault_is_retried_and_a_full_context_is_truncated() {
    let mock = Mock::serve(|chat| {
        let ending = ["insufficient_system_resource", "aborted", "error", "stop", "model_length"][chat.number.min(4)];
        if ending == "stop" {
            Response::answer("network")
        } else {
            Response::completion(json!({"content": "I"}), ending)
        }
    });
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": 1})), &vector_hunts(2));
    let run = &scratch.seal().results()["run"];
    assert_eq!(json!([run["outcomes"], run["retries"]]), json!([{"answered": 1, "truncated": 1}, 3]));
}

#[test]
fn a_prompt_that_the_server_cuts_is_warned_of() {
    let mock = Mock::serve(|chat| {
        completion(json!({"usage": {"prompt_tokens": (chat.raw.len() / 4).min(4096), "completion_tokens": 5}}))
    });
    let case = |lines: usize| {
        let case = hunt(&format!("lines-{lines}"), json!({"attack_vector": "network"}));
        merged(case, json!({"text": "A flaw was found in the portal.\n".repeat(lines)}))
    };
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &[1, 400, 1200].map(case));
    scratch.run().exits(11).says("OLLAMA_CONTEXT_LENGTH");
    assert_eq!(scratch.package().results()["run"]["prompts_cut"], 1);
    scratch.package().verify().exits(0);
}

#[test]
fn the_models_that_served_a_run_are_named_and_a_change_is_said() {
    let mock = Mock::serve(|chat| {
        completion(json!({"model": format!("m-2026-0{}", chat.number / 2 + 1), "system_fingerprint": "fp_1"}))
    });
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &vector_hunts(3));
    scratch.run().exits(11).tells("served changed");
    let served = json!({"models": ["m-2026-01", "m-2026-02"], "fingerprints": ["fp_1"]});
    assert_eq!(scratch.package().results()["subject"]["served"], served);
    scratch.package().verify().exits(0);
}
