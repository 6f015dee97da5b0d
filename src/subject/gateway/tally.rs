//! What one phase may put in the ledger. Steps bound a product's searches, and this bounds all that costs none.

use std::collections::HashSet;

use crate::base::digest::sha256_hex;

pub(super) const MOST_REFUSALS: usize = 100;
/// Twice the most steps that a plan may give.
pub(super) const MOST_ENTRIES: usize = 2000;

#[derive(Default)]
pub(super) struct Tally {
    entries: usize,
    refusals: usize,
    /// Digests of what is recorded only once.
    recorded: HashSet<String>,
    /// The fewest steps that the attempt would not give, and why.
    declined: Option<(u32, String)>,
}

impl Tally {
    /// Counts an entry, or says why there is no room for it.
    pub(super) fn add(&mut self) -> Result<(), String> {
        self.entries += 1;
        if self.entries > MOST_ENTRIES { Err(format!("a phase may make {MOST_ENTRIES} requests")) } else { Ok(()) }
    }

    /// Makes room again, where there is no ledger.
    pub(super) fn renew(&mut self) {
        (self.entries, self.refusals) = (0, 0);
    }

    /// The cause to record for a refusal, while there is room for one.
    pub(super) fn refusal(&mut self, cause: &str) -> Option<String> {
        self.refusals += 1;
        match self.refusals {
            ..MOST_REFUSALS => Some(cause.to_owned()),
            MOST_REFUSALS => Some(format!("{cause} (later refusals in this phase are not recorded)")),
            _ => None,
        }
    }

    pub(super) fn has(&self, text: &str) -> bool {
        self.recorded.contains(&sha256_hex(text))
    }

    /// Whether it is new.
    pub(super) fn remember(&mut self, text: &str) -> bool {
        self.recorded.insert(sha256_hex(text))
    }

    pub(super) fn decline(&mut self, steps: u32, cause: &str) {
        if steps > 0 && self.why_declined(steps).is_none() {
            self.declined = Some((steps, cause.to_owned()));
        }
    }

    pub(super) fn why_declined(&self, steps: u32) -> Option<String> {
        self.declined.as_ref().filter(|(fewest, _)| steps >= *fewest).map(|(_, cause)| cause.clone())
    }
}
