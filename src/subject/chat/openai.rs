//! OpenAI's chat completions, as any server speaks them, and as Azure addresses them.

use serde_json::{Value, json};
use url::Url;

use super::{Api, native_tools};
use crate::protocol::ask::{Ask, Message, Request};
use crate::protocol::reply::{ToolCall, Wire};
use crate::protocol::settings::kind::{Azure, CapField, ChatSettings};
use crate::protocol::tools::Tool;
use crate::protocol::wire::openai::error_in;
use crate::subject::web::ending_in;

pub(super) const API: Api = Api { wire: Wire::Openai, headers: &[], messages, error_in };

pub(super) fn address(mut url: Url, model: &str, azure: Option<&Azure>) -> Url {
    let version = azure.and_then(|azure| azure.api_version.as_ref());
    if azure.is_some() && ["", "/openai"].contains(&url.path().trim_end_matches('/')) {
        url.set_path(&if version.is_some() { format!("/openai/deployments/{model}") } else { "/openai/v1".to_owned() });
    }
    if let Some(version) = version {
        url.query_pairs_mut().append_pair("api-version", version);
    }
    ending_in(url, "/chat/completions")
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
        // Strict mode has no optional fields, and a report has several.
        let is_strict = !matches!(request.ask, Ask::Turn(_));
        let schema = json!({"name": "reply", "strict": is_strict, "schema": request.ask.reply_schema()});
        body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
    }
}

fn messages(messages: &[Message]) -> Vec<&str> {
    messages.iter().map(|each| each.sent.get_or_init(|| message(each).to_string()).as_str()).collect()
}

fn message(message: &Message) -> Value {
    let mut sent = json!({"role": message.role, "content": message.content()});
    if !message.calls.is_empty() {
        let call = |call: &ToolCall| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
        sent["tool_calls"] = message.calls.iter().map(call).collect();
    }
    if let Some(id) = &message.answers {
        sent["tool_call_id"] = json!(id);
    }
    sent
}
