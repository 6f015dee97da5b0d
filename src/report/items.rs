//! The items of a plan of action: one for each figure whose gate is not met or not settled.

use chrono::{DateTime, NaiveDate, Utc};
use indexmap::IndexMap;
use serde::Serialize;
use uuid::Uuid;

use super::contract::NOT_ASSIGNED;
use super::wording;
use crate::base::words::words;
use crate::model::figure::Figure;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus};

words! {
    ItemStatus {
        Open = "open",
        Closed = "closed",
        RiskAccepted = "risk-accepted",
    }
}

#[derive(Clone, Serialize)]
pub(crate) struct Item {
    pub(crate) figure: String,
    pub(crate) title: String,
    /// What was last measured, beside what the gate asks.
    pub(crate) finding: String,
    pub(crate) status: ItemStatus,
    pub(crate) owner: Option<String>,
    pub(crate) due: Option<NaiveDate>,
    /// The ids of the statements that rest on the figure.
    pub(crate) controls: Vec<String>,
    /// When the finding was made, and the head of the ledger that shows it.
    pub(crate) observed: DateTime<Utc>,
    pub(crate) ledger_head: String,
    /// Oldest first.
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Change {
    pub(crate) at: DateTime<Utc>,
    pub(crate) status: ItemStatus,
    pub(crate) reason: String,
}

/// The same names give the same UUID, in every release.
pub(super) fn named_uuid(names: &[&str]) -> String {
    Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("urn:huntproof:{}", names.join(":")).as_bytes()).to_string()
}

/// It depends on the figure alone, so an item keeps it from run to run.
pub(crate) fn item_id(figure: &str) -> String {
    named_uuid(&["item", figure])
}

pub(super) fn open_items(plan: &Plan, results: &Results) -> Vec<Item> {
    let mut unmet: IndexMap<&Figure, Vec<&GateResult>> = IndexMap::new();
    for gate in results.gates.iter().filter(|gate| gate.status != GateStatus::Met) {
        unmet.entry(&gate.figure).or_default().push(gate);
    }
    let item = |(figure, gates): (&Figure, Vec<&GateResult>)| {
        let finding = gates.iter().map(|gate| wording::judged(gate, results)).collect::<Vec<_>>().join(" ");
        let resting = results.controls.iter().filter(|each| each.checks.iter().any(|check| check.figure == *figure));
        Item {
            figure: figure.to_string(),
            title: figure.meaning(),
            status: ItemStatus::Open,
            owner: plan.file.remediation.owner.clone(),
            due: plan.file.remediation.due(results.ended),
            controls: resting.map(|control| control.id.clone()).collect(),
            observed: results.ended,
            ledger_head: results.ledger.head.clone(),
            changes: vec![Change { at: results.ended, status: ItemStatus::Open, reason: finding.clone() }],
            finding,
        }
    };
    unmet.into_iter().map(item).collect()
}

impl Item {
    pub(crate) fn owner_in_words(&self) -> &str {
        self.owner.as_deref().unwrap_or(NOT_ASSIGNED)
    }

    pub(crate) fn due_in_words(&self) -> String {
        self.due.map_or_else(|| NOT_ASSIGNED.to_owned(), |due| due.to_string())
    }
}
