//! Ranks the subjects of verified packages, on the cases and terms that they all share.

mod effort;
mod recommendation;
mod report;
mod stated;
pub(crate) mod wording;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::verify::verified::VerifiedPackage;
use crate::base::error::{Error, Result};
use crate::evidence::signing::certificate::Identity;
use crate::model::case::Labeller;
use crate::model::estimate::Sample;
use crate::model::gate::Use;
use crate::model::results::gates::{GateResult, Verdict};
use crate::model::results::summary::SubjectSummary;
use crate::model::results::workload::WorkloadResult;
use crate::model::results::{Results, Revision};
use crate::model::rules::Rules;
use crate::report::workload::in_a_row;
use crate::rules::figures::Scores;
use crate::rules::series::contrast::{Conclusion, Difference};
use crate::rules::series::pairing::{Matched, Pairing, Side};
use crate::rules::series::scorecard::{ERROR_RATES, Metric, Scorecard};
use crate::rules::statistics::{MeanScore, round6};
use effort::Effort;
use recommendation::Recommendation;

/// More would not fit the report's tables, and would leave each pair too little of the 5% risk.
pub(crate) const MOST_PACKAGES: usize = 8;

/// `comparison.json`. It holds no path and no time of its own, so the same packages give the same bytes.
#[derive(Serialize)]
pub(crate) struct Comparison {
    format: u32,
    /// The first release wrote neither this nor `error_rates`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recommendation: Option<Recommendation>,
    /// The one figure that ranks.
    pub(crate) by: Metric,
    /// In the order given. Every list of values below follows it.
    pub(crate) subjects: Vec<ComparedSubject>,
    pub(crate) shared_cases: usize,
    /// Those among them that are the same incident under another nonce.
    renewed_cases: usize,
    /// Cases whose id every package has, and whose content or key differs.
    same_id_only: usize,
    /// Whether the ranking leaves generated cases out, since the packages drew different ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    other_draws: bool,
    pub(crate) ranking: Ranking,
    /// Misses, and then false alarms.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) error_rates: Vec<ErrorRate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) expert: Option<ExpertRanking>,
    /// They explain the ranking, and are judged together as a family of their own.
    pub(crate) others: Vec<Ranking>,
    pub(crate) not_compared: Vec<NotCompared>,
    pub(crate) disagreements: Vec<Disagreement>,
}

#[derive(Serialize)]
pub(crate) struct ComparedSubject {
    pub(crate) label: char,
    /// Its name in a sentence, which no other has.
    pub(crate) name: String,
    subject: SubjectSummary,
    /// The best and the worst place that the findings leave open, from 1.
    pub(crate) rank: [usize; 2],
    /// Its own run's, on all of that run's cases.
    pub(crate) verdict: Verdict,
    /// Set if the verdict and the scores here are not those that the package states.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) newer_rules: Option<Revision>,
    pub(crate) intended_use: Use,
    custom_gates: bool,
    /// Whether they ask for less than the use's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    weaker_gates: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stopped_early: bool,
    /// Its cases that not every package has.
    left_out: usize,
    pub(crate) effort: Effort,
    /// Its own run's. Left out unless every plan gives the same workload.
    #[serde(skip_serializing_if = "Option::is_none")]
    workload: Option<WorkloadResult>,
    package: String,
    plan_digest: String,
    head: String,
    signer: Identity,
    ended: DateTime<Utc>,
    trials: u32,
    overridden: Vec<&'static str>,
    #[serde(skip)]
    rules: Rules,
    #[serde(skip)]
    lacks_logs: bool,
    #[serde(skip)]
    has_model_labels: bool,
    /// Those behind `verdict`.
    #[serde(skip)]
    gates: Vec<GateResult>,
}

/// A buyer needs each subject's, even where they cannot be compared.
#[derive(Serialize)]
pub(crate) struct ErrorRate {
    pub(crate) figure: Metric,
    /// Whether they are of the same cases. Otherwise each is of its own run's.
    shared: bool,
    pub(crate) scores: Vec<Option<MeanScore>>,
}

/// All subjects on one figure.
#[derive(Serialize)]
pub(crate) struct Ranking {
    pub(crate) figure: Metric,
    pub(crate) cases: usize,
    pub(crate) scores: Vec<MeanScore>,
    /// Each pair once, the one that is ahead in the ranking first.
    pub(crate) pairs: Vec<Pair>,
}

