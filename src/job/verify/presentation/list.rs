//! Takes a JSON list from a stream an item at a time, and never much more of it than our own list holds.

use std::io::{self, Read};

use serde_json::value::RawValue;

use super::html::damaged;

/// An item may be so many times as long as ours, and all of a list's items together this much longer still.
const MOST_GROWTH: usize = 4;
const SLACK: usize = 1 << 20;
const READ_AHEAD: usize = 1 << 16;

pub(super) struct List<'a> {
    source: &'a mut dyn Read,
    window: Vec<u8>,
    start: usize,
    /// The bytes that may still be taken.
    room: usize,
    is_first: bool,
}

impl<'a> List<'a> {
    pub(super) fn open(source: &'a mut dyn Read) -> io::Result<Self> {
        let mut list = Self { source, window: Vec::new(), start: 0, room: SLACK, is_first: true };
        if list.skip(b'[')? { Ok(list) } else { Err(damaged("it is no list")) }
    }

    /// The text of the item that stands where `ours` should.
    pub(super) fn item(&mut self, ours: &[u8]) -> io::Result<&[u8]> {
        self.room += MOST_GROWTH * ours.len();
        if !std::mem::take(&mut self.is_first) && !self.skip(b',')? || self.skip(b']')? {
            return Err(damaged("it has fewer items than the ledger gives"));
        }
        if self.peek(ours.len())? == ours {
            return self.take(ours.len());
        }
        let window = self.peek(MOST_GROWTH * ours.len() + SLACK)?;
        let mut items = serde_json::Deserializer::from_slice(window).into_iter::<&RawValue>();
        items.next().transpose().map_err(|error| damaged(format!("an item is damaged or too long: {error}")))?;
        let length = items.byte_offset();
        self.take(length)
    }

    pub(super) fn close(mut self) -> io::Result<()> {
        let is_closed = self.skip(b']')? && self.next_mark()?.is_none();
        if is_closed { Ok(()) } else { Err(damaged("it has more items than the ledger gives")) }
    }

    fn skip(&mut self, mark: u8) -> io::Result<bool> {
        let is_next = self.next_mark()? == Some(mark);
        self.take(usize::from(is_next))?;
        Ok(is_next)
    }

    fn next_mark(&mut self) -> io::Result<Option<u8>> {
        while self.peek(1)?.first().is_some_and(u8::is_ascii_whitespace) {
            self.take(1)?;
        }
        Ok(self.peek(1)?.first().copied())
    }

    /// Fewer bytes only at the end.
    fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        if self.window.len() - self.start < count {
            // Moving the rest costs no more than taking what went before it did.
            if 2 * self.start >= self.window.len() {
                self.window.drain(..std::mem::take(&mut self.start));
            }
            let lacking = count - (self.window.len() - self.start);
            (&mut *self.source).take((lacking + READ_AHEAD) as u64).read_to_end(&mut self.window)?;
        }
        Ok(&self.window[self.start..self.window.len().min(self.start + count)])
    }

    /// Of the bytes that `peek` gave.
    fn take(&mut self, count: usize) -> io::Result<&[u8]> {
        self.room = self.room.checked_sub(count).ok_or_else(|| damaged("it is far longer than the ledger gives"))?;
        self.start += count;
        Ok(&self.window[self.start - count..self.start])
    }
}
