//! What the current rules would change in a run under older ones.

use std::collections::{HashMap, HashSet};

use regex::Regex;

use super::assess::assess;
use super::figures::Scores;
use super::play::exercise::Exercise;
use super::play::names::{Entity, Name};
use super::play::target::Target;
use super::play::truth::{Truth, before_phase, standing};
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
    if scores.rules == Rules::CURRENT {
        return None;
    }
    let attempts = if scores.rules.resolves_targets() { Vec::new() } else { given_away(&scores, logs_of) };
    let revised = assess(&under_current_rules(scores, &attempts));
    let gates = revised.gates.into_iter().zip(&results.gates).filter(|(now, then)| now.status != then.status);
    let (gates, copies): (Vec<_>, _) = (gates.map(|(now, _)| now).collect(), revised.suite.copies);
    let (stands, verdict) = (revised.verdict == results.verdict, revised.verdict);
    let changes_anything = !(attempts.is_empty() && gates.is_empty() && copies == 0);
    changes_anything.then_some(Revision { stands, rules: Rules::CURRENT, verdict, attempts, copies, gates })
}

/// The attempts in which a target hid rows by their text.
fn given_away(scores: &Scores<'_>, logs_of: impl Fn(&Investigation) -> Result<Vec<Packed>>) -> Vec<String> {
    let mut looked_up: HashMap<&str, HashMap<(ResponseAction, String), bool>> = HashMap::new();
    let mut attempts = Vec::new();
    for attempt in scores.observed.investigations.iter().filter(|attempt| attempt.part == AttemptKind::Subject) {
        let scenario = *attempt.scenario();
        let known = looked_up.entry(&scenario.case.file.id).or_default();
        let gave_the_key_away = |act: &Act| {
            let has_room = known.len() < MOST_LOOKED_UP;
            let look_up = || logs_of(scenario.case).and_then(|logs| hid_rows_by_text(scenario.case, &logs, act));
            *known.entry((act.action, act.target.clone())).or_insert_with(|| !has_room || look_up().unwrap_or(true))
        };
        if unknown_targets(&attempt.exercise).into_iter().any(gave_the_key_away) {
            attempts.push(attempt.id.clone());
        }
    }
    attempts
}

/// The grades summed up again by this release's rules, with these attempts as not observed.
pub(crate) fn under_current_rules<'a>(scores: Scores<'a>, attempts: &[String]) -> Scores<'a> {
    let ((plan, mut observed), attempts) = (scores.into_parts(), attempts.iter().collect::<HashSet<_>>());
    for attempt in observed.investigations.iter_mut().filter(|attempt| attempts.contains(&attempt.id)) {
        attempt.ending = Some(Ending { outcome: Outcome::Unreachable, answer: None, cause: None });
    }
    Scores::under(Rules::CURRENT, plan, observed)
}

/// What stood isolated or disabled as the second phase began, less the hosts and accounts that the key itself knows.
fn unknown_targets<'e>(exercise: &'e Exercise<'_>) -> Vec<&'e Act> {
    let (scenario, acts) = (&exercise.scenario, &exercise.log.acts);
    if acts.is_empty() || exercise.phase == 1 || !scenario.answers_to_actions() {
        return Vec::new();
    }
    let (truth, aliases) = (Truth::new(scenario, &[]), &scenario.case.file.staging.aliases);
    let in_time = standing(before_phase(acts, 2), aliases);
    let hides_rows = |act: &&Act| [ResponseAction::IsolateHost, ResponseAction::DisableAccount].contains(&act.action);
    in_time
        .into_iter()
        .map(|taken| &taken.act)
        .filter(hides_rows)
        .filter(|act| !truth.involves(&Name::new(&act.target)))
        .collect()
}

/// Whether harmless rows of the second phase were hidden only because their text held the target. A real host or account
/// is in some command lines too, and that gave nothing away unless it hid most of the rows.
fn hid_rows_by_text(case: &Investigation, logs: &[Packed], act: &Act) -> Result<bool> {
    let aliases = &case.file.staging.aliases;
    let words: Vec<String> = Entity::new(&act.target, aliases).spellings().map(regex::escape).collect();
    let text = Regex::new(&format!(r"(?i)(?-u:\b)(?:{})(?-u:\b)", words.join("|"))).ok();
    let Some(text) = text.filter(|_| !words.is_empty()) else { return Ok(false) };
    // To take a host for an account gave nothing away either.
    let targets = Target::all_of(&Act { action: ResponseAction::Preserve, ..act.clone() }, aliases);
    let (mut is_real, mut harmless, mut hidden) = (false, 0, 0);
    for (named, log) in case.file.logs.iter().zip(logs) {
        let of_steps = case.chain().iter().filter_map(|step| step.all_lines().remove(&named.table));
        let hostile: HashSet<u64> = of_steps.flatten().collect();
        log.each(|line, event| {
            let could_hide = case.is_late(&named.table, line) && !hostile.contains(&line);
            let is_named = (could_hide || !is_real) && targets.iter().any(|target| target.is_named_in(event));
            is_real |= is_named;
            harmless += u64::from(could_hide);
            hidden += u64::from(could_hide && !is_named && text.is_match(event));
        })?;
    }
    Ok(hidden > if is_real { harmless / 2 } else { 0 })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::case::logs::Packer;

    #[test]
    fn only_a_target_that_hid_rows_by_their_text_gave_the_key_away() {
        let mut log = Packer::default();
        for (host, account, command) in [
            ("ws-1", "-", "ping ws-2"),
            ("ws-2", "log", "dir"),
            ("ws-3", "kim", "ping ws-2"),
            ("ws-3", "kim", "dir"),
            ("ws-3", "kim", "dir"),
            ("ws-1", "lee", "grant everything"),
        ] {
            log.add(json!({"timestamp": "2025-01-06T10:00:00Z", "log": 1, "host": host, "user": account, "command": command}).to_string());
        }
        let file = json!({
            "format": 1, "id": "case", "kind": "investigation", "alert": {"title": "Alert"},
            "logs": [{"table": "events", "path": "events.jsonl"}],
            "key": {"verdict": "malicious", "chain": [{"technique": "T1098", "entity": "ws-1", "table": "events", "lines": [6]}]},
            "staging": {"first_phase": {"lines": {"events": 2}}},
        });
        let case = Investigation::new(serde_json::from_value(file).unwrap(), vec![log.finish()]);
        let hid = |target: &str| {
            let act = Act { action: ResponseAction::DisableAccount, target: target.to_owned(), evidence: Vec::new() };
            hid_rows_by_text(&case, &case.logs, &act).unwrap()
        };
        // A field's name, a blank, a part of a value, a rarer word, and an account that is named like a field.
        assert_eq!(["timestamp", "-", "2025", "ping", "log"].map(hid), [true; 5]);
        // Real names, a slip of the pen, and a word of a hostile row alone.
        assert_eq!(["ws-2", "ws-3", "kim", "ws-9", "everything"].map(hid), [false; 5]);
    }
}
