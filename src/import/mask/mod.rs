//! Takes out of a text what would hand a subject its answer.

mod ratings;
mod techniques;

pub(super) use ratings::ratings;
pub(super) use techniques::techniques;

use crate::base::text::pattern;
use regex::RegexBuilder;

pub(super) const MASK: &str = "[masked]";

/// Masks each name where it stands as a whole word, in any letter case, with or without its spaces.
pub(super) fn names<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let spell = |name: &str| {
        let parts = pattern!(r"\p{Alphabetic}+|\d+").find_iter(name).map(|part| part.as_str());
        parts.collect::<Vec<_>>().join("[ _-]?")
    };
    let mut spellings: Vec<String> = names.into_iter().map(spell).filter(|spelling| !spelling.is_empty()).collect();
    spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    spellings.iter().fold(text.to_owned(), |text, spelling| {
        match RegexBuilder::new(&format!(r"(?-u:\b){spelling}(?-u:\b)")).case_insensitive(true).build() {
            Ok(name) => name.replace_all(&text, MASK).into_owned(),
            // Only a name of many thousand letters is too large to look for.
            Err(_) => text,
        }
    })
}
