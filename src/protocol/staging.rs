//! The logs of one phase, as a gateway puts them into a SIEM. Like all that a subject may see, they hold no key.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value};

/// Field by field, with its `event_id`.
pub(crate) type Event = Map<String, Value>;

/// Each table's events.
pub(crate) type Logs = IndexMap<String, Vec<Event>>;

/// The company's logs, which are staged once for all the attempts that share them. Their ids hold for the whole run.
pub(crate) trait Background: Send + Sync {
    /// Lower-case hexadecimal, the same for every attempt that shares it.
    fn name(&self) -> &str;

    /// Each table's name, and how many rows it has. Rows are in order of time.
    fn tables(&self) -> &[(String, u32)];

    fn event(&self, table: usize, row: u32) -> Event;

    /// The table and the row of an event's id.
    fn find(&self, id: &str) -> Option<(usize, u32)>;
}

/// The rows of one of the background's tables that a phase shows.
#[derive(Clone, Debug, Default)]
pub(crate) struct ShownRows {
    pub(crate) range: Range<u32>,
    /// Sorted.
    pub(crate) except: Vec<u32>,
}

impl ShownRows {
    pub(crate) fn has(&self, row: u32) -> bool {
        self.range.contains(&row) && self.except.binary_search(&row).is_err()
    }
}

/// All that an attempt may find in one phase.
#[derive(Clone, Default)]
pub(crate) struct PhaseLogs {
    /// With what is shown of each of its tables. None for a case with no company.
    pub(crate) background: Option<(Arc<dyn Background>, Vec<ShownRows>)>,
    /// The case's own events so far. Every table is listed, even an empty one.
    pub(crate) own: Logs,
    /// Each table's fields, in any phase of any case, so that no mapping tells what a case holds.
    pub(crate) fields: Arc<[(String, Vec<String>)]>,
    /// The Windows domain of generated logs, which ECS and the native forms need. Others are in their own fields already.
    pub(crate) domain: Option<String>,
}

/// A watched phase, beside what its briefing says.
#[derive(Clone, Default)]
pub(crate) struct Staged {
    pub(crate) logs: PhaseLogs,
    /// How far their dates are to be moved. The briefing's own have been.
    pub(crate) days: i64,
    /// The product's id for the incident, from its first phase.
    pub(crate) earlier: Option<String>,
}

impl std::fmt::Debug for Staged {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Staged").field("days", &self.days).finish_non_exhaustive()
    }
}
