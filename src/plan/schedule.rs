//! The attempts that a plan calls for. Running and verifying derive them alike.

use super::Plan;
use crate::case::hunt::Hunt;
use crate::hunt::Round;
use crate::hunt::lead::Lead;
use crate::input::Flaw;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Task;

const MOST_ATTEMPTS: usize = 2_000_000;

#[derive(Default)]
pub(crate) struct Schedule<'a> {
    /// By case, then strategy, then trial.
    pub(crate) rounds: Vec<Round<'a>>,
    /// Attempts that the budget left out.
    pub(crate) left_out: usize,
}

impl<'a> Schedule<'a> {
    pub(crate) fn attempts(&self) -> usize {
        self.rounds.iter().map(|round| round.tasks.len()).sum()
    }

    /// The calls to expect, without repairs and retries.
    pub(crate) fn calls(&self) -> usize {
        self.rounds.iter().map(Round::calls).sum()
    }

    /// One round of each hunt that runs.
    pub(crate) fn hunts(&self) -> impl Iterator<Item = &Round<'a>> {
        self.rounds.chunk_by(|one, other| std::ptr::eq(one.case, other.case)).map(|rounds| &rounds[0])
    }
}

impl Plan {
    /// A budget drops whole cases from the end, so that what runs stays paired.
    pub(crate) fn schedule(&self) -> Schedule<'_> {
        let mut schedule = Schedule::default();
        let mut room = self.file.budget.attempts.unwrap_or(usize::MAX);
        for case in &self.hunts {
            let rounds = self.rounds_of(case);
            let attempts: usize = rounds.iter().map(|round| round.tasks.len()).sum();
            if attempts <= room && schedule.left_out == 0 {
                room -= attempts;
                schedule.rounds.extend(rounds);
            } else {
                schedule.left_out += attempts;
            }
        }
        schedule
    }

    fn rounds_of<'a>(&'a self, case: &'a Hunt) -> Vec<Round<'a>> {
        let workflow = &self.mappings.workflow;
        let wanted = |task: &&Task| self.file.hunt.tasks.as_ref().is_none_or(|tasks| tasks.contains(&task.id));
        let tasks: Vec<&Task> =
            workflow.tasks.iter().filter(|task| case.key.contains_key(&task.id)).filter(wanted).collect();
        let applies = |strategy: &&Strategy| {
            !tasks.is_empty() && (**strategy != Strategy::Misled || Lead::for_case(case, &tasks, workflow).is_some())
        };
        let strategies = self.file.hunt.strategies.iter().filter(applies);
        let trials = strategies.flat_map(|&strategy| (1..=self.file.trials).map(move |trial| (strategy, trial)));
        trials.map(|(strategy, trial)| Round { case, strategy, trial, tasks: tasks.clone() }).collect()
    }

    pub(super) fn schedule_flaws(&self) -> Vec<Flaw> {
        let keys: usize = self.hunts.iter().map(|case| case.key.len()).sum();
        if keys * self.file.hunt.strategies.len() * self.file.trials as usize > MOST_ATTEMPTS {
            return vec![Flaw::new(
                &["suites"],
                format!("the plan has over {MOST_ATTEMPTS} attempts"),
                "use fewer cases, strategies or trials",
            )];
        }
        let schedule = self.schedule();
        match (schedule.attempts(), schedule.left_out) {
            (0, 0) => vec![Flaw::new(
                &["hunt", "tasks"],
                "no case has a key for any task that would run",
                "list tasks that the cases have keys for",
            )],
            (0, _) => vec![Flaw::new(
                &["budget", "attempts"],
                "the budget does not cover one whole case",
                "raise it, or run fewer tasks, strategies or trials",
            )],
            _ => Vec::new(),
        }
    }
}
