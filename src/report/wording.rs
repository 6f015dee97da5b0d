//! Figures, gates and verdicts in plain words, for the report and the terminal alike.

use super::contract::{NOT_GIVEN, outwards};
pub(crate) use super::contract::{limit, range, unanswered, value};
use crate::base::confinement::means::Confinement;
use crate::model::estimate::{Estimate, Interval};
use crate::model::figure::Figure;
use crate::model::gate::{GROUNDED, Standard};
use crate::model::results::Results;
use crate::model::results::Revision;
use crate::model::results::controls::{Attested, ControlResult};
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::summary::{SubjectSummary, Supplied};
use crate::protocol::settings::SubjectKind;
use crate::rules::assess::gates::has_required;
use crate::rules::statistics::round6;

/// A figure as a template draws it, when it is not one of a run's own.
pub(crate) fn drawn(figure: &Figure, mean: f64, interval: Interval) -> serde_json::Value {
    let (text, range) = (value(figure, mean), range(figure, interval));
    serde_json::json!({"text": text, "range": range, "value": mean, "low": interval.low, "high": interval.high})
}

/// Hundredths of a difference in a figure, and their unit.
fn signed(figure: &Figure, hundredths: f64) -> (String, &'static str) {
    let sign = if hundredths > 0.0 {
        "+"
    } else if hundredths < 0.0 {
        "−"
    } else {
        ""
    };
    match figure.lower_is_better() {
        true => (format!("{sign}{:.0}", hundredths.abs()), if hundredths.abs() == 1.0 { " point" } else { " points" }),
        false => (format!("{sign}{:.2}", hundredths.abs() / 100.0), ""),
    }
}

/// The difference between two values of a figure. For a rate it is in percentage points.
pub(crate) fn change(figure: &Figure, difference: f64) -> String {
    let (number, unit) = signed(figure, (difference * 100.0).round());
    number + unit
}

pub(crate) fn change_range(figure: &Figure, interval: Interval) -> String {
    let (low, high) = outwards(interval);
    format!("{} to {}", signed(figure, low).0, signed(figure, high).0)
}

/// As [`change_range`], but a bound that only rounding would take to zero keeps its first digit.
pub(crate) fn fine_change_range(figure: &Figure, interval: Interval) -> String {
    let (scale, usual_decimals) = if figure.lower_is_better() { (100.0, 0) } else { (1.0, 2) };
    let print = |bound: f64, hundredths: f64| {
        // Cut towards zero, which for this bound is outwards.
        let cut = |decimals: i32| {
            let shift = 10_f64.powi(decimals);
            let digit = round6(bound.abs() * scale * shift).floor();
            let sign = if bound < 0.0 { '−' } else { '+' };
            (digit > 0.0).then(|| format!("{sign}{:.*}", decimals as usize, digit / shift))
        };
        let finer = (usual_decimals + 1..=6).find_map(cut).filter(|_| hundredths == 0.0);
        finer.unwrap_or_else(|| signed(figure, hundredths).0)
    };
    let (low, high) = outwards(interval);
    format!("{} to {}", print(interval.low, low), print(interval.high, high))
}