/// The ranking's figure on the `expert` cases alone, which part subjects that get the others right.
#[derive(Serialize)]
pub(crate) struct ExpertRanking {
    #[serde(flatten)]
    pub(crate) ranking: Ranking,
    /// Each subject's best and worst place.
    pub(crate) ranks: Vec<[usize; 2]>,
}

#[derive(Serialize)]
pub(crate) struct Pair {
    /// This and `against` are positions among the subjects.
    pub(crate) subject: usize,
    pub(crate) against: usize,
    #[serde(flatten)]
    pub(crate) difference: Difference,
}

#[derive(Serialize)]
pub(crate) struct NotCompared {
    pub(crate) figure: Metric,
    pub(crate) reason: String,
}

/// A case on which the ranking's figure differs.
#[derive(Serialize)]
pub(crate) struct Disagreement {
    /// Its id in the first package.
    case: String,
    storyline: Option<String>,
    /// None for a hunt.
    malicious: Option<bool>,
    /// None where a gap hides it.
    values: Vec<Option<f64>>,
}

impl Comparison {
    pub(crate) fn of(packages: &[VerifiedPackage], by: Option<Metric>) -> Result<Self> {
        let names = names(packages)?;
        if let Some(side) = packages.iter().position(|package| package.results.rerun_of.is_some()) {
            let cause = format!("package {} is a rerun of failures, and its cases are no fair sample", side + 1);
            return Err(Error::input(cause).remedy("compare whole runs; `huntproof diff` lists the cases that flipped"));
        }
        let scores: Vec<Scores<'_>> = packages.iter().map(VerifiedPackage::revised_scores).collect::<Result<_>>()?;
        let cards: Vec<Scorecard> = scores.iter().map(|scores| Scorecard::of(scores, by.as_ref())).collect();
        let pairing = Pairing::of(names.iter().cloned().zip(&cards).map(|(name, card)| Side { name, card }).collect());
        let metrics: indexmap::IndexSet<&Metric> = cards.iter().flat_map(|card| card.scores.keys()).collect();
        let by = by.unwrap_or_else(|| usual_metric(&cards, &metrics));
        let (mut comparable, mut not_compared) = (Vec::new(), Vec::new());
        for &metric in metrics.iter().filter(|metric| ***metric != by) {
            match pairing.matched(metric) {
                Ok(matched) => comparable.push((metric, matched)),
                Err(reason) => not_compared.push(NotCompared { figure: metric.clone(), reason }),
            }
        }
        let matched =
            pairing.matched(&by).map_err(|reason| refusal(&by, &reason, comparable.first().map(|each| each.0)))?;
        let pairs = pairs_in_order(&by, &matched);
        let ranking = Ranking::of(&by, &matched, &pairs, pairs.len());
        let on_expert = Some(Metric::Expert(Box::new(by.of_every_level().clone()))).filter(|metric| *metric != by);
        let expert = on_expert.and_then(|metric| {
            let ranking = Ranking::of(&metric, &pairing.matched(&metric).ok()?, &pairs, pairs.len());
            Some(ExpertRanking { ranks: (0..cards.len()).map(|side| ranking.rank_of(side)).collect(), ranking })
        });
        let among = pairs.len() * comparable.len();
        let is_one_workload = packages.iter().all(|it| it.plan.file.workload == packages[0].plan.file.workload);
        let entrant = |(side, (evidence, name)): (usize, (&VerifiedPackage, &String))| {
            let ids = matched.cases.iter().map(|case| cards[side].cases[case[side]].id.as_str()).collect();
            let (results, left_out) = (&evidence.results, cards[side].cases.len() - pairing.shared.len());
            ComparedSubject {
                label: label(side),
                name: name.clone(),
                subject: results.subject.clone(),
                rank: ranking.rank_of(side),
                verdict: results.revision.as_ref().map_or(results.verdict, |revision| revision.verdict),
                newer_rules: results.revision.clone(),
                intended_use: results.intended_use,
                custom_gates: results.custom_gates,
                weaker_gates: results.standard().is_weaker,
                stopped_early: results.stopped_early.is_some(),
                left_out,
                effort: Effort::of(&scores[side], &by, &ids),
                package: evidence.package.digest(),
                plan_digest: results.plan_digest.clone(),
                head: results.ledger.head.clone(),
                signer: evidence.signer.clone(),
                ended: results.ended,
                trials: results.run.trials,
                overridden: evidence.plan.mappings.overridden.clone(),
                rules: results.rules,
                lacks_logs: results.suite.without_logs > 0,
                has_model_labels: results.suite.sources.iter().any(|it| it.source.labelled_by == Some(Labeller::Model)),
                workload: results.workload.clone().filter(|_| is_one_workload),
                gates: current_gates(results),
            }
        };
        let is_renewed =
            |case: &&Vec<usize>| pairing.prints(case).any(|print| print.content != cards[0].cases[case[0]].content);
        let comparison = Self {
            format: 1,
            recommendation: None,
            error_rates: ERROR_RATES.into_iter().map(|rate| ErrorRate::of(rate, &pairing, &cards)).collect(),
            subjects: packages.iter().zip(&names).enumerate().map(entrant).collect(),
            shared_cases: pairing.shared.len(),
            renewed_cases: pairing.shared.iter().filter(is_renewed).count(),
            same_id_only: same_id_only(&cards, &pairing),
            others: comparable.iter().map(|(metric, matched)| Ranking::of(metric, matched, &pairs, among)).collect(),
            disagreements: disagreements(&packages[0], &cards[0], &matched),
            not_compared,
            other_draws: pairing.has_other_draws(&by),
            ranking,
            expert,
            by,
        };
        Ok(Self { recommendation: Some(Recommendation::of(&comparison, &scores)), ..comparison })
    }

