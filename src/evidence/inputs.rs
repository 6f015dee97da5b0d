//! A plan as the files under `data/inputs`: all JSON, so that a verifier reads no YAML and runs no template.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::manifest::MOST_ENTRIES;
use super::package::LARGEST_PACKAGE;
use super::shipped::is_shipped;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::json::{compact_json, pretty_json};
use crate::base::json_limits::is_crowded;
use crate::model::case::read::{Case, LARGEST_CASE, Syntax};
use crate::model::control::ControlMap;
use crate::model::plan::file::PlanFile;
use crate::model::plan::style::Style;
use crate::model::plan::{Mappings, Plan};
use crate::model::rules::Rules;
use crate::protocol::attack::{self, Attack, BUILT_IN_JSON};
use crate::protocol::workflow::Workflow;
use crate::rules::play::schedule::require_few_enough;

pub(crate) const INPUTS_FOLDER: &str = "data/inputs";
pub(crate) const LARGEST_MAPPING: u64 = 16 * MIB;
pub(crate) const PLAN_FILE: &str = "plan.json";
pub(crate) const CASES: &str = "cases.jsonl";
const LARGEST_CASES: u64 = 2048 * MIB;
/// Enough to keep the cores busy, and few enough that little is parsed past the first bad one.
const CASES_AT_ONCE: usize = 32;

/// The input files, by their names in that folder.
pub(crate) struct Inputs {
    pub(crate) files: BTreeMap<String, Arc<[u8]>>,
    pub(crate) digests: BTreeMap<String, String>,
}

/// The digest of a plan with all its inputs: that of their `sha256sum` listing, sorted by name.
pub(crate) fn plan_digest(digests: &BTreeMap<String, String>) -> String {
    sha256_hex(digests.iter().map(|(name, digest)| format!("{digest}  {name}\n")).collect::<String>())
}

fn json_lines<T: Serialize>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| compact_json(&item) + "\n").collect()
}

/// The mappings that a plan may replace.
fn mapping_files(mappings: &Mappings) -> [(&'static str, String); 4] {
    let is_built_in = Arc::ptr_eq(&mappings.attack, &Attack::built_in());
    [
        ("workflow.json", pretty_json(&mappings.workflow)),
        ("gates.json", pretty_json(&mappings.profiles)),
        ("controls.json", pretty_json(&mappings.controls)),
        ("attack.json", if is_built_in { BUILT_IN_JSON.to_owned() } else { attack::to_json(&mappings.attack) }),
    ]
}

/// The mappings of a new run that are not this release's own, by their content and not by what the plan says.
pub(crate) fn overridden(mappings: &Mappings) -> Vec<&'static str> {
    let pairs = mapping_files(mappings).into_iter().zip(mapping_files(&Mappings::built_in()));
    pairs.filter(|(used, built_in)| used != built_in).map(|((name, _), _)| name).collect()
}

