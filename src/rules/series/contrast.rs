//! The difference between two runs on one figure, with the storyline as the unit of sampling.

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::words::words;
use crate::model::estimate::{Interval, Sample};
use crate::rules::assess::gates::MOST_CASES;
use crate::rules::statistics::{paired_bound, round6, z_among};

/// Two subjects that are shown to lie within this of each other are alike for a buyer's purposes.
pub(crate) const ALIKE: f64 = 0.05;

/// A case's storyline, and its score.
pub(super) type Score<'a> = (Option<&'a str>, Sample);

/// Cases that are alike, on either side: the very same case, or those of one storyline and level. No side is empty.
pub(super) type Stratum<'a> = [Vec<Score<'a>>; 2];

type Part = fn(&Sample) -> f64;

/// The first side less the second.
pub(crate) struct Contrast<'a> {
    pub(super) strata: Vec<Stratum<'a>>,
    pub(super) lower_is_better: bool,
}

words! {
    Conclusion {
        Better = "better",
        Worse = "worse",
        CannotTell = "cannot-tell",
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Difference {
    pub(crate) value: f64,
    /// At 95%, taken alone.
    #[serde(flatten)]
    pub(crate) interval: Interval,
    /// Widened, so that it and the others that were judged with it all hold at 95%. The finding rests on this.
    pub(crate) adjusted: Interval,
    /// Those of the second side.
    pub(crate) cases: usize,
    /// How many the cases of both sides follow, if any names one. A case with none counts as one of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) storylines: Option<usize>,
    pub(crate) finding: Conclusion,
    /// About how many more cases like these would settle it, if any number would.
    pub(crate) more_cases: Option<usize>,
    /// Whether they would settle it by showing the two to be [`ALIKE`].
    pub(crate) would_be_alike: bool,
}

impl Contrast<'_> {
    pub(crate) fn cases(&self) -> usize {
        self.strata.iter().map(|[_, second]| second.len()).sum()
    }

    pub(crate) fn with_gaps_as_failures(mut self) -> Self {
        self.strata.iter_mut().flatten().flatten().for_each(|(_, sample)| *sample = Sample::exact(sample.value));
        self
    }

    /// As one of `among` differences that are judged together.
    pub(crate) fn difference(&self, among: usize) -> Difference {
        let values = self.by_storyline([|it| it.value, |it| it.value]);
        let least = self.by_storyline([|it| it.least, |it| it.most]);
        let most = self.by_storyline([|it| it.most, |it| it.least]);
        let interval =
            |z: f64, times: f64| Interval { low: paired_bound(&least, -z, times), high: paired_bound(&most, z, times) };
        let (z, cases) = (z_among(among), self.cases());
        let with = |more: usize| interval(z, (cases + more) as f64 / cases as f64);
        let is_apart = |interval: Interval| interval.low > 0.0 || interval.high < 0.0;
        let is_alike = |interval: Interval| interval.low >= -ALIKE && interval.high <= ALIKE;
        let adjusted = with(0);
        let settles = |more: usize| is_apart(with(more)) || is_alike(with(more)) && !is_alike(adjusted);
        let more_cases = if is_apart(adjusted) { None } else { fewest(settles) };
        let finding = match (is_apart(adjusted), (adjusted.high < 0.0) == self.lower_is_better) {
            (false, _) => Conclusion::CannotTell,
            (true, true) => Conclusion::Better,
            (true, false) => Conclusion::Worse,
        };
        let (weight, sum) = values.iter().fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        Difference {
            value: round6(sum / weight),
            interval: interval(z_among(1), 1.0),
            adjusted,
            cases,
            storylines: self.strata.iter().flatten().flatten().find_map(|score| score.0).map(|_| values.len()),
            finding,
            more_cases,
            would_be_alike: more_cases.is_some_and(|more| !is_apart(with(more))),
        }
    }

    /// Each storyline's weight, and its part in the weighted sum of the strata's differences. A stratum weighs as the
    /// harmonic mean of its sides' sizes (Mantel and Haenszel). Where it spans storylines, each also bears how far its
    /// own cases lie from their side's mean.
    fn by_storyline(&self, parts: [Part; 2]) -> Vec<(f64, f64)> {
        let mut units: IndexMap<Result<&str, usize>, (f64, f64)> = IndexMap::new();
        for (position, stratum) in self.strata.iter().enumerate() {
            let sizes = [0, 1].map(|side| stratum[side].len() as f64);
            let means =
                [0, 1].map(|side| stratum[side].iter().map(|score| parts[side](&score.1)).sum::<f64>() / sizes[side]);
            let weight = 2.0 * sizes[0] * sizes[1] / (sizes[0] + sizes[1]);
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                let share = weight / sizes[side];
                for (storyline, sample) in &stratum[side] {
                    let unit = units.entry(storyline.ok_or(position)).or_default();
                    unit.0 += share / 2.0;
                    unit.1 += share * ((means[0] - means[1]) / 2.0 + sign * (parts[side](sample) - means[side]));
                }
            }
        }
        units.into_values().collect()
    }
}

