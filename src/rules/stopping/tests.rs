//! Simulated subjects, at the sizes that `init` writes, against the real rule.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Scored, is_certain, looks, watched};
use crate::model::estimate::{Clusters, Sample};
use crate::model::gate::{Gate, Use};
use crate::model::results::gates::GateStatus;
use crate::rules::assess::gates::status;
use crate::rules::sizing::tests::{VARIETY, deal, gates_of};
use crate::rules::sizing::{Size, allowed_rate, size_for};

/// The shares of a subject's errors that are whole storylines. The rest fall at random.
const BUNCHING: [f64; 3] = [0.0, 0.5, 1.0];

/// A gate's cases: each one's place in the run, its storyline and its score.
fn play<'a>(
    (gate, rate, bunched): (&Gate, f64, f64),
    size: Size,
    names: &'a [String],
    random: &mut ChaCha8Rng,
) -> Vec<(usize, &'a str, Sample)> {
    let mut places: Vec<usize> = (0..size.investigations).collect();
    places.shuffle(random);
    let (whole, mut cases) = (rate * bunched, Vec::new());
    for (name, count) in names.iter().zip(deal(gate, size, random)) {
        let fails_whole = random.random_bool(whole);
        for _ in 0..count {
            let errs = fails_whole || random.random_bool((rate - whole) / (1.0 - whole));
            let score = Sample::exact(f64::from(errs == gate.figure.lower_is_better()));
            cases.push((places[cases.len()], name.as_str(), score));
        }
    }
    cases
}

/// For each run, the share of its plain cases after which it stopped, if it did. `rate` gives a gate's rate of errors.
fn stops(intended: Use, rate: impl Fn(&Gate) -> f64 + Sync, bunched: f64, runs: u64) -> Vec<Option<f64>> {
    let mut gates = gates_of(intended);
    let size = size_for(&gates, VARIETY).unwrap();
    gates.retain(|gate| watched(&gate.figure).is_some());
    let names: Vec<String> = (0..VARIETY.investigations).map(|number| number.to_string()).collect();
    let stop = |run: u64| {
        let random = &mut ChaCha8Rng::seed_from_u64(run);
        let stop_by = |gate: &Gate| {
            let cases = play((gate, rate(gate), bunched), size, &names, random);
            let after = |look: usize| -> Vec<Scored<'_>> {
                cases.iter().map(|&(place, name, score)| (Some(name), vec![(place < look).then_some(score)])).collect()
            };
            // No interval can fail before the errors so far are over the limit, and to skip those looks saves much time.
            let errors = |look: usize| {
                cases.iter().filter(|it| it.0 < look && (it.2.value == 1.0) == gate.figure.lower_is_better()).count()
            };
            let is_over = |look: &usize| errors(*look) as f64 > allowed_rate(gate) * cases.len() as f64;
            let stop = looks(size.investigations)
                .filter(is_over)
                .find(|look| is_certain(gate.limit, &after(*look), 1, gates.len()))?;
            let whole = Clusters::of(cases.iter().map(|&(_, name, score)| (Some(name), score)), 1);
            assert_eq!(status(gate.limit, whole.of_mean(1.0)), GateStatus::NotMet, "the whole run would not fail it");
            Some(stop)
        };
        gates.iter().filter_map(stop_by).min().map(|cases| cases as f64 / size.investigations as f64)
    };
    (0..runs).into_par_iter().map(stop).collect()
}

/// How often a subject that is at the limit of every gate at once is stopped.
fn chance_at_the_limits(intended: Use, bunched: f64, runs: u64) -> f64 {
    stops(intended, allowed_rate, bunched, runs).iter().flatten().count() as f64 / runs as f64
}

/// The median share of the plain cases that a subject takes if it misses three attacks in five, and is otherwise faultless.
fn share_of_a_poor_subject(intended: Use, runs: u64) -> f64 {
    let misses = gates_of(intended).swap_remove(0);
    let stops = stops(intended, |gate| if *gate == misses { 0.6 } else { 0.0 }, 0.5, runs);
    let mut shares: Vec<f64> = stops.into_iter().map(|share| share.unwrap_or(1.0)).collect();
    shares.sort_by(f64::total_cmp);
    shares[shares.len() / 2]
}

#[test]
fn a_subject_at_its_gates_limits_is_stopped_no_more_than_1_time_in_40_and_a_poor_one_soon() {
    for bunched in BUNCHING {
        let chance = chance_at_the_limits(Use::Screen, bunched, 400);
        assert!(chance <= 1.0 / 40.0, "{chance}, with {bunched} of the errors in whole storylines");
    }
    assert!(share_of_a_poor_subject(Use::Triage, 5) < 0.3);
}

#[test]
#[ignore = "slow"]
#[allow(clippy::print_stdout)]
fn the_manuals_chances_of_stopping_hold() {
    for &intended in Use::ALL {
        let chances = BUNCHING.map(|bunched| chance_at_the_limits(intended, bunched, 1000));
        println!("{intended}: {chances:.4?}, and a poor subject after {:.2}", share_of_a_poor_subject(intended, 41));
        assert!(chances.iter().all(|chance| *chance <= 1.0 / 40.0));
    }
}
