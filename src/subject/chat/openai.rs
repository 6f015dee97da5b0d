//! OpenAI's chat completions, as any server speaks them, and as Azure addresses them.

use serde_json::{Value, json};
use url::Url;

use super::{Dialect, native_tools};
use crate::protocol::ask::{Ask, Message, Request};
use crate::protocol::reply::{ToolCall, Wire};
use crate::protocol::settings::{CapField, Settings};
use crate::protocol::tools::Tool;
use crate::protocol::wire::openai::error_in;
use crate::subject::web::ending_in;

pub(super) const DIALECT: Dialect = Dialect { wire: Wire::Openai, headers: &[], address, fill, messages, error_in };

fn address(mut url: Url, settings: &Settings) -> Url {
    if settings.azure && ["", "/openai"].contains(&url.path().trim_end_matches('/')) {
        let (model, version) = (settings.model.as_deref().unwrap_or_default(), &settings.api_version);
        url.set_path(&if version.is_some() { format!("/openai/deployments/{model}") } else { "/openai/v1".to_owned() });
    }
    if let Some(version) = &settings.api_version {
        url.query_pairs_mut().append_pair("api-version", version);
    }
    ending_in(url, "/chat/completions")
}

fn fill(body: &mut Value, request: &Request<'_>, settings: &Settings) {
    if let Some(cap) = settings.max_tokens {
        body[settings.max_tokens_field.unwrap_or(CapField::MaxTokens).word()] = cap.into();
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

pub(crate) fn message(message: &Message) -> Value {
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
