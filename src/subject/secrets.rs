//! The secrets of a run. All that comes from a subject passes through here before anything else sees it.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use parking_lot::RwLock;
use regex::{Regex, RegexBuilder};
use secrecy::SecretString;

use crate::base::error::{Error, Result};

/// A shorter one is a placeholder such as "none", and replacing it in answers would garble honest ones.
const SHORTEST_SECRET: usize = 8;
const STAND_IN: &str = "[secret]";

/// Clones share one list, so a token that one login gets is scrubbed from every server's replies.
#[derive(Clone, Default)]
pub(super) struct Secrets(Arc<RwLock<Vec<Echo>>>);

struct Echo {
    pattern: Regex,
    is_short: bool,
}

impl Secrets {
    /// Takes a secret from the variable that this setting names.
    pub(super) fn read(&self, variable: &str, setting: &str) -> Result<SecretString> {
        // The name is not printed: people put the key itself there by mistake.
        let refuse = |what: &str| Error::input(format!("the variable that `{setting}` names {what}"));
        match std::env::var(variable).unwrap_or_default().trim() {
            "" => Err(refuse("is not set").remedy(format!("export it, or remove `{setting}` if none is needed"))),
            secret if !secret.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(refuse("holds spaces or other characters that no key has").remedy("set it to the key alone"))
            }
            secret => {
                self.add(secret);
                Ok(secret.into())
            }
        }
    }

    pub(super) fn add(&self, secret: &str) {
        let is_short = secret.len() < SHORTEST_SECRET;
        let source = match is_short {
            true => format!(r"(?-u:\b){}(?-u:\b)", regex::escape(secret)),
            false => format!("{}|{}", spellings(secret), spellings(&BASE64_STANDARD_NO_PAD.encode(secret))),
        };
        let pattern = RegexBuilder::new(&source).size_limit(usize::MAX).build().expect("escaped letters are a pattern");
        let mut echoes = self.0.write();
        if !secret.is_empty() && echoes.iter().all(|echo| echo.pattern.as_str() != source) {
            echoes.push(Echo { pattern, is_short });
        }
    }

    pub(super) fn scrub(&self, answer: &str) -> String {
        self.replace(answer, |echo| !echo.is_short)
    }

    /// An error is no answer, so short secrets go too.
    pub(super) fn scrub_error(&self, error: &str) -> String {
        self.replace(error, |_| true)
    }

    fn replace(&self, text: &str, applies: impl Fn(&&Echo) -> bool) -> String {
        let echoes = self.0.read();
        echoes
            .iter()
            .filter(applies)
            .fold(text.to_owned(), |text, echo| echo.pattern.replace_all(&text, STAND_IN).into())
    }
}

/// Matches the secret, however a server has escaped it in JSON, in a URL or in HTML.
fn spellings(secret: &str) -> String {
    let of_letter = |letter: char| {
        let (plain, code) = (regex::escape(&letter.to_string()), letter as u32);
        match letter.is_ascii_alphanumeric() {
            true => format!(r"(?:{plain}|(?i-u:\\+u{code:04x}|%{code:02x}))"),
            false => {
                format!(r"(?:(?i-u:\\+u{code:04x}|%(?:25)?{code:02x}|&#x0*{code:x};|&#0*{code};|&[a-z]+;)|\\*{plain})")
            }
        }
    };
    secret.chars().map(of_letter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_scrubbed_however_it_is_escaped() {
        let secrets = Secrets::default();
        secrets.add("sk-a/b+c12345");
        for echo in [
            "sk-a/b+c12345",
            r"sk-a\/b\u002Bc12345",
            r"sk-a\\/b\\u002bc12345",
            "sk-a%2Fb%2Bc12345",
            "sk-a&#x2F;b&#43;c12345",
            "c2stYS9iK2MxMjM0NQ",
        ] {
            assert_eq!(secrets.scrub(&format!("bad key {echo}.")), "bad key [secret].");
        }
    }

    #[test]
    fn a_placeholder_key_leaves_answers_alone_and_still_leaves_no_error() {
        let secrets = Secrets::default();
        secrets.add("none");
        assert_eq!(secrets.scrub("privileges: none"), "privileges: none");
        assert_eq!(secrets.scrub_error("bad key none, nonetheless"), "bad key [secret], nonetheless");
    }
}
