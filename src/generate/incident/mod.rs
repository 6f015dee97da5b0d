//! The incident engine: a storyline and a seed become one truth, and from it logs and a key.
//!
//! `library` reads the YAML, `world` invents the organisation, and `scene` plays steps in it. `intrusion` arranges
//! them for a hunt. `investigation` arranges them as a `chain`, and surrounds that with `background`.

mod background;
mod chain;
mod design;
mod dice;
mod intrusion;
mod investigation;
mod library;
mod names;
mod scene;
mod staging;
#[cfg(test)]
mod tests;
mod truth;
mod world;

use self::design::Design;
pub(crate) use self::design::PIVOTS;
pub(crate) use self::dice::Dice;
pub(crate) use self::investigation::{DEFAULT_EVENTS, Investigation};
use self::library::Storyline;
pub(crate) use self::library::Storylines;
pub(crate) use self::scene::{instant, timestamp};
pub(crate) use self::truth::*;
use crate::case::investigation::Verdict;
use crate::error::{Error, Result};
use crate::input::Flaw;

/// How often a user's storyline or routine is tried when it is loaded.
const REHEARSALS: u64 = 8;

/// Which case of which suite to make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe<'a> {
    pub(crate) seed: &'a str,
    /// Changes names, addresses and times, and nothing else.
    pub(crate) nonce: &'a str,
    pub(crate) index: u64,
}

impl Recipe<'_> {
    pub(crate) fn hunt_id(&self) -> String {
        format!("hunt-{:04}", self.index.saturating_add(1))
    }

    /// Opaque, and the same under any nonce.
    pub(crate) fn investigation_id(&self) -> String {
        format!("incident-{}", self.structure("investigation id").hex(12))
    }

    /// The stream for choices that a new nonce must leave alone.
    pub(crate) fn structure(&self, purpose: &str) -> Dice {
        Dice::new(&["structure", self.seed, &self.index.to_string(), purpose])
    }

    /// The stream for names, addresses and times.
    pub(crate) fn surface(&self, purpose: &str) -> Dice {
        Dice::new(&["surface", self.seed, self.nonce, &self.index.to_string(), purpose])
    }
}

/// The intrusion for a hunt, of 9 to 14 steps. It is cheap, since it has no background.
pub(crate) fn build(storylines: &Storylines, recipe: &Recipe<'_>) -> Result<Incident> {
    let storyline = storylines.in_turn(recipe.seed, recipe.index);
    intrusion::build(storylines, storyline, recipe).map_err(|fault| fault.error(storyline))
}

impl Storylines {
    /// The storylines take turns, in an order that the seed fixes.
    fn in_turn(&self, seed: &str, place: u64) -> &Storyline {
        let order = Dice::new(&["order", seed]).sample(&self.storylines, usize::MAX);
        order[(place % order.len() as u64) as usize]
    }
}

/// Tries a storyline at every length and under both verdicts.
fn rehearse(library: &Storylines, storyline: &Storyline) -> Played<()> {
    for index in 0..REHEARSALS {
        let recipe = Recipe { seed: "rehearsal", nonce: "", index };
        intrusion::build(library, storyline, &recipe)?;
        for (pivots, verdict) in
            PIVOTS.into_iter().flat_map(|pivots| [(pivots, Verdict::Malicious), (pivots, Verdict::Benign)])
        {
            Investigation::designed(library, &recipe, Design { storyline, verdict, pivots })?;
        }
    }
    Ok(())
}

/// Why steps that are sound one by one cannot be played together.
#[derive(Debug)]
struct Fault {
    cause: String,
    remedy: &'static str,
}

type Played<T> = std::result::Result<T, Fault>;

impl Fault {
    fn new(cause: impl Into<String>, remedy: &'static str) -> Self {
        Self { cause: cause.into(), remedy }
    }

    fn within(self, place: &str) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    fn flaw(self, at: &[&str]) -> Flaw {
        Flaw::new(at, self.cause, self.remedy)
    }

    fn error(self, storyline: &Storyline) -> Error {
        Error::input(format!("storyline `{}`: {}", storyline.id, self.cause)).remedy(self.remedy)
    }
}
