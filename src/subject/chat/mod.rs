//! A model behind a chat protocol: either of OpenAI's, Azure's form of them, or Anthropic's.

mod anthropic;
mod openai;
mod responses;

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::secrets::Secrets;
use super::web::{Client, Delivery, Outgoing, Response};
use super::{Attempted, Call, Fault, FaultKind, Progress, Subject, overrun};
use crate::base::error::{Error, Result};
use crate::base::text::clip;
use crate::protocol::ask::{Ask, Request};
use crate::protocol::reply::{ParsedReply, Wire};
use crate::protocol::settings::kind::{ChatSettings, Dialect, OpenaiApi, ToolForm};
use crate::protocol::settings::product::Method;
use crate::protocol::tools::Tool;
use crate::protocol::wire::chat::failure_in;

/// What differs between the protocols.
struct Api {
    wire: Wire,
    headers: &'static [(&'static str, &'static str)],
    conversation_field: &'static str,
    /// The JSON of that field's items.
    conversation: for<'a> fn(&Request<'a>, &ChatSettings) -> Vec<Cow<'a, str>>,
    /// The server's error, wherever it is. A body that is no reply is an error itself.
    error_in: fn(&Value) -> Option<&Value>,
    /// The word by which a success says that the server gave up.
    breakdown_in: fn(&Value) -> Option<&str>,
    decode: fn(&str) -> ParsedReply,
}

pub(super) struct Chat {
    client: Client,
    url: Url,
    settings: ChatSettings,
    api: Api,
}

impl Chat {
    pub(super) fn new(settings: &ChatSettings, folder: &Path, workers: usize) -> Result<Self> {
        let base = Url::parse(&settings.url).map_err(Error::input)?;
        let (api, url) = match &settings.dialect {
            Dialect::Openai { api, azure, .. } => (
                if *api == OpenaiApi::Responses { responses::API } else { openai::API },
                openai::address(base, *api, &settings.model, azure.as_ref()),
            ),
            Dialect::Anthropic { .. } => (anthropic::API, anthropic::address(base)),
        };
        let client = Client::new(&settings.access, settings.timeout, folder, workers, &Secrets::default())?;
        Ok(Self { client, url, settings: settings.clone(), api })
    }

