//! What a sentence states: numbers, limits, verdicts and statuses. It does not understand the words between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use regex::Regex;

use crate::base::text::{clip, pattern};
use crate::report::contract::{NUMBER, SIDE, STATE};

/// What may be said of an item.
#[derive(Clone, Default)]
pub(super) struct Truths {
    numbers: HashSet<String>,
    limits: HashSet<String>,
    /// Words of an id that read as a limit, and are none.
    in_names: HashSet<String>,
    states: HashSet<String>,
}

impl Truths {
    pub(super) fn add_numbers(&mut self, text: impl ToString) {
        self.numbers.extend(numbers(&fold(&text.to_string())));
    }

    pub(super) fn add_states(&mut self, text: &str) {
        self.states.extend(states(&fold(text)));
    }

    /// An id's words and numbers are part of what it means, as in `miss_rate.inconclusive` or `horizon.4`.
    pub(super) fn add_name(&mut self, name: &str) {
        let words = format!("{name} {}", name.replace('.', " "));
        self.add_states(name);
        self.add_numbers(&words);
        self.in_names.extend(limits(&fold(&words)));
    }

    pub(super) fn add_limit(&mut self, text: &str) {
        self.add_numbers(text);
        self.limits.extend(limits(text));
    }

    /// The first thing that a folded sentence states and that is not among these.
    pub(super) fn untruth(&self, sentence: &str) -> Option<String> {
        let limit = || {
            limits(sentence)
                .find(|limit| !(self.limits.is_empty() || self.limits.contains(limit) || self.in_names.contains(limit)))
        };
        let number = || numbers(sentence).find(|number| !self.numbers.contains(number));
        self.untrue_state(sentence).or_else(limit).or_else(number)
    }

    pub(super) fn untrue_state(&self, sentence: &str) -> Option<String> {
        states(sentence).find(|state| !self.states.contains(state))
    }
}

/// Without the marks that escape a text in Markdown or CSV, or that could split a word unseen.
pub(super) fn fold(text: &str) -> String {
    let bare = text.replace(['\\', '\'', '*', '`'], "");
    pattern!(r"[\s\p{Cc}\p{Cf}_]+").replace_all(&bare, " ").trim().to_owned()
}

pub(super) fn numbers(text: &str) -> impl Iterator<Item = String> {
    pattern!(NUMBER).find_iter(text).map(|found| plain_number(found.as_str()))
}

/// 0.50 is 0.5.
fn plain_number(number: &str) -> String {
    let (digits, unit) = number.strip_suffix('%').map_or((number, ""), |digits| (digits, "%"));
    digits.replace('−', "-").parse::<f64>().map_or_else(|_| number.to_owned(), |value| format!("{}{unit}", value + 0.0))
}

fn limits(text: &str) -> impl Iterator<Item = String> {
    let found = pattern!(&format!("{SIDE} (?<number>{NUMBER})")).captures_iter(text);
    found.map(|found| format!("at {} {}", found["side"].to_lowercase(), plain_number(&found["number"])))
}

fn state_pattern() -> &'static Regex {
    pattern!(STATE)
}

/// As the enums spell them, such as `not-met`.
pub(super) fn states(text: &str) -> impl Iterator<Item = String> {
    let stated = state_pattern().captures_iter(text).filter(|found| found.name("wished").is_none());
    stated
        .filter_map(|found| Some(found.name("state").or(found.name("use"))?.as_str().to_lowercase().replace(' ', "-")))
}

/// The first of the quotations that a folded text holds less often than it is listed.
pub(super) fn unquoted(text: &str, quotations: &[String]) -> Option<String> {
    let loosely = |text: &str| text.replace('-', " ").chars().flat_map(char::to_lowercase).collect::<String>();
    let mut times: BTreeMap<String, usize> = BTreeMap::new();
    for quotation in quotations.iter().map(|each| loosely(&fold(each))).filter(|each| !each.is_empty()) {
        *times.entry(quotation).or_default() += 1;
    }
    let text = loosely(text);
    let lacking = times.iter().find(|(quotation, times)| text.matches(*quotation).take(**times).count() < **times);
    lacking.map(|(quotation, _)| clip(quotation, 100).to_owned())
}

/// A folded text without the quotations that could be taken for a statement of ours.
///
/// Each goes once, so a subject that is called "Ready" excuses its own name and no more.
pub(super) fn without(mut text: String, quotations: &[String]) -> String {
    let mut quotations: Vec<String> = quotations.iter().map(|each| fold(each)).collect();
    quotations.retain(|each| state_pattern().is_match(each) || pattern!(SIDE).is_match(each));
    quotations.sort_by_key(|each| Reverse(each.len()));
    for quotation in quotations {
        let stands_apart = |place: &std::ops::Range<usize>| {
            !text[..place.start].ends_with(char::is_alphanumeric)
                && !text[place.end..].starts_with(char::is_alphanumeric)
        };
        let place = text.match_indices(&quotation).map(|(start, _)| start..start + quotation.len()).find(stands_apart);
        if let Some(place) = place {
            text.replace_range(place, "\"\"");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_that_reads_as_a_limit_excuses_itself_and_no_other() {
        let mut truths = Truths::default();
        truths.add_name("hunt.guided.at_most_5");
        truths.add_limit("at least 0.5");
        assert_eq!(truths.untruth(&fold("The task at_most_5 must be at least 0.5.")), None);
        assert!(truths.untruth(&fold("The task at_most_5 must be at least 5.")).is_some());
    }
}
