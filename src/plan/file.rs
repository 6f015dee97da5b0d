//! The plan as it is written.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::attestation::{Attestation, Remediation};
use super::cadence::Cadence;
use crate::error::did_you_mean;
use crate::generate::suite::Order;
use crate::input::{Flaw, MOST_FLAWS};
use crate::pdf::StyleFile;
use crate::protocol::figure::MOST_TRIALS;
use crate::protocol::gate::{GateFile, Use};
use crate::protocol::investigation::{Condition, Form};
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;
use crate::subject::settings::Settings;

const MOST_STEPS: u32 = 1000;
const MOST_CONCURRENCY: usize = 256;
const LONGEST_TITLE: usize = 300;

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlanFile {
    pub(crate) format: u32,
    pub(crate) title: Option<String>,
    pub(crate) organization: Option<String>,
    #[serde(default)]
    pub(crate) intended_use: Use,
    pub(crate) seed: Option<String>,
    pub(crate) nonce: Option<String>,
    #[serde(default, deserialize_with = "super::cadence::written", skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "super::cadence::written_schema")]
    pub(crate) cadence: Option<Cadence>,
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = MOST_TRIALS))]
    pub(crate) trials: u32,
    #[serde(default = "four")]
    #[schemars(range(min = 1, max = MOST_CONCURRENCY))]
    pub(crate) concurrency: usize,
    #[serde(default)]
    pub(crate) budget: Budget,
    pub(crate) subject: Settings,
    #[schemars(length(min = 1))]
    pub(crate) suites: Vec<SuiteEntry>,
    #[serde(default)]
    pub(crate) hunt: HuntOptions,
    #[serde(default)]
    pub(crate) investigation: InvestigationOptions,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<GateFile>", length(min = 1))]
    pub(crate) gates: Option<Vec<GateFile>>,
    #[serde(default)]
    pub(crate) mappings: Overrides,
    /// The organisation's values for the statements' parameters, by id.
    #[serde(default)]
    pub(crate) parameters: IndexMap<String, String>,
    #[serde(default)]
    pub(crate) attestations: Vec<Attestation>,
    #[serde(default)]
    pub(crate) remediation: Remediation,
    /// Where the organisation keeps its OSCAL system security plan. It is linked to, and never fetched.
    pub(crate) ssp: Option<url::Url>,
    /// The report's paper, handling marking, logo and fonts.
    #[serde(default, skip_serializing_if = "StyleFile::is_unset")]
    pub(crate) report: StyleFile,
}

fn one() -> u32 {
    1
}

fn four() -> usize {
    4
}

/// Reads a key with nothing under it as an empty list, so that it is refused and not taken for the default.
fn given<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<Vec<T>>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

/// Hard caps on a run.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budget {
    pub(crate) attempts: Option<usize>,
    pub(crate) calls: Option<u64>,
    pub(crate) cost: Option<f64>,
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [{"required": ["generate"]}, {"required": ["path"]}]))]
pub(crate) struct SuiteEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) generate: Option<Order>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HuntOptions {
    #[serde(deserialize_with = "given")]
    pub(super) strategies: Option<Vec<Strategy>>,
    #[serde(deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub(crate) tasks: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InvestigationOptions {
    pub(super) form: Option<Form>,
    /// `plain` always runs, since each twin is compared with it.
    pub(crate) conditions: Option<Vec<Condition>>,
    /// The most cases that get a twin under each condition.
    pub(crate) twins: Option<usize>,
    /// The same for every case, so that it gives away no chain's length.
    #[schemars(range(min = 2, max = MOST_STEPS))]
    pub(crate) steps: u32,
    pub(crate) short_questions: Option<bool>,
}

impl Default for InvestigationOptions {
    fn default() -> Self {
        Self { form: None, conditions: None, twins: None, steps: 120, short_questions: None }
    }
}

impl InvestigationOptions {
    fn flaws(&self) -> Vec<Flaw> {
        let flaw = |field: &str, cause: String, remedy: String| Flaw::new(&["investigation", field], cause, remedy);
        let impossible = self
            .conditions
            .iter()
            .flatten()
            .filter(|condition| self.form == Some(Form::Whole) && condition.needs_turns());
        let mut flaws: Vec<Flaw> = impossible
            .map(|condition| {
                flaw(
                    "conditions",
                    format!("`{condition}` needs turns, and the `whole` form has none"),
                    "remove it".to_owned(),
                )
            })
            .collect();
        if !(2..=MOST_STEPS).contains(&self.steps) {
            flaws.push(flaw("steps", "`steps` is out of range".to_owned(), format!("give 2 to {MOST_STEPS}")));
        }
        flaws
    }
}

/// Files that take the place of the built-in mappings, or add to them. The report and `verify` name each.
#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Overrides {
    pub(crate) attack: Option<PathBuf>,
    pub(crate) workflow: Option<PathBuf>,
    pub(crate) controls: Option<PathBuf>,
    #[serde(default)]
    pub(crate) frameworks: Vec<PathBuf>,
    /// OSCAL catalogues, for the statements' official text.
    #[serde(default, alias = "catalogues")]
    pub(crate) catalogs: Vec<PathBuf>,
}

impl PlanFile {
    /// The strategy that the profile's gates and the controls judge.
    pub(crate) fn first_strategy(&self) -> Strategy {
        self.strategies().first().copied().unwrap_or(Strategy::Guided)
    }

