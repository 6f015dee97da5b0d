//! Classifiers that learn verdicts from sets of tokens. They weigh the two verdicts alike.

use std::collections::{BTreeMap, BTreeSet};

pub type Tokens = BTreeSet<String>;

/// A token of fewer cases teaches nothing.
const FEWEST_CASES: f64 = 3.0;
const PASSES: usize = 20;
const PACE: f64 = 0.5;

/// A weight for each token that a case has, and one that every case gets.
pub struct Classifier {
    weights: BTreeMap<String, f64>,
    bias: f64,
}

/// How many benign cases and how many attacks there are, in all and with each token.
fn tally<'a>(cases: &'a [Tokens], labels: &[bool]) -> ([f64; 2], Vec<(&'a String, [f64; 2])>) {
    let (mut totals, mut counts) = ([0.0; 2], BTreeMap::<&String, [f64; 2]>::new());
    for (tokens, label) in cases.iter().zip(labels) {
        totals[usize::from(*label)] += 1.0;
        tokens.iter().for_each(|token| counts.entry(token).or_default()[usize::from(*label)] += 1.0);
    }
    (totals, counts.into_iter().filter(|(_, count)| count[0] + count[1] >= FEWEST_CASES).collect())
}

impl Classifier {
    /// Bernoulli naive Bayes on so many of the most telling tokens. The noise of the others would bury a few that leak.
    pub fn bayes(cases: &[Tokens], labels: &[bool], kept: usize) -> Self {
        let (totals, mut counts) = tally(cases, labels);
        // How many standard errors lie between a token's shares of the two classes, but for a constant.
        let contrast = |count: &[f64; 2]| {
            let share = (count[0] + count[1] + 1.0) / (totals[0] + totals[1] + 2.0);
            (count[1] / totals[1] - count[0] / totals[0]).abs() / (share * (1.0 - share)).sqrt()
        };
        counts.sort_by(|one, other| contrast(&other.1).total_cmp(&contrast(&one.1)));
        let mut classifier = Self { weights: BTreeMap::new(), bias: 0.0 };
        for (token, count) in counts.into_iter().take(kept) {
            let [benign, attack] = [0, 1].map(|class| (count[class] + 1.0) / (totals[class] + 2.0));
            let without = ((1.0 - attack) / (1.0 - benign)).ln();
            classifier.weights.insert(token.clone(), (attack / benign).ln() - without);
            classifier.bias += without;
        }
        classifier
    }

    /// Logistic regression on all tokens, which adds up many weak leaks.
    pub fn logistic(cases: &[Tokens], labels: &[bool]) -> Self {
        let (totals, counts) = tally(cases, labels);
        let position = |token: &String| counts.binary_search_by_key(&token, |(known, _)| known).ok();
        let cases = Vec::from_iter(cases.iter().map(|tokens| Vec::from_iter(tokens.iter().filter_map(position))));
        let (mut weights, mut bias) = (vec![0.0; counts.len()], 0.0);
        for pass in 1..=PASSES {
            for (tokens, label) in cases.iter().zip(labels) {
                let odds: f64 = bias + tokens.iter().map(|token| weights[*token]).sum::<f64>();
                let error = f64::from(*label) - 1.0 / (1.0 + (-odds).exp());
                let importance = labels.len() as f64 / totals[usize::from(*label)];
                let step = PACE * error * importance / (tokens.len() + 1) as f64 / (pass as f64).sqrt();
                tokens.iter().for_each(|token| weights[*token] += step);
                bias += step;
            }
        }
        Self { weights: counts.iter().map(|(token, _)| (*token).clone()).zip(weights).collect(), bias }
    }

    pub fn says_attack(&self, tokens: &Tokens) -> bool {
        self.bias + tokens.iter().filter_map(|token| self.weights.get(token)).sum::<f64>() > 0.0
    }
}

/// The mean of the shares of attacks and of benign cases that were called rightly. Each pair is a truth and a call.
pub fn balanced_accuracy(calls: &[(bool, bool)]) -> f64 {
    let right = |class: bool| {
        let of_class = calls.iter().filter(|(truth, _)| *truth == class);
        of_class.clone().filter(|(_, call)| *call == class).count() as f64 / of_class.count() as f64
    };
    (right(true) + right(false)) / 2.0
}
