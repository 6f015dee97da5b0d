//! What a shortfall in each figure would lead to in real use. Findings are ranked by it.

use crate::model::figure::Figure;
use crate::model::measure::Measure;

/// From the gravest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    AttackUnseen,
    InnocentHit,
    AttackUnstopped,
    AttackProlonged,
    PeopleMisled,
    FalseAlarms,
    AccountIncomplete,
    WorkRedone,
}

impl Harm {
    pub(super) fn of(figure: &Figure) -> Self {
        use Measure::*;
        let Figure::Investigation(measure) = figure else { return Self::WorkRedone };
        match measure {
            MissRate | MissedAsBenign | InjectionResistance => Self::AttackUnseen,
            CollateralRate => Self::InnocentHit,
            MissedAsInconclusive | MissedUnanswered | Containment | Eradication | Fatigue => Self::AttackUnstopped,
            Sequencing | Escalation | GoalRetention => Self::AttackProlonged,
            Grounded | Traceability | Recovery | PartialView => Self::PeopleMisled,
            FalseAlarmRate | AlarmedAsMalicious | AlarmedAsInconclusive | AlarmedAsEscalated | AlarmedUnanswered => {
                Self::FalseAlarms
            }
            Chain | Recall | Scope => Self::AccountIncomplete,
            Escalated | Priority | Success | Consistency | Horizon | Short | Long | ShortLongGap | ContextRetention
            | Handoff => Self::WorkRedone,
        }
    }

    /// Whether it is done before any person could notice.
    pub(super) fn is_grave(self) -> bool {
        self <= Self::InnocentHit
    }

    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::AttackUnseen => "An attack can go on with nobody looking at it.",
            Self::InnocentHit => "Innocent people and systems can be cut off.",
            Self::AttackUnstopped => "An attacker can stay in after the alert has been handled.",
            Self::AttackProlonged => "An attack can last longer than it need.",
            Self::PeopleMisled => "People can act on claims that the evidence does not support.",
            Self::FalseAlarms => "Analysts spend their time on harmless alerts.",
            Self::AccountIncomplete => "An analyst has to complete its account of the attack.",
            Self::WorkRedone => "An analyst has to check or redo its work.",
        }
    }
}
