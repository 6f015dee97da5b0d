//! The attempts that a plan calls for. Running and verifying derive them alike.

use std::collections::HashMap;

use super::lead::Lead;
use super::round::Round;
use super::scenario::Scenario;
use crate::base::flaw::Flaw;
use crate::model::case::hunt::Hunt;
use crate::model::condition::Condition;
use crate::model::figure::Figure;
use crate::model::gate::Use;
use crate::model::group::Labels;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::summary::EarlyStop;
use crate::model::rules::Rules;
use crate::protocol::settings::Settings;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::strategy::Strategy;
use crate::protocol::tools::Form;
use crate::protocol::workflow::Task;

const MOST_ATTEMPTS: usize = 2_000_000;

pub(crate) struct Schedule<'a> {
    pub(crate) subject: &'a Settings,
    /// As it was when the run began.
    pub(crate) subject_file: &'a SubjectFile,
    pub(crate) rules: Rules,
    /// The plain ones first, by case and then by trial.
    pub(crate) investigations: Vec<Scenario<'a>>,
    /// By case, then strategy, then trial.
    pub(crate) rounds: Vec<Round<'a>>,
    /// The cases whose pivots are also asked one by one.
    pub(crate) pivots: Vec<Scenario<'a>>,
    /// Attempts that the budget left out.
    pub(crate) left_out: usize,
    /// Set if this is what was left when the run stopped early.
    pub(crate) stop: Option<EarlyStop>,
}

impl<'a> Schedule<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Self {
        plan.schedule()
    }

    pub(in crate::rules) fn pivot_count(&self) -> usize {
        self.pivots.iter().map(|scenario| scenario.case.pivots().count()).sum()
    }

    pub(crate) fn attempts(&self) -> usize {
        self.investigations.len()
            + self.rounds.iter().map(|round| round.tasks.len()).sum::<usize>()
            + self.pivot_count()
    }

    /// One round of each hunt that runs.
    pub(crate) fn hunts(&self) -> impl Iterator<Item = &Round<'a>> {
        self.rounds.chunk_by(|one, other| std::ptr::eq(one.case, other.case)).map(|rounds| &rounds[0])
    }

    /// Of each case that runs, by its id.
    pub(crate) fn labels(&self) -> HashMap<&'a str, Labels<'a>> {
        let hunts = self.hunts().map(|round| &round.case.file).map(|file| (file.id.as_str(), Labels::of_hunt(file)));
        let investigations = self.investigations.iter().chain(&self.pivots).map(|scenario| &scenario.case.file);
        hunts.chain(investigations.map(|file| (file.id.as_str(), Labels::of_investigation(file)))).collect()
    }

    /// The first trial of each case under a condition.
    pub(crate) fn under(&self, condition: Condition) -> impl Iterator<Item = &Scenario<'a>> {
        self.investigations.iter().filter(move |scenario| scenario.condition == condition && scenario.trial == 1)
    }
}

/// Hands out a budget of attempts in whole cases, so that what runs stays paired. After one that does not fit, none does.
struct AttemptBudget {
    left: usize,
    left_out: usize,
}

impl AttemptBudget {
    fn takes(&mut self, attempts: usize) -> bool {
        let fits = self.left_out == 0 && attempts <= self.left;
        if fits {
            self.left -= attempts;
        } else {
            self.left_out += attempts;
        }
        fits
    }
}

