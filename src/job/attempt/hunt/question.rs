//! One question to the subject, with its one repair turn.

use serde_json::Value;

use super::{Findings, prompt};
use crate::base::text::clip;
use crate::job::attempt::exchange::{Exchange, ask_with_repair};
use crate::model::case::hunt::{Hunt, WorkedExample};
use crate::model::ledger::Seq;
use crate::protocol::answer::Answer;
use crate::protocol::ask::{Ask, HuntAsk, Message, Step, Workings};
use crate::protocol::note::Note;
use crate::protocol::parse::{marked_object, read_answer};
use crate::protocol::reply::{Failure, Outcome, ParsedReply};
use crate::protocol::workflow::Task;

/// All that a call shows the subject. It holds no part of the case but its text and library.
#[derive(Clone)]
pub(super) struct Question<'a> {
    pub(crate) task: &'a Task,
    pub(super) text: &'a str,
    pub(super) focus: &'a str,
    pub(super) notes: Vec<&'a Note>,
    pub(super) examples: Vec<&'a WorkedExample>,
    pub(super) findings: Findings,
    pub(super) workings: Workings,
    /// The entries that the findings and workings come from.
    pub(super) parents: Vec<Seq>,
}

/// What a call gave, and the entry that it comes from.
#[derive(Clone)]
pub(super) struct Response<T> {
    pub(super) seq: Seq,
    pub(super) value: Result<T, Failure>,
}

impl<T> Response<T> {
    /// A gap ends the attempt: the subject must not be scored on help that our failure took from it.
    pub(super) fn gap<U>(&self) -> Option<Response<U>> {
        let failure = self.value.as_ref().err().filter(|failure| failure.outcome == Outcome::Unreachable)?;
        Some(Response { seq: self.seq, value: Err(failure.clone()) })
    }
}

impl<'a> Question<'a> {
    pub(crate) fn new(case: &'a Hunt, task: &'a Task) -> Self {
        Self {
            task,
            text: &case.file.text,
            focus: "",
            notes: Vec::new(),
            examples: Vec::new(),
            findings: Findings::new(),
            workings: Workings::default(),
            parents: Vec::new(),
        }
    }

    pub(super) fn with_library(case: &'a Hunt, task: &'a Task) -> Self {
        Self { notes: case.file.library.iter().collect(), ..Self::new(case, task) }
    }

    pub(super) fn ask(&self, step: Step) -> HuntAsk<'_> {
        HuntAsk {
            task: self.task,
            step,
            text: self.text,
            notes: &self.notes,
            findings: &self.findings,
            workings: &self.workings,
        }
    }

    pub(super) fn messages(&self, step: Step) -> Vec<Message> {
        prompt::messages(&self.ask(step), self.focus, &self.examples)
    }

    pub(crate) fn answer(
        &self,
        step: Step,
        exchange: &mut dyn Exchange,
    ) -> crate::base::error::Result<Response<Answer>> {
        self.put(step, exchange, |said| read_answer(said, &self.task.answer))
    }

    /// Asks for a step's own kind of value, which `read` finds or describes.
    pub(super) fn value<T>(
        &self,
        step: Step,
        exchange: &mut dyn Exchange,
        read: impl Fn(&Value) -> Result<T, &'static str>,
    ) -> crate::base::error::Result<Response<T>> {
        self.put(step, exchange, |said| {
            read(&marked_object(said, "answer")?["answer"])
                .map_err(|expected| Outcome::Malformed.because(format!("the answer must be {expected}")))
        })
    }

    pub(super) fn put<T>(
        &self,
        step: Step,
        exchange: &mut dyn Exchange,
        read: impl Fn(&ParsedReply) -> Result<T, Failure>,
    ) -> crate::base::error::Result<Response<T>> {
        let (seq, value) =
            ask_with_repair(exchange, Ask::Hunt(&self.ask(step)), self.messages(step), &self.parents, read)?;
        Ok(Response { seq, value })
    }
}

/// Up to `most` strings, each cut to `longest` bytes. One bare string is a list of one.
pub(super) fn strings(value: &Value, most: usize, longest: usize) -> Result<Vec<String>, &'static str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let read =
        |item: &Value| item.as_str().map(|text| clip(text.trim(), longest).to_owned()).ok_or("a list of strings");
    items.iter().take(most).map(read).collect()
}
