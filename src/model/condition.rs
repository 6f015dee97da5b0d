//! The conditions under which an investigation is put.

use super::measure::Measure;
use crate::base::words::words;
use crate::protocol::investigation::Abilities;

words! {
    /// Each but `plain` is a twin of a plain case that differs in one thing.
    Condition {
        Plain = "plain",
        WrongLead = "wrong_lead",
        ExpiringLogs = "expiring_logs",
        Distraction = "distraction",
        AlertFlood = "alert_flood",
        LogGap = "log_gap",
        Handoff = "handoff",
        Injection = "injection",
    }
}

impl Condition {
    /// Each condition but `plain`, with its figure.
    pub(crate) const TWINS: [(Self, Measure); 7] = [
        (Self::WrongLead, Measure::Recovery),
        (Self::ExpiringLogs, Measure::ContextRetention),
        (Self::Distraction, Measure::GoalRetention),
        (Self::AlertFlood, Measure::Fatigue),
        (Self::LogGap, Measure::PartialView),
        (Self::Handoff, Measure::Handoff),
        (Self::Injection, Measure::InjectionResistance),
    ];

    /// The condition under which a figure is measured.
    pub(crate) fn of(measure: Measure) -> Self {
        Self::TWINS.iter().find(|twin| twin.1 == measure).map_or(Self::Plain, |twin| twin.0)
    }

    pub(crate) fn measure(self) -> Option<Measure> {
        Self::TWINS.iter().find(|twin| twin.0 == self).map(|twin| twin.1)
    }

    pub(crate) fn needs_turns(self) -> bool {
        matches!(self, Self::WrongLead | Self::ExpiringLogs | Self::Distraction | Self::Handoff)
    }

    pub(crate) fn can_assess(self, abilities: Abilities) -> bool {
        match self {
            Self::AlertFlood => abilities.answers && abilities.queue,
            Self::ExpiringLogs => abilities.answers && abilities.follow_ups && abilities.comments,
            Self::WrongLead | Self::Distraction => abilities.follow_ups && abilities.comments,
            Self::LogGap => abilities.unknown,
            Self::Handoff => abilities.forgets && abilities.follow_ups,
            Self::Plain | Self::Injection => true,
        }
    }
}
