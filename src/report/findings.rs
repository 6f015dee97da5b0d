//! The report's findings, the most harmful first, each with its evidence, its causes and a remedy. Severity follows a fixed rule.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::diagnosis::commonest;
use super::gates::{self, Severity, by_harm_alone, severity};
use super::harm::Harm;
use super::shortfall::{Cited, Shortfall};
use super::wording::{self, count, listed};
use super::{advice, causes};
use crate::model::figure::Figure;
use crate::model::gate::Limit;
use crate::model::group::Group;
use crate::model::plan::attestation::Validity;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus};
use crate::model::results::groups::GroupResult;
use crate::protocol::reply::Outcome;
use crate::rules::assess::gates::has_required;
use crate::rules::diagnosis::Diagnosis;
use crate::rules::diagnosis::cause::Cause;
use crate::rules::figures::Scores;
use crate::rules::obstacles;

/// With the few on the run, they fill about five pages.
const MOST_ON_FIGURES: usize = gates::MOST_SHOWN;
const MOST_NAMED: usize = 8;
const MOST_CAUSES: usize = 2;
/// From this share of attempts on, missing answers bend the figures.
const MANY_UNANSWERED: f64 = 0.1;

#[derive(Serialize)]
pub(super) struct Finding {
    pub(super) severity: Severity,
    pub(super) title: String,
    gate: Option<Value>,
    harm: Option<&'static str>,
    observed: String,
    /// The positions of the investigations that fell short on its figure.
    #[serde(skip)]
    short: Vec<usize>,
    /// Whether its figure is about what the subject reported, which no cause in its actions explains.
    #[serde(skip)]
    is_of_account: bool,
    /// Whether a value is on the wrong side of a limit, or many answers are missing.
    #[serde(skip)]
    is_amiss: bool,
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

    pub(super) fn model(&self, scores: &Scores<'_>, results: &Results, diagnoses: &[Option<Diagnosis<'_>>]) -> Value {
        let remediation = &scores.plan.file.remediation;
        let with_causes = |finding: &Finding| {
            let mut told = json!(finding);
            told["causes"] = json!(finding.causes(diagnoses));
            told
        };
        json!({
            "told": self.told.iter().map(with_causes).collect::<Value>(),
            "untold": self.severities.len() - self.told.len(),
            "owner": remediation.owner,
            "due": remediation.due(results.ended),
        })
    }
}

/// One for each figure, at its gravest. Of one severity, the failed gates come first, and then it goes by harm.
fn on_figures(results: &Results) -> Vec<(Severity, &GateResult, LimitSource<'_>)> {
    let fails = |gate: &&GateResult| gate.status == GateStatus::NotMet;
    let of_gates = results.gates.iter().filter_map(|gate| Some((severity(gate, results)?, gate, LimitSource::Gate)));
    let of_origins = results.origins.iter().flat_map(|part| {
        part.gates.iter().filter(fails).map(move |gate| (Severity::High, gate, LimitSource::Origin(part)))
    });
    let checks = results.controls.iter().flat_map(|control| &control.checks).filter(fails);
    let of_controls = checks.map(|check| (by_harm_alone(&check.figure), check, LimitSource::Control));
    let mut all: Vec<_> = of_gates.chain(of_origins).chain(of_controls).collect();
    all.sort_by_key(|&(severity, gate, ground)| {
        let is_failed_gate = gate.status == GateStatus::NotMet && !matches!(ground, LimitSource::Control);
        (severity, !is_failed_gate, Harm::of(&gate.figure), is_within_limit(gate, results))
    });
    let mut seen = HashSet::new();
    all.retain(|&(_, gate, _)| seen.insert(&gate.figure));
    all
}

/// Whether a gate lacks only the cases to settle it.
fn is_within_limit(gate: &GateResult, results: &Results) -> bool {
    gate.status == GateStatus::Inconclusive
        && gate.never_found.is_empty()
        && results.measured(gate).is_some_and(|estimate| gates::is_passing(gate, estimate))
}

fn fell_short(scores: &Scores<'_>, figure: &Figure, group: Option<Group>) -> Vec<usize> {
    let Figure::Investigation(measure) = figure else { return Vec::new() };
    let best = f64::from(!figure.lower_is_better());
    let is_short = |position: &usize| scores.grades[*position].scores.get(measure).is_some_and(|it| it.value != best);
    scores.rows_in(figure, group).into_iter().flat_map(|row| row.investigations).filter(is_short).collect()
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
    let (group, is_within_limit) = (part.map(|part| part.group).or(gate.apart), is_within_limit(gate, results));
    let shortfall = Shortfall::of(scores, gate, group);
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
        LimitSource::Gate if is_within_limit => ("within the limit so far, not settled".to_owned(), ""),
        LimitSource::Gate if is_too_easy => ("no better than a constant answer so far".to_owned(), ""),
        LimitSource::Gate => (format!("{side} the limit so far, not settled"), ""),
    };
    let usual =
        if is_too_easy { "Add cases whose answers differ more from each other." } else { advice::remedy(figure) };
    let fix = shortfall.mostly().map_or(usual, advice::remedy_for);
    let can_be_settled = gate.more_cases.is_some() || figure.is_length();
    let lacks_only_cases = is_within_limit && can_be_settled && shortfall.mostly().is_none();
    let resting = scores.plan.mappings.statements().zip(&results.controls);
    let resting = resting.filter(|(_, result)| result.checks.iter().any(|check| check.figure == *figure));
    let cause = if shortfall.mostly().is_some() { ", with answers missing" } else { "" };
    Finding {
        severity,
        title: format!("{}: {standing}{cause}", style.shorten(&advice::topic(figure), 90)),
        gate: Some(style.shorten_all(gates::row(gate, estimate), 130)),
        harm: (!is_within_limit).then(|| Harm::of(figure).in_words()),
        observed: shortfall.in_words() + aside,
        short: fell_short(scores, figure, group),
        is_of_account: matches!(Harm::of(figure), Harm::PeopleMisled | Harm::AccountIncomplete),
        is_amiss: !is_within_limit,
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
        self.is_amiss && !self.cited.is_empty()
    }

    /// The commonest among its attempts that failed.
    fn causes(&self, diagnoses: &[Option<Diagnosis<'_>>]) -> Option<String> {
        let all = self.short.iter().filter_map(|position| Some(diagnoses[*position]?.cause));
        let explains = |cause: &Cause| *cause != Cause::Undetermined && !(self.is_of_account && cause.is_in_actions());
        let counted = commonest(all.filter(explains)).into_iter().take(MOST_CAUSES);
        let told: Vec<String> =
            counted.map(|(cause, times)| format!("{} ({}).", causes::name(cause), count(times, "attempt"))).collect();
        (!told.is_empty()).then(|| told.join(" "))
    }

    fn on_the_run(severity: Severity, title: String, observed: String, remedy: &'static str) -> Self {
        Self {
            severity,
            title,
            gate: None,
            harm: None,
            observed,
            short: Vec::new(),
            is_of_account: false,
            is_amiss: severity != Severity::Low,
            cited: Vec::new(),
            remedy,
            outlook: None,
            controls: String::new(),
            is_item: false,
        }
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
