//! The incident engine: a storyline and a seed become one truth, and from it logs and a key.
//!
//! `library` reads the YAML, `world` invents the organisation, and `simulator` plays steps in it. `intrusion` arranges
//! them for a hunt. `investigation` arranges them as a `chain`, and lays that over the `shared` logs of the `company`.

#[macro_use]
pub(crate) mod row;

mod background;
mod chain;
mod company;
mod design;
pub(crate) mod detection;
mod intrusion;
pub(crate) mod investigation;
pub(crate) mod library;
mod names;
pub(crate) mod organisation;
mod people;
mod playable;
pub(crate) mod shared;
pub(crate) mod simulator;
mod size;
mod staging;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod truth;
pub(crate) mod world;

use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::rng::SeededRng;
use crate::model::case::investigation::TrueVerdict;
use crate::model::case::seed::CaseSeed;
use design::{Design, PIVOTS};
use investigation::Investigation;
use library::{Storyline, Storylines};
use truth::Incident;

/// How often a user's storyline or routine is tried when it is loaded.
const DRY_RUNS: u64 = 8;

/// The intrusion for a hunt, of 9 to 14 steps. It is cheap, since it has no background.
pub(super) fn build(storylines: &Storylines, case_seed: &CaseSeed<'_>) -> Result<Incident> {
    let storyline = storylines.in_turn(case_seed.seed, case_seed.index);
    intrusion::build(storylines, storyline, case_seed).map_err(|fault| fault.error(storyline))
}

impl Storylines {
    /// The built-in storylines, and those in the user's folders.
    pub(crate) fn load(folders: &[std::path::PathBuf]) -> Result<Self> {
        Self::load_with(folders, &[])
    }

    /// With the Sigma rules in the folders `detections`, beside the built-in ones.
    pub(crate) fn load_with(folders: &[std::path::PathBuf], detections: &[std::path::PathBuf]) -> Result<Self> {
        Self::read(
            folders,
            detection::Detections::load(detections)?,
            library::DryRun { storyline: dry_run, routine: background::dry_run },
        )
    }

    /// The storylines take turns, in an order that the seed fixes.
    fn in_turn(&self, seed: &str, place: u64) -> &Storyline {
        let order = SeededRng::new(&["order", seed]).sample(&self.storylines, usize::MAX);
        order[(place % order.len() as u64) as usize]
    }
}

/// Tries a storyline at every length and under both verdicts.
fn dry_run(library: &Storylines, storyline: &Storyline) -> Played<()> {
    for index in 0..DRY_RUNS {
        let case_seed = CaseSeed { seed: "rehearsal", nonce: "", index };
        intrusion::build(library, storyline, &case_seed)?;
        let world = world::World::new(&case_seed, "investigation");
        for (pivots, verdict) in
            PIVOTS.into_iter().flat_map(|pivots| [(pivots, TrueVerdict::Malicious), (pivots, TrueVerdict::Benign)])
        {
            Investigation::designed(library, &world, &case_seed, Design { storyline, verdict, pivots })?;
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
