//! Intervals in which the storyline is the unit of sampling, since its cases succeed and fail together.

use super::beta::{rules_out, t_squared, upper_bound};
use super::statistics::{Z, round6};
use crate::model::estimate::{Cluster, Clusters, Interval};
use crate::model::figure::Figure;

/// Hits are taken back an attempt at a time, or in equal parts of one where that would cut the cases into fewer steps.
const FEWEST_STEPS: f64 = 400.0;
/// Past so many, they are taken back several at a time.
const MOST_STEPS: f64 = 1000.0;

impl Clusters {
    pub(super) fn interval(&self, figure: &Figure) -> Interval {
        if figure.is_difference() { self.of_differences() } else { self.of_mean(1.0) }
    }

    /// The 95% interval of a mean of scores from 0 to 1, as if there were `times` as many storylines like these.
    pub(super) fn of_mean(&self, times: f64) -> Interval {
        self.between(|side| side.upper(self.trials, times))
    }

    /// The narrowest that it could become by more cases of the same storylines.
    pub(super) fn at_best(&self) -> Interval {
        self.between(|side| side.of_whole_storylines(1.0))
    }

    fn between(&self, upper: impl Fn(Side) -> f64) -> Interval {
        let shortfall = Side::new(&self.each, |cluster| cluster.cases as f64 - cluster.least);
        Interval { low: round6(1.0 - upper(shortfall)), high: round6(upper(Side::new(&self.each, |it| it.most))) }
    }

    /// The 95% normal interval of paired differences, from their spread between storylines. Two made-up storylines of
    /// the mean size, at +1 and at -1, keep a few equal ones from seeming certain.
    fn of_differences(&self) -> Interval {
        let (units, size) = (self.each.len() as f64 + 2.0, self.cases() as f64 / self.each.len() as f64);
        let bound = |part: fn(&Cluster) -> f64, side: f64| {
            let sums = || self.each.iter().map(|it| (it.cases as f64, part(it))).chain([(size, size), (size, -size)]);
            let mean = sums().map(|(_, sum)| sum).sum::<f64>() / (units * size);
            let squares: f64 = sums().map(|(cases, sum)| (sum - mean * cases) * (sum - mean * cases)).sum();
            round6((mean + side * Z * (squares / (units - 1.0) / units).sqrt() / size).clamp(-1.0, 1.0))
        };
        Interval { low: bound(|it| it.least, -1.0), high: bound(|it| it.most, 1.0) }
    }
}

/// What one bound rests on. A hit is what moves it outward: for the bound that a gate judges, an error.
struct Side {
    /// The cases and the hits of each storyline that has a hit.
    with_hits: Vec<(f64, f64)>,
    storylines: f64,
    cases: f64,
    /// The sum of each storyline's cases, squared.
    squares: f64,
}

impl Side {
    fn new(clusters: &[Cluster], hits: fn(&Cluster) -> f64) -> Self {
        let sizes = || clusters.iter().map(|cluster| cluster.cases as f64);
        Self {
            with_hits: sizes().zip(clusters.iter().map(hits)).filter(|(_, hits)| *hits > 0.0).collect(),
            storylines: clusters.len() as f64,
            cases: sizes().sum(),
            squares: sizes().map(|size| size * size).sum(),
        }
    }

    /// Exact where each storyline fails whole or not at all, whatever their sizes. With no hit it is the only bound.
    fn of_whole_storylines(&self, times: f64) -> f64 {
        let whole = self.with_hits.iter().filter(|(cases, hits)| hits >= cases).count();
        upper_bound(whole as f64 / self.storylines, self.storylines * times)
    }

    /// Korn and Graubard's bound, which is Clopper and Pearson's on the effective number of cases. A further hit can
    /// make the others seem less bunched, and so lower that. Hence this is the highest that any fewer hits would give.
    fn upper(mut self, trials: u32, times: f64) -> f64 {
        let mut bound = self.of_whole_storylines(times);
        let all: f64 = self.with_hits.iter().map(|(_, hits)| hits).sum();
        // What the cases would be worth if those of each storyline were all alike.
        let fewest = self.cases * self.cases / self.squares;
        let for_freedom = match self.storylines {
            1.0 => 0.0,
            _ if fewest == self.cases => 1.0,
            _ => t_squared(self.cases - 1.0) / t_squared(self.storylines - 1.0),
        };
        let in_a_case = f64::from(trials) * (FEWEST_STEPS / (self.cases * f64::from(trials))).ceil();
        let step = (all * in_a_case / MOST_STEPS).ceil() / in_a_case;
        let mut hits = all;
        while hits > 1e-9 && !rules_out(bound, hits / self.cases, fewest * times) {
            let share = hits / self.cases;
            let effective = for_freedom * share * (1.0 - share) / self.most_variance(hits);
            let size = effective.max(fewest).min(self.cases);
            if !rules_out(bound, share, size * times) {
                bound = upper_bound(share, size * times);
            }
            if size == fewest {
                break;
            }
            hits -= step;
        }
        bound
    }

