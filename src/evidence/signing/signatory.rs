//! Who made a signature that holds, and when. Whether to believe either is left to [`super::trust::Trust`].

use chrono::{DateTime, Utc};

use super::certificate::{Chain, Identity};
use super::timestamp::Timestamp;
use crate::base::error::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct Signatory {
    pub(crate) chain: Chain,
    /// The signer's own claim.
    pub(crate) signed_at: DateTime<Utc>,
    pub(crate) timestamp: Option<Timestamp>,
}

impl Signatory {
    pub(crate) fn identity(&self) -> Identity {
        self.chain.leaf.identity()
    }

    /// A certificate is judged at these times, and never at the present, so evidence outlives it.
    pub(super) fn times(&self) -> impl Iterator<Item = DateTime<Utc>> {
        std::iter::once(self.signed_at).chain(self.timestamp.as_ref().map(|timestamp| timestamp.time))
    }

    pub(crate) fn require_valid_when_signed(&self) -> Result<()> {
        let Some(time) = self.times().find(|time| !self.chain.leaf.is_valid_at(*time)) else { return Ok(()) };
        let Identity { not_before, not_after, .. } = self.identity();
        Err(Error::unverified(format!(
            "it was signed on {time}, and its certificate was valid only from {not_before} to {not_after}"
        )))
    }
}
