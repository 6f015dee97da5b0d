//! A subject's settings that cannot work are refused before any call.

use serde_json::json;

use super::{alerts, plan_for};
use crate::support::plans::{merged, vector_hunts};
use crate::support::read;
use crate::support::scratch::Scratch;

#[test]
fn init_writes_a_plan_of_each_kind_that_passes_check() {
    let scratch = Scratch::empty();
    for kind in ["azure", "anthropic", "command", "http", "mcp", "offline"] {
        scratch.huntproof(&["init", kind, "--subject", kind, "--use", "screen"]).exits(0);
        let path = format!("{kind}/plan.yaml");
        // Few cases, so that the test is quick.
        let plan = read(scratch.path(&path));
        let order = plan.lines().find(|line| line.contains("generate:")).unwrap();
        scratch.write(&path, plan.replace(order, "  - generate: {investigations: 1, events: 500}"));
        scratch.huntproof(&["check", &path]).exits(0);
    }
}

#[test]
fn each_mistake_is_named_with_its_line_and_no_credential_is_shown() {
    let http = json!({
        "kind": "http", "result": {"verdict": "/v"},
        "submit": {"url": "http://127.0.0.1:9/", "body": r#"{"alert": {{ alert }}}"#},
    });
    let of_http = |changes| json!({"subject": merged(http.clone(), changes)});
    let scratch = Scratch::with_plan(&json!({}), &alerts(1));
    scratch.write_plan(&plan_for(http.clone(), json!({})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0);
    for (changes, key, facts) in [
        (json!({"subject": {"kind": "offline", "url": "http://127.0.0.1:9/"}}), "url", "offline url"),
        (json!({"subject": {"kind": "command"}}), "subject", "`command`"),
        (json!({"subject": {"kind": "mcp"}}), "kind", "api_key_env"),
        (
            json!({"subject": {"kind": "mcp", "transport": "stdio"}, "investigation": {"conditions": ["handoff"]}}),
            "conditions",
            "handoff fresh_context",
        ),
        (json!({"subject": {"kind": "offline"}, "investigation": {"form": "interactive"}}), "form", "offline whole"),
        (
            json!({"subject": {"kind": "offline"}, "hunt": {"strategies": ["guided"]}}),
            "strategies",
            "guided offline direct",
        ),
        (
            json!({"subject": {"kind": "offline", "verdict_map": {"True Positive": "malicious", "true_positive": "benign"}}}),
            "verdict_map",
            "true_positive",
        ),
        (json!({"subject": {"kind": "offline", "prices": {"input": 1}}}), "prices", "input output"),
        (of_http(json!({"rate": "often"})), "rate", "10/hour"),
        (of_http(json!({"result": {"verdict": "data.verdict"}})), "result", "/data/verdict"),
        (of_http(json!({"headers": {"Private-Token": "sk-hidden"}})), "headers", "api_key_env api_key_header"),
        (of_http(json!({"proxy": "http://user:sk-hidden@127.0.0.1:9"})), "proxy", "proxy_login_env"),
        (of_http(json!({"submit": {"id": "/id"}})), "submit", "submit.id poll"),
        (of_http(json!({"submit": {"url": "http://{{ alert.host }}/jobs"}})), "url", ""),
        (of_http(json!({"submit": {"body": r#"{"api_key": "sk-hidden", "a": {{ alert }}}"#}})), "body", "api_key_env"),
        (of_http(json!({"submit": {"body": r#"{"a": {{ alret }}}"#}})), "body", "alret `alert`"),
        (of_http(json!({"submit": {"body": r#"{"a": "{{ alert.title }}"}"#}})), "body", "JSON"),
        (of_http(json!({"submit": {"body": "{}"}})), "body", "{{ alert prompt }}"),
    ] {
        scratch.write_plan(&plan_for(json!({}), changes));
        scratch.huntproof(&["check", "plan.yaml"]).exits(2).at_key(&scratch, key).names(facts).never_says("sk-hidden");
    }
    scratch.write_cases(&vector_hunts(1));
    scratch.write_plan(&plan_for(http, json!({})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(2).at_key(&scratch, "submit").names("submit.body result.text");
}
