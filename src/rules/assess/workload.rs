//! Applies a run's error rates and costs to the plan's workload.

use indexmap::IndexMap;

use crate::base::digest::sha256_hex;
use crate::model::case::Origin;
use crate::model::estimate::{Cluster, Clusters, Estimate, Interval, Sample};
use crate::model::figure::Figure;
use crate::model::group::Group;
use crate::model::measure::Measure;
use crate::model::results::gates::GateResult;
use crate::model::results::groups::GroupResult;
use crate::model::results::workload::{Assumption, Projection, WorkloadResult};
use crate::protocol::reply::Outcome;
use crate::rules::beta::t_squared;
use crate::rules::figures::Scores;
use crate::rules::statistics::round6;

const MONTHS: f64 = 12.0;

/// None unless the plan has a workload, and the run observed both error rates.
pub(super) fn project(
    scores: &Scores<'_>,
    pooled: &IndexMap<Figure, Estimate>,
    origins: &[GroupResult],
    gates: &[GateResult],
) -> Option<WorkloadResult> {
    let given = scores.plan.file.workload.filter(|_| scores.plan.rules.projects_workload())?;
    // Where the buyer's own alerts fail a gate that the total passes, the total is no guide to their queue.
    let own_alone = |measure: Measure| {
        let (own, figure) = (Group::Origin(Origin::Own), Figure::Investigation(measure));
        let fails = gates.iter().any(|gate| gate.figure == figure && gate.apart == Some(own));
        origins.iter().find(|part| fails && part.group == own).map(|part| &part.figures)
    };
    let (of_attacks, of_others) = (own_alone(Measure::MissRate), own_alone(Measure::FalseAlarmRate));
    let estimate = |measure: Measure, own| Option::unwrap_or(own, pooled).get(&Figure::Investigation(measure));
    let (misses, alarms) = (estimate(Measure::MissRate, of_attacks)?, estimate(Measure::FalseAlarmRate, of_others)?);
    let (missed, closed_attacks) = (observed(misses)?, observed(estimate(Measure::MissedAsBenign, of_attacks)?)?);
    let applies = |assumption: &Assumption| match assumption {
        Assumption::OwnCasesAlone => of_attacks.or(of_others).is_some(),
        Assumption::GapsLikeTheRest => [misses, alarms].iter().any(|it| it.mean.least < it.mean.most),
        Assumption::AlertsLikeTheCases
        | Assumption::ClosesWhatItCallsBenign
        | Assumption::SameMinutesForEachAlert
        | Assumption::WorkloadIsExact
        | Assumption::NoOtherCosts => true,
    };
    let (alerts, attacks) = (given.alerts_per_month, given.attack_share);
    let mixed =
        |of_attacks: Projection, of_others: Projection| of_attacks.times(attacks).plus(of_others.times(1.0 - attacks));
    let closed = mixed(closed_attacks, observed(alarms)?.rest());
    let hours = alerts * given.analyst_minutes / 60.0;
    let analysts = closed.rest().times(hours * given.analyst_hourly_cost);
    let tool = cost_of_one(scores, Measure::MissRate).zip(cost_of_one(scores, Measure::FalseAlarmRate));
    let tool = tool.map(|(of_attack, of_other)| mixed(of_attack, of_other).times(alerts));
    Some(WorkloadResult {
        given,
        closed_share: closed.rounded(),
        attacks_missed_per_year: missed.times(MONTHS * alerts * attacks).rounded(),
        attacks_closed_per_year: closed_attacks.times(MONTHS * alerts * attacks).rounded(),
        hours_saved_per_month: closed.times(hours).rounded(),
        analyst_cost_per_month: analysts.rounded(),
        tool_cost_per_month: tool.map(Projection::rounded),
        cost_per_month: tool.map(|tool| tool.plus(analysts).rounded()),
        cost_per_month_without_tool: round6(hours * given.analyst_hourly_cost),
        assumptions: Assumption::ALL.iter().copied().filter(applies).collect(),
        salt: sha256_hex(format!("workload {}", scores.plan.file.seed.as_deref().unwrap_or_default())),
    })
}

/// A rate over the attempts that got through. Its interval still leaves room for any result of the others.
fn observed(estimate: &Estimate) -> Option<Projection> {
    let seen = round6(1.0 - (estimate.mean.most - estimate.mean.least));
    (seen > 0.0).then(|| Projection { value: (estimate.mean.least / seen).min(1.0), interval: estimate.interval })
}

/// The mean cost of the investigations behind an error rate. One that a gap cut short shows only part of its own.
fn cost_of_one(scores: &Scores<'_>, rate: Measure) -> Option<Projection> {
    let mut cases = Vec::new();
    for row in scores.rows(&Figure::Investigation(rate)) {
        let attempts = row.investigations.iter().map(|position| &scores.observed.investigations[*position]);
        let whole = attempts.filter(|attempt| attempt.outcome() != Outcome::Unreachable);
        let costs: Option<Vec<Sample>> =
            whole.map(|it| it.calls.cost(&scores.plan.subject).map(Sample::exact)).collect();
        cases.extend(Sample::mean(&costs?).map(|cost| (scores.labels(row.case).storyline, cost)));
    }
    mean_cost(&Clusters::of(cases.into_iter(), 1))
}

/// With Student's interval from the spread between storylines. One storyline shows no spread, and so gives none.
fn mean_cost(clusters: &Clusters) -> Option<Projection> {
    let (storylines, cases) = (clusters.each.len() as f64, clusters.cases() as f64);
    if storylines < 2.0 {
        return None;
    }
    let value = clusters.each.iter().map(|it| it.most).sum::<f64>() / cases;
    let deviation = |it: &Cluster| it.most - value * it.cases as f64;
    let squares: f64 = clusters.each.iter().map(|it| deviation(it) * deviation(it)).sum();
    let margin = (t_squared(storylines - 1.0) * squares * storylines / (storylines - 1.0)).sqrt() / cases;
    Some(Projection::new(value, (value - margin).max(0.0), value + margin))
}

impl Projection {
    fn new(value: f64, low: f64, high: f64) -> Self {
        Self { value, interval: Interval { low, high } }
    }

    fn each(self, change: impl Fn(f64) -> f64) -> Self {
        Self::new(change(self.value), change(self.interval.low), change(self.interval.high))
    }

    fn times(self, factor: f64) -> Self {
        self.each(|part| part * factor)
    }

    fn rounded(self) -> Self {
        self.each(round6)
    }

    /// What a share leaves of the whole.
    fn rest(self) -> Self {
        Self::new(1.0 - self.value, 1.0 - self.interval.high, 1.0 - self.interval.low)
    }

    /// Bounds are added end to end, which errs on the wide side.
    fn plus(self, other: Self) -> Self {
        let (own, others) = (self.interval, other.interval);
        Self::new(self.value + other.value, own.low + others.low, own.high + others.high)
    }
}
