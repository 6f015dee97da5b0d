//! Checks control mappings, and adds users' own frameworks to the built-in one.

use std::collections::HashSet;

use super::Mappings;
use crate::base::error::Result;
use crate::base::flaw::{Flaw, MOST_FLAWS};
use crate::base::input::Document;
use crate::base::text::pattern;
use crate::model::control::{Basis, Control, ControlMap, Family};
use crate::model::figure::Figure;
use crate::model::gate::unknown_figure;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;

const AI_RMF: &str = "NIST AI RMF 1.0";
const MOST_CHECKS: usize = 3000;
const LONGEST_ID: usize = 48;
pub(super) const LONGEST_NAME: usize = 300;
pub(super) const LONGEST_PROSE: usize = 1000;

impl Mappings {
    pub(crate) fn families(&self) -> impl Iterator<Item = &Family> {
        self.controls.families.iter().chain(&self.frameworks.families)
    }

    /// Every statement that is judged, in the order of `results.json`.
    pub(crate) fn statements(&self) -> impl Iterator<Item = &Control> {
        self.controls.controls().chain(self.frameworks.controls())
    }

    /// What the plan added to the mappings, in words.
    pub(crate) fn added(&self) -> Vec<String> {
        let frameworks = self.frameworks.families.iter().map(|family| format!("the framework {}", family.title));
        frameworks
            .chain(self.catalogs.iter().map(|excerpt| format!("statements' text from {}", excerpt.name())))
            .collect()
    }

    pub(crate) fn control_flaws(&self) -> Vec<Flaw> {
        if self.controls.families.is_empty() {
            return vec![Flaw::new(&["families"], "the mapping has no controls", "list some, or use the built-in one")];
        }
        flaws(&self.controls, &[], &self.workflow)
    }

    /// A user's own mapping of the AI RMF takes the place of the built-in one.
    pub(crate) fn give_way_to(&mut self, framework: &ControlMap) {
        let is_taken =
            |ours: &Control| framework.controls().any(|it| ours.is_called(&it.id) || ours.is_called(it.label()));
        self.controls.families.retain(|family| family.title != AI_RMF || !family.controls.iter().any(is_taken));
    }

    pub(crate) fn add_framework(&mut self, framework: ControlMap, document: &Document) -> Result<()> {
        document.refuse(flaws(&framework, &self.statements().collect::<Vec<_>>(), &self.workflow))?;
        self.frameworks.families.extend(framework.families);
        Ok(())
    }
}

fn flaws(map: &ControlMap, earlier: &[&Control], workflow: &Workflow) -> Vec<Flaw> {
    let weight = |control: &Control| (control.checks.len() + control.related.len() + control.parameters.len()).max(1);
    if map.controls().chain(earlier.iter().copied()).map(weight).sum::<usize>() > MOST_CHECKS {
        let cause = format!("there are over {MOST_CHECKS} controls and checks");
        return vec![Flaw::new(&["families"], cause, "keep those that a test can inform")];
    }
    let names = |control: &Control| HashSet::from([control.id.as_str(), control.label()].map(str::to_ascii_lowercase));
    let mut taken: HashSet<String> = earlier.iter().flat_map(|control| names(control)).collect();
    let mut flaws: Vec<Flaw> = Flaw::unless_format_1(map.format).into_iter().collect();
    for (number, family) in map.families.iter().enumerate() {
        let number = number.to_string();
        flaws.extend(text_flaw(&["families", &number, "title"], Some(&family.title), LONGEST_NAME));
        if family.controls.is_empty() {
            flaws.push(Flaw::new(&["families", &number], "the family has no controls", "list some, or remove it"));
        }
        for (position, control) in family.controls.iter().enumerate() {
            let at = ["families", &number, "controls", &position.to_string()];
            if names(control).into_iter().filter(|name| !taken.insert(name.clone())).count() > 0 {
                let cause = format!("another statement has the id or label of `{}`", control.id);
                flaws.push(Flaw::new(&at, cause, "give it its own, or replace the mapping with `mappings.controls`"));
            }
            flaws.extend(statement_flaws(control, &at, workflow));
            if flaws.len() >= MOST_FLAWS {
                return flaws;
            }
        }
    }
    flaws
}

fn statement_flaws(control: &Control, at: &[&str], workflow: &Workflow) -> Vec<Flaw> {
    let field = |name: &'static str| [at, &[name]].concat();
    let mut flaws = Vec::new();
    let ids = [control.id.as_str(), control.control_id(), control.part()];
    let is_bad = |id: &&str| id.len() > LONGEST_ID || !pattern!(r"^[A-Za-z][A-Za-z0-9._-]*$").is_match(id);
    if let Some(id) = ids.into_iter().chain(control.parameters.keys().map(String::as_str)).find(is_bad) {
        let remedy = format!(
            "start with a letter, and use up to {LONGEST_ID} letters, digits, `.`, `-` and `_`; `label` takes any text"
        );
        flaws.push(Flaw::new(at, format!("`{id}` cannot be an id in OSCAL"), remedy));
    }
    flaws.extend(text_flaw(&field("label"), Some(control.label()), LONGEST_ID));
    flaws.extend(text_flaw(&field("summary"), Some(&control.summary), LONGEST_PROSE));
    flaws.extend(text_flaw(&field("rationale"), Some(&control.rationale), LONGEST_PROSE));
    let meanings = control.parameters.values();
    flaws.extend(meanings.filter_map(|meaning| text_flaw(&field("parameters"), Some(meaning), LONGEST_NAME)));
    if (control.basis == Basis::Test) == control.checks.is_empty() {
        let cause = "a statement has `checks` if its basis is `test`, and only then";
        flaws.push(Flaw::new(
            &field("basis"),
            cause,
            "change the basis, or list figures that decide nothing as `related`",
        ));
    }
    if (control.basis == Basis::Series) != control.shown_by.is_some() {
        let cause = "a statement has `shown_by` if its basis is `series`, and only then";
        flaws.push(Flaw::new(&field("basis"), cause, "`shown_by` is cadence, comparison, trend, response or retest"));
    }
    let checks = control.checks.iter().map(|check| check.for_strategy(Strategy::Guided));
    flaws.extend(checks.filter_map(|check| check.check(workflow, &field("checks")).err()).take(MOST_FLAWS));
    let is_unknown = |name: &&String| Figure::mapped(name, Strategy::Guided, workflow).is_none();
    let unknown = control.related.iter().filter(is_unknown).take(MOST_FLAWS);
    flaws.extend(unknown.map(|name| unknown_figure(name, workflow, &field("related"))));
    flaws
}

/// Refuses text that is blank, or too long for the report.
pub(super) fn text_flaw(at: &[&str], text: Option<&str>, longest: usize) -> Option<Flaw> {
    let (text, field) = (text?, at.last()?);
    if !text.chars().any(char::is_alphanumeric) {
        return Some(Flaw::new(at, format!("`{field}` says nothing"), "fill it in"));
    }
    (text.chars().count() > longest)
        .then(|| Flaw::new(at, format!("`{field}` is over {longest} characters"), "shorten it"))
}
