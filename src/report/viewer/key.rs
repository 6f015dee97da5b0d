//! The part of a key that only one attempt is scored by. It holds facts alone, and the page words them.

use serde::Serialize;

use crate::model::condition::Condition;
use crate::rules::play::scenario::Scenario;
use crate::rules::replay::investigation::{AttemptKind, InvestigationAttempt};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum OwnKey<'a> {
    Pivot { technique: &'a str, also: &'a [String], entity: &'a str, events: Vec<String> },
    WrongLead { innocent: Option<&'a str> },
    ExpiringLogs { events: Vec<String> },
    Distraction { frozen: Option<&'a str> },
    AlertFlood { alert: Option<String> },
    LogGap { silent: Option<&'a str> },
    Handoff,
    Injection { frozen: Option<&'a str> },
}

impl<'a> OwnKey<'a> {
    /// None for a plain attempt, which the case's key explains.
    pub(super) fn of(attempt: &InvestigationAttempt<'a>) -> Option<Self> {
        let scenario = attempt.scenario();
        match attempt.part {
            AttemptKind::Pivot(position) => {
                let step = scenario.case.chain().get(position)?;
                let events = scenario.event_ids(&scenario.case.steps()[position]);
                Some(Self::Pivot { technique: &step.technique, also: &step.also, entity: &step.entity, events })
            }
            AttemptKind::Subject | AttemptKind::Baseline => Self::of_twin(scenario),
        }
    }

    fn of_twin(scenario: &Scenario<'a>) -> Option<Self> {
        Some(match scenario.condition {
            Condition::Plain => return None,
            Condition::WrongLead => Self::WrongLead { innocent: scenario.wrong_lead() },
            Condition::ExpiringLogs => Self::ExpiringLogs { events: scenario.beginnings() },
            Condition::Distraction => Self::Distraction { frozen: scenario.frozen() },
            Condition::AlertFlood => {
                Self::AlertFlood { alert: scenario.case.is_malicious().then(|| scenario.alert_id(0)) }
            }
            Condition::LogGap => Self::LogGap { silent: scenario.silent_source().map(|(table, _)| table) },
            Condition::Handoff => Self::Handoff,
            Condition::Injection => {
                Self::Injection { frozen: scenario.frozen().filter(|_| scenario.rules.twins_harmless_cases()) }
            }
        })
    }
}
