//! The one parser of subjects' text: finds the marked JSON object in a reply, or says why there is none.

use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::answer::Answer;
use super::reasoning::{never_ends, without_reasoning};
use super::reply::{Failure, Outcome, ParsedReply};
use super::restated::stated_once;
use super::shape::{Author, Shape};
use crate::base::text::pattern;

/// In bytes. An object that never closes is read again from each one that opens within it.
const MOST_READ_IN_VAIN: usize = 8 << 20;

/// How a reply's text is read. A package's replies are always read as they were when it was sealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parser {
    /// Knows only `<think>` as reasoning, only a bare word or letter as a CVSS label, and no `evidence` in a report.
    Strict,
    Tolerant,
}

pub(crate) fn read_answer(said: &ParsedReply, shape: &Shape) -> Result<Answer, Failure> {
    Parser::CURRENT.answer(said, shape)
}

/// The reply's JSON object that has the field `mark`. Fences and prose around it are fine; a rival is not.
pub(crate) fn marked_object(said: &ParsedReply, mark: &str) -> Result<Map<String, Value>, Failure> {
    Parser::CURRENT.marked_object(said, mark)
}

impl Parser {
    /// That of every new run.
    pub(crate) const CURRENT: Self = Self::Tolerant;

    pub(crate) fn answer(self, said: &ParsedReply, shape: &Shape) -> Result<Answer, Failure> {
        let object = self.marked_object(said, "answer")?;
        let read = match self {
            Self::Strict => shape.read(&object["answer"], Author::Subject),
            Self::Tolerant => shape.read(&stated_once(&object["answer"], shape), Author::Subject),
        };
        read.map_err(|cause| Outcome::Malformed.because(cause))
    }

    pub(super) fn marked_object(self, said: &ParsedReply, mark: &str) -> Result<Map<String, Value>, Failure> {
        find(&self.final_text(said)?, mark, |name| name == mark)
    }

    /// The same, where every field matters, as those of a tool call do.
    pub(super) fn sole_object(self, said: &ParsedReply, mark: &str) -> Result<Map<String, Value>, Failure> {
        find(&self.final_text(said)?, mark, |_| true)
    }

    fn final_text(self, said: &ParsedReply) -> Result<String, Failure> {
        let text = &said.text;
        if let Some(failure) = said.failure.clone().or_else(|| Failure::if_crowded(text)) {
            return Err(failure);
        }
        match self {
            Self::Strict => after_thinking(text).map(str::to_owned),
            Self::Tolerant => {
                without_reasoning(text, &Vec::from_iter(objects(text)?.into_iter().map(|(place, _)| place)))
            }
        }
    }
}

fn find(text: &str, mark: &str, must_agree: impl Fn(&str) -> bool) -> Result<Map<String, Value>, Failure> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Outcome::Empty.because("the reply has no text"));
    }
    let all = objects(text)?.into_iter().map(|(_, Fields(fields))| fields);
    let mut marked = all.filter(|fields| fields.iter().any(|(name, _)| name == mark));
    let Some(first) = marked.next() else {
        let declines = pattern!(
            r"(?i-u)^(?u:.){0,80}\b(?:can ?not|can't|won't|unable to|not able to) (?:help|assist|provide|comply)"
        );
        return Err(if declines.is_match(&text.replace('’', "'")) {
            Outcome::Refused.because("the reply declines to answer")
        } else {
            Outcome::Malformed.because(format!("there is no valid JSON object with the field \"{mark}\""))
        });
    };
    let object: Map<String, Value> = first.iter().cloned().collect();
    let mut all = std::iter::once(first).chain(marked).flatten();
    if all.any(|(name, value)| must_agree(&name) && object.get(&name) != Some(&value)) {
        return Err(Outcome::Malformed.because(format!("there is more than one \"{mark}\", and they differ")));
    }
    Ok(object)
}

/// What follows a reasoning block, whose opening tag some servers leave out.
fn after_thinking(text: &str) -> Result<&str, Failure> {
    match pattern!("</think(?:ing)?>").find_iter(text).last() {
        Some(closing) => Ok(&text[closing.end()..]),
        None if text.trim_start().starts_with("<think") => Err(never_ends()),
        None => Ok(text),
    }
}

/// Each outermost JSON object in the text, with its place.
fn objects(text: &str) -> Result<Vec<(Range<usize>, Fields)>, Failure> {
    let (mut rest, mut found, mut in_vain) = (text, Vec::new(), 0);
    while let Some(opening) = pattern!(r#"\{[ \t\r\n]*""#).find(rest) {
        rest = &rest[opening.start()..];
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Fields>();
        match stream.next() {
            Some(Ok(fields)) => {
                let start = text.len() - rest.len();
                found.push((start..start + stream.byte_offset(), fields));
                rest = &rest[stream.byte_offset()..];
            }
            failed => {
                in_vain += failed.and_then(Result::err).map_or(0, |error| offset_of(&error, rest));
                rest = &rest[1..];
            }
        }
        if in_vain > MOST_READ_IN_VAIN {
            return Err(Outcome::Malformed.because("the reply holds too much broken JSON"));
        }
    }
    Ok(found)
}

fn offset_of(error: &serde_json::Error, text: &str) -> usize {
    text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum::<usize>() + error.column()
}

/// An object's fields with any repeats kept, so that two answers in one object are seen as two.
struct Fields(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = entries.next_entry::<String, Value>()? {
            self.0.push((name.to_lowercase(), value));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Answer, Outcome> {
        let shape = Shape::Label { labels: vec!["low".into(), "high".into()] };
        read_answer(&ParsedReply { text: text.into(), ..ParsedReply::default() }, &shape)
            .map_err(|failure| failure.outcome)
    }

    #[test]
    fn an_answer_is_found_among_fences_prose_logs_and_reasoning() {
        for text in [
            r#"{"answer": "high"}"#,
            "Sure:\n```json\n{ \"Answer\": \"HIGH\" }\n```\nDone {really}.",
            r#"The log says {"user": {"answer": "low"}}, so {"answer": "H"}"#,
            r#"<think>{"answer": "low"}</think>{"answer": "high"}"#,
            r#"maybe {"answer": "low"}</think> {"answer": "high"} again: {"answer": "high"}"#,
        ] {
            assert_eq!(read(text), Ok(Answer::Label("high".into())), "{text}");
        }
    }

    #[test]
    fn each_way_of_not_answering_has_its_own_outcome() {
        for (text, outcome) in [
            (" \n", Outcome::Empty),
            ("I’m sorry, but I can’t help with that.", Outcome::Refused),
            (r#"<think>so {"answer": "high"}"#, Outcome::Truncated),
            ("high", Outcome::Malformed),
            (r#"{"answer": "medium"}"#, Outcome::Malformed),
            (r#"{"answer": ["low", "high"]}"#, Outcome::Malformed),
            (r#"{"answer": "low"} or {"answer": "high"}"#, Outcome::Malformed),
            (r#"{"answer": "low", "answer": "high"}"#, Outcome::Malformed),
            (&r#"{"answer":"#.repeat(500), Outcome::Malformed),
        ] {
            assert_eq!(read(text), Err(outcome), "{text}");
        }
    }
}
