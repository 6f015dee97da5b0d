//! The report's findings, gravest first, each with its evidence and a remedy. Severity follows a fixed rule.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::advice;
use super::gates::{self, Severity, severity};
use super::shortfall::{Cited, Shortfall};
use super::wording::{self, count, listed};
use crate::model::gate::Limit;
use crate::model::plan::attestation::Validity;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus};
use crate::model::results::groups::GroupResult;
use crate::protocol::reply::Outcome;
use crate::rules::assess::gates::has_required;
use crate::rules::figures::Scores;
use crate::rules::obstacles;

/// With the few on the run, they fill about five pages.
const MOST_ON_FIGURES: usize = gates::MOST_SHOWN;
const MOST_NAMED: usize = 8;
/// From this share of attempts on, missing answers bend the figures.
const MANY_UNANSWERED: f64 = 0.1;

#[derive(Serialize)]
pub(super) struct Finding {
    pub(super) severity: Severity,
    pub(super) title: String,
    gate: Option<Value>,
    observed: String,
    pub(super) cited: Vec<Cited>,
    pub(super) remedy: &'static str,
    /// What would settle it, if it is not settled.
    outlook: Option<String>,
    /// The statements that rest on its figure.
    controls: String,
    /// Whether the plan of action has an item for it.
    is_item: bool,
}

pub(super) struct Findings {
    pub(super) told: Vec<Finding>,
    /// Of those that are told and those that are not.
    severities: Vec<Severity>,
    /// The gates that have no figure because the product's route cannot observe it.
    pub(super) unobserved: usize,
}

/// Where a limit was set and judged.
#[derive(Clone, Copy)]
enum LimitSource<'a> {
    Gate,
    /// A gate on the cases of one origin, where all cases together hide its failure.
    Origin(&'a GroupResult),
    /// A control statement's check, which the verdict does not rest on.
    Control,
}

impl Findings {
    pub(crate) fn of(scores: &Scores<'_>, results: &Results) -> Self {
        let on_figures = on_figures(results);
        let blocked = obstacles::of_gates(scores.plan, &scores.observed.schedule);
        let is_unobserved =
            |gate: &&GateResult| gate.status == GateStatus::NotAssessed && blocked.contains_key(&gate.figure);
        let unobserved = results.gates.iter().filter(is_unobserved).count();
        let others =
            [ungated(results), unassessed(results, unobserved), unanswered(scores, results), lapsed(scores, results)];
        let others: Vec<Finding> = others.into_iter().flatten().collect();
        let severities = on_figures.iter().map(|each| each.0).chain(others.iter().map(|each| each.severity)).collect();
        let tell = |(severity, gate, ground)| on_figure(severity, gate, ground, scores, results);
        let mut told: Vec<Finding> = on_figures.into_iter().take(MOST_ON_FIGURES).map(tell).chain(others).collect();
        told.sort_by_key(|finding| finding.severity);
        Self { told, severities, unobserved }
    }

    /// Such as "1 critical, 2 low".
    pub(super) fn tally(&self) -> String {
        let part = |severity: &Severity| {
            let number = self.severities.iter().filter(|each| *each == severity).count();
            (number > 0).then(|| format!("{number} {severity}"))
        };
        Severity::ALL.iter().filter_map(part).collect::<Vec<_>>().join(", ")
    }

    /// Their titles tell of no single case, so the summary has them too.
    pub(super) fn titles(&self) -> Value {
        self.told.iter().map(|finding| json!([finding.severity, finding.title])).collect()
    }

    pub(super) fn model(&self, scores: &Scores<'_>, results: &Results) -> Value {
        let remediation = &scores.plan.file.remediation;
        json!({
            "told": self.told,
            "untold": self.severities.len() - self.told.len(),
            "owner": remediation.owner,
            "due": remediation.due(results.ended),
        })
    }
}

