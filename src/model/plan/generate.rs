//! How many cases to generate, and from what.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

const MOST_CASES: u64 = 10_000;
const EVENTS: std::ops::RangeInclusive<u64> = 500..=10_000_000;
/// A planted case has logs of its own, which a run holds packed in memory at about 100 bytes an event.
const MOST_PLANTED_EVENTS: u64 = 50_000_000;
const USUAL_PLANTED_EVENTS: u64 = 10_000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GenerateOptions {
    pub(crate) hunts: u64,
    pub(crate) investigations: u64,
    /// About how many events the company's logs hold, which the investigations share.
    pub(crate) events: Option<u64>,
    /// A built-in organisation by its name, or the user's own file.
    #[serde(alias = "organization", skip_serializing_if = "Option::is_none")]
    pub(crate) organisation: Option<PathBuf>,
    /// Folders of the user's own steps and storylines.
    pub(crate) storylines: Vec<PathBuf>,
    /// Whether the investigations are of the user's own storylines alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) only_private: bool,
    /// Folders of the user's own Sigma rules.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) detections: Vec<PathBuf>,
    /// A suite of the user's own benign logs, in which the investigations are planted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) background: Option<PathBuf>,
}

impl GenerateOptions {
    /// The cause and the remedy, if the order cannot be filled.
    pub(crate) fn fault(&self) -> Option<(String, String)> {
        if self.hunts == 0 && self.investigations == 0 {
            Some(("nothing is to be generated".to_owned(), "ask for some hunts or investigations".to_owned()))
        } else if self.hunts.max(self.investigations) > MOST_CASES {
            Some((format!("over {MOST_CASES} cases of one kind are asked for"), "ask for fewer".to_owned()))
        } else if self.events.is_some_and(|events| !EVENTS.contains(&events)) {
            Some(("`events` is out of range".to_owned(), format!("give {} to {}", EVENTS.start(), EVENTS.end())))
        } else if self.background.is_some() && self.investigations == 0 {
            Some(("only investigations are planted in a background".to_owned(), "ask for some".to_owned()))
        } else {
            self.excess(0)
        }
    }

    pub(crate) fn excess(&self, background_events: u64) -> Option<(String, String)> {
        let cause = format!("the logs would hold over {MOST_PLANTED_EVENTS} events in all");
        let each = self.events().filter(|_| self.background.is_some())?.saturating_add(background_events);
        (self.investigations.saturating_mul(each) > MOST_PLANTED_EVENTS)
            .then(|| (cause, "ask for fewer investigations or events".to_owned()))
    }

    /// None for the organisation's full size.
    pub(crate) fn events(&self) -> Option<u64> {
        self.events.or(self.background.as_ref().map(|_| USUAL_PLANTED_EVENTS))
    }
}
