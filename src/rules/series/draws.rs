//! Pairs the generated cases of two runs by storyline and level, since under another seed no case is the same.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::contrast::{Contrast, Stratum};
use super::pairing::Pairing;
use super::scorecard::Metric;

impl<'a> Pairing<'a> {
    /// The first side less the second, on the cases that both have and on generated ones that are alike.
    pub(crate) fn across_draws(&self, metric: &Metric) -> Result<Contrast<'a>, String> {
        self.require_comparable(metric)?;
        let alike = self.alike(metric);
        let mut strata = match self.matched(metric) {
            Ok(matched) => matched.contrast(0, 1).strata,
            Err(_) if !alike.is_empty() => Vec::new(),
            Err(_) if self.has_other_draws(metric) => {
                return Err("their generated cases differ in settings, tasks, levels or private storylines".to_owned());
            }
            Err(reason) => return Err(reason),
        };
        strata.extend(alike);
        Ok(Contrast { strata, lower_is_better: metric.like().lower_is_better() })
    }

    /// Which built-in storyline meets which level and verdict is chance, and in a small suite few meet the same twice.
    /// So those that find no partner are set against each other, level by level.
    fn alike(&self, metric: &Metric) -> Vec<Stratum<'a>> {
        let mut cells: IndexMap<_, Stratum<'a>> = IndexMap::new();
        for (side, card) in self.sides.iter().map(|side| side.card).enumerate() {
            let shared: HashSet<usize> = self.shared.iter().map(|case| case[side]).collect();
            for (position, case) in card.cases.iter().enumerate().filter(|(at, _)| !shared.contains(at)) {
                if let Some((draw, sample)) = case.draw.as_ref().zip(card.sample(metric, position)) {
                    let (storyline, pool) = (case.storyline.as_deref(), (draw, &case.tasks, case.level));
                    cells.entry((pool, storyline, case.private)).or_default()[side].push((storyline, sample));
                }
            }
        }
        let is_paired = |stratum: &Stratum<'_>| stratum.iter().all(|side| !side.is_empty());
        let (mut strata, mut pools) = (Vec::new(), IndexMap::<_, Stratum<'a>>::new());
        for ((pool, _, is_private), cell) in cells {
            if is_paired(&cell) {
                strata.push(cell);
            } else if !is_private {
                pools.entry(pool).or_default().iter_mut().zip(cell).for_each(|(all, more)| all.extend(more));
            }
        }
        strata.extend(pools.into_values().filter(is_paired));
        strata
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use serde_json::{Value, json};

    use super::*;
    use crate::rules::series::contrast::{Conclusion, Difference};
    use crate::rules::series::pairing::Side;
    use crate::rules::series::scorecard::{ERROR_RATES, Scorecard};

    /// From each attack's storyline, level and miss. Storylines from 100 on are private.
    fn card(seed: &str, cases: impl IntoIterator<Item = (usize, &'static str, bool)>) -> Scorecard {
        let terms = json!({
            "rules": 2, "form": "whole", "steps": 1, "trials": 1, "nonce": "",
            "attack_version": "", "attack": "", "workflow": "", "prompts": "", "examples": "",
        });
        let case = |(place, (storyline, level, missed)): (usize, (usize, &str, bool))| {
            let (content, private, storyline) = (format!("{seed}{place}"), storyline >= 100, storyline.to_string());
            let case =
                json!({"content": content, "storyline": storyline, "level": level, "draw": "", "private": private});
            (case, f64::from(missed))
        };
        let (cases, misses): (Vec<Value>, Vec<f64>) = cases.into_iter().enumerate().map(case).unzip();
        serde_json::from_value(json!({"terms": terms, "cases": cases, "scores": {"investigation.miss_rate": misses}}))
            .unwrap()
    }

    fn shift(run: &Scorecard, baseline: &Scorecard) -> Result<Difference, String> {
        let pairing = Pairing::of([run, baseline].map(|card| Side { name: String::new(), card }).into());
        pairing.across_draws(&ERROR_RATES[0]).map(|contrast| contrast.difference(1))
    }

    #[test]
    fn easier_levels_or_fewer_private_storylines_are_no_improvement() {
        let at = |level: &'static str| (0..40).map(move |storyline| (storyline, level, level == "hard"));
        let private = (100..140).map(|storyline| (storyline, "routine", true));
        let baseline = card("a", at("routine").chain(at("hard")).chain(private));
        let others = (140..180).map(|storyline| (storyline, "routine", false));
        let found = shift(&card("b", at("routine").chain(others.clone())), &baseline).unwrap();
        assert_eq!((found.value, found.cases, found.finding), (0.0, 40, Conclusion::CannotTell));
        assert!(shift(&card("b", others), &baseline).is_err());
    }

    #[test]
    fn the_same_subject_seldom_moves_and_a_worse_one_is_seen() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        // A subject fails `whole` storylines always, and any other case by chance.
        let mut moved = |cases: usize, [before, after]: [(usize, f64); 2]| {
            let mut run = |seed: &str, (whole, chance): (usize, f64)| {
                let case = |_| {
                    let (storyline, level) = (random.random_range(0..90), random.random_range(0..2));
                    (storyline, ["routine", "hard"][level], storyline < whole || random.random_bool(chance))
                };
                card(seed, Vec::from_iter((0..cases).map(case)))
            };
            let found = Vec::from_iter((0..200).map(|_| shift(&run("b", after), &run("a", before)).unwrap().finding));
            [Conclusion::Worse, Conclusion::Better].map(|wanted| found.iter().filter(|it| **it == wanted).count())
        };
        for (cases, subject) in [(16, (0, 0.3)), (32, (20, 0.0)), (32, (10, 0.1)), (200, (10, 0.1))] {
            let by_luck = moved(cases, [subject; 2]);
            assert!(by_luck.iter().all(|times| *times <= 10), "{by_luck:?} of 200 on {cases} cases of {subject:?}");
        }
        assert!(moved(32, [(0, 0.05), (0, 0.5)])[0] >= 180);
        assert!(moved(200, [(10, 0.02), (25, 0.02)])[0] >= 180);
    }
}
