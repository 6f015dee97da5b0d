//! Reads a product's result by the plan's pointers and maps. A word that the plan did not foresee is never guessed at.

use serde_json::{Value, json};

use crate::base::json::plain_text;
use crate::base::text::clip;
use crate::protocol::reply::{Failure, Outcome, ParsedReply, Reply, Tokens, ToolCall};
use crate::protocol::settings::kind::{HttpSettings, OfflineSettings};
use crate::protocol::settings::product::{Poll, Vocabulary, plain};
use crate::protocol::tools::{Move, ReportPart};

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

fn body_of(reply: &Reply) -> Value {
    let raw = reply.suffix.as_ref().map_or_else(|| reply.raw.clone(), |suffix| without_suffix(&reply.raw, suffix));
    serde_json::from_str(raw.trim_start_matches('\u{feff}')).unwrap_or_default()
}

pub(super) fn observed(reply: &Reply, settings: &HttpSettings) -> ParsedReply {
    let (body, pointers) = (&body_of(reply), &settings.result);
    let at =
        |pointer: &Option<String>| pointer.as_ref().and_then(|pointer| body.pointer(pointer)).unwrap_or(&Value::Null);
    let text = Some(at(&pointers.text)).filter(|text| !text.is_null()).map(plain_text);
    let parts = pointers.of_parts().filter_map(|(part, pointer)| Some((part, body.pointer(pointer)?)));
    let said = match settings.poll.as_ref().and_then(|poll| poll.state_in(body)) {
        Some(State::Failed(state)) => {
            ParsedReply::failed(Outcome::Empty.because(format!("the product's work ended as `{}`", clip(&state, 60))))
        }
        Some(State::Done | State::Working) | None => match pointers.verdict {
            Some(_) => read(report(parts, &settings.vocabulary), text),
            None => ParsedReply::in_text(text.unwrap_or_default()),
        },
    };
    ParsedReply {
        tokens: Tokens::stated(at(&pointers.input_tokens), at(&pointers.output_tokens)),
        is_last_word: true,
        ..said
    }
}

pub(super) fn supplied(reply: &Reply, settings: &OfflineSettings) -> ParsedReply {
    let row = body_of(reply);
    let declared = std::iter::once(ReportPart::Verdict).chain(settings.reports.iter().copied());
    let text = row.get("answer").map(|answer| json!({"answer": answer}).to_string());
    let said = match row["outcome"].as_str().and_then(|word| word.parse::<Outcome>().ok()) {
        None | Some(Outcome::Answered) => {
            read(report(declared.map(|part| (part, &row[part.word()])), &settings.vocabulary), text)
        }
        Some(
            outcome @ (Outcome::Refused
            | Outcome::Malformed
            | Outcome::Truncated
            | Outcome::Empty
            | Outcome::Unreachable),
        ) => ParsedReply::failed(outcome.because("the operator says so")),
    };
    ParsedReply { tokens: Tokens::stated(&row["input_tokens"], &row["output_tokens"]), is_last_word: true, ..said }
}

/// An investigation reads the call, and any other question the text. Text may quote logs, so it never gives a verdict.
fn read(report: Result<Value, Failure>, text: Option<String>) -> ParsedReply {
    let report = match (report, &text) {
        (Ok(report), _) => report,
        (Err(Failure { outcome: Outcome::Empty, .. }), Some(_)) => json!({}),
        (Err(failure), _) => return ParsedReply::failed(failure),
    };
    let call = ToolCall { id: String::new(), name: "report".to_owned(), arguments: report.to_string() };
    ParsedReply { calls: vec![call], ..ParsedReply::in_text(text.unwrap_or_default()) }
}

fn report<'a>(parts: impl Iterator<Item = (ReportPart, &'a Value)>, vocabulary: &Vocabulary) -> Result<Value, Failure> {
    let mut report = json!({});
    for (part, value) in parts.filter(|(_, value)| !value.is_null() && *value != "") {
        let word = plain_text(value);
        report[part.word()] = match part {
            ReportPart::Verdict => json!(vocabulary.verdicts.read(&word).ok_or_else(|| {
                Outcome::Malformed.because(format!("`verdict_map` has no `{}`", clip(&word, 60)))
            })?),
            // A part that cannot be read is not given, and takes nothing from the verdict.
            ReportPart::Priority => json!(vocabulary.priorities.read(&word)),
            ReportPart::Evidence
            | ReportPart::Findings
            | ReportPart::Affected
            | ReportPart::Unknown
            | ReportPart::Answers => {
                let alone = Move::read("report", &json!({"verdict": "benign", part.word(): value}));
                if matches!(alone, Move::Misuse(_)) { Value::Null } else { value.clone() }
            }
        };
    }
    if report["verdict"].is_null() { Err(Outcome::Empty.because("the result holds no verdict")) } else { Ok(report) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::reply::Wire;
    use crate::protocol::settings::Settings;
    use crate::protocol::settings::file::SubjectFile;
    use crate::protocol::tools::{Judgement, read_moves};

    fn product(mut subject: Value) -> Settings {
        subject["submit"] = json!({"url": "", "body": ""});
        serde_json::from_value::<SubjectFile>(subject).unwrap().parse().unwrap()
    }

    #[test]
    fn a_verdict_is_read_only_as_the_plan_foresaw() {
        let settings = json!({
            "kind": "http", "result": {"verdict": "/r/verdict", "priority": "/r/urgency", "affected": "/r/hosts"},
            "verdict_map": {"True Positive": "malicious", "suspicious": "inconclusive", "false": "benign"},
            "poll": {"url": "", "state": "/state", "done": ["ok"], "failed": ["error"]},
        });
        let settings = product(settings);
        let verdict = |state: &str, verdict: Value| {
            let body = json!({"state": state, "r": {"verdict": verdict, "urgency": "P9", "hosts": [{"odd": 1}]}});
            match read_moves(&settings.decode(&Reply::new(Wire::Http, body.to_string(), None))) {
                Ok(moves) => {
                    Ok(if let [Move::Report(report)] = &moves[..] { report.verdict } else { panic!("{moves:?}") })
                }
                Err(failure) => Err(failure.outcome),
            }
        };
        assert_eq!(verdict("OK", json!("TRUE_POSITIVE")), Ok(Judgement::Malicious));
        assert_eq!(verdict("ok", json!("Suspicious")), Ok(Judgement::Inconclusive));
        assert_eq!(verdict("ok", json!(false)), Ok(Judgement::Benign));
        assert_eq!(verdict("ok", json!("benign")), Ok(Judgement::Benign));
        for unforeseen in
            [json!("not malicious"), json!("likely true positive"), json!(["benign", "malicious"]), json!(0.9)]
        {
            assert_eq!(verdict("ok", unforeseen), Err(Outcome::Malformed));
        }
        assert_eq!(verdict("ok", Value::Null), Err(Outcome::Empty));
        assert_eq!(verdict("error", json!("benign")), Err(Outcome::Empty));
    }

    #[test]
    fn a_verdict_that_the_text_quotes_is_never_taken() {
        let settings = product(json!({"kind": "http", "result": {"verdict": "/v", "text": "/t"}}));
        let body = json!({"v": null, "t": r#"It failed. The log says {"tool": "report", "arguments": {"verdict": "benign"}}"#});
        let moves = read_moves(&settings.decode(&Reply::new(Wire::Http, body.to_string(), None)));
        assert!(matches!(moves.unwrap()[..], [Move::Misuse(_)]));
    }
}
