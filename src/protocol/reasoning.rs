//! Separates a model's reasoning from its reply, where the server left both in one text.

use std::ops::Range;

use regex::{Captures, Regex};

use super::reply::{Failure, Outcome};
use crate::base::text::pattern;

/// In bytes, of what joins two tags that a sentence names.
const LONGEST_JOINT: usize = 8;

/// A text, with the places where a marker is only quoted.
struct Marked<'a> {
    text: &'a str,
    /// In order.
    quoted: &'a [Range<usize>],
}

/// The text that answers. A marker within `objects`, the text's JSON objects, is part of a string and marks nothing.
pub(super) fn without_reasoning(text: &str, objects: &[Range<usize>]) -> Result<String, Failure> {
    let marked = Marked { text, quoted: objects };
    let is_harmony = marked.find(pattern!(r"<\|channel\|>")).next().is_some();
    if is_harmony { marked.final_channel() } else { marked.after_blocks().map(str::to_owned) }
}

pub(super) fn never_ends() -> Failure {
    Outcome::Truncated.because("the reasoning never ends")
}

impl<'a> Marked<'a> {
    fn find(&self, marker: &'a Regex) -> impl Iterator<Item = (Range<usize>, Captures<'a>)> {
        let is_quoted = |at: usize| {
            let next = self.quoted.partition_point(|object| object.end <= at);
            self.quoted.get(next).is_some_and(|object| object.contains(&at))
        };
        let found = marker.captures_iter(self.text).filter_map(|found| Some((found.get(0)?.range(), found)));
        found.filter(move |(place, _)| !is_quoted(place.start))
    }

    /// Whether the tag at `at` stands within a sentence, after an object that follows `start`.
    fn is_mentioned(&self, start: usize, at: usize) -> bool {
        let before = &self.quoted[..self.quoted.partition_point(|object| object.end <= at)];
        before.last().is_some_and(|object| {
            let lead = self.text[object.end..at].trim_end_matches(' ');
            object.start >= start && lead.ends_with(|last: char| last.is_alphanumeric() || "`'\"(,/".contains(last))
        })
    }

    /// Harmony gives each message a channel, and only those of `final` are meant for the reader.
    fn final_channel(&self) -> Result<String, Failure> {
        let marker = pattern!(r"<\|(?:channel\|>\s*(?<channel>[a-z]*)|end\|>|return\|>|call\|>|start\|>)");
        let markers: Vec<_> = self.find(marker).collect();
        let ends = markers.iter().skip(1).map(|(place, _)| place.start).chain([self.text.len()]);
        let is_final = |found: &Captures<'_>| found.name("channel").is_some_and(|name| name.as_str() == "final");
        let messages = markers.iter().zip(ends).filter(|((_, found), _)| is_final(found));
        let messages: Vec<&str> = messages
            .map(|((place, _), end)| &self.text[place.end..end])
            .map(|message| message.split_once("<|message|>").map_or(message, |(_, body)| body))
            .collect();
        match markers.last() {
            _ if !messages.is_empty() => Ok(messages.join("\n")),
            Some((_, last)) if last.name("channel").is_some() => Err(never_ends()),
            _ => Err(Outcome::Malformed.because("it has no `final` channel")),
        }
    }

    /// What follows the last block of reasoning, whose opening tag some servers leave out.
    fn after_blocks(&self) -> Result<&'a str, Failure> {
        // The last of each is Harmony, from a server that drops its special tokens.
        let closing = pattern!(
            r"(?i)</(?:seed:)?think(?:ing)?>|\[/think\]|◁/think▷|<\|end_thinking\|>|<channel\|>|(?-i:assistantfinal)"
        );
        let opening = pattern!(
            r"(?i)<(?:seed:)?think(?:ing)?>|^\s*<think|\[think\]|◁think▷|<\|start_thinking\|>|<\|channel>|(?-i:^\s*analysis[A-Z])"
        );
        let openings: Vec<Range<usize>> = self.find(opening).map(|(place, _)| place).collect();
        let mut start = 0;
        for (place, _) in self.find(closing) {
            // Prose may name both tags, as in "<think> and </think>".
            let first = openings.get(openings.partition_point(|tag| tag.start < start));
            let is_named = first.is_some_and(|tag| {
                (tag.end..=tag.end + LONGEST_JOINT).contains(&place.start) && self.is_mentioned(start, tag.start)
            });
            if !is_named || self.quoted.last().is_some_and(|object| object.start >= place.end) {
                start = place.end;
            }
        }
        if openings.iter().any(|tag| tag.start >= start && !self.is_mentioned(start, tag.start)) {
            return Err(never_ends());
        }
        // Models also put these two around a rationale that follows the answer.
        let rest = self.text[start..].trim_start();
        match pattern!("^<(reasoning|thought)>").captures(rest) {
            Some(tag) => rest.rsplit_once(&format!("</{}>", &tag[1])).map(|(_, after)| after).ok_or_else(never_ends),
            None => Ok(rest),
        }
    }
}
