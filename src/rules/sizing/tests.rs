//! Simulated subjects, at the sizes that `init` writes, against the real intervals and gates.

use indexmap::IndexMap;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Size, Variety, allowed_rate, denominator, size_for};
use crate::model::estimate::{Cluster, Clusters};
use crate::model::gate::{Gate, Profiles, Use};
use crate::model::results::gates::GateStatus;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;
use crate::rules::assess::gates::{status, withholds};

pub(in crate::rules) const VARIETY: Variety = Variety { investigations: 92, hunts: 20 };

pub(in crate::rules) fn gates_of(intended: Use) -> Vec<Gate> {
    let written = Profiles::built_in().gates(intended, Strategy::Guided);
    written.iter().map(|gate| gate.check(&Workflow::built_in(), &[]).unwrap()).collect()
}

/// How many of a gate's cases each storyline has. Storylines take turns, and which turns count for it is drawn.
pub(in crate::rules) fn deal(gate: &Gate, size: Size, random: &mut ChaCha8Rng) -> Vec<usize> {
    let (pool, share) = denominator(&gate.figure);
    let count = size.of(pool);
    let (mut turns, mut sizes): (Vec<usize>, _) = ((0..count).collect(), vec![0; VARIETY.of(pool)]);
    turns.shuffle(random);
    turns.truncate((count as f64 * share + random.random_range(0.0..1.0)) as usize);
    turns.iter().for_each(|turn| sizes[turn % VARIETY.of(pool)] += 1);
    sizes.retain(|cases| *cases > 0);
    sizes.shuffle(random);
    sizes
}

/// From each storyline's cases and errors.
fn is_met(gate: &Gate, storylines: impl Iterator<Item = (usize, usize)>) -> bool {
    let cluster = |(cases, errors): (usize, usize)| {
        let sum = if gate.figure.lower_is_better() { errors } else { cases - errors } as f64;
        Cluster { cases, least: sum, most: sum }
    };
    let clusters = Clusters { each: storylines.map(cluster).collect(), trials: 1 };
    let is_never_found = |it: &Cluster| it.least == it.cases as f64 && withholds(gate, it.cases);
    !clusters.each.iter().any(is_never_found) && status(gate.limit, clusters.interval(&gate.figure)) == GateStatus::Met
}

/// The chance that a subject meets a gate if it fails the allowed share of all storylines, whole. A deal's storylines
/// fail one after another, and each number of them is weighed by its exact chance, so few deals are needed.
fn chance_at_the_limit(gate: &Gate, size: Size, deals: u64) -> f64 {
    let of_deal = |deal_number: u64| {
        let sizes = deal(gate, size, &mut ChaCha8Rng::seed_from_u64(deal_number));
        let (storylines, rate) = (sizes.len() as f64, allowed_rate(gate));
        let (mut met, mut chance) = (0.0, (1.0 - rate).powf(storylines));
        for failing in 0..sizes.len() {
            if !is_met(gate, sizes.iter().enumerate().map(|(place, &all)| (all, if place < failing { all } else { 0 })))
            {
                break;
            }
            met += chance;
            chance *= (storylines - failing as f64) / (failing as f64 + 1.0) * rate / (1.0 - rate);
        }
        met
    };
    (0..deals).into_par_iter().map(of_deal).sum::<f64>() / deals as f64
}

/// How often a subject meets every gate, if each case goes wrong with a fifth of the allowed rate.
fn chance_of_a_good_subject(gates: &[Gate], size: Size, runs: u64) -> f64 {
    let is_ready = |run: &u64| {
        let random = &mut ChaCha8Rng::seed_from_u64(*run);
        gates.iter().all(|gate| {
            let sizes = deal(gate, size, random).into_iter();
            let mut errors = |cases: usize| (0..cases).filter(|_| random.random_bool(allowed_rate(gate) / 5.0)).count();
            is_met(gate, sizes.map(|cases| (cases, errors(cases))))
        })
    };
    (0..runs).into_par_iter().filter(is_ready).count() as f64 / runs as f64
}

/// How often a subject at a gate's limit meets it, if half its errors are whole storylines and half fall at random.
fn chance_with_mixed_errors(gate: &Gate, size: Size, runs: u64) -> f64 {
    let half = allowed_rate(gate) / 2.0;
    let meets = |run: &u64| {
        let random = &mut ChaCha8Rng::seed_from_u64(*run);
        let sizes = deal(gate, size, random).into_iter();
        let mut errors = |cases: usize| match random.random_bool(half) {
            true => cases,
            false => (0..cases).filter(|_| random.random_bool(half / (1.0 - half))).count(),
        };
        is_met(gate, sizes.map(|cases| (cases, errors(cases))))
    };
    (0..runs).into_par_iter().filter(meets).count() as f64 / runs as f64
}

/// For each use, how often each subject is ready. The one at a limit is faultless on all other gates, and has the gate
/// that suits it best.
fn chances(deals: u64, runs: u64) -> IndexMap<Use, (Size, f64, f64)> {
    let of_use = |&intended: &Use| {
        let gates = gates_of(intended);
        let size = size_for(&gates, VARIETY).unwrap();
        let at_a_limit = gates.iter().map(|gate| chance_at_the_limit(gate, size, deals)).fold(0.0, f64::max);
        (intended, (size, at_a_limit, chance_of_a_good_subject(&gates, size, runs)))
    };
    Use::ALL.iter().map(of_use).collect()
}

#[test]
fn a_subject_at_a_limit_is_seldom_ready_and_a_good_one_usually() {
    for (intended, (size, at_a_limit, good)) in chances(6, 200) {
        assert!((0.005..=0.025).contains(&at_a_limit), "{intended}: {size:?} gave {at_a_limit}");
        // So few runs leave the true chance uncertain by about 0.06.
        assert!((0.74..0.92).contains(&good), "{intended}: {size:?} gave {good}");
    }
}

#[test]
#[ignore = "slow"]
#[allow(clippy::print_stdout)]
fn the_manuals_chances_of_being_ready_hold() {
    let chances = chances(30, 2000);
    let mixed = chance_with_mixed_errors(&gates_of(Use::Respond)[0], chances[&Use::Respond].0, 2000);
    println!("{chances:.4?}, and with mixed misses {mixed:.4}");
    assert!(mixed < 0.065);
    assert!(chances.values().all(|(_, at_a_limit, good)| *at_a_limit <= 0.025 && (0.8..0.88).contains(good)));
}

#[test]
fn no_size_makes_up_for_too_few_storylines() {
    assert_eq!(size_for(&gates_of(Use::Triage), Variety { investigations: 71, ..VARIETY }), None);
    assert!(size_for(&gates_of(Use::Screen), Variety { investigations: 30, ..VARIETY }).is_some());
}
