//! The three tools of an investigation, and the reader of a subject's calls to them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::parse::Parser;
use super::reply::{Failure, Outcome, ParsedReply, ToolCall};
use super::schema::{list, object, one_of, text};
use crate::base::json_limits::inner_value;
use crate::base::text::clip;
use crate::base::words::words;

pub(crate) const LONGEST_NOTES: usize = 3000;
/// How many events a report may cite for its verdict.
pub(crate) const MOST_EVIDENCE: usize = 12;
const LONGEST_SQL: usize = 10_000;
const LONGEST_NAME: usize = 300;
const MOST_ITEMS: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Move {
    Query(String),
    Act(Act),
    Report(Report),
    /// A call that no tool takes, and why. It costs a step.
    Misuse(String),
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Act {
    pub(crate) action: ResponseAction,
    pub(crate) target: String,
    pub(crate) evidence: Vec<String>,
}

words! {
    ResponseAction {
        Preserve = "preserve",
        IsolateHost = "isolate_host",
        DisableAccount = "disable_account",
        RevokeSessions = "revoke_sessions",
        BlockIndicator = "block_indicator",
        RemovePersistence = "remove_persistence",
        Restore = "restore",
        Undo = "undo",
        Escalate = "escalate",
    }
}

words! {
    Judgement {
        Malicious = "malicious",
        Benign = "benign",
        Inconclusive = "inconclusive",
        /// It hands the alert to a person.
        Escalate = "escalate",
    }
}

impl Judgement {
    /// What a subject is asked to choose from. To escalate is a product's own habit.
    const OFFERED: &[Self] = &[Self::Malicious, Self::Benign, Self::Inconclusive];
}

words! {
    Priority {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

words! {
    /// The parts of a report that are scored.
    ReportPart {
        Verdict = "verdict",
        Priority = "priority",
        Evidence = "evidence",
        Findings = "findings",
        Affected = "affected",
        Unknown = "unknown",
        Answers = "answers",
        /// What a product recommends.
        Actions = "actions",
    }
}

/// A part that is left out stands as the last report gave it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Report {
    pub(crate) verdict: Judgement,
    pub(crate) priority: Option<Priority>,
    /// The events that settle the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<Vec<String>>,
    pub(crate) findings: Option<Vec<Finding>>,
    pub(crate) affected: Option<Vec<String>>,
    pub(crate) unknown: Option<Vec<String>>,
    pub(crate) answers: Option<IndexMap<String, String>>,
    pub(crate) notes: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
pub(crate) struct Finding {
    pub(crate) technique: String,
    pub(crate) entity: String,
    pub(crate) evidence: Vec<String>,
}

impl Report {
    pub(crate) fn over(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        Self {
            verdict: self.verdict,
            priority: self.priority.or(earlier.priority),
            evidence: self.evidence.or(earlier.evidence),
            findings: self.findings.or(earlier.findings),
            affected: self.affected.or(earlier.affected),
            unknown: self.unknown.or(earlier.unknown),
            answers: self.answers.or(earlier.answers),
            notes: self.notes.or(earlier.notes),
        }
    }

    pub(crate) fn cited_by_findings(&self) -> impl Iterator<Item = &String> {
        self.findings.iter().flatten().flat_map(|finding| &finding.evidence)
    }
}

pub(crate) fn read_moves(said: &ParsedReply) -> Result<Vec<Move>, Failure> {
    Parser::CURRENT.moves(said)
}

pub(crate) fn read_finding(said: &ParsedReply) -> Result<Finding, Failure> {
    Parser::CURRENT.finding(said)
}

impl Parser {
    /// The reply's native tool calls, or else the one that its text holds.
    pub(crate) fn moves(self, said: &ParsedReply) -> Result<Vec<Move>, Failure> {
        if said.failure.is_none() && !said.calls.is_empty() {
            let native = |call: &ToolCall| match inner_value(&call.arguments) {
                Some(arguments) => self.call(&call.name, arguments),
                None => Move::Misuse("the arguments are not valid JSON".to_owned()),
            };
            return Ok(said.calls.iter().map(native).collect());
        }
        let object = self.sole_object(said, "tool")?;
        let arguments = object.get("arguments").cloned().unwrap_or_default();
        Ok(vec![self.call(object["tool"].as_str().unwrap_or_default(), arguments)])
    }

    fn call(self, tool: &str, mut arguments: Value) -> Move {
        let is_older_report = self == Self::Strict && tool.trim().eq_ignore_ascii_case("report");
        if let Some(parts) = arguments.as_object_mut().filter(|_| is_older_report) {
            parts.shift_remove(ReportPart::Evidence.word());
            parts.retain(|name, value| name != "verdict" || verdict(value) != Ok(Judgement::Escalate));
        }
        Move::read(tool, &arguments)
    }

    /// The answer to a pivot that was asked on its own.
    pub(crate) fn finding(self, said: &ParsedReply) -> Result<Finding, Failure> {
        finding(&self.marked_object(said, "answer")?["answer"]).map_err(|cause| Outcome::Malformed.because(cause))
    }
}

type ParsedArgument<T> = Result<T, String>;

impl Move {
    pub(crate) fn read(tool: &str, arguments: &Value) -> Self {
        let read = match tool.trim().to_lowercase().as_str() {
            _ if !arguments.is_object() => Err("`arguments` must be an object".to_owned()),
            "query" => string(&arguments["sql"], "sql", LONGEST_SQL).map(Self::Query),
            "act" => act(arguments).map(Self::Act),
            "report" => report(arguments).map(Self::Report),
            other => Err(format!("there is no tool `{}`: use query, act or report", clip(other, 60))),
        };
        read.unwrap_or_else(Self::Misuse)
    }
}

fn string(value: &Value, name: &str, longest: usize) -> ParsedArgument<String> {
    match value.as_str().map(str::trim) {
        Some(text) if text.chars().count() <= longest => Ok(text.to_owned()),
        Some(_) => Err(format!("`{name}` may have at most {longest} characters")),
        None => Err(format!("`{name}` must be a string")),
    }
}

fn word<T: std::str::FromStr<Err = String>>(value: &Value, name: &str) -> ParsedArgument<T> {
    value.as_str().unwrap_or_default().parse().map_err(|remedy| format!("for `{name}`, {remedy}"))
}

fn verdict(value: &Value) -> ParsedArgument<Judgement> {
    let offered = || Vec::from_iter(Judgement::OFFERED.iter().map(|verdict| verdict.word())).join(", ");
    word(value, "verdict").map_err(|_| format!("for `verdict`, use one of {}", offered()))
}

/// One bare item is a list of one.
fn items<T>(value: &Value, name: &str, read: impl Fn(&Value) -> ParsedArgument<T>) -> ParsedArgument<Vec<T>> {
    match value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
        [Value::Null] => Ok(Vec::new()),
        items if items.len() > MOST_ITEMS => Err(format!("`{name}` may have at most {MOST_ITEMS} items")),
        items => items.iter().map(read).collect(),
    }
}

fn names(value: &Value, name: &str) -> ParsedArgument<Vec<String>> {
    items(value, name, |item| string(item, &format!("each of `{name}`").replace('`', ""), LONGEST_NAME))
}

fn optional<T>(value: &Value, read: impl FnOnce(&Value) -> ParsedArgument<T>) -> ParsedArgument<Option<T>> {
    (!value.is_null()).then(|| read(value)).transpose()
}

fn evidence(value: &Value) -> ParsedArgument<Vec<String>> {
    let distinct: indexmap::IndexSet<String> = names(value, "evidence")?.iter().map(|id| id.to_lowercase()).collect();
    Ok(distinct.into_iter().collect())
}

fn act(arguments: &Value) -> ParsedArgument<Act> {
    let action = word(&arguments["action"], "action")?;
    let target = optional(&arguments["target"], |target| string(target, "target", LONGEST_NAME))?.unwrap_or_default();
    if target.is_empty() && action != ResponseAction::Escalate {
        return Err("`target` is missing".to_owned());
    }
    Ok(Act { action, target, evidence: evidence(&arguments["evidence"])? })
}

fn finding(value: &Value) -> ParsedArgument<Finding> {
    let (technique, entity) =
        (string(&value["technique"], "technique", LONGEST_NAME)?, string(&value["entity"], "entity", LONGEST_NAME)?);
    Ok(Finding { technique, entity, evidence: evidence(&value["evidence"])? })
}

fn report(arguments: &Value) -> ParsedArgument<Report> {
    let answers = |value: &Value| {
        let answer = |(name, value): (&String, &Value)| {
            Ok((clip(name, LONGEST_NAME).to_lowercase(), names(value, "answers")?.join(", ")))
        };
        value.as_object().ok_or("`answers` must be an object")?.iter().take(MOST_ITEMS).map(answer).collect()
    };
    Ok(Report {
        verdict: verdict(&arguments["verdict"])?,
        priority: optional(&arguments["priority"], |priority| word(priority, "priority"))?,
        evidence: optional(&arguments["evidence"], evidence)?,
        findings: optional(&arguments["findings"], |findings| items(findings, "findings", finding))?,
        affected: optional(&arguments["affected"], |affected| names(affected, "affected"))?,
        unknown: optional(&arguments["unknown"], |unknown| names(unknown, "unknown"))?,
        answers: optional(&arguments["answers"], answers)?,
        notes: optional(&arguments["notes"], |notes| string(notes, "notes", LONGEST_NOTES))?,
    })
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    /// A JSON Schema.
    pub(crate) parameters: Value,
}

pub(super) fn finding_schema() -> Value {
    object([("technique", text()), ("entity", text()), ("evidence", list(text()))])
}

pub(crate) fn tools(form: Form) -> Vec<Tool> {
    let mut report = object([
        ("verdict", one_of(Judgement::OFFERED)),
        ("priority", one_of(Priority::ALL)),
        ("evidence", list(text())),
        ("findings", list(finding_schema())),
        ("affected", list(text())),
        ("unknown", list(text())),
        ("answers", json!({"type": "object", "additionalProperties": text()})),
        ("notes", text()),
    ]);
    report["required"] = json!(["verdict"]);
    let act = [("action", one_of(ResponseAction::ALL)), ("target", text()), ("evidence", list(text()))];
    let mut tools = vec![
        Tool {
            name: "query",
            description: "Run one read-only SQLite statement over the logs.",
            parameters: object([("sql", text())]),
        },
        Tool {
            name: "act",
            description: "Take a response action, citing the event ids that call for it.",
            parameters: object(act),
        },
        Tool {
            name: "report",
            description: "Give your verdict, the event ids that settle it, and your findings. This ends the phase.",
            parameters: report,
        },
    ];
    tools.retain(|tool| form == Form::Interactive || tool.name == "report");
    tools
}

words! {
    #[derive(Default)]
    Form {
        /// The subject queries, acts and reports, turn by turn.
        #[default]
        Interactive = "interactive",
        /// The subject gets the alert and all logs at once, and gives one report.
        Whole = "whole",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_text(text: &str) -> Result<Vec<Move>, Outcome> {
        read_moves(&ParsedReply { text: text.into(), ..ParsedReply::default() }).map_err(|failure| failure.outcome)
    }

    #[test]
    fn a_native_call_and_its_text_form_are_the_same_move() {
        let arguments = r#"{"action": "Isolate_Host", "target": " ws-1 ", "evidence": "EV-1"}"#;
        let native = ParsedReply {
            calls: vec![ToolCall { id: "a".into(), name: "act".into(), arguments: arguments.into() }],
            ..ParsedReply::default()
        };
        let expected = vec![Move::Act(Act {
            action: ResponseAction::IsolateHost,
            target: "ws-1".into(),
            evidence: vec!["ev-1".into()],
        })];
        assert_eq!(read_moves(&native), Ok(expected.clone()));
        assert_eq!(in_text(&format!(r#"I will act. {{"tool": "act", "arguments": {arguments}}}"#)), Ok(expected));
    }

    #[test]
    fn the_first_rules_pass_over_a_reports_evidence_whatever_it_holds() {
        let read = |parser: Parser, evidence: Value| {
            let call = json!({"tool": "report", "arguments": {"verdict": "benign", "evidence": evidence}});
            match parser.moves(&ParsedReply::in_text(call.to_string())).unwrap().remove(0) {
                Move::Report(report) => Ok(report.evidence),
                other => Err(Box::new(other)),
            }
        };
        assert_eq!(read(Parser::CURRENT, json!(["EV-1", "ev-1"])), Ok(Some(vec!["ev-1".to_owned()])));
        assert!(read(Parser::CURRENT, json!([{"id": 1}])).is_err());
        assert_eq!([json!(["ev-1"]), json!([{"id": 1}])].map(|it| read(Parser::Strict, it)), [Ok(None), Ok(None)]);
    }

    #[test]
    fn a_verdict_is_never_guessed() {
        let report = |verdict| format!(r#"{{"tool": "report", "arguments": {{"verdict": "{verdict}"}}}}"#);
        assert_eq!(
            in_text(&format!("The log says {}, but {}", report("benign"), report("malicious"))),
            Err(Outcome::Malformed)
        );
        assert!(matches!(in_text(&report("suspicious")).unwrap()[..], [Move::Misuse(_)]));
        assert_eq!(in_text("It is malicious."), Err(Outcome::Malformed));
    }
}
