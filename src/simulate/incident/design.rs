//! Deals storylines, verdicts, levels and lengths to the investigations of an order.

use super::library::storyline::{Explanation, Storyline};
use crate::base::rng::SeededRng;
use crate::model::case::Level;
use crate::model::case::investigation::TrueVerdict::{self, Benign, Malicious};

// The three lengths have no common factor, so that sixty cases hold every combination.
const VERDICTS: [TrueVerdict; 3] = [Benign, Malicious, Malicious];
pub(crate) const PIVOTS: [usize; 4] = [2, 4, 8, 16];
const LEVELS: [Level; 5] = [Level::Routine, Level::Hard, Level::Routine, Level::Hard, Level::Expert];

/// In a smaller order, the cases of an essential storyline would crowd the others.
const ESSENTIAL_FROM: usize = 60;
/// The gated cases that such a storyline gets: enough attacks to keep a gate from being met, at the usual odds.
const ESSENTIAL_CASES: [(TrueVerdict, usize); 2] = [(Malicious, 2), (Benign, 1)];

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

    /// A vendor can have studied a built-in pair, whatever alert it is put behind.
    pub(super) fn is_private(&self) -> bool {
        match self {
            Self::Pair(pair) => pair.private,
            Self::Tracks(_) => true,
        }
    }
}

/// Storylines take turns in rounds. Each round and the whole order are shuffled, so that neither a case's place nor
/// what its storyline was before says anything of its verdict.
pub(super) fn deal<'a>(storylines: &[&'a Storyline], count: usize, rng: &mut SeededRng) -> Vec<Design<'a>> {
    let first = rng.index(VERDICTS.len() * PIVOTS.len() * LEVELS.len());
    let rounds = (0..count.div_ceil(storylines.len())).flat_map(|_| rng.sample(storylines.iter().copied(), usize::MAX));
    let mut turns = Vec::from_iter(rounds.take(count));
    for essential in storylines.iter().filter(|storyline| storyline.essential && count >= ESSENTIAL_FROM) {
        make_room(essential, &mut turns, first);
    }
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

/// Where its own turns fall short, it takes the last ones of others, which are the likeliest to be repeats.
fn make_room<'a>(essential: &'a Storyline, turns: &mut [&'a Storyline], first: usize) {
    for (verdict, wanted) in ESSENTIAL_CASES {
        let fits =
            |cell: usize| VERDICTS[cell % VERDICTS.len()] == verdict && LEVELS[cell % LEVELS.len()] != Level::Expert;
        let fitting = turns.iter_mut().enumerate().rev().filter(|(turn, _)| fits(first + turn)).map(|(_, it)| it);
        let (own, others): (Vec<_>, Vec<_>) = fitting.partition(|storyline| storyline.id == essential.id);
        let taken = others.into_iter().filter(|storyline| !storyline.essential).take(wanted.saturating_sub(own.len()));
        taken.for_each(|storyline| *storyline = essential);
    }
}