    /// Without what the first release did not write. Only packages under its rules can be in a comparison of its making.
    pub(crate) fn into_first_released(self) -> Self {
        match self.subjects.iter().all(|subject| subject.rules == Rules::One) {
            true => Self { recommendation: None, error_rates: Vec::new(), ..self },
            false => self,
        }
    }

    /// Positions among the subjects, the best score first.
    pub(crate) fn order(&self) -> Vec<usize> {
        let first = self.ranking.pairs[0].subject;
        let rest = self.ranking.pairs.iter().filter(|pair| pair.subject == first).map(|pair| pair.against);
        std::iter::once(first).chain(rest).collect()
    }

    /// Less one that is the ranking's own figure.
    pub(crate) fn other_error_rates(&self) -> impl Iterator<Item = &ErrorRate> {
        self.error_rates.iter().filter(|rate| rate.figure != self.by)
    }

    /// Where a subject that is ahead is the worse on misses or false alarms. A warning needs no allowance for chance.
    pub(crate) fn trade_offs(&self) -> impl Iterator<Item = (&Metric, &Pair)> {
        let rates = self.others.iter().filter(|contest| ERROR_RATES.contains(&contest.figure));
        let pairs = rates.flat_map(|contest| contest.pairs.iter().map(|pair| (&contest.figure, pair)));
        pairs.filter(|(_, pair)| pair.difference.interval.low > 0.0)
    }
}

impl ComparedSubject {
    pub(crate) fn workload_row(&self) -> Option<[Option<[String; 2]>; 3]> {
        Some(in_a_row(self.workload.as_ref()?, self.effort.currency.as_deref()))
    }
}

impl ErrorRate {
    fn of(figure: Metric, pairing: &Pairing<'_>, cards: &[Scorecard]) -> Self {
        let matched = pairing.matched(&figure).ok();
        let score = |side: usize| matched.as_ref().map_or_else(|| cards[side].mean(&figure), |it| it.mean(side));
        let scores = (0..cards.len()).map(score).collect();
        Self { figure, shared: matched.is_some(), scores }
    }
}

/// As this release's rules judge them.
fn current_gates(results: &Results) -> Vec<GateResult> {
    let revised = |gate: &GateResult| {
        let mut changed = results.revision.iter().flat_map(|revision| &revision.gates);
        changed.find(|now| now.figure == gate.figure && now.limit == gate.limit).unwrap_or(gate).clone()
    };
    results.gates.iter().map(revised).collect()
}

fn label(side: usize) -> char {
    char::from(b'A' + side as u8)
}

fn names(packages: &[VerifiedPackage]) -> Result<Vec<String>> {
    let plain: Vec<String> = packages.iter().map(|evidence| evidence.results.subject.full_name()).collect();
    let name = |(side, name): (usize, &String)| {
        let head = &packages[side].results.ledger.head;
        if let Some(earlier) = packages[..side].iter().position(|other| other.results.ledger.head == *head) {
            let cause = format!("packages {} and {} hold the same run", earlier + 1, side + 1);
            return Err(Error::input(cause).remedy("name each run once"));
        }
        let is_shared = plain.iter().filter(|other| *other == name).count() > 1;
        Ok(if is_shared { format!("{name} ({})", label(side)) } else { name.clone() })
    };
    plain.iter().enumerate().map(name).collect()
}

