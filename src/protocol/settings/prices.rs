//! What tokens cost.

use super::{Prices, SubjectKind};
use crate::protocol::reply::Tokens;

/// Anthropic's prices for its cache, as multiples of the price of input.
const OF_READ: f64 = 0.1;
const OF_WRITE: f64 = 1.25;
const OF_WRITE_FOR_AN_HOUR: f64 = 2.0;

impl Prices {
    /// None if tokens have a price, and their number is unknown.
    pub(super) fn of_tokens(self, tokens: Option<Tokens>, kind: SubjectKind) -> Option<f64> {
        let Some((input, output)) = self.input.zip(self.output) else { return Some(0.0) };
        let tokens = tokens?;
        // Other makers' discounts differ from model to model, so none is assumed.
        let usual_read = if kind == SubjectKind::Anthropic { OF_READ * input } else { input };
        let priced = [
            (input, tokens.input - tokens.cache_read - tokens.cache_write),
            (output, tokens.output),
            (self.cache_read.unwrap_or(usual_read), tokens.cache_read),
            (self.cache_write.unwrap_or(OF_WRITE * input), tokens.cache_write - tokens.cache_write_hour),
            (OF_WRITE_FOR_AN_HOUR * input, tokens.cache_write_hour),
        ];
        Some(priced.iter().map(|(price, count)| price * *count as f64).sum::<f64>() / 1e6)
    }
}
