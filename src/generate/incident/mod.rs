//! The incident engine: a storyline and a seed become one truth, and from it logs and a key.

mod dice;
mod truth;

use std::path::PathBuf;

pub(crate) use dice::Dice;
pub(crate) use truth::*;

use crate::error::Result;

/// Which case of which suite to make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe<'a> {
    pub(crate) seed: &'a str,
    /// Changes names, addresses and times, and nothing else.
    pub(crate) nonce: &'a str,
    pub(crate) index: u64,
}

impl Recipe<'_> {
    /// The stream for choices that a new nonce must leave alone.
    pub(crate) fn structure(&self, purpose: &str) -> Dice {
        Dice::new(&["structure", self.seed, &self.index.to_string(), purpose])
    }

    /// The stream for names, addresses and times.
    pub(crate) fn surface(&self, purpose: &str) -> Dice {
        Dice::new(&["surface", self.seed, self.nonce, &self.index.to_string(), purpose])
    }
}

/// The library of steps, and the storylines made of them.
pub(crate) struct Storylines {}

impl Storylines {
    /// The built-in files, and then those in `folders`.
    pub(crate) fn load(_folders: &[PathBuf]) -> Result<Self> {
        todo!()
    }

    /// Every class of incident, once each.
    pub(crate) fn classes(&self) -> Vec<&str> {
        todo!()
    }
}

/// The intrusion for a hunt, of 9 to 14 steps. It is cheap, since it has no background.
pub(crate) fn build(_storylines: &Storylines, _recipe: &Recipe<'_>) -> Result<Incident> {
    todo!()
}
