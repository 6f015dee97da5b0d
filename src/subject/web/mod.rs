//! JSON over HTTP, for every kind that calls a server. All that comes back is scrubbed before anyone else sees it.

mod agent;
mod login;
mod status;

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use secrecy::ExposeSecret;
use ureq::http::{self, HeaderMap, HeaderValue};
use ureq::{Agent, Timeout};
use url::Url;

use super::secrets::Secrets;
use super::{Fault, FaultKind, LARGEST_REPLY, too_large, too_slow};
use crate::base::error::Result;
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::settings::access::Access;
use crate::protocol::settings::product::Method;
use login::Login;

/// One server, with its login.
pub(super) struct Client {
    link: Link,
    login: Login,
    headers: Vec<(String, String)>,
}

pub(super) struct Outgoing<'a> {
    pub(super) method: Method,
    pub(super) url: &'a Url,
    /// Beside the plan's, which win over them. The content's type is JSON unless one of these says otherwise.
    pub(super) headers: &'a [(&'a str, &'a str)],
    pub(super) body: &'a str,
}

pub(super) struct Response {
    pub(super) status: u16,
    pub(super) body: String,
    pub(super) took: Duration,
    request_id: Option<String>,
    retry_after: Option<Duration>,
    should_retry: Option<bool>,
    secrets: Secrets,
}

pub(super) enum Delivery {
    Answered(Response),
    /// The request arrived, and the reply passed the limit that this names, after this long.
    Overrun(String, Duration),
}

impl Delivery {
    /// For a call that is not the subject's own work, where passing a limit is only a fault.
    pub(super) fn whole(self) -> std::result::Result<Response, Fault> {
        match self {
            Self::Answered(response) => Ok(response),
            Self::Overrun(limit, _) => Err(FaultKind::Passing.because(limit)),
        }
    }
}

impl Response {
    pub(super) fn into_reply(self, wire: Wire) -> Reply {
        Reply { status: Some(self.status), request_id: self.request_id, ..Reply::new(wire, self.body, Some(self.took)) }
    }

    fn scrubbed(self) -> Self {
        let scrub = if self.succeeded() { Secrets::scrub } else { Secrets::scrub_error };
        Self { body: scrub(&self.secrets, &self.body), ..self }
    }
}

impl Client {
    pub(super) fn new(
        access: &Access,
        timeout: Duration,
        folder: &Path,
        workers: usize,
        secrets: &Secrets,
    ) -> Result<Self> {
        let agent = agent::build(access, folder, timeout, workers, secrets)?;
        Ok(Self {
            link: Link { agent, timeout, secrets: secrets.clone() },
            login: Login::new(access, secrets)?,
            headers: access.headers.clone().into_iter().collect(),
        })
    }

    pub(super) fn send(&self, outgoing: &Outgoing<'_>) -> std::result::Result<Delivery, Fault> {
        let mut may_renew = true;
        loop {
            let credential = self.login.header(&self.link)?;
            let of_plan = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let of_login = credential.iter().map(|(name, value)| (name.as_str(), value.expose_secret()));
            let headers: Vec<_> = outgoing.headers.iter().copied().chain(of_plan).chain(of_login).collect();
            match self.link.send(&Outgoing { headers: &headers, ..*outgoing })? {
                // A token can be withdrawn before its time, so a new one is tried once.
                Delivery::Answered(Response { status: 401, .. }) if may_renew && self.login.forget(&credential) => {
                    may_renew = false
                }
                Delivery::Answered(response) => return Ok(Delivery::Answered(response.scrubbed())),
                overrun @ Delivery::Overrun(..) => return Ok(overrun),
            }
        }
    }
}

/// The connection without a login. Bodies leave it unscrubbed, since a login must read its token.
struct Link {
    agent: Agent,
    timeout: Duration,
    secrets: Secrets,
}

impl Link {
    fn send(&self, outgoing: &Outgoing<'_>) -> std::result::Result<Delivery, Fault> {
        let started = Instant::now();
        let response = self.run(outgoing);
        let has_begun = response.as_ref().is_ok_and(|response| response.status().is_success());
        match response.and_then(|response| self.receive(response, started)) {
            Ok(delivery) => Ok(delivery),
            Err(ureq::Error::Timeout(Timeout::RecvResponse | Timeout::RecvBody)) => {
                Ok(Delivery::Overrun(too_slow(self.timeout), started.elapsed()))
            }
            Err(error) => {
                let kind = if has_begun { FaultKind::Aborted(None) } else { kind(&error) };
                Err(kind.because(self.secrets.scrub_error(&error.to_string())))
            }
        }
    }

    fn run(&self, outgoing: &Outgoing<'_>) -> std::result::Result<http::Response<ureq::Body>, ureq::Error> {
        let has_body = !outgoing.body.is_empty() || outgoing.method != Method::Get;
        let mut request = http::Request::builder().method(outgoing.method.word()).uri(outgoing.url.as_str()).body(())?;
        let usual = [("accept", "application/json"), ("content-type", "application/json")];
        for (name, value) in usual.iter().take(if has_body { 2 } else { 1 }).chain(outgoing.headers) {
            let name = http::HeaderName::try_from(*name).map_err(http::Error::from)?;
            request.headers_mut().insert(name, HeaderValue::try_from(*value).map_err(http::Error::from)?);
        }
        if has_body { self.agent.run(request.map(|()| outgoing.body)) } else { self.agent.run(request) }
    }

    fn receive(
        &self,
        response: http::Response<ureq::Body>,
        started: Instant,
    ) -> std::result::Result<Delivery, ureq::Error> {
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        body.into_reader().take(LARGEST_REPLY + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > LARGEST_REPLY {
            return Ok(Delivery::Overrun(too_large(), started.elapsed()));
        }
        let request_id = ["x-request-id", "request-id"].iter().find_map(|name| header(&head.headers, name));
        Ok(Delivery::Answered(Response {
            status: head.status.as_u16(),
            body: String::from_utf8_lossy(&bytes).into_owned(),
            took: started.elapsed(),
            request_id: request_id.map(|id| self.secrets.scrub_error(id)),
            retry_after: retry_after(&head.headers),
            should_retry: header(&head.headers, "x-should-retry").and_then(|word| word.parse().ok()),
            secrets: self.secrets.clone(),
        }))
    }
}

fn kind(error: &ureq::Error) -> FaultKind {
    const DISTRUST: FaultKind = FaultKind::Blocked(
        "check that the url's scheme is right, and `tls`: a private `ca`, or a client's `cert` and `key`",
    );
    let of_tls = |error: &rustls::Error| match error {
        rustls::Error::DecryptError | rustls::Error::AlertReceived(rustls::AlertDescription::InternalError) => {
            FaultKind::Passing
        }
        _ => DISTRUST,
    };
    match error {
        ureq::Error::HostNotFound | ureq::Error::ConnectionFailed | ureq::Error::Timeout(Timeout::Connect) => {
            FaultKind::Absent
        }
        ureq::Error::ConnectProxyFailed(_) => FaultKind::Absent,
        ureq::Error::Rustls(error) => of_tls(error),
        ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => FaultKind::Absent,
        ureq::Error::Io(error) => {
            error.get_ref().and_then(|inner| inner.downcast_ref()).map_or(FaultKind::Passing, of_tls)
        }
        _ => FaultKind::Passing,
    }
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

/// The address with `ending` after its path, unless the path has that ending already.
pub(super) fn ending_in(mut url: Url, ending: &str) -> Url {
    let base = url.path().trim_end_matches('/').trim_end_matches(ending).to_owned();
    url.set_path(&(base + ending));
    url
}
