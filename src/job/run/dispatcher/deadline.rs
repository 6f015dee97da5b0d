//! Gives a product back the time that an outage or a pause took from its deadline.

use std::time::{Duration, Instant};

use chrono::Utc;

use crate::protocol::reply::{Checkpoint, Reply, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::settings::kind::HttpSettings;

/// One call's claim to more time.
pub(super) struct Extension {
    /// How often the result is looked for, and for how long.
    waits: Option<(Duration, Duration)>,
    lost: Duration,
    /// Set once the plan's own deadline has passed.
    until: Option<Instant>,
}

impl Extension {
    /// Nobody saw whether a product could work while the run was paused, so its deadline counts from the resume.
    pub(super) fn new(settings: &Settings, checkpoints: &[Checkpoint]) -> Self {
        let lost =
            Checkpoint::submitted_at(checkpoints).and_then(|at| (Utc::now() - at).to_std().ok()).unwrap_or_default();
        Self { waits: settings.http().and_then(HttpSettings::waits), lost, until: None }
    }

    /// A poll failed, and took this long with the wait after it.
    pub(super) fn add(&mut self, lost: Duration) {
        self.lost += lost;
    }

    /// For a reply that says that the deadline has passed: the wait before another poll, if time is still owed.
    pub(super) fn wait_after(&mut self, reply: &Reply) -> Option<Duration> {
        let (every, deadline) = self.waits.filter(|_| reply.wire == Wire::Overrun)?;
        let owed = self.lost.min(deadline);
        let left = self.until.get_or_insert(Instant::now() + owed).checked_duration_since(Instant::now())?;
        Some(left.min(every)).filter(|wait| !wait.is_zero())
    }
}
