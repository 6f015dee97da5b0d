//! Follows the items of the plan of action from run to run. An item closes only on a test as hard as the one that failed.

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use indexmap::IndexMap;
use serde::Serialize;

use super::baseline::{cases, contrast, left_out};
use super::entry::{Acceptance, JudgedGate, Sealed};
use crate::evidence::signing::signatory::Signatory;
use crate::model::figure::Figure;
use crate::model::gate::Limit;
use crate::model::results::gates::GateStatus;
use crate::report::items::{Change, Item, ItemStatus, item_id};
use crate::report::wording::{count, limit, listed};
use crate::rules::series::scorecard::Metric;

#[derive(Serialize)]
pub(crate) struct Tracked<'a> {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) item: Item,
    /// Every one must be met, to close it.
    limits: Vec<Limit>,
    pub(crate) accepted_until: Option<NaiveDate>,
    pub(crate) overdue: bool,
    #[serde(skip)]
    pub(crate) gated: &'a Figure,
    #[serde(skip)]
    opened_by: &'a Sealed,
    /// The runs whose cases have failed the gate since it opened.
    #[serde(skip)]
    failed_in: Vec<&'a Sealed>,
}

#[derive(Default)]
pub(super) struct Items<'a>(IndexMap<&'a Figure, Tracked<'a>>);

impl<'a> Items<'a> {
    pub(super) fn take_run(&mut self, run: &'a Sealed) {
        self.expire(run.ended.date_naive());
        for gate in run.gates.iter().filter(|gate| gate.status != GateStatus::Met) {
            self.0.entry(&gate.figure).or_insert_with(|| Tracked::closed(gate, run)).fail(gate, run);
        }
        for (figure, tracked) in self.0.iter_mut().filter(|(_, tracked)| tracked.item.status != ItemStatus::Closed) {
            // An item can change hands, but a later plan cannot move its due date.
            tracked.item.owner = run.remediation.owner.clone().or(tracked.item.owner.take());
            tracked.item.due = tracked.item.due.or_else(|| run.remediation.due(tracked.opened_by.ended));
            if run.gates.iter().all(|gate| gate.figure != **figure || gate.status == GateStatus::Met) {
                tracked.retest(figure, run);
            }
        }
    }

    pub(super) fn take_acceptance(&mut self, acceptance: &Acceptance, signatory: &Signatory) {
        let Acceptance { figure, role, reason, until } = acceptance;
        self.expire(signatory.signed_at.date_naive());
        if let Some(tracked) = self.0.get_mut(figure).filter(|tracked| tracked.item.status != ItemStatus::Closed) {
            let signer = signatory.identity();
            let signed = format!("signed by {} ({})", signer.name, &signer.fingerprint[..12]);
            tracked.change(
                signatory.signed_at,
                ItemStatus::RiskAccepted,
                format!("Accepted until {until} by {role}, {signed}: {reason}"),
            );
            tracked.accepted_until = Some(*until);
        }
    }

    fn expire(&mut self, today: NaiveDate) {
        for tracked in self.0.values_mut() {
            if let Some(next) = tracked.accepted_until.filter(|until| *until < today).and_then(|until| until.succ_opt())
            {
                tracked.change(
                    next.and_time(NaiveTime::MIN).and_utc(),
                    ItemStatus::Open,
                    "The acceptance of the risk ran out.".to_owned(),
                );
            }
        }
    }

    pub(super) fn into_those_of(mut self, today: NaiveDate) -> Vec<Tracked<'a>> {
        self.expire(today);
        let is_overdue = |item: &Item| item.status == ItemStatus::Open && item.due.is_some_and(|due| due < today);
        self.0.into_values().map(|tracked| Tracked { overdue: is_overdue(&tracked.item), ..tracked }).collect()
    }
}

impl<'a> Tracked<'a> {
    /// An item as it is before its gate first fails.
    fn closed(gate: &'a JudgedGate, run: &'a Sealed) -> Self {
        let item = Item {
            figure: gate.figure.to_string(),
            title: gate.figure.meaning(),
            finding: String::new(),
            status: ItemStatus::Closed,
            owner: None,
            due: None,
            controls: gate.controls.clone(),
            observed: run.ended,
            ledger_head: run.head.clone(),
            changes: Vec::new(),
        };
        Self {
            id: item_id(&item.figure),
            item,
            limits: Vec::new(),
            accepted_until: None,
            overdue: false,
            gated: &gate.figure,
            opened_by: run,
            failed_in: Vec::new(),
        }
    }

    fn change(&mut self, at: DateTime<Utc>, status: ItemStatus, reason: String) {
        (self.item.status, self.accepted_until) = (status, None);
        self.item.changes.push(Change { at, status, reason });
    }

    fn observe(&mut self, run: &Sealed, finding: &str) {
        self.item.finding = format!("Run {}: {finding}", run.run);
        (self.item.observed, self.item.ledger_head) = (run.ended, run.head.clone());
    }

    fn fail(&mut self, gate: &JudgedGate, run: &'a Sealed) {
        self.observe(run, &gate.finding);
        if self.item.status == ItemStatus::Closed {
            (self.opened_by, self.item.due, self.limits) = (run, None, Vec::new());
            self.failed_in.clear();
            self.change(run.ended, ItemStatus::Open, self.item.finding.clone());
        }
        self.failed_in.extend((gate.status != GateStatus::NotAssessed).then_some(run));
        if !self.limits.iter().any(|limit| limit.is_as_strict_as(gate.limit)) {
            self.limits.retain(|limit| !gate.limit.is_as_strict_as(*limit));
            self.limits.push(gate.limit);
        }
    }

    /// A figure that has no score by case may have failed on any of them.
    fn failures_left_out(&self, failed: &Sealed, run: &Sealed) -> usize {
        let (card, metric) = (&failed.scorecard, Metric::of(self.gated));
        let is_failure = |case: &usize| match &metric {
            Some(metric) => card
                .sample(metric, *case)
                .is_some_and(|sample| self.limits.iter().any(|limit| !limit.admits(sample.value))),
            None => true,
        };
        left_out(card, &run.scorecard).into_iter().filter(is_failure).count()
    }

    /// For a run in which no gate on the figure failed.
    fn retest(&mut self, figure: &Figure, run: &Sealed) {
        let is_kept = self.limits.iter().all(|limit| run.keeps(figure, *limit));
        let Some(gate) = run.gates.iter().find(|gate| is_kept && gate.figure == *figure) else {
            let limits: Vec<String> = self.limits.iter().map(|each| limit(figure, *each)).collect();
            let limits = listed(&limits);
            return self.observe(
                run,
                &format!("Its plan has loosened or dropped the gate of {limits}, which closes nothing."),
            );
        };
        let mut evaded = self.failed_in.iter().map(|failed| (failed.run, self.failures_left_out(failed, run)));
        if let Some((earlier, failures)) = evaded.find(|(_, failures)| *failures > 0) {
            let failures = count(failures, "case");
            return self.observe(
                run,
                &format!("It leaves out {failures} on which run {earlier} failed, so it closes nothing."),
            );
        }
        let retested = Metric::of(figure).map(|metric| {
            let shared = contrast(run, self.opened_by, &metric).map_or(0, |contrast| contrast.cases());
            format!(
                " Cases of run {} that were paired on the same terms: {shared} of {}.",
                self.opened_by.run,
                cases(self.opened_by, &metric)
            )
        });
        self.observe(run, &(gate.finding.clone() + &retested.unwrap_or_default()));
        self.change(run.ended, ItemStatus::Closed, self.item.finding.clone());
    }
}
