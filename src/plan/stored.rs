//! A plan as the files under `data/inputs`: all JSON, so that a verifier reads no YAML and runs no template.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::file::PlanFile;
use super::load::LARGEST_MAPPING;
use super::{Mappings, Plan};
use crate::case::suite::{Case, Syntax};
use crate::catalog::attack::{Attack, BUILT_IN_JSON};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::hunt::prompt;
use crate::input::{Document, Flaw, MIB};
use crate::output::{compact_json, pretty_json};
use crate::pdf::Style;
use crate::protocol::control::ControlMap;
use crate::protocol::workflow::Workflow;
use crate::{import, investigate};

pub(crate) const INPUTS_FOLDER: &str = "data/inputs";
pub(crate) const CASES_INPUT: &str = "cases.jsonl";
const LARGEST_CASES: u64 = 2048 * MIB;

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

impl Mappings {
    fn files(&self) -> [(&'static str, String); 4] {
        let built_in = Arc::ptr_eq(&self.attack, &Attack::built_in());
        [
            ("workflow.json", pretty_json(&self.workflow)),
            ("gates.json", pretty_json(&self.profiles)),
            ("controls.json", pretty_json(&self.controls)),
            ("attack.json", if built_in { BUILT_IN_JSON.to_owned() } else { import::attack::to_json(&self.attack) }),
        ]
    }

    /// The mappings that are not this release's own, judged by their content and not by what the plan says.
    pub(crate) fn overridden(&self) -> Vec<&'static str> {
        let pairs = self.files().into_iter().zip(Self::built_in().files());
        pairs.filter(|(used, built_in)| used != built_in).map(|((name, _), _)| name).collect()
    }
}

impl Plan {
    pub(crate) fn inputs(&self) -> Inputs {
        let cases = json_lines(self.hunts.iter().map(|hunt| &hunt.file))
            + &json_lines(self.investigations.iter().map(|case| &case.file));
        let own = [
            ("plan.json", pretty_json(&self.file)),
            (CASES_INPUT, cases),
            ("frameworks.json", pretty_json(&self.mappings.frameworks)),
            ("catalogs.json", pretty_json(&self.mappings.catalogs)),
            (
                "prompts.json",
                pretty_json(
                    &json!({"hunt": prompt::PROMPTS.sources(), "investigation": investigate::PROMPTS.sources()}),
                ),
            ),
        ];
        let examples = (!self.examples.is_empty()).then(|| ("examples.jsonl", json_lines(&self.examples)));
        let texts = own.into_iter().chain(self.mappings.files()).chain(examples);
        let logs = self
            .investigations
            .iter()
            .flat_map(|case| case.file.logs.iter().zip(&case.logs))
            .map(|(named, log)| (named.path.clone(), log.gzip.clone()));
        let files: BTreeMap<String, Arc<[u8]>> = texts
            .map(|(name, text)| (name.to_owned(), text.into_bytes().into()))
            .chain(logs)
            .chain(self.style.inputs())
            .collect();
        let digests = files.iter().map(|(name, bytes)| (name.clone(), sha256_hex(bytes))).collect();
        Inputs { files, digests }
    }

    /// Reads back what scoring needs. `read` gives a file of the package by its path, if it is within the limit.
    pub(crate) fn from_inputs(read: impl Fn(&str, u64) -> Result<Vec<u8>>) -> Result<Self> {
        let open = |name: &str, limit: u64| {
            let path = format!("{INPUTS_FOLDER}/{name}");
            let text = String::from_utf8(read(&path, limit)?).map_err(|error| Error::input(error).in_file(&path))?;
            Ok::<Document, Error>(Document::new(path, text))
        };
        let mapping =
            |name: &str| open(name, LARGEST_MAPPING).and_then(|file| file.require_plain_json().map(|()| file));
        let (workflow_file, controls_file, attack_file) =
            (mapping("workflow.json")?, mapping("controls.json")?, open("attack.json", LARGEST_MAPPING)?);
        let workflow: Arc<Workflow> = workflow_file.json()?;
        workflow_file.refuse(workflow.flaws())?;
        let attack = match attack_file.text() == BUILT_IN_JSON {
            true => Attack::built_in(),
            false => attack_file.require_plain_json().and_then(|()| attack_file.json())?,
        };
        let mut mappings = Mappings {
            workflow,
            attack,
            profiles: mapping("gates.json")?.json()?,
            controls: controls_file.json()?,
            frameworks: ControlMap::empty(),
            catalogs: mapping("catalogs.json")?.json()?,
        };
        controls_file.refuse(mappings.control_flaws())?;
        let frameworks_file = mapping("frameworks.json")?;
        mappings.add_framework(frameworks_file.json()?, &frameworks_file)?;
        let document = mapping("plan.json")?;
        let mut plan = Self::without_cases(document.json::<PlanFile>()?, mappings, &document)?;
        plan.style =
            Style::from_inputs(&plan.file.report, |name, limit| read(&format!("{INPUTS_FOLDER}/{name}"), limit))?;
        let mut ids = std::collections::HashSet::new();
        for line in open(CASES_INPUT, LARGEST_CASES)?.lines() {
            let case = Case::read(&line, Syntax::JsonLines, &plan.mappings.workflow, None)?;
            if !ids.insert(case.id().to_owned()) {
                return Err(line.blame(Flaw::new(&["id"], "two cases have this id", "give each case its own id")));
            }
            plan.add(case);
        }
        document.refuse(plan.schedule_flaws())?;
        Ok(plan)
    }
}
