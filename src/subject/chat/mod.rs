//! A model behind a chat protocol: OpenAI's, Azure's form of it, or Anthropic's.

mod anthropic;
mod openai;

use std::path::Path;

use serde_json::Value;
use url::Url;

use super::secrets::Secrets;
use super::web::{Client, Delivery, Outgoing, Response};
use super::{Attempted, Call, Fault, Progress, Subject, overrun};
use crate::base::error::{Error, Result};
use crate::protocol::ask::{Ask, Message, Request};
use crate::protocol::reply::Wire;
use crate::protocol::settings::kind::{ChatSettings, Dialect, ToolForm};
use crate::protocol::settings::product::Method;
use crate::protocol::tools::Tool;
use crate::protocol::wire::chat::failure_in;

/// What differs between the dialects, and depends on no setting.
struct Api {
    wire: Wire,
    headers: &'static [(&'static str, &'static str)],
    /// The JSON of each item of `messages`.
    messages: fn(&[Message]) -> Vec<&str>,
    /// The server's error, wherever it is. A body that is no reply is an error itself.
    error_in: fn(&Value) -> Option<&Value>,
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
            Dialect::Openai { azure, .. } => (openai::API, openai::address(base, &settings.model, azure.as_ref())),
            Dialect::Anthropic => (anthropic::API, anthropic::address(base)),
        };
        let client = Client::new(&settings.access, settings.timeout, folder, workers, &Secrets::default())?;
        Ok(Self { client, url, settings: settings.clone(), api })
    }

    /// No sampling field is sent unless the plan asks for it.
    fn body(&self, request: &Request<'_>) -> String {
        let extra = self.settings.extra.iter().filter(|(name, _)| *name != "messages");
        let mut body: Value = extra.map(|(name, value)| (name, value.clone())).collect();
        body["model"] = self.settings.model.clone().into();
        if let Some(temperature) = self.settings.temperature {
            body["temperature"] = temperature.into();
        }
        match self.settings.dialect {
            Dialect::Openai { cap_field, .. } => openai::fill(&mut body, request, &self.settings, cap_field),
            Dialect::Anthropic => anthropic::fill(&mut body, request, &self.settings),
        }
        let (fields, messages) = (body.to_string(), (self.api.messages)(request.messages));
        let mut body =
            String::with_capacity(fields.len() + messages.iter().map(|each| each.len() + 1).sum::<usize>() + 16);
        body.push_str(r#"{"messages":["#);
        body.extend(messages.into_iter().flat_map(|message| [",", message]).skip(1));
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

/// Why the response is no reply, if it is none.
fn fault(response: &Response, api: &Api) -> Option<Fault> {
    let body = response.json();
    let error = (api.error_in)(&body).or((!response.succeeded()).then_some(&body))?;
    (failure_in(error).is_none() || [401, 429].contains(&response.status)).then(|| response.fault(error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::reply::Outcome;
    use crate::protocol::wire;
    use crate::subject::FaultKind;

    fn kind(api: &Api, status: u16, body: &str) -> Option<FaultKind> {
        fault(&Response::of(status, body), api).map(|fault| fault.kind)
    }

    #[test]
    fn faults_are_retried_only_where_that_can_help() {
        for api in [openai::API, anthropic::API] {
            for (status, body, expected) in [
                (503, "<html>", FaultKind::Passing),
                (
                    200,
                    r#"{"choices": [], "content_filter_results": {"hate": {"filtered": false}}}"#,
                    FaultKind::Passing,
                ),
                (529, r#"{"type": "error", "error": {"type": "overloaded_error"}}"#, FaultKind::Passing),
                (200, r#"{"choices": [{"mess"#, FaultKind::Passing),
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
            assert_eq!(wire::openai::decode(body).failure.unwrap().outcome, outcome, "{body}");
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
            assert_eq!(wire::anthropic::decode(body).failure.unwrap().outcome, outcome, "{body}");
        }
    }

    #[test]
    fn an_answer_that_speaks_of_quotas_or_filters_is_an_answer() {
        let body =
            r#"{"choices": [{"message": {"content": "insufficient_quota content_filter"}, "finish_reason": "new"}]}"#;
        let said = wire::openai::decode(body);
        assert_eq!((kind(&openai::API, 200, body), said.failure, said.tokens), (None, None, None));
    }
}
