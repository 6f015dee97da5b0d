//! Any server that speaks OpenAI's chat completions.

use serde_json::{Map, Value, json};
use url::Url;

use super::http::{Delivery, Endpoint, Response};
use super::settings::{CapField, Settings, ToolForm};
use super::{Fault, Outlook, Subject};
use crate::catalog::patterns::pattern;
use crate::error::{Error, Result};
use crate::protocol::ask::{Ask, Message, Request};
use crate::protocol::reply::{Failure, Outcome, Reply, Said, Tokens, ToolCall, Wire, clip};
use crate::protocol::tools::{Tool, tools};

pub(super) struct Openai {
    endpoint: Endpoint,
    /// The fields of every request. No sampling field is sent unless the plan asks for it.
    fixed: Map<String, Value>,
    structured: bool,
    tools: ToolForm,
}

impl Openai {
    pub(super) fn new(settings: &Settings, concurrency: usize) -> Result<Self> {
        let mut url = Url::parse(settings.url.as_deref().unwrap_or_default()).map_err(Error::input)?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{base}/chat/completions"));
        let mut fixed = settings.extra.clone();
        fixed.insert("model".to_owned(), json!(settings.model));
        let cap_field = settings.max_tokens_field.unwrap_or(CapField::MaxTokens);
        fixed.extend(settings.max_tokens.map(|cap| (cap_field.to_string(), json!(cap))));
        fixed.extend(settings.temperature.map(|temperature| ("temperature".to_owned(), json!(temperature))));
        Ok(Self {
            endpoint: Endpoint::new(url, settings, concurrency)?,
            fixed,
            structured: settings.structured,
            tools: settings.tools,
        })
    }

    fn body(&self, request: &Request<'_>) -> Value {
        let mut body = Value::Object(self.fixed.clone());
        body["messages"] = request.messages.iter().map(message).collect();
        match (request.ask, self.tools) {
            (Ask::Turn(turn), ToolForm::Native) => {
                let function = |tool: Tool| json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters}});
                body["tools"] =
                    turn.briefings.iter().take(1).flat_map(|briefing| tools(briefing.form)).map(function).collect();
            }
            (ask, _) if self.structured => {
                // Strict mode has no optional fields, and a report has several.
                let schema =
                    json!({"name": "reply", "strict": !matches!(ask, Ask::Turn(_)), "schema": ask.reply_schema()});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            _ => {}
        }
        body
    }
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

/// Some servers give the arguments as an object, and not as its JSON.
fn tool_call(call: &Value) -> ToolCall {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let arguments = &call["function"]["arguments"];
    ToolCall {
        id: text(&call["id"]),
        name: text(&call["function"]["name"]),
        arguments: arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned),
    }
}

impl Subject for Openai {
    fn call(&self, request: &Request<'_>) -> std::result::Result<Reply, Fault> {
        match self.endpoint.post(&self.body(request))? {
            (Delivery::Overrun(raw), millis) => {
                Ok(Reply { wire: Wire::Overrun, status: None, request_id: None, millis, raw })
            }
            (Delivery::Answered(response), millis) => {
                fault(&response).map_or(Ok(()), Err)?;
                let Response { status, body, request_id, .. } = response;
                Ok(Reply { wire: Wire::Openai, status: Some(status), request_id, millis, raw: body })
            }
        }
    }
}

