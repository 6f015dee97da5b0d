//! Reads a recorded reply, in whichever format it came. Verifying needs this, and no adapter.

pub(crate) mod anthropic;
pub(crate) mod built_in;
pub(crate) mod chat;
mod command;
pub(crate) mod inspection;
mod mcp;
pub(crate) mod openai;
pub(crate) mod parts;
pub(crate) mod product;
pub(crate) mod responses;

use super::reply::{Failure, Outcome, ParsedReply, Reply, Wire};
use super::settings::{Settings, SubjectKind};

impl Settings {
    /// What a recorded reply says. Running and verifying both read replies through this.
    pub(crate) fn decode(&self, reply: &Reply) -> ParsedReply {
        if let Some(failure) = Failure::if_crowded(&reply.raw) {
            return ParsedReply { is_last_word: !self.kind().takes_turns(), ..ParsedReply::failed(failure) };
        }
        let foreign = || ParsedReply::failed(Outcome::Malformed.because("the reply is of another kind of subject"));
        match reply.wire {
            Wire::BuiltIn => built_in::decode(reply),
            Wire::Openai => openai::decode(&reply.raw, self.decoding),
            Wire::Responses => responses::decode(&reply.raw),
            Wire::Anthropic => anthropic::decode(&reply.raw, self.decoding),
            Wire::Command => command::decode(&reply.raw),
            Wire::Mcp => mcp::decode(&reply.raw),
            Wire::Http => self.http().map_or_else(foreign, |http| product::observed(reply, http, self.decoding)),
            Wire::Supplied => {
                self.offline().map_or_else(foreign, |offline| product::supplied(reply, offline, self.decoding))
            }
            Wire::Overrun => ParsedReply::failed(Outcome::Truncated.because(&reply.raw)),
        }
    }

    /// Whether a reply of this subject's can have come over that wire.
    pub(crate) fn speaks(&self, wire: Wire) -> bool {
        match wire {
            Wire::BuiltIn => self.kind() == SubjectKind::Baseline,
            Wire::Openai | Wire::Responses => self.kind() == SubjectKind::Openai,
            Wire::Anthropic => self.kind() == SubjectKind::Anthropic,
            Wire::Command => self.kind() == SubjectKind::Command,
            Wire::Http => self.kind() == SubjectKind::Http,
            Wire::Mcp => self.kind() == SubjectKind::Mcp,
            Wire::Supplied => self.kind() == SubjectKind::Offline,
            Wire::Overrun => !matches!(self.kind(), SubjectKind::Baseline | SubjectKind::Offline),
        }
    }
}
