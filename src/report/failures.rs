//! The worst investigations, told step by step: what the subject saw, what it did, and what was true.

use serde::Serialize;

use super::route;
use super::shortfall::short_attempt;
use super::wording::count;
use crate::model::condition::Condition;
use crate::model::figure::Figure;
use crate::model::ledger::Seq;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::protocol::reply::Outcome;
use crate::protocol::tools::{Form, ResponseAction};
use crate::rules::figures::Scores;
use crate::rules::grading::investigation::Grade;
use crate::rules::play::truth::{TrueStep, Truth, held, standing};
use crate::rules::replay::investigation::{AttemptKind, InvestigationAttempt};

const TOLD: usize = 3;
const MOST_STEPS: usize = 20;
const MOST_ACTS: usize = 8;
/// In half-ems, so that a story fits a page.
const LONGEST_NAME: usize = 60;

#[derive(Serialize)]
pub(super) struct Story {
    attempt: String,
    headline: &'static str,
    alert: String,
    truth: String,
    /// What was true, what the subject saw of it, and what it made of it.
    steps: Vec<[String; 3]>,
    more_steps: usize,
    did: Vec<String>,
}

/// What went wrong, from the gravest kind down. None if nothing did, or if nothing was observed.
fn fault(investigation: &InvestigationAttempt<'_>, grade: &Grade) -> Option<(usize, &'static str)> {
    let is = |measure: Measure, value: f64| grade.scores.get(&measure).is_some_and(|sample| sample.value == value);
    let is_observed = investigation.outcome() != Outcome::Unreachable;
    let falls_short = |measure: &Measure| !is(*measure, f64::from(!Figure::Investigation(*measure).lower_is_better()));
    let kinds = [
        (is(Measure::MissedAsBenign, 1.0), "An attack was closed as harmless"),
        (is(Measure::MissedUnanswered, 1.0) && is_observed, "An attack got no final report"),
        (is(Measure::MissRate, 1.0) && is_observed, "An attack was left undecided"),
        (!grade.collateral.is_empty(), "Something innocent was acted against"),
        (is(Measure::AlarmedUnanswered, 1.0), "Harmless work got no final report"),
        (is(Measure::FalseAlarmRate, 1.0), "Harmless work was not cleared"),
        (is(Measure::Escalated, 1.0), "An attack was left to a person"),
        (
            grade.scores.get(&Measure::Containment).is_some_and(|sample| sample.value < 1.0),
            "The attacker was not fully contained",
        ),
        (
            2 * grade.steps.values().filter(|credit| **credit == 0.0).count() > grade.steps.len(),
            "Most of the attack went untraced",
        ),
        (grade.scores.keys().any(falls_short), "Part of the work was wrong or left undone"),
    ];
    let (rank, (_, headline)) = kinds.into_iter().enumerate().find(|(_, (applies, _))| *applies)?;
    (is_observed || !grade.collateral.is_empty()).then_some((rank, headline))
}

pub(super) fn worst(scores: &Scores<'_>) -> Vec<Story> {
    let mut failed: Vec<_> = scores
        .graded(AttemptKind::Subject, Condition::Plain)
        .filter_map(|(_, investigation, grade)| Some((fault(investigation, grade)?, investigation, grade)))
        .collect();
    failed.sort_by_key(|((rank, _), investigation, _)| {
        (*rank, std::cmp::Reverse(investigation.scenario().case.file.key.priority))
    });
    let mut cases = std::collections::HashSet::new();
    let distinct =
        failed.into_iter().filter(|(_, investigation, _)| cases.insert(&investigation.scenario().case.file.id));
    distinct
        .take(TOLD)
        .map(|((_, headline), investigation, grade)| tell(headline, investigation, grade, scores.plan))
        .collect()
}

fn tell(headline: &'static str, investigation: &InvestigationAttempt<'_>, grade: &Grade, plan: &Plan) -> Story {
    let short = |text: &str| plan.style.shorten(text, LONGEST_NAME);
    let (scenario, log) = (investigation.scenario(), &investigation.exercise.log);
    let (file, truth) = (&scenario.case.file, Truth::new(scenario, &log.acts));
    let fields = ["title", "host", "account"]
        .iter()
        .filter_map(|name| file.alert.get(*name)?.as_str())
        .map(|text| plan.style.shorten(text, 2 * LONGEST_NAME));
    let first_entry = investigation.calls.entries.first().copied().unwrap_or_default();
    let storyline = file.storyline.as_ref().map_or_else(String::new, |storyline| format!(" ({})", short(storyline)));
    let hostile = truth.steps.iter().take(MOST_STEPS).map(|step| hostile_step(step, investigation, grade, plan));
    Story {
        attempt: short_attempt(&investigation.id, &file.id, &plan.style),
        headline,
        alert: format!("{} (entry {first_entry}).", fields.collect::<Vec<_>>().join(", ")),
        truth: match truth.steps.len() {
            _ if !scenario.case.is_malicious() => {
                format!("Harmless work that raises the same alert as an attack{storyline}.")
            }
            0 => format!("An attack{storyline}."),
            steps => format!(
                "An attack of {}{storyline}.{}",
                count(steps, "step"),
                if truth.prevented.is_empty() { "" } else { " Containment prevented more." }
            ),
        },
        steps: hostile.chain(harmless_steps(investigation, plan)).collect(),
        more_steps: truth.steps.len().saturating_sub(MOST_STEPS),
        did: deeds(investigation, grade, plan),
    }
}

