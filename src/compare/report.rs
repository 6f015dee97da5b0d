//! What the comparison's template shows.

use serde_json::{Value, json};

use super::{Comparison, Contest, Disagreement, Pair, wording};
use crate::assess::pairing::Finding;
use crate::assess::scorecard::{ERROR_RATES, Metric};
use crate::derived::{Kind, Report};
use crate::output::pretty_json;
use crate::render::wording::{change, change_range, drawn, unanswered, value};
use crate::verify::Evidence;

/// The rest are in comparison.json.
const MOST_DISAGREEMENTS: usize = 40;

impl Comparison {
    pub(crate) fn report(&self, packages: &[Evidence], is_trusted: bool) -> Report {
        let (order, file) = (self.order(), &packages[0].plan.file);
        let is_one_buyer = packages.iter().all(|other| other.plan.file.organization == file.organization);
        let rates = self.others.iter().filter(|contest| ERROR_RATES.contains(&contest.figure));
        let listed = self.disagreements.iter().take(MOST_DISAGREEMENTS);
        let model = json!({
            "organization": file.organization.as_ref().filter(|_| is_one_buyer),
            "form": (!self.by.is_of_hunts()).then_some(file.form()),
            "headline": wording::headline(self),
            "is_decided": self.subjects[order[0]].rank == [1, 1] && self.trade_offs().next().is_none(),
            "cautions": wording::cautions(self),
            "subjects": order.iter().map(|side| self.subject_row(*side)).collect::<Vec<_>>(),
            "ranking": self.contest(&self.ranking),
            "rates": rates.map(|contest| self.contest(contest)).collect::<Vec<_>>(),
            "others": self.others.iter().map(|contest| self.contest(contest)).collect::<Vec<_>>(),
            "not_compared": self.not_compared,
            "disagreed": self.disagreements.len(),
            "disagreements": listed.map(|each| self.disagreement(each)).collect::<Vec<_>>(),
            "is_trusted": is_trusted,
        });
        Report { kind: Kind::Comparison, data: pretty_json(self), model, files: Vec::new() }
    }

    fn subject_row(&self, side: usize) -> Value {
        let (entrant, effort) = (&self.subjects[side], &self.subjects[side].effort);
        let mut row = json!(entrant);
        row["rank"] = wording::rank(entrant).into();
        row["unanswered"] = unanswered(&effort.outcomes).into();
        row["ended"] = entrant.ended.date_naive().to_string().into();
        row["times"] = json!([effort.median_seconds, effort.p95_seconds].map(wording::seconds));
        row["costs"] = json!([effort.cost, effort.cost_per_attempt, effort.cost_per_right_verdict].map(wording::cost));
        row
    }

    fn contest(&self, contest: &Contest) -> Value {
        let (metric, figure) = (&contest.figure, contest.figure.like());
        let pair = |Pair { subject, against, difference }: &Pair| {
            json!({
                "labels": [self.subjects[*subject].label, self.subjects[*against].label],
                "names": [self.subjects[*subject].name, self.subjects[*against].name],
                "is_settled": difference.finding != Finding::CannotTell,
                "finding": difference.finding,
                "words": wording::finding(metric, difference),
                "text": change(figure, difference.value),
                "alone": change_range(figure, difference.interval),
                "range": change_range(figure, difference.adjusted),
                "value": difference.value,
                "low": difference.adjusted.low,
                "high": difference.adjusted.high,
            })
        };
        let standing = |side: usize| drawn(figure, contest.scores[side].value, contest.scores[side].interval);
        json!({
            "figure": metric,
            "meaning": metric.meaning(),
            "lower_is_better": figure.lower_is_better(),
            "cases": contest.cases,
            "scores": self.order().into_iter().map(standing).collect::<Vec<_>>(),
            "pairs": contest.pairs.iter().map(pair).collect::<Vec<_>>(),
        })
    }

    fn disagreement(&self, case: &Disagreement) -> Value {
        let is_of_verdicts = self.by == Metric::WrongVerdicts || ERROR_RATES.contains(&self.by);
        let cell = |side: usize| match (case.values[side], is_of_verdicts) {
            (None, _) => "gap".to_owned(),
            (Some(0.0), true) => "right".to_owned(),
            (Some(1.0), true) => if case.malicious == Some(true) { "missed" } else { "not cleared" }.to_owned(),
            (Some(share), true) => format!("{} wrong", value(self.by.like(), share)),
            (Some(score), false) => value(self.by.like(), score),
        };
        json!({
            "case": case.case,
            "storyline": case.storyline,
            "truth": case.malicious.map(|malicious| if malicious { "malicious" } else { "benign" }),
            "cells": self.order().into_iter().map(cell).collect::<Vec<_>>(),
        })
    }
}