/// The least number that is enough, given that more than enough is enough too.
fn fewest(is_enough: impl Fn(usize) -> bool) -> Option<usize> {
    let numbers: Vec<usize> = (1..=MOST_CASES).collect();
    numbers.get(numbers.partition_point(|number| !is_enough(*number))).copied()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn paired<'a>(one: &[Sample], other: &[Sample], storyline: impl Fn(usize) -> Option<&'a str>) -> Contrast<'a> {
        let stratum = |case: usize| [one, other].map(|side| vec![(storyline(case), side[case])]);
        Contrast { strata: (0..one.len()).map(stratum).collect(), lower_is_better: false }
    }

    fn right_on(right: usize, cases: usize) -> Vec<Sample> {
        (0..cases).map(|case| Sample::exact(f64::from(case < right))).collect()
    }

    #[test]
    fn the_cases_said_to_be_needed_are_about_those_that_settle_it() {
        let at = |times: usize| {
            paired(&right_on(9 * times, 10 * times), &right_on(8 * times, 10 * times), |_| None).difference(1)
        };
        let times = (10 + at(1).more_cases.unwrap()).div_ceil(10);
        assert_eq!((at(times - 1).finding, at(times).finding), (Conclusion::CannotTell, Conclusion::Better));
    }

    #[test]
    fn no_number_of_cases_makes_up_for_gaps() {
        let difference = paired(&right_on(40, 40), &[Sample::gap(0.0); 40], |_| None).difference(1);
        assert_eq!((difference.value, difference.finding, difference.more_cases), (1.0, Conclusion::CannotTell, None));
    }

    #[test]
    fn a_lead_in_one_storyline_is_one_piece_of_evidence() {
        let (one, other) = (right_on(60, 60), right_on(50, 60));
        let bunched = paired(&one, &other, |case| Some(["a", "b", "c", "d", "e", "f"][case / 10])).difference(1);
        assert_eq!(bunched.interval, paired(&right_on(6, 6), &right_on(5, 6), |_| None).difference(1).interval);
        assert_eq!((bunched.finding, bunched.storylines), (Conclusion::CannotTell, Some(6)));
        assert_eq!(paired(&one, &other, |_| None).difference(1).finding, Conclusion::Better);
    }

    #[test]
    fn among_five_equal_subjects_one_is_seldom_called_better() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut adjusted, mut alone) = (0, 0);
        for _ in 0..400 {
            let mut subject = || (0..60).map(|_| Sample::exact(f64::from(random.random_bool(0.7)))).collect();
            let all: Vec<Vec<Sample>> = (0..5).map(|_| subject()).collect();
            let pairs = (0..5).flat_map(|one| (0..one).map(move |other| (one, other)));
            let found: Vec<Difference> =
                pairs.map(|(one, other)| paired(&all[one], &all[other], |_| None).difference(10)).collect();
            adjusted += usize::from(found.iter().any(|found| found.finding != Conclusion::CannotTell));
            alone += usize::from(found.iter().any(|found| found.interval.low > 0.0 || found.interval.high < 0.0));
        }
        assert!(adjusted <= 28 && alone >= 80, "{adjusted} and {alone} of 400");
    }
}