/// "one, two and three"
pub(crate) fn listed<T: std::borrow::Borrow<str>>(names: &[T]) -> String {
    match names {
        [most @ .., last] if !most.is_empty() => format!("{} and {}", most.join(", "), last.borrow()),
        _ => names.concat(),
    }
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A verdict is never printed without its use.
pub(crate) fn verdict(verdict: Verdict, Standard { intended, is_weaker }: Standard) -> String {
    let opening = match verdict {
        Verdict::Ready if is_weaker => {
            return format!(
                "ready only by the plan's own gates, which are too weak to clear it for its use (use: {intended})"
            );
        }
        Verdict::Ready => "ready: it may",
        Verdict::NotReady => "not-ready: it should not",
        Verdict::Inconclusive => "inconclusive: the evidence does not show whether it may",
    };
    format!("{opening} {} (use: {intended})", intended.meaning())
}

/// Attempts with no answer take the worst score, so a figure is never given without their count.
pub(super) fn measured(figure: &Figure, estimate: &Estimate) -> String {
    let unanswered = unanswered(&estimate.outcomes);
    format!(
        "{} over {} ({}){}{unanswered}",
        value(figure, estimate.value),
        count(estimate.cases, "case"),
        range(figure, estimate.interval),
        if unanswered.is_empty() { "" } else { ", with " },
    )
}

/// The cases that a gate was judged on, unless it was all.
pub(super) fn apart(gate: &GateResult) -> Option<String> {
    gate.apart.map(|group| format!("on {} alone", group.cases()))
}

/// The further cases that would settle a gate, such as "12 more such cases, of 6 more storylines,".
pub(super) fn to_settle(gate: &GateResult) -> Option<String> {
    let storylines = gate.more_storylines.map(|more| format!(", of {},", count(more, "more storyline")));
    Some(count(gate.more_cases?, "more such case") + &storylines.unwrap_or_default())
}

/// Why the gates on these figures do not apply.
pub(crate) fn waived(figures: &[Figure]) -> impl Iterator<Item = String> + use<> {
    let grounding = (figures.contains(&GROUNDED))
        .then(|| format!("No case's key names deciding evidence, so the gate on {GROUNDED} does not apply."));
    let hunts = (figures.iter().any(|figure| *figure != GROUNDED))
        .then(|| "The product takes only alerts, so the hunt's gate does not apply.".to_owned());
    grounding.into_iter().chain(hunts)
}

/// What a hunt's gate asks beyond its limit.
pub(super) fn above_constant(gate: &GateResult) -> Option<String> {
    gate.constant.map(|score| format!("and above a constant answer's {}", value(&gate.figure, score)))
}

pub(super) const ONLY_RECOMMENDED: &str = "The actions were only recommended, which cannot meet it";
pub(super) const ONLY_FAILURES: &str = "A rerun of failures cannot settle it";

/// What was measured, beside what the gate asks.
pub(crate) fn gate(gate: &GateResult, results: &Results) -> String {
    let (figure, needed) = (&gate.figure, limit(&gate.figure, gate.limit));
    let Some(estimate) = results.measured(gate) else { return format!("not assessed; the gate is {needed}") };
    let needed = above_constant(gate).map_or_else(|| needed.clone(), |above| format!("{needed}, {above}"));
    let measured = measured(figure, estimate);
    let measured = apart(gate).map_or_else(|| measured.clone(), |apart| format!("{apart}, {measured}"));
    let outlook = match (gate.status, to_settle(gate)) {
        (GateStatus::Inconclusive, Some(more)) => format!(". About {more} would settle it"),
        (GateStatus::Inconclusive, None) if gate.rerun => format!(". {ONLY_FAILURES}"),
        (GateStatus::Inconclusive, None) if gate.recommended => format!(". {ONLY_RECOMMENDED}"),
        (GateStatus::Inconclusive, None) if !figure.is_length() => ". More cases alone would not settle it".to_owned(),
        (GateStatus::Inconclusive, None) | (GateStatus::Met | GateStatus::NotMet | GateStatus::NotAssessed, _) => {
            String::new()
        }
    };
    format!("{measured}; the gate is {needed}{outlook}")
}

/// A gate with its figure and status, as a sentence that can stand alone.
pub(crate) fn judged(judged: &GateResult, results: &Results) -> String {
    let status = match judged.status {
        GateStatus::NotAssessed => String::new(),
        GateStatus::Met | GateStatus::NotMet | GateStatus::Inconclusive => {
            format!("{}: ", judged.status.word().replace('-', " "))
        }
    };
    format!("{} is {status}{}.", judged.figure, gate(judged, results))
}

pub(super) fn checks(control: &ControlResult, results: &Results) -> Vec<String> {
    control.checks.iter().map(|check| judged(check, results)).collect()
}

pub(super) fn parameters(control: &ControlResult) -> Vec<String> {
    control.parameters.iter().map(|(id, value)| format!("{id}: {}.", value.as_deref().unwrap_or(NOT_GIVEN))).collect()
}

pub(crate) fn attestation(attested: &Attested) -> String {
    let Attested { number, by, date, until, standing } = attested;
    format!("Attestation {number}, by {by}, from {date} until {until}: {}.", standing.word().replace('-', " "))
}

/// Why the verdict is what it is, weightiest first.
pub(crate) fn reasons(results: &Results) -> Vec<String> {
    let with = |status: GateStatus| results.gates.iter().filter(move |gate| gate.status == status);
    let tell = |label: &'static str| {
        move |each: &GateResult| format!("{label} {}: {}.", each.figure.meaning(), gate(each, results))
    };
    if results.verdict == Verdict::Ready {
        return with(GateStatus::Met).map(tell("Met.")).collect();
    }
    let mut reasons: Vec<String> = with(GateStatus::NotMet).map(tell("Not met.")).collect();
    if !has_required(results.gates.iter().map(|gate| &gate.figure)) {
        reasons.push("The plan does not gate both misses and false alarms in investigations, and no subject is ready without that.".to_owned());
    }
    let unassessed: Vec<String> = with(GateStatus::NotAssessed).map(|gate| gate.figure.to_string()).collect();
    if !unassessed.is_empty() {
        reasons.push(format!(
            "Not assessed. This run has no figure for {}: {}.",
            count(unassessed.len(), "gate"),
            unassessed.join(", ")
        ));
    }
    reasons.extend(with(GateStatus::Inconclusive).map(tell("Unsettled.")));
    reasons
}

