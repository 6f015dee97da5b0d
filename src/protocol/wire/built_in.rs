//! The built-in analyst's reply.

use crate::protocol::reply::{ParsedReply, Reply, Tokens};

pub(crate) fn decode(reply: &Reply) -> ParsedReply {
    ParsedReply { tokens: Some(Tokens::default()), ..ParsedReply::in_text(&reply.raw) }
}
