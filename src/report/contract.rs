//! The contract between what a release writes and what every later `verify` reads.
//!
//! All other wording is free. What is here is in sealed packages, so add to it and change none of it. The words of
//! the enums, such as `not-met`, are part of it too.

use std::collections::BTreeMap;

use crate::model::case::investigation::ChainStep;
use crate::model::estimate::Interval;
use crate::model::figure::Figure;
use crate::model::gate::{Limit, Use};
use crate::model::results::gates::Verdict;
use crate::protocol::reply::Outcome;
use crate::rules::statistics::round6;

/// In place of an owner or a due date.
pub(crate) const NOT_ASSIGNED: &str = "not assigned";
/// In place of a parameter's value.
pub(crate) const NOT_GIVEN: &str = "not given";
/// In place of a user's text that is blank.
pub(crate) const NOT_STATED: &str = "not stated";

/// A date, or a number with its sign and unit.
pub(crate) const NUMBER: &str = r"\d{4}-\d\d-\d\d|(?:\B[−-])?\d+(?:\.\d+)*%?";
/// The numbers that any sentence may hold.
pub(crate) const CONSTANTS: &str = "95 95%";
/// Those that only a sentence about no figure may hold: the ends of the layer's scale.
pub(crate) const SCALE: &str = "0 100";
/// The words by which a sentence states a verdict, a gate's status or a use. "Must be met" states nothing.
pub(crate) const STATE: &str = concat!(
    r"(?i)\b(?:(?<wished>(?:must|can|cannot|could|may|should|would) be )?",
    r"(?<state>(?:not[ -])?(?:ready|met)|inconclusive|not[ -]assessed)",
    r"|use: (?<use>screen|assist|triage|respond))\b",
);
/// The words by which a comparison's or a trend's sentence states what was found, or denies it.
pub(crate) const FINDING: &str =
    r"(?i:\b(?:regress|improv|better|worse|overdue|missed|loosen|chang|accept|clos|no\b|not\b|never))";
/// Before a number, these words state a limit.
pub(crate) const SIDE: &str = r"(?i:\bat[ -](?<side>least|most)\b)";

/// The columns and props of the first release. A package may lack any other, so this list never grows.
pub(crate) const FIRST_NAMES: &str = "\
    figure value low high cases answered refused malformed truncated empty unreachable at_least at_most status \
    more_cases item owner due id label family basis summary official_text rationale name tactics found near \
    investigation_cases investigation_found \
    verdict intended-use custom-gates plan-digest ledger-head method rules version statement check param-id \
    placeholder attested-by date until reference \
    contradicted inconclusive supported attested needs-attestation not-assessed";

/// The bytes of a hunt's text that the viewer holds. The whole is in its prompts.
pub(crate) const LONGEST_EXCERPT: usize = 400;

/// How a PDF's first page states a verdict, by its letters alone. `inconclusive` in lower case is a gate's status.
pub(crate) const VERDICT_PHRASES: [(&str, Option<Verdict>); 5] = [
    // The last is the label before a name, which may be "Eady".
    ("(?i:already|no(?:tool|subject)isready|runfor)", None),
    ("(?i:notshownready)", Some(Verdict::Inconclusive)),
    ("Inconclusive|INCONCLUSIVE", Some(Verdict::Inconclusive)),
    ("(?i:notready)", Some(Verdict::NotReady)),
    ("(?i:ready)", Some(Verdict::Ready)),
];
/// From rules 2, a page says this of gates that are too weak for their use.
pub(crate) const WEAKER: &str = "weaker";
/// How a first page states the widest use that the run clears, if it judges all four.
pub(crate) fn reach(highest: Option<Use>) -> &'static str {
    match highest {
        None => "This run clears it for no use.",
        Some(Use::Screen) => "This run clears it to go on to a pilot, and for nothing wider.",
        Some(Use::Assist) => "This run clears it to advise an analyst, and for nothing wider.",
        Some(Use::Triage) => "This run clears it to close alerts alone, and for nothing wider.",
        Some(Use::Respond) => "This run clears it for all four uses.",
    }
}
// The first page shows each of a user's names once, in at most so many half-ems, and the marking twice.
pub(crate) const TITLE_WIDTH: usize = 130;
pub(crate) const NAME_WIDTH: usize = 100;
pub(crate) const VERSION_WIDTH: usize = 40;
pub(crate) const SIGNER_WIDTH: usize = 130;
/// Every page shows so many digits of the ledger's head. The first shows it whole, and the plan's digest too.
pub(crate) const HEAD_DIGITS: usize = 12;
/// The first page gives up to so many reasons. One that is a gate has its value, then its limit, then its interval.
pub(crate) const REASONS: usize = 3;
/// So many pages after the first show the gates, each with its value, interval, limit and status side by side.
pub(crate) const GATE_PAGES: usize = 4;
/// They show at least so many gates. The rest are in gates.csv.
pub(crate) const MOST_GATES: usize = 16;

