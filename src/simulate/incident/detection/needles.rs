//! Texts of which a line must hold one for a rule to match it. Looking for them spares parsing nearly every line.

use std::collections::BTreeMap;
use std::iter::Peekable;

use serde_json::{Map, Value};

use super::source::Source;
use crate::base::text::pattern;

/// None if the rule could match any line.
pub(super) type Needles = Option<Vec<String>>;

/// Modifiers under which a line holds a value as it is written.
const LITERAL: [&str; 4] = ["contains", "startswith", "endswith", "cased"];

fn any_of(choices: impl IntoIterator<Item = Needles>) -> Needles {
    Some(choices.into_iter().collect::<Option<Vec<_>>>()?.concat())
}

/// Those of any part will do, and long ones are rare.
fn all_of(parts: impl IntoIterator<Item = Needles>) -> Needles {
    parts.into_iter().flatten().max_by_key(|needles| needles.iter().map(String::len).min())
}

pub(super) fn of_selection(alternatives: &[Map<String, Value>], source: &Source) -> Needles {
    // No line spells out the types of the records that it joins.
    let is_written = |piece: &&str| !source.records.keys().any(|kind| kind.contains(&piece.to_uppercase()));
    let of_value = |value: &Value| {
        // Wildcards stand for other text, and JSON spells the rest differently.
        let pieces = value.as_str()?.split(|letter| !matches!(letter, ' '..='~') || r#"*?\""#.contains(letter));
        pieces
            .filter(|piece| !piece.is_empty())
            .filter(is_written)
            .max_by_key(|piece| piece.len())
            .map(|piece| vec![piece.to_owned()])
    };
    let of_test = |(key, values): (&String, &Value)| {
        let is_literal = key.split('|').skip(1).all(|modifier| LITERAL.contains(&modifier));
        any_of(values.as_array().filter(|_| is_literal)?.iter().map(of_value))
    };
    any_of(alternatives.iter().map(|tests| all_of(tests.iter().map(of_test))))
}

/// The error says what is wrong with the condition.
pub(super) fn of_condition(condition: &str, selections: &BTreeMap<&str, Needles>) -> Result<Needles, String> {
    let words = pattern!(r"[()]|[^ ()]+").find_iter(condition).map(|word| word.as_str());
    let mut reader = Reader { words: words.peekable(), selections };
    let needles = reader.either()?;
    reader.words.next().map_or(Ok(needles), |word| Err(format!("`{word}` is out of place in the condition")))
}

struct Reader<'a, Words: Iterator<Item = &'a str>> {
    words: Peekable<Words>,
    selections: &'a BTreeMap<&'a str, Needles>,
}

impl<'a, Words: Iterator<Item = &'a str>> Reader<'a, Words> {
    fn takes(&mut self, word: &str) -> bool {
        self.words.next_if(|next| next.eq_ignore_ascii_case(word)).is_some()
    }

    fn word(&mut self) -> Result<&'a str, String> {
        self.words.next().ok_or_else(|| "the condition ends too soon".to_owned())
    }

    fn either(&mut self) -> Result<Needles, String> {
        let mut needles = self.both()?;
        while self.takes("or") {
            needles = any_of([needles, self.both()?]);
        }
        Ok(needles)
    }

    fn both(&mut self) -> Result<Needles, String> {
        let mut needles = self.term()?;
        while self.takes("and") {
            needles = all_of([needles, self.term()?]);
        }
        Ok(needles)
    }

    fn term(&mut self) -> Result<Needles, String> {
        if self.takes("not") {
            return self.term().map(|_| None);
        }
        if self.takes("(") {
            let needles = self.either()?;
            return if self.takes(")") { Ok(needles) } else { Err("a bracket is not closed".to_owned()) };
        }
        let word = self.word()?;
        if !self.takes("of") {
            return self.selections.get(word).cloned().ok_or_else(|| format!("there is no selection `{word}`"));
        }
        let names = self.word()?;
        let shape = if names == "them" { ".*".to_owned() } else { regex::escape(names).replace(r"\*", ".*") };
        let shape = regex::Regex::new(&format!("^{shape}$")).map_err(|error| error.to_string())?;
        let named =
            Vec::from_iter(self.selections.iter().filter(|(name, _)| shape.is_match(name)).map(|it| it.1.clone()));
        match word {
            _ if named.is_empty() => Err(format!("there is no selection `{names}`")),
            "1" => Ok(any_of(named)),
            "all" => Ok(all_of(named)),
            _ => Err(format!("`{word} of` is not supported")),
        }
    }
}
