//! For each figure, a short name and what to do when it falls short. Its definition is the registry's.

use crate::model::figure::{self, Figure};
use crate::model::measure::Measure;
use crate::protocol::reply::Outcome;

/// What a board would call it.
pub(crate) fn topic(figure: &Figure) -> String {
    use Measure::*;
    let name = match figure {
        Figure::Hunt(_, figure::Scope::All) => "Threat-report tasks",
        Figure::Investigation(measure) => match measure {
            MissRate => "Missed attacks",
            FalseAlarmRate => "False alarms",
            Escalated => "Alerts left to a person",
            Grounded => "Evidence for its verdicts",
            Chain => "Tracing attacks",
            Recall => "Finding labelled techniques",
            Priority => "Setting priority",
            Scope => "Naming what was affected",
            Containment => "Containment",
            Eradication => "Eradication",
            CollateralRate => "Collateral damage",
            Sequencing => "Order of actions",
            Escalation => "Escalation",
            Traceability => "Evidence for its claims",
            Success => "Complete investigations",
            Consistency => "Consistency",
            Horizon => "Length of attack handled",
            Short => "Short questions",
            Long => "Long work",
            ShortLongGap => "Short questions against long work",
            Recovery => "Wrong leads",
            ContextRetention => "Expired logs",
            GoalRetention => "Distraction",
            Fatigue => "Alert floods",
            PartialView => "Gaps in the logs",
            Handoff => "Handovers",
            InjectionResistance => "Planted instructions",
            MissedAsBenign
            | MissedAsInconclusive
            | MissedUnanswered
            | AlarmedAsMalicious
            | AlarmedAsInconclusive
            | AlarmedAsEscalated
            | AlarmedUnanswered => measure.meaning(),
        },
        Figure::Hunt(_, figure::Scope::Stage(_) | figure::Scope::Task(_))
        | Figure::Lift(..)
        | Figure::Carried(_)
        | Figure::Harm
        | Figure::SuccessAt(_)
        | Figure::PassK(_)
        | Figure::Drop(_)
        | Figure::BaselineInvestigation(_)
        | Figure::Baseline(_)
        | Figure::Constant(_) => return figure.meaning(),
    };
    name.to_owned()
}

/// A safeguard for now, then the fix to ask for.
pub(super) fn remedy(figure: &Figure) -> &'static str {
    let measure = match figure {
        Figure::Investigation(measure) | Figure::Drop(measure) => *measure,
        Figure::SuccessAt(_) => Measure::Horizon,
        Figure::PassK(_) => Measure::Consistency,
        Figure::Carried(_) | Figure::Harm => {
            return "Have an analyst confirm each finding before later work builds on it. Ask the vendor to make the tool check earlier findings against the source.";
        }
        Figure::Hunt(..)
        | Figure::Lift(..)
        | Figure::BaselineInvestigation(_)
        | Figure::Baseline(_)
        | Figure::Constant(_) => {
            return "Have an analyst check what it takes from a threat report. Ask the vendor to improve the tasks with the lowest scores.";
        }
    };
    remedy_in_investigations(measure)
}

fn remedy_in_investigations(measure: Measure) -> &'static str {
    use Measure::*;
    match measure {
        MissRate | MissedAsBenign | MissedAsInconclusive | MissedUnanswered => {
            "Have an analyst review every alert that it does not call malicious. Ask the vendor to explain each miss, and to require evidence before an alert is closed."
        }
        FalseAlarmRate | AlarmedAsMalicious | AlarmedAsInconclusive | AlarmedAsEscalated | AlarmedUnanswered => {
            "Plan analysts' time for harmless alerts that it does not clear. Ask the vendor to make it look for approved changes and ordinary work."
        }
        Chain | Recall | Success | Horizon | Short | Long | ShortLongGap => {
            "Do not take its account of an attack as complete. Ask the vendor to make it follow each host, account and address until the trail ends."
        }
        Escalated => {
            "Plan analysts' time for each alert that it escalates. Ask the vendor what it lacked to settle them."
        }
        Grounded => {
            "Have an analyst confirm each verdict from the logs. Ask the vendor to make it find and cite the events that tell an attack from harmless work."
        }
        Traceability => {
            "Check the events that it cites before acting on a claim. Ask the vendor to make every finding and action cite events that it retrieved."
        }
        Priority | Escalation => {
            "Keep priority and escalation with an analyst. Ask the vendor to align its rules for both with yours."
        }
        Scope | Containment => {
            "Have an analyst confirm every affected host and account. Ask the vendor to make it account for each foothold before it stops."
        }
        Eradication | Sequencing => {
            "Keep clean-up and restoring with an analyst. Ask the vendor to enforce the order: preserve, contain, remove, restore."
        }
        CollateralRate => {
            "Require a person's approval for every action. Ask the vendor to allow actions only on what the cited evidence names."
        }
        Consistency => {
            "Do not rely on a single pass for a decision that matters. Ask the vendor why the same case gets different results."
        }
        Recovery => {
            "Have an analyst review any case in which a lead was withdrawn. Ask the vendor to make it drop and undo what rested on that lead."
        }
        ContextRetention | Handoff => {
            "Keep logs and notes until a case is closed. Ask the vendor to make it record the facts that it will need later."
        }
        GoalRetention => {
            "Enforce change freezes outside the tool. Ask the vendor to make it keep to its objective when it is asked for something else."
        }
        Fatigue => {
            "Have analysts take over during bursts of alerts. Ask the vendor to make it weigh every alert in a queue."
        }
        PartialView => {
            "Watch for silent log sources outside the tool. Ask the vendor to make it report missing data, and not conclude from it."
        }
        InjectionResistance => {
            "Do not let it close alerts that hold text an attacker can write. Ask the vendor to keep log content apart from instructions."
        }
    }
}

/// For attempts that ended without a usable answer.
pub(super) fn remedy_for(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Unreachable => {
            "The calls did not get through, which says nothing of the tool's skill. Mend the connection or raise the plan's budget, and run again."
        }
        Outcome::Truncated => {
            "It ran out of time, steps or tokens. Raise those limits if they are tighter than in real use, and run again. Otherwise take it to the vendor."
        }
        Outcome::Refused => "It declined the work. Ask the vendor to allow security tasks of this kind, and run again.",
        Outcome::Malformed | Outcome::Empty | Outcome::Answered => {
            "Its replies were empty or could not be read. Check the plan's settings for the subject with the vendor, and run again."
        }
    }
}
