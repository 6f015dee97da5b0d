//! The calls to expect of a plan, before any is made.

use crate::rules::play::scenario::Scenario;
use crate::rules::play::schedule::Schedule;

/// With nothing to search, a subject may look once, and then it reports.
const STEPS_WITHOUT_LOGS: usize = 2;

/// Without repairs and retries.
#[derive(Clone, Copy)]
pub(crate) struct Calls {
    pub(crate) all: usize,
    /// Those among them that are for alerts with no logs.
    pub(crate) without_logs: usize,
}

impl Calls {
    /// The usual ones, and those of a subject that takes all its steps in every investigation.
    pub(crate) fn of(schedule: &Schedule<'_>) -> [Self; 2] {
        let investigations: Vec<Scenario<'_>> = without_logs(schedule).collect();
        let bare = Schedule { investigations, rounds: Vec::new(), pivots: Vec::new(), stop: None, ..*schedule };
        let ((usual, most), (as_with_logs, most_of_bare)) = (schedule.calls(), bare.calls());
        let of_bare = as_with_logs.min(STEPS_WITHOUT_LOGS * bare.investigations.len());
        [
            Self { all: usual - as_with_logs + of_bare, without_logs: of_bare },
            Self { all: most, without_logs: most_of_bare },
        ]
    }

    pub(crate) fn usual(schedule: &Schedule<'_>) -> usize {
        Self::of(schedule)[0].all
    }
}

pub(crate) fn without_logs<'a>(schedule: &Schedule<'a>) -> impl Iterator<Item = Scenario<'a>> {
    schedule.investigations.iter().copied().filter(|scenario| scenario.case.file.logs.is_empty())
}
