//! OpenAI's Responses API, with nothing stored at the server: each request holds the whole conversation.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Api, native_tools, reply_format};
use crate::protocol::ask::{Message, Request};
use crate::protocol::reply::Wire;
use crate::protocol::settings::kind::ChatSettings;
use crate::protocol::tools::Tool;
use crate::protocol::wire::responses::{breakdown_in, decode, error_in};

pub(super) const API: Api = Api {
    wire: Wire::Responses,
    headers: &[],
    conversation_field: "input",
    conversation,
    error_in,
    breakdown_in,
    decode,
};

pub(super) fn fill(body: &mut Value, request: &Request<'_>, settings: &ChatSettings) {
    // By default the server keeps each prompt, and so the logs, for 30 days or more.
    if body["store"].is_null() {
        body["store"] = false.into();
    }
    if let Some(cap) = settings.max_tokens {
        body["max_output_tokens"] = cap.into();
    }
    let tools = native_tools(request.ask, settings);
    if !tools.is_empty() {
        // Without `strict`, the server may make every part of a report required.
        let function = |tool: Tool| json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false});
        body["tools"] = tools.into_iter().map(function).collect();
    } else if settings.structured {
        let mut format = reply_format(request.ask);
        format["type"] = "json_schema".into();
        super::set_within(body, "text", "format", format);
    }
}

fn conversation<'a>(request: &Request<'a>, _settings: &ChatSettings) -> Vec<Cow<'a, str>> {
    let written = |message: &Message| items(message).iter().map(Value::to_string).collect::<Vec<_>>().join(",");
    request.messages.iter().map(|each| each.sent.get_or_init(|| written(each)).into()).collect()
}

fn items(message: &Message) -> Vec<Value> {
    match &message.answers {
        Some(id) => vec![json!({"type": "function_call_output", "call_id": id, "output": message.content()})],
        None if message.original.is_empty() => vec![json!({"role": message.role, "content": message.content()})],
        None => own_items(message),
    }
}

/// The items as they came, but for a text that is cut and calls that are mended or left out.
fn own_items(message: &Message) -> Vec<Value> {
    let (mut calls, mut cut) = (message.calls.iter(), Some(message.content()));
    let kept = |mut item: Value| {
        if item["type"] == "function_call" {
            let call = calls.next()?;
            (item["call_id"], item["name"], item["arguments"]) =
                (json!(call.id), json!(call.name), json!(call.arguments));
        } else if item["type"] == "message" && message.is_cut {
            item["content"] = json!([{"type": "output_text", "text": cut.take()?, "annotations": []}]);
        }
        Some(item)
    };
    let mut items: Vec<Value> = message.original.iter().cloned().filter_map(kept).collect();
    // The server refuses reasoning that leads to nothing.
    while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
    items
}
