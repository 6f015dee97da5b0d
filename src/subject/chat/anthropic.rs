//! Anthropic's Messages API.

use std::borrow::Cow;

use serde_json::{Value, json};
use url::Url;

use super::{Api, native_tools};
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::reply::Wire;
use crate::protocol::settings::Decoding;
use crate::protocol::settings::kind::{ChatSettings, Dialect};
use crate::protocol::tools::{Form, Tool};
use crate::protocol::wire::anthropic::{decode, error_in};
use crate::subject::web::ending_in;

/// The protocol requires a cap.
const USUAL_CAP: u32 = 8192;
pub(super) const API: Api = Api {
    wire: Wire::Anthropic,
    headers: &[("anthropic-version", "2023-06-01")],
    conversation_field: "messages",
    conversation,
    error_in,
    breakdown_in: |_| None,
    decode: |raw| decode(raw, Decoding::LATEST),
};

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
        let format = json!({"type": "json_schema", "schema": request.ask.reply_schema()});
        super::set_within(body, "output_config", "format", format);
    }
}

/// All results of one turn's calls must be in the one message that follows it.
fn conversation<'a>(request: &Request<'a>, settings: &ChatSettings) -> Vec<Cow<'a, str>> {
    let turns: Vec<&Message> = request.messages.iter().filter(|each| each.role != Role::System).collect();
    let mut groups: Vec<&[&Message]> = turns.chunk_by(|one, next| is_own(one) == is_own(next)).collect();
    // The mark goes on the last block, since Bedrock and Vertex refuse one on the request.
    let marked = groups.pop_if(|_| is_cached(request.ask, settings)).map(|last| turn(last, true).into());
    // The last of a group keeps the JSON of all, so a group that grows is written afresh.
    let written = |group: &[&'a Message]| group[group.len() - 1].sent.get_or_init(|| turn(group, false)).into();
    groups.into_iter().map(written).chain(marked).collect()
}

/// A write costs more than plain input, so it pays only where the next turn reads it.
fn is_cached(ask: Ask<'_>, settings: &ChatSettings) -> bool {
    matches!(settings.dialect, Dialect::Anthropic { cache: true })
        && !settings.extra.contains_key("cache_control")
        && ask.form() == Some(Form::Interactive)
}

fn is_own(message: &Message) -> bool {
    message.role == Role::Assistant
}

fn turn(same_side: &[&Message], ends_cache: bool) -> String {
    let mut content: Vec<Value> = same_side.iter().flat_map(|message| blocks(message)).collect();
    if let Some(last) = content.last_mut().filter(|_| ends_cache) {
        last["cache_control"] = json!({"type": "ephemeral"});
    }
    json!({"role": if is_own(same_side[0]) { "assistant" } else { "user" }, "content": content}).to_string()
}

fn blocks(message: &Message) -> Vec<Value> {
    match &message.answers {
        Some(id) => vec![json!({"type": "tool_result", "tool_use_id": id, "content": message.content()})],
        None if message.original.is_empty() => vec![json!({"type": "text", "text": message.content()})],
        None => own_blocks(message),
    }
}

/// The blocks as they came, but for a text that is cut and calls that are mended or left out.
fn own_blocks(message: &Message) -> Vec<Value> {
    let (mut calls, mut cut) = (message.calls.iter(), Some(message.content()));
    let kept = |mut block: Value| {
        if block["type"] == "tool_use" {
            let call = calls.next()?;
            let input = serde_json::from_str(&call.arguments).unwrap_or_default();
            (block["id"], block["name"], block["input"]) = (json!(call.id), json!(call.name), input);
        } else if block["type"] == "text" && message.is_cut {
            block = json!({"type": "text", "text": cut.take()?});
        }
        // The server refuses a block of no text, though it may write one.
        let is_blank = block["type"] == "text" && block["text"].as_str().is_none_or(|text| text.trim().is_empty());
        (!is_blank).then_some(block)
    };
    message.original.iter().cloned().filter_map(kept).collect()
}
