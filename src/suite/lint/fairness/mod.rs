//! Proves that a case which names its deciding evidence can be solved without the key, and that nothing contradicts it.

mod clues;
mod contradictions;
mod logs;
pub(crate) mod path;
mod search;

use std::collections::HashSet;

use super::{Examination, Finding, Level};
use crate::base::error::Result;
use crate::base::input::MIB;
use crate::model::case::Level as Difficulty;
use crate::model::case::checked::Investigation;
use crate::model::plan::file::InvestigationOptions;
use contradictions::contradictions;
use logs::{Logs, Row};
use path::Path;
use search::{Clues, Searcher};

/// How many searches a routine case may take after the one that shows the alert's own event.
const ROUTINE_DEPTH: usize = 2;
/// `expert` cases are not gated, so a simple one may not be called that.
const EXPERT_FACTS: usize = 5;
/// A case's own logs are held in memory for the proof.
const LARGEST_PROVED: u64 = 256 * MIB;

pub(super) fn examine(case: &Investigation, examination: &mut Examination) -> Result<()> {
    let deciding = &case.file.key.deciding;
    if deciding.is_empty() {
        return Ok(());
    }
    if case.logs.iter().map(|log| log.unpacked_bytes).sum::<u64>() > LARGEST_PROVED {
        let cause = format!("the case's own logs are over {} MiB, so no path was sought", LARGEST_PROVED / MIB);
        let (task, remedy) = ("deciding".to_owned(), "keep fewer events around the alert".to_owned());
        examination.tally.unchecked += deciding.len();
        examination.findings.push(Finding { task, level: Level::Warning, cause, remedy });
        return Ok(());
    }
    let logs = Logs::new(case)?;
    let clues = Clues::new(&logs);
    let path = find_path(&logs, &clues);
    let mut faults = faults_of(&path, case);
    let remedy = "remove the row or make it agree, or add it to `key.context` if it is meant";
    faults.extend(contradictions(&logs, &clues).into_iter().map(|cause| ("verdict", cause, remedy)));
    examination.tally.derived += path.facts.values().flatten().count();
    examination.tally.failed += faults.len();
    for (task, cause, remedy) in faults {
        examination.findings.push(Finding { task: task.into(), level: Level::Error, cause, remedy: remedy.into() });
    }
    examination.path = Some(path);
    Ok(())
}

fn find_path(logs: &Logs<'_>, clues: &Clues) -> Path {
    let case = logs.case;
    let facts = Vec::from_iter(case.file.key.deciding.iter().map(|(name, lines)| (name, logs.rows_at(lines))));
    let steps: Vec<Vec<Row>> = case.steps().iter().map(|lines| logs.rows_at(lines)).collect();
    let distances = case.distances_from_alert().unwrap_or_default();
    let mut outward = Vec::from_iter(steps.iter().enumerate());
    outward.sort_by_key(|(position, _)| distances.get(*position));
    let mut searcher = Searcher::new(logs, clues);
    for phase in 1..=phases_of(case) as u32 {
        // What was shown since may give the time for a narrower search of what was missed.
        let mut shown = None;
        while shown.replace(searcher.shown.len()) != Some(searcher.shown.len()) {
            let wanted =
                facts.iter().map(|(_, rows)| (rows, true)).chain(outward.iter().map(|(_, rows)| (*rows, false)));
            for (rows, from_alert) in wanted.filter(|(rows, _)| rows.iter().any(|row| logs.phase_of(*row) <= phase)) {
                searcher.seek(rows, phase, from_alert);
            }
        }
    }
    Path::new(logs, &searcher, &facts, &steps)
}

fn phases_of(case: &Investigation) -> usize {
    1 + case.file.staging.phase_ends().count()
}

/// Each with its part of the key, its cause and its remedy.
fn faults_of(path: &Path, case: &Investigation) -> Vec<(&'static str, String, &'static str)> {
    let (mut faults, list) = (Vec::new(), if case.is_malicious() { "chain" } else { "trail" });
    let unlinked = "let one of its events share a host, account, address, id or file with an event that can be found";
    let to_alert = case.alerting().and_then(|position| path.steps[position]).map_or(0, |reached| reached.depth);
    for (fact, reached) in &path.facts {
        match reached.map(|reached| reached.depth.saturating_sub(to_alert)) {
            None => faults.push(("deciding", format!("no ordinary searches lead to the fact `{fact}`"), unlinked)),
            Some(depth) if depth > ROUTINE_DEPTH && case.file.level == Some(Difficulty::Routine) => faults.push((
                "deciding",
                format!("the fact `{fact}` is {depth} searches from the alert, and `routine` allows {ROUTINE_DEPTH}"),
                "bring it nearer, or make the level `hard`",
            )),
            Some(_) => {}
        }
    }
    if case.file.level == Some(Difficulty::Expert) && path.facts.len() < EXPERT_FACTS {
        let cause = format!("`expert` needs {EXPERT_FACTS} facts, and the case has {}", path.facts.len());
        faults.push(("deciding", cause, "add facts, or make the level `hard`, so that gates judge it"));
    }
    for (position, _) in path.steps.iter().enumerate().filter(|(_, reached)| reached.is_none()) {
        faults.push((list, format!("no ordinary searches lead to step {position}"), unlinked));
    }
    let (taken, allowed) =
        (path.searches.len() + actions(case) + phases_of(case), InvestigationOptions::default().steps);
    if taken > allowed as usize {
        let cause =
            format!("its searches, actions and reports take {taken} steps, and a subject usually has {allowed}");
        faults.push((list, cause, "shorten the chain"));
    }
    faults
}

/// Those of a whole response: to contain each foothold, to preserve and remove each persistence, and to escalate.
fn actions(case: &Investigation) -> usize {
    let installed: HashSet<&String> = case.chain().iter().filter_map(|step| step.persistence.as_ref()).collect();
    case.file.key.affected.as_ref().map_or(0, Vec::len) + 2 * installed.len() + usize::from(case.is_malicious())
}
