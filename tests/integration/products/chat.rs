//! Anthropic's protocol, and Azure's form of OpenAI's.

use serde_json::{Value, json};

use super::{alerts, example, plan_for, run};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::plans::{direct_plan, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, text};

fn thinking() -> Value {
    json!({"type": "thinking", "thinking": "Hm. {\"answer\": \"wrong\"}", "signature": "c2lnbmVk"})
}

/// Serves an OpenAI-style handler as the Messages API would, and is as strict about what it is sent.
pub fn as_anthropic(chat: &Chat, handler: &dyn Fn(&Chat) -> Response) -> Response {
    assert_eq!((chat.path.as_str(), chat.header("anthropic-version")), ("/v1/messages", Some("2023-06-01")));
    assert!(
        chat.body["max_tokens"].is_u64()
            && chat.body["tools"].as_array().into_iter().flatten().all(|tool| tool["input_schema"]["type"] == "object")
    );
    let mut messages: Vec<Value> =
        chat.body.get("system").map(|system| json!({"role": "system", "content": system})).into_iter().collect();
    let mut unanswered: Vec<&Value> = Vec::new();
    for (position, message) in items(&chat.body["messages"]).iter().enumerate() {
        assert_eq!(message["role"], ["user", "assistant"][position % 2]);
        let blocks = items(&message["content"]);
        let results: Vec<&Value> = blocks.iter().map_while(|block| block.get("tool_use_id")).collect();
        assert_eq!(results, unanswered, "each call's result must open the next message");
        unanswered = blocks
            .iter()
            .filter(|block| block["type"] == "tool_use" && block["input"].is_object())
            .map(|call| &call["id"])
            .collect();
        assert!(unanswered.is_empty() || blocks[0] == thinking(), "the reasoning must come back unchanged");
        messages.extend(blocks.iter().filter_map(|block| match text(&block["type"]) {
            "text" => Some(json!({"role": message["role"], "content": Some(text(&block["text"])).filter(|text| !text.trim().is_empty()).unwrap()})),
            "tool_result" => Some(json!({"role": "tool", "content": block["content"]})),
            _ => None,
        }));
    }
    let said = handler(&Chat::of(json!({"messages": messages, "tools": chat.body["tools"]}))).message();
    let call = |call: &Value| {
        let input: Value = serde_json::from_str(text(&call["function"]["arguments"])).unwrap();
        json!({"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": input})
    };
    let words = said["content"].as_str().map(|words| json!({"type": "text", "text": words}));
    let content: Value = [thinking()]
        .into_iter()
        .chain(words)
        .chain(said["tool_calls"].as_array().into_iter().flatten().map(call))
        .collect();
    let usage = json!({"input_tokens": 10, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 70, "output_tokens": 10});
    Response::json(200, json!({"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage}))
        .with_header("request-id", "req_1")
}

fn always_malicious(_: &Chat) -> Response {
    Response::text(r#"{"tool": "report", "arguments": {"verdict": "malicious"}}"#)
}

#[test]
fn the_anthropic_example_runs_and_cached_tokens_count_towards_the_cost_of_a_right_verdict() {
    let mock = Mock::serve(|chat| as_anthropic(chat, &always_malicious));
    let package = example("anthropic", &mock.origin()).seal();
    // Three cases, of which two are attacks. A turn takes 10 tokens in at 3, 20 written to the cache at 3.75, 70 read
    // from it at 0.3, and 10 out at 15.
    let turns = package.entries("reply").len() as f64;
    let (tokens, cost) = (110.0 * turns, 0.000276 * turns);
    for (name, expected) in [("tokens", tokens), ("cost", cost)] {
        let value = |ending: &str| package.value(&format!("investigation.{name}{ending}"));
        assert!((value("") - expected / 3.0).abs() < 1e-9, "{name}");
        assert!((value("_per_right_verdict") - expected / 2.0).abs() < 1e-9, "{name}");
    }
    assert_eq!(package.entries("reply")[0]["body"]["request_id"], "req_1");
    let sent: Vec<String> = mock.chats()[0].body.as_object().unwrap().keys().cloned().collect();
    assert_eq!(sent, ["messages", "model", "max_tokens", "system", "tools"], "no sampling field is sent unasked");
}

#[test]
fn the_azure_example_runs_and_each_form_has_its_address_and_header() {
    let mock = Mock::serve(always_malicious);
    let scratch = example("azure", &mock.origin());
    Ended::of(run(&scratch).env("AZURE_OPENAI_API_KEY", "azure-key-1234")).exits(0);
    assert_eq!(scratch.package().value("investigation.miss_rate"), 0.0);
    let first = &mock.chats()[0];
    assert_eq!(
        (first.path.as_str(), first.header("api-key"), &first.authorization),
        ("/openai/v1/chat/completions", Some("azure-key-1234"), &None)
    );

    let dated = "/openai/deployments/d/chat/completions?api-version=2024-10-21";
    for (subject, path, header) in [
        (json!({"kind": "openai", "url": mock.origin(), "azure": true, "api_version": "2024-10-21"}), dated, "api-key"),
        (json!({"kind": "openai", "url": mock.origin() + dated, "azure": true}), dated, "api-key"),
        (json!({"kind": "anthropic", "url": mock.url(), "retries": 0}), "/v1/messages", "x-api-key"),
    ] {
        scratch.write_cases(&alerts(1));
        scratch.write_plan(&plan_for(subject, json!({"subject": {"model": "d", "api_key_env": "KEY"}})));
        Ended::of(scratch.command(&["check", "plan.yaml", "--probe"]).env("KEY", "another-key-1234"));
        let last = mock.chats().pop().unwrap();
        assert_eq!((last.path.as_str(), last.header(header)), (path, Some("another-key-1234")));
    }
}

#[test]
fn the_probe_tries_the_cap_s_field_and_names_the_other_when_it_is_refused() {
    let mock = Mock::serve(|chat| match chat.body.get("max_tokens") {
        Some(_) => Response::error(400, "Unsupported parameter: 'max_tokens' is not supported with this model."),
        None => Response::answer("ok"),
    });
    let scratch =
        Scratch::with_plan(&direct_plan(&mock.url(), json!({"subject": {"max_tokens": 50}})), &vector_hunts(1));
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(1).says("max_tokens_field: max_completion_tokens");
    scratch.write_plan(&direct_plan(
        &mock.url(),
        json!({"subject": {"max_tokens": 50, "max_tokens_field": "max_completion_tokens"}}),
    ));
    scratch.huntproof(&["check", "plan.yaml", "--probe"]).exits(0).names("answered");
    assert_eq!(mock.chats()[1].body["max_completion_tokens"], 50);
}

#[test]
fn a_huge_broken_tool_call_is_kept_as_evidence_and_never_sent_back() {
    let huge = format!("{{\"sql\": \"{}", "x".repeat(200_000));
    let call = json!({"tool_calls": [{"id": "", "function": {"name": "query!", "arguments": huge}}]});
    let mock = Mock::serve(move |chat| {
        if chat.number == 0 { Response::completion(call.clone(), "tool_calls") } else { always_malicious(chat) }
    });
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &alerts(1)).seal();
    assert!(text(&package.entries("reply")[0]["body"]["raw"]).len() > 200_000);
    let next = &mock.chats()[1];
    assert!(next.raw.len() < 20_000 && next.last_message().contains("JSON"));
    assert_eq!(package.value("investigation.miss_rate"), 0.0);
}

#[test]
fn repeats_are_asked_again_and_never_served_from_a_cache() {
    let mock = Mock::serve(|chat| Response::answer(["network", "local"][chat.number % 2]));
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({"trials": 4})), &vector_hunts(1)).seal();
    assert_eq!((mock.calls(), package.value("hunt.direct")), (4, 0.5));
}

#[test]
fn with_no_retries_a_request_is_sent_once_and_the_server_s_wait_is_still_kept() {
    let mock = Mock::serve(|chat| match chat.number {
        0 => Response::error(429, "slow down").with_header("retry-after", "1"),
        _ => Response::error(401, "no"),
    });
    Scratch::with_plan(&direct_plan(&mock.url(), json!({"subject": {"retries": 0}})), &vector_hunts(1)).run().exits(4);
    let chats = mock.chats();
    assert!(chats.len() == 2 && chats[1].is_probe() && (chats[1].arrived - chats[0].arrived).as_secs() >= 1);
}
