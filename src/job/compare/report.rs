//! What the comparison's template shows.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{ComparedSubject, Comparison, Disagreement, ErrorRate, Pair, Ranking, wording};
use crate::base::error::{Error, Result};
use crate::base::json::pretty_json;
use crate::job::verify::verified::VerifiedPackage;
use crate::model::plan::style::Style;
use crate::protocol::reply::Outcome;
use crate::report::derived::{Kind, Report, shortfall};
use crate::report::wording::{change, drawn, fine_change_range, listed, value};
use crate::rules::series::contrast::Conclusion;
use crate::rules::series::scorecard::{ERROR_RATES, Metric};

/// The rest are in comparison.json.
const MOST_DISAGREEMENTS: usize = 20;
/// In half-ems. The list of packages has the names at greater length.
const LONGEST_NAME: usize = 44;

impl Comparison {
    /// The style of the first package with a marking, or else of the first. `is_marked` if the user gives another.
    pub(crate) fn style(packages: &[VerifiedPackage], is_marked: bool) -> Result<Style> {
        let markings: IndexSet<&str> =
            packages.iter().filter_map(|it| it.plan.file.report.marking.as_deref()).collect();
        if markings.len() > 1 && !is_marked {
            let cause = format!("the packages have different handling markings: {}", listed(&Vec::from_iter(markings)));
            return Err(Error::input(cause).remedy("give the one for this report with --marking"));
        }
        let marked = packages.iter().find(|evidence| evidence.plan.file.report.marking.is_some());
        Ok(marked.unwrap_or(&packages[0]).plan.style.clone())
    }

    /// Shortens the names in a text, and not what it says of them. A shortened name gets its letter, to tell it apart.
    fn with_short_names(&self, text: &str, style: &Style) -> String {
        let mut longest_first: Vec<&ComparedSubject> = self.subjects.iter().collect();
        longest_first.sort_by_key(|entrant| std::cmp::Reverse(entrant.name.len()));
        longest_first.into_iter().fold(text.to_owned(), |text, ComparedSubject { name, label, .. }| {
            let short = style.shorten(name, LONGEST_NAME);
            if short == *name { text } else { text.replace(name, &format!("{short} ({label})")) }
        })
    }

    pub(crate) fn report(&self, packages: &[VerifiedPackage], is_trusted: bool, style: Style) -> Report {
        let short = |text: &String| self.with_short_names(text, &style);
        let (order, file) = (self.order(), &packages[0].plan.file);
        let is_one_buyer = packages.iter().all(|other| other.plan.file.organization == file.organization);
        let recommendation = self.recommendation.as_ref().map(|it| {
            json!({"is_given": it.subject.is_some(), "headline": short(&it.headline()), "reason": short(&it.reason)})
        });
        let widest = self.disagreements.iter().take(MOST_DISAGREEMENTS);
        let model = json!({
            "organization": file.organization.as_ref().filter(|_| is_one_buyer).map(|name| style.shorten(name, 100)),
            "form": (!self.by.is_of_hunts()).then_some(file.form()),
            "headline": short(&wording::headline(self)),
            "recommendation": recommendation,
            "column": wording::column(&self.by),
            "cautions": wording::cautions(self).iter().map(short).collect::<Value>(),
            "subjects": order.iter().map(|side| self.subject_row(*side, &style)).collect::<Vec<_>>(),
            "ranking": self.ranking(&self.ranking),
            "expert": self.expert.as_ref().map(|expert| self.ranking(&expert.ranking)),
            "rates": self.other_error_rates().map(|rate| self.error_rate(rate)).collect::<Vec<_>>(),
            "others": self.others.iter().map(|ranking| self.ranking(ranking)).collect::<Vec<_>>(),
            "not_compared": self.not_compared.iter().map(|each| json!([style.shorten(&each.figure.to_string(), 60), short(&each.reason)])).collect::<Value>(),
            "is_of_verdicts": *self.by.of_every_level() == Metric::WrongVerdicts,
            "disagreed": self.disagreements.len(),
            "disagreements": style.shorten_all(widest.map(|each| self.disagreement(each)).collect(), 60),
            "is_trusted": is_trusted,
        });
        Report {
            kind: Kind::Comparison,
            data: pretty_json(self),
            model: style.shorten_all(model, 1000),
            style,
            files: Vec::new(),
        }
    }

    fn subject_row(&self, side: usize, style: &Style) -> Value {
        let (entrant, effort) = (&self.subjects[side], &self.subjects[side].effort);
        let mut row = json!(entrant);
        row["rank"] = wording::rank(entrant.rank).into();
        row["expert_rank"] = self.expert.as_ref().map(|expert| wording::rank(expert.ranks[side])).into();
        row["short"] = style.shorten(&entrant.name, LONGEST_NAME).into();
        let failed = effort.outcomes.iter().filter(|(outcome, _)| **outcome != Outcome::Answered);
        row["unanswered"] = failed.map(|(_, attempts)| attempts).sum::<usize>().into();
        row["shortfall"] = shortfall(&entrant.gates).map(|text| style.shorten(&text, 150)).into();
        row["ended"] = entrant.ended.date_naive().to_string().into();
        row["workload"] = json!(entrant.workload_row());
        row["times"] = json!([effort.median_seconds, effort.p95_seconds].map(wording::seconds));
        let costs = [effort.cost, effort.cost_per_attempt, effort.cost_per_right_verdict];
        row["costs"] = json!(costs.map(|cost| wording::cost(effort, cost)));
        row
    }

    fn error_rate(&self, rate: &ErrorRate) -> Value {
        let shown = |side: usize| rate.scores[side].as_ref().map(|it| drawn(rate.figure.like(), it.value, it.interval));
        let scores: Vec<Option<Value>> = self.order().into_iter().map(shown).collect();
        json!({"column": wording::column(&rate.figure), "is_shared": rate.shared, "scores": scores})
    }

    fn ranking(&self, ranking: &Ranking) -> Value {
        let (metric, figure) = (&ranking.figure, ranking.figure.like());
        let pair = |Pair { subject, against, difference }: &Pair| {
            json!({
                "labels": [self.subjects[*subject].label, self.subjects[*against].label],
                "is_settled": difference.finding != Conclusion::CannotTell,
                "finding": difference.finding,
                "words": wording::finding(metric, difference),
                "text": change(figure, difference.value),
                "range": fine_change_range(figure, difference.adjusted),
                "value": difference.value,
                "low": difference.adjusted.low,
                "high": difference.adjusted.high,
            })
        };
        let standing = |side: usize| drawn(figure, ranking.scores[side].value, ranking.scores[side].interval);
        json!({
            "figure": metric,
            "meaning": metric.meaning(),
            "lower_is_better": figure.lower_is_better(),
            "cases": ranking.cases,
            "scores": self.order().into_iter().map(standing).collect::<Vec<_>>(),
            "pairs": ranking.pairs.iter().map(pair).collect::<Vec<_>>(),
        })
    }

    fn disagreement(&self, case: &Disagreement) -> Value {
        let by = self.by.of_every_level();
        let is_of_verdicts = *by == Metric::WrongVerdicts || ERROR_RATES.contains(by);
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
