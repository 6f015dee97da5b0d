//! The beta distribution, as far as intervals need it.

/// The chance that each side of a 95% interval leaves out.
pub(super) const TAIL: f64 = 0.025;

/// Stirling's series, once the recurrence has taken the argument to where that is exact enough.
fn ln_gamma(x: f64) -> f64 {
    if x < 12.0 {
        return ln_gamma(x + 4.0) - (x * (x + 1.0) * (x + 2.0) * (x + 3.0)).ln();
    }
    let square = x * x;
    let series = (1.0 / 12.0 - (1.0 / 360.0 - (1.0 / 1260.0 - 1.0 / (1680.0 * square)) / square) / square) / x;
    (x - 0.5) * x.ln() - x + std::f64::consts::TAU.ln() / 2.0 + series
}

/// The share of Beta(a, b) below `x`, by the continued fraction 8.17.22 of NIST's Digital Library of Mathematical Functions.
fn below(x: f64, a: f64, b: f64) -> f64 {
    if x <= 0.0 || x >= 1.0 {
        return x.clamp(0.0, 1.0);
    }
    // The fraction converges quickly only on the near side of the mean.
    let is_far = x > (a + 1.0) / (a + b + 2.0);
    let (x, a, b) = if is_far { (1.0 - x, b, a) } else { (x, a, b) };
    let (mut fraction, mut numerators, mut denominators, mut m) = (1.0, 1.0, 0.0, 0.0);
    while m < 10_000.0 {
        let (before, place) = (fraction, a + 2.0 * m);
        let odd = -(a + m) * (a + b + m) * x / (place * (place + 1.0));
        let even = (m + 1.0) * (b - m - 1.0) * x / ((place + 1.0) * (place + 2.0));
        for term in [odd, even] {
            (numerators, denominators) = (1.0 + term / numerators, 1.0 / (1.0 + term * denominators));
            fraction *= numerators * denominators;
        }
        if (fraction / before - 1.0).abs() < 1e-13 {
            break;
        }
        m += 1.0;
    }
    let front = (a * x.ln() + b * (1.0 - x).ln() + ln_gamma(a + b) - ln_gamma(a) - ln_gamma(b)).exp();
    let near = front / (a * fraction);
    if is_far { 1.0 - near } else { near }
}

/// Where, between 0 and 1, a condition begins to hold.
fn threshold(holds: impl Fn(f64) -> bool) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = f64::midpoint(low, high);
        if holds(middle) { (low, middle) } else { (middle, high) }
    };
    (0..36).fold((0.0, 1.0), halve).1
}

/// Whether a `share` of hits in a sample of this `size` rules out a true share of `bound` or more.
pub(super) fn rules_out(bound: f64, share: f64, size: f64) -> bool {
    share < 1.0 && below(bound, share * size + 1.0, (1.0 - share) * size) >= 1.0 - TAIL
}

/// Clopper and Pearson's upper bound. Neither the hits nor the size need be whole.
pub(super) fn upper_bound(share: f64, size: f64) -> f64 {
    threshold(|bound| rules_out(bound, share, size))
}

/// The square of the 97.5th percentile of Student's t.
pub(super) fn t_squared(freedom: f64) -> f64 {
    let x = threshold(|x| below(x, 0.5, freedom / 2.0) >= 1.0 - 2.0 * TAIL);
    freedom * x / (1.0 - x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_are_newcombes_published_exact_ones() {
        // Newcombe, "Two-sided confidence intervals for the single proportion", Statistics in Medicine 17 (1998).
        for (hits, size, low, high) in [
            (81.0, 263.0, 0.2527, 0.3676),
            (15.0, 148.0, 0.0578, 0.1617),
            (0.0, 20.0, 0.0, 0.1684),
            (1.0, 29.0, 0.0009, 0.1776),
        ] {
            let ours = (1.0 - upper_bound(1.0 - hits / size, size), upper_bound(hits / size, size));
            assert!((ours.0 - low).abs() < 5e-5 && (ours.1 - high).abs() < 5e-5, "{ours:?}");
        }
    }

    #[test]
    fn t_gives_the_tables_points() {
        let points = [1.0, 2.0, 10.0, 120.0, 1e5].map(|freedom| format!("{:.3}", t_squared(freedom).sqrt()));
        assert_eq!(points, ["12.706", "4.303", "2.228", "1.980", "1.960"]);
    }
}
