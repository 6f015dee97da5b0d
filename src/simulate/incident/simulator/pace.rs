//! How much time passes between the things that a step does. A program's own calls come in bursts.

use super::Simulator;
use super::activity::Activity;
use super::standing::PID_INTERVAL;
use crate::simulate::incident::library::action::{Action, Verb};
use crate::simulate::incident::world::SECOND;

impl Simulator<'_> {
    /// The milliseconds before an action that is not its step's first.
    pub(super) fn pause(&mut self, action: &Action) -> i64 {
        let longest = *self.surface.pick(match action.verb {
            _ if action.wait > 0 => &[2400][..],
            Verb::Registry | Verb::Access | Verb::Load | Verb::Pipe | Verb::Security => &[0, 0, 0, 0, 0, 0, 4, 30],
            Verb::Script | Verb::Resolve | Verb::Connect | Verb::Logoff => &[5, 20, 60, 400],
            Verb::Aws | Verb::Visit | Verb::Request => &[80, 300, 900],
            _ => &[200, 900, 2400],
        });
        i64::from(action.wait) * SECOND + self.surface.between(longest / 20, longest)
    }

    /// At least a millisecond, so that no two rows of a step are alike.
    pub(super) fn pause_before(&mut self, activity: &Activity<'_>) -> i64 {
        let (least, most) = match activity {
            Activity::Registry { .. } | Activity::Access { .. } | Activity::Pipe { .. } => (1, 1),
            Activity::Load { .. } | Activity::File { .. } => (1, 3),
            Activity::Audited(_) => (4, 5),
            Activity::Lookup(_) | Activity::Connection(_) => (2, 25),
            _ => (PID_INTERVAL, 70),
        };
        self.surface.between(least, most)
    }
}
