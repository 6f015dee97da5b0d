//! How a column of closed alerts gives the verdict away: by its words, or by how it is filled.

use std::collections::HashMap;

use regex::Regex;

use super::verdicts::Words;
use crate::base::text::pattern;
use crate::model::case::investigation::TrueVerdict;

/// Of each verdict. Among fewer, a column may follow the verdict by chance.
const FEWEST_ROWS: usize = 5;
const MOST_VALUES: usize = 12;
/// For each verdict, so one in twenty for either.
const UNLIKELY: f64 = 0.025;

/// A cell, with the verdict of its row.
pub(super) type Cell<'a> = (&'a str, TrueVerdict);

/// For each cell, whether it says its own row's verdict. A rule's warning of "false positives" says nothing of this alert.
pub(super) fn stating(cells: &[Cell<'_>], words: &Words) -> Vec<bool> {
    // A team's word may also be an everyday one, as "Suspicious" is in titles. Then the other rows have it as often.
    let is_telling = |(word, verdict): &(Regex, TrueVerdict)| {
        let share = |is_own: bool| {
            let rows = || cells.iter().filter(|cell| (cell.1 == *verdict) == is_own);
            rows().filter(|cell| word.is_match(cell.0)).count() as f64 / rows().count().max(1) as f64
        };
        share(true) > 2.0 * share(false)
    };
    let own = words.own().filter_map(|(word, verdict)| Some((as_a_phrase(word)?, verdict)));
    let own: Vec<(Regex, TrueVerdict)> = own.filter(is_telling).collect();
    let states = |&(cell, verdict): &Cell<'_>| {
        usual_words(verdict).is_match(cell) || own.iter().any(|word| word.1 == verdict && word.0.is_match(cell))
    };
    cells.iter().map(states).collect()
}

fn usual_words(verdict: TrueVerdict) -> &'static Regex {
    match verdict {
        TrueVerdict::Malicious => {
            pattern!(
                r"(?i-u)\btrue[ _-]?positive\b|\b(?:confirmed|closed as) (?:malicious|compromise|attack)|^malicious$|(?-i:\bTP\b(?:$|[ :,.;)\]]))"
            )
        }
        TrueVerdict::Benign => {
            pattern!(
                r"(?i-u)\b(?:false|benign)[ _-]?positive\b|\bfalse alarm\b|\b(?:confirmed|closed as) benign|^benign$|(?-i:\bFP\b)"
            )
        }
    }
}

/// Finds a verdict's word within a text. A number says nothing there, and a word such as "no" does only at the start.
fn as_a_phrase(word: &str) -> Option<Regex> {
    let parts: Vec<&str> =
        word.split(|letter: char| !letter.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let phrase = parts.join(r"[\W_]*");
    // Not `\b`, which never stands between two words of Chinese or Japanese.
    let edge = r"[^\p{Latin}\p{Cyrillic}\p{Greek}0-9]";
    let source = match () {
        () if !word.contains(char::is_alphabetic) => return None,
        () if word.len() <= 3 => format!(r"^\W*{phrase}(?:$|[,.:;!)\]]| - )"),
        () if pattern!(r"^[\p{Latin}\p{Cyrillic}\p{Greek}]").is_match(word) => {
            format!("(?:^|{edge}){phrase}(?:$|{edge})")
        }
        () => phrase,
    };
    Regex::new(&format!("(?i){source}")).ok()
}

pub(super) fn is_filled_by_verdict(cells: &[Cell<'_>]) -> bool {
    separates(cells, |cell| cell.is_empty().to_string()) || is_filled_for_one_verdict(cells)
}

/// Whether the filled cells all have one verdict, and as many rows drawn at random would seldom have.
fn is_filled_for_one_verdict(cells: &[Cell<'_>]) -> bool {
    let filled = || cells.iter().filter(|(cell, _)| !cell.is_empty());
    let Some(&(_, verdict)) = filled().next() else { return false };
    let alike = cells.iter().filter(|cell| cell.1 == verdict).count();
    let chance = || (0..filled().count()).map(|drawn| (alike - drawn) as f64 / (cells.len() - drawn) as f64);
    filled().all(|cell| cell.1 == verdict) && chance().product::<f64>() < UNLIKELY
}

pub(super) fn has_values_by_verdict(cells: &[Cell<'_>]) -> bool {
    separates(cells, str::to_lowercase)
}

/// Whether a few classes of cells tell the verdicts apart, but for a tenth as many rows as the rarer verdict has.
fn separates(cells: &[Cell<'_>], class: impl Fn(&str) -> String) -> bool {
    let mut counts: HashMap<String, [usize; 2]> = HashMap::new();
    for (cell, verdict) in cells {
        counts.entry(class(cell)).or_default()[usize::from(*verdict == TrueVerdict::Malicious)] += 1;
    }
    let malicious: usize = counts.values().map(|[_, malicious]| malicious).sum();
    let rarer = malicious.min(cells.len() - malicious);
    let exceptions: usize = counts.values().map(|[benign, malicious]| benign.min(malicious)).sum();
    rarer >= FEWEST_ROWS && counts.len() <= (cells.len() / FEWEST_ROWS).min(MOST_VALUES) && exceptions <= rarer / 10
}
