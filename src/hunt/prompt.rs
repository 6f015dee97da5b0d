//! Renders an ask as chat messages. A case's text is only ever a value in a template, never a template.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use super::WorkedExample;
use super::tree::BREADTH;
use crate::catalog::cvss::METRICS;
use crate::output::compact_json;
use crate::protocol::ask::{HuntAsk, Message, Role, Step};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/hunt/prompts");

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.add_filter("json", |value: Value| compact_json(&value));
    for (name, source) in sources() {
        environment.add_template(name, source).expect("tests render every template");
    }
    environment
});

/// Each template by name. They are inputs of a run, since other words would get other answers.
pub(crate) fn sources() -> BTreeMap<&'static str, &'static str> {
    TEMPLATES.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?))).collect()
}

fn render(name: &str, values: impl Into<Value>) -> Arc<str> {
    ENVIRONMENT
        .get_template(name)
        .and_then(|template| template.render(values))
        .expect("tests render every template")
        .into()
}

/// The evidence comes first and alone, so that a server's prefix cache serves every call on the case.
pub(super) fn messages(ask: &HuntAsk<'_>, focus: &str, examples: &[&WorkedExample]) -> Vec<Message> {
    let mut blocks = vec![render("evidence.txt", context! { text => ask.text })];
    if !ask.notes.is_empty() {
        blocks.push(render("library.txt", context! { notes => Serde(ask.notes) }));
    }
    if !examples.is_empty() {
        blocks.push(render("examples.txt", context! { examples => Serde(examples) }));
    }
    blocks
        .push(render("workings.txt", context! { findings => Serde(ask.findings), ..Value::from(Serde(ask.workings)) }));
    let instruction = context! {
        step => ask.step.word(),
        module => Serde(ask.task.modules.last().filter(|_| ask.step == Step::Conclude)),
        question => ask.task.question.as_str(),
        shape => ask.task.answer.describe(),
        has_quotes => !ask.workings.quotes.is_empty(),
        has_notes => !ask.notes.is_empty(),
        metrics => Serde(METRICS),
        breadth => BREADTH,
        focus,
    };
    blocks.push(render("instruction.txt", instruction));
    blocks.retain(|block| !block.is_empty());
    vec![Message::new(Role::System, render("system.txt", context! {})), Message { role: Role::User, blocks }]
}

pub(super) fn repair(cause: &str) -> Message {
    Message::new(Role::User, render("repair.txt", context! { cause }))
}
