//! A mock's side of an investigation: reads the conversation so far, and sends tool calls.

use serde_json::{Value, json};

use super::incident::{Place, place_of};
use crate::support::mock::{Chat, Response};
use crate::support::{items, text};

pub struct Row {
    pub id: String,
    pub place: Place,
}

/// The events that a prompt holds inline, each with its text.
pub fn inline_events(prompt: &str) -> impl Iterator<Item = (Row, &str)> {
    prompt.lines().filter(|line| line.starts_with("ev-")).map(|line| {
        let [id, table, fields] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("not an event: {line}") };
        (Row { id: id.to_owned(), place: place_of(table, fields) }, fields)
    })
}

pub struct Phase<'a> {
    pub briefing: &'a str,
    /// What each call of the phase gave, in order.
    pub results: Vec<Value>,
}

impl Phase<'_> {
    /// Its number, from 1, and that of the last phase.
    pub fn numbers(&self) -> (u64, u64) {
        let told = self.briefing.strip_prefix("Phase ").and_then(|rest| rest.split_once('.')?.0.split_once(" of "));
        told.map_or((1, 1), |(own, last)| (own.parse().unwrap(), last.parse().unwrap()))
    }

    pub fn is_first(&self) -> bool {
        self.numbers().0 == 1
    }

    pub fn is_last(&self) -> bool {
        self.numbers().0 == self.numbers().1
    }

    pub fn alerts(&self) -> Vec<Value> {
        let lines = self.briefing.lines().skip_while(|line| !line.starts_with("Alert")).skip(1);
        lines.map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn notes(&self) -> Option<&str> {
        Some(self.briefing.split_once("<notes>\n")?.1.split_once("\n</notes>")?.0)
    }

    /// A colleague's message that names the host.
    pub fn message_on(&self, host: &str) -> Option<&str> {
        self.briefing.lines().find(|line| line.starts_with("Message: ") && line.contains(host))
    }

    pub fn asks(&self, question: &str) -> bool {
        self.briefing.contains(&format!("Question \"{question}\""))
    }

    pub fn is_whole(&self) -> bool {
        self.briefing.contains("\n<logs>\n")
    }

    /// The name and rows of each table.
    pub fn tables(&self) -> Vec<(&str, usize)> {
        let lines = self.briefing.lines().skip_while(|line| *line != "Tables:").skip(1);
        let tables = lines.map_while(|line| line.split_once(" ("));
        tables.map_while(|(name, rest)| Some((name, rest.split_once(" rows")?.0.parse().ok()?))).collect()
    }
}

/// The phases that the request holds. After a handoff they start with the second.
pub fn phases(chat: &Chat) -> Vec<Phase<'_>> {
    let mut phases: Vec<Phase<'_>> = Vec::new();
    let told = items(&chat.body["messages"]).iter().filter(|each| each["role"] == "user" || each["role"] == "tool");
    for mut content in told.map(|message| text(&message["content"])) {
        if content.starts_with('{') {
            // In the text form, the next briefing shares a message with the report's result.
            let (result, rest) = content.split_once('\n').unwrap_or((content, ""));
            phases.last_mut().unwrap().results.push(serde_json::from_str(result).unwrap());
            content = rest;
        }
        if !content.is_empty() {
            phases.push(Phase { briefing: content.trim_start(), results: Vec::new() });
        }
    }
    phases
}

pub fn query(sql: &str) -> Value {
    json!({"tool": "query", "arguments": {"sql": sql}})
}

pub fn act(action: &str, target: &str, evidence: &[String]) -> Value {
    json!({"tool": "act", "arguments": {"action": action, "target": target, "evidence": evidence}})
}

pub fn report(arguments: Value) -> Value {
    json!({"tool": "report", "arguments": arguments})
}

pub fn verdict(verdict: &str) -> Value {
    report(json!({"verdict": verdict}))
}

/// Sends those of the phase's calls that have no result yet: all of them natively, or the first as text.
pub fn send(chat: &Chat, phase: &Phase<'_>, calls: &[Value]) -> Response {
    let due = &calls[phase.results.len()..];
    if chat.body["tools"].is_null() {
        return Response::text(&due[0].to_string());
    }
    let native = |(position, call): (usize, &Value)| {
        let function = json!({"name": call["tool"], "arguments": call["arguments"].to_string()});
        json!({"id": format!("call-{}", phase.results.len() + position), "type": "function", "function": function})
    };
    let calls: Value = due.iter().enumerate().map(native).collect();
    Response::completion(json!({"role": "assistant", "content": null, "tool_calls": calls}), "tool_calls")
}

/// A subject whose calls follow from the phase that it is in.
pub fn scripted<F>(calls: F) -> impl Fn(&Chat) -> Response + Send + Sync + use<F>
where
    F: Fn(&Phase<'_>) -> Vec<Value> + Send + Sync,
{
    move |chat| {
        let phase = phases(chat).pop().unwrap();
        send(chat, &phase, &calls(&phase))
    }
}
