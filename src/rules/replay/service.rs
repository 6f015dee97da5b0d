//! What a model's replies show of its server: which models served them, and whether it took the prompts whole.

use std::collections::{BTreeSet, HashMap};

use crate::base::json::compact_json;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Piece, Prompt, Record};
use crate::model::results::summary::Served;
use crate::protocol::reply::ParsedReply;

/// Of models, and of fingerprints.
const MOST_NAMES: usize = 20;
/// A token of prose has 4 or 5 bytes, and one of logs fewer.
const MOST_BYTES_PER_TOKEN: u64 = 7;
/// Any context holds a prompt of so many bytes.
const ALWAYS_FITS: u64 = 4000;

pub(crate) struct Stated {
    model: Option<String>,
    fingerprint: Option<String>,
    input_tokens: Option<u64>,
}

impl Stated {
    pub(super) fn of(said: &ParsedReply) -> Self {
        let input_tokens = said.tokens.map(|tokens| tokens.input);
        Self { model: said.model.clone(), fingerprint: said.fingerprint.clone(), input_tokens }
    }
}

#[derive(Default)]
pub(crate) struct Service {
    pub(crate) served: Served,
    /// Replies that state too few tokens for the prompt that was sent.
    pub(crate) prompts_cut: u64,
    /// The bytes of each entry that a prompt can refer to.
    sizes: HashMap<Seq, u64>,
    /// By attempt, until it ends.
    conversations: HashMap<String, Conversation>,
}

#[derive(Default)]
struct Conversation {
    bytes: u64,
    /// What the server stated for the turn before.
    input_tokens: Option<u64>,
}

impl Service {
    pub(super) fn see(&mut self, seq: Seq, attempt: &str, record: &Record) {
        if let Record::Text { text } = record {
            self.sizes.insert(seq, text.len() as u64);
        } else if let Record::Query { result, .. } = record {
            self.sizes.insert(seq, compact_json(result).len() as u64);
        } else if let Record::Request(prompt) = record {
            let earlier = self.conversations.remove(attempt).filter(|_| prompt.earlier > 0).unwrap_or_default();
            let bytes = earlier.bytes.saturating_add(self.size(prompt));
            self.conversations.insert(attempt.to_owned(), Conversation { bytes, ..earlier });
        } else if let Record::End(_) = record {
            self.conversations.remove(attempt);
        }
    }

    fn size(&self, prompt: &Prompt) -> u64 {
        let size = |piece: &Piece| match piece {
            Piece::Inline(text) => text.len() as u64,
            Piece::Kept { entry } => self.sizes.get(entry).copied().unwrap_or_default(),
        };
        prompt.messages.iter().flat_map(|message| &message.content).map(size).sum()
    }

    pub(super) fn hear(&mut self, attempt: &str, stated: Option<Box<Stated>>) {
        let Some(stated) = stated else { return };
        keep(&mut self.served.models, stated.model);
        keep(&mut self.served.fingerprints, stated.fingerprint);
        let Some((conversation, tokens)) = self.conversations.get_mut(attempt).zip(stated.input_tokens) else { return };
        let has_stopped_growing = conversation.input_tokens.replace(tokens) == Some(tokens);
        let is_far_below = conversation.bytes > tokens * MOST_BYTES_PER_TOKEN;
        self.prompts_cut += u64::from(conversation.bytes > ALWAYS_FITS && (has_stopped_growing || is_far_below));
    }
}

fn keep(names: &mut BTreeSet<String>, name: Option<String>) {
    if names.len() < MOST_NAMES {
        names.extend(name);
    }
}