    /// The variance of the mean, between storylines, if only so many of the hits were kept: those that add most to it.
    fn most_variance(&mut self, kept: f64) -> f64 {
        let share = kept / self.cases;
        let for_each_hit = |(cases, hits): &(f64, f64)| hits - 2.0 * share * cases;
        self.with_hits.sort_by(|one, other| for_each_hit(other).total_cmp(&for_each_hit(one)));
        let (mut left, mut squares) = (kept, share * share * self.squares);
        for storyline in &self.with_hits {
            let taken = storyline.1.min(left);
            (left, squares) = (left - taken, squares + taken * for_each_hit(storyline));
        }
        let variance = squares * self.storylines / (self.storylines - 1.0).max(1.0) / (self.cases * self.cases);
        variance.max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::model::estimate::Sample;
    use crate::rules::statistics::paired;

    /// From each storyline's cases and errors.
    fn clusters(storylines: impl IntoIterator<Item = (usize, f64)>) -> Clusters {
        let each = storylines.into_iter().map(|(cases, errors)| Cluster { cases, least: errors, most: errors });
        Clusters { each: each.collect(), trials: 1 }
    }

    #[test]
    fn with_no_error_only_the_storylines_count() {
        let high = |storylines, cases| clusters(vec![(cases, 0.0); storylines]).of_mean(1.0).high;
        assert_eq!([high(20, 1), high(20, 500), high(1, 500)], [0.168433, 0.168433, 0.975]);
        assert!(high(71, 9) > 0.05 && high(72, 1) <= 0.05);
    }

    #[test]
    fn cases_with_no_storyline_have_the_exact_binomial_interval() {
        let Interval { low, high } = clusters((0..263).map(|case| (1, f64::from(case < 81)))).of_mean(1.0);
        assert_eq!(format!("{low:.4} {high:.4}"), "0.2527 0.3676");
    }

    #[test]
    fn rates_and_mean_scores_have_the_intervals_of_rs_survey_package() {
        // svyciprop(~y, svydesign(id = ~storyline), method = "beta"), in survey 4.1-1.
        let sizes = (0..60).map(|storyline| 3 + storyline % 4);
        let rate = clusters(sizes.clone().zip([0.0, 0.0, 1.0, 0.0, 2.0, 0.0, 3.0, 1.0, 0.0, 0.0].into_iter().cycle()));
        assert_eq!(rate.of_mean(1.0), Interval { low: 0.099115, high: 0.227627 });
        let scores = sizes.zip([0.95, 0.1, 0.9, 0.6, 0.85].into_iter().cycle());
        let mean = clusters(scores.map(|(cases, score)| (cases, cases as f64 * score)));
        assert_eq!(mean.of_mean(1.0), Interval { low: 0.588150, high: 0.762622 });
    }

    #[test]
    fn the_same_errors_weigh_more_in_few_storylines_than_spread_over_many() {
        let high = |failing: usize, errors: f64| {
            clusters((0..90).map(|storyline| (4, if storyline < failing { errors } else { 0.0 }))).of_mean(1.0).high
        };
        assert!(high(4, 1.0) <= 0.05 && high(1, 4.0) > 0.06);
    }

    #[test]
    fn one_more_error_never_improves_a_bound() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for run in 0..120 {
            let (storylines, largest) = [(1, 9), (2, 20), (3, 15), (6, 8), (15, 4), (40, 3)][run % 6];
            let trials = [1, 1, 3][run / 6 % 3];
            let mut start = |_| {
                let cases = random.random_range(1..=largest);
                (cases, if run % 5 == 0 { random.random_range(0.0..1.0) } else { 0.0 })
            };
            let mut sample = Clusters { trials, ..clusters((0..storylines).map(&mut start)) };
            let (mut before, mut place, error) = (sample.of_mean(1.0), 0, 1.0 / f64::from(trials));
            for _ in 0..40 {
                // Errors come in runs, since it is a stray one after a bunch that would flatter.
                if random.random_bool(0.3) {
                    place = random.random_range(0..storylines);
                }
                let cluster = &mut sample.each[place];
                if cluster.most + error <= cluster.cases as f64 {
                    (cluster.least, cluster.most) = (cluster.least + error, cluster.most + error);
                    let after = sample.of_mean(1.0);
                    assert!(after.high >= before.high && after.low >= before.low, "{before:?} {after:?} {sample:?}");
                    before = after;
                }
            }
        }
    }

    #[test]
    fn part_of_an_error_improves_a_bound_by_no_more_than_a_step() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        for storylines in [3, 10, 20].repeat(5) {
            let mut sample = clusters((0..storylines).map(|_| (random.random_range(1..9), 0.0)));
            let mut before = sample.of_mean(1.0);
            for turn in 0..12 {
                let cluster = &mut sample.each[turn / 4 % storylines];
                cluster.most = (cluster.most + random.random_range(0.0..1.0)).min(cluster.cases as f64);
                let after = sample.of_mean(1.0);
                assert!(after.high > before.high - 0.005, "{before:?} {after:?} {sample:?}");
                before = after;
            }
        }
    }

    #[test]
    fn a_gap_widens_both_bounds() {
        let mut sample = clusters((0..30).map(|storyline| (4, f64::from(storyline % 3))));
        let clean = sample.of_mean(1.0);
        (sample.each[1].least, sample.each[1].most) = (0.0, 2.0);
        assert!(sample.of_mean(1.0).low < clean.low && sample.of_mean(1.0).high > clean.high);
    }

    #[test]
    fn a_difference_gains_nothing_by_repeating_its_storylines() {
        let differences = [0.5, -1.0, 0.0, 0.25, 0.0, 1.0];
        let repeated = |cases: usize| clusters(differences.map(|each| (cases, each * cases as f64))).of_differences();
        assert_eq!([repeated(1), repeated(50)], [paired(&differences.map(Sample::exact)); 2]);
    }
}