    pub(super) fn flaws(&self, workflow: &Workflow) -> Vec<Flaw> {
        let mut flaws = self.subject.flaws();
        flaws.extend(Flaw::unless_format_1(self.format));
        let mut refuse = |at: &[&str], cause: &str, remedy: &str| flaws.push(Flaw::new(at, cause, remedy));
        let shown = [
            (&["title"][..], &self.title),
            (&["organization"], &self.organization),
            (&["subject", "name"], &self.subject.name),
            (&["subject", "version"], &self.subject.version),
            (&["subject", "model"], &self.subject.model),
        ];
        for (at, _) in
            shown.iter().filter(|(_, text)| text.as_ref().is_some_and(|text| text.chars().count() > LONGEST_TITLE))
        {
            refuse(
                at,
                &format!("`{}` is over {LONGEST_TITLE} characters", at.join(".")),
                "shorten it, so that it fits the report's first page",
            );
        }
        if self.title.as_ref().is_some_and(|title| title.trim().is_empty()) {
            refuse(&["title"], "the title is blank", "fill it in, or leave it out");
        }
        if self.seed.as_ref().is_some_and(|seed| seed.contains('\n')) {
            refuse(&["seed"], "the seed holds a line break", "write it on one line");
        }
        if !(1..=MOST_TRIALS).contains(&self.trials) {
            refuse(&["trials"], "`trials` is out of range", &format!("give 1 to {MOST_TRIALS}"));
        }
        if !(1..=MOST_CONCURRENCY).contains(&self.concurrency) {
            refuse(&["concurrency"], "`concurrency` is out of range", &format!("give 1 to {MOST_CONCURRENCY}"));
        }
        if self.budget.attempts == Some(0)
            || self.budget.calls == Some(0)
            || self.budget.cost.is_some_and(|cost| !cost.is_normal() || cost < 0.0)
        {
            refuse(&["budget"], "the budget allows nothing", "give each cap a number above 0, or leave it out");
        }
        if self.budget.cost.is_some() && self.subject.prices.is_none() {
            refuse(
                &["budget", "cost"],
                "a cap on cost needs prices",
                "add `prices` to the subject: `input` and `output` per million tokens, or the price of an `attempt`",
            );
        }
        if self.gates.as_ref().is_some_and(Vec::is_empty) {
            refuse(
                &["gates"],
                "`gates` is empty, so nothing would be judged",
                "list some, or remove the key to get those of `intended_use`",
            );
        }
        flaws.extend(self.cadence.and_then(Cadence::flaw));
        flaws.extend(self.fit_flaws());
        flaws.extend(self.suite_flaws());
        flaws.extend(self.hunt.flaws(self.strategies(), workflow));
        flaws.extend(self.investigation.flaws());
        flaws
    }

    fn suite_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        if self.suites.is_empty() {
            flaws.push(Flaw::new(&["suites"], "there is no suite", "add `- path: FOLDER` or `- generate: {hunts: N}`"));
        }
        for (position, suite) in self.suites.iter().enumerate() {
            let at = ["suites", &position.to_string()];
            match (&suite.generate, &suite.path) {
                (None, Some(_)) => {}
                (Some(_), None) if self.seed.as_ref().is_none_or(|seed| seed.trim().is_empty()) => {
                    flaws.push(Flaw::new(
                        &at,
                        "generated cases need a `seed`",
                        "add one that is random, and keep it from the subject's maker",
                    ));
                }
                (Some(order), None) => flaws.extend(order.fault().map(|(cause, remedy)| Flaw::new(&at, cause, remedy))),
                _ => flaws.push(Flaw::new(
                    &at,
                    "a suite is either `generate` or `path`",
                    "give exactly one of them in each item",
                )),
            }
        }
        flaws
    }
}

impl HuntOptions {
    fn flaws(&self, strategies: &[Strategy], workflow: &Workflow) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut refuse = |cause: String, remedy: &str| flaws.push(Flaw::new(&["hunt", "strategies"], cause, remedy));
        if strategies.is_empty() {
            refuse("there is no strategy".to_owned(), "list some, or remove the key to get `guided`");
        }
        for (position, strategy) in strategies.iter().enumerate() {
            if strategies[..position].contains(strategy) {
                refuse(format!("`{strategy}` is listed twice"), "list it once");
            } else if strategy.is_diagnostic() && (position == 0 || !strategies.contains(&Strategy::Guided)) {
                refuse(
                    format!("`{strategy}` only explains the errors of `guided`, and is not the subject's own score"),
                    "list `guided` before it",
                );
            }
        }
        if self.tasks.as_ref().is_some_and(Vec::is_empty) {
            flaws.push(Flaw::new(
                &["hunt", "tasks"],
                "`tasks` is empty",
                "list some, or remove the key to run every task",
            ));
        }
        for (position, task) in
            self.tasks.iter().flatten().enumerate().filter(|(_, task)| workflow.task(task).is_none()).take(MOST_FLAWS)
        {
            let remedy = did_you_mean(task, workflow.task_ids())
                .unwrap_or_else(|| "the manual's page on the hunt lists the tasks".to_owned());
            flaws.push(Flaw::new(&["hunt", "tasks", &position.to_string()], format!("unknown task `{task}`"), remedy));
        }
        flaws
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Document;

    #[test]
    fn words_read_in_any_letter_case_and_a_wrong_one_is_placed() {
        let text = "format: 1\nintended_use: Screen\nsubject: {kind: OpenAI}\nsuites: []\nhunt:\n  strategies: [CoT]\n";
        let plan: PlanFile = Document::new("plan.yaml", text).yaml().unwrap();
        assert_eq!((plan.intended_use, plan.first_strategy()), (Use::Screen, Strategy::Cot));
        let error =
            Document::new("plan.yaml", text.replace("Screen", "scren")).yaml::<PlanFile>().unwrap_err().to_string();
        assert!(error.contains("plan.yaml:2") && error.contains("did you mean `screen`?"), "{error}");
    }
}
