//! How many cases to generate, and from what.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

const MOST_CASES: u64 = 10_000;
const EVENTS: std::ops::RangeInclusive<u64> = 500..=2_000_000;
/// A run holds its logs packed in memory, at about 100 bytes an event.
const MOST_EVENTS_IN_ALL: u64 = 50_000_000;
pub(crate) const DEFAULT_EVENTS: u64 = 10_000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GenerateOptions {
    pub(crate) hunts: u64,
    pub(crate) investigations: u64,
    /// About how many events each investigation's logs hold.
    pub(crate) events: Option<u64>,
    /// Folders of the user's own steps and storylines.
    pub(crate) storylines: Vec<PathBuf>,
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
        } else if !EVENTS.contains(&self.events()) {
            Some(("`events` is out of range".to_owned(), format!("give {} to {}", EVENTS.start(), EVENTS.end())))
        } else if self.background.is_some() && self.investigations == 0 {
            Some(("only investigations are planted in a background".to_owned(), "ask for some".to_owned()))
        } else {
            self.excess(0)
        }
    }

    pub(crate) fn excess(&self, background_events: u64) -> Option<(String, String)> {
        let cause = format!("the logs would hold over {MOST_EVENTS_IN_ALL} events in all");
        let in_all = self.investigations.saturating_mul(self.events().saturating_add(background_events));
        (in_all > MOST_EVENTS_IN_ALL).then(|| (cause, "ask for fewer investigations or events".to_owned()))
    }

    pub(crate) fn events(&self) -> u64 {
        self.events.unwrap_or(DEFAULT_EVENTS)
    }
}
