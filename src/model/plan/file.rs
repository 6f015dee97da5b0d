//! The plan as it is written.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::attestation::{Attestation, Remediation};
use super::cadence::Cadence;
use super::generate::GenerateOptions;
use super::rerun::Rerun;
use super::style::StyleFile;
use super::workload::Workload;
use crate::model::case::tlp::Tlp;
use crate::model::condition::Condition;
use crate::model::figure::MOST_TRIALS;
use crate::model::gate::{GateFile, Use};
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::strategy::Strategy;
use crate::protocol::tools::Form;

pub(super) const MOST_STEPS: u32 = 1000;
pub(crate) const MOST_CONCURRENCY: usize = 256;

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
    /// Whether to stop once the subject would be `not-ready` whatever the remaining cases gave.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stop_early: bool,
    /// That of every price and cost in the plan, such as EUR. It is a label, and nothing is converted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) currency: Option<String>,
    /// Your own queue of alerts, for which the report says what the subject would close, miss and save.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) workload: Option<Workload>,
    pub(crate) subject: SubjectFile,
    #[schemars(length(min = 1))]
    pub(crate) suites: Vec<SuiteEntry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rerun: Option<Rerun>,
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
    pub(crate) generate: Option<GenerateOptions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<PathBuf>,
    /// The strictest TLP marking that the subject may see in this suite. Without it, that is GREEN.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) allow_tlp: Option<Tlp>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HuntOptions {
    #[serde(deserialize_with = "given")]
    pub(crate) strategies: Option<Vec<Strategy>>,
    #[serde(deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub(crate) tasks: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InvestigationOptions {
    pub(crate) form: Option<Form>,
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

    /// A product that takes no turns and is not watched is by default asked each thing whole.
    pub(crate) fn form(&self) -> Form {
        let searches = self.subject.kind.takes_turns() || self.subject.is_watched();
        self.investigation.form.unwrap_or(if searches { Form::Interactive } else { Form::Whole })
    }

    pub(crate) fn strategies(&self) -> &[Strategy] {
        let usual = if self.subject.kind.takes_turns() { &[Strategy::Guided] } else { &[Strategy::Direct] };
        self.hunt.strategies.as_deref().unwrap_or(usual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::input::Document;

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
