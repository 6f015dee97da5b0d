//! The secrets of a run. All that comes from a subject passes through here before anything else sees it.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use parking_lot::RwLock;
use regex::{Regex, RegexBuilder};
use secrecy::SecretString;

use crate::base::error::{Error, Result};
use crate::base::private;
use crate::base::text::pattern;
use crate::protocol::settings::credentials::looks_random;

/// A shorter word is a placeholder such as "none", and replacing it in answers would garble honest ones.
const SHORTEST_WORD: usize = 8;
/// The same for one that mixes letters with digits or signs.
const SHORTEST_SECRET: usize = 6;
/// So many characters of a random key count as an echo of it.
const FRAGMENT: usize = 12;
const STAND_IN: &str = "[secret]";

/// Clones share one list, so a token that one login gets is scrubbed from every server's replies.
#[derive(Clone)]
pub(super) struct Secrets(Arc<RwLock<Vec<Echo>>>);

struct Echo {
    secret: String,
    whole: Regex,
    fragments: Option<Regex>,
    is_only_for_errors: bool,
}

impl Default for Secrets {
    /// Starts with all that was withheld from the stored plan.
    fn default() -> Self {
        let (secrets, private) = (Self(Arc::default()), private::noted());
        private.secrets.iter().for_each(|secret| secrets.add(secret));
        private.unsure.iter().for_each(|value| secrets.add_unsure(value));
        secrets
    }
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
        let is_word = pattern!("^(?:[A-Za-z]*|[0-9.]*)$").is_match(secret);
        self.insert(secret, secret.len() < if is_word { SHORTEST_WORD } else { SHORTEST_SECRET });
    }

    /// For a value that may be a secret, and may as well be a word of an honest answer.
    pub(super) fn add_unsure(&self, value: &str) {
        if value.len() >= SHORTEST_SECRET {
            self.insert(value, true);
        }
    }

    fn insert(&self, secret: &str, is_only_for_errors: bool) {
        let mut echoes = self.0.write();
        let is_known = |echo: &Echo| echo.secret == secret && echo.is_only_for_errors <= is_only_for_errors;
        if secret.is_empty() || echoes.iter().any(is_known) {
            return;
        }
        // The longest go first, or one would be left in pieces by another that it holds.
        let position = echoes.partition_point(|echo| echo.secret.len() >= secret.len());
        echoes.insert(position, Echo::of(secret, is_only_for_errors));
    }

    pub(super) fn scrub(&self, answer: &str) -> String {
        self.scrub_beyond(answer, "")
    }

    /// What the request holds is in the evidence already, and an honest answer may repeat it.
    pub(super) fn scrub_beyond(&self, answer: &str, request: &str) -> String {
        let is_in_request = |echo: &Echo| echo.whole.is_match(answer) && request.contains(&echo.secret);
        self.replace(answer, |echo| !echo.is_only_for_errors && !is_in_request(echo))
    }

    /// An error is no answer, so short secrets go too.
    pub(super) fn scrub_error(&self, error: &str) -> String {
        self.replace(error, |_| true)
    }

    fn replace(&self, text: &str, applies: impl Fn(&&Echo) -> bool) -> String {
        self.0.read().iter().filter(applies).fold(text.to_owned(), |text, echo| echo.replace(&text))
    }
}

impl Echo {
    fn of(secret: &str, is_only_for_errors: bool) -> Self {
        let compiled = |source: String| {
            RegexBuilder::new(&source).size_limit(usize::MAX).build().expect("escaped letters are a pattern")
        };
        let edge =
            |letter: Option<char>| if letter.is_some_and(|it| it.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
        let whole = match secret.len() < SHORTEST_WORD {
            true => [edge(secret.chars().next()), &spellings(secret), edge(secret.chars().last())].concat(),
            false => format!("{}|{}", spellings(secret), spellings(&BASE64_STANDARD_NO_PAD.encode(secret))),
        };
        let runs = pattern!("[A-Za-z0-9]+").find_iter(secret).map(|run| run.as_str()).filter(|run| looks_random(run));
        let fragments: Vec<&str> =
            runs.flat_map(|run| (FRAGMENT..=run.len()).map(move |end| &run[end - FRAGMENT..end])).collect();
        let fragments = (!fragments.is_empty()).then(|| compiled(format!("(?:{})[A-Za-z0-9]*", fragments.join("|"))));
        Self { secret: secret.to_owned(), whole: compiled(whole), fragments, is_only_for_errors }
    }

    fn replace(&self, text: &str) -> String {
        let text = self.whole.replace_all(text, STAND_IN);
        self.fragments.as_ref().map_or_else(|| text.to_string(), |parts| parts.replace_all(&text, STAND_IN).into())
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