/// The warning that goes wherever an `offline` subject's verdict does.
pub(crate) fn supplied(supplied: &Supplied) -> String {
    const MOST_NAMES: usize = 3;
    let mut names: Vec<String> = supplied.transcribers.iter().take(MOST_NAMES).cloned().collect();
    names.extend((supplied.transcribers.len() > MOST_NAMES).then(|| "others".to_owned()));
    format!(
        "The answers and their times were supplied, not observed. They are the word of {}, with {}.",
        names.join(" and "),
        count(supplied.attachments, "attachment")
    )
}

/// How the keys were kept from an agent, or that they were not.
pub(crate) fn confinement(subject: &SubjectSummary) -> Option<String> {
    const WHAT: &str = "the plan, the suites, the packages and the signing keys";
    let means = match subject.confinement? {
        Confinement::MountNamespace => "A Linux mount namespace",
        Confinement::Landlock => "Linux's Landlock",
        Confinement::SandboxExec => "The sandbox of macOS (sandbox-exec)",
        Confinement::None if subject.kind == SubjectKind::Mcp => {
            return Some(format!("huntproof did not start the agent, so it could not hide {WHAT} from it."));
        }
        Confinement::None => {
            return Some(format!("Nothing hid {WHAT} from the agent, so it could have read the answers."));
        }
    };
    Some(format!("{means} hid {WHAT} from the agent."))
}

/// What newer rules would change: first whether the verdict stands, and then why.
pub(crate) fn revision(revision: &Revision) -> [String; 2] {
    let Revision { rules, verdict, .. } = revision;
    let would_be = |gate: &GateResult| {
        let status = format!("{} would be {}", gate.figure, gate.status);
        let short = gate.constant.filter(|_| gate.status == GateStatus::Inconclusive);
        let short = short.map(|score| format!("beside a constant answer's {}", value(&gate.figure, score)));
        let few = gate.more_storylines.map(|_| "on so few storylines".to_owned());
        [Some(status), apart(gate), short.or(few)].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let gates: Vec<String> = revision.gates.iter().map(would_be).collect();
    let outcome = match revision.stands {
        true => format!("This verdict would stand under rules {rules}, and some figures would not."),
        false => format!("This verdict would not stand under rules {rules}: the run would be {verdict}. Run it again."),
    };
    let causes = [
        (!revision.attempts.is_empty()).then(|| {
            format!(
                "In {}, a target that the subject isolated or disabled hid the harmless rows that held its text, and no \
                hostile one, which can give the answer away.",
                count(revision.attempts.len(), "attempt")
            )
        }),
        (revision.copies > 0).then(|| format!("It counted {} that only repeat others.", count(revision.copies, "case"))),
        (!gates.is_empty()).then(|| format!("Under rules {rules}, {}.", listed(&gates))),
    ];
    [outcome, causes.into_iter().flatten().collect::<Vec<_>>().join(" ")]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::figure::Scope;
    use crate::model::measure::Measure;

    #[test]
    fn a_difference_seems_to_touch_zero_only_if_it_does() {
        let (rate, score) = (Figure::Investigation(Measure::MissRate), Figure::Baseline(Scope::All));
        for (figure, low, high, shown) in [
            (&rate, -0.515, -0.0049, "−52 to −0.4"),
            (&rate, 0.000_001, 0.2, "+0.0001 to +20"),
            (&rate, -0.515, 0.0, "−52 to 0"),
            (&rate, -0.004, 0.004, "−1 to +1"),
            (&score, 0.003, 0.301, "+0.003 to +0.31"),
        ] {
            assert_eq!(fine_change_range(figure, Interval { low, high }), shown);
        }
    }
}
