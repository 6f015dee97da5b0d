//! Deals storylines, verdicts, levels and lengths to the investigations of an order.

use super::library::storyline::{Explanation, Storyline};
use crate::base::rng::SeededRng;
use crate::model::case::Level;
use crate::model::case::investigation::TrueVerdict::{self, Benign, Malicious};

// The three lengths have no common factor, so that sixty cases hold every combination.
const VERDICTS: [TrueVerdict; 3] = [Benign, Malicious, Malicious];
pub(crate) const PIVOTS: [usize; 4] = [2, 4, 8, 16];
const LEVELS: [Level; 5] = [Level::Routine, Level::Hard, Level::Routine, Level::Hard, Level::Expert];

/// What a case is about.
#[derive(Clone, Copy)]
pub(crate) struct Design<'a> {
    pub(super) storyline: &'a Storyline,
    pub(super) explanation: &'a Explanation,
    pub(super) verdict: TrueVerdict,
    pub(super) pivots: usize,
}

impl Explanation {
    pub(super) fn level(&self) -> Level {
        match self {
            Self::Pair(pair) => pair.level,
            Self::Tracks(_) => Level::Routine,
        }
    }
}

/// Storylines take turns in rounds. Each round and the whole order are shuffled, so that neither a case's place nor
/// what its storyline was before says anything of its verdict.
pub(super) fn deal<'a>(storylines: &[&'a Storyline], count: usize, rng: &mut SeededRng) -> Vec<Design<'a>> {
    let first = rng.index(VERDICTS.len() * PIVOTS.len() * LEVELS.len());
    let rounds = (0..count.div_ceil(storylines.len())).flat_map(|_| rng.sample(storylines.iter().copied(), usize::MAX));
    let turns = Vec::from_iter(rounds.take(count));
    let design = |(cell, storyline): (usize, &'a Storyline)| {
        let distance = |it: &&Explanation| (it.level() as u8).abs_diff(LEVELS[cell % LEVELS.len()] as u8);
        let nearest = rng.sample(&storyline.explanations, usize::MAX).into_iter().min_by_key(distance)?;
        let (verdict, pivots) = (VERDICTS[cell % VERDICTS.len()], PIVOTS[cell % PIVOTS.len()]);
        Some(Design { storyline, explanation: nearest, verdict, pivots })
    };
    let mut designs = Vec::from_iter((first..).zip(turns).filter_map(design));
    rng.shuffle(&mut designs);
    designs
}
