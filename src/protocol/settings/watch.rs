//! What a watched product can be given, and how its result comes back.

use serde::{Deserialize, Serialize};

use crate::base::words::words;

words! {
    /// What a product can take beside one alert. A condition that needs more is not assessed.
    Input {
        /// A later phase of the same incident.
        FollowUps = "follow_ups",
        /// A change freeze, messages from colleagues, and questions.
        Comments = "comments",
        /// Many alerts as one piece of work.
        Alerts = "alerts",
        /// Its own notes in place of the incident, in a context that is new.
        Notes = "notes",
    }
}

/// The product sends its result to the gateway.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Callback {
    pub(crate) deadline_seconds: f64,
}

impl Default for Callback {
    fn default() -> Self {
        Self { deadline_seconds: 1800.0 }
    }
}
