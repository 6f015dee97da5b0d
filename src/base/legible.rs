//! Makes any text safe to typeset. Left alone, one character without a glyph fails the whole export, a bidi control
//! reverses what is shown, a Hebrew name swaps places with the number after it, and a long token runs off the page.

use std::borrow::Cow;

use serde_json::Value;

use super::fonts::Fonts;
use super::text::pattern;

/// In [`width`]s. Above any of our own ids, so that a reader can copy them, and within a table's main column.
const WIDEST_WHOLE: usize = 44;
const BREAK_EVERY: usize = 10;
/// More would pile over the line above.
const MOST_MARKS: usize = 3;
const ZERO_WIDTH_SPACE: char = '\u{200B}';
const SPELLED: &str = "<U+";

/// The same data with every string and key made legible.
pub(crate) fn value(data: &Value, fonts: &Fonts) -> Value {
    match data {
        Value::String(string) => text(string, fonts).into(),
        Value::Array(items) => items.iter().map(|item| value(item, fonts)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (text(key, fonts), value(field, fonts))).collect(),
        other => other.clone(),
    }
}

pub(crate) fn text(raw: &str, fonts: &Fonts) -> String {
    let mut visible = String::with_capacity(raw.len());
    for (_, piece) in pieces(raw, fonts) {
        if piece != " " || !(visible.is_empty() || visible.ends_with(' ')) {
            visible.push_str(&piece);
        }
    }
    isolated(breakable(visible.trim_end_matches(' ')))
}

/// Whether a text that was made legible has a character that is printed as its code.
pub(crate) fn spells_out(legible: &str) -> bool {
    legible.replace(ZERO_WIDTH_SPACE, "").contains(SPELLED)
}

/// The start of a text that takes at most `most` half-ems when it is printed, with an ellipsis if that is not all.
pub(crate) fn shortened(raw: &str, most: usize, fonts: &Fonts) -> String {
    let mut taken = 0;
    let overflow = pieces(raw, fonts).find(|(_, piece)| {
        taken += piece.chars().map(width).sum::<usize>();
        taken > most
    });
    overflow.map_or_else(|| raw.to_owned(), |(start, _)| format!("{}…", raw[..start].trim_end()))
}

/// What is printed for each character, by its offset. A line break is a space, so that no text can add a line of its own.
fn pieces<'a>(raw: &'a str, fonts: &'a Fonts) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    let mut letter_at = None;
    raw.char_indices().map(move |(start, character)| {
        let end = start + character.len_utf8();
        let (own, base) = (&raw[start..end], letter_at.take());
        let is_shown = match character {
            '\t' | '\n' | '\r' | '\u{2002}'..='\u{2009}' | '\u{202F}' | '\u{3000}' => return (start, " ".into()),
            ' '..='~' | '\u{A0}' => true,
            // Controls, private use, separators, and whatever draws nothing.
            _ if pattern!(r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u{2800}\u{FFFC}]").is_match(own) => false,
            _ if is_mark(character) => {
                let fits = |cluster: &str| cluster.chars().count() <= 1 + MOST_MARKS && fonts.have_together(cluster);
                letter_at = base.filter(|base| fits(&raw[*base..end]));
                letter_at.is_some()
            }
            _ => fonts.has_glyph(character),
        };
        if is_shown && character.is_alphabetic() {
            letter_at.get_or_insert(start);
        }
        (start, if is_shown { own.into() } else { format!("{SPELLED}{:04X}>", u32::from(character)).into() })
    })
}

fn is_mark(character: char) -> bool {
    !character.is_ascii() && pattern!(r"\p{M}").is_match(character.encode_utf8(&mut [0; 4]))
}

/// About the most that a character takes, in half-ems.
fn width(character: char) -> usize {
    match character {
        'm' | 'w' | 'A'..='Z' | '@' | '%' | '&' => 2,
        ' '..='~' => 1,
        // Long arrows and dashes, and Arabic phrases in one character.
        '\u{27F5}'..='\u{27FF}' | '\u{2E3A}' | '\u{2E3B}' | '\u{FDF0}'..='\u{FDFD}' => 6,
        _ => 2,
    }
}

/// Lets a long stretch wrap. A space is not always a place to wrap: not before "!", nor after "(".
fn breakable(visible: &str) -> String {
    let characters: Vec<char> = visible.chars().collect();
    let wraps_before = |at: usize| match characters[..=at] {
        [.., before, ' ', next] => {
            (before.is_alphanumeric() || ".,:;)%".contains(before)) && (next.is_alphanumeric() || next == '(')
        }
        _ => false,
    };
    let (mut broken, mut start) = (String::with_capacity(visible.len()), 0);
    for end in (1..characters.len()).filter(|at| wraps_before(*at)).chain([characters.len()]) {
        let stretch = &characters[std::mem::replace(&mut start, end)..end];
        let (is_wide, mut since_break) = (stretch.iter().copied().map(width).sum::<usize>() > WIDEST_WHOLE, 0);
        for &character in stretch {
            if is_wide && since_break >= BREAK_EVERY && character != ' ' && !is_mark(character) {
                broken.push(ZERO_WIDTH_SPACE);
                since_break = 0;
            }
            broken.push(character);
            since_break += width(character);
        }
    }
    broken
}

/// Sets right-to-left words apart, so that they do not reorder what stands around them.
fn isolated(visible: String) -> String {
    if visible.is_ascii() {
        return visible;
    }
    let words = pattern!(
        &r#"R(?:[\p{M}\u{200B} 0-9,'"-]*R)*\p{M}*"#
            .replace('R', r"[\u{590}-\u{8FF}\u{FB1D}-\u{FDFF}\u{FE70}-\u{FEFC}\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}]")
    );
    if words.is_match(&visible) && !visible.contains(|character: char| character.is_ascii_alphabetic()) {
        return format!("\u{2067}{visible}\u{2069}");
    }
    words.replace_all(&visible, "\u{2067}${0}\u{2069}").into_owned()
}
