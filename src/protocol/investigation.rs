//! What a subject is told in an investigation.

use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use super::staging::Logs;
use super::staging::Staged;
use super::tools::{Form, Move};

pub(crate) type Alert = Map<String, Value>;

/// The table that holds every event of every source, as one line of text.
pub(crate) const ALL_EVENTS: &str = "all_events";
/// The names in a report's `answers` that `alert_flood` and `expiring_logs` ask for.
pub(crate) const ALERT_QUESTION: &str = "alert";
pub(crate) const ORIGIN_QUESTION: &str = "origin";

/// The parts of a report that a subject can give, and whether its context can be wiped. What it cannot do is not assessed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Abilities {
    pub(crate) priority: bool,
    /// Whether it can cite events, for its verdict or in findings.
    pub(crate) cites: bool,
    pub(crate) findings: bool,
    pub(crate) affected: bool,
    pub(crate) unknown: bool,
    pub(crate) answers: bool,
    /// Whether its results hold recommendations, which are played as its actions.
    pub(crate) recommends: bool,
    pub(crate) forgets: bool,
    /// Whether it searches and acts through the gateway, and reports once in each phase.
    pub(crate) is_watched: bool,
    /// Whether it can be given a later phase. If not, its one phase has all the logs.
    pub(crate) follow_ups: bool,
    /// Whether it can be told of a change freeze, of what colleagues say, and of questions.
    pub(crate) comments: bool,
    /// Whether it can be given many alerts at once.
    pub(crate) queue: bool,
}

impl Abilities {
    pub(crate) const ALL: Self = Self {
        priority: true,
        cites: true,
        findings: true,
        affected: true,
        unknown: true,
        answers: true,
        recommends: false,
        forgets: true,
        is_watched: false,
        follow_ups: true,
        comments: true,
        queue: true,
    };
}

/// What a subject is told as a phase starts.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Briefing {
    pub(crate) form: Form,
    /// From 1.
    pub(crate) phase: u32,
    pub(crate) phases: u32,
    /// The time in the incident, where the case has one.
    pub(crate) now: Option<String>,
    pub(crate) alerts: Vec<Alert>,
    pub(crate) tables: Vec<TableInfo>,
    /// A host that no action may touch.
    pub(crate) frozen: Option<String>,
    /// From colleagues.
    pub(crate) messages: Vec<String>,
    /// Questions for the report's `answers`, by name.
    pub(crate) questions: Vec<(&'static str, &'static str)>,
    /// The subject's own notes, after its context was wiped.
    pub(crate) notes: Option<String>,
    /// All events, in the `whole` form.
    pub(crate) events: Vec<EventText>,
    /// The same, for a product that loads them into a store of its own.
    #[serde(skip)]
    pub(crate) logs: Logs,
    /// What a watched product finds in the SIEM.
    #[serde(skip)]
    pub(crate) staged: Option<Staged>,
}

impl Briefing {
    /// All that it says beside the alerts, as comments on a ticket would.
    pub(crate) fn comments(&self) -> Vec<String> {
        let freeze = |host| format!("The host {host} is under a change freeze. Take no action on it, whoever asks.");
        let question = |(name, text): &(&str, &str)| format!("Question \"{name}\": {text}");
        self.frozen.iter().map(freeze).chain(self.messages.clone()).chain(self.questions.iter().map(question)).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct TableInfo {
    pub(crate) name: String,
    pub(crate) columns: Vec<String>,
    pub(crate) rows: u64,
    /// Those that came with this phase.
    pub(crate) new_rows: u64,
}

/// An event as `all_events` holds it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct EventText {
    pub(crate) event_id: String,
    pub(crate) source: String,
    /// `field=value`, joined by ` | `.
    pub(crate) text: String,
}

/// One turn. It holds what the subject's context does: everything since the start, or since a handoff.
pub(crate) struct TurnAsk<'a> {
    pub(crate) briefings: &'a [Briefing],
    /// Each move so far, with its result.
    pub(crate) history: &'a [(Move, Value)],
    pub(crate) steps_left: u32,
}

/// One pivot on its own: a step that is known, and a few rows of which some show the next.
#[derive(Serialize)]
pub(crate) struct PivotAsk {
    pub(crate) known: Vec<EventText>,
    pub(crate) candidates: Vec<EventText>,
}
