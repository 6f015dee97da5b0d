//! Renders an ask as chat messages.

use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::model::case::hunt::WorkedExample;
use crate::protocol::ask::{HuntAsk, Message, Role, Step, Workings};
use crate::protocol::cvss::METRICS;
use crate::protocol::templates::Templates;
use crate::rules::play::round::BREADTH;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/prompts/hunt");
pub(crate) static PROMPTS: LazyLock<Templates> = LazyLock::new(|| Templates::new(&FOLDER));
static SYSTEM: LazyLock<Arc<str>> = LazyLock::new(|| PROMPTS.render("system.txt", context! {}));
static CVSS: LazyLock<Value> = LazyLock::new(|| Serde(METRICS).into());

/// The evidence comes first and alone, so that a server's prefix cache serves every call on the case.
pub(super) fn messages(ask: &HuntAsk<'_>, focus: &str, examples: &[&WorkedExample]) -> Vec<Message> {
    let mut blocks = vec![PROMPTS.render("evidence.txt", context! { text => ask.text })];
    if !ask.notes.is_empty() {
        blocks.push(PROMPTS.render("library.txt", context! { notes => Serde(ask.notes) }));
    }
    if !examples.is_empty() {
        blocks.push(PROMPTS.render("examples.txt", context! { examples => Serde(examples) }));
    }
    if !ask.findings.is_empty() || *ask.workings != Workings::default() {
        let workings = context! { findings => Serde(ask.findings), ..Value::from(Serde(ask.workings)) };
        blocks.push(PROMPTS.render("workings.txt", workings));
    }
    let instruction = context! {
        step => ask.step.word(),
        module => Serde(ask.task.modules.last().filter(|_| ask.step == Step::Conclude)),
        question => ask.task.question.as_str(),
        shape => ask.task.answer.describe(),
        has_quotes => !ask.workings.quotes.is_empty(),
        has_notes => !ask.notes.is_empty(),
        metrics => CVSS.clone(),
        breadth => BREADTH,
        focus,
    };
    blocks.push(PROMPTS.render("instruction.txt", instruction));
    blocks.retain(|block| !block.is_empty());
    vec![Message::new(Role::System, Arc::clone(&SYSTEM)), Message { blocks, ..Message::new(Role::User, "") }]
}
