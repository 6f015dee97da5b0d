//! Reads a product's last word: the result of an `http` subject, or the row that an operator supplied.

use serde_json::{Value, json};

use super::parts::{PartReader, Problem};
use crate::base::json::plain_text;
use crate::base::json_limits::inner_value;
use crate::base::text::clip;
use crate::protocol::reply::{Outcome, ParsedReply, Reply, Tokens, ToolCall};
use crate::protocol::settings::Decoding;
use crate::protocol::settings::kind::{HttpSettings, OfflineSettings};
use crate::protocol::settings::product::{Pointers, Poll, plain};
use crate::protocol::settings::selector::{Selector, texts};
use crate::protocol::tools::{LONGEST_NOTES, ReportPart};

/// The field of a supplied row that holds the product's result as it was pasted.
pub(crate) const PASTED: &str = "result";

pub(crate) fn without_suffix(text: &str, suffix: &str) -> String {
    text.replace(suffix, "").replace(&suffix.to_uppercase(), "")
}

#[derive(PartialEq)]
pub(crate) enum State {
    Done,
    Failed(String),
    Working,
}

impl Poll {
    pub(crate) fn state_in(&self, body: &Value) -> Option<State> {
        let state = plain_text(body.pointer(&self.state)?);
        let is_among = |states: &[String]| states.iter().any(|listed| plain(listed) == plain(&state));
        Some(match (is_among(&self.done), is_among(&self.failed)) {
            (true, _) => State::Done,
            (_, true) => State::Failed(state),
            _ => State::Working,
        })
    }
}

pub(super) fn body_of(reply: &Reply, decoding: Decoding) -> Value {
    let raw = reply.suffix.as_ref().map_or_else(|| reply.raw.clone(), |suffix| without_suffix(&reply.raw, suffix));
    let raw = raw.trim_start_matches('\u{feff}');
    serde_json::from_str(raw).unwrap_or_else(|_| if decoding.reads_results_in_full { raw.into() } else { Value::Null })
}

/// The state in which the product says that its work failed.
pub(super) fn failed_state(body: &Value, settings: &HttpSettings) -> Option<String> {
    if let State::Failed(state) = settings.poll.as_ref()?.state_in(body)? { Some(state) } else { None }
}

pub(super) fn observed(reply: &Reply, settings: &HttpSettings, decoding: Decoding) -> ParsedReply {
    let (body, pointers) = (&body_of(reply, decoding), &settings.result);
    let at =
        |pointer: &Option<String>| pointer.as_ref().and_then(|pointer| body.pointer(pointer)).unwrap_or(&Value::Null);
    let text = Some(at(&pointers.text)).filter(|text| !text.is_null()).map(plain_text);
    let said = match (failed_state(body, settings), &pointers.verdict) {
        (Some(state), _) => {
            ParsedReply::failed(Outcome::Empty.because(format!("the product's work ended as `{}`", clip(&state, 60))))
        }
        (None, Some(_)) => {
            let mut reader = PartReader::new(&settings.vocabulary, decoding.reads_results_in_full);
            let report = report_in(body, pointers, &mut reader);
            as_calls(report, &reader.problems, text)
        }
        (None, None) => ParsedReply::in_text(text.unwrap_or_default()),
    };
    ParsedReply {
        tokens: Tokens::stated(at(&pointers.input_tokens), at(&pointers.output_tokens)),
        is_last_word: true,
        ..said
    }
}

pub(super) fn supplied(reply: &Reply, settings: &OfflineSettings, decoding: Decoding) -> ParsedReply {
    let row = body_of(reply, decoding);
    let text = row.get("answer").map(|answer| json!({"answer": answer}).to_string());
    let said = match stated_failure(&row) {
        None => {
            let mut reader = PartReader::new(&settings.vocabulary, decoding.reads_results_in_full);
            let pasted = settings.result.as_ref().map(|pointers| report_in(&pasted_in(&row), pointers, &mut reader));
            let mut report = pasted.unwrap_or_else(|| json!({}));
            for part in std::iter::once(ReportPart::Verdict).chain(settings.reports.iter().copied()) {
                if let Some(typed) = reader.read(part, &Selector::Pointer(format!("/{part}")), &row) {
                    report[part.word()] = typed;
                }
            }
            if let Some(notes) = notes_in(&row["notes"]).filter(|_| settings.gateway.is_some()) {
                report["notes"] = notes;
            }
            as_calls(report, &reader.problems, text)
        }
        Some(outcome) => ParsedReply::failed(outcome.because("the operator says so")),
    };
    ParsedReply { tokens: Tokens::stated(&row["input_tokens"], &row["output_tokens"]), is_last_word: true, ..said }
}

pub(super) fn stated_failure(row: &Value) -> Option<Outcome> {
    row["outcome"].as_str()?.parse().ok().filter(|outcome| *outcome != Outcome::Answered)
}

/// A product's export is JSON, and anything else is its narrative.
pub(crate) fn pasted_in(row: &Value) -> Value {
    let export = row[PASTED].as_str().and_then(inner_value).filter(|it| it.is_object() || it.is_array());
    export.unwrap_or_else(|| row[PASTED].clone())
}

/// A part that cannot be read is not given, and takes nothing from the verdict.
fn report_in(body: &Value, pointers: &Pointers, reader: &mut PartReader<'_>) -> Value {
    let parts = pointers.of_parts().filter_map(|(part, at)| Some((part.word(), reader.read(part, at, body)?)));
    let notes = pointers.notes.as_ref().and_then(|selector| notes_in(&selector.select(body)?));
    parts.chain(notes.map(|notes| ("notes", notes))).collect()
}

/// As much of them as goes on after a handoff.
fn notes_in(value: &Value) -> Option<Value> {
    let notes: String = texts(value).join("\n").chars().take(LONGEST_NOTES).collect();
    (!notes.is_empty()).then(|| notes.into())
}

/// An investigation reads the calls, and any other question the text. Text may quote logs, so it never gives a verdict.
fn as_calls(mut report: Value, problems: &[Problem], text: Option<String>) -> ParsedReply {
    if report["verdict"].is_null() {
        match (problems.iter().find(|problem| problem.part == ReportPart::Verdict.word()), &text) {
            (Some(problem), _) => return ParsedReply::failed(Outcome::Malformed.because(&problem.cause)),
            (None, None) => return ParsedReply::failed(Outcome::Empty.because("the result holds no verdict")),
            (None, Some(_)) => report = json!({}),
        }
    }
    let call = |name: &str, arguments: &Value| ToolCall {
        id: String::new(),
        name: name.to_owned(),
        arguments: arguments.to_string(),
    };
    let recommended = report[ReportPart::Actions.word()].as_array().into_iter().flatten();
    let calls = recommended.map(|arguments| call("act", arguments)).chain([call("report", &report)]).collect();
    ParsedReply { calls, ..ParsedReply::in_text(text.unwrap_or_default()) }
}

#[cfg(test)]
mod tests;
