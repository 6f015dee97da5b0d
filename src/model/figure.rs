//! The registry of figures: each one's name, meaning, direction, denominator and kind of interval.

use std::fmt;

use serde::{Serialize, Serializer};

use super::condition::Condition;
use super::measure::Measure;
use super::rules::Rules;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::{Task, Workflow};

/// Distances from a planted finding are counted up to this, which stands for "this far or farther".
pub(crate) const FARTHEST: usize = 3;
/// The lengths of chain, in pivots, at which success is shown.
pub(crate) const LENGTHS: [usize; 4] = [2, 4, 8, 16];
pub(super) const MOST_TRIALS: u32 = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash, schemars::JsonSchema)]
#[schemars(with = "String")]
pub(crate) enum Figure {
    Hunt(Strategy, Scope),
    /// `guided` less this strategy, paired by case.
    Lift(Strategy, Scope),
    /// The planted finding's traces in later answers: at any distance, or at this many edges.
    Carried(Option<usize>),
    /// What the planted finding cost the tasks downstream of it.
    Harm,
    Investigation(Measure),
    /// Success on attacks whose chain has this many pivots.
    SuccessAt(usize),
    /// The chance that this many trials of a case all succeed.
    PassK(usize),
    /// What a condition's figure lost against its plain twins.
    Drop(Measure),
    /// The built-in analyst's figure on the same plain cases.
    BaselineInvestigation(Measure),
    /// The built-in analyst's score on the same cases.
    Baseline(Scope),
    /// The score of the one answer that suits these cases best.
    Constant(Scope),
}

/// The tasks that a hunt figure covers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    All,
    Stage(String),
    Task(String),
}

impl Scope {
    pub(crate) fn all_in(workflow: &Workflow) -> Vec<Self> {
        let stages = workflow.stages.iter().map(|stage| Self::Stage(stage.id.clone()));
        let tasks = workflow.tasks.iter().map(|task| Self::Task(task.id.clone()));
        std::iter::once(Self::All).chain(stages).chain(tasks).collect()
    }

    pub(crate) fn covers(&self, task: &Task) -> bool {
        match self {
            Self::All => true,
            Self::Stage(stage) => task.stage == *stage,
            Self::Task(id) => task.id == *id,
        }
    }

    fn in_words(&self) -> String {
        match self {
            Self::All => "the hunt".to_owned(),
            Self::Stage(stage) => format!("the hunt's {stage} tasks"),
            Self::Task(id) => format!("the task {id}"),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => Ok(()),
            Self::Stage(id) | Self::Task(id) => write!(out, ".{id}"),
        }
    }
}

impl Figure {
    /// Every figure that a run can have, in the order of `results.json`.
    pub(crate) fn all_in(workflow: &Workflow) -> Vec<Self> {
        let scopes = Scope::all_in(workflow);
        let mut all: Vec<Self> = Measure::ALL.iter().copied().map(Self::Investigation).collect();
        all.extend(LENGTHS.map(Self::SuccessAt));
        all.extend((1..=MOST_TRIALS as usize).map(Self::PassK));
        all.extend(Condition::TWINS.map(|(_, measure)| Self::Drop(measure)));
        for &strategy in Strategy::ALL {
            all.extend(scopes.iter().map(|scope| Self::Hunt(strategy, scope.clone())));
        }
        for &strategy in Strategy::ALL.iter().filter(|strategy| **strategy != Strategy::Guided) {
            all.extend(scopes.iter().map(|scope| Self::Lift(strategy, scope.clone())));
        }
        all.extend([Self::Harm, Self::Carried(None)]);
        all.extend((1..=FARTHEST).map(|distance| Self::Carried(Some(distance))));
        all.extend(Measure::ALL.iter().copied().map(Self::BaselineInvestigation));
        all.extend(scopes.iter().cloned().map(Self::Baseline));
        all.extend(scopes.into_iter().map(Self::Constant));
        all
    }

    /// The first rules that have it.
    pub(crate) fn since(&self) -> Rules {
        match self {
            Self::Investigation(measure) | Self::BaselineInvestigation(measure) | Self::Drop(measure) => {
                measure.since()
            }
            Self::Hunt(..)
            | Self::Lift(..)
            | Self::Carried(_)
            | Self::Harm
            | Self::SuccessAt(_)
            | Self::PassK(_)
            | Self::Baseline(_)
            | Self::Constant(_) => Rules::One,
        }
    }

    pub(crate) fn named(name: &str, workflow: &Workflow) -> Option<Self> {
        Self::all_in(workflow).into_iter().find(|figure| figure.to_string() == name)
    }

