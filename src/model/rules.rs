//! The versions of the rules, and each thing in which they differ.

use super::case::Level;
use crate::protocol::parse::Parser;
use crate::protocol::settings::Decoding;
use crate::protocol::tools::Form;
use serde::{Deserialize, Serialize};

/// How attempts are played, graded and summed up. A package is always judged by the version that it states.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(try_from = "u32", into = "u32")]
#[schemars(with = "u32", inline)]
pub(crate) enum Rules {
    One = 1,
    Two = 2,
}

impl Rules {
    pub(crate) const ALL: [Self; 2] = [Self::One, Self::Two];
    /// The version that every new run has.
    pub(crate) const CURRENT: Self = Self::Two;

    /// Whether an action is refused unless the evidence names its target. Where it is not, any text is a target, and
    /// hides the harmless rows that hold it and no hostile one.
    pub(crate) fn resolves_targets(self) -> bool {
        self >= Self::Two
    }

    /// Whether to contain the host or account that a step is aimed at stops that step, though the attacker would not
    /// have come to hold it. Its rows are withheld, so it cannot be there to find.
    pub(crate) fn stops_steps_at_their_target(self) -> bool {
        self >= Self::Two
    }

    /// Whether an attack that holds nothing is graded as such. Where it is not, its key is taken to be incomplete.
    pub(crate) fn grades_blocked_attacks(self) -> bool {
        self >= Self::Two
    }

    /// Whether `alert_flood`, `log_gap` and `injection` are put on harmless cases too, and alike under both verdicts.
    pub(crate) fn twins_harmless_cases(self) -> bool {
        self >= Self::Two
    }

    /// Whether a sealed viewer says what each attempt was scored by, and why it failed.
    pub(crate) fn explains_attempts_in_viewer(self) -> bool {
        self >= Self::Two
    }

    /// Whether cases that put the same question count as one.
    pub(crate) fn counts_copies_once(self) -> bool {
        self >= Self::Two
    }

    /// Whether the storyline is the unit of sampling, for intervals and in the choice of twins. Else the case is.
    pub(crate) fn samples_storylines(self) -> bool {
        self >= Self::Two
    }

    /// Whether cases of this level count in the figures that gates judge, and may have twins.
    pub(crate) fn gates_level(self, level: Option<Level>) -> bool {
        self < Self::Two || level != Some(Level::Expert)
    }

    /// Whether a register records a run's seed, and refuses it from then on.
    pub(crate) fn takes_each_seed_once(self) -> bool {
        self >= Self::Two
    }

    /// Whether there are figures by family, level, library and storyline.
    pub(crate) fn describes_groups(self) -> bool {
        self >= Self::Two
    }

    /// Whether a package has cases.csv, with the cause of each failure.
    pub(crate) fn lists_attempts(self) -> bool {
        self >= Self::Two
    }

    /// Whether a gate that one origin, family or library fails is not met, whatever all cases together show.
    pub(crate) fn judges_origins_apart(self) -> bool {
        self >= Self::Two
    }

    /// Whether the results give a product's route, and gates on the hunt do not apply to one that takes only alerts.
    pub(crate) fn describes_routes(self) -> bool {
        self >= Self::Two
    }

    /// Whether a hunt's gate is met only above the score of the best constant answer.
    pub(crate) fn holds_hunts_to_the_constant(self) -> bool {
        self >= Self::Two
    }

    /// Whether all reasoning counts as output, the cache's tokens are priced apart, and `model_length` is a full context.
    pub(crate) fn decoding(self) -> Decoding {
        Decoding {
            counts_billed_tokens: self >= Self::Two,
            knows_model_length: self >= Self::Two,
            reads_results_in_full: self.reads_results_in_full(),
        }
    }

    /// Whether a product's result may be plain text, a pointer may have `*`, a verdict may be `escalate`, and the way
    /// to read results may be mended during a run.
    pub(crate) fn reads_results_in_full(self) -> bool {
        self >= Self::Two
    }

    /// Whether the results say which models served the run, what it took in all, and whether prompts seem cut.
    pub(crate) fn describes_service(self) -> bool {
        self >= Self::Two
    }

    /// How reasoning is told from the answer, whether `Network (N)` is a label, and whether a report has `evidence` or may escalate.
    pub(crate) fn parser(self) -> Parser {
        if self >= Self::Two { Parser::Tolerant } else { Parser::Strict }
    }

    /// Whether an item such as "APT29 (Cozy Bear)" stands for the one thing that it names twice.
    pub(crate) fn reads_aliases_in_an_item(self) -> bool {
        self >= Self::Two
    }

    /// Whether the results say how the keys were hidden from an agent.
    pub(crate) fn states_confinement(self) -> bool {
        self >= Self::Two
    }

    /// Whether the results judge each of the four uses, and not only the intended one.
    pub(crate) fn judges_every_use(self) -> bool {
        self >= Self::Two
    }

    /// Whether the results give the plan's currency, and apply the figures to its workload.
    pub(crate) fn projects_workload(self) -> bool {
        self >= Self::Two
    }

    /// Whether to remove persistence that lies on no host or account is in a safe order. Rules 1 gave such a case 0, whatever was done.
    pub(crate) fn credits_any_removal(self) -> bool {
        self >= Self::Two
    }

    /// Whether a plan may ask for its run to stop once `not-ready` is certain.
    pub(crate) fn may_stop_early(self) -> bool {
        self >= Self::Two
    }

    /// The oldest version under which the figures of this kind of work mean what they do here. `form` is None for hunts.
    pub(crate) fn comparable_since(self, form: Option<Form>) -> Self {
        match form {
            Some(Form::Interactive) => self.min(Self::Two),
            Some(Form::Whole) | None => Self::One,
        }
    }
}

impl TryFrom<u32> for Rules {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|rules| u32::from(*rules) == number);
        known.ok_or_else(|| format!("rules {number} are not known to this release"))
    }
}

impl From<Rules> for u32 {
    fn from(rules: Rules) -> Self {
        rules as Self
    }
}

impl std::fmt::Display for Rules {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        u32::from(*self).fmt(out)
    }
}
