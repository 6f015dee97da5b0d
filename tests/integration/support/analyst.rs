//! A mock's side of a hunt: works out from a prompt which case and task it is about.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::mock::{Chat, Mock, Response};
use super::{items, read_yaml, repository, text};

static WORKFLOW: LazyLock<Value> = LazyLock::new(|| read_yaml(repository("mappings/workflow.yaml")));

/// The tasks of mappings/workflow.yaml.
pub fn tasks() -> &'static [Value] {
    items(&WORKFLOW["tasks"])
}

/// The case's text, as the prompt holds it.
pub fn evidence(chat: &Chat) -> Option<&str> {
    Some(chat.messages().get(1)?.split_once("<evidence>\n")?.1.rsplit_once("\n</evidence>")?.0)
}

/// The lines after the case's text: the library, the work so far and the instruction.
fn after_evidence(chat: &Chat) -> std::str::Lines<'_> {
    let parts = chat.messages().get(1).and_then(|prompt| prompt.rsplit_once("\n</evidence>"));
    parts.map_or("", |(_, rest)| rest).lines()
}

/// The task whose question is in the prompt's last paragraph. NER and SUM serve many tasks, and ask none.
pub fn asked(chat: &Chat) -> Option<&'static Value> {
    let mut instruction = after_evidence(chat).rev().take_while(|line| !line.is_empty());
    instruction.find_map(|line| tasks().iter().find(|task| line.ends_with(text(&task["question"]))))
}

/// The answers to earlier tasks that the prompt hands on.
pub fn findings(chat: &Chat) -> Map<String, Value> {
    let listed = after_evidence(chat).filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
    let of_tasks = listed.filter(|(id, _)| tasks().iter().any(|task| task["id"] == *id));
    of_tasks.map(|(task, finding)| (task.to_owned(), serde_json::from_str(finding).unwrap())).collect()
}

/// A call whose reply is scored.
pub struct Question<'a> {
    pub chat: &'a Chat,
    pub case: &'a Value,
    pub task: &'a Value,
}

impl Question<'_> {
    pub fn case_id(&self) -> &str {
        text(&self.case["id"])
    }

    pub fn task_id(&self) -> &str {
        text(&self.task["id"])
    }

    pub fn key(&self) -> Value {
        self.case["key"][self.task_id()].clone()
    }
}

/// A handler that passes each scored call to `answer`, and gives every other call a well-formed reply.
pub fn handler<F>(cases: &[Value], answer: F) -> impl Fn(&Chat) -> Response + Send + Sync + use<F>
where
    F: Fn(&Question<'_>) -> Response + Send + Sync,
{
    let by_text: HashMap<String, Value> = cases.iter().map(|case| (text(&case["text"]).into(), case.clone())).collect();
    move |chat| match (asked(chat), wanted(chat)) {
        (_, Some('"')) => Response::answer("attacker server"),
        (None, _) => Response::answer(json!([{"name": "a host", "type": "host", "role": "victim"}])),
        (Some(task), Some('[')) => Response::answer(working(chat, task)),
        (Some(task), _) => answer(&Question { chat, case: &by_text[evidence(chat).unwrap()], task }),
    }
}

/// How the answer starts in the JSON that the prompt asks for. Only a step on the way asks for a `"` or a `[`.
fn wanted(chat: &Chat) -> Option<char> {
    after_evidence(chat).next_back()?.split_once("\"answer\": ")?.1.chars().next()
}

/// Three strings serve as passages, candidates, hits or thoughts. When they come back numbered, it rates them.
fn working(chat: &Chat, task: &Value) -> Value {
    const SECOND: &str = "Another thought.";
    match after_evidence(chat).any(|line| line.starts_with('2') && line.ends_with(SECOND)) {
        true => json!([3, 8, 5]),
        false => json!([format!("A passage about {}.", text(&task["id"])), SECOND, "A third thought."]),
    }
}

pub fn analyst(cases: &[Value], answer: impl Fn(&Question<'_>) -> Response + Send + Sync + 'static) -> Mock {
    Mock::serve(handler(cases, answer))
}

/// A subject that was given the keys.
pub fn oracle(cases: &[Value]) -> Mock {
    analyst(cases, |question| Response::answer(question.key()))
}
