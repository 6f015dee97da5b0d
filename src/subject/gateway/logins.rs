//! Who may come in. Each login is a lane.

use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::base::error::{Error, Result};
use crate::subject::secrets::Secrets;

const MOST_LOGINS: usize = 256;
const LONGEST_LOGIN: usize = 512;
/// Where other machines can try passwords.
const SHORTEST_EXPOSED_PASSWORD: usize = 16;
const SCHEMES: [&str; 4] = ["basic", "bearer", "apikey", "splunk"];

pub(super) struct Logins(Vec<Login>);

/// It keeps digests, so that the time of a comparison tells nothing of a password's length either.
struct Login {
    user: String,
    password: [u8; 32],
    pair: [u8; 32],
}

impl Logins {
    pub(super) fn read(variable: &str, is_exposed: bool, secrets: &Secrets) -> Result<Self> {
        Self::parse(&std::env::var(variable).unwrap_or_default(), is_exposed, secrets)
    }

    /// No message holds the variable's name or any of its text, since either may be a password.
    pub(super) fn parse(text: &str, is_exposed: bool, secrets: &Secrets) -> Result<Self> {
        const VARIABLE: &str = "the variable that `logins_env` names";
        const FORM: &str = "export it with one `user:password` on each line";
        let mut logins: Vec<Login> = Vec::new();
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
            let refuse = |cause: &str, remedy: &str| {
                Err(Error::input(format!("line {number} of {VARIABLE} {cause}")).remedy(remedy))
            };
            let Some((user, password)) =
                line.split_once(':').filter(|(user, rest)| !user.is_empty() && !rest.is_empty())
            else {
                return refuse("is not a login", FORM);
            };
            let login = Login { user: user.to_owned(), password: digest(password), pair: digest(line) };
            if !line.bytes().all(|byte| byte.is_ascii_graphic()) || line.len() > LONGEST_LOGIN {
                let remedy = format!("give each login a line of its own, of up to {LONGEST_LOGIN} ASCII characters");
                return refuse("holds spaces or other characters that no login has, or is too long", &remedy);
            } else if logins.iter().any(|other| other.user == user || other.password == login.password) {
                return refuse("repeats a user or a password", "give each its own, since either one names the lane");
            } else if is_exposed && password.len() < SHORTEST_EXPOSED_PASSWORD {
                let cause = format!(
                    "has a password of fewer than {SHORTEST_EXPOSED_PASSWORD} characters, and other machines can reach the gateway"
                );
                return refuse(&cause, "make one with `openssl rand -hex 16`");
            } else if logins.len() == MOST_LOGINS {
                return refuse(&format!("is past the limit of {MOST_LOGINS} logins"), "remove some");
            }
            [password, line].into_iter().for_each(|secret| secrets.add(secret));
            logins.push(login);
        }
        if logins.is_empty() {
            return Err(Error::input(format!("{VARIABLE} is not set")).remedy(FORM));
        }
        Ok(Self(logins))
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn user(&self, lane: usize) -> &str {
        &self.0[lane].user
    }

    /// A token is the password, the whole login, or the whole login in base64.
    pub(super) fn lane_of(&self, headers: &HeaderMap) -> Option<usize> {
        let token = token(headers)?;
        let (plain, decoded) = (digest(token), digest(BASE64_STANDARD.decode(token).unwrap_or_default()));
        self.find(|login| login.password.ct_eq(&plain) | login.pair.ct_eq(&plain) | login.pair.ct_eq(&decoded))
    }

    pub(super) fn lane_of_pair(&self, pair: &str) -> Option<usize> {
        let given = digest(pair);
        self.find(|login| login.pair.ct_eq(&given))
    }

    /// The lane whose user a wrong login names.
    pub(super) fn lane_meant(&self, headers: &HeaderMap) -> Option<usize> {
        let pair = String::from_utf8(BASE64_STANDARD.decode(token(headers)?).ok()?).ok()?;
        let (user, _) = pair.split_once(':')?;
        self.0.iter().position(|login| login.user == user)
    }

    /// Tries every login, wherever the right one stands.
    fn find(&self, is_it: impl Fn(&Login) -> subtle::Choice) -> Option<usize> {
        self.0.iter().enumerate().fold(None, |found, (lane, login)| bool::from(is_it(login)).then_some(lane).or(found))
    }
}

fn token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme)).then_some(token.trim())
}

fn digest(text: impl AsRef<[u8]>) -> [u8; 32] {
    Sha256::digest(text).into()
}
