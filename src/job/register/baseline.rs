//! Sets a run against the baseline.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde::Serialize;

use super::entry::Sealed;
use crate::base::words::words;
use crate::report::wording::{change, change_range, count};
use crate::rules::series::contrast::{Conclusion, Contrast, Difference};
use crate::rules::series::pairing::{Pairing, Side};
use crate::rules::series::scorecard::{CaseDigest, ERROR_RATES, Metric, Scorecard};

#[derive(Serialize)]
pub(crate) struct Against {
    pub(crate) baseline: usize,
    pub(crate) figures: Vec<Shift>,
}

/// The run less the baseline, on one figure.
#[derive(Serialize)]
pub(crate) struct Shift {
    pub(crate) figure: Metric,
    pub(crate) movement: Movement,
    pub(crate) difference: Option<Difference>,
    pub(crate) finding: String,
}

words! {
    Movement {
        Regressed = "regressed",
        Improved = "improved",
        NoneShown = "none-shown",
        /// The run could hide a regression.
        Unchecked = "unchecked",
    }
}

/// The figures that decide: the two error rates, the hunt, and whatever is gated. More would only raise false alarms.
pub(super) fn watched<'a>(runs: impl Iterator<Item = &'a Sealed>) -> IndexSet<Metric> {
    let of_run = |run: &'a Sealed| {
        let scores = &run.scorecard.scores;
        let hunt = scores.keys().find(|metric| metric.is_of_hunts()).cloned();
        let gated = run.gates.iter().filter_map(|gate| Metric::of(&gate.figure));
        ERROR_RATES.into_iter().chain(hunt).chain(gated).filter(|metric| scores.contains_key(metric))
    };
    runs.flat_map(of_run).collect()
}

pub(super) fn contrast<'a>(run: &'a Sealed, earlier: &'a Sealed, metric: &Metric) -> Result<Contrast<'a>, String> {
    let sides = [run, earlier].map(|each| Side { name: format!("run {}", each.run), card: &each.scorecard });
    Pairing::of(sides.into()).across_draws(metric)
}

/// The cases that count for the figure.
pub(super) fn cases(run: &Sealed, metric: &Metric) -> usize {
    run.scorecard.scores.get(metric).map_or(0, |marks| marks.iter().flatten().count())
}

/// The positions of the earlier cases that the later card lacks. Hunts, or investigations, that are all new are a fresh
/// suite, which leaves nothing out. A generated case is not lacking if the later run drew from its storyline's library,
/// or for a private one from that very storyline.
pub(super) fn left_out(earlier: &Scorecard, later: &Scorecard) -> Vec<usize> {
    fn source(case: &CaseDigest) -> (bool, Option<&String>) {
        (case.tasks.is_some(), case.storyline.as_ref().filter(|_| case.private))
    }
    let pairing = Pairing::of([earlier, later].map(|card| Side { name: String::new(), card }).into());
    let drawn: HashSet<_> = later.cases.iter().filter(|case| case.draw.is_some()).map(source).collect();
    // The first generator's cases cannot be made again, and its entries know them only by their having a lineage.
    let is_generated = |case: &CaseDigest| match earlier.terms.rules.takes_each_seed_once() {
        true => case.draw.is_some(),
        false => case.lineage.is_some(),
    };
    let is_drawn_again =
        |case: &usize| is_generated(&earlier.cases[*case]) && drawn.contains(&source(&earlier.cases[*case]));
    let is_hunt = |case: usize| earlier.cases[case].tasks.is_some();
    let again: HashSet<usize> =
        pairing.shared.iter().map(|case| case[0]).chain((0..earlier.cases.len()).filter(is_drawn_again)).collect();
    let kinds: HashSet<bool> = again.iter().map(|case| is_hunt(*case)).collect();
    (0..earlier.cases.len()).filter(|case| !again.contains(case) && kinds.contains(&is_hunt(*case))).collect()
}

