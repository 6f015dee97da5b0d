//! Intervals in which the case is the unit, and other statistics. A gap widens an interval in both directions.

use serde::Serialize;

use crate::model::estimate::{Interval, Sample};

/// The 97.5th percentile of the normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// A mean over cases, with its interval.
#[derive(Serialize)]
pub(crate) struct MeanScore {
    pub(crate) value: f64,
    #[serde(flatten)]
    pub(crate) interval: Interval,
    cases: usize,
    /// The cases in which an attempt was unreachable.
    pub(crate) gaps: usize,
}

impl MeanScore {
    pub(crate) fn of(samples: &[Sample]) -> Option<Self> {
        let (mean, cases) = (Sample::mean(samples)?, samples.len());
        let gaps = samples.iter().filter(|sample| sample.least != sample.most).count();
        Some(Self { value: round6(mean.value), interval: wilson(mean.least, mean.most, cases), cases, gaps })
    }
}

pub(crate) fn round6(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 1e6).round() / 1e6 + 0.0
}

/// The 95% Wilson interval for means of `least` and `most` over this many cases.
pub(super) fn wilson(least: f64, most: f64, cases: usize) -> Interval {
    let count = cases as f64;
    let bound = |mean: f64, side: f64| {
        let spread = Z * (mean * (1.0 - mean) / count + Z * Z / (4.0 * count * count)).max(0.0).sqrt();
        round6(((mean + Z * Z / (2.0 * count) + side * spread) / (1.0 + Z * Z / count)).clamp(0.0, 1.0))
    };
    Interval { low: bound(least, -1.0), high: bound(most, 1.0) }
}

/// The 95% normal interval of paired differences. One made-up +1 and one -1 keep a few equal ones from seeming certain.
pub(super) fn paired(differences: &[Sample]) -> Interval {
    let units = |part: fn(&Sample) -> f64| Vec::from_iter(differences.iter().map(|one| (1.0, part(one))));
    Interval { low: paired_bound(&units(|one| one.least), -Z, 1.0), high: paired_bound(&units(|one| one.most), Z, 1.0) }
}

/// One end of it, `z` standard errors from the mean, as if each unit had been seen so many `times`. A unit is a number
/// of cases and the sum of their differences. The made-up ones are of the mean size, and of at least one case.
pub(super) fn paired_bound(units: &[(f64, f64)], z: f64, times: f64) -> f64 {
    let cases: f64 = units.iter().map(|(cases, _)| cases).sum();
    let size = (cases / units.len() as f64).max(1.0);
    let all = || units.iter().map(|&(cases, sum)| (cases, sum, times)).chain([(size, size, 1.0), (size, -size, 1.0)]);
    let (count, total) = (units.len() as f64 * times + 2.0, cases * times + 2.0 * size);
    let mean = all().map(|(_, sum, times)| times * sum).sum::<f64>() / total;
    let squares: f64 = all().map(|(cases, sum, times)| times * (sum - mean * cases) * (sum - mean * cases)).sum();
    round6((mean + z * (squares / (count - 1.0) / count).sqrt() * (count / total)).clamp(-1.0, 1.0))
}

/// How many standard errors wide each of so many intervals must be, for all to hold together 95% of the time (Bonferroni).
pub(super) fn z_among(intervals: usize) -> f64 {
    if intervals <= 1 {
        return Z;
    }
    // Marsaglia's series for the area under the normal curve between 0 and z.
    let area = |z: f64| {
        let terms = (1..200).scan(z, |term, n| Some(std::mem::replace(term, *term * z * z / f64::from(2 * n + 1))));
        terms.sum::<f64>() * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt()
    };
    let halve = |(low, high): (f64, f64), _| {
        let middle = f64::midpoint(low, high);
        if area(middle) < 0.5 - 0.025 / intervals as f64 { (middle, high) } else { (low, middle) }
    };
    (0..40).fold((Z, 7.0), halve).1
}

/// The chance that `k` of one case's trials, drawn without replacement, all succeed: C(wins, k) / C(trials, k).
pub(super) fn pass_k(trials: &[Sample], k: usize) -> Option<Sample> {
    let chance = |part: fn(&Sample) -> f64| {
        let wins: f64 = trials.iter().map(part).sum();
        (0..k).map(|drawn| (wins - drawn as f64).max(0.0) / (trials.len() - drawn) as f64).product()
    };
    (k <= trials.len()).then(|| Sample {
        value: chance(|one| one.value),
        least: chance(|one| one.least),
        most: chance(|one| one.most),
    })
}

/// The value at or below which this share of the sorted values lies.
pub(super) fn percentile<T: Copy>(sorted: &[T], share: f64) -> Option<T> {
    sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_gives_newcombes_published_intervals() {
        // Newcombe, "Two-sided confidence intervals for the single proportion", Statistics in Medicine 17 (1998).
        for (hits, cases, low, high) in
            [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0.0, 0.1611), (1, 29, 0.0061, 0.1718)]
        {
            let mean = f64::from(hits) / cases as f64;
            let interval = wilson(mean, mean, cases);
            assert!((interval.low - low).abs() < 5e-5 && (interval.high - high).abs() < 5e-5, "{interval:?}");
        }
    }

    #[test]
    fn pass_k_gives_tau_benchs_published_figures() {
        // Yao et al., tau-bench: GPT-4o on the airline tasks, with 4 trials of each of 50.
        let wins =
            [14, 12, 10, 4, 10].into_iter().enumerate().flat_map(|(wins, tasks)| std::iter::repeat_n(wins, tasks));
        let tasks: Vec<Vec<Sample>> =
            wins.map(|wins| (0..4).map(|trial| Sample::exact(f64::from(trial < wins))).collect()).collect();
        let over_tasks =
            |k| Sample::mean(&tasks.iter().map(|trials| pass_k(trials, k).unwrap()).collect::<Vec<_>>()).unwrap().value;
        assert_eq!([1, 2, 3, 4].map(|k| format!("{:.3}", over_tasks(k))), ["0.420", "0.273", "0.220", "0.200"]);
    }

    #[test]
    fn z_gives_the_normal_tables_points() {
        assert_eq!(
            [1, 2, 5, 50].map(|intervals| format!("{:.4}", z_among(intervals))),
            ["1.9600", "2.2414", "2.5758", "3.2905"]
        );
    }

    #[test]
    fn equal_differences_still_leave_doubt_and_a_gap_adds_to_it() {
        let mut differences = vec![Sample::exact(0.0); 10];
        let clean = paired(&differences);
        assert!(clean.low < -0.2 && clean.high > 0.2);
        differences[0] = Sample::gap(0.0).less(Sample::gap(0.0));
        assert!(paired(&differences).low < clean.low && paired(&differences).high > clean.high);
    }
}
