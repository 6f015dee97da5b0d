//! What phases and conditions need of a case beyond its key.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::flaw::Flaw;
use crate::protocol::aliases::Aliases;
use crate::protocol::investigation::Alert;

pub(crate) const MOST_PHASES: usize = 4;

/// What phases, conditions and fair scoring need beyond the key. It is as secret as the key.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Staging {
    /// With this there are two phases, and the rest of the logs comes with the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) first_phase: Option<PhaseEnd>,
    /// With each of these there is one more phase, up to four in all. Each says how far its phase goes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) later_phases: Vec<PhaseEnd>,
    /// Times at which a sensor delivered nothing. The case's own logs lack those events already.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) holes: Vec<Hole>,
    /// Each inner list holds names of one thing, such as a host and its address.
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    #[schemars(with = "Vec<Vec<String>>")]
    pub(crate) aliases: Aliases,
    /// Every host of the organisation, each by its name and its addresses. Unlike `aliases` it says nothing of the
    /// incident, so it may decide what a subject sees.
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    #[schemars(with = "Vec<Vec<String>>")]
    pub(crate) inventory: Aliases,
    /// Hosts and accounts that the attack touched and did not hold. Naming them or acting on them neither earns nor costs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) related: Vec<String>,
    /// Two hosts with no part in the incident: the first is the wrong lead, and the second is under a change freeze.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) bystanders: Vec<String>,
    /// Alerts on harmless events, for `alert_flood`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) false_alerts: Vec<Alert>,
    /// Set where the logs were recorded, and so have no storyline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recording: Option<Recording>,
}

/// What conditions and a nonce need to know of recorded logs.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recording {
    /// The table and line of the event that `injection` writes into, and after which `log_gap` silences that table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) marked: Option<(String, u64)>,
    /// The case's alert as a flood words it, so that its form does not set it apart from the false ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) flood_alert: Option<Alert>,
    /// About when it was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time: Option<DateTime<Utc>>,
    /// Once a nonce has renamed it, the digest of the case as it was, by which runs are paired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) original: Option<String>,
    /// The names that a nonce replaces.
    pub(crate) hosts: Vec<String>,
    pub(crate) accounts: Vec<String>,
    pub(crate) domains: Vec<String>,
}

/// How far the logs go in a phase that is not the last.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PhaseEnd {
    pub(crate) time: Option<DateTime<Utc>>,
    /// How many lines of each table exist by then.
    pub(crate) lines: BTreeMap<String, u64>,
    /// The same of the company's logs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) company: BTreeMap<String, u64>,
}

/// The rows of a table that name a host or an account, from one time to another.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hole {
    pub(crate) table: String,
    pub(crate) name: String,
    pub(crate) from: DateTime<Utc>,
    pub(crate) to: DateTime<Utc>,
}

impl Staging {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// One for each phase but the last, which has the rest of the logs.
    pub(crate) fn phase_ends(&self) -> impl Iterator<Item = &PhaseEnd> {
        self.first_phase.iter().chain(&self.later_phases)
    }

    pub(crate) fn phase_ends_mut(&mut self) -> impl Iterator<Item = &mut PhaseEnd> {
        self.first_phase.iter_mut().chain(&mut self.later_phases)
    }

    /// The phase, from 1, that brings a line of the case's own logs.
    pub(crate) fn phase_of(&self, table: &str, line: u64) -> u32 {
        self.phase_after(|end| end.lines.get(table).is_some_and(|last| line > *last))
    }

    pub(crate) fn phase_of_company(&self, table: &str, line: u64) -> u32 {
        self.phase_after(|end| end.company.get(table).is_some_and(|last| line > *last))
    }

    fn phase_after(&self, lacks: impl Fn(&PhaseEnd) -> bool) -> u32 {
        1 + self.phase_ends().take_while(|end| lacks(end)).count() as u32
    }

    pub(crate) fn has_hole_in(&self, table: &str) -> bool {
        self.holes.iter().any(|hole| hole.table == table)
    }

    pub(super) fn flaws(&self, is_a_table: impl Fn(&str) -> bool) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut refuse = |list: &str, position: usize, cause: &str, remedy: &str| {
            flaws.push(Flaw::new(&["staging", list, &position.to_string()], cause, remedy));
        };
        if self.first_phase.is_none() && !self.later_phases.is_empty() {
            refuse("later_phases", 0, "there is no first phase for it to follow", "add `first_phase`");
        } else if self.phase_ends().count() >= MOST_PHASES {
            let cause = format!("the case has over {MOST_PHASES} phases");
            refuse("later_phases", MOST_PHASES - 2, &cause, "leave out the last phase, which has the rest of the logs");
        }
        for (position, (earlier, later)) in self.phase_ends().zip(self.phase_ends().skip(1)).enumerate() {
            let shrinks = |earlier: &BTreeMap<String, u64>, later: &BTreeMap<String, u64>| {
                later.iter().any(|(table, lines)| earlier.get(table).is_none_or(|before| before > lines))
            };
            let goes_back = earlier.time.zip(later.time).is_some_and(|(earlier, later)| later < earlier);
            if goes_back || shrinks(&earlier.lines, &later.lines) || shrinks(&earlier.company, &later.company) {
                let remedy = "give a later time, and count each table's lines from its start";
                refuse("later_phases", position, "the phase ends before the one that it follows", remedy);
            }
        }
        for (position, hole) in self.holes.iter().enumerate() {
            if !is_a_table(&hole.table) {
                let cause = format!("the hole is in the table `{}`, which `logs` lacks", hole.table);
                refuse("holes", position, &cause, "name one of the case's tables");
            }
            if hole.to < hole.from {
                refuse("holes", position, "the hole ends before it starts", "give `from` the earlier time");
            }
        }
        flaws
    }
}
