//! The header that logs a call in: a fixed key, or an OAuth token that is renewed as it runs out.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use url::{Url, form_urlencoded};

use super::{Link, Outgoing};
use crate::base::error::{Error, Result};
use crate::protocol::settings::access::{Access, CredentialsIn, OAuth};
use crate::protocol::settings::product::Method;
use crate::subject::secrets::Secrets;
use crate::subject::{Fault, FaultKind};

const AUTHORIZATION: &str = "authorization";
/// The share of a token's life after which it is renewed, so that none runs out on the way.
const USABLE_LIFE: f64 = 0.8;

/// A header's name and value.
type Credential = Option<(String, SecretString)>;

pub(super) enum Login {
    Fixed(Credential),
    Granted(Box<Grant>),
}

pub(super) struct Grant {
    url: Url,
    settings: OAuth,
    client_secret: SecretString,
    token: Mutex<Option<Token>>,
}

struct Token {
    header: SecretString,
    renew_at: Option<Instant>,
}

impl Login {
    pub(super) fn new(access: &Access, secrets: &Secrets) -> Result<Self> {
        if let Some(oauth) = &access.oauth {
            return Ok(Self::Granted(Box::new(Grant {
                url: Url::parse(&oauth.token_url).map_err(Error::input)?,
                client_secret: secrets.read(&oauth.client_secret_env, "client_secret_env")?,
                settings: oauth.clone(),
                token: Mutex::new(None),
            })));
        }
        let Some(variable) = &access.key_env else { return Ok(Self::Fixed(None)) };
        let key = secrets.read(variable, "api_key_env")?;
        let name = access.key_header.as_deref().unwrap_or(AUTHORIZATION);
        let usual_prefix = if name.eq_ignore_ascii_case(AUTHORIZATION) { "Bearer" } else { "" };
        let value =
            match (access.key_prefix.as_deref().unwrap_or(usual_prefix).trim(), key.expose_secret().split_once(':')) {
                (prefix, Some((user, password))) if prefix.eq_ignore_ascii_case("basic") => {
                    basic(user, password, secrets)
                }
                (prefix, _) => format!("{prefix} {}", key.expose_secret()).trim_start().to_owned(),
            };
        Ok(Self::Fixed(Some((name.to_owned(), value.into()))))
    }

    pub(super) fn header(&self, link: &Link) -> std::result::Result<Credential, Fault> {
        let grant = match self {
            Self::Fixed(credential) => return Ok(credential.clone()),
            Self::Granted(grant) => grant,
        };
        // The lock is held while one is fetched, so that all workers share it.
        let mut token = grant.token.lock();
        if token.as_ref().is_none_or(|token| token.renew_at.is_some_and(|moment| moment <= Instant::now())) {
            *token = Some(grant.fetch(link).map_err(refused_login)?);
        }
        Ok(token.as_ref().map(|token| (AUTHORIZATION.to_owned(), token.header.clone())))
    }

    /// Drops a token that the server refused, and says whether another can be had.
    pub(super) fn forget(&self, refused: &Credential) -> bool {
        let (Self::Granted(grant), Some((_, refused))) = (self, refused) else { return false };
        grant.token.lock().take_if(|token| token.header.expose_secret() == refused.expose_secret());
        true
    }
}

fn basic(user: &str, password: &str, secrets: &Secrets) -> String {
    let pair = format!("{user}:{password}");
    [password, &pair].into_iter().for_each(|secret| secrets.add(secret));
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

fn refused_login(fault: Fault) -> Fault {
    let kind =
        fault.kind.if_rejected(FaultKind::Blocked("check `oauth`, and the variable that `client_secret_env` names"));
    Fault { cause: format!("the login failed: {}", fault.cause), kind, is_outage: true }
}

impl Grant {
    fn fetch(&self, link: &Link) -> std::result::Result<Token, Fault> {
        let (oauth, secret) = (&self.settings, self.client_secret.expose_secret());
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        form.extend_pairs(oauth.scope.iter().map(|scope| ("scope", scope)));
        form.extend_pairs(oauth.audience.iter().map(|audience| ("audience", audience)));
        let mut headers = vec![("content-type", "application/x-www-form-urlencoded")];
        // RFC 6749, section 2.3.1, has both encoded as in a form first.
        let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let pair = basic(&encoded(&oauth.client_id), &encoded(secret), &link.secrets);
        match oauth.credentials_in {
            CredentialsIn::Body => {
                form.append_pair("client_id", &oauth.client_id).append_pair("client_secret", secret);
            }
            CredentialsIn::Header => headers.push((AUTHORIZATION, &pair)),
        }
        let asked = Instant::now();
        let outgoing = Outgoing { method: Method::Post, url: &self.url, headers: &headers, body: &form.finish() };
        let mut response = link.send(&outgoing)?.whole()?;
        let body = response.json();
        let token = body["access_token"].as_str().filter(|token| !token.is_empty());
        if response.succeeded() && token.is_none() {
            // It may hold a token that is cut off or named otherwise, which nothing would know to scrub.
            response.body = "(not shown)".to_owned();
        }
        let token = response.scrubbed().holding("access_token", |_| token)?;
        link.secrets.add(token);
        let life = body["expires_in"].as_f64().or_else(|| body["expires_in"].as_str()?.parse().ok());
        let renew_at = life.and_then(|life| asked.checked_add(Duration::try_from_secs_f64(life * USABLE_LIFE).ok()?));
        Ok(Token { header: format!("Bearer {token}").into(), renew_at })
    }
}
