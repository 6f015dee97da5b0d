//! What the current rules would change in a run under older ones.

use std::collections::{HashMap, HashSet};

use regex::Regex;

use super::assess::assess;
use super::figures::Scores;
use super::play::delivery::resolves;
use super::play::exercise::Exercise;
use super::play::names::{Entity, Name};
use super::play::scenario::Scenario;
use super::play::truth::{Truth, standing};
use super::replay::investigation::AttemptKind;
use crate::base::error::Result;
use crate::model::case::checked::Investigation;
use crate::model::case::logs::Packed;
use crate::model::ledger::entry::Ending;
use crate::model::results::{Results, Revision};
use crate::model::rules::Rules;
use crate::protocol::reply::Outcome;
use crate::protocol::tools::{Act, ResponseAction};

/// Each takes a pass over a case's logs. Any more are held to have given the key away.
const MOST_LOOKED_UP: usize = 50;

/// None if nothing would change. `logs_of` is asked only for a case in which something unknown to the key was contained.
pub(crate) fn revise(
    scores: Scores<'_>,
    results: &Results,
    logs_of: impl Fn(&Investigation) -> Result<Vec<Packed>>,
) -> Option<Revision> {
    if scores.plan.rules.resolves_targets() {
        return None;
    }
    let mut looked_up: HashMap<&str, HashMap<(ResponseAction, String), bool>> = HashMap::new();
    let mut attempts = Vec::new();
    for attempt in scores.observed.investigations.iter().filter(|attempt| attempt.part == AttemptKind::Subject) {
        let scenario = *attempt.scenario();
        let known = looked_up.entry(&scenario.case.file.id).or_default();
        let gave_the_key_away = |act: &Act| {
            let has_room = known.len() < MOST_LOOKED_UP;
            let look_up = || logs_of(scenario.case).and_then(|logs| hid_rows_by_text(scenario, &logs, act));
            *known.entry((act.action, act.target.clone())).or_insert_with(|| !has_room || look_up().unwrap_or(true))
        };
        if unknown_targets(&attempt.exercise).into_iter().any(gave_the_key_away) {
            attempts.push(attempt.id.clone());
        }
    }
    if attempts.is_empty() {
        return None;
    }
    let revised = assess(&without(scores, &attempts));
    let gates = revised.gates.into_iter().zip(&results.gates).filter(|(now, then)| now.status != then.status);
    Some(Revision {
        stands: revised.verdict == results.verdict,
        rules: Rules::CURRENT,
        verdict: revised.verdict,
        attempts,
        gates: gates.map(|(now, _)| now).collect(),
    })
}

/// The scores again, with these attempts as not observed.
pub(crate) fn without<'a>(scores: Scores<'a>, attempts: &[String]) -> Scores<'a> {
    let (Scores { plan, mut observed, .. }, attempts) = (scores, attempts.iter().collect::<HashSet<_>>());
    for attempt in observed.investigations.iter_mut().filter(|attempt| attempts.contains(&attempt.id)) {
        attempt.ending = Some(Ending { outcome: Outcome::Unreachable, answer: None, cause: None });
    }
    Scores::new(plan, observed)
}

/// What stood isolated or disabled as the second phase began, less the hosts and accounts that the key itself knows.
fn unknown_targets<'e>(exercise: &'e Exercise<'_>) -> Vec<&'e Act> {
    let (scenario, acts) = (&exercise.scenario, &exercise.log.acts);
    if acts.is_empty() || exercise.phase == 1 || !scenario.answers_to_actions() {
        return Vec::new();
    }
    let (truth, aliases) = (Truth::new(scenario, &[]), &scenario.case.file.staging.aliases);
    let in_time = standing(&acts[..acts.partition_point(|taken| taken.phase == 1)], aliases);
    let hides_rows = |act: &&Act| [ResponseAction::IsolateHost, ResponseAction::DisableAccount].contains(&act.action);
    in_time
        .into_iter()
        .map(|taken| &taken.act)
        .filter(hides_rows)
        .filter(|act| !truth.involves(&Name::new(&act.target)))
        .collect()
}

/// Whether the target is no host or account, and yet the text of a row of the second phase holds it.
fn hid_rows_by_text(scenario: Scenario<'_>, logs: &[Packed], act: &Act) -> Result<bool> {
    let entity = Entity::new(&act.target, &scenario.case.file.staging.aliases);
    let words: Vec<String> = entity.spellings().map(regex::escape).collect();
    // To preserve takes a host or an account, and to mistake the one for the other gave nothing away.
    let as_either = Act { action: ResponseAction::Preserve, ..act.clone() };
    if words.is_empty() || resolves(scenario, logs, 1, &[], &as_either)? {
        return Ok(false);
    }
    let Ok(text) = Regex::new(&format!(r"(?i)(?-u:\b)(?:{})(?-u:\b)", words.join("|"))) else { return Ok(false) };
    let mut is_held = false;
    for (named, log) in scenario.case.file.logs.iter().zip(logs) {
        log.each(|line, event| is_held = is_held || scenario.case.is_late(&named.table, line) && text.is_match(event))?;
    }
    Ok(is_held)
}
