//! A lane's views, and the searches that it has open.
//!
//! The logs do not change within a phase. So a scroll, a point in time or an asynchronous search needs nothing of the server's:
//! it is a search that is kept here, under an id that only its lane knows and that ends with the phase.

use indexmap::IndexMap;

use super::refusal::{Allowed, Refusal};
use super::schema::Schema;
use super::search::Search;
use super::view::{Target, View, Views};

/// Past so many, the oldest ends.
const MOST_OPEN: usize = 100;
/// Hits of a scroll that one step pays for: as many as one search can give.
const HITS_A_STEP: usize = 10_000;

pub(super) struct Lane {
    views: Views,
    open: IndexMap<String, Open>,
    /// Counts the changes of its views.
    pub(super) changes: u64,
}

#[derive(Clone)]
pub(super) enum Open {
    PointInTime(Target),
    /// The search for its next page, and the hits that it has given since it last cost a step.
    Scroll(Search, usize),
    Async(Search),
}

impl Open {
    pub(super) fn is_due_a_step(hits: usize) -> bool {
        hits >= HITS_A_STEP
    }
}

impl Default for Lane {
    fn default() -> Self {
        let views = Views { logs: Default::default(), alerts: View::empty(Schema::of_alerts(&[]).into()) };
        Self { views, open: IndexMap::new(), changes: 0 }
    }
}

impl Lane {
    pub(super) fn views(&self) -> &Views {
        &self.views
    }

    /// Gives the views as they were.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut Views)) -> Views {
        let before = self.views.clone();
        change(&mut self.views);
        self.open.clear();
        self.changes += 1;
        before
    }

    pub(super) fn find(&self, id: &str) -> Allowed<Open> {
        self.open.get(id).cloned().ok_or_else(|| Refusal::no_context(id))
    }

    pub(super) fn keep(&mut self, id: String, open: Open) {
        self.open.insert(id, open);
        if self.open.len() > MOST_OPEN {
            self.open.shift_remove_index(0);
        }
    }

    /// Gives those of the ids that were open.
    pub(super) fn end(&mut self, ids: &[String]) -> Vec<String> {
        ids.iter().filter(|id| self.open.shift_remove(*id).is_some()).cloned().collect()
    }
}
