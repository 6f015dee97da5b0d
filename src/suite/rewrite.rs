//! Replaces whole words in the values of a line of JSON, without parsing it.

use std::borrow::Cow;

use regex::Regex;

/// Offers each match that is a whole word to `replace`, whose result must need no escape.
pub(crate) fn rewrite<'a>(
    json: &'a str,
    words: &Regex,
    mut replace: impl FnMut(&str) -> Option<String>,
) -> Cow<'a, str> {
    let (mut written, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = words.find_at(json, at) {
        let is_whole = ends_a_word(&json.as_bytes()[..found.start()]) && may_follow(&json[found.end()..]);
        at = match is_whole.then(|| replace(found.as_str())).flatten() {
            Some(new) => {
                written.extend([&json[copied..found.start()], &new]);
                copied = found.end();
                copied
            }
            None => json.ceil_char_boundary(found.start() + 1),
        };
    }
    if copied == 0 { json.into() } else { (written + &json[copied..]).into() }
}

/// Whether a word may start here. The letters of an escape such as `\t` are no part of one.
fn ends_a_word(before: &[u8]) -> bool {
    let escapes = |text: &[u8]| text.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    match before {
        [.., b'\\'] => !escapes(before),
        [start @ .., b'u', _, _, _, _] if escapes(start) => true,
        [start @ .., last] => !last.is_ascii_alphanumeric() || escapes(start),
        [] => true,
    }
}

/// Whether the word ends here, and is no part of a field's name.
fn may_follow(rest: &str) -> bool {
    let in_a_name = |letter: char| letter.is_ascii_alphanumeric() || "_.- ".contains(letter);
    !rest.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && !rest.trim_start_matches(in_a_name).starts_with("\":")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_in_values_are_replaced_and_escapes_stay_whole() {
        let line = r#"{"tom":"tom","a":"C:\\tom\\x \ttom \tom \u003ctom atom tom2 tom_x"}"#;
        let rewritten = rewrite(line, &Regex::new("tom").unwrap(), |_| Some("X".to_owned()));
        assert_eq!(rewritten, r#"{"tom":"X","a":"C:\\X\\x \tX \tom \u003cX atom tom2 X_x"}"#);
    }
}
