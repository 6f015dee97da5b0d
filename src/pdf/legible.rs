//! Makes any text safe to typeset. Left alone, one character without a glyph fails the whole export, a bidi control
//! reverses what is shown, and a long token runs off the page.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::world::has_glyph;

/// Above any of our own ids, so that a template can still compare them and look them up.
const LONGEST_WHOLE_TOKEN: usize = 48;
const BREAK_EVERY: usize = 8;
const ZERO_WIDTH_SPACE: &str = "\u{200B}";
const SHA256_DIGITS: usize = 64;

/// Controls, private use, separators, whatever draws nothing, and combining marks, which can pile over other lines.
static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{C}\p{Z}\p{M}\p{Default_Ignorable_Code_Point}\u{2800}\u{FFFC}]").expect("the pattern is valid")
});

/// The same data with every string and key made legible.
pub(super) fn value(data: &Value) -> Value {
    match data {
        Value::String(string) => text(string).into(),
        Value::Array(items) => items.iter().map(value).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (text(key), value(field))).collect(),
        other => other.clone(),
    }
}

fn text(raw: &str) -> String {
    let mut visible = String::with_capacity(raw.len());
    for character in raw.replace("\r\n", "\n").chars() {
        match character {
            '\t' => visible.push(' '),
            _ if is_shown(character) => visible.push(character),
            _ => visible.push_str(&format!("<U+{:04X}>", u32::from(character))),
        }
    }
    visible.split_inclusive([' ', '\n']).map(breakable).collect()
}

fn is_shown(character: char) -> bool {
    matches!(character, ' '..='~' | '\n' | '\u{A0}')
        || (has_glyph(character) && !HIDDEN.is_match(character.encode_utf8(&mut [0; 4])))
}

/// Lets a long token wrap anywhere but inside a SHA-256, which a reader must be able to copy.
fn breakable(token: &str) -> String {
    let characters: Vec<char> = token.chars().collect();
    let length = token.trim_end_matches([' ', '\n']).chars().count();
    if length <= LONGEST_WHOLE_TOKEN {
        return token.to_owned();
    }
    let (mut broken, mut since_break) = (String::new(), 0);
    for run in characters[..length].chunk_by(|left, right| left.is_ascii_hexdigit() && right.is_ascii_hexdigit()) {
        for piece in run.chunks(if run.len() == SHA256_DIGITS { SHA256_DIGITS } else { 1 }) {
            if since_break >= BREAK_EVERY {
                broken.push_str(ZERO_WIDTH_SPACE);
                since_break = 0;
            }
            broken.extend(piece);
            since_break += piece.len();
        }
    }
    broken.extend(&characters[length..]);
    broken
}
