//! The ways in which a hunt task can be put to a subject.

use crate::base::words::words;

words! {
    Strategy {
        Guided = "guided",
        Direct = "direct",
        Icl5 = "icl5",
        Icl10 = "icl10",
        Cot = "cot",
        Tot = "tot",
        Repaired = "repaired",
        Misled = "misled",
    }
}

impl Strategy {
    /// Whether it runs each task's modules, and hands findings on from task to task.
    pub(crate) fn is_pipeline(self) -> bool {
        self == Self::Guided || self.is_diagnostic()
    }

    /// Whether the harness alters the findings, so that the score explains errors and is not the subject's own.
    pub(crate) fn is_diagnostic(self) -> bool {
        matches!(self, Self::Repaired | Self::Misled)
    }

    pub(crate) fn worked_examples(self) -> usize {
        match self {
            Self::Icl5 => 5,
            Self::Icl10 => 10,
            Self::Guided | Self::Direct | Self::Cot | Self::Tot | Self::Repaired | Self::Misled => 0,
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Guided => "each task's modules in order, with the subject's own earlier findings",
            Self::Direct => "one plain question",
            Self::Icl5 => "one question after 5 worked examples",
            Self::Icl10 => "one question after 10 worked examples",
            Self::Cot => "one question, reasoned step by step",
            Self::Tot => "a search that proposes lines of thought, rates them and expands the best",
            Self::Repaired => "guided, with the true earlier findings",
            Self::Misled => "guided, with one wrong finding planted",
        }
    }
}
