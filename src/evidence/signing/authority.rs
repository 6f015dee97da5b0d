//! Asks an RFC 3161 authority for a timestamp. It is sent the hash of a signature, and nothing else.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::timestamp::{self, LARGEST_TIMESTAMP, Timestamp};
use crate::base::error::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(30);
/// More would seal a package whose own times contradict its timestamp.
const MOST_SKEW: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Debug)]
pub(crate) struct Authority(Url);

impl Authority {
    /// No error repeats more of the address than its origin, since the rest may hold a secret.
    pub(crate) fn at(address: &str) -> Result<Self> {
        let refuse = |cause| Err(Error::input(cause).remedy("give an address such as http://tsa.example.com/tsr"));
        match Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme())) {
            None => refuse("--tsa is not an http or https address"),
            Some(url) if !url.username().is_empty() || url.password().is_some() => {
                refuse("--tsa holds a user's name or password, which never belongs in an argument")
            }
            Some(url) => Ok(Self(url)),
        }
    }

    pub(crate) fn stamp(&self, signature: &[u8]) -> Result<Timestamp> {
        let nonce = getrandom::u64().map_err(Error::failed)?;
        let reply = self.post(&timestamp::request(signature, nonce))?;
        let timestamp = Timestamp::check_reply(&reply, signature).map_err(|error| self.failure(error.cause()))?;
        if timestamp.nonce != Some(nonce) {
            return Err(self.failure("its reply is to another request"));
        }
        if (timestamp.time - Utc::now()).abs() > MOST_SKEW {
            return Err(self.failure(format!("its time, {}, is over an hour from this machine's", timestamp.time)));
        }
        Ok(timestamp)
    }

    fn post(&self, request: &[u8]) -> Result<Vec<u8>> {
        #[expect(deprecated, reason = "the other provider is a long C build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let agent = config.timeout_global(Some(TIMEOUT)).tls_config(tls.build()).build().new_agent();
        let sent = agent.post(self.0.as_str()).content_type("application/timestamp-query").send(request);
        let mut response = sent.map_err(|error| self.failure(error))?;
        if response.status() != 200 {
            return Err(self.failure(format!("it answered HTTP {}", response.status())));
        }
        let body = response.body_mut().with_config().limit(LARGEST_TIMESTAMP as u64);
        body.read_to_vec().map_err(|error| self.failure(error))
    }

    pub(super) fn failure(&self, cause: impl Display) -> Error {
        Error::paused(format!("no timestamp from {}: {cause}", self.0.origin().ascii_serialization()))
            .remedy("nothing is signed without it; try again later, or give another authority with --tsa")
    }
}
