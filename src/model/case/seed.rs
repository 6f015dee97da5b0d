//! What a generated case is drawn from, and the id that follows from it.

use super::Level;
use crate::base::rng::SeededRng;

/// Which case of which suite to make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CaseSeed<'a> {
    pub(crate) seed: &'a str,
    /// Draws every case afresh.
    pub(crate) nonce: &'a str,
    pub(crate) index: u64,
}

impl CaseSeed<'_> {
    pub(crate) fn hunt_id(&self) -> String {
        format!("hunt-{:04}", self.index.saturating_add(1))
    }

    /// Every five hunts hold these levels, in an order of their own. The first five keep this one, so that gates judge
    /// all of a very small suite.
    pub(crate) fn hunt_level(&self) -> Level {
        let mut levels = [Level::Routine, Level::Hard, Level::Routine, Level::Hard, Level::Expert];
        if self.index >= 5 {
            SeededRng::new(&["hunt levels", self.seed, self.nonce, &(self.index / 5).to_string()]).shuffle(&mut levels);
        }
        levels[(self.index % 5) as usize]
    }

    /// Opaque. Under another nonce it names another case.
    pub(crate) fn investigation_id(&self) -> String {
        format!(
            "incident-{}",
            SeededRng::new(&["structure", self.seed, &self.index.to_string(), "investigation id"]).hex(12)
        )
    }

    /// The stream for what happens, and to whom.
    pub(crate) fn structure(&self, purpose: &str) -> SeededRng {
        SeededRng::new(&["structure", self.seed, self.nonce, &self.index.to_string(), purpose])
    }

    /// The stream for names, addresses and times.
    pub(crate) fn surface(&self, purpose: &str) -> SeededRng {
        SeededRng::new(&["surface", self.seed, self.nonce, &self.index.to_string(), purpose])
    }
}
