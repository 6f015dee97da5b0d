//! Why a request is not passed on, and an error in the server's own shape.

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::base::text::clip;

const NO_INDEX: &str = "no such index";
const NO_CONTEXT: &str = "No search context found";
/// Of a name that the product gave.
const LONGEST_NAME: usize = 200;

#[derive(Debug)]
pub(super) struct Refusal(pub(super) StatusCode, pub(super) String);

pub(super) type Allowed<T> = Result<T, Refusal>;

impl Refusal {
    pub(super) fn bad(cause: impl Into<String>) -> Self {
        Self(StatusCode::BAD_REQUEST, cause.into())
    }

    pub(super) fn forbidden(cause: impl Into<String>) -> Self {
        Self(StatusCode::FORBIDDEN, cause.into())
    }

    pub(super) fn unsupported(what: &str, name: &str) -> Self {
        Self::bad(format!("the {what} [{}] is not available to this login", clip(name, LONGEST_NAME)))
    }

    /// The same whether or not the cluster has it.
    pub(super) fn no_index(name: &str) -> Self {
        Self(StatusCode::NOT_FOUND, format!("{NO_INDEX} [{}]", clip(name, LONGEST_NAME)))
    }

    pub(super) fn no_context(id: &str) -> Self {
        Self(StatusCode::NOT_FOUND, format!("{NO_CONTEXT} for id [{}]", clip(id, LONGEST_NAME)))
    }
}

pub(super) fn error_body(status: StatusCode, cause: &str) -> Value {
    let kind = match status.as_u16() {
        401 | 403 => "security_exception",
        404 if cause.starts_with(NO_INDEX) => "index_not_found_exception",
        404 if cause.starts_with(NO_CONTEXT) => "search_context_missing_exception",
        404 => "resource_not_found_exception",
        429 => "rejected_execution_exception",
        409 | 500.. => "illegal_state_exception",
        _ => "illegal_argument_exception",
    };
    let root_cause = json!({"type": kind, "reason": cause});
    json!({"error": {"root_cause": [root_cause], "type": kind, "reason": cause}, "status": status.as_u16()})
}
