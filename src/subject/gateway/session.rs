//! Splunk's clients post a user and a password, and get a session key to send from then on.

use axum::body::Bytes;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, Response, header};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use url::form_urlencoded;

use super::logins::Logins;

pub(super) const LARGEST_FORM: usize = 4096;

pub(super) fn is_login(head: &Parts) -> bool {
    head.method == Method::POST && head.uri.path().trim_end_matches('/') == "/services/auth/login"
}

/// The key is the login as Basic writes it, so it holds across a resume, and is scrubbed as the login is.
pub(super) fn log_in(logins: &Logins, head: &Parts, form: &[u8]) -> Option<Response<Bytes>> {
    let query = head.uri.query().unwrap_or_default().as_bytes();
    let field = |wanted: &str| {
        let mut fields = form_urlencoded::parse(form).chain(form_urlencoded::parse(query));
        fields.find(|(name, _)| name == wanted).map(|(_, value)| value)
    };
    let pair = format!("{}:{}", field("username")?, field("password")?);
    logins.lane_of_pair(&pair)?;
    let key = BASE64_STANDARD.encode(pair);
    let (content_type, body) = match field("output_mode").as_deref() {
        Some("json") => ("application/json; charset=UTF-8", json!({"sessionKey": key}).to_string()),
        _ => ("text/xml; charset=UTF-8", format!("<response>\n  <sessionKey>{key}</sessionKey>\n</response>\n")),
    };
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    Some(response)
}
