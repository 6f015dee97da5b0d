//! Anthropic's Messages API.

use serde_json::{Value, json};
use url::Url;

use super::{Api, native_tools};
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::reply::{ToolCall, Wire};
use crate::protocol::settings::kind::ChatSettings;
use crate::protocol::tools::Tool;
use crate::protocol::wire::anthropic::error_in;
use crate::subject::web::ending_in;

/// The protocol requires a cap.
const USUAL_CAP: u32 = 8192;
pub(super) const API: Api =
    Api { wire: Wire::Anthropic, headers: &[("anthropic-version", "2023-06-01")], messages, error_in };

/// Its makers give the base without `/v1`, and most other servers with it.
pub(super) fn address(url: Url) -> Url {
    let has_version = url.path().trim_end_matches('/').ends_with("/v1");
    ending_in(url, if has_version { "/messages" } else { "/v1/messages" })
}

pub(super) fn fill(body: &mut Value, request: &Request<'_>, settings: &ChatSettings) {
    body["max_tokens"] =
        settings.max_tokens.or(body["max_tokens"].as_u64().map(|cap| cap as u32)).unwrap_or(USUAL_CAP).into();
    let system: Vec<&Message> = request.messages.iter().filter(|each| each.role == Role::System).collect();
    if !system.is_empty() {
        body["system"] = system.iter().map(|message| message.content()).collect::<String>().into();
    }
    let tools = native_tools(request.ask, settings);
    if !tools.is_empty() {
        let tool =
            |tool: Tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters});
        body["tools"] = tools.into_iter().map(tool).collect();
    } else if settings.structured && !matches!(request.ask, Ask::Turn(_)) {
        // A report's `answers` has open fields, which this protocol's schemas cannot have.
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": request.ask.reply_schema()});
    }
}

/// All results of one turn's calls must be in the one message that follows it.
fn messages(messages: &[Message]) -> Vec<&str> {
    let turns: Vec<&Message> = messages.iter().filter(|each| each.role != Role::System).collect();
    let is_own = |message: &Message| message.role == Role::Assistant;
    let turn = |same_side: &[&Message]| {
        let content: Value = same_side.iter().flat_map(|message| blocks(message)).collect();
        json!({"role": if is_own(same_side[0]) { "assistant" } else { "user" }, "content": content}).to_string()
    };
    // The last of a group keeps the JSON of all, so a group that grows is written afresh.
    let groups = turns.chunk_by(|one, next| is_own(one) == is_own(next));
    groups.map(|group| group[group.len() - 1].sent.get_or_init(|| turn(group)).as_str()).collect()
}

fn blocks(message: &Message) -> Vec<Value> {
    let content = message.content();
    if let Some(id) = &message.answers {
        return vec![json!({"type": "tool_result", "tool_use_id": id, "content": content})];
    }
    // The server refuses a block of no text, and a message of no blocks.
    let text = match content.trim() {
        "" => message.calls.is_empty().then_some("(no text)"),
        _ => Some(content.as_str()),
    };
    let call = |call: &ToolCall| {
        let input: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input})
    };
    let text = text.map(|text| json!({"type": "text", "text": text}));
    message.thinking.iter().cloned().chain(text).chain(message.calls.iter().map(call)).collect()
}
