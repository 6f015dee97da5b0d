//! Sets runs side by side on the cases and terms that they share.

use std::collections::{HashMap, HashSet, VecDeque};

use super::contrast::{Contrast, Score};
use super::scorecard::{CaseDigest, Metric, Scorecard, Terms};
use crate::model::estimate::Sample;
use crate::model::figure::Figure;
use crate::model::measure::Measure;
use crate::protocol::tools::Form;
use crate::rules::statistics::MeanScore;

/// A run's scorecard, and its name in a sentence.
pub(crate) struct Side<'a> {
    pub(crate) name: String,
    pub(crate) card: &'a Scorecard,
}

pub(crate) struct Pairing<'a> {
    pub(super) sides: Vec<Side<'a>>,
    /// For each case that all sides have, its position on each.
    pub(crate) shared: Vec<Vec<usize>>,
}

/// One metric's shared cases.
pub(crate) struct Matched<'a> {
    /// For each case, its position on each side.
    pub(crate) cases: Vec<Vec<usize>>,
    /// By side, and then in the order of `cases`.
    pub(crate) samples: Vec<Vec<Sample>>,
    /// In the order of `cases`.
    storylines: Vec<Option<&'a str>>,
    /// Those of the side with the newest rules.
    terms: &'a Terms,
    lower_is_better: bool,
}

impl<'a> Pairing<'a> {
    pub(crate) fn of(sides: Vec<Side<'a>>) -> Self {
        let first = sides[0].card;
        let partners: Vec<Vec<Option<usize>>> = sides.iter().map(|side| partners(first, side.card)).collect();
        let on_all = |case: usize| partners.iter().map(|partners| partners[case]).collect::<Option<Vec<usize>>>();
        Self { shared: (0..first.cases.len()).filter_map(on_all).collect(), sides }
    }

    /// A shared case as each side has it.
    pub(crate) fn prints<'b>(&'b self, case: &'b [usize]) -> impl Iterator<Item = &'a CaseDigest> + 'b {
        self.sides.iter().zip(case).map(|(side, position)| &side.card.cases[*position])
    }

    /// Fails with the reason why the sides cannot be compared on this metric.
    pub(crate) fn matched(&self, metric: &Metric) -> Result<Matched<'a>, String> {
        self.require_comparable(metric)?;
        let samples_of = |case: &[usize]| {
            self.sides.iter().zip(case).map(|(side, at)| side.card.sample(metric, *at)).collect::<Option<Vec<_>>>()
        };
        let mut rows: Vec<_> = self.shared.iter().filter_map(|case| Some((case, samples_of(case)?))).collect();
        if rows.is_empty() {
            return Err(self.why_none_is_shared(metric));
        }
        // A scorecard under rules 1 has a score for each copy of a case.
        let mut seen = HashSet::new();
        rows.retain(|(case, _)| {
            let print = &self.sides[0].card.cases[case[0]];
            seen.insert(print.lineage.as_ref().unwrap_or(&print.content))
        });
        // Findings pass from task to task, so a task is not the same question among other tasks.
        rows.retain(|(case, _)| self.prints(case).all(|print| print.tasks == self.sides[0].card.cases[case[0]].tasks));
        if rows.is_empty() {
            return Err("the shared hunts ran with different tasks".to_owned());
        }
        let all_terms = self.sides.iter().map(|side| &side.card.terms);
        Ok(Matched {
            storylines: rows.iter().map(|(case, _)| self.prints(case).find_map(|it| it.storyline.as_deref())).collect(),
            terms: all_terms.max_by_key(|terms| terms.rules).unwrap_or(&self.sides[0].card.terms),
            cases: rows.iter().map(|(case, _)| (*case).clone()).collect(),
            samples: (0..self.sides.len()).map(|side| rows.iter().map(|(_, all)| all[side]).collect()).collect(),
            lower_is_better: metric.like().lower_is_better(),
        })
    }

    /// Whether every side has generated cases that count for the metric, and none of them is on all sides.
    pub(crate) fn has_other_draws(&self, metric: &Metric) -> bool {
        let counts = |card: &Scorecard, at: usize| card.cases[at].draw.is_some() && card.sample(metric, at).is_some();
        self.sides.iter().all(|Side { card, .. }| (0..card.cases.len()).any(|at| counts(card, at)))
            && !self.shared.iter().any(|case| counts(self.sides[0].card, case[0]))
    }

    fn why_none_is_shared(&self, metric: &Metric) -> String {
        if self.has_other_draws(metric) {
            return "their generated cases are not the same ones: another seed, nonce or setting draws every case afresh"
                .to_owned();
        }
        let first = &self.sides[0];
        match self.sides.iter().find(|side| partners(first.card, side.card).iter().all(Option::is_none)) {
            Some(side) => format!("{} and {} have no case with the same content and key", first.name, side.name),
            None => "no case that counts for it ran in all of them, with the same content and key".to_owned(),
        }
    }

    pub(super) fn require_comparable(&self, metric: &Metric) -> Result<(), String> {
        if let Some(side) = self.sides.iter().find(|side| !side.card.has(metric)) {
            return Err(format!("it was not assessed for {}", side.name));
        }
        let first = &self.sides[0];
        let is_one_rules = self.sides.iter().all(|side| side.card.terms.rules == first.card.terms.rules);
        let ours = terms_of(metric, &first.card.terms, is_one_rules);
        for side in &self.sides[1..] {
            let theirs = terms_of(metric, &side.card.terms, is_one_rules);
            if let Some(((what, one), (_, other))) = ours.iter().zip(&theirs).find(|(one, other)| one != other) {
                return Err(format!("{what}: {one} for {}, and {other} for {}", first.name, side.name));
            }
        }
        Ok(())
    }
}

