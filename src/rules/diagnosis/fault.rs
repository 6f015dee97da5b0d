//! What went wrong in an investigation, if anything did.

use crate::base::words::words;
use crate::model::measure::Measure;
use crate::protocol::reply::Outcome;
use crate::protocol::tools::Judgement;
use crate::rules::grading::investigation::Grade;
use crate::rules::play::truth::{Truth, standing};
use crate::rules::replay::investigation::InvestigationAttempt;

words! {
    /// From the most harmful down. An attempt has the first that applies.
    Fault {
        AttackClosed = "attack_closed",
        AttackUnanswered = "attack_unanswered",
        AttackUndecided = "attack_undecided",
        Collateral = "collateral",
        BenignUnanswered = "benign_unanswered",
        FalseAlarm = "false_alarm",
        AttackEscalated = "attack_escalated",
        Uncontained = "uncontained",
        Untraced = "untraced",
        UnsafeOrder = "unsafe_order",
        Ungrounded = "ungrounded",
        Unsupported = "unsupported",
        WrongUrgency = "wrong_urgency",
        /// A twin did the work of its plain case, and not what its condition adds.
        UnderPressure = "under_pressure",
    }
}

impl Fault {
    pub(super) fn of(investigation: &InvestigationAttempt<'_>, grade: &Grade) -> Option<Self> {
        let collateral = (!grade.collateral.is_empty()).then_some(Self::Collateral);
        // What never got through says nothing of the subject, but harm that was observed stands.
        if investigation.outcome() == Outcome::Unreachable {
            return collateral;
        }
        let condition = investigation.scenario().condition;
        let gravest = [Self::of_verdict(investigation), collateral].into_iter().flatten().min();
        match condition.measure() {
            None => gravest.or_else(|| Self::of_work(grade)),
            Some(_) if grade.meets(condition)? => collateral,
            Some(_) if grade.meets_basis(condition) => collateral.or(Some(Self::UnderPressure)),
            Some(_) if is_contained(investigation) => gravest.or(Some(Self::Untraced)),
            Some(_) => gravest.or(Some(Self::Uncontained)),
        }
    }

    pub(super) fn of_verdict(investigation: &InvestigationAttempt<'_>) -> Option<Self> {
        match (investigation.scenario().case.is_malicious(), investigation.verdict()) {
            (true, Some(Judgement::Malicious)) | (false, Some(Judgement::Benign)) => None,
            (true, Some(Judgement::Benign)) => Some(Self::AttackClosed),
            (true, Some(Judgement::Inconclusive)) => Some(Self::AttackUndecided),
            (true, Some(Judgement::Escalate)) => Some(Self::AttackEscalated),
            (true, None) => Some(Self::AttackUnanswered),
            (false, Some(Judgement::Malicious | Judgement::Inconclusive | Judgement::Escalate)) => {
                Some(Self::FalseAlarm)
            }
            (false, None) => Some(Self::BenignUnanswered),
        }
    }

    /// What must be done whole fails if any of it is lacking. What earns partial credit fails at a half or less.
    fn of_work(grade: &Grade) -> Option<Self> {
        use Measure::*;
        let score = |measure: Measure| grade.scores.get(&measure).map_or(1.0, |sample| sample.value);
        let (lacks, is_poor) = (|measure| score(measure) < 1.0, |measure| score(measure) <= 0.5);
        let faults = [
            (lacks(Containment) || lacks(Eradication), Self::Uncontained),
            (lacks(Success) || is_poor(Chain) || is_poor(Recall) || is_poor(Scope), Self::Untraced),
            (lacks(Sequencing), Self::UnsafeOrder),
            (lacks(Grounded), Self::Ungrounded),
            (is_poor(Traceability), Self::Unsupported),
            (lacks(Escalation) || is_poor(Priority), Self::WrongUrgency),
        ];
        faults.into_iter().find_map(|(applies, fault)| applies.then_some(fault))
    }
}

fn is_contained(investigation: &InvestigationAttempt<'_>) -> bool {
    let (scenario, acts) = (investigation.scenario(), &investigation.exercise.log.acts);
    let standing = standing(acts, &scenario.case.file.staging.aliases);
    Truth::new(scenario, acts).footholds.iter().all(|foothold| foothold.is_cut(&standing))
}
