//! OpenAI's chat completions, as any server speaks them, and as Azure addresses them.

use serde_json::{Value, json};
use url::Url;

use super::{Dialect, capped, failure_of_error, native_tools};
use crate::protocol::ask::{Ask, Message, Request};
use crate::protocol::reply::{Outcome, Said, Tokens, ToolCall, Wire};
use crate::protocol::tools::Tool;
use crate::subject::settings::{CapField, Settings};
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

/// Some gateways put the error inside a success, and some give it at the top level.
fn error_in(body: &Value) -> Option<&Value> {
    let has_choice = body["choices"][0].is_object();
    [&body["error"], &body["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .or((!has_choice).then_some(body))
}

pub(in crate::subject) fn decode(raw: &str) -> Said {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = &choice["message"];
    let declined = message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    let failure = match (error_in(&body), choice["finish_reason"].as_str()) {
        (Some(error), _) => Some(failure_of_error(error)),
        (None, Some("content_filter")) => Some(Outcome::Refused.because("a content filter blocked the reply")),
        (None, _) if declined => Some(Outcome::Refused.because("the model declined")),
        (None, Some("length")) => Some(capped()),
        (None, _) => None,
    };
    let call = |call: &Value| ToolCall::read(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
    Said {
        calls: message["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        failure,
        tokens: Tokens::stated(&usage["prompt_tokens"], &usage["completion_tokens"]),
        ..Said::in_text(super::text_of(&message["content"]))
    }
}