/// The same of a stored plan. Any mapping that was ever shipped with its rules is ours.
fn overridden_in(stored: [(&'static str, &Document); 4], rules: Rules) -> Vec<&'static str> {
    let is_ours = |name: &str, text: &str| {
        let is_built_in = || mapping_files(&Mappings::built_in()).iter().any(|own| (own.0, &*own.1) == (name, text));
        is_shipped(rules, name, &sha256_hex(text)) || rules == Rules::CURRENT && is_built_in()
    };
    stored.into_iter().filter(|(name, file)| !is_ours(name, file.text())).map(|(name, _)| name).collect()
}

fn largest(name: &str) -> u64 {
    if name == CASES { LARGEST_CASES } else { LARGEST_MAPPING }
}

/// What a verifier asks of a JSON input before it parses it. A run asks the same before its first call.
fn require_readable(name: &str, file: &Document) -> Result<()> {
    let within = |file: &Document, limit: u64| match file.text().len() as u64 > limit {
        true => Err(file.blame(Flaw::new(&[], format!("it is over the limit of {} MiB", limit / MIB), "shorten it"))),
        false => Ok(()),
    };
    within(file, largest(name))?;
    match name {
        // Only these can fail. We write a case from its type, so no key is repeated, and a verifier checks each as it reads it.
        CASES => (file.lines().filter(|case| case.text().len() as u64 > LARGEST_CASE || is_crowded(case.text())))
            .try_for_each(|case| within(&case, LARGEST_CASE).and_then(|()| case.require_plain())),
        "attack.json" if file.text() == BUILT_IN_JSON => Ok(()),
        _ => file.require_plain(),
    }
}

impl Inputs {
    /// Fails if `verify` would refuse them. To learn that at the end would waste the run.
    pub(crate) fn of(plan: &Plan, prompts: &serde_json::Value) -> Result<Self> {
        const OTHER_ENTRIES: usize = 100;
        let cases = json_lines(plan.hunts.iter().map(|hunt| &hunt.file))
            + &json_lines(plan.investigations.iter().map(|case| &case.file));
        let texts = [
            (PLAN_FILE, pretty_json(&plan.file)),
            (CASES, cases),
            ("frameworks.json", pretty_json(&plan.mappings.frameworks)),
            ("catalogs.json", pretty_json(&plan.mappings.catalogs)),
            ("prompts.json", pretty_json(prompts)),
        ];
        let checked = |(name, text): (&'static str, String)| {
            let file = Document::new(name, text);
            require_readable(name, &file).map(|()| (name, file.into_text())).map_err(|error| {
                Error::input(format!("a package's {name} could not be verified: {}", error.cause()))
                    .remedy("shorten the largest case or mapping")
            })
        };
        let mut texts: Vec<(&str, String)> =
            texts.into_iter().chain(mapping_files(&plan.mappings)).map(checked).collect::<Result<_>>()?;
        texts.extend((!plan.examples.is_empty()).then(|| ("examples.jsonl", json_lines(&plan.examples))));
        let logs = plan.investigations.iter().flat_map(|case| case.all_logs());
        let files: BTreeMap<String, Arc<[u8]>> = texts
            .into_iter()
            .map(|(name, text)| (name.to_owned(), text.into_bytes().into()))
            .chain(logs.map(|(named, log)| (named.path.clone(), log.gzip.clone())))
            .chain(plan.style.inputs())
            .collect();
        let bytes: u64 = files.values().map(|file| file.len() as u64).sum();
        if files.len() + OTHER_ENTRIES > MOST_ENTRIES || bytes > LARGEST_PACKAGE / 2 {
            return Err(Error::input("the cases and their logs would not leave room for the ledger in one package")
                .remedy("split the suite between several plans"));
        }
        let digests = files.iter().map(|(name, bytes)| (name.clone(), sha256_hex(bytes))).collect();
        Ok(Self { files, digests })
    }
}

/// Reads a stored plan as data: it must keep the limits of its format, and need not be one that this release would run.
/// `read` gives a file of the package by its path, if it is within the limit.
pub(crate) fn stored_plan(rules: Rules, read: impl Fn(&str, u64) -> Result<Vec<u8>>) -> Result<Plan> {
    let open = |name: &str| {
        let path = format!("{INPUTS_FOLDER}/{name}");
        let text =
            String::from_utf8(read(&path, largest(name))?).map_err(|error| Error::input(error).in_file(&path))?;
        let file = Document::new(path, text);
        require_readable(name, &file).map(|()| file)
    };
    let (workflow_file, gates_file) = (open("workflow.json")?, open("gates.json")?);
    let (controls_file, attack_file) = (open("controls.json")?, open("attack.json")?);
    let workflow: Arc<Workflow> = workflow_file.json()?;
    workflow_file.refuse(workflow.flaws())?;
    let replaceable = [
        ("workflow.json", &workflow_file),
        ("gates.json", &gates_file),
        ("controls.json", &controls_file),
        ("attack.json", &attack_file),
    ];
    let mut mappings = Mappings {
        workflow,
        attack: if attack_file.text() == BUILT_IN_JSON { Attack::built_in() } else { attack_file.json()? },
        profiles: gates_file.json()?,
        controls: controls_file.json()?,
        frameworks: ControlMap::empty(),
        catalogs: open("catalogs.json")?.json()?,
        overridden: overridden_in(replaceable, rules),
    };
    controls_file.refuse(mappings.control_flaws())?;
    let frameworks_file = open("frameworks.json")?;
    mappings.add_framework(frameworks_file.json()?, &frameworks_file)?;
    let document = open(PLAN_FILE)?;
    let mut plan = Plan::new(document.json::<PlanFile>()?, mappings, rules).map_err(|flaws| document.refusal(flaws))?;
    plan.style = Style::from_inputs(&plan.file.report, |name, limit| read(&format!("{INPUTS_FOLDER}/{name}"), limit))?;
    let mut ids = HashSet::new();
    let cases = open(CASES)?;
    let mut lines = cases.lines().peekable();
    while lines.peek().is_some() {
        let batch: Vec<Document> = lines.by_ref().take(CASES_AT_ONCE).collect();
        let read = |line: &Document| Case::read(line, Syntax::JsonLines, &plan.mappings.workflow, |_| Ok(Vec::new()));
        for (line, case) in batch.iter().zip(batch.par_iter().map(read).collect::<Vec<_>>()) {
            let case = case?;
            if !ids.insert(case.id().to_owned()) {
                return Err(line.blame(Flaw::new(&["id"], "two cases have this id", "give each case its own id")));
            }
            plan.add(case);
        }
    }
    require_few_enough(&plan).map_err(|flaw| document.blame(flaw))?;
    Ok(plan)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_mapping_is_listed_as_shipped() {
        for (name, text) in mapping_files(&Mappings::built_in()) {
            let (rules, digest) = (Rules::CURRENT, sha256_hex(text));
            assert!(
                is_shipped(rules, name, &digest),
                "add {digest} to mappings/shipped.yaml, under {rules} and {name}"
            );
        }
    }

    #[test]
    fn a_run_is_refused_an_input_that_a_verifier_would_refuse() {
        let require_readable = |name: &str, text: &str| require_readable(name, &Document::new(name, text));
        let text_of = |bytes: u64| format!("\"{}\"", "a".repeat(bytes as usize));
        assert!(require_readable("controls.json", &text_of(LARGEST_CASE)).is_ok());
        assert!(require_readable("controls.json", &text_of(LARGEST_MAPPING)).is_err());
        assert!(require_readable(CASES, &text_of(LARGEST_CASE)).is_err());
        assert!(require_readable(CASES, &format!("{{}}\n[{}0]\n", "0,".repeat(1_000_000))).is_err());
    }
}