/// The terms that bear on a metric, each with what to say if it differs.
fn terms_of(metric: &Metric, terms: &Terms, is_one_rules: bool) -> Vec<(&'static str, String)> {
    use Measure::{Consistency, Escalation, FalseAlarmRate, MissRate, Priority, Scope};
    let short = |digest: &str| digest.chars().take(12).collect::<String>();
    let (figure, is_hunt) = (metric.like(), metric.is_of_hunts());
    let is_any = |measures: &[Measure]| measures.iter().any(|measure| *figure == Figure::Investigation(*measure));
    let all = [
        (!is_hunt, "the forms of investigation differ", terms.form.to_string()),
        (true, "the scoring rules differ", terms.rules.comparable_since((!is_hunt).then_some(terms.form)).to_string()),
        (!is_hunt && terms.form == Form::Interactive, "the budgets of steps differ", terms.steps.to_string()),
        (is_any(&[Consistency]), "the numbers of trials differ", terms.trials.to_string()),
        (
            !is_any(&[MissRate, FalseAlarmRate, Priority, Scope, Escalation]),
            "the ATT&CK indexes differ",
            format!("{} ({})", terms.attack_version, short(&terms.attack)),
        ),
        (is_hunt, "the workflows differ", short(&terms.workflow)),
        // One digest covers all prompts, and between rules 1 and 2 only those of investigations changed.
        (!is_hunt || is_one_rules, "the prompts differ", short(&terms.prompts)),
        (
            matches!(figure, Figure::Hunt(strategy, _) if strategy.worked_examples() > 0),
            "the worked examples differ",
            short(&terms.examples),
        ),
    ];
    all.into_iter().filter(|(bears, ..)| *bears).map(|(_, what, value)| (what, value)).collect()
}

/// For each case of `first`, the position of the same case in `other`. No case is taken twice.
fn partners(first: &Scorecard, other: &Scorecard) -> Vec<Option<usize>> {
    // One nonce always gives the same names, so there a case with other bytes is another case.
    let is_renewed = first.terms.nonce != other.terms.nonce;
    let mut waiting: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (position, print) in other.cases.iter().enumerate() {
        let names = print.lineage.iter().filter(|_| is_renewed).chain([&print.content]);
        names.for_each(|name| waiting.entry(name).or_default().push_back(position));
    }
    let mut is_taken = vec![false; other.cases.len()];
    let partner = |print: &CaseDigest| {
        [&print.content].into_iter().chain(&print.lineage).find_map(|name| {
            let queue = waiting.get_mut(name.as_str())?;
            std::iter::from_fn(|| queue.pop_front()).find(|position| !std::mem::replace(&mut is_taken[*position], true))
        })
    };
    first.cases.iter().map(partner).collect()
}

impl<'a> Matched<'a> {
    fn scores(&self, side: usize) -> impl Iterator<Item = Score<'a>> {
        self.storylines.iter().copied().zip(self.samples[side].iter().copied())
    }

    pub(crate) fn mean(&self, side: usize) -> Option<MeanScore> {
        self.terms.mean(&Vec::from_iter(self.scores(side)))
    }

    /// The side `one` less the side `other`.
    pub(crate) fn contrast(&self, one: usize, other: usize) -> Contrast<'a> {
        let strata = self.scores(one).zip(self.scores(other)).map(|(one, other)| [vec![one], vec![other]]);
        Contrast { strata: strata.collect(), lower_is_better: self.lower_is_better }
    }
}
