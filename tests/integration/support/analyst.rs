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

/// The task that the prompt asks about, and what follows the question. NER and SUM serve many tasks, and ask none.
pub fn asked(chat: &Chat) -> Option<(&'static Value, &str)> {
    let (_, question) = chat.messages().get(1)?.rsplit_once("Question: ")?;
    tasks().iter().find_map(|task| Some((task, question.strip_prefix(text(&task["question"]))?.trim_start())))
}

/// The answers to earlier tasks that the prompt hands on.
pub fn findings(chat: &Chat) -> Map<String, Value> {
    let lines = chat.messages()[1].lines().skip_while(|line| !line.starts_with("Your findings on earlier tasks"));
    let listed = lines.skip(1).map_while(|line| line.strip_prefix("- ")?.split_once(": "));
    listed.map(|(task, finding)| (task.to_owned(), serde_json::from_str(finding).unwrap())).collect()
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
    move |chat| match asked(chat) {
        Some((task, instruction)) if instruction.starts_with("For now") => Response::answer(working(task, instruction)),
        Some((task, _)) => answer(&Question { chat, case: &by_text[evidence(chat).unwrap()], task }),
        None if chat.last_message().contains("Name the entities") => {
            Response::answer(json!([{"name": "a host", "type": "host", "role": "victim"}]))
        }
        None => Response::answer("A short summary."),
    }
}

fn working(task: &Value, instruction: &str) -> Value {
    match instruction.split_whitespace().nth(2).unwrap() {
        "write" => json!("attacker server"),
        "propose" => json!(["One thought.", "Another thought.", "A third thought."]),
        "rate" => json!([3, 8, 5]),
        "quote" => json!([format!("A passage about {}.", text(&task["id"]))]),
        _ => json!([]),
    }
}

pub fn analyst(cases: &[Value], answer: impl Fn(&Question<'_>) -> Response + Send + Sync + 'static) -> Mock {
    Mock::serve(handler(cases, answer))
}

/// A subject that was given the keys.
pub fn oracle(cases: &[Value]) -> Mock {
    analyst(cases, |question| Response::answer(question.key()))
}
