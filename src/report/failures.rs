//! The worst investigations, each on a timeline: what was true, what the subject saw of it, and what it did.

use std::cmp::Reverse;

use serde::Serialize;

use super::shortfall::short_attempt;
use super::wording::count;
use super::{causes, route};
use crate::model::plan::Plan;
use crate::protocol::tools::ResponseAction;
use crate::rules::diagnosis::Diagnosis;
use crate::rules::diagnosis::timeline::{Item, ItemKind, Sight, Timeline};
use crate::rules::figures::Scores;
use crate::rules::grading::investigation::Grade;
use crate::rules::play::truth::Truth;
use crate::rules::replay::investigation::InvestigationAttempt;

const TOLD: usize = 3;
const MOST_ITEMS: usize = 8;
const MOST_ACTS: usize = 5;
/// In half-ems, so that a story fits a page.
const LONGEST_NAME: usize = 60;
const LONGEST_LINE: usize = 220;
const LONGEST_EXPLANATION: usize = 420;

#[derive(Serialize)]
pub(super) struct Story {
    attempt: String,
    headline: &'static str,
    cause: String,
    alert: String,
    truth: String,
    rows: Vec<Row>,
    more_rows: usize,
    did: Vec<String>,
}

/// A step or a deciding fact, with one of its log lines.
#[derive(Serialize)]
struct Row {
    day: Option<String>,
    time: Option<String>,
    title: String,
    is_alert: bool,
    sight: Sight,
    sight_in_words: String,
    remarks: Vec<String>,
    place: Option<String>,
    text: Option<String>,
}

/// The positions of the attempts that the report tells of: the most harmful, each of another case and, as far as there
/// are any, of another cause.
pub(crate) fn worst(scores: &Scores<'_>, diagnoses: &[Option<Diagnosis<'_>>]) -> Vec<usize> {
    let scenario = |position: usize| scores.observed.investigations[position].scenario();
    let mut failed: Vec<_> = (0..).zip(diagnoses).filter_map(|(position, it)| Some((position, (*it)?))).collect();
    failed.sort_by_key(|(at, it)| (it.fault, scenario(*at).condition, Reverse(scenario(*at).case.file.key.priority)));
    let mut told: Vec<(usize, Diagnosis<'_>)> = Vec::new();
    for may_repeat in [false, true] {
        for &(position, diagnosis) in &failed {
            let repeats = |(other, earlier): &(usize, Diagnosis<'_>)| {
                scenario(*other).case.file.id == scenario(position).case.file.id
                    || !may_repeat && earlier.cause == diagnosis.cause
            };
            if told.len() < TOLD && !told.iter().any(repeats) {
                told.push((position, diagnosis));
            }
        }
    }
    told.sort_by_key(|(_, diagnosis)| diagnosis.fault);
    told.into_iter().map(|(position, _)| position).collect()
}

pub(super) fn stories(scores: &Scores<'_>, diagnoses: &[Option<Diagnosis<'_>>]) -> Vec<Story> {
    worst(scores, diagnoses).into_iter().filter_map(|at| Some(tell(scores, at, &diagnoses[at]?))).collect()
}

fn tell(scores: &Scores<'_>, position: usize, diagnosis: &Diagnosis<'_>) -> Story {
    let (plan, investigation) = (scores.plan, &scores.observed.investigations[position]);
    let case = investigation.scenario().case;
    let fields = ["title", "host", "account"]
        .iter()
        .filter_map(|name| case.file.alert.get(*name)?.as_str())
        .map(|text| plan.style.shorten(text, 2 * LONGEST_NAME));
    let first_entry = investigation.calls.entries.first().copied().unwrap_or_default();
    let storyline = case.file.storyline.as_ref().map(|name| format!(" ({})", plan.style.shorten(name, LONGEST_NAME)));
    let truth = match case.chain().len() {
        _ if !case.is_malicious() => "Harmless work".to_owned(),
        0 => "An attack".to_owned(),
        steps => format!("An attack of {}", count(steps, "step")),
    };
    let explanation = case.file.key.explanation.as_deref().unwrap_or_default();
    let prevented = match Truth::new(investigation.scenario(), &investigation.exercise.log.acts).prevented.len() {
        0 => String::new(),
        steps => format!("Containment prevented {steps}. "),
    };
    // A log that cannot be read costs the story its quotations, and the run nothing.
    let timeline = Timeline::of(scores, position).with_text(&case.logs);
    let items = timeline.unwrap_or_else(|_| Timeline::of(scores, position)).items;
    Story {
        attempt: short_attempt(&investigation.id, &case.file.id, &plan.style),
        headline: causes::headline(diagnosis.fault),
        cause: plan.style.shorten(&causes::in_words(diagnosis), 2 * LONGEST_NAME),
        alert: format!("{} (entry {first_entry}).", fields.collect::<Vec<_>>().join(", ")),
        truth: format!(
            "{truth}{}. {prevented}{}",
            storyline.unwrap_or_default(),
            plan.style.shorten(explanation, LONGEST_EXPLANATION)
        ),
        rows: weightiest(&items).into_iter().map(|item| row(item, explanation, plan)).collect(),
        more_rows: items.len().saturating_sub(MOST_ITEMS),
        did: actions(investigation, &scores.grades[position], plan),
    }
}

/// The alert, then the deciding facts, then steps of each sight by turns, as far as there is room. They keep their order.
fn weightiest<'i, 'a>(items: &'i [Item<'a>]) -> Vec<&'i Item<'a>> {
    let mut kept: Vec<_> = items.iter().enumerate().collect();
    kept.sort_by_cached_key(|(position, it)| {
        let turn = items[..*position].iter().filter(|other| (other.kind, other.sight) == (it.kind, it.sight)).count();
        (!it.is_alert, it.kind != ItemKind::Deciding, it.sight == Sight::Withheld, turn)
    });
    kept.truncate(MOST_ITEMS);
    kept.sort_by_key(|(position, _)| *position);
    kept.into_iter().map(|(_, item)| item).collect()
}

fn row(item: &Item<'_>, explanation: &str, plan: &Plan) -> Row {
    let event = item.events.iter().find(|event| event.sight == item.sight);
    let text = event.and_then(|event| event.text.as_deref());
    let shown = item.events.iter().filter(|event| event.sight == Sight::Shown).count();
    let seen = item.entry.map(|entry| match item.events.len() {
        1 => format!("entry {entry}"),
        all => format!("{shown} of {all}, entry {entry}"),
    });
    Row {
        day: item.time.map(|time| time.format("%-d %b %Y").to_string()),
        time: item.time.map(|time| time.format("%H:%M:%S").to_string()),
        title: plan.style.shorten(&causes::title(item, &plan.mappings.attack), 2 * LONGEST_NAME),
        is_alert: item.is_alert,
        sight: item.sight,
        sight_in_words: match plan.route().filter(|_| item.sight == Sight::Unobserved) {
            Some(route) => route::sighting(route).to_lowercase(),
            None => causes::sight(item.sight).to_owned(),
        },
        remarks: seen.into_iter().chain(causes::handling(item).into_iter().map(str::to_owned)).collect(),
        place: event.map(|event| format!("{}:{}", plan.style.shorten(event.source, LONGEST_NAME / 2), event.line)),
        text: text.map(|text| plan.style.shorten(&causes::telling_first(text, explanation), LONGEST_LINE)),
    }
}

fn actions(investigation: &InvestigationAttempt<'_>, grade: &Grade, plan: &Plan) -> Vec<String> {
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
