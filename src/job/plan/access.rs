//! What is wrong with how a plan reaches a server: above all, a credential that would enter the evidence.

use ureq::http::{HeaderName, HeaderValue};
use url::Url;

use crate::base::flaw::Flaw;
use crate::base::text::pattern;
use crate::protocol::settings::access::Access;

pub(super) const KEEP_OUT: &str = "put the key in a variable, and name it in `api_key_env`";

impl Access {
    /// `at` leads to these settings in the plan.
    pub(super) fn flaws(&self, at: &[&str]) -> Vec<Flaw> {
        let flaw = |field: &str, cause: &str, remedy: &str| Flaw::new(&[at, &[field]].concat(), cause, remedy);
        let mut flaws = Vec::new();
        let secret_env = self.oauth.as_ref().map(|oauth| oauth.client_secret_env.as_str());
        for (field, setting, name) in [
            ("api_key_env", "api_key_env", self.key_env.as_deref()),
            ("proxy_login_env", "proxy_login_env", self.proxy_login_env.as_deref()),
            ("oauth", "client_secret_env", secret_env),
        ] {
            if name.is_some_and(|name| !is_variable(name)) {
                let cause = format!("`{setting}` is not the name of a variable");
                flaws.push(flaw(field, &cause, "give the variable's name, never the key itself"));
            }
        }
        if self.oauth.is_some() && self.key_env.is_some() {
            flaws.push(flaw("oauth", "there are two logins", "keep either `oauth` or `api_key_env`"));
        }
        if self.key_header.as_ref().is_some_and(|name| HeaderName::try_from(name).is_err()) {
            flaws.push(flaw("api_key_header", "this is not a header's name", "give the name alone, such as x-api-key"));
        }
        if self.key_prefix.as_ref().is_some_and(|prefix| !pattern!("^[A-Za-z-]{0,20}$").is_match(prefix.trim())) {
            flaws.push(flaw("api_key_prefix", "the prefix is not one word", "give the word alone, such as Api-Key"));
        }
        for (name, value) in &self.headers {
            if HeaderName::try_from(name).is_err() || HeaderValue::try_from(value).is_err() {
                flaws.push(flaw("headers", "a header cannot be sent as it is written", "use one line of plain text"));
            } else if pattern!("(?i-u)(?:key|token|secret|password|cookie|auth|authorization)$").is_match(name) {
                let remedy = format!("{KEEP_OUT}, and its header in `api_key_header`");
                flaws.push(flaw("headers", "a header holds a credential, which would enter the evidence", &remedy));
            }
        }
        if self.tls.as_ref().is_some_and(|tls| tls.cert.is_some() != tls.key.is_some()) {
            flaws.push(flaw("tls", "a client certificate needs both `cert` and `key`", "give both, or neither"));
        }
        flaws.extend(
            self.oauth.as_ref().and_then(|oauth| url_flaw(&[at, &["oauth", "token_url"]].concat(), &oauth.token_url)),
        );
        let login_remedy = "put user:password in a variable, and name it in `proxy_login_env`";
        flaws.extend(self.proxy.as_ref().and_then(|proxy| url_flaw(&[at, &["proxy"]].concat(), proxy)));
        if self.proxy.as_ref().is_some_and(|proxy| proxy.contains('@')) {
            flaws.push(flaw("proxy", "a login in the proxy's address would not be sent", login_remedy));
        }
        flaws
    }
}

pub(super) fn is_variable(name: &str) -> bool {
    pattern!("^[A-Za-z_][A-Za-z0-9_]{0,63}$").is_match(name)
}

pub(super) fn url_flaw(at: &[&str], url: &str) -> Option<Flaw> {
    match Url::parse(url) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => None,
        _ => Some(Flaw::new(
            at,
            "the url is not an http or https address",
            "write it whole, such as http://127.0.0.1:8080/v1",
        )),
    }
}

pub(super) fn names_secret(name: &str) -> bool {
    pattern!(
        r"(?i-u)(?:^|api|access|auth|client|subscription)[-_]?(?:key|token|secret|password|sig|code)$|authorization$"
    )
    .is_match(name)
}
