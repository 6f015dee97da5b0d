//! A partial copy: what may be shared of a package.

use std::collections::BTreeMap;

use regex::Regex;
use serde::Serialize;

use super::verified::VerifiedPackage;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::json::compact_json;
use crate::model::condition::Condition;
use crate::model::plan::Plan;
use crate::protocol::strategy::Strategy;
use crate::report::summary::{SUMMARY_FILE, SUMMARY_REPORT_FILE};
use crate::report::{self, CASES_FILE, Edition, GUIDE_FILE, REPORT_FILE, RESULTS_FILE};

const LARGEST_FILE: u64 = 64 * MIB;
/// A shorter seed is a word that any report may hold by chance.
const SHORTEST_SOUGHT: usize = 8;
/// A shorter seed may be found by trying seeds against the hashes in the manifest.
const SHORTEST_SAFE: usize = 16;

#[derive(Serialize)]
pub(crate) struct Selection<'a> {
    pub(crate) kept: Vec<&'a str>,
    /// Reports and exports that would give something away, and what. The ledger, its viewer and the inputs are never kept.
    pub(crate) withheld: BTreeMap<&'a str, &'static str>,
    pub(crate) seed_is_guessable: bool,
}

/// Only a kind of file that is named here is ever kept, and then only if its text gives nothing away.
pub(crate) fn select(evidence: &VerifiedPackage) -> Result<Selection<'_>> {
    let (package, scores) = (&evidence.package, evidence.scores()?);
    let seed = evidence.plan.file.seed.as_deref();
    let attempt = attempt_pattern();
    let secret_in = |text: &str| match holds_seed(&evidence.plan, text) {
        true => Some("it holds the seed"),
        false => attempt.is_match(text).then_some("it tells of single cases, and so of their keys"),
    };
    let text_of = |name: &str| Ok::<_, Error>(String::from_utf8_lossy(&package.read(name, LARGEST_FILE)?).into_owned());
    // A PDF's text is drawn in glyphs, so the data that it was set from is searched instead, with its attachment.
    let set_from = |edition, attached: &str| {
        let data = report::report_data(&scores, &evidence.results, &evidence.signer, edition);
        Ok::<_, Error>(data.to_string() + &text_of(attached)?)
    };
    let seed_is_guessable = seed.is_some_and(|seed| seed.len() < SHORTEST_SAFE);
    if evidence.results.workload.is_some() && (seed.is_none() || seed_is_guessable) {
        return Err(Error::input("the seed is short or missing, so a copy's hashes would give your workload away")
            .remedy(format!(
                "send {SUMMARY_REPORT_FILE} alone, or run again with a seed of {SHORTEST_SAFE} random characters"
            )));
    }
    let mut selection = Selection { kept: Vec::new(), withheld: BTreeMap::new(), seed_is_guessable };
    for name in package.names() {
        let text = match name {
            REPORT_FILE => set_from(Edition::Original, RESULTS_FILE)?,
            SUMMARY_REPORT_FILE => set_from(Edition::Summary, SUMMARY_FILE)?,
            CASES_FILE => continue,
            _ if is_export(name) => text_of(name)?,
            _ => continue,
        };
        let states_workload = evidence.results.workload.is_some() && [REPORT_FILE, RESULTS_FILE].contains(&name);
        match secret_in(&text).or(states_workload.then_some("it states your workload")) {
            Some(why) if name == SUMMARY_FILE => {
                return Err(Error::input(format!("no copy can do without this file, and {why}"))
                    .in_file(name)
                    .remedy("keep the seed and the cases out of the plan's names and statements, and run it again"));
            }
            Some(why) => drop(selection.withheld.insert(name, why)),
            None => selection.kept.push(name),
        }
    }
    Ok(selection)
}

/// As it is, or as JSON writes it.
pub(crate) fn holds_seed(plan: &Plan, text: &str) -> bool {
    plan.file.seed.as_deref().filter(|seed| seed.len() >= SHORTEST_SOUGHT).is_some_and(|seed| {
        let in_json = compact_json(&seed);
        text.contains(seed) || text.contains(&in_json[1..in_json.len() - 1])
    })
}

fn is_export(name: &str) -> bool {
    let (folder, file) = name.rsplit_once('/').unwrap_or_default();
    name == GUIDE_FILE
        || ["data", "data/oscal"].contains(&folder) && (file.ends_with(".json") || file.ends_with(".csv"))
}

/// Whatever tells of one case cites its attempt, such as `case-7/plain/1`.
fn attempt_pattern() -> Regex {
    let conditions = Condition::ALL.iter().map(|condition| condition.word());
    let middles: Vec<&str> = conditions.chain(Strategy::ALL.iter().map(|strategy| strategy.word())).collect();
    Regex::new(&format!("/(pivot|{})/[0-9]", middles.join("|"))).expect("the words are plain")
}
