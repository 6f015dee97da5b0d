//! Results go to stdout and all else to stderr. Text from users and subjects can move no cursor.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::json::pretty_json;

#[derive(Clone, Copy)]
pub(super) struct Terminal {
    pub(super) json: bool,
}

impl Terminal {
    /// Prints the result as JSON, or as the lines that `in_words` gives.
    pub(super) fn result(self, result: &impl Serialize, in_words: impl FnOnce() -> Vec<String>) -> Result<()> {
        let lines = if self.json { pretty_json(result).lines().map(str::to_owned).collect() } else { in_words() };
        let text: String = lines.iter().map(|line| harmless(line) + "\n").collect();
        print(&text)
    }

    /// Prints a file of our own making as it is, or as the JSON field `name`.
    pub(super) fn file(self, name: &str, text: &str) -> Result<()> {
        if self.json { print(&pretty_json(&serde_json::json!({name: text}))) } else { print(text) }
    }

    pub(super) fn tell(self, message: impl Display) {
        let text: String = message.to_string().lines().map(|line| harmless(line) + "\n").collect();
        let _ = std::io::stderr().write_all(text.as_bytes());
    }
}

fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot print the result: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes control and direction characters as `\uXXXX`, which is also how JSON may write them.
fn harmless(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for letter in line.chars() {
        match letter {
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown += &format!("\\u{:04x}", letter as u32)
            }
            _ => shown.push(letter),
        }
    }
    shown
}

/// A word as a shell reads it back, for commands that a user will paste.
pub(super) fn quoted(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::try_quote(&word).map_or_else(|_| word.to_string(), |quoted| quoted.into_owned())
}