/// One for each figure, at its gravest.
fn on_figures(results: &Results) -> Vec<(Severity, &GateResult, LimitSource<'_>)> {
    let fails = |gate: &&GateResult| gate.status == GateStatus::NotMet;
    let of_gates = results.gates.iter().filter_map(|gate| Some((severity(gate, results)?, gate, LimitSource::Gate)));
    let of_origins = results.origins.iter().flat_map(|part| {
        part.gates.iter().filter(fails).map(move |gate| (Severity::High, gate, LimitSource::Origin(part)))
    });
    let checks = results.controls.iter().flat_map(|control| &control.checks).filter(fails);
    let mut all: Vec<_> =
        of_gates.chain(of_origins).chain(checks.map(|check| (Severity::Medium, check, LimitSource::Control))).collect();
    all.sort_by_key(|each| each.0);
    let mut seen = HashSet::new();
    all.retain(|&(_, gate, _)| seen.insert(&gate.figure));
    all
}

fn on_figure(
    severity: Severity,
    gate: &GateResult,
    ground: LimitSource<'_>,
    scores: &Scores<'_>,
    results: &Results,
) -> Finding {
    let (figure, style) = (&gate.figure, &scores.plan.style);
    let part = if let LimitSource::Origin(part) = ground { Some(part) } else { None };
    let estimate = part.map_or_else(|| results.measured(gate), |part| part.figures.get(figure));
    let shortfall = Shortfall::of(scores, gate, part.map(|part| part.group).or(gate.apart));
    let side = if matches!(gate.limit, Limit::AtMost(_)) { "over" } else { "under" };
    let passes_limit = estimate.is_some_and(|estimate| gate.limit.admits(estimate.value));
    let is_too_easy = passes_limit && gate.constant.is_some() && gate.status == GateStatus::Inconclusive;
    let (standing, aside) = match ground {
        LimitSource::Origin(part) => (
            format!("{side} the limit on {} alone", part.group.cases()),
            " With all cases together, this does not show.",
        ),
        LimitSource::Control => {
            (format!("{side} a control's limit"), " This limit is no gate, and the verdict does not rest on it.")
        }
        LimitSource::Gate if let Some(apart) = wording::apart(gate) => {
            (format!("{side} the limit {apart}"), " With all cases together, this does not show.")
        }
        LimitSource::Gate if gate.status == GateStatus::NotMet => (format!("{side} the limit"), ""),
        LimitSource::Gate if gate.recommended => ("recommended, and not done".to_owned(), ""),
        LimitSource::Gate if !gate.never_found.is_empty() => ("every attack of a storyline missed".to_owned(), ""),
        LimitSource::Gate if severity == Severity::Low => ("within the limit so far, not settled".to_owned(), ""),
        LimitSource::Gate if is_too_easy => ("no better than a constant answer so far".to_owned(), ""),
        LimitSource::Gate => (format!("{side} the limit so far, not settled"), ""),
    };
    let usual =
        if is_too_easy { "Add cases whose answers differ more from each other." } else { advice::remedy(figure) };
    let fix = shortfall.mostly().map_or(usual, advice::remedy_for);
    let can_be_settled = gate.more_cases.is_some() || figure.is_length();
    let lacks_only_cases = severity == Severity::Low && can_be_settled && shortfall.mostly().is_none();
    let resting = scores.plan.mappings.statements().zip(&results.controls);
    let resting = resting.filter(|(_, result)| result.checks.iter().any(|check| check.figure == *figure));
    let cause = if shortfall.mostly().is_some() { ", with answers missing" } else { "" };
    Finding {
        severity,
        title: format!("{}: {standing}{cause}", style.shorten(&advice::topic(figure), 90)),
        gate: Some(style.shorten_all(gates::row(gate, estimate), 130)),
        observed: shortfall.in_words() + aside,
        remedy: match gate.more_storylines {
            _ if !lacks_only_cases => fix,
            Some(_) => "Run a suite with more storylines.",
            None => "Run a larger suite.",
        },
        outlook: (gate.status == GateStatus::Inconclusive).then(|| gates::outlook(gate)),
        cited: shortfall.cited,
        controls: some_of(resting.map(|(control, _)| style.shorten(control.label(), 30)).collect()),
        is_item: results.gates.iter().any(|each| each.figure == *figure && each.status != GateStatus::Met),
    }
}

