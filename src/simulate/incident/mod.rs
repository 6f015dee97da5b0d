//! The incident engine: a storyline and a seed become one truth, and from it logs and a key.
//!
//! `library` reads the YAML, `world` invents the organisation, and `simulator` plays steps in it. `intrusion` arranges
//! them for a hunt. For an investigation, `design` deals the cases, `outline` and `timing` arrange the steps of a
//! `chain`, and `investigation` lays that over the `shared` logs of the `company`.

#[macro_use]
pub(crate) mod row;

mod background;
mod chain;
mod company;
pub(crate) mod design;
pub(crate) mod detection;
mod intrusion;
pub(crate) mod investigation;
pub(crate) mod library;
mod links;
mod names;
pub(crate) mod organisation;
mod outline;
mod people;
mod playable;
mod rehearsal;
pub(crate) mod shared;
pub(crate) mod simulator;
mod size;
mod staging;
mod table;
#[cfg(test)]
mod tests;
mod timing;
pub(crate) mod truth;
pub(crate) mod world;

use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::rng::SeededRng;
use crate::model::case::seed::CaseSeed;
use library::Storylines;
use truth::Incident;

/// How often each thing that a user adds is tried when it is loaded.
const DRY_RUNS: u64 = 8;

/// The intrusion for a hunt, of 9 to 14 steps. It is cheap, since it has no background. Intrusions take turns.
pub(super) fn build(library: &Storylines, case_seed: &CaseSeed<'_>) -> Result<Incident> {
    let order = SeededRng::new(&["order", case_seed.seed, case_seed.nonce]).sample(&library.intrusions, usize::MAX);
    let drawn = order[(case_seed.index % order.len() as u64) as usize];
    intrusion::among_others(library, drawn, case_seed, intrusion::others_for(case_seed))
        .map_err(|fault| fault.error(&drawn.id))
}

impl Storylines {
    /// The built-in storylines, and those in the user's folders.
    pub(crate) fn load(folders: &[std::path::PathBuf]) -> Result<Self> {
        Self::load_with(folders, &[])
    }

    /// With the Sigma rules in the folders `detections`, beside the built-in ones.
    pub(crate) fn load_with(folders: &[std::path::PathBuf], detections: &[std::path::PathBuf]) -> Result<Self> {
        Self::read(folders, detection::Detections::load(detections)?, rehearsal::DRY_RUN)
    }

    pub(crate) fn count(&self) -> usize {
        self.storylines.len()
    }

    pub(crate) fn count_for_hunts(&self) -> usize {
        self.intrusions.len()
    }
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

    fn error(self, storyline: &str) -> Error {
        Error::input(format!("storyline `{storyline}`: {}", self.cause)).remedy(self.remedy)
    }
}
