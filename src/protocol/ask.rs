//! What a subject is asked: typed, for those that read it so, and as the chat messages rendered from it.

use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::answer::Answer;
use super::investigation::{Briefing, PivotAsk, TurnAsk};
use super::note::Note;
use super::reply::{ParsedReply, ToolCall};
use super::tools::{Form, Tool, tools};
use super::workflow::Task;
use crate::base::text::clip;
use crate::base::words::words;

const LONGEST_CALL_NAME: usize = 64;
/// A gateway may carry a signature of the model's reasoning in the id.
const LONGEST_CALL_ID: usize = 64 << 10;

pub(crate) struct Request<'a> {
    pub(crate) ask: Ask<'a>,
    pub(crate) messages: &'a [Message],
    /// How many of the messages the attempt's previous request held already.
    pub(crate) earlier: usize,
}

impl Request<'_> {
    /// The bytes of its messages.
    pub(crate) fn size(&self) -> usize {
        let size = |message: &Message| {
            let arguments = message.calls.iter().map(|call| call.arguments.len());
            message.blocks.iter().map(|block| block.len()).chain(arguments).sum::<usize>()
        };
        self.messages.iter().map(size).sum()
    }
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

impl<'a> Ask<'a> {
    /// The tools on offer. Only an investigation has any.
    pub(crate) fn tools(self) -> Vec<Tool> {
        self.form().map(tools).unwrap_or_default()
    }

    /// None unless it is a turn of an investigation.
    pub(crate) fn form(self) -> Option<Form> {
        let Self::Turn(turn) = self else { return None };
        turn.briefings.first().map(|briefing| briefing.form)
    }

    /// The current phase's, if it is a turn of an investigation.
    pub(crate) fn briefing(self) -> Option<&'a Briefing> {
        if let Self::Turn(turn) = self { turn.briefings.last() } else { None }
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
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Entity {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) role: String,
    pub(crate) in_text: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// The turn as its server wrote it, and wants it back. Its calls are sent as `calls` has them.
    pub(crate) original: Vec<Value>,
    /// Whether the content is only the start of the original's text, and is sent in its place.
    pub(crate) is_cut: bool,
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
            original: Vec::new(),
            is_cut: false,
            answers: None,
            result_of: None,
            sent: OnceLock::new(),
        }
    }

    /// A reply as it is shown back, with so many of its calls. Its text and each call's arguments may have `longest`
    /// bytes, so that one huge reply does not ruin every later turn. `turn` is unique in the conversation.
    pub(crate) fn of_reply(said: &ParsedReply, calls: usize, longest: usize, turn: usize) -> Self {
        let sound = |(position, call)| sendable(call, longest, || format!("call_{turn}_{position}"));
        let calls: Vec<ToolCall> = said.calls.iter().take(calls).enumerate().map(sound).collect();
        if calls.is_empty() && said.text.trim().is_empty() {
            // Servers refuse a turn with nothing in it.
            return Self::new(Role::Assistant, "(no text)");
        }
        let (original, is_cut) = (said.original.clone(), said.text.len() > longest);
        Self { calls, original, is_cut, ..Self::new(Role::Assistant, clip(&said.text, longest)) }
    }

    /// A tool's result. For a call that was made in text, it is the user's turn.
    pub(crate) fn result(call: Option<&ToolCall>, result: &Value) -> Self {
        let role = if call.is_some() { Role::Tool } else { Role::User };
        Self { answers: call.map(|call| call.id.clone()), ..Self::new(role, result.to_string()) }
    }

    pub(crate) fn content(&self) -> String {
        self.blocks.concat()
    }
}

/// A server would refuse the whole conversation over a call with no id, an odd name or broken arguments.
fn sendable(call: &ToolCall, longest: usize, new_id: impl FnOnce() -> String) -> ToolCall {
    let is_plain = (1..=LONGEST_CALL_NAME).contains(&call.name.len())
        && call.name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    let is_sound = call.arguments.len() <= longest
        && serde_json::from_str::<Value>(&call.arguments).is_ok_and(|arguments| arguments.is_object());
    ToolCall {
        id: if (1..=LONGEST_CALL_ID).contains(&call.id.len()) { call.id.clone() } else { new_id() },
        name: if is_plain { call.name.clone() } else { "unknown".to_owned() },
        arguments: if is_sound { call.arguments.clone() } else { "{}".to_owned() },
    }
}