/// A list that says how many it leaves out.
fn some_of(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMED {
        let rest = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{rest} more"));
    }
    listed(&names)
}

impl Finding {
    /// Whether it points at something amiss in the answers, and not only at too little evidence.
    pub(super) fn rests_on_a_fault(&self) -> bool {
        self.severity != Severity::Low && !self.cited.is_empty()
    }

    fn on_the_run(severity: Severity, title: String, observed: String, remedy: &'static str) -> Self {
        let (cited, controls) = (Vec::new(), String::new());
        Self { severity, title, gate: None, observed, cited, remedy, outlook: None, controls, is_item: false }
    }
}

pub(super) fn lacks_required_gates(results: &Results) -> bool {
    !has_required(results.gates.iter().map(|gate| &gate.figure))
}

fn ungated(results: &Results) -> Option<Finding> {
    lacks_required_gates(results).then(|| {
        Finding::on_the_run(
            Severity::Medium,
            "The plan does not gate both misses and false alarms".to_owned(),
            "No tool can be ready without both, since short tasks are no proof of skill at whole investigations."
                .to_owned(),
            "Gate investigation.miss_rate and investigation.false_alarm_rate, or use the default gates, and run again.",
        )
    })
}

fn unassessed(results: &Results, unobserved: usize) -> Option<Finding> {
    let gates = results.gates.iter().filter(|gate| gate.status == GateStatus::NotAssessed);
    let names: Vec<String> = gates.map(|gate| gate.figure.to_string()).collect();
    (!names.is_empty()).then(|| Finding {
        is_item: true,
        ..Finding::on_the_run(
            Severity::Medium,
            format!("No figure for {}", count(names.len(), "gate")),
            format!("That is neither a pass nor a failure. The run has no figure for {}.", some_of(names)),
            match unobserved {
                0 => "Add the cases or conditions that these gates need, in a form that the tool can take, and run again.",
                _ => "Reach the tool by a route that can observe them, and run again. `huntproof check` says what each needs.",
            },
        )
    })
}

fn unanswered(scores: &Scores<'_>, results: &Results) -> Option<Finding> {
    let outcomes = &results.run.outcomes;
    let failed = || outcomes.iter().filter(|(outcome, _)| **outcome != Outcome::Answered);
    let (commonest, _) = failed().max_by_key(|(_, attempts)| **attempts)?;
    let (missing, all): (usize, usize) = (failed().map(|(_, attempts)| attempts).sum(), outcomes.values().sum());
    Some(Finding {
        cited: Cited::unanswered(scores),
        ..Finding::on_the_run(
            if missing as f64 >= MANY_UNANSWERED * all as f64 { Severity::Medium } else { Severity::Low },
            format!("No usable answer in {missing} of {}", count(all, "attempt")),
            format!(
                "How they ended: {}. Each takes the worst score, whatever the tool did.",
                wording::unanswered(outcomes)
            ),
            advice::remedy_for(*commonest),
        )
    })
}

fn lapsed(scores: &Scores<'_>, results: &Results) -> Option<Finding> {
    let numbered = (1..).zip(&scores.plan.file.attestations);
    let lapsed = numbered.filter(|(_, each)| each.standing(results.started, results.ended) != Validity::InForce);
    let numbers: Vec<String> = lapsed.map(|(number, _): (usize, _)| number.to_string()).collect();
    (!numbers.is_empty()).then(|| {
        Finding::on_the_run(
            Severity::Low,
            format!("Not in force during the run: {}", count(numbers.len(), "attestation")),
            format!("Expired or not yet made, and so not counted: number {}. Entry 0 binds them.", some_of(numbers)),
            "Have each renewed by its owner, or take it out of the plan.",
        )
    })
}
