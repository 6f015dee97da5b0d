//! What a subject is asked: typed, for those that read it so, and as the chat messages rendered from it.

use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::answer::Answer;
use super::investigation::{PivotAsk, TurnAsk};
use super::note::Note;
use super::reply::ToolCall;
use super::tools::{Tool, tools};
use super::workflow::Task;
use crate::base::words::words;

pub(crate) struct Request<'a> {
    pub(crate) ask: Ask<'a>,
    pub(crate) messages: &'a [Message],
    /// How many of the messages the attempt's previous request held already.
    pub(crate) earlier: usize,
}

/// Nothing in an ask comes from a key, but for the earlier findings under `repaired`.
#[derive(Clone, Copy)]
pub(crate) enum Ask<'a> {
    Hunt(&'a HuntAsk<'a>),
    Turn(&'a TurnAsk<'a>),
    Pivot(&'a PivotAsk),
    /// A trial call, to see whether the subject answers at all.
    Probe,
}

impl Ask<'_> {
    /// The tools on offer. Only an investigation has any.
    pub(crate) fn tools(self) -> Vec<Tool> {
        let Self::Turn(turn) = self else { return Vec::new() };
        turn.briefings.first().map(|briefing| tools(briefing.form)).unwrap_or_default()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Hunt(ask) => ask.step.word(),
            Self::Turn(_) => "turn",
            Self::Pivot(_) => "pivot",
            Self::Probe => "probe",
        }
    }
}

pub(crate) struct HuntAsk<'a> {
    pub(crate) task: &'a Task,
    pub(crate) step: Step,
    pub(crate) text: &'a str,
    pub(crate) notes: &'a [&'a Note],
    /// The answers to earlier tasks, by task id.
    pub(crate) findings: &'a IndexMap<String, Answer>,
    pub(crate) workings: &'a Workings,
}

words! {
    /// What one call is for.
    Step {
        /// The task's answer, with no module.
        Answer = "answer",
        /// The task's answer, after reasoning.
        Reason = "reason",
        Propose = "propose",
        Rate = "rate",
        Entities = "ner",
        Pick = "rex",
        Quote = "spa",
        Summarise = "sum",
        Query = "rag-query",
        Select = "rag-use",
        /// The task's answer, from its last module.
        Conclude = "conclude",
    }
}

/// What the task's earlier steps gave.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Workings {
    pub(crate) entities: Vec<Entity>,
    pub(crate) indicators: IndexSet<String>,
    pub(crate) times: IndexSet<String>,
    pub(crate) picked: Vec<String>,
    pub(crate) quotes: Vec<Quote>,
    pub(crate) summary: String,
    /// Entries of the ATT&CK index that a search found.
    pub(crate) references: Vec<Note>,
    pub(crate) selected: Vec<String>,
    /// The line of thought so far, in a search.
    pub(crate) thoughts: Vec<String>,
    /// The next thoughts, to be rated.
    pub(crate) branches: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Entity {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) role: String,
    pub(crate) in_text: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Quote {
    pub(crate) text: String,
    /// Its start and end in the case's text, in bytes. None if the text does not hold it.
    pub(crate) offsets: Option<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub(crate) role: Role,
    /// The content in pieces, so that the ledger can keep a long one once and refer to it.
    pub(crate) blocks: Vec<Arc<str>>,
    /// The subject's native tool calls, shown back to it.
    pub(crate) calls: Vec<ToolCall>,
    /// Its signed reasoning, shown back with them.
    pub(crate) thinking: Vec<Value>,
    /// The id of the native call whose result this is.
    pub(crate) answers: Option<String>,
    /// The ledger entry of the query whose result is the first block.
    pub(crate) result_of: Option<u64>,
    /// Its JSON in the subject's protocol, once sent. Every later turn sends it again, and need not write it again.
    pub(crate) sent: OnceLock<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    System,
    User,
    Assistant,
    Tool,
}

impl Message {
    pub(crate) fn new(role: Role, content: impl Into<Arc<str>>) -> Self {
        Self {
            role,
            blocks: vec![content.into()],
            calls: Vec::new(),
            thinking: Vec::new(),
            answers: None,
            result_of: None,
            sent: OnceLock::new(),
        }
    }

    pub(crate) fn content(&self) -> String {
        self.blocks.concat()
    }
}
