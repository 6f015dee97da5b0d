//! What a register records. Each entry is a signed statement, in a file of its own.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::job::verify::verified::VerifiedPackage;
use crate::model::figure::Figure;
use crate::model::gate::{GROUNDED, Limit, Standard, Use, Waivers};
use crate::model::ledger::Tip;
use crate::model::ledger::link::Previous;
use crate::model::ledger::sitting::RunProgress;
use crate::model::plan::Plan;
use crate::model::plan::attestation::Remediation;
use crate::model::plan::cadence::Cadence;
use crate::model::plan::style::Paper;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::summary::{Served, SubjectSummary};
use crate::model::route::Route;
use crate::report::wording;
use crate::rules::series::scorecard::Scorecard;
use crate::rules::series::statements::SeriesStatement;

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct Entry {
    pub(crate) format: u32,
    /// From 1, as in its file's name.
    pub(crate) seq: usize,
    /// The digest of the entry before.
    pub(crate) prev: Option<String>,
    pub(crate) event: Event,
}

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Start(Box<Start>),
    Seal(Box<Sealed>),
    Pin(Pin),
    Accept(Acceptance),
}

#[derive(Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Start {
    pub(crate) run: usize,
    pub(crate) plan_digest: String,
    pub(crate) subject: SubjectSummary,
    pub(crate) cadence: Option<Cadence>,
    pub(crate) previous: Option<Previous>,
    /// The digest of the plan's seed, salted with `plan_digest`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) seed: Option<String>,
    /// In a register's first entry: the end of another that the machine had seen in the same folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) replaces: Option<Tip>,
}

/// All that the status and the trend need of a package, so that the packages can be kept elsewhere.
#[derive(Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct Sealed {
    pub(crate) run: usize,
    pub(crate) package: String,
    pub(crate) head: String,
    pub(crate) ended: DateTime<Utc>,
    pub(crate) verdict: Verdict,
    pub(crate) intended_use: Use,
    pub(crate) custom_gates: bool,
    pub(crate) title: Option<String>,
    pub(crate) organization: Option<String>,
    pub(crate) ssp: Option<String>,
    /// The plan's, for the trend report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) paper: Option<Paper>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) marking: Option<String>,
    pub(crate) remediation: Remediation,
    pub(crate) gates: Vec<JudgedGate>,
    pub(crate) statements: Vec<SeriesStatement>,
    pub(crate) scorecard: Scorecard,
    /// What the server said that it ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) served: Option<Served>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) route: Option<Route>,
    /// Other runs of the same plan that the machine had left unfinished, in the register or outside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unfinished_runs: Vec<RunProgress>,
}

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct JudgedGate {
    pub(crate) figure: Figure,
    pub(crate) limit: Limit,
    pub(crate) status: GateStatus,
    pub(crate) finding: String,
    /// The ids of the statements that rest on the figure.
    pub(crate) controls: Vec<String>,
}

/// Makes a sealed run the baseline from now on.
#[derive(Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct Pin {
    pub(crate) run: usize,
    pub(crate) reason: String,
}

/// Settles an open item without its gate being met.
#[derive(Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct Acceptance {
    pub(crate) figure: Figure,
    pub(crate) role: String,
    pub(crate) reason: String,
    /// Its last day. The item is then open again.
    pub(crate) until: NaiveDate,
}

impl Start {
    pub(super) fn of(plan: &Plan, plan_digest: &str, run: usize, previous: Option<Previous>) -> Self {
        let (subject, seed) = (SubjectSummary::of(&plan.subject), super::seeds::digest(plan, plan_digest));
        Self {
            run,
            plan_digest: plan_digest.to_owned(),
            subject,
            cadence: plan.file.cadence,
            previous,
            seed,
            replaces: None,
        }
    }
}

impl Sealed {
    pub(super) fn of(evidence: &VerifiedPackage, run: usize) -> Result<Self> {
        let (file, results) = (&evidence.plan.file, &evidence.results);
        let judged = |gate: &GateResult| {
            let resting =
                results.controls.iter().filter(|each| each.checks.iter().any(|check| check.figure == gate.figure));
            JudgedGate {
                figure: gate.figure.clone(),
                limit: gate.limit,
                status: gate.status,
                finding: wording::judged(gate, results),
                controls: resting.map(|control| control.id.clone()).collect(),
            }
        };
        Ok(Self {
            run,
            package: evidence.package.digest(),
            head: results.ledger.head.clone(),
            ended: results.ended,
            verdict: results.verdict,
            intended_use: results.intended_use,
            custom_gates: results.custom_gates,
            title: file.title.clone(),
            organization: file.organization.clone(),
            ssp: file.ssp.as_ref().map(ToString::to_string),
            paper: file.report.paper,
            marking: file.report.marking.clone(),
            remediation: file.remediation.clone(),
            gates: results.gates.iter().map(judged).collect(),
            statements: SeriesStatement::all_in(&evidence.plan, results.ended),
            scorecard: Scorecard::of(&evidence.scores()?, None).of_gated_levels().in_order_of_content(),
            served: results.subject.served.clone(),
            route: results.subject.route,
            unfinished_runs: results.unfinished_runs.clone(),
        })
    }

    pub(super) fn standard(&self) -> Standard {
        let gates = self.gates.iter().map(|gate| (&gate.figure, gate.limit));
        let shows_grounding = self.scorecard.scores.keys().any(|metric| *metric.like() == GROUNDED);
        let waivers = Waivers { grounding: !shows_grounding, hunts: self.route.is_some_and(|route| route.only_alerts) };
        Standard::of(self.intended_use, self.custom_gates, waivers, gates)
    }

    /// Whether it has a gate on the figure that is no looser than the limit.
    pub(super) fn keeps(&self, figure: &Figure, limit: Limit) -> bool {
        self.gates.iter().any(|gate| gate.figure == *figure && gate.limit.is_as_strict_as(limit))
    }
}
