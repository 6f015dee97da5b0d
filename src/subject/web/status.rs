//! What a server's refusal means for the run: retry, wait, give up on the request, or pause.

use serde_json::Value;

use super::Response;
use crate::base::text::{clip, pattern};
use crate::subject::{Fault, FaultKind};

const LONGEST_CAUSE: usize = 400;

impl Response {
    pub(crate) fn succeeded(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Null if the body is not JSON.
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.body.trim_start_matches('\u{feff}')).unwrap_or_default()
    }

    /// The fault of a response that is an error, or that lacks what it should hold.
    pub(crate) fn fault(&self, error: &Value) -> Fault {
        // Gemini's errors come in a list.
        let error = error.get(0).and_then(|first| first.get("error")).unwrap_or(error);
        let code =
            |field: &str| u16::try_from(error[field].as_u64().or_else(|| error[field].as_str()?.parse().ok())?).ok();
        let of_type = match (error["type"].as_str(), error["code"].as_str()) {
            (Some("authentication_error"), _) => Some(401),
            (Some("rate_limit_error"), _) | (_, Some("rate_limit_exceeded")) => Some(429),
            _ => None,
        };
        // A gateway may wrap the real status in a success.
        let wrapped = code("code").or(code("status")).filter(|code| (400..600).contains(code)).or(of_type);
        let status = wrapped.filter(|_| self.succeeded()).unwrap_or(self.status);
        let spent = pattern!(
            r"(?i-u)insufficient_quota|billing_hard_limit|billing_error|spend_limit|credit balance is too low|specified API usage limits"
        );
        let kind = match (status, self.should_retry) {
            _ if status == 402 || spent.is_match(&self.body) => {
                FaultKind::Blocked("the quota is spent: raise it, or wait for it to renew")
            }
            (401, _) => FaultKind::Blocked("set the variable that `api_key_env` or `oauth` names to a valid key"),
            (300..=399, _) => FaultKind::Blocked("redirects are never followed: put the final address in `url`"),
            (429, None | Some(true)) => FaultKind::Throttled(self.retry_after),
            (_, Some(true)) | (200..300 | 408 | 409 | 500.., None) => {
                self.retry_after.map_or(FaultKind::Passing, |wait| FaultKind::Throttled(Some(wait)))
            }
            _ => FaultKind::Rejected,
        };
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(&self.body);
        let message = self.secrets.scrub_error(message.trim());
        kind.because(format!("HTTP {}: {}", self.status, clip(&message, LONGEST_CAUSE)))
    }

    /// What `read` finds in the JSON of a success. Anything else is a fault.
    pub(crate) fn holding<T>(&self, what: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<T, Fault> {
        let body = self.json();
        read(&body).filter(|_| self.succeeded()).ok_or_else(|| {
            let fault = self.fault(body.get("error").unwrap_or(&body));
            Fault {
                cause: if self.succeeded() { format!("no {what} in {}", fault.cause) } else { fault.cause },
                ..fault
            }
        })
    }

    #[cfg(test)]
    pub(crate) fn of(status: u16, body: &str) -> Self {
        let (took, secrets) = Default::default();
        Self { status, body: body.into(), took, request_id: None, retry_after: None, should_retry: None, secrets }
    }
}
