//! The subject's context: as chat messages, and as the typed ask that they are rendered from.

use minijinja::value::Serde;
use minijinja::{Value as Values, context};
use serde_json::Value;

use super::PROMPTS;
use crate::base::error::Result;
use crate::base::text::clip;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::model::ledger::Seq;
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::investigation::{Briefing, TurnAsk};
use crate::protocol::reply::{ParsedReply, ToolCall};
use crate::protocol::tools::{LONGEST_NOTES, Move};
use crate::sandbox::query::MOST_ROWS;

/// A reply is shown back only this far, so that one huge one does not ruin every later turn.
const LONGEST_REPLAY: usize = 24_000;
const LONGEST_CALL_NAME: usize = 64;

#[derive(Default)]
pub(super) struct Conversation {
    messages: Vec<Message>,
    /// How many of them the last request held.
    sent: usize,
    briefings: Vec<Briefing>,
    history: Vec<(Move, Value)>,
}

impl Conversation {
    pub(super) fn brief(&mut self, briefing: Briefing, steps: u32, steps_left: u32) {
        let values = || Values::from(Serde(&briefing));
        if self.messages.is_empty() {
            let Briefing { form, phases, frozen, .. } = &briefing;
            let rules = context! { form => form.word(), phases => *phases, frozen => Serde(frozen), steps, most_rows => MOST_ROWS, longest_notes => LONGEST_NOTES };
            self.messages.push(Message::new(Role::System, PROMPTS.render("rules.txt", rules)));
        }
        let text = PROMPTS.render("briefing.txt", context! { steps_left, ..values() });
        let is_unsent = self.messages.len() > self.sent;
        match self.messages.last_mut() {
            // Some chat templates refuse two turns of the user in a row.
            Some(last) if last.role == Role::User && is_unsent => last.blocks.extend(["\n\n".into(), text]),
            _ => self.messages.push(Message::new(Role::User, text)),
        }
        self.briefings.push(briefing);
    }

    pub(crate) fn ask(&mut self, steps_left: u32, parents: &[Seq], exchange: &mut dyn Exchange) -> Result<Received> {
        let ask = TurnAsk { briefings: &self.briefings, history: &self.history, steps_left };
        let earlier = std::mem::replace(&mut self.sent, self.messages.len());
        exchange.ask(&Request { ask: Ask::Turn(&ask), messages: &self.messages, earlier }, parents)
    }

    pub(super) fn repair(&mut self, said: &ParsedReply, cause: &str) {
        let text = if said.text.trim().is_empty() { "(a tool call)" } else { clip(&said.text, LONGEST_REPLAY) };
        let repair = format!(
            r#"Your reply could not be read: {cause}. Call a tool, or reply with only {{"tool": NAME, "arguments": {{...}}}}."#
        );
        self.messages.extend([Message::new(Role::Assistant, text), Message::new(Role::User, repair)]);
    }

    /// Adds the reply, and the result of each move that was taken. Calls that were not taken are left out.
    pub(super) fn answer(&mut self, said: &ParsedReply, results: Vec<(Move, Seq, Value)>) {
        let calls: Vec<ToolCall> = said
            .calls
            .iter()
            .take(results.len())
            .enumerate()
            .map(|(position, call)| self.replayable(call, position))
            .collect();
        let reply = Message::new(Role::Assistant, clip(&said.text, LONGEST_REPLAY));
        self.messages.push(Message { calls: calls.clone(), thinking: said.thinking.clone(), ..reply });
        for (position, (taken, seq, result)) in results.into_iter().enumerate() {
            let answers = calls.get(position).map(|call| call.id.clone());
            let role = if answers.is_some() { Role::Tool } else { Role::User };
            let result_of = matches!(taken, Move::Query(_)).then_some(seq);
            self.messages.push(Message { answers, result_of, ..Message::new(role, result.to_string()) });
            self.history.push((taken, result));
        }
    }

    /// A server would refuse the whole conversation over a call with no id, an odd name or broken arguments.
    fn replayable(&self, call: &ToolCall, position: usize) -> ToolCall {
        let is_plain = |text: &str| {
            (1..=LONGEST_CALL_NAME).contains(&text.len())
                && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
        };
        let is_sound = call.arguments.len() <= LONGEST_REPLAY
            && serde_json::from_str::<Value>(&call.arguments).is_ok_and(|arguments| arguments.is_object());
        ToolCall {
            id: if (1..=256).contains(&call.id.len()) {
                call.id.clone()
            } else {
                format!("call_{}_{position}", self.messages.len())
            },
            name: if is_plain(&call.name) { call.name.clone() } else { "unknown".to_owned() },
            arguments: if is_sound { call.arguments.clone() } else { "{}".to_owned() },
        }
    }
}