/// Rates of error read as percentages, and scores as decimals.
fn hundredths(figure: &Figure, hundredths: f64) -> String {
    match (figure.is_difference(), figure.lower_is_better()) {
        _ if figure.is_length() => format!("{:.0}", hundredths / 100.0),
        (true, _) if hundredths != 0.0 => format!("{:+.2}", hundredths / 100.0).replace('-', "−"),
        (false, true) => format!("{:.0}%", hundredths + 0.0),
        _ => format!("{:.2}", hundredths / 100.0 + 0.0),
    }
}

/// Rounding never shows a faultless 0 or 1 that was not earned.
pub(crate) fn value(figure: &Figure, value: f64) -> String {
    let rounded = (value * 100.0).round();
    hundredths(
        figure,
        if value > 0.0 && value < 1.0 && !figure.is_difference() { rounded.clamp(1.0, 99.0) } else { rounded },
    )
}

/// In hundredths, rounded outwards, so that an interval never looks narrower than it is.
pub(super) fn outwards(interval: Interval) -> (f64, f64) {
    (round6(interval.low * 100.0).floor(), round6(interval.high * 100.0).ceil())
}

pub(crate) fn range(figure: &Figure, interval: Interval) -> String {
    let (low, high) = outwards(interval);
    format!("{} to {}", hundredths(figure, low), hundredths(figure, high))
}

pub(crate) fn limit(figure: &Figure, limit: Limit) -> String {
    let side = if matches!(limit, Limit::AtLeast(_)) { "at least" } else { "at most" };
    let is_rate = figure.lower_is_better() && !figure.is_difference();
    if is_rate { format!("{side} {}%", round6(limit.value() * 100.0)) } else { format!("{side} {}", limit.value()) }
}

pub(crate) fn unanswered(outcomes: &BTreeMap<Outcome, usize>) -> String {
    let others = outcomes.iter().filter(|(outcome, _)| **outcome != Outcome::Answered);
    others.map(|(outcome, number)| format!("{number} {outcome}")).collect::<Vec<_>>().join(", ")
}

/// The OSCAL prop that holds a step's limit. A step without it must state the limit in its description.
pub(crate) fn limit_prop(limit: Limit) -> &'static str {
    match limit {
        Limit::AtLeast(_) => "at-least",
        Limit::AtMost(_) => "at-most",
    }
}

/// A step of a key's chain, as the viewer holds it.
pub(super) fn chain_step(step: &ChainStep) -> String {
    format!("{} on {}", step.technique, step.entity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::figure::Scope;
    use crate::model::measure::Measure;

    #[test]
    fn rounding_never_flatters() {
        let (rate, score) = (Figure::Investigation(Measure::MissRate), Figure::Baseline(Scope::All));
        assert_eq!([value(&rate, 0.002), value(&rate, 0.0), value(&score, 0.998)], ["1%", "0%", "0.99"]);
        assert_eq!(range(&score, Interval { low: 0.499, high: 0.57 }), "0.49 to 0.57");
        assert_eq!(range(&Figure::Harm, Interval { low: -0.001, high: -0.0001 }), "−0.01 to 0.00");
    }
}