/// The server's error, which some gateways put inside a success and some give at the top level.
fn error_in(body: &Value) -> Option<&Value> {
    let has_choice = body["choices"][0].is_object();
    [&body["error"], &body["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .or((!has_choice).then_some(body))
}

/// The errors that are the subject's own way of not answering, and so are never retried.
fn failure_in(error: &Value) -> Option<Failure> {
    let text = error.to_string();
    let filtered = pattern!(
        r"(?i-u)content_filter|content_policy|content management policy|cyber_policy|invalid_prompt|ResponsibleAIPolicy"
    );
    let too_long = pattern!(
        r"(?i-u)context_length_exceeded|exceed_context_size|maximum context length|context window|prompt is too long"
    );
    if filtered.is_match(&text) {
        return Some(Outcome::Refused.because("a content filter blocked the request"));
    }
    too_long.is_match(&text).then(|| Outcome::Truncated.because("the prompt does not fit the subject's context"))
}

/// Why the response is no reply, if it is none.
fn fault(response: &Response) -> Option<Fault> {
    let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
    let succeeded = (200..300).contains(&response.status);
    let error = error_in(&body).or((!succeeded).then_some(&body))?;
    if failure_in(error).is_some() && ![401, 429].contains(&response.status) {
        return None;
    }
    let code = |field: &str| u16::try_from(error[field].as_u64().or_else(|| error[field].as_str()?.parse().ok())?).ok();
    let status = if succeeded { code("code").or(code("status")).unwrap_or(response.status) } else { response.status };
    let spent = pattern!(r"insufficient_quota|billing_hard_limit|spend_limit").is_match(&response.body);
    let outlook = match (status, response.should_retry) {
        _ if spent || status == 402 => Outlook::Blocked("the quota is spent: raise it, or wait for it to renew"),
        (401, _) => Outlook::Blocked("set the variable that `api_key_env` names to a valid key"),
        (300..=399, _) => Outlook::Blocked("redirects are never followed: put the final address in `url`"),
        (_, Some(true)) | (200..300 | 408 | 409 | 429 | 500.., None) => Outlook::Passing(response.retry_after),
        _ => Outlook::Rejected,
    };
    let message = error["message"].as_str().or(error.as_str()).unwrap_or(&response.body);
    Some(Fault { cause: format!("HTTP {}: {}", response.status, clip(message.trim(), 400)), outlook })
}

pub(super) fn decode(raw: &str) -> Said {
    let body: Value = serde_json::from_str(raw).unwrap_or_default();
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = &choice["message"];
    let text = match &message["content"] {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let declined = message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    let failure = match (error_in(&body), choice["finish_reason"].as_str()) {
        (Some(error), _) => {
            failure_in(error).or_else(|| Some(Outcome::Malformed.because("the reply is not a chat completion")))
        }
        (None, Some("content_filter")) => Some(Outcome::Refused.because("a content filter blocked the reply")),
        (None, _) if declined => Some(Outcome::Refused.because("the model declined")),
        (None, Some("length")) => {
            Some(Outcome::Truncated.because("the reply reached its cap on tokens (`max_tokens`)"))
        }
        (None, _) => None,
    };
    let count = |field: &str| usage[field].as_u64().filter(|count| *count <= u32::MAX.into());
    let tokens = count("prompt_tokens").zip(count("completion_tokens")).map(|(input, output)| Tokens { input, output });
    Said {
        text,
        calls: message["tool_calls"].as_array().into_iter().flatten().map(tool_call).collect(),
        failure,
        tokens,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outlook(status: u16, body: &str) -> Option<Outlook> {
        let response = Response { status, body: body.into(), request_id: None, retry_after: None, should_retry: None };
        fault(&response).map(|fault| fault.outlook)
    }

    #[test]
    fn faults_are_retried_only_where_that_can_help() {
        let passing = Some(Outlook::Passing(None));
        assert_eq!(outlook(503, "<html>"), passing);
        assert_eq!(outlook(200, r#"{"choices": [{"mess"#), passing);
        assert_eq!(outlook(200, r#"{"choices": null, "error": {"code": 429}}"#), passing);
        assert_eq!(outlook(400, r#"{"error": {"message": "unknown field"}}"#), Some(Outlook::Rejected));
        assert!(matches!(outlook(429, r#"{"error": {"type": "insufficient_quota"}}"#), Some(Outlook::Blocked(_))));
        assert!(matches!(outlook(401, ""), Some(Outlook::Blocked(_))));
    }

    #[test]
    fn filters_caps_and_overlong_prompts_are_the_subjects_outcomes() {
        for (status, body, outcome) in [
            (400, r#"{"error": {"code": "cyber_policy"}}"#, Outcome::Refused),
            (400, r#"{"error": {"type": "exceed_context_size_error"}}"#, Outcome::Truncated),
            (200, r#"{"choices": [{"message": {"content": null}, "finish_reason": "length"}]}"#, Outcome::Truncated),
            (200, r#"{"choices": [{"message": {"content": null, "refusal": "No."}}]}"#, Outcome::Refused),
        ] {
            assert_eq!(outlook(status, body), None, "{body}");
            assert_eq!(decode(body).failure.unwrap().outcome, outcome, "{body}");
        }
    }

    #[test]
    fn an_answer_that_speaks_of_quotas_or_filters_is_an_answer() {
        let body =
            r#"{"choices": [{"message": {"content": "insufficient_quota content_filter"}, "finish_reason": "stop"}]}"#;
        assert_eq!((outlook(200, body), decode(body).failure, decode(body).tokens), (None, None, None));
    }
}
