//! The subject's context: as chat messages, and as the typed ask that they are rendered from.

use std::sync::Arc;

use minijinja::value::Serde;
use minijinja::{Value as Values, context};
use serde_json::{Value, json};

use super::PROMPTS;
use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::model::ledger::Seq;
use crate::protocol::ask::{Ask, Message, Request, Role};
use crate::protocol::investigation::{Briefing, TableInfo, TurnAsk};
use crate::protocol::reply::ParsedReply;
use crate::protocol::tools::{Act, LONGEST_NOTES, MOST_EVIDENCE, Move, Report};
use crate::sandbox::query::MOST_ROWS;

/// A reply is shown back only this far, so that one huge one does not ruin every later turn.
const LONGEST_REPLAY: usize = 24_000;
/// Of one reply's calls that were not taken, those that are shown back.
const MOST_UNTAKEN: usize = 50;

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
        let (values, watched) = (|| Values::from(Serde(&briefing)), briefing.staged.is_some());
        if self.messages.is_empty() {
            let Briefing { form, phases, frozen, .. } = &briefing;
            let rules = context! { watched, form => form.word(), phases => *phases, frozen => Serde(frozen), steps, most_rows => MOST_ROWS, most_evidence => MOST_EVIDENCE, longest_notes => LONGEST_NOTES };
            self.messages.push(Message::new(Role::System, PROMPTS.render("rules.txt", rules)));
        }
        let text = PROMPTS.render("briefing.txt", context! { watched, steps_left, ..values() });
        self.tell(with_columns_apart(&text, &briefing.tables));
        self.briefings.push(briefing);
    }

    /// Some servers refuse a turn of the user's after another, or after a tool's result, so it joins that message.
    fn tell(&mut self, blocks: Vec<Arc<str>>) {
        let is_unsent = self.messages.len() > self.sent;
        match self.messages.last_mut() {
            Some(last) if matches!(last.role, Role::User | Role::Tool) && is_unsent => {
                last.blocks.extend(std::iter::once("\n\n".into()).chain(blocks))
            }
            _ => self.messages.push(Message { blocks, ..Message::new(Role::User, "") }),
        }
    }

    pub(crate) fn ask(&mut self, steps_left: u32, parents: &[Seq], exchange: &mut dyn Exchange) -> Result<Received> {
        let ask = TurnAsk { briefings: &self.briefings, history: &self.history, steps_left };
        let earlier = std::mem::replace(&mut self.sent, self.messages.len());
        exchange.ask(&Request { ask: Ask::Turn(&ask), messages: &self.messages, earlier }, parents)
    }

    /// Asks a watched product. It is sent each request whole.
    pub(super) fn ask_whole<T>(&mut self, steps_left: u32, ask: impl FnOnce(&Request<'_>) -> T) -> T {
        let turn = TurnAsk { briefings: &self.briefings, history: &[], steps_left };
        ask(&Request { ask: Ask::Turn(&turn), messages: &self.messages, earlier: 0 })
    }

    /// Adds what a watched product did and said in a phase, since each of its calls may start with nothing.
    pub(super) fn recount(&mut self, phase: u32, actions: &[&Act], report: &Report) {
        let values = context! { phase, actions => Serde(actions), report => Serde(report) };
        self.messages.push(Message::new(Role::Assistant, PROMPTS.render("earlier.txt", values)));
    }

    pub(super) fn repair(&mut self, said: &ParsedReply, cause: &str) {
        self.answer(said, Vec::new());
        let repair = format!(
            r#"Your reply could not be read: {cause}. Call a tool, or reply with only {{"tool": NAME, "arguments": {{...}}}}."#
        );
        self.tell(vec![repair.into()]);
    }

    /// Adds the reply, and the result of each move that was taken. Servers want a turn back whole, and a result for
    /// each of its calls, so one that was not taken is told so.
    pub(super) fn answer(&mut self, said: &ParsedReply, results: Vec<(Move, Seq, Value)>) {
        let reply = Message::of_reply(said, results.len() + MOST_UNTAKEN, LONGEST_REPLAY, self.messages.len());
        let mut calls = reply.calls.clone().into_iter();
        self.messages.push(reply);
        for (taken, seq, result) in results {
            let result_of = matches!(taken, Move::Query(_)).then_some(seq);
            self.messages.push(Message { result_of, ..Message::result(calls.next().as_ref(), &result) });
            self.history.push((taken, result));
        }
        let untaken = json!({"error": "this call was not taken"});
        self.messages.extend(calls.map(|call| Message::result(Some(&call), &untaken)));
    }
}

/// Every briefing lists the same columns, and the ledger keeps a block of its own only once.
fn with_columns_apart(mut text: &str, tables: &[TableInfo]) -> Vec<Arc<str>> {
    let mut blocks = Vec::new();
    for columns in tables.iter().map(|table| format!("): {}\n", table.columns.join(", "))) {
        if let Some((before, after)) = text.split_once(&columns) {
            let (lines, name) = before.split_at(before.rfind('\n').map_or(0, |end| end + 1));
            blocks.extend([lines, name, &columns].into_iter().filter(|block| !block.is_empty()).map(Arc::from));
            text = after;
        }
    }
    blocks.push(text.into());
    blocks
}
