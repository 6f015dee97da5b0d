//! OpenAI's chat completions, as any server speaks them, and the addresses of both its protocols, Azure's included.

use std::borrow::Cow;

use serde_json::{Map, Value, json};
use url::Url;

use super::{Api, native_tools, reply_format};
use crate::protocol::ask::{Message, Request};
use crate::protocol::reply::{ToolCall, Wire};
use crate::protocol::settings::Decoding;
use crate::protocol::settings::kind::{Azure, CapField, ChatSettings, OpenaiApi};
use crate::protocol::tools::Tool;
use crate::protocol::wire::openai::{breakdown_in, decode, error_in};
use crate::subject::web::ending_in;

pub(super) const API: Api = Api {
    wire: Wire::Openai,
    headers: &[],
    conversation_field: "messages",
    conversation,
    error_in,
    breakdown_in,
    decode: |raw| decode(raw, Decoding::LATEST),
};

pub(super) fn address(mut url: Url, api: OpenaiApi, model: &str, azure: Option<&Azure>) -> Url {
    let version = azure.and_then(|azure| azure.api_version.as_ref());
    let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/responses");
    let is_endpoint = azure.is_some() && ["", "/openai"].contains(&url.path().trim_end_matches('/'));
    url.set_path(&match (is_endpoint, version, api) {
        (false, ..) => base.to_owned(),
        (true, None, _) => "/openai/v1".to_owned(),
        (true, Some(_), OpenaiApi::Chat) => format!("/openai/deployments/{model}"),
        (true, Some(_), OpenaiApi::Responses) => "/openai".to_owned(),
    });
    if let Some(version) = version {
        url.query_pairs_mut().append_pair("api-version", version);
    }
    match api {
        OpenaiApi::Chat => ending_in(url, "/chat/completions"),
        OpenaiApi::Responses => ending_in(url, "/responses"),
    }
}

pub(super) fn fill(body: &mut Value, request: &Request<'_>, settings: &ChatSettings, cap_field: CapField) {
    if let Some(cap) = settings.max_tokens {
        body[cap_field.word()] = cap.into();
    }
    let tools = native_tools(request.ask, settings);
    if !tools.is_empty() {
        let function =
            |tool: Tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
        body["tools"] = tools.into_iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect();
    } else if settings.structured {
        body["response_format"] = json!({"type": "json_schema", "json_schema": reply_format(request.ask)});
    }
}

fn conversation<'a>(request: &Request<'a>, _settings: &ChatSettings) -> Vec<Cow<'a, str>> {
    request.messages.iter().map(|each| each.sent.get_or_init(|| message(each).to_string()).into()).collect()
}

fn message(message: &Message) -> Value {
    let original = message.original.first().unwrap_or(&Value::Null);
    let is_in_parts = original["content"].is_array() && !message.is_cut;
    let content = if is_in_parts { original["content"].clone() } else { message.content().into() };
    let mut sent = json!({"role": message.role, "content": content});
    if !message.calls.is_empty() {
        let call = |(position, call): (usize, &ToolCall)| {
            let function = json!({"name": call.name, "arguments": call.arguments});
            let sent = json!({"id": call.id, "type": "function", "function": function});
            with_fields_of(&original["tool_calls"][position], sent)
        };
        sent["tool_calls"] = message.calls.iter().enumerate().map(call).collect();
    }
    if let Some(id) = &message.answers {
        sent["tool_call_id"] = json!(id);
    }
    with_fields_of(original, sent)
}

/// Adds what else the server put there, such as Gemini's signature or DeepSeek's reasoning, and wants back.
fn with_fields_of(original: &Value, mut sent: Value) -> Value {
    // No request has `annotations`, and calls that were left out stay out.
    const NOT_SENT: [&str; 3] = ["annotations", "tool_calls", "function_call"];
    for (name, value) in original.as_object().into_iter().flat_map(Map::iter) {
        if !value.is_null() && !NOT_SENT.contains(&name.as_str()) && sent.get(name).is_none() {
            sent[name] = value.clone();
        }
    }
    sent
}
