//! What the subject would mean for the plan's workload, if it closed each alert that it calls benign.

use serde::Serialize;

use crate::base::words::words;
use crate::model::estimate::Interval;
use crate::model::plan::workload::Workload;

#[derive(Clone, Serialize, schemars::JsonSchema)]
pub(crate) struct WorkloadResult {
    pub(crate) given: Workload,
    /// Of all alerts, those that no person would see.
    pub(crate) closed_share: Projection,
    /// Attacks that it would neither call malicious nor escalate.
    pub(crate) attacks_missed_per_year: Projection,
    /// Those among them that it would close as benign.
    pub(crate) attacks_closed_per_year: Projection,
    pub(crate) hours_saved_per_month: Projection,
    /// For the alerts that still reach a person.
    pub(crate) analyst_cost_per_month: Projection,
    /// Null unless the cost of every investigation is known.
    pub(crate) tool_cost_per_month: Option<Projection>,
    /// The sum of those two.
    pub(crate) cost_per_month: Option<Projection>,
    pub(crate) cost_per_month_without_tool: f64,
    pub(crate) assumptions: Vec<Assumption>,
    /// Drawn from the seed. A partial copy lists this file's hash, against which round workloads could otherwise be tried.
    pub(crate) salt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Projection {
    pub(crate) value: f64,
    #[serde(flatten)]
    pub(crate) interval: Interval,
}

words! {
    Assumption {
        AlertsLikeTheCases = "alerts-like-the-cases",
        OwnCasesAlone = "own-cases-alone",
        GapsLikeTheRest = "gaps-like-the-rest",
        ClosesWhatItCallsBenign = "closes-what-it-calls-benign",
        SameMinutesForEachAlert = "same-minutes-for-each-alert",
        WorkloadIsExact = "workload-is-exact",
        NoOtherCosts = "no-other-costs",
    }
}
