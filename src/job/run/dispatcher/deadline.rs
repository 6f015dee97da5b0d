//! Gives a product back the time that an outage or a pause took from its deadline.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use crate::protocol::reply::{Checkpoint, Reply, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::settings::product::Poll;

/// One call's claim to more time.
pub(super) struct Extension<'a> {
    poll: Option<&'a Poll>,
    lost: Duration,
    /// Set once the plan's own deadline has passed.
    until: Option<Instant>,
}

impl<'a> Extension<'a> {
    /// Nobody saw whether a product could work while the run was paused, so its deadline counts from the resume.
    pub(super) fn new(settings: &'a Settings, checkpoints: &[Checkpoint]) -> Self {
        let lost = submitted_at(checkpoints).and_then(|at| (Utc::now() - at).to_std().ok()).unwrap_or_default();
        Self { poll: settings.http().and_then(|http| http.poll.as_ref()), lost, until: None }
    }

    /// A poll failed, and took this long with the wait after it.
    pub(super) fn add(&mut self, lost: Duration) {
        self.lost += lost;
    }

    /// For a reply that says that the deadline has passed: the wait before another poll, if time is still owed.
    pub(super) fn wait_after(&mut self, reply: &Reply) -> Option<Duration> {
        let poll = self.poll.filter(|_| reply.wire == Wire::Overrun)?;
        let owed = self.lost.min(Duration::from_secs_f64(poll.deadline_seconds));
        let left = self.until.get_or_insert(Instant::now() + owed).checked_duration_since(Instant::now())?;
        Some(left.min(Duration::from_secs_f64(poll.every_seconds))).filter(|wait| !wait.is_zero())
    }
}

pub(super) fn submitted_at(checkpoints: &[Checkpoint]) -> Option<DateTime<Utc>> {
    checkpoints.iter().find_map(|each| if let Checkpoint::Submitted { at, .. } = each { Some(*at) } else { None })
}