    /// No sampling field is sent unless the plan asks for it.
    fn body(&self, request: &Request<'_>) -> String {
        let field = self.api.conversation_field;
        let extra = self.settings.extra.iter().filter(|(name, _)| *name != field);
        let mut body: Value = extra.map(|(name, value)| (name, value.clone())).collect();
        body["model"] = self.settings.model.clone().into();
        if let Some(temperature) = self.settings.temperature {
            body["temperature"] = temperature.into();
        }
        match self.settings.dialect {
            Dialect::Openai { api: OpenaiApi::Chat, cap_field, .. } => {
                openai::fill(&mut body, request, &self.settings, cap_field)
            }
            Dialect::Openai { api: OpenaiApi::Responses, .. } => responses::fill(&mut body, request, &self.settings),
            Dialect::Anthropic { .. } => anthropic::fill(&mut body, request, &self.settings),
        }
        let (fields, messages) = (body.to_string(), (self.api.conversation)(request, &self.settings));
        let mut body =
            String::with_capacity(fields.len() + messages.iter().map(|each| each.len() + 1).sum::<usize>() + 16);
        body.extend([r#"{""#, field, r#"":["#]);
        body.extend(messages.iter().flat_map(|message| [",", message]).skip(1));
        body.extend(["],", &fields[1..]]);
        body
    }
}

impl Subject for Chat {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        let body = self.body(call.request);
        let outgoing = Outgoing { method: Method::Post, url: &self.url, headers: self.api.headers, body: &body };
        match self.client.send(&outgoing)? {
            Delivery::Overrun(limit, took) => Ok(overrun(limit, took)),
            Delivery::Answered(response) => match fault(&response, &self.api) {
                Some(fault) => Err(fault),
                None => Ok(Progress::Replied(response.into_reply(self.api.wire))),
            },
        }
    }
}

fn native_tools(ask: Ask<'_>, settings: &ChatSettings) -> Vec<Tool> {
    if settings.tools == ToolForm::Native { ask.tools() } else { Vec::new() }
}

/// A reply's schema, as both of OpenAI's protocols take it.
fn reply_format(ask: Ask<'_>) -> Value {
    // Strict mode has no optional fields, and a report has several.
    json!({"name": "reply", "strict": !matches!(ask, Ask::Turn(_)), "schema": ask.reply_schema()})
}

/// Sets a field of an object, and keeps those that the plan's `extra` gave it.
fn set_within(body: &mut Value, object: &str, field: &str, value: Value) {
    let mut fields = body[object].as_object().cloned().unwrap_or_default();
    fields.insert(field.to_owned(), value);
    body[object] = fields.into();
}

/// Why the response is no reply, if it is none.
fn fault(response: &Response, api: &Api) -> Option<Fault> {
    let body = response.json();
    let fault = match (api.error_in)(&body).or((!response.succeeded()).then_some(&body)) {
        Some(error) if failure_in(error).is_some() && ![401, 429].contains(&response.status) => return None,
        Some(error) => response.fault(error),
        None => FaultKind::Passing
            .because(format!("the server gave up on its reply: {}", clip((api.breakdown_in)(&body)?, 100))),
    };
    if response.succeeded() && fault.kind == FaultKind::Passing {
        return Some(Fault { kind: FaultKind::Aborted((api.decode)(&response.body).tokens), ..fault });
    }
    Some(fault)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::reply::Outcome;

    fn kind(api: &Api, status: u16, body: &str) -> Option<FaultKind> {
        fault(&Response::of(status, body), api).map(|fault| fault.kind)
    }

    #[test]
    fn faults_are_retried_only_where_that_can_help() {
        for api in [openai::API, responses::API, anthropic::API] {
            for (status, body, expected) in [
                (503, "<html>", FaultKind::Passing),
                (
                    200,
                    r#"{"choices": [], "content_filter_results": {"hate": {"filtered": false}}}"#,
                    FaultKind::Aborted(None),
                ),
                (529, r#"{"type": "error", "error": {"type": "overloaded_error"}}"#, FaultKind::Passing),
                (200, r#"{"choices": [{"mess"#, FaultKind::Aborted(None)),
                (200, r#"{"choices": null, "error": {"code": 429}}"#, FaultKind::Throttled(None)),
                (200, r#"{"type": "error", "error": {"type": "rate_limit_error"}}"#, FaultKind::Throttled(None)),
                (400, r#"{"error": {"message": "unknown field"}}"#, FaultKind::Rejected),
            ] {
                assert_eq!(kind(&api, status, body), Some(expected), "{body}");
            }
            for (status, body) in [
                (429, r#"{"error": {"type": "insufficient_quota"}}"#),
                (429, r#"{"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}"#),
                (400, r#"{"error": {"message": "Your credit balance is too low"}}"#),
                (401, ""),
            ] {
                assert!(matches!(kind(&api, status, body), Some(FaultKind::Blocked(_))), "{body}");
            }
        }
    }

    #[test]
    fn filters_caps_and_overlong_prompts_are_the_subjects_outcomes() {
        for (status, body, outcome) in [
            (400, r#"{"error": {"code": "cyber_policy"}}"#, Outcome::Refused),
            (
                400,
                r#"{"error": {"code": "400", "message": "Azure OpenAI's content management policy"}}"#,
                Outcome::Refused,
            ),
            (400, r#"{"error": {"type": "exceed_context_size_error"}}"#, Outcome::Truncated),
            (200, r#"{"choices": [{"message": {"content": null}, "finish_reason": "length"}]}"#, Outcome::Truncated),
            (200, r#"{"choices": [{"message": {"content": null, "refusal": "No."}}]}"#, Outcome::Refused),
            (200, r#"{"choices": [{"message": {}, "finish_reason": "content_filter"}]}"#, Outcome::Refused),
        ] {
            assert_eq!(kind(&openai::API, status, body), None, "{body}");
            assert_eq!((openai::API.decode)(body).failure.unwrap().outcome, outcome, "{body}");
        }
        for (status, body, outcome) in [
            (
                400,
                r#"{"error": {"message": "prompt is too long: 210000 tokens > 200000 maximum"}}"#,
                Outcome::Truncated,
            ),
            (400, r#"{"error": {"message": "Output blocked by content filtering policy"}}"#, Outcome::Refused),
            (
                200,
                r#"{"content": [], "stop_reason": "refusal", "stop_details": {"category": "cyber"}}"#,
                Outcome::Refused,
            ),
            (200, r#"{"content": [{"type": "thinking"}], "stop_reason": "max_tokens"}"#, Outcome::Truncated),
            (200, r#"{"content": [], "stop_reason": "model_context_window_exceeded"}"#, Outcome::Truncated),
        ] {
            assert_eq!(kind(&anthropic::API, status, body), None, "{body}");
            assert_eq!((anthropic::API.decode)(body).failure.unwrap().outcome, outcome, "{body}");
        }
    }

    #[test]
    fn an_answer_that_speaks_of_quotas_or_filters_is_an_answer() {
        let body =
            r#"{"choices": [{"message": {"content": "insufficient_quota content_filter"}, "finish_reason": "new"}]}"#;
        let said = (openai::API.decode)(body);
        assert_eq!((kind(&openai::API, 200, body), said.failure, said.tokens), (None, None, None));
    }
}