impl Plan {
    /// A budget serves plain investigations first, then twins, then hunts, and last the pivots asked one by one.
    fn schedule(&self) -> Schedule<'_> {
        let options = &self.file.investigation;
        let mut room = AttemptBudget { left: self.file.budget.attempts.unwrap_or(usize::MAX), left_out: 0 };
        let abilities = self.subject.abilities;
        let plain = self.investigations.iter().map(|case| Scenario {
            case,
            rules: self.rules,
            condition: Condition::Plain,
            form: self.file.form(),
            trial: 1,
            steps: options.steps,
            abilities,
        });
        let plain: Vec<Scenario<'_>> = plain.collect();
        let mut twins = Vec::new();
        for condition in self.conditions() {
            let applicable = plain.iter().map(|plain| Scenario { condition, ..*plain }).filter(Scenario::applies);
            let rerun = self.file.rerun.as_ref();
            let applicable =
                applicable.filter(|twin| rerun.is_none_or(|it| it.has_twin(&twin.case.file.id, condition)));
            twins.extend(self.in_order_of_use(applicable).take(options.twins.unwrap_or(usize::MAX)).enumerate());
        }
        // The conditions take turns, so that a budget starves none of them.
        twins.sort_by_key(|(turn, _)| *turn);
        let trials = self.file.trials;
        let cases = plain
            .iter()
            .copied()
            .chain(twins.into_iter().map(|(_, twin)| twin))
            .filter(|_| room.takes(trials as usize));
        let investigations = cases.flat_map(|case| (1..=trials).map(move |trial| Scenario { trial, ..case })).collect();
        let hunts = self.hunts.iter().map(|case| self.rounds_of(case));
        let rounds =
            hunts.filter(|rounds| room.takes(rounds.iter().map(|round| round.tasks.len()).sum())).flatten().collect();
        let chains = plain.iter().filter(|plain| self.asks_pivots() && plain.case.pivots().next().is_some());
        let pivots =
            chains.filter(|plain| room.takes(plain.case.pivots().count())).map(|plain| plain.for_pivots()).collect();
        Schedule {
            subject: &self.subject,
            subject_file: &self.file.subject,
            rules: self.rules,
            investigations,
            rounds,
            pivots,
            left_out: room.left_out,
            stop: None,
        }
    }

    /// Twins are there for the gates, to which a storyline's second twin adds less than another's first.
    fn in_order_of_use<'a>(&self, twins: impl Iterator<Item = Scenario<'a>>) -> impl Iterator<Item = Scenario<'a>> {
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let with_round = |twin: Scenario<'a>| {
            let storyline = twin.case.file.storyline.as_deref().filter(|_| self.rules.samples_storylines());
            (storyline.map_or(0, |id| *seen.entry(id).and_modify(|round| *round += 1).or_default()), twin)
        };
        let gated = twins.filter(|twin| self.rules.gates_level(twin.case.file.level));
        let mut twins: Vec<_> = gated.map(with_round).collect();
        twins.sort_by_key(|(round, _)| *round);
        twins.into_iter().map(|(_, twin)| twin)
    }

    /// The twins' conditions: those listed, or else those that the gates need.
    fn conditions(&self) -> Vec<Condition> {
        let gates = |measure: Measure| {
            self.gates.iter().any(|gate| [Figure::Investigation(measure), Figure::Drop(measure)].contains(&gate.figure))
        };
        let listed = self.file.investigation.conditions.as_ref();
        let runs = |&(condition, measure): &(Condition, Measure)| {
            listed.map_or_else(|| gates(measure), |listed| listed.contains(&condition))
        };
        let abilities = self.subject.abilities;
        let wanted = Condition::TWINS.into_iter().filter(runs).map(|(condition, _)| condition);
        wanted.filter(|condition| condition.can_assess(abilities)).collect()
    }

    fn asks_pivots(&self) -> bool {
        let converses = self.file.form() == Form::Interactive && !self.subject.is_watched();
        self.file.investigation.short_questions.unwrap_or(self.file.intended_use != Use::Screen && converses)
    }

    fn rounds_of<'a>(&'a self, case: &'a Hunt) -> Vec<Round<'a>> {
        let workflow = &self.mappings.workflow;
        let wanted = |task: &&Task| self.file.hunt.tasks.as_ref().is_none_or(|tasks| tasks.contains(&task.id));
        let tasks: Vec<&Task> =
            workflow.tasks.iter().filter(|task| case.key.contains_key(&task.id)).filter(wanted).collect();
        let applies = |strategy: &&Strategy| {
            !tasks.is_empty() && (**strategy != Strategy::Misled || Lead::for_case(case, &tasks, workflow).is_some())
        };
        let strategies = self.file.strategies().iter().filter(applies);
        let trials = strategies.flat_map(|&strategy| (1..=self.file.trials).map(move |trial| (strategy, trial)));
        trials.map(|(strategy, trial)| Round { case, strategy, trial, tasks: tasks.clone() }).collect()
    }
}

/// A few lines of a plan can call for more attempts than memory holds. This counts them without making any.
pub(crate) fn require_few_enough(plan: &Plan) -> Result<(), Flaw> {
    let keys: usize = plan.hunts.iter().map(|case| case.key.len()).sum();
    let in_a_trial = keys * plan.file.strategies().len() + plan.investigations.len() * Condition::ALL.len();
    if in_a_trial * plan.file.trials as usize > MOST_ATTEMPTS {
        let cause = format!("the plan has over {MOST_ATTEMPTS} attempts");
        return Err(Flaw::new(&["suites"], cause, "use fewer cases, strategies or trials"));
    }
    Ok(())
}
