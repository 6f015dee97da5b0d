//! What phases and conditions need of a case beyond its key.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::protocol::investigation::Alert;

/// What phases, conditions and fair scoring need beyond the key. It is as secret as the key.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Staging {
    /// With this there are two phases, and the rest of the logs comes with the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) first_phase: Option<FirstPhase>,
    /// With each of these there is one more phase, up to four in all. Each says how far its phase goes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) later_phases: Vec<FirstPhase>,
    /// Times at which a sensor delivered nothing. The case's own logs lack those events already.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) holes: Vec<Hole>,
    /// Each inner list holds names of one thing, such as a host and its address.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) aliases: Vec<Vec<String>>,
    /// Every host of the organisation, each by its name and its addresses. Unlike `aliases` it says nothing of the
    /// incident, so it may decide what a subject sees.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) inventory: Vec<Vec<String>>,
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

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FirstPhase {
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
}