impl Against {
    pub(super) fn of(run: &Sealed, baseline: &Sealed) -> Self {
        let figures = watched([baseline, run].into_iter()).into_iter().map(|metric| Shift::of(run, baseline, metric));
        Self { baseline: baseline.run, figures: figures.collect() }
    }

    pub(crate) fn with(&self, movement: Movement) -> impl Iterator<Item = &Shift> {
        self.figures.iter().filter(move |shift| shift.movement == movement)
    }

    pub(super) fn is_paired(&self) -> bool {
        self.figures.iter().any(|shift| shift.movement != Movement::Unchecked)
    }
}

impl Shift {
    fn of(run: &Sealed, baseline: &Sealed, figure: Metric) -> Self {
        let contrast = match contrast(run, baseline, &figure) {
            Ok(contrast) => contrast,
            Err(finding) => return Self { figure, movement: Movement::Unchecked, difference: None, finding },
        };
        let (difference, all) = (contrast.difference(1), cases(baseline, &figure));
        let (value, range) =
            (change(figure.like(), difference.value), change_range(figure.like(), difference.interval));
        let measured = format!("{value} ({range}) over {}", count(difference.cases, "case"));
        let (movement, finding) = match difference.finding {
            Conclusion::Worse => (Movement::Regressed, measured),
            _ if 2 * difference.cases < all => (
                Movement::Unchecked,
                format!("only {} of the baseline's {all} cases could be paired", difference.cases),
            ),
            Conclusion::Better => (Movement::Improved, measured),
            Conclusion::CannotTell => match contrast.with_gaps_as_failures().difference(1).finding {
                Conclusion::Worse => (Movement::Unchecked, format!("gaps may hide a regression: {measured}")),
                Conclusion::Better | Conclusion::CannotTell => (Movement::NoneShown, measured),
            },
        };
        Self { figure, movement, difference: Some(difference), finding }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each letter is the content of a case.
    fn card(cases: &str, misses: Value) -> Scorecard {
        let terms = json!({
            "rules": 1, "form": "whole", "steps": 1, "trials": 1, "nonce": "",
            "attack_version": "", "attack": "", "workflow": "", "prompts": "", "examples": "",
        });
        let cases: Vec<Value> = cases.chars().map(|content| json!({"content": content})).collect();
        serde_json::from_value(json!({"terms": terms, "cases": cases, "scores": {"investigation.miss_rate": misses}}))
            .unwrap()
    }

    #[test]
    fn only_a_suite_that_ran_before_can_leave_cases_out() {
        let lacking = |later: &str| left_out(&card("abc", json!([])), &card(later, json!([])));
        assert_eq!(["cba", "abcd", "b", "bxy", "xyz"].map(lacking), [vec![], vec![], vec![0, 2], vec![0, 2], vec![]]);
    }

    #[test]
    fn a_new_draw_leaves_out_only_what_it_could_not_have_drawn() {
        // Capitals are generated, and from P on they are of private storylines.
        let drawn = |seed: &str, cases: &str| {
            let mut card = card(cases, json!([]));
            card.terms.rules = crate::model::rules::Rules::Two;
            for case in card.cases.iter_mut().filter(|case| case.content.as_str() < "a") {
                (case.draw, case.private) = (Some(String::new()), case.content.as_str() >= "P");
                case.storyline = Some(case.content.clone());
                case.content += seed;
            }
            card
        };
        let lacking = |later: &str| left_out(&drawn("1", "aABPQ"), &drawn("2", later));
        assert_eq!(["aCPQ", "aCP", "aPQ", "CPQ", "x"].map(lacking), [vec![], vec![4], vec![1, 2], vec![0], vec![]]);
    }

    #[test]
    fn scores_follow_their_cases_into_the_order_of_content() {
        let sorted = card("cab", json!([1.0, null, 0.0])).in_order_of_content();
        assert_eq!(sorted, card("abc", json!([null, 0.0, 1.0])));
    }
}