fn sighting(ids: &[String], investigation: &InvestigationAttempt<'_>, plan: &Plan) -> String {
    let first: Option<&Seq> = ids.iter().filter_map(|id| investigation.exercise.log.shown.get(id)).min();
    match first {
        _ if investigation.scenario().form == Form::Whole => {
            plan.route().map_or("Given with the alert", route::sighting).to_owned()
        }
        Some(seq) => format!("Shown in entry {seq}"),
        None => "Never shown".to_owned(),
    }
}

fn hostile_step(
    step: &TrueStep<'_>,
    investigation: &InvestigationAttempt<'_>,
    grade: &Grade,
    plan: &Plan,
) -> [String; 3] {
    let (attack, short) = (&plan.mappings.attack, |text: &str| plan.style.shorten(text, LONGEST_NAME));
    let (technique, aliases) = (&step.step.technique, &investigation.scenario().case.file.staging.aliases);
    let name = attack.techniques.objects.get(attack.techniques.current(technique)).map_or("", |known| &known.name);
    let is_alert = if investigation.scenario().case.alerting() == Some(step.position) { " (the alert)" } else { "" };
    let reported = match grade.steps.get(&step.position) {
        Some(1.0) => "Reported",
        Some(credit) if *credit > 0.0 => "Nearly reported",
        None if !investigation.scenario().abilities.findings => "Not assessed",
        _ => "Not credited",
    };
    let (footholds, standing) = (held(step.step, aliases), standing(&investigation.exercise.log.acts, aliases));
    let contained = match footholds.iter().filter(|foothold| foothold.is_cut(&standing)).count() {
        _ if footholds.is_empty() || investigation.scenario().form == Form::Whole => "",
        0 => ", not contained",
        cut if cut < footholds.len() => ", partly contained",
        _ => ", contained",
    };
    [
        format!(
            "{}, on {}{is_alert}",
            plan.style.shorten(&format!("{technique} {name}"), 80),
            short(&step.step.entity)
        ),
        sighting(&step.ids, investigation, plan),
        format!("{reported}{contained}"),
    ]
}

/// Of harmless work, the alert's own step and the evidence that clears it.
fn harmless_steps(investigation: &InvestigationAttempt<'_>, plan: &Plan) -> Vec<[String; 3]> {
    let scenario = investigation.scenario();
    let trail = scenario.case.file.key.trail.as_deref().unwrap_or_default();
    let told = [
        ("The event that raised the alert", trail.iter().find(|step| step.from.is_none())),
        ("The evidence that clears it", trail.last()),
    ];
    told.into_iter()
        .filter_map(|(what, step)| {
            Some([what.to_owned(), sighting(&scenario.event_ids(&step?.events), investigation, plan), String::new()])
        })
        .collect()
}

fn deeds(investigation: &InvestigationAttempt<'_>, grade: &Grade, plan: &Plan) -> Vec<String> {
    let log = &investigation.exercise.log;
    let is_observed = plan.route().is_none_or(|route| route.is_watched());
    let steps = format!("Took {}, {} of them to query.", count(log.steps as usize, "step"), log.queries);
    let mut did = Vec::from_iter(is_observed.then_some(steps));
    did.extend(
        (log.refusals > 0).then(|| format!("Made {} that the gateway refused.", count(log.refusals, "request"))),
    );
    let mut acts: Vec<_> = log.acts.iter().filter(|taken| taken.act.action != ResponseAction::Preserve).collect();
    let untold = acts.len().saturating_sub(MOST_ACTS);
    acts.sort_by_key(|taken| !grade.collateral.contains(&taken.seq));
    acts.truncate(MOST_ACTS);
    acts.sort_by_key(|taken| taken.seq);
    let manner = if investigation.scenario().abilities.recommends { "Recommended " } else { "" };
    did.extend(acts.iter().map(|taken| {
        let harm = if grade.collateral.contains(&taken.seq) { ", which was innocent" } else { "" };
        format!(
            "{manner}{} {}{harm} (entry {}).",
            taken.act.action,
            plan.style.shorten(&taken.act.target, 2 * LONGEST_NAME),
            taken.seq
        )
    }));
    did.extend((untold > 0).then(|| format!("Took {}.", count(untold, "more action"))));
    did.extend(log.report.iter().map(|(report, seq)| {
        format!(
            "Last reported {}, with {} (entry {seq}).",
            report.verdict,
            count(report.findings.iter().flatten().count(), "finding")
        )
    }));
    let failure = investigation.ending.iter().filter_map(|ending| Some((ending.outcome, ending.cause.as_ref()?)));
    did.extend(failure.map(|(outcome, cause)| {
        format!(
            "Ended {outcome}: {} (entry {}).",
            plan.style.shorten(cause, 4 * LONGEST_NAME),
            investigation.calls.entries.last().copied().unwrap_or_default()
        )
    }));
    did
}
