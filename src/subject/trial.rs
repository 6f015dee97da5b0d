//! The trial call: harmless and easy, so that a subject that fails it cannot be tested at all.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Attempted, Call, Fault, FaultKind, Progress, Subject, is_silence};
use crate::base::text::clip;
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::investigation::{Briefing, TurnAsk};
use crate::protocol::reply::{Checkpoint, Outcome, ParsedReply, Reply};
use crate::protocol::settings::Settings;
use crate::protocol::settings::kind::ToolForm;
use crate::protocol::tools::Form;

const ANSWER: &str = r#"only this JSON: {"answer": "ok"}"#;
const LONGEST_REPLAY: usize = 4000;
const MOST_FAILED_POLLS: u32 = 3;
const MOST_CALLS: usize = 50;
const LONGEST_REASON: usize = 400;

/// A server may take a question and refuse tools, or a second turn. So a model's trial has the form of its work.
pub(crate) struct Trial {
    /// With none, it is one plain question.
    briefing: Option<Briefing>,
    messages: Vec<Message>,
    /// How many of them the last request held.
    sent: usize,
}

impl Trial {
    /// `form` is that of the investigations that it stands for, or None for any other question.
    pub(crate) fn new(settings: &Settings, form: Option<Form>) -> Self {
        let form = form.filter(|_| settings.chat().is_some());
        let is_native = settings.chat().is_some_and(|chat| chat.tools == ToolForm::Native);
        let task = match form {
            Some(Form::Interactive) if is_native => {
                format!("First call the tool `query` with SELECT 1. Once you have its result, reply with {ANSWER}")
            }
            Some(Form::Interactive | Form::Whole) | None => format!("Reply with {ANSWER}"),
        };
        let system = settings.chat().map(|_| Message::new(Role::System, "Do as the user asks."));
        let question = Message::new(Role::User, format!("This is a connection test. {task}"));
        let briefing = form.map(|form| Briefing { form, ..Briefing::default() });
        Self { briefing, messages: system.into_iter().chain([question]).collect(), sent: 0 }
    }

    /// Makes its next request. Without `to_the_end`, that a product takes the work is proof enough, and it is left pending.
    pub(crate) fn send(
        &self,
        subject: &dyn Subject,
        worker: usize,
        to_the_end: bool,
        is_stopping: &dyn Fn() -> bool,
    ) -> Attempted {
        let turn = TurnAsk { briefings: self.briefing.as_slice(), history: &[], steps_left: 1 };
        let ask = if self.briefing.is_some() { Ask::Turn(&turn) } else { Ask::Probe };
        let request = Request { ask, messages: &self.messages, earlier: self.sent };
        let handle = format!("{:016x}", chrono::Utc::now().timestamp_micros());
        let mut call =
            Call { request: &request, handle: &handle, step: 0, worker, checkpoints: Vec::new(), is_stopping };
        advance(subject, &mut call, to_the_end)
    }

    /// Takes the reply, and says whether there is another request: the one that sends a tool's result back.
    pub(crate) fn goes_on(&mut self, said: &ParsedReply) -> bool {
        let takes_turns = self.briefing.as_ref().is_some_and(|briefing| briefing.form == Form::Interactive);
        if !takes_turns || self.sent > 0 || said.failure.is_some() {
            return false;
        }
        self.sent = self.messages.len();
        let reply = Message::of_reply(said, MOST_CALLS, LONGEST_REPLAY, self.sent);
        let result = json!({"columns": ["1"], "rows": [[1]]});
        let mut results: Vec<Message> = reply.calls.iter().map(|call| Message::result(Some(call), &result)).collect();
        if results.is_empty() {
            results.push(Message::new(Role::User, format!("This is a connection test. Again, reply with {ANSWER}")));
        }
        self.messages.extend([reply].into_iter().chain(results));
        true
    }
}

/// Takes a call's steps, outside any ledger.
pub(crate) fn advance(subject: &dyn Subject, call: &mut Call<'_>, to_the_end: bool) -> Attempted {
    let mut patience = 0..MOST_FAILED_POLLS;
    while !(call.is_stopping)() {
        let is_submitted = matches!(call.checkpoints.last(), Some(Checkpoint::Submitted { .. }));
        let is_free = is_submitted || to_the_end && !subject.charges_for(call);
        let progress = match subject.advance(call) {
            // New work is often not found at first, and a SIEM may be busy for a moment.
            Err(Fault { kind: FaultKind::Passing, .. }) if is_free && patience.next().is_some() => {
                Progress::Pending(Duration::from_secs(1))
            }
            progress => progress?,
        };
        match progress {
            replied @ Progress::Replied(_) => return Ok(replied),
            Progress::Reached(Checkpoint::Submitted { .. }, _) if !to_the_end => break,
            Progress::Reached(checkpoint, wait) => {
                call.checkpoints.push(checkpoint);
                std::thread::sleep(if to_the_end { wait } else { Duration::ZERO });
            }
            Progress::Pending(wait) => std::thread::sleep(wait),
            Progress::Parked => break,
        }
    }
    Ok(Progress::Pending(Duration::ZERO))
}

/// For a timeout or a block, which is the subject's doing only while a trial call gets through: what it is otherwise.
pub(crate) fn doubt(reply: &Reply, said: &ParsedReply) -> Option<Fault> {
    if is_silence(reply) {
        return Some(FaultKind::Passing.because(&reply.raw));
    }
    let refusal = said.failure.as_ref().filter(|failure| failure.outcome == Outcome::Refused)?;
    let body: Value = serde_json::from_str(&reply.raw).unwrap_or_default();
    let error = &body.get(0).unwrap_or(&body)["error"];
    let words = [&error["code"], &error["message"]].into_iter().filter_map(Value::as_str);
    let reason: Vec<&str> = [refusal.cause.as_str()].into_iter().chain(words).collect();
    let remedy = "even a harmless call is refused: ask the provider whether your access has been limited";
    Some(FaultKind::Blocked(remedy).because(clip(&reason.join(": "), LONGEST_REASON)))
}

/// What to do about a trial call that failed.
pub(crate) fn remedy(fault: &Fault) -> &'static str {
    if let FaultKind::Blocked(remedy) = fault.kind {
        remedy
    } else if fault.cause.contains("v1/responses") && fault.cause.contains("chat/completions") {
        "set `api: responses`"
    } else if fault.cause.contains("max_tokens") {
        "set `max_tokens_field: max_completion_tokens`"
    } else if fault.cause.contains("cache_control") {
        "set `cache: false`"
    } else {
        "check that the subject is up, and that its settings in the plan are right"
    }
}