/// Verdicts, if all ran investigations: when those cannot be compared, short tasks do not quietly take their place.
fn usual_metric(cards: &[Scorecard], metrics: &indexmap::IndexSet<&Metric>) -> Metric {
    let is_in_all = |metric: &&&Metric| cards.iter().all(|card| card.scores.contains_key(**metric));
    metrics.iter().find(is_in_all).or(metrics.first()).map_or(Metric::WrongVerdicts, |metric| (*metric).clone())
}

fn refusal(by: &Metric, reason: &str, comparable: Option<&Metric>) -> Error {
    let remedy = "run every subject from one plan, with the same `seed` and `nonce`, changing only `subject`";
    let error = Error::input(format!("these packages cannot be ranked on {by}, since {reason}")).remedy(remedy);
    match comparable {
        Some(metric) => error.also(format!("They can be ranked on something else, such as with `--by {metric}`.")),
        None => error,
    }
}

fn pairs_in_order(by: &Metric, matched: &Matched<'_>) -> Vec<(usize, usize)> {
    let sign = if by.like().lower_is_better() { 1.0 } else { -1.0 };
    let values: Vec<f64> =
        matched.samples.iter().filter_map(|samples| Some(sign * MeanScore::of(samples)?.value)).collect();
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|one, other| values[*one].total_cmp(&values[*other]));
    order.iter().enumerate().flat_map(|(place, one)| order[place + 1..].iter().map(|other| (*one, *other))).collect()
}

impl Ranking {
    fn of(metric: &Metric, matched: &Matched<'_>, pairs: &[(usize, usize)], among: usize) -> Self {
        let pair = |&(subject, against): &(usize, usize)| Pair {
            subject,
            against,
            difference: matched.contrast(subject, against).difference(among),
        };
        Self {
            figure: metric.clone(),
            cases: matched.cases.len(),
            scores: (0..matched.samples.len()).filter_map(|side| matched.mean(side)).collect(),
            pairs: pairs.iter().map(pair).collect(),
        }
    }

    fn rank_of(&self, side: usize) -> [usize; 2] {
        let (winners, losers): (Vec<usize>, Vec<usize>) = self.pairs.iter().filter_map(Pair::winner_and_loser).unzip();
        let times = |sides: &[usize]| sides.iter().filter(|each| **each == side).count();
        [1 + times(&losers), self.scores.len() - times(&winners)]
    }
}

impl Pair {
    fn winner_and_loser(&self) -> Option<(usize, usize)> {
        match self.difference.finding {
            Conclusion::Better => Some((self.subject, self.against)),
            Conclusion::Worse => Some((self.against, self.subject)),
            Conclusion::CannotTell => None,
        }
    }
}

fn same_id_only(cards: &[Scorecard], pairing: &Pairing<'_>) -> usize {
    use std::collections::HashSet;
    let paired: HashSet<&str> = pairing.shared.iter().map(|case| cards[0].cases[case[0]].id.as_str()).collect();
    let ids: Vec<HashSet<&str>> =
        cards.iter().map(|card| card.cases.iter().map(|case| case.id.as_str()).collect()).collect();
    ids[0].difference(&paired).filter(|id| ids.iter().all(|ids| ids.contains(*id))).count()
}

fn disagreements(first: &VerifiedPackage, card: &Scorecard, matched: &Matched<'_>) -> Vec<Disagreement> {
    let hunts = first.plan.hunts.iter().map(|case| (case.file.id.as_str(), (&case.file.storyline, None)));
    let investigations = first.plan.investigations.iter();
    let investigations =
        investigations.map(|case| (case.file.id.as_str(), (&case.file.storyline, Some(case.is_malicious()))));
    let about: std::collections::HashMap<&str, _> = hunts.chain(investigations).collect();
    let disagreement = |(row, case): (usize, &Vec<usize>)| {
        let known =
            |samples: &Vec<Sample>| (samples[row].least == samples[row].most).then(|| round6(samples[row].value));
        let values: Vec<Option<f64>> = matched.samples.iter().map(known).collect();
        let (id, seen) = (&card.cases[case[0]].id, values.iter().flatten());
        let spread = seen.clone().copied().fold(0.0, f64::max) - seen.copied().fold(1.0, f64::min);
        let (storyline, malicious) = about[id.as_str()];
        (spread > 0.0)
            .then(|| (spread, Disagreement { case: id.clone(), storyline: storyline.clone(), malicious, values }))
    };
    let mut found: Vec<_> = matched.cases.iter().enumerate().filter_map(disagreement).collect();
    found.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    found.into_iter().map(|(_, disagreement)| disagreement).collect()
}
