//! The calls to expect of a plan, before any is made.

use crate::protocol::tools::Form;
use crate::rules::play::round::Round;
use crate::rules::play::scenario::Scenario;
use crate::rules::play::schedule::Schedule;

/// What the built-in analyst takes, as a guide. A subject may take up to its budget of steps.
const USUAL_STEPS: usize = 25;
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
        let fixed = schedule.rounds.iter().map(Round::calls).sum::<usize>() + schedule.pivot_count();
        let within = |most_steps: fn(&Scenario<'_>) -> usize| {
            let turns = |each: Scenario<'_>| match each.form == Form::Whole || each.abilities.is_watched {
                true => each.phases() as usize,
                false => most_steps(&each).min(each.steps as usize),
            };
            let all = fixed + schedule.investigations.iter().copied().map(turns).sum::<usize>();
            Self { all, without_logs: without_logs(schedule).map(turns).sum() }
        };
        let usual = |each: &Scenario<'_>| if each.case.file.logs.is_empty() { STEPS_WITHOUT_LOGS } else { USUAL_STEPS };
        [within(usual), within(|_| usize::MAX)]
    }

    pub(crate) fn usual(schedule: &Schedule<'_>) -> usize {
        Self::of(schedule)[0].all
    }
}

pub(crate) fn without_logs<'a>(schedule: &Schedule<'a>) -> impl Iterator<Item = Scenario<'a>> {
    schedule.investigations.iter().copied().filter(|scenario| scenario.case.file.logs.is_empty())
}
