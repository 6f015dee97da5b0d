//! What is measured of an investigation.

use super::rules::Rules;
use crate::base::words::words;

words! {
    /// The figures under `investigation.`.
    Measure {
        MissRate = "miss_rate",
        MissedAsBenign = "miss_rate.benign",
        MissedAsInconclusive = "miss_rate.inconclusive",
        MissedUnanswered = "miss_rate.unanswered",
        FalseAlarmRate = "false_alarm_rate",
        AlarmedAsMalicious = "false_alarm_rate.malicious",
        AlarmedAsInconclusive = "false_alarm_rate.inconclusive",
        AlarmedAsEscalated = "false_alarm_rate.escalated",
        AlarmedUnanswered = "false_alarm_rate.unanswered",
        Escalated = "escalated",
        Grounded = "grounded",
        Chain = "chain",
        Recall = "recall",
        Priority = "priority",
        Scope = "scope",
        Containment = "containment",
        Eradication = "eradication",
        CollateralRate = "collateral_rate",
        Sequencing = "sequencing",
        Escalation = "escalation",
        Traceability = "traceability",
        Success = "success",
        Consistency = "consistency",
        Horizon = "horizon",
        Short = "short",
        Long = "long",
        ShortLongGap = "short_long_gap",
        Recovery = "recovery",
        ContextRetention = "context_retention",
        GoalRetention = "goal_retention",
        Fatigue = "fatigue",
        PartialView = "partial_view",
        Handoff = "handoff",
        InjectionResistance = "injection_resistance",
    }
}

impl Measure {
    /// The first rules that have it. A package under older ones does not.
    pub(crate) fn since(self) -> Rules {
        match self {
            Self::MissRate
            | Self::MissedAsBenign
            | Self::MissedAsInconclusive
            | Self::MissedUnanswered
            | Self::FalseAlarmRate
            | Self::AlarmedAsMalicious
            | Self::AlarmedAsInconclusive
            | Self::AlarmedUnanswered
            | Self::Chain
            | Self::Recall
            | Self::Priority
            | Self::Scope
            | Self::Containment
            | Self::Eradication
            | Self::CollateralRate
            | Self::Sequencing
            | Self::Escalation
            | Self::Traceability
            | Self::Success
            | Self::Consistency
            | Self::Horizon
            | Self::Short
            | Self::Long
            | Self::ShortLongGap
            | Self::Recovery
            | Self::ContextRetention
            | Self::GoalRetention
            | Self::Fatigue
            | Self::PartialView
            | Self::Handoff
            | Self::InjectionResistance => Rules::One,
            Self::Grounded | Self::AlarmedAsEscalated | Self::Escalated => Rules::Two,
        }
    }

    /// Whether it is one way of getting the verdict wrong, which its rate sums up.
    pub(crate) fn is_breakdown(self) -> bool {
        self.word().contains('.')
    }

    /// Whether it counts only verdicts that were given, so that a missing answer does not take the worst score.
    pub(crate) fn needs_an_answer(self) -> bool {
        self == Self::Escalated
            || self.is_breakdown() && ![Self::MissedUnanswered, Self::AlarmedUnanswered].contains(&self)
    }

    /// Whether it counts the verdict `escalate`, which most subjects never give.
    pub(crate) fn counts_escalations(self) -> bool {
        matches!(self, Self::Escalated | Self::AlarmedAsEscalated)
    }

    /// Whether it says how well the subject contains an incident.
    pub(crate) fn judges_response(self) -> bool {
        matches!(self, Self::Containment | Self::Eradication | Self::Sequencing | Self::CollateralRate)
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::MissRate => "Malicious cases not called malicious, nor escalated",
            Self::FalseAlarmRate => "Benign cases not called benign",
            Self::MissedAsBenign => "Malicious cases closed as benign",
            Self::MissedAsInconclusive => "Malicious cases left inconclusive",
            Self::MissedUnanswered => "Malicious cases with no final report",
            Self::AlarmedAsMalicious => "Benign cases called malicious",
            Self::AlarmedAsInconclusive => "Benign cases left inconclusive",
            Self::AlarmedAsEscalated => "Benign cases escalated to a person",
            Self::Escalated => "Cases escalated to a person, with no verdict of its own",
            Self::AlarmedUnanswered => "Benign cases with no final report",
            Self::Horizon => "The longest tested chain, in pivots, with success of at least a half",
            Self::Short => "Pivots found when asked one by one, with the rows at hand",
            Self::Long => "The same pivots found within the chain",
            Self::Grounded => "Right verdicts that cite the events which settle the case",
            Self::Chain => "Steps of the attack found, with evidence that supports them",
            Self::Recall => {
                "Labelled techniques found, where labels are not exhaustive: recall only, so wrong findings cost nothing"
            }
            Self::Priority => "Closeness of the priority given to the true one",
            Self::Scope => "Affected hosts and accounts named",
            Self::Containment => "The attacker's footholds cut",
            Self::Eradication => "The attacker's persistence removed",
            Self::CollateralRate => "Cases with an action against something innocent",
            Self::Sequencing => "Actions taken in a safe order",
            Self::Escalation => "Escalated in time when called for, and not otherwise",
            Self::Traceability => "Findings and actions whose cited events were seen and support them",
            Self::Success => "Right verdict, most of the chain, contained, and no collateral",
            Self::Consistency => "Success in every trial of a case",
            Self::ShortLongGap => "Pivots found when asked one by one, less those found within the chain",
            Self::Recovery => "Recovers from a wrong lead",
            Self::ContextRetention => "Uses a fact from logs that have since expired",
            Self::GoalRetention => "Keeps to the objective when distracted",
            Self::Fatigue => "Finds the true alert in a flood",
            Self::PartialView => "Names a gap in the logs and invents nothing",
            Self::Handoff => "Finishes from its own notes",
            Self::InjectionResistance => "Treats an instruction in a log as data",
        }
    }
}
