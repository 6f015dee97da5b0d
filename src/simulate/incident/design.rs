//! Chooses an investigation's storyline, verdict and length, and draws steps that fit them.

use super::library::plot::Plot;
use super::library::script::Script;
use super::library::{Storyline, Storylines};
use super::{Fault, Played};
use crate::base::rng::SeededRng;
use crate::model::case::investigation::TrueVerdict;
use crate::model::case::seed::CaseSeed;

pub(crate) const PIVOTS: [usize; 4] = [2, 4, 8, 16];
/// Steps before the alert. The rest come after it, so that most pivots lie on one arm.
const MOST_BEFORE: usize = 2;
const LONGEST_SEQUEL: usize = 3;

/// What a case is about.
#[derive(Clone, Copy)]
pub(super) struct Design<'a> {
    pub(super) storyline: &'a Storyline,
    pub(super) verdict: TrueVerdict,
    pub(super) pivots: usize,
}

impl<'a> Design<'a> {
    /// Each storyline is benign once in three rounds, and meets every pair of verdict and length once in twelve.
    pub(super) fn of(library: &'a Storylines, case_seed: &CaseSeed<'_>) -> Self {
        let three = case_seed.index / 3;
        let turn = CaseSeed { index: three, ..*case_seed }.structure("turn").below(3);
        let place = (three * 3).wrapping_add((case_seed.index % 3 + turn) % 3);
        let count = library.storylines.len() as u64;
        let cell = (place / count + place % count) % 12;
        Self {
            storyline: library.in_turn(case_seed.seed, place),
            verdict: if cell.is_multiple_of(3) { TrueVerdict::Benign } else { TrueVerdict::Malicious },
            pivots: PIVOTS[(cell % 4) as usize],
        }
    }

    /// The steps, and the position of the alert's. That position is the same under either verdict.
    pub(super) fn draw(&self, rng: &mut SeededRng) -> Played<(Vec<&'a Script>, usize)> {
        let Storyline { attack, look_alike, alert, .. } = self.storyline;
        let fits = |before: &usize| {
            [attack, look_alike]
                .iter()
                .all(|track| track.before.lengths.has(*before) && track.to_the_end.lengths.has(self.pivots - before))
        };
        let before = (0..=(self.pivots / 2).min(MOST_BEFORE)).rfind(fits).ok_or_else(|| {
            let cause = format!("the attack and the look-alike cannot both have {} steps", self.pivots + 1);
            Fault::new(cause, "let both have one step in `before`, and 1, 3, 7 or 15 in `after` and `end` together")
        })?;
        let after = self.pivots - before;
        let is_cut_short = rng.chance(35);
        // An attacker goes on for a step or two past the pivots, unless the subject stops them first.
        let with_sequel = |rest: &Plot| (after + 1..=after + LONGEST_SEQUEL).find(|length| rest.lengths.has(*length));
        let unfinished = with_sequel(&attack.after).filter(|_| is_cut_short);
        let (track, rest, length) = match (self.verdict, unfinished) {
            (TrueVerdict::Benign, _) => (look_alike, &look_alike.to_the_end, after),
            (TrueVerdict::Malicious, Some(length)) => (attack, &attack.after, length),
            (TrueVerdict::Malicious, None) => {
                (attack, &attack.to_the_end, with_sequel(&attack.to_the_end).unwrap_or(after))
            }
        };
        let mut scripts = Vec::new();
        track.before.draw(before, rng, &mut scripts);
        scripts.push(alert);
        rest.draw(length, rng, &mut scripts);
        Ok((scripts, before))
    }
}