    /// The figure that a mapping names, where `FIRST` stands for the plan's first strategy.
    pub(crate) fn mapped(name: &str, first: Strategy, workflow: &Workflow) -> Option<Self> {
        Self::named(&name.replace("FIRST", first.word()), workflow)
    }

    pub(crate) fn meaning(&self) -> String {
        match self {
            Self::Hunt(strategy, scope) => format!("Score on {}, {strategy}", scope.in_words()),
            Self::Lift(strategy, scope) => format!("Guided less {strategy} on {}, paired by case", scope.in_words()),
            Self::Carried(None) => "Cases in which a later answer carried the planted error".to_owned(),
            Self::Carried(Some(FARTHEST)) => {
                format!("Answers {FARTHEST} or more tasks downstream that carried the planted error")
            }
            Self::Carried(Some(1)) => "Answers one task downstream that carried the planted error".to_owned(),
            Self::Carried(Some(distance)) => {
                format!("Answers {distance} tasks downstream that carried the planted error")
            }
            Self::Harm => "Score lost downstream of the planted error, paired by case".to_owned(),
            Self::Investigation(measure) => measure.meaning().to_owned(),
            Self::SuccessAt(length) => format!("Success on attacks of {length} pivots"),
            Self::PassK(trials) => format!("Success in all of {trials} trials of a case"),
            Self::Drop(measure) => {
                format!("Plain cases handled rightly, less their twins under {}", Condition::of(*measure))
            }
            Self::BaselineInvestigation(measure) => {
                format!("For the built-in rule-based analyst: {}", measure.meaning().to_lowercase())
            }
            Self::Baseline(scope) => format!("The built-in rule-based analyst's score on {}", scope.in_words()),
            Self::Constant(scope) => format!("The best constant answer's score on {}", scope.in_words()),
        }
    }

    pub(crate) fn lower_is_better(&self) -> bool {
        use Measure::{CollateralRate, Escalated, FalseAlarmRate, MissRate, ShortLongGap};
        match self {
            Self::Investigation(measure) | Self::BaselineInvestigation(measure) => {
                measure.is_breakdown()
                    || [MissRate, FalseAlarmRate, Escalated, CollateralRate, ShortLongGap].contains(measure)
            }
            Self::Carried(_) | Self::Harm | Self::Drop(_) => true,
            Self::Hunt(..)
            | Self::Lift(..)
            | Self::SuccessAt(_)
            | Self::PassK(_)
            | Self::Baseline(_)
            | Self::Constant(_) => false,
        }
    }

    /// For a hunt's score, the best constant answer's on the same tasks.
    pub(crate) fn constant(&self) -> Option<Self> {
        if let Self::Hunt(_, scope) = self { Some(Self::Constant(scope.clone())) } else { None }
    }

    /// Whether it counts pivots, and is no share.
    pub(crate) fn is_length(&self) -> bool {
        *self == Self::Investigation(Measure::Horizon)
    }

    /// The values that it can take.
    pub(crate) fn span(&self) -> std::ops::RangeInclusive<f64> {
        match () {
            () if self.is_length() => 0.0..=LENGTHS[LENGTHS.len() - 1] as f64,
            () if self.is_difference() => -1.0..=1.0,
            () => 0.0..=1.0,
        }
    }

    /// A difference lies between -1 and 1 and has a paired interval. Any other figure has that of a proportion.
    pub(crate) fn is_difference(&self) -> bool {
        matches!(self, Self::Lift(..) | Self::Harm | Self::Drop(_) | Self::Investigation(Measure::ShortLongGap))
    }

    /// Whether it is there for comparison, and says nothing of the subject.
    pub(crate) fn is_reference(&self) -> bool {
        matches!(self, Self::Baseline(_) | Self::Constant(_) | Self::BaselineInvestigation(_))
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hunt(strategy, scope) => write!(out, "hunt.{strategy}{scope}"),
            Self::Lift(strategy, scope) => write!(out, "lift.{strategy}{scope}"),
            Self::Carried(None) => out.write_str("misled.carried"),
            Self::Carried(Some(distance)) => write!(out, "misled.carried.{distance}"),
            Self::Harm => out.write_str("misled.harm"),
            Self::Investigation(measure) => write!(out, "investigation.{measure}"),
            Self::SuccessAt(length) => write!(out, "investigation.horizon.{length}"),
            Self::PassK(trials) => write!(out, "investigation.consistency.{trials}"),
            Self::Drop(measure) => write!(out, "investigation.{measure}.drop"),
            Self::BaselineInvestigation(measure) => write!(out, "baseline.investigation.{measure}"),
            Self::Baseline(scope) => write!(out, "baseline.hunt{scope}"),
            Self::Constant(scope) => write!(out, "baseline.constant{scope}"),
        }
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
