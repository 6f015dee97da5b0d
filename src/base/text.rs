//! Small things to do with text.

const LONGEST_SHOWN: usize = 1000;

/// The start of a text, cut at a whole character.
pub(crate) fn clip(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// Lower-case letters and digits alone, so that "APT 29" is "apt29". A name with neither stays as it is.
pub(crate) fn squash(text: &str) -> String {
    let squashed: String =
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if squashed.is_empty() { text.trim().to_owned() } else { squashed }
}

/// The start of a stranger's text, with whatever could steer a terminal or hide in one spelled out.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars().take(LONGEST_SHOWN) {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown.extend(text.chars().nth(LONGEST_SHOWN).map(|_| '…'));
    shown
}
