//! One JSON endpoint over HTTP. Everything that comes back is scrubbed of the key before anyone else sees it.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use regex::{Regex, RegexBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use ureq::http::HeaderMap;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Timeout};
use url::Url;

use super::settings::Settings;
use super::{Fault, Outlook};
use crate::error::{Error, Result};
use crate::input::MIB;
use crate::output::compact_json;

const LARGEST_REPLY: u64 = 4 * MIB;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Endpoint {
    agent: Agent,
    url: Url,
    key: Option<SecretString>,
    echoes: Option<Regex>,
    timeout: Duration,
}

pub(super) struct Response {
    pub(super) status: u16,
    pub(super) body: String,
    pub(super) request_id: Option<String>,
    pub(super) retry_after: Option<Duration>,
    pub(super) should_retry: Option<bool>,
}

pub(super) enum Delivery {
    Answered(Response),
    /// The request arrived, and the reply passed a limit, which this names.
    Overrun(String),
}

impl Endpoint {
    pub(super) fn new(url: Url, settings: &Settings, concurrency: usize) -> Result<Self> {
        let timeout = Duration::from_secs(settings.timeout_seconds.into());
        #[expect(
            deprecated,
            reason = "the other provider is a long C build, and ring is here for certificates already"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // Only the plan's host is contacted: no redirect, and no proxy from the environment.
            .max_redirects(0)
            .proxy(None)
            .user_agent(concat!("huntproof/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections(concurrency)
            .max_idle_connections_per_host(concurrency)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_send_body(Some(timeout.max(CONNECT_TIMEOUT)))
            .timeout_recv_response(Some(timeout))
            .timeout_recv_body(Some(timeout))
            .tls_config(tls.build());
        let key = settings.api_key_env.as_deref().map(read_key).transpose()?;
        let echoes = key.as_ref().and_then(|key| spellings(key.expose_secret()));
        Ok(Self { agent: config.build().new_agent(), url, key, echoes, timeout })
    }

    /// Posts the body, and also gives the milliseconds that the server took.
    pub(super) fn post(&self, body: &Value) -> std::result::Result<(Delivery, u64), Fault> {
        let mut request = self.agent.post(self.url.as_str()).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {}", key.expose_secret()));
        }
        let body = compact_json(body);
        let started = Instant::now();
        let delivery = match request.send(body).and_then(|response| self.receive(response)) {
            Ok(delivery) => delivery,
            Err(ureq::Error::Timeout(Timeout::RecvResponse | Timeout::RecvBody)) => {
                Delivery::Overrun(format!("no whole reply within {} s (`timeout_seconds`)", self.timeout.as_secs()))
            }
            Err(error) => return Err(Fault { cause: self.scrub(&error.to_string()), outlook: outlook(&error) }),
        };
        Ok((delivery, started.elapsed().as_millis() as u64))
    }

    fn receive(&self, response: ureq::http::Response<ureq::Body>) -> std::result::Result<Delivery, ureq::Error> {
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        body.into_reader().take(LARGEST_REPLY + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > LARGEST_REPLY {
            return Ok(Delivery::Overrun(format!("the reply is over {} MiB", LARGEST_REPLY / MIB)));
        }
        Ok(Delivery::Answered(Response {
            status: head.status.as_u16(),
            body: self.scrub(&String::from_utf8_lossy(&bytes)),
            request_id: header(&head.headers, "x-request-id").map(|id| self.scrub(id)),
            retry_after: retry_after(&head.headers),
            should_retry: header(&head.headers, "x-should-retry").and_then(|word| word.parse().ok()),
        }))
    }

    fn scrub(&self, text: &str) -> String {
        self.echoes.as_ref().map_or_else(|| text.to_owned(), |echoes| echoes.replace_all(text, "[secret]").into_owned())
    }
}

fn outlook(error: &ureq::Error) -> Outlook {
    match error {
        ureq::Error::HostNotFound | ureq::Error::ConnectionFailed | ureq::Error::Timeout(Timeout::Connect) => {
            Outlook::Absent
        }
        ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => Outlook::Absent,
        _ => Outlook::Passing(None),
    }
}

fn read_key(variable: &str) -> Result<SecretString> {
    // The name is not printed: people put the key itself there by mistake.
    let refuse = |what: &str| Error::input(format!("the variable that `api_key_env` names {what}"));
    let value = std::env::var(variable).unwrap_or_default();
    match value.trim() {
        "" => {
            Err(refuse("is not set")
                .remedy("export it with the API key, or remove `api_key_env` if the server needs none"))
        }
        key if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(refuse("holds spaces or other characters that no key has").remedy("set it to the key alone"))
        }
        key => Ok(key.into()),
    }
}

/// Matches the secret, however a server has escaped it in JSON or in a URL.
fn spellings(secret: &str) -> Option<Regex> {
    // A shorter key is a placeholder such as "none" or "x", and replacing it would garble honest answers.
    const SHORTEST_SECRET: usize = 8;
    let of_letter = |letter: char| {
        let (plain, code) = (regex::escape(&letter.to_string()), letter as u32);
        let escaped = if letter.is_ascii_alphanumeric() { "" } else { r"\\*" };
        format!(r"(?:{escaped}{plain}|(?i-u:\\+u00{code:02x}|%{code:02x}))")
    };
    let mut builder = RegexBuilder::new(&secret.chars().map(of_letter).collect::<String>());
    (secret.len() >= SHORTEST_SECRET)
        .then(|| builder.size_limit(usize::MAX).build().expect("escaped letters make a valid pattern"))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |name: &str, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let until_date =
        || (DateTime::parse_from_rfc2822(header(headers, "retry-after")?).ok()?.to_utc() - Utc::now()).to_std().ok();
    seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_scrubbed_however_it_is_escaped() {
        for echo in ["sk-a/b+c12345", r"sk-a\/b\u002Bc12345", r"sk-a\\/b\\u002bc12345", "sk-a%2Fb%2Bc12345"] {
            assert_eq!(
                spellings("sk-a/b+c12345").unwrap().replace_all(&format!("bad key {echo}."), "[secret]"),
                "bad key [secret]."
            );
        }
    }

    #[test]
    fn a_placeholder_key_does_not_garble_answers() {
        assert!(spellings("none").is_none());
    }
}
